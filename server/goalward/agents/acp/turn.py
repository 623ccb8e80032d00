"""What has streamed in during one turn, in bounded memory."""

from collections import deque
from collections.abc import Callable
from pathlib import Path

from goalward.agents import call_endings
from goalward.agents.acp.calls import Call
from goalward.agents.call_times import CALL_MOVED
from goalward.agents.fields import number, text
from goalward.agents.reply import Reply
from goalward.goal.evidence import ToolCall
from goalward.ports import Activity

MOST_CALLS = 2000
_ACTIVITY_CHARS = 20_000
_NOTICE_CHARS = 2000
_CALL_TOKENS = 10  # a tool's name and the markup around a call


class Turn:
    def __init__(self, folder: Path, show: Callable[[Activity], None]) -> None:
        self._folder, self._show = folder, show
        self._calls: deque[Call] = deque()
        self._by_id: dict[str, Call] = {}
        self._message: str | None = None  # the id of the message being written
        self._spoke = False
        self._gap = ""  # white space at the reply's end, which the attempt's text has stripped
        self._text_bytes = 0
        self._bytes_before_last_call = 0
        self.reply = Reply()
        self.error: str | None = None  # a provider's error that came as text
        # the start of the last message, which is enough to tell whether it is an error
        self.last_message = ""
        self.limit_resets_at: float | None = None

    def apply(self, update: object) -> None:
        """Every update is shown, if only as an empty text, since it proves that the turn is alive."""
        activity = Activity("thought", "")
        kind, said = text(update, "sessionUpdate"), text(update, "content", "text")
        if kind == "agent_message_chunk" and said:
            activity = Activity("message", self._say(said, text(update, "messageId"))[-_ACTIVITY_CHARS:])
        elif kind == "agent_thought_chunk":
            self._text_bytes += len(said.encode())
            activity = Activity("thought", said[-_ACTIVITY_CHARS:])
        elif kind == "tool_call" or (
            kind == "tool_call_update" and text(update, "toolCallId") in self._by_id
        ):
            self.call(update)
        elif status := text(update, "_meta", "codex", "threadStatus", "type"):
            # Codex marks its thread, sends the error as a message, and ends the turn as usual.
            self.error = "" if status == "systemError" else None
        elif text(update, "_meta", "_claude/rateLimit", "status") == "rejected":
            self.limit_resets_at = number(update, "_meta", "_claude/rateLimit", "resetsAt")
        self._show(activity)

    def apply_late(self, update: object) -> None:
        """Once the turn has ended, only more of its reply counts."""
        if text(update, "sessionUpdate") == "agent_message_chunk" and (
            said := text(update, "content", "text")
        ):
            words = self._gap + self._say(said, text(update, "messageId"))
            self._gap = ""
            self._show(Activity("message", words[-_ACTIVITY_CHARS:], is_late=True))

    def call(self, update: object, *, asking: bool = False) -> Call:
        key = text(update, "toolCallId")
        call = self._by_id.get(key)
        # Some providers use one id for every call, and a later call must inherit nothing from an earlier one.
        announced = asking or text(update, "sessionUpdate") == "tool_call"
        if call is None or (announced and (call.finished or not key)):
            call = self._add_call(key)
        call.merge(update, asking=asking)
        if not call.shown and (asking or call.described):
            call.shown = True
            self._show(Activity("tool", call.request().title))
        exit_code = call.ending.exit_code
        if (call.status == "failed" or (call.finished and exit_code)) and not call.ending_shown:
            call.ending_shown = True
            self._show(call_endings.failed(call.request().title, exit_code))
        elif call.finished:
            self._show(CALL_MOVED)
        return call

    def allow(self, call: Call) -> None:
        call.times.begin()
        self._show(CALL_MOVED)

    def refuse(self, call: Call) -> None:
        call.refused = call.ending_shown = True
        self._show(call_endings.denied(call.request().title))

    @property
    def busy(self) -> bool:
        return not all(call.finished for call in self._calls)

    def tool_calls(self) -> tuple[ToolCall, ...]:
        return tuple(call.record() for call in self._calls)

    def estimates(self) -> tuple[int, int]:
        """Estimates of the tokens generated: in all, and up to the last tool call."""
        calls = sum(call.tokens + _CALL_TOKENS for call in self._calls)
        return calls + -(-self._text_bytes // 4), calls + self._bytes_before_last_call // 4

    def _add_call(self, key: str) -> Call:
        if len(self._calls) == MOST_CALLS:
            oldest = self._calls.popleft()
            self._text_bytes += 4 * oldest.tokens
            if self._by_id[oldest.id] is oldest:
                del self._by_id[oldest.id]
        call = self._by_id[key] = Call(key, self._folder)
        self._calls.append(call)
        self._message, self.last_message = None, ""
        self._bytes_before_last_call = self._text_bytes
        return call

    def _say(self, said: str, message: str) -> str:
        if self.error is not None:
            self.error = said
            return said
        self._text_bytes += len(said.encode())
        so_far = self.last_message if message == self._message else ""
        self.last_message = so_far + said[: _NOTICE_CHARS - len(so_far)]
        if self._spoke and message != self._message:
            said = "\n\n" + said
        self._spoke, self._message = True, message
        self._gap = said[len(said.rstrip()) :]
        self.reply.add(said)
        return said
