"""`list`: every goal that is unfinished, or has work to merge, in any folder."""

from pathlib import Path
from typing import Any

from goalward.commands.picking import worktree_goals
from goalward.goal.state import Done, Goal
from goalward.goal.text import listed, one_line
from goalward.ownership.current import as_it_reads, is_merged
from goalward.ownership.detached import was_detached
from goalward.store.goals import GoalStore
from goalward.views.status import status_line, status_object
from goalward.workspace.git.worktrees import workspace_of, worktree_at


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


def listing(store: GoalStore, here: Path) -> tuple[str, list[dict[str, Any]]]:
    """The text, with this folder's goals first, and the records."""
    goals = open_goals(store)
    places: dict[Path, list[Goal]] = {}
    for goal in goals:
        places.setdefault(workspace_of(store.state, Path(goal.folder)), []).append(goal)
    lines = []
    for place in sorted(places, key=lambda place: (not here.is_relative_to(place), place)):
        lines.append(f"{place}{'' if place.is_dir() else ' (gone)'}")
        for goal in places[place]:
            lines += _rows(store.state, goal)
    lines = lines or ["No goal is unfinished."]
    if spare := [goal.id for goal in spare_goals(store, goals)]:
        lines.append(
            f"Merged or cleared, but still with a worktree: {listed(spare, 20)}. "
            "`goalward clear --remove-worktree --goal ID` removes one."
        )
    return "\n".join(lines), [{"type": "goal", **listed_object(store.state, goal)} for goal in goals]


def _rows(state: Path, goal: Goal) -> list[str]:
    worktree = worktree_at(state, Path(goal.folder))
    notes = []
    if worktree:
        gone = "" if worktree.exists else ", whose folder was deleted"
        notes.append(f"worktree {goal.branch or worktree.branch}{gone}")
    if isinstance(goal.status, Done):
        notes.append(f"goalward merge {goal.id}")
    elif goal.questions:
        notes.append(f"has a question: goalward attach {goal.id}")
    return [
        f"  {goal.id}  {one_line(status_line(goal), 160)}",
        *([f"{'':16}{' · '.join(notes)}"] if notes else []),
    ]
