"""One turn in a chat, and what it comes to."""

import re
from dataclasses import dataclass, field, replace

from goalward.agents.call_endings import CallEnding
from goalward.agents.failures import read_error
from goalward.agents.hooks.local_chat.transcript import Round, Transcript
from goalward.agents.hooks.local_chat.window import RequestState
from goalward.goal.evidence import Attempt, ToolCall, Usage
from goalward.goal.messages import Remedy

_EXITED = re.compile(r"Command exited with code (\d{1,5})\W*$")  # how the terminal tool reports a failure


@dataclass
class ChatTurn:
    instructions: str | None = None  # Goalward's prompt; None in a turn that someone else began
    pending: bool = False  # no hook has carried the instructions into the chat yet
    transcript: Transcript | None = None
    calls: list[tuple[str, ToolCall, CallEnding]] = field(default_factory=list)  # each with its id
    delegated: set[str] = field(default_factory=set)  # prompts for subagents, which look like the user's
    needs_user: bool = False

    @property
    def rounds(self) -> list[Round]:
        return self.transcript.rounds if self.transcript else []

    @property
    def model_failed(self) -> bool:
        return bool(self.rounds) and self.rounds[-1].ended and self.rounds[-1].text is None

    def call_answered(self, call_id: str, output: str) -> None:
        """Some models use one id for every call, so it means the latest that has it."""
        if ending := next((each for key, _, each in reversed(self.calls) if key == call_id), None):
            exited = _EXITED.search(output[-200:])
            ending.outcome, ending.exit_code = "completed", int(exited[1]) if exited else None
            ending.printed_in_all(output)

    def attempt(self, state: RequestState) -> Attempt:
        reply = next((each.text for each in reversed(self.rounds) if each.text), "")
        usage = Usage(sum(each.tokens for each in self.rounds), estimated=True)
        calls = tuple(self._with_end(*each) for each in self.calls)
        match state.kind:
            case "cancelled":
                return Attempt("cancelled", reply, calls, usage)
            case "unavailable":
                return Attempt("unusable", reply, calls, usage, state.detail)
            case "failed":
                failure = read_error(state.detail, Remedy("sign_in"))
                text, remedies = failure.message.text, failure.message.remedies
                return Attempt(
                    failure.outcome, reply, calls, usage, text, failure.retry_after, remedies=remedies
                )
            case "rate_limited":
                return Attempt(state.kind, reply, calls, usage, state.detail)
            case _ if self.model_failed:
                return Attempt("failed", reply, calls, usage, "The chat's model gave no answer.")
            case _:
                return Attempt("ended", reply, calls, usage)

    def _with_end(self, call_id: str, call: ToolCall, ending: CallEnding) -> ToolCall:
        """No hook tells that a call has failed. The transcript does, and by the next round it has ended."""
        if not ending.outcome and self.transcript and call_id in self.transcript.failed_calls:
            ending.outcome = "failed"
        starts = (each.began for each in self.rounds if each.began and each.began > (call.began or 0))
        return ending.put_on(replace(call, ended=next(starts, None)))
