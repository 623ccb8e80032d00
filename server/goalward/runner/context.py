"""What the parts of a runner need from it."""

from collections.abc import Callable
from typing import Protocol

from goalward.goal.events import Event
from goalward.goal.state import Goal
from goalward.ports import Activity
from goalward.runner.checkpoints import Checkpoints
from goalward.runner.editor_edits import EditorEdits
from goalward.runner.host import Host
from goalward.runner.logbook import Logbook
from goalward.runner.resources import RunResources


class RunContext(Protocol):
    host: Host
    checkpoints: Checkpoints
    edits: EditorEdits
    goal: Goal

    @property
    def resources(self) -> RunResources: ...

    @property
    def own_goal(self) -> Goal: ...

    @property
    def secrets(self) -> tuple[str, ...]: ...

    @property
    def logbook(self) -> Logbook: ...

    def post(self, event: Event) -> None:
        """Applies the event, stores the goal and starts the effects."""

    async def until(self, condition: Callable[[Goal], bool]) -> None: ...

    async def begin_attempt(self, *, announced: bool) -> None:
        """Takes the snapshot that a turn's changes are measured from."""

    def show(self, activity: Activity) -> None: ...

    def still_here(self) -> None:
        """Records that the run has lasted until now."""

    def look_outside(self) -> None:
        """Honours a pause or a stop that was stored for the goal, and ends a run whose state is gone."""
