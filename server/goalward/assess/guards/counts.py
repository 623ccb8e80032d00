"""Finds a check that runs fewer tests than it did at the baseline."""

from collections.abc import Sequence

from goalward.assess.guards.flag import Flag, quoted, to_findings
from goalward.goal.evidence import CheckResult, Finding
from goalward.goal.text import counted

_SURELY_UNCUT = 500  # characters; longer output may have been cut, and its count with it


def inspect_counts(
    baseline: Sequence[CheckResult], results: Sequence[CheckResult], findings: Sequence[Finding] = ()
) -> tuple[Finding, ...]:
    """A run that fails the goal is not compared: it may have stopped early, and it blocks the goal anyway.

    A drop that the other `findings` account for is not reported again.
    """
    explained = sum(found.lost for found in findings if not found.since)
    at_start = {result.command: result.tests_run or 0 for result in baseline}
    flags = []
    for result in results:
        before, now = at_start.get(result.command, 0), result.tests_run
        if not (result.is_settled and before):
            continue
        if now is not None and now < before - explained:
            outcome = f"ran {counted(now, 'test')}, down from {before:,}"
        elif now is None and len(result.output) < _SURELY_UNCUT:
            outcome = f"passed without reporting any test, where it ran {before:,} at the start"
        else:
            continue
        message = f"The check {quoted(result.command)} {outcome}."
        flags.append(Flag("fewer-tests", message, None, None, (result.command, now)))
    return to_findings(flags)
