"""The old tests on the new source, and on the old: what a change to the tests amounts to."""

import hashlib
import posixpath
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from goalward.assess.copy import NotShownError, ObstructedError
from goalward.assess.copy.bench import Bench, Run
from goalward.assess.copy.reports import Outcome, Test
from goalward.assess.copy.selection import Selection
from goalward.assess.guards import paths
from goalward.assess.guards.flag import Flag, quoted, to_findings
from goalward.assess.proof.sides import Sides
from goalward.assess.proof.turning import fails_in_a_copy, names_of
from goalward.goal.evidence import EXEMPTIONS, CheckResult, Finding
from goalward.goal.records import replace
from goalward.goal.text import counted

_STILL_PASSES = "The old test still passes."
_DATA_ALTERED = "This test data was changed, and the tests fail with the old data."
_MOST_BLAMED = 10


def selection_for(findings: Sequence[Finding], sides: Sides) -> Selection | None:
    """The old tests that were rewritten. None if any test may use what changed, so that all must run."""
    files = frozenset(sides.rewritten_tests) | {found.path for found in findings if found.path}
    if not files or not all(map(paths.is_collected, files)) or not files.isdisjoint(sides.support):
        return None
    names = frozenset(found.test[-1] if found.test else "" for found in findings)
    named = all(name and not _is_computed(name, files) for name in names)
    return Selection(files, names if named else frozenset())


async def on_new_source(bench: Bench, command: str, sides: Sides, only: Selection | None) -> Run:
    """Runs the old tests on the new source.

    Raises NotShownError unless it was really the copy's tests that ran.
    """
    run = await bench.run(command, sides.old_tests, only)
    if not run.tests and not run.whole:  # they may not load, or the runner did not take the selection
        only, run = None, await bench.run(command, sides.old_tests)
    now = await bench.run(command, {}, only)
    if not now.green and not (run.tests and (not now.whole or "passed" in now.tests.values())):
        raise ObstructedError(fails_in_a_copy(now))
    if run.green and run.tests == now.tests:
        broken = {path: b")]}" for path, old in sides.old_tests.items() if old and paths.language_of(path)}
        if (
            broken
            and (control := await bench.run(command, broken, only)).green
            and control.tests == run.tests
        ):
            raise NotShownError("your check does not seem to use the changed test files")
    return run


async def altered_data(bench: Bench, commands: Sequence[str], sides: Sides) -> tuple[Finding, ...]:
    """Findings for changed data files that hold expectations.

    The sign is that the tests fail with the old content.
    """
    old_data = {path: old for path, (old, _) in sides.altered_data.items()}
    for command in commands if old_data else ():
        with suppress(NotShownError):
            if not _passes(await bench.run(command, old_data)) and (await bench.run(command, {})).passed:
                return to_findings(
                    Flag("expectation-changed", _DATA_ALTERED, path, None, (hashlib.sha256(new).hexdigest(),))
                    for path, (_, new) in sides.altered_data.items()
                )
    return ()


async def turned_without_source(
    bench: Bench, command: str, sides: Sides, failed: Sequence[Test], known: Sequence[Finding]
) -> tuple[Finding, ...]:
    """Tests that failed at the start, and that the changes to the tests alone make pass.

    That is what a `conftest.py` does that replaces the function under test, however it is written.
    """
    only = Selection(names=Selection.of(failed).names)  # any test file may change another's as it loads
    with suppress(NotShownError):
        old = await bench.run(command, sides.old_source, only)
        turned = [test for test, outcome in old.tests.items() if outcome == "passed"]
        turned = [test for test in turned if not any(_is_about(found, test) for found in known)]
        # As for a proof, each result must come twice in a row.
        for tree, repeat in ((sides.old_source, 1), (sides.start, 1), (sides.start, 2)):
            run = await bench.run(command, tree, only, repeat=repeat) if turned else old
            turned = [
                test for test in turned if test in run.tests and (test in run.red) == (tree is sides.start)
            ]
        own = [path for path in sides.tests if path in {test.file for test in turned}]
        message = f"With this change to the tests, {names_of(turned)} no longer fails on the old source."
        return to_findings(
            Flag(
                "failure-hidden",
                message,
                path,
                None,
                (hashlib.sha256(sides.tests[path][1] or b"").hexdigest(),),
            )
            for path in (sides.support or own or list(sides.tests))[:_MOST_BLAMED]
            if turned
        )
    return ()


