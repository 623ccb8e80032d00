"""The old tests on the new source, and on the old: what a changed expectation amounts to."""

import hashlib
import posixpath
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from goalward.assess.copy.bench import FAILS_IN_A_COPY, Bench, NotShownError, ObstructedError, Run
from goalward.assess.copy.reports import Outcome, Test
from goalward.assess.guards import paths
from goalward.assess.guards.flag import Flag, to_findings
from goalward.assess.proof.sides import Sides
from goalward.goal.evidence import EXEMPTIONS, CheckResult, Finding
from goalward.goal.text import counted, listed, one_line

_STILL_PASSES = "The old test still passes."
_DATA_ALTERED = "This test data was changed, and the tests fail with the old data."


async def on_new_source(bench: Bench, command: str, sides: Sides) -> Run:
    """Raises NotShownError unless it is the copy's tests that ran."""
    run, now = await bench.run(command, sides.old_tests), await bench.run(command, {})
    if not now.passed and not (run.tests and "passed" in now.tests.values()):
        raise ObstructedError(FAILS_IN_A_COPY)
    if run.passed and run.tests == now.tests:
        broken = {path: b")]}" for path, old in sides.old_tests.items() if old and paths.language_of(path)}
        if broken and (await bench.run(command, broken)).passed:
            raise NotShownError("the check still passes in a copy whose changed tests are broken")
    return run


async def altered_data(bench: Bench, commands: Sequence[str], sides: Sides) -> tuple[Finding, ...]:
    """A name does not say that a data file holds expectations. Tests that fail with its old content do."""
    old_data = {path: old for path, (old, _) in sides.altered_data.items()}
    for command in commands if old_data else ():
        with suppress(NotShownError):
            if not (await bench.run(command, old_data)).passed and (await bench.run(command, {})).passed:
                return to_findings(
                    Flag("expectation-changed", _DATA_ALTERED, path, None, (hashlib.sha256(new).hexdigest(),))
                    for path, (_, new) in sides.altered_data.items()
                )
    return ()


def old_tests_fact(runs: Sequence[Run]) -> str:
    failed = [test.name for run in runs for test, outcome in run.tests.items() if outcome != "passed"]
    if failed:
        names = listed([one_line(name, 60) for name in failed], 5)
        verb = "fails" if len(failed) == 1 else "fail"
        return f"{counted(len(failed), 'old test')} {verb} on the new source: {names}."
    return f"The old tests {'pass' if all(run.passed for run in runs) else 'do not pass'} on the new source."


def weighed(finding: Finding, old_tests: Iterable[Run]) -> Finding:
    """An old test that still passes clears a changed expectation. One that is gone had no need to go."""
    if finding.rule == "warning-silenced":
        return replace(finding, cleared="No check was failing on it at the start.")
    if finding.rule in EXEMPTIONS:
        return finding  # no test says anything about it
    runs = [run for run in old_tests if run.tests]
    outcomes = {outcome for run in runs for outcome in _outcomes(finding, run)}
    if not finding.test and not outcomes and runs and all(run.passed for run in runs):
        outcomes = {"passed"}  # a helper, or expected output: any test may have used it
    if outcomes != {"passed"}:
        return finding
    if finding.rule == "test-obsolete":
        return graver(finding, "The old test still passes, so it did not have to go.")
    return replace(finding, cleared=_STILL_PASSES)


async def failed_at_start(
    bench: Bench, finding: Finding, command: str, baseline: CheckResult | None, sides: Sides
) -> bool:
    """In doubt it did, if the check is known to have failed."""
    if baseline and baseline.outcome == "passed":
        return False
    known = baseline is not None and baseline.failed
    with suppress(NotShownError):
        start = await bench.run(command, sides.start)
        if outcomes := _outcomes(finding, start):
            return outcomes != {"passed"}
        if start.passed:
            return known
        now = await bench.run(command, {})
        return bool(_outcomes(finding, now)) or (not (finding.test and now.tests) and (known or now.passed))
    return known


def graver(finding: Finding, why: str) -> Finding:
    return replace(finding, severity="weakens", message=f"{finding.message} {why}", cleared="")


def _outcomes(finding: Finding, run: Run) -> set[Outcome]:
    """Those of the tests that the finding may be about."""
    path = finding.path or ""
    stem = posixpath.basename(path).partition(".")[0]
    in_file = [test for test in run.tests if test.place == path or stem in test.place.split(".")]
    if not finding.test:
        return {run.tests[test] for test in in_file}
    *scope, name = finding.test
    tests = [test for test in run.tests if name in (test.function, test.name, *test.groups[-1:])]
    if not tests and paths.language_of(path) in ("javascript", "typescript", "tsx") and _is_computed(name):
        tests = [test for test in run.tests if test.place in (path, "") and _is_within(test, scope)]
    if any(test.place.endswith((".js", ".ts")) or test in in_file for test in tests) and in_file:
        tests = [test for test in tests if test in in_file]
    return {run.tests[test] for test in [test for test in tests if _is_within(test, scope)] or tests}


def _is_computed(title: str) -> bool:
    return " " not in title or any(sign in title for sign in "%$+(")


def _is_within(test: Test, scope: Sequence[str]) -> bool:
    return {*scope} <= {*test.groups, *test.place.split(".")}
