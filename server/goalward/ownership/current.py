"""Which goal a folder shows."""

from pathlib import Path

from goalward.goal.errors import GoalwardError
from goalward.goal.state import Cleared, Goal
from goalward.ownership.locks import FolderLock
from goalward.ownership.requests import stored_requests
from goalward.plans.run import plan_of
from goalward.store.goals import GoalStore
from goalward.workspace.git.branch import branches, current_branch
from goalward.worktrees.records import Worktree


def stored_goal(store: GoalStore, folder: Path) -> Goal | None:
    """The folder's goal on this branch.

    If there is none, an unfinished goal whose own branch was renamed or deleted is used.
    """
    branch = current_branch(folder)
    goal = store.latest(folder, branch)
    if goal and not goal.finished:
        return goal
    stray = store.latest(folder, None)
    if stray and stray.can_follow_to(branch):
        return stray
    if goal:
        return goal
    return stray if stray and not stray.finished and stray.branch not in branches(folder) else None


def no_goal(store: GoalStore, folder: Path) -> GoalwardError:
    if elsewhere := store.latest(folder, None):
        return GoalwardError(f"No goal is set on this branch. The latest one belongs to {elsewhere.branch}.")
    return GoalwardError(f"No goal is set here. {former_place(store, folder) or 'Set one first.'}")


def former_place(store: GoalStore, folder: Path) -> str:
    """What to do if this may be a goal's folder under a new name, or else an empty text."""
    if not folder.is_dir():
        return ""
    for old in sorted(gone for gone in store.folders() if not gone.exists()):
        goal = store.latest(old, None)
        if goal is None or isinstance(goal.status, Cleared):
            continue
        same = goal.folder_inode == folder.stat().st_ino if goal.folder_inode else old.parent == folder.parent
        if same or old.name == folder.name:
            return f"One was set in {old}, which is gone. If this is that folder, move it back to go on."
    return ""


def as_it_reads(store: GoalStore, goal: Goal) -> Goal:
    """The goal as readers should see it.

    A stored pause or stop already shows, and a running goal that no process owns shows as interrupted.
    """
    if not goal.running:
        return goal
    lock = FolderLock(store.state, Path(goal.folder))
    requests, unowned = stored_requests(lock), lock.is_free()
    if not (requests or unowned):
        return goal
    from goalward.goal.rules.controls import as_interrupted, as_requested
    from goalward.plans import rules

    goal = store.goal(goal.id) or goal  # its owner may have finished it since it was read
    if plan := plan_of(goal):
        return rules.as_it_reads(plan, requests, unowned=unowned)
    goal = as_requested(goal, requests)
    return as_interrupted(goal) if unowned else goal


def current_goal(store: GoalStore, folder: Path) -> Goal | None:
    goal = stored_goal(store, folder)
    return goal and as_it_reads(store, goal)


def is_merged(goal: Goal, worktree: Worktree) -> bool:
    """Whether the goal was merged, and has had no turn since."""
    worked_until = goal.last_turn.ended_at if goal.last_turn else goal.created_at
    return worktree.merged_at is not None and worktree.merged_at >= worked_until and not goal.running


def nearest_folder(store: GoalStore, start: Path) -> Path:
    """`start`, or the nearest folder above it with an unfinished goal."""
    known = store.folders()
    for folder in (start, *start.parents):
        if folder in known and (goal := stored_goal(store, folder)) and not goal.finished:
            return folder
    return start


def refuse_overlap(store: GoalStore, folder: Path) -> None:
    for other in store.folders(running=True) - {folder}:
        overlaps = other.is_relative_to(folder) or folder.is_relative_to(other)
        if overlaps and not FolderLock(store.state, other).is_free():
            raise GoalwardError(f"A goal is running in {other}, which overlaps this folder. Pause it first.")
