"""Whether the workspace is still the tree that a done goal was assessed on."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.state import Done, Goal

if TYPE_CHECKING:
    from goalward.checkpoints.view import LedgerView


class ProvenTree:
    def __init__(self, state: Path) -> None:
        self._state = state
        self._view: tuple[str, LedgerView] | None = None

    def has_moved_on(self, goal: Goal | None) -> bool:
        """Blocks for one scan of a done goal's folder. Without its checkpoints, nothing can be said."""
        if not (goal and isinstance(goal.status, Done) and goal.assessment):
            return False
        from goalward.checkpoints.view import LedgerView

        if self._view is None or self._view[0] != goal.id:
            self._view = goal.id, LedgerView(self._state, Path(goal.folder), goal.id)
        view, tree = self._view[1], goal.assessment.tree
        with suppress(GoalwardError):
            return not view.holds(tree) or not set(view.moved_since(tree)) <= set(goal.outputs)
        return False


def marked(goal: Goal | None, moved_on: bool) -> Goal | None:
    if goal and isinstance(goal.status, Done) and goal.status.moved_on != moved_on:
        return replace(goal, status=replace(goal.status, moved_on=moved_on))
    return goal
