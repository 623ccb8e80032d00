"""The new tests on the old source: did anything that passes now fail before?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from goalward.assess.copy.bench import FAILS_IN_A_COPY, Bench, NotShownError, ObstructedError, Run
from goalward.assess.copy.reports import Test
from goalward.assess.proof.sides import Sides
from goalward.goal.text import counted, listed, one_line

_MOST_NAMED = 5


@dataclass(frozen=True)
class Shown:
    """`strength` is 2 for a failed test, 1 for a weaker sign, and 0 if nothing failed before."""

    strength: int
    fact: str
    obstructed: bool = False
    same_tests: bool = True


async def on_old_source(bench: Bench, command: str, sides: Sides) -> Shown:
    """Raises NotShownError."""
    before, now = await bench.run(command, sides.old_source), await bench.run(command, {})
    if shown := fixed_tests(before, now, sides):
        return shown
    if not now.passed:
        raise ObstructedError(FAILS_IN_A_COPY)
    if not before.passed:
        if now.tests:
            raise NotShownError("the check fails on the old source, but none of its tests does")
        fact = f"With the new tests, the check `{one_line(command, 80)}` fails before and passes after."
        return Shown(1, f"{fact} Goalward cannot name this runner's tests.")
    await control(bench, command, sides)
    new = [test for test in now.tests if _is_new(test, sides)]
    if left_out := [test for test in new if test not in before.tests]:
        raise NotShownError(f"the old source has no place for {_names(left_out)}")
    if not new:
        return Shown(0, "The changed tests pass on the old source too.")
    verb = "passes" if len(new) == 1 else "pass"
    return Shown(0, f"{counted(len(new), 'new test')} {verb} on the old source too: {_names(new)}.")


async def control(bench: Bench, command: str, sides: Sides) -> None:
    """A check that passes on broken source reads the real workspace, a stale build, or none of the change."""
    if (await bench.run(command, sides.broken_source)).passed:
        raise NotShownError("the check still passes in a copy whose changed source is broken")


def fixed_tests(before: Run, now: Run, sides: Sides) -> Shown | None:
    """Both ran in the same way, so a difference between them is the source's doing, and needs no control."""
    passing = [test for test, outcome in now.tests.items() if outcome == "passed"]
    if now.passed and not now.tests:
        passing = list(before.tests)  # this runner names only failures
    if failed := [test for test in passing if before.tests.get(test) == "failed"]:
        subject = _subject(failed, sides, "fails before and passes", "fail before and pass")
        return Shown(
            2,
            f"{subject} after: {_names(failed)}.",
        )
    missing = [test for test in passing if before.tests.get(test) == "missing"]
    if not missing and not before.passed and now.passed:
        ran = {test.function for test in before.tests}
        missing = [test for test in passing if test.function not in ran and _occurs(test, sides.tests_now)]
        missing = [test for test in missing if _is_new(test, sides)] or missing
    if not missing:
        return None
    subject = _subject(missing, sides, "cannot run before and passes", "cannot run before and pass")
    return Shown(1, f"{subject} after, which is weaker evidence than a failed assertion: {_names(missing)}.")


def _subject(tests: Sequence[Test], sides: Sides, one: str, many: str) -> str:
    noun = "new test" if all(_is_new(test, sides) for test in tests) else "test"
    return f"{counted(len(tests), noun)} {one if len(tests) == 1 else many}"


def _names(tests: Sequence[Test]) -> str:
    return listed([one_line(test.name, 60) for test in tests], _MOST_NAMED)


def _is_new(test: Test, sides: Sides) -> bool:
    return _occurs(test, sides.tests_now) and not _occurs(test, sides.tests_before)


def _occurs(test: Test, source: str) -> bool:
    name = test.function
    return name in source and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", source))
