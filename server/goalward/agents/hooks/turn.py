"""One turn in a chat, and what it comes to."""

from dataclasses import dataclass, field

from goalward.agents.call_endings import CallEnding
from goalward.agents.failures import read_error
from goalward.agents.hooks.request import RequestState
from goalward.goal.evidence import Attempt, ToolCall
from goalward.goal.messages import Remedy
from goalward.goal.records import replace


@dataclass
class HookCall:
    id: str
    call: ToolCall
    ending: CallEnding
    delegated: str | None = None  # a prompt that it hands on, which will look like the user's
    forges_command: bool = False

    def as_evidence(self) -> ToolCall:
        return self.ending.put_on(self.call)


@dataclass
class HookTurn:
    instructions: str | None = None  # Goalward's prompt; None in a turn that someone else began
    pending: bool = False  # no hook has carried the instructions into the chat yet
    calls: list[HookCall] = field(default_factory=list)
    needs_user: bool = False


def ended_as(work: Attempt, state: RequestState, login: str | Remedy) -> Attempt:
    """`work` is what the turn did, and `state` how its request ended."""
    match state.kind:
        case "cancelled":
            return replace(work, outcome="cancelled")
        case "unavailable":
            return replace(work, outcome="unusable", error=state.detail)
        case "failed":
            failure = read_error(state.detail, login, data={"type": state.error_name})
            failure.dead_end = None  # Goalward cannot open another conversation
            return failure.applied_to(work)
        case "rate_limited":
            return replace(work, outcome="rate_limited", error=state.detail)
        case _:
            return work
