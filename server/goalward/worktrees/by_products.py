"""The files in a worktree that are no part of its work. Blocking."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from goalward.checkpoints.authorship.by_products import ByProducts
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.worktrees.records import Worktree


def by_products(state: Path, worktree: Worktree, goals: Sequence[Goal]) -> set[str]:
    """What only the setup and the checks of the worktree's goals have written."""
    written, work = {path for goal in goals for path in goal.outputs}, set[str]()
    recorded: list[tuple[ByProducts, dict[str, bool]]] = []
    for goal in reversed(goals):
        with suppress(GoalwardError):  # this goal has no checkpoints
            view = ByProducts(state, worktree.folder, goal.id)
            recorded.append((view, changed := view.changed()))
            for path, is_by_product in changed.items():
                (written if is_by_product else work).add(path)

    def from_the_top(paths: set[str]) -> set[str]:
        return {Path(worktree.subfolder, path).as_posix() for path in paths}

    if not (found := {*from_the_top(written), *worktree.prepared} - from_the_top(work)):
        return found  # which spares a scan of the whole worktree for each goal
    unseen = set[str]()
    for view, changed in recorded:
        unseen.difference_update(changed)
        with suppress(GoalwardError):
            unseen.update(view.moved_since(view.tree()))
    return found - from_the_top(unseen)
