"""What a new conversation is told about earlier ones. No model writes it, as the old context may be full."""

from collections.abc import Sequence

from msgspec import Struct

from goalward.goal.evidence import Attempt, CheckResult
from goalward.goal.records import replace
from goalward.goal.text import cut, fenced, listed, one_line

_MAX_TURNS = 8
_MAX_FILES = 40
_MAX_CALLS = 15
_MAX_MESSAGES = 20
_REPLY_CHARS = 400
_MESSAGE_CHARS = 4000


class Tried(Struct, frozen=True):
    turn: int
    reply: str
    files: tuple[str, ...] = ()
    result: str = ""


class Handover(Struct, frozen=True):
    tried: tuple[Tried, ...] = ()
    files: tuple[str, ...] = ()  # the latest last
    messages: tuple[str, ...] = ()  # the user's, already delivered
    cut_off: str = ""  # what an attempt did since the last turn, before it failed

    def after_turn(self, turn: int, reply: str, messages: Sequence[str]) -> "Handover":
        tried = (*self.tried, Tried(turn, _last_words(reply)))
        told = (*self.messages, *(cut(message, _MESSAGE_CHARS) for message in messages))
        return replace(self, tried=tried[-_MAX_TURNS:], messages=told[-_MAX_MESSAGES:], cut_off="")

    def after_broken_attempt(self, attempt: Attempt) -> "Handover":
        lines = [
            f"{call.kind}: {one_line(call.command or listed(call.paths) or call.title, 200)}"
            for call in attempt.tool_calls
            if call.kind not in ("read", "search")
        ][-_MAX_CALLS:]
        said = [f"It said: {_last_words(attempt.reply)}"] if attempt.reply.strip() else []
        return replace(self, cut_off="\n".join(lines + said)) if lines else self

    def with_result(self, turn: int, files: Sequence[str], result: str) -> "Handover":
        tried = tuple(
            replace(each, files=tuple(files[:5]), result=one_line(result, 300)) if each.turn == turn else each
            for each in self.tried
        )
        latest = files[:_MAX_FILES]
        changed = (*(path for path in self.files if path not in latest), *latest)
        return replace(self, tried=tried, files=changed[-_MAX_FILES:])

    def after_rollback(self, paths: Sequence[str]) -> "Handover":
        said = f" The user then rolled back {listed(paths)}."
        last = (replace(each, result=one_line(each.result, 300) + said) for each in self.tried[-1:])
        return replace(self, tried=(*self.tried[:-1], *last))

    def text(self, checks: Sequence[CheckResult]) -> str:
        """The hand-over as prompt text. Failing checks are left out, because every prompt lists them."""
        parts = [
            "This is a new conversation. Earlier ones worked on this goal, and their changes are in the "
            "workspace, so look at the files before you redo anything."
        ]
        done = [f"Changed: {listed(self.files, _MAX_FILES)}"] if self.files else []
        done += [f"Passes: {one_line(check.command)}" for check in checks if check.outcome == "passed"]
        if done:
            parts.append("Done so far:\n" + fenced("\n".join(done)))
        if self.tried:
            parts.append("Tried in the latest turns:\n" + fenced("\n".join(map(_in_brief, self.tried))))
        if self.cut_off:
            parts.append("The last attempt was cut off, so this may be half done:\n" + fenced(self.cut_off))
        if self.messages:
            parts.append("What the user has said along the way:\n" + fenced("\n\n".join(self.messages)))
        return "\n\n".join(parts)


def _last_words(reply: str) -> str:
    """An agent sums up at the end of its reply."""
    said = " ".join(reply.split())
    return said if len(said) <= _REPLY_CHARS else f"…{said[-_REPLY_CHARS:]}"


def _in_brief(tried: Tried) -> str:
    files = f" (in {', '.join(tried.files)})" if tried.files else ""
    result = f"\n  Result: {tried.result}" if tried.result else ""
    return f"Turn {tried.turn}{files}: {tried.reply or '(no reply)'}{result}"
