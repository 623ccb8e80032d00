"""When a tool call ran, which is how its changes are told from the user's."""

import time
from dataclasses import dataclass

from goalward.agents.fields import field
from goalward.goal.evidence import ToolCall
from goalward.goal.records import replace
from goalward.ports import Activity

CALL_MOVED = Activity("tool", "")  # a call was approved, or has ended
_BACKGROUND_FLAGS = ("run_in_background", "is_background", "isBackground", "background", "detach")


@dataclass
class CallTimes:
    """The protocols carry no times, so these are the moments at which Goalward was told."""

    began: float | None = None
    ended: float | None = None

    def begin(self) -> None:
        """Call it again on approval: until then, the call has done nothing."""
        self.began = time.time()

    def end(self) -> None:
        self.ended = self.ended or time.time()

    def put_on(self, call: ToolCall) -> ToolCall:
        return replace(call, began=self.began, ended=self.ended)


def asks_for_background(arguments: object) -> bool:
    """Whether a shell tool was told to leave its command running. Each agent has its own word for that."""
    return (
        any(field(arguments, flag) is True for flag in _BACKGROUND_FLAGS)
        or field(arguments, "mode") == "async"
    )
