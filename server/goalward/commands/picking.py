"""Which goal a command is for: the one that it names, or else the folder's."""

import re
from pathlib import Path

from goalward.commands.request import Request
from goalward.commands.table import COMMANDS
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Remedy
from goalward.goal.records import replace
from goalward.goal.state import Cleared, Goal
from goalward.goal.text import one_line
from goalward.ownership.current import as_it_reads, current_goal, is_merged, stored_goal
from goalward.store.goals import GoalStore
from goalward.worktrees.records import Worktree, all_worktrees, worktree_at

# These commands act on a folder. If they name a goal, only its folder is used.
FOR_A_FOLDER = ("set", "draft", "back", "history", "list", "help", "init", "trust", "doctor")
_MOST_SHOWN = 10


def picked(store: GoalStore, request: Request) -> Request:
    """The request with the full id and the folder of the goal that it names, and without that name in its
    text.
    """
    command = None if request.source or request.literal or request.goal else COMMANDS.get(request.name)
    named, text = command.split(request.text) if command else (None, request.text)
    if request.name == "merge":
        own, anyway = COMMANDS["merge"].read(text)
        named, text = named or own, "--anyway" * anyway
    if (named := request.goal if named is None else named) is None:
        return (
            _only_worktree_goal(store, replace(request, text=text), own_goal=False)
            if request.name == "merge"
            else request
        )
    goal = find(store, named)
    goal_id = None if request.name in FOR_A_FOLDER else goal.id
    return replace(request, text=text, folder=Path(goal.folder), goal=goal_id)


def picked_in_a_shell(store: GoalStore, request: Request) -> Request:
    """Like `picked`, but if the folder has no goal in progress and just one worktree, that worktree's goal is
    meant.
    """
    request = picked(store, request)
    if (
        request.goal
        or request.name in FOR_A_FOLDER
        or (request.name == "clear" and "--purge" in request.text)
    ):
        return request
    return _only_worktree_goal(store, request, own_goal=True)


def goal_for(store: GoalStore, request: Request) -> Goal | None:
    """The goal that a request is for. The request must have been through `picked`."""
    goal = store.goal(request.goal) if request.goal else None
    return as_it_reads(store, goal) if goal else current_goal(store, request.folder)


def find(store: GoalStore, named: str) -> Goal:
    """Finds a goal by its id, or by the start of its id."""
    start = named.strip().lower()
    goals = store.starting_with(start, _MOST_SHOWN) if re.fullmatch("[0-9a-z-]+", start) else []
    goals = [goal for goal in goals if goal.id == start] or goals
    if not goals:
        raise GoalwardError(f"No goal has the id `{one_line(named, 40)}`.", Remedy("show_ids"))
    if len(goals) > 1:
        raise GoalwardError(
            f"Several goals have an id that starts with {start}. Give more of it:\n{_choices(store, goals)}"
        )
    return goals[0]


def worktree_goals(store: GoalStore, folder: Path | None = None) -> list[tuple[Goal, Worktree]]:
    """The current goal of each worktree, oldest first. With `folder`, of those whose workspace holds it."""
    found = (
        (goal, worktree)
        for worktree in all_worktrees(store.state)
        if (folder is None or folder.is_relative_to(worktree.workspace))
        and (goal := stored_goal(store, worktree.folder))
    )
    return sorted(found, key=lambda pair: pair[0].created_at)


def in_hand(pairs: list[tuple[Goal, Worktree]]) -> list[Goal]:
    return [
        goal
        for goal, worktree in pairs
        if not (is_merged(goal, worktree) or isinstance(goal.status, Cleared))
    ]


def history(store: GoalStore, folder: Path) -> list[Goal]:
    """Newest first, with those that ran in the folder's worktrees."""
    goals = store.history(folder)
    ran = [each.folder for each in all_worktrees(store.state, removed=True) if each.workspace == folder]
    if elsewhere := [goal for place in ran for goal in store.history(place)]:
        return sorted((*goals, *elsewhere), key=lambda goal: -goal.created_at)
    return goals


def _only_worktree_goal(store: GoalStore, request: Request, *, own_goal: bool) -> Request:
    if worktree_at(store.state, request.folder):
        return request
    pairs = worktree_goals(store, request.folder)
    own = stored_goal(store, request.folder) if pairs and own_goal else None
    if own:
        pairs = [pair for pair in pairs if own.finished and pair[0].created_at > own.created_at]
    goals = in_hand(pairs) or [goal for goal, _ in pairs]
    if len(goals) == 1:
        return replace(request, folder=Path(goals[0].folder), goal=goals[0].id)
    if goals and request.name != "status":
        raise GoalwardError(
            f"Several goals have a worktree here. Name one with --goal:\n{_choices(store, goals)}"
        )
    if request.name == "merge":
        raise GoalwardError(
            "No goal here has a worktree, so there is nothing to merge.", Remedy("make_worktree")
        )
    return request


def _choices(store: GoalStore, goals: list[Goal]) -> str:
    return "\n".join(
        f"  {goal.id}  {as_it_reads(store, goal).status.kind:<8} {one_line(goal.title, 60)}" for goal in goals
    )
