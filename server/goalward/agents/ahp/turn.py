"""What has streamed in during one of the goal's turns. That may span several of the chat's."""

from collections.abc import Callable
from pathlib import Path

from goalward.agents import call_endings
from goalward.agents.ahp.calls import Call
from goalward.agents.call_times import CALL_MOVED
from goalward.agents.failures import AgentFailure, read_error
from goalward.agents.fields import count, field, items, text
from goalward.agents.reply import Reply
from goalward.goal.evidence import Attempt, Usage
from goalward.goal.messages import Remedy
from goalward.goal.records import replace
from goalward.goal.text import estimate_tokens
from goalward.ports import Activity

MOST_CALLS = 2000
_ACTIVITY_CHARS = 20_000
_STATUS_CODES = {"authorization": 401, "authentication": 401, "quota": 402, "rate_limit": 429}


class Turn:
    def __init__(self, show: Callable[[Activity], None], folder: Path) -> None:
        self.prompted = False  # by Goalward
        self.cancelled = False
        self.held = False  # a cancel is being repeated, and the turn ends only after that
        self._show = show
        self._folder = folder
        self._calls: dict[str, Call] = {}
        self._reply = Reply()
        self._spoke = False
        self._usage: dict[str, Usage] = {}  # by the chat's turn; each report replaces the last
        self._estimate = 0

    def apply(self, action: object, *, from_subagent: bool) -> Call | None:
        """Returns the tool call that the action is about, if any."""
        kind, part = text(action, "type"), field(action, "part")
        self._show(Activity("thought", ""))  # anything at all proves that the turn is alive
        if kind.startswith("chat/toolCall"):
            return self._call(action)
        if from_subagent:  # its words are not the reply, and the chat's own totals include its tokens
            return None
        if kind == "chat/delta":
            self._say(text(action, "content"))
        elif kind == "chat/responsePart" and text(part, "kind") == "markdown":
            self._say("\n\n" * self._spoke + text(part, "content"))
        elif kind == "chat/reasoning" or text(part, "kind") == "reasoning":
            self._stream(Activity("thought", text(action, "content") or text(part, "content")))
        elif kind == "chat/usage":
            self._count(text(action, "turnId"), field(action, "usage"))
        return None

    def attempt(self, failure: AgentFailure | None) -> Attempt:
        usage = sum(self._usage.values(), Usage())
        if not usage.generated and self._estimate:
            usage = Usage(self._estimate, usage.input, estimated=True)
        attempt = Attempt("ended", self._reply.text(), tuple(c.record() for c in self._calls.values()), usage)
        if self.cancelled:
            return replace(attempt, outcome="cancelled")
        return failure.applied_to(attempt) if failure else attempt

    def _call(self, action: object) -> Call | None:
        kind, key = text(action, "type"), text(action, "toolCallId")
        if kind == "chat/toolCallStart":
            if len(self._calls) == MOST_CALLS:
                del self._calls[next(iter(self._calls))]
            self._calls[key] = Call(action, self._folder)
        call = self._calls.get(key)
        if call and kind in ("chat/toolCallReady", "chat/toolCallComplete"):
            call.merge(action)
            if not call.shown:
                call.shown = True
                self._estimate += estimate_tokens(text(action, "toolInput"))
                self._show(Activity("tool", call.request().title))
            if kind == "chat/toolCallComplete" and not call.refused:
                call.complete(field(action, "result"))
                if call.ending.exit_code or call.ending.outcome == "failed":
                    self._show(call_endings.failed(call.request().title, call.ending.exit_code))
                self._show(CALL_MOVED)
        elif call and kind == "chat/toolCallConfirmed" and field(action, "approved") is False:
            call.refused = True
            self._show(call_endings.denied(call.request().title))
        elif call and kind == "chat/toolCallConfirmed":
            call.times.begin()
            self._show(CALL_MOVED)
        return call

    def _say(self, said: str) -> None:
        self._spoke = True
        self._reply.add(said)
        self._stream(Activity("message", said))

    def _stream(self, activity: Activity) -> None:
        self._estimate += estimate_tokens(activity.text)
        self._show(replace(activity, text=activity.text[-_ACTIVITY_CHARS:]))

    def _count(self, turn_id: str, usage: object) -> None:
        """Copilot's usage is that of the last model call. The turn's totals are in `_meta`."""
        totals = items(usage, "_meta", "turnTokenTotals") or [usage]
        generated, given = (
            sum(count(each, key) for each in totals) for key in ("outputTokens", "inputTokens")
        )
        if generated >= self._usage.get(turn_id, Usage()).generated:
            self._usage[turn_id] = Usage(generated, given)


def failure_of(ending: object) -> AgentFailure:
    error = field(ending, "part", "error") or field(ending, "error")
    message, kind = (
        text(error, "message") or "The agent failed, and gave no reason.",
        text(error, "errorType"),
    )
    code = 401 if "No GitHub OAuth token" in message else _STATUS_CODES.get(kind)
    return read_error(
        message.removeprefix("Execution failed: "), Remedy("sign_in"), code, {"errorType": kind}
    )
