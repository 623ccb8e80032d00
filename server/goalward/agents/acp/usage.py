"""Turning what each agent reports into the usage of one attempt."""

from goalward.agents.acp.known import Profile
from goalward.agents.fields import count, field, number, text
from goalward.goal.evidence import Usage


class _RunningTotal:
    """A figure that the agent reports for the whole conversation."""

    def __init__(self, counted: float = 0) -> None:
        self._counted = counted
        self._latest: float | None = None

    def report(self, total: float | None) -> None:
        if total is not None:
            self._latest = total

    def take(self) -> float | None:
        """What was added since the last time, or None if nothing was reported."""
        latest, self._latest = self._latest, None
        if latest is None:
            return None
        counted, self._counted = self._counted, latest
        # A total that has fallen was started again, as some agents do with each process.
        return latest if latest < counted - 1e-9 else max(latest - counted, 0)


class Meter:
    """Counts one conversation's usage. `cost` is how much of its cost has been counted already."""

    def __init__(self, cost: float) -> None:
        self._cost = _RunningTotal(cost)
        self._output, self._input = _RunningTotal(), _RunningTotal()
        self._calls: list[object] = []

    def note(self, update: object) -> None:
        if (usage := field(update, "_meta", "usage")) is not None:
            self._calls.append(usage)
        if text(update, "sessionUpdate") == "usage_update":  # its `used` is the context's size, not spend
            if text(update, "cost", "currency") == "USD":
                self._cost.report(number(update, "cost", "amount"))
            self._output.report(number(update, "_meta", "completionTokens"))
            self._input.report(number(update, "_meta", "promptTokens"))

    def forget(self) -> None:
        """What was reported while the conversation was reloaded belongs to earlier turns."""
        self._calls.clear()
        for total in (self._cost, self._output, self._input):
            total.take()

    def take(self, profile: Profile, reported: object, seen: int, seen_before_last_call: int) -> Usage:
        """`reported` came with the turn's end. The `seen` figures are estimates from what was streamed."""
        cost = self._cost.take()
        tokens = self._tokens(profile, reported)
        if tokens is None or (seen and not tokens.generated):
            return Usage(seen, tokens.input if tokens else 0, cost, estimated=seen > 0)
        unreported = seen_before_last_call if profile.tokens_cover == "last_call" else 0
        return Usage(tokens.generated + unreported, tokens.input, cost, estimated=unreported > 0)

    def _tokens(self, profile: Profile, reported: object) -> Usage | None:
        calls, self._calls = self._calls, []
        if profile.tokens_cover == "conversation":
            self._output.report(number(reported, "outputTokens"))
            self._input.report(number(reported, "inputTokens"))
            output, read = self._output.take(), self._input.take()
            return None if output is None else Usage(int(output), int(read or 0))
        reports = calls if profile.tokens_cover == "each_call" and calls else [reported]
        known = [_read(profile, each) for each in reports if number(each, "outputTokens") is not None]
        return sum(known, Usage()) if known else None


def _read(profile: Profile, report: object) -> Usage:
    output, read = count(report, "outputTokens"), count(report, "inputTokens")
    thought = 0 if profile.output_includes_thought else count(report, "thoughtTokens")
    cached = count(report, "cachedReadTokens") + count(report, "cachedWriteTokens")
    # Only the total tells whether cached tokens are part of the input or come on top of it.
    on_top = count(report, "totalTokens") >= read + cached + output + thought
    return Usage(output + thought, read + (cached if on_top else 0))
