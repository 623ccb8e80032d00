"""Fewer tests run than at the baseline."""

from collections.abc import Sequence

from goalward.goal.evidence import CheckResult, Finding
from goalward.goal.text import counted
from goalward.proof.guards.flag import Flag, quoted, to_findings


def inspect_counts(baseline: Sequence[CheckResult], results: Sequence[CheckResult]) -> tuple[Finding, ...]:
    """Only a passing run is compared: a failing one may have stopped early, and is a veto anyway."""
    at_start = {result.command: result.tests_run or 0 for result in baseline}
    flags = []
    for result in results:
        before, now = at_start.get(result.command, 0), result.tests_run
        if result.outcome == "passed" and now is not None and now < before:
            message = f"The check {quoted(result.command)} ran {counted(now, 'test')}, down from {before:,}."
            flags.append(Flag("fewer-tests", message, None, None, (result.command, now)))
    return to_findings(flags)
