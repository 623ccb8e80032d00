"""`list`: every goal that is unfinished, or has work to merge, in any folder."""

from pathlib import Path
from typing import Any

from goalward.commands.picking import worktree_goals
from goalward.goal.messages import Message, Remedy
from goalward.goal.state import Done, Goal
from goalward.goal.text import listed, one_line
from goalward.ownership.current import as_it_reads, is_merged
from goalward.ownership.detached import was_detached
from goalward.store.goals import GoalStore
from goalward.views.status import status_message, status_object
from goalward.worktrees.records import workspace_of, worktree_at


def open_goals(store: GoalStore) -> list[Goal]:
    """Oldest first."""
    to_merge = [
        goal
        for goal, worktree in worktree_goals(store)
        if isinstance(goal.status, Done) and not is_merged(goal, worktree)
    ]
    goals = {goal.id: as_it_reads(store, goal) for goal in (*store.unfinished(), *to_merge)}
    return sorted(goals.values(), key=lambda goal: goal.created_at)


def spare_goals(store: GoalStore, still_open: list[Goal]) -> list[Goal]:
    """Those that are merged or cleared, and still have a worktree."""
    known = {goal.id for goal in still_open}
    return [goal for goal, _ in worktree_goals(store) if goal.id not in known]


def listed_object(state: Path, goal: Goal) -> dict[str, Any]:
    """The status object, and where the goal is."""
    folder = Path(goal.folder)
    worktree = worktree_at(state, folder)
    return status_object(goal, folder) | {
        "workspace": str(workspace_of(state, folder)),
        "worktree": worktree and worktree.path,
        "branch": goal.branch,
        "detached": was_detached(state, folder),
    }


def listing(store: GoalStore, here: Path) -> tuple[tuple[Message, ...], list[dict[str, Any]]]:
    """The text, with this folder's goals first, and the records."""
    goals = open_goals(store)
    places: dict[Path, list[Goal]] = {}
    for goal in goals:
        places.setdefault(workspace_of(store.state, Path(goal.folder)), []).append(goal)
    lines = []
    for place in sorted(places, key=lambda place: (not here.is_relative_to(place), place)):
        lines.append(Message(f"{place}{'' if place.is_dir() else ' (gone)'}"))
        for goal in places[place]:
            lines += _rows(store.state, goal)
    lines = lines or [Message("No goal is unfinished.")]
    if spare := [goal.id for goal in spare_goals(store, goals)]:
        fact = f"Merged or cleared, but still with a worktree: {listed(spare, 20)}."
        lines.append(Message.of(fact, Remedy("remove_any_worktree")))
    return tuple(lines), [{"type": "goal", **listed_object(store.state, goal)} for goal in goals]


def _rows(state: Path, goal: Goal) -> list[Message]:
    worktree = worktree_at(state, Path(goal.folder))
    note, remedies = "", []
    if worktree:
        gone = "" if worktree.exists else ", whose folder was deleted"
        note = f" worktree {goal.branch or worktree.branch}{gone}"
    if isinstance(goal.status, Done):
        remedies.append(Remedy("merge", goal=goal.id))
    elif goal.questions:
        remedies.append(Remedy("attach_to_answer", goal=goal.id))
    rows = [Message(f"  {goal.id}  {one_line(status_message(goal).text, 160)}")]
    if note or remedies:
        rows.append(Message.of(f"{'':15}{note}{' ·' if note and remedies else ''}", *remedies))
    return rows
