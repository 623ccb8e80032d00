"""How a tool call ended: what is kept as evidence, and how one that did not succeed is shown."""

from dataclasses import dataclass

from goalward.agents.fields import field
from goalward.goal.evidence import CallOutcome, ToolCall
from goalward.goal.records import replace
from goalward.ports import FAILED_CALL, Activity
from goalward.processes.printed import plain_text

OUTPUT_CHARS = 8000


@dataclass
class CallEnding:
    """Holds the end of a call's output, in bounded memory."""

    outcome: CallOutcome = ""
    exit_code: int | None = None
    # A read's output is not kept: it is only the file's text, and the file may be an ignored one.
    reads_a_file: bool = False
    _output: str = ""
    _is_cut: bool = False

    def printed(self, piece: str) -> None:
        whole = self._output + piece
        self._output, self._is_cut = whole[-OUTPUT_CHARS:], self._is_cut or len(whole) > OUTPUT_CHARS

    def printed_in_all(self, output: str) -> None:
        if output:
            self._output, self._is_cut = "", False
            self.printed(output)

    def put_on(self, call: ToolCall) -> ToolCall:
        outcome = "failed" if self.exit_code else self.outcome
        output = plain_text(self._output.encode(errors="replace"), cut_before=self._is_cut).strip()
        if outcome != "failed" and (self.reads_a_file or call.kind == "edit"):
            output = ""
        output = f"…{output}" if output and self._is_cut else output
        return replace(call, outcome=outcome, exit_code=self.exit_code, output=output)


def refused(call: ToolCall) -> ToolCall:
    """A refused call as evidence. It read, edited and ran nothing."""
    return ToolCall("other", f"Refused: {call.title}", digest=call.digest, outcome="denied")


def exit_code_in(*places: object) -> int | None:
    """Agents name it differently, and the protocols leave that to them."""
    codes = (field(place, key) for place in places for key in ("exit_code", "exitCode", "exit"))
    return next((code for code in codes if type(code) is int), None)


def denied(title: str) -> Activity:
    return Activity("tool", f"{FAILED_CALL} denied: {title}")


def failed(title: str, exit_code: int | None) -> Activity:
    how = f"exit code {exit_code}" if exit_code else "failed"
    return Activity("tool", f"{FAILED_CALL} {how}: {title}")
