"""Which goal a folder shows."""

from pathlib import Path

from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.ownership.locks import FolderLock
from goalward.store.goals import GoalStore
from goalward.workspace.git.branch import branches, current_branch


def stored_goal(store: GoalStore, folder: Path) -> Goal | None:
    """An unfinished goal whose branch was renamed or deleted is taken in by a branch that has none."""
    if goal := store.latest(folder, current_branch(folder)):
        return goal
    stray = store.latest(folder, None)
    return stray if stray and not stray.finished and stray.branch not in branches(folder) else None


def no_goal(store: GoalStore, folder: Path) -> GoalwardError:
    if elsewhere := store.latest(folder, None):
        return GoalwardError(f"No goal is set on this branch. The latest one belongs to {elsewhere.branch}.")
    return GoalwardError("No goal is set here. Set one first.")


def as_it_reads(store: GoalStore, goal: Goal) -> Goal:
    """A running goal that no process owns is interrupted."""
    if not goal.running or not FolderLock(store.state, Path(goal.folder)).is_free():
        return goal
    from goalward.goal.rules.controls import as_interrupted

    # Its owner may have finished it since it was read.
    return as_interrupted(store.goal(goal.id) or goal)


def current_goal(store: GoalStore, folder: Path) -> Goal | None:
    goal = stored_goal(store, folder)
    return goal and as_it_reads(store, goal)


def nearest_folder(store: GoalStore, start: Path) -> Path:
    """`start`, or the nearest folder above it with an unfinished goal."""
    known = store.folders()
    for folder in (start, *start.parents):
        if folder in known and (goal := stored_goal(store, folder)) and not goal.finished:
            return folder
    return start