def lost_cases(
    red: Sequence[Test], now: Run | None, shrunk: Sequence[tuple[str, str]], text: bytes
) -> tuple[Finding, ...]:
    """Findings for failing cases that were dropped. `red` are the tests that fail on the old source, and
    `text` is their files' content.

    Either the runner no longer has such a case, or the test loops over a table that has `shrunk`.
    """
    functions = {test.function for test in now.tests} if now else set()
    if now and (gone := [test for test in red if test not in now.tests and test.function in functions]):
        message = f"What failed on the old source no longer runs: {names_of(gone)}."
        return to_findings([Flag("case-removed", message, None, None, tuple(gone), lost=len(gone))])
    return to_findings(
        Flag(
            "case-removed",
            f"A failing test took its cases from {quoted(name)}, which lost some.",
            path,
            None,
            (name,),
        )
        for path, name in shrunk
        if re.search(rf"\bfor\b.*\b(in|of)\b.*\b{name}\b|\b{name}\.(forEach|every)".encode(), text)
    )


def old_tests_fact(runs: Sequence[Run]) -> str:
    if failed := [test for run in runs for test in run.red]:
        verb = "fails" if len(failed) == 1 else "fail"
        return f"{counted(len(failed), 'old test')} {verb} on the new source: {names_of(failed)}."
    if all(map(_passes, runs)):
        return "The old tests pass on the new source."
    return "With the old tests in place of the new, the check fails."


def weighed(finding: Finding, old_tests: Iterable[Run]) -> Finding:
    """Updates a finding by how its old test does on the new source.

    If that still passes, a changed expectation is cleared, while a removal becomes graver.
    """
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
    bench: Bench,
    finding: Finding,
    command: str,
    baseline: CheckResult | None,
    sides: Sides,
    only: Selection | None,
) -> bool:
    """Whether the finding's test failed at the start. If unsure, assume that it did if its check did."""
    if baseline and baseline.outcome == "passed":
        return False
    known = baseline is not None and baseline.failed
    with suppress(NotShownError):
        if only and (outcomes := _outcomes(finding, await bench.run(command, sides.start, only))):
            return outcomes != {"passed"}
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


def _passes(run: Run) -> bool:
    """Whether the tests pass.

    A check may fail on coverage although they do, and a file that does not load fails no test although they
    do not.
    """
    errors = run.result.tally.errors if run.result.tally else 0
    return run.passed or (bool(run.tests) and not run.red and not errors)


def _is_about(finding: Finding, test: Test) -> bool:
    """Whether the finding already accounts for that test."""
    return not finding.test or finding.test[-1] in (test.function, test.name, *test.groups)


def _outcomes(finding: Finding, run: Run) -> set[Outcome]:
    """The outcomes of the tests that the finding may be about."""
    path = finding.path or ""
    stem = posixpath.basename(path).partition(".")[0]
    in_file = [test for test in run.tests if test.place == path or stem in test.place.split(".")]
    if not finding.test:
        return {run.tests[test] for test in in_file}
    *scope, name = finding.test
    tests = [test for test in run.tests if name in (test.function, test.name, *test.groups[-1:])]
    if not tests and _is_computed(name, [path]):
        tests = [test for test in run.tests if test.place in (path, "") and _is_within(test, scope)]
    if any(test.file or test in in_file for test in tests) and in_file:
        tests = [test for test in tests if test in in_file]
    return {run.tests[test] for test in [test for test in tests if _is_within(test, scope)] or tests}


def _is_computed(title: str, files: Iterable[str]) -> bool:
    """In JavaScript, a test's name may be an expression or a template."""
    scripts = any(paths.language_of(path) in ("javascript", "typescript", "tsx") for path in files)
    return scripts and (" " not in title or any(sign in title for sign in "%$+("))


def _is_within(test: Test, scope: Sequence[str]) -> bool:
    return {*scope} <= {*test.groups, *test.place.split(".")}
