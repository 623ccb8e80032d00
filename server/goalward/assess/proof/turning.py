"""Did the work's source turn a test of one check from red to green, and can that be shown again?"""

import asyncio
import re
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from goalward.assess.copy import NotShownError, ObstructedError, Overlay
from goalward.assess.copy.bench import Bench, Run
from goalward.assess.copy.reports import Test
from goalward.assess.copy.selection import Selection
from goalward.assess.guards.definitions.tools import Tools
from goalward.assess.proof.definitions import words_in
from goalward.assess.proof.sides import Sides
from goalward.goal.proof import failed_before
from goalward.goal.text import counted, listed, one_line

_NOT_LOADED = "they cannot be loaded there, which is not the same as failing"
_MOST_NAMED = 5
_MOST_REPEATED = 50
_CANNOT_LOAD = re.compile(
    r"ImportError|ModuleNotFoundError|AttributeError: (module|type object)|Cannot find module"
    r"|can't open file|is not a (function|constructor)|does not provide an export"
    r"|undefined reference to|Undefined symbols|undeclared|No such file or directory\n.*#include"
)


class Shown(Struct, frozen=True):
    fact: str
    proven: bool = False
    obstructed: bool = False  # no change to the work would show more
    flaky: bool = False
    # tests written for the goal pass on the old source too, which rules out a weaker proof
    refutes: bool = False


@dataclass
class Turning:
    """Every method raises NotShownError. `words_of` gives the words of some tests' files."""

    bench: Bench
    command: str
    tools: Tools
    sides: Sides
    words_of: Callable[[Collection[Test]], Awaitable[set[str]]]
    unchanged: Shown | None = field(default=None, init=False)  # the best account of why nothing turned

    names_tests: bool = field(default=False, init=False)

    async def of_tests(self, only: Selection | None) -> Shown | None:
        """None if none of these tests is red on the old source."""
        sides = self.sides
        old = await self._run(sides.old_source, only)
        if not (only or old.passed or old.tests) and self.tools.lint:  # the linter may have stopped the check
            old = await self._run(sides.old_source, only := Selection())
        unrun = not old.passed or (only and only.names - {test.function for test in old.tests})
        if old.green and not (unrun and await self._new_names()):
            await self._account_for_green(old, only)
            return None
        tree = sides.old_source_as_it_was
        red, emptied = old.red, False
        in_doubt = await self._may_only_lack_a_name(old) if red else await self._has_code_to_empty()
        if in_doubt and (found := await self._emptied(old, only)):
            first, tree = found
            emptied = True
            red = [test for test in first.red if old.tests.get(test) != "passed"]
            if not red and (names := [test for test in first.tests if old.tests.get(test) != "passed"]):
                subject = self._subject(names, "passes", "pass")
                fact = f"{subject} even with the new functions emptied and the changed ones as they were"
                fact += f": {names_of(names)}."
                self.unchanged = Shown(fact, refutes=True)
        elif not red and (shown := await self._fails_to_load_when_emptied(only)):
            return shown
        else:
            red = [test for test in red if old.tests[test] != "missing"]
        if marks := [test for test in red if sides.reads_source_as_text(test.function)]:
            subject = self._subject(marks, "reads", "read")
            self.unchanged = Shown(
                f"{subject} the source as text, which runs none of it: {names_of(marks)}.", refutes=True
            )
            red = [test for test in red if test not in marks]
        if not red:
            if old.green:
                await self._account_for_green(old, only)
            return None
        return await self._repeated(red[:_MOST_REPEATED], tree, only, len(red), emptied=emptied)

    async def of_check(self, *, runs_tests: bool, only_lints: bool, failed_at_start: bool) -> Shown | None:
        """Compares exit codes, for a linter or a runner that names no tests.

        None if the old source passes too.
        """
        sides = self.sides
        old = await self._run(sides.old_source)
        if old.passed:
            return None
        if old.red:
            raise NotShownError(f"no test that fails on it passes now ({names_of(old.red)})")
        if (await self._run(sides.old_source_as_it_was, repeat=1)).passed:
            return Shown(f"{self._check} is flaky: it fails only now and then on the old source.", flaky=True)
        # The run in the workspace counts as the first of the two green runs.
        if not (now := await self._run({})).passed:
            raise ObstructedError(fails_in_a_copy(now))
        unloaded = old.result.outcome == "not_started" or bool(_CANNOT_LOAD.search(old.result.output))
        if (runs_tests or now.tests) and not (old.result.tests_run or old.tests):
            # The tests did not run, unless it was a linter before them that stopped the check.
            unloaded = not (self.tools.lint and (await self._run(sides.old_source, Selection())).tests)
        if unloaded and now.tests:
            raise ObstructedError(_NOT_LOADED)
        named = (words_in(self.command.encode()) | sides.test_words) & await self._new_names()
        if not only_lints and not now.tests and (named or unloaded):
            await self._require_red_when_emptied(runs_tests)
        if failed_at_start or now.tests:
            return Shown(failed_before(self.command), proven=True)
        fact = f"With the new tests, the check `{one_line(self.command, 80)}` fails before and passes after."
        return Shown(f"{fact} Goalward cannot name this runner's tests.", proven=True)

    async def _require_red_when_emptied(self, runs_tests: bool) -> None:
        for tree in await asyncio.to_thread(lambda: self.sides.emptied):
            run = await self._run(tree)
            if run.passed:
                raise NotShownError("the check passes even with the new functions emptied")
            loads = bool(run.result.tests_run) if runs_tests else not _CANNOT_LOAD.search(run.result.output)
            if loads and run.result.outcome == "failed" and not (await self._run(tree, repeat=1)).passed:
                return
        raise ObstructedError(_NOT_LOADED)

    async def _emptied(self, old: Run, only: Selection | None) -> tuple[Run, Overlay] | None:
        """The first tree without the work's behaviour on which the tests in question run."""
        for tree in await asyncio.to_thread(lambda: self.sides.emptied):
            run = await self._run(tree, only or Selection())
            asked = {test._replace(case="") for test in old.red}
            ran = [test for test in run.tests if test._replace(case="") in asked or test not in old.tests]
            # An old body may use a name that the work removed. Such a failure says nothing about the old
            # source.
            if ran and not any(run.tests[test] == "unbound" != old.tests.get(test) for test in ran):
                return run, tree
        return None

    async def _fails_to_load_when_emptied(self, only: Selection | None) -> Shown | None:
        """Proves tests that fail to load once the new code is emptied.

        That happens if a new function, such as a decorator, runs while they load.
        """
        if not (only and (tree := await asyncio.to_thread(lambda: self.sides.only_emptied))):
            return None
        reds = [await self._run(tree, only, repeat=repeat) for repeat in (0, 1)]
        greens = [await self._run({}, only, repeat=repeat) for repeat in (0, 1)]
        turned = [
            test
            for test in greens[0].tests
            if all(_passes(test, run) for run in greens)
            and not any(run.passed or test in run.tests for run in reds)
        ]
        return Shown(self._turned(turned, 0, emptied=True), proven=True) if turned else None

    async def _has_code_to_empty(self) -> bool:
        return bool(await self._new_names()) or any(await asyncio.to_thread(lambda: self.sides.emptied))

    async def _may_only_lack_a_name(self, old: Run) -> bool:
        if "missing" in old.tests.values():
            return True
        new_names = await self._new_names()
        return bool(new_names) and not new_names.isdisjoint(await self.words_of(old.red))

    async def _repeated(
        self, red: list[Test], tree: Overlay, found_by: Selection | None, count: int, *, emptied: bool
    ) -> Shown | None:
        """Red twice in a row, and then green twice. A test that fails on every other run is neither."""
        narrow: Selection | None = Selection.of(red)
        if (await self._run(tree, narrow, repeat=1)).tests.keys().isdisjoint(red):
            narrow = found_by  # the runner does not know them by these names
        for only in dict.fromkeys((narrow, found_by)):  # a test may need those that run before it
            again = await self._run(tree, only, repeat=1)
            steady = [test for test in red if test in again.red]
            greens = [await self._run({}, only)] if steady else []
            if any(_passes(test, greens[0]) for test in steady):
                greens.append(await self._run({}, only, repeat=1))
            if turned := [test for test in steady if all(_passes(test, run) for run in greens)]:
                return Shown(self._turned(turned, count - len(red), emptied), proven=True)
            if flaky := [test for test in red if test not in steady or _passes(test, greens[0])]:
                return _flaky(flaky)
        if failing := [test for test in red if test in greens[0].red]:
            which = f"{names_of(failing)}, which may be flaky or need the real folder"
            raise ObstructedError(f"{fails_in_a_copy(greens[0])}: {which}")
        if not greens[0].tests and not greens[0].passed:
            raise ObstructedError(fails_in_a_copy(greens[0]))
        self.unchanged = Shown(f"What fails on the old source no longer runs: {names_of(red)}.")
        return None

    def _turned(self, tests: Sequence[Test], more: int, emptied: bool) -> str:
        names = names_of(tests) + (f", and {more:,} more were not repeated" if more else "")
        if emptied:
            subject = self._subject(tests, "fails", "fail")
            verb = "pass" if tests[1:] else "passes"
            return f"{subject} with the new code emptied, and {verb} with it: {names}."
        if not self.sides.tests:
            return f"{failed_before(self.command)} It turned from red to green: {names}."
        return f"{self._subject(tests, 'fails before and passes', 'fail before and pass')} after: {names}."

    async def _account_for_green(self, old: Run, only: Selection | None) -> None:
        sides = self.sides
        if self.unchanged or not sides.tests or not (old.tests or old.whole):
            return
        # A check that passes on broken source reads the real workspace, a stale build, or none of the change.
        broken = await self._run(sides.broken_source, only) if sides.broken_source else None
        if broken and broken.green and broken.tests == old.tests:
            self.bench.use_real_packages()  # it may have been silently refused a write to linked packages
            fact = "the check still passes in a copy whose changed source is broken"
            self.unchanged = Shown(not_shown(fact), refutes=bool(sides.new_tests))
        elif new := [test for test in old.tests if test.function in sides.new_tests and not test.case]:
            fact = f"{self._subject(new, 'passes', 'pass')} on the old source too: {names_of(new)}."
            self.unchanged = Shown(fact, refutes=True)
        else:
            self.unchanged = Shown(
                "The changed tests pass on the old source too.", refutes=sides.adds_to_tests
            )

    def _subject(self, tests: Sequence[Test], one: str, many: str) -> str:
        noun = "new test" if all(test.function in self.sides.new_tests for test in tests) else "test"
        return f"{counted(len(tests), noun)} {one if len(tests) == 1 else many}"

    @property
    def _check(self) -> str:
        return f"The check `{one_line(self.command, 80)}`"

    async def _new_names(self) -> set[str]:
        return await asyncio.to_thread(lambda: self.sides.new_names)

    async def _run(self, tree: Overlay, only: Selection | None = None, *, repeat: int = 0) -> Run:
        run = await self.bench.run(self.command, tree, only, repeat=repeat)
        self.names_tests = self.names_tests or bool(run.tests)
        return run


def fails_in_a_copy(run: Run) -> str:
    refused = ", where it may write only inside the copy and in $TMPDIR" if run.denied else ""
    return f"the check fails in a copy of the workspace as it is now{refused}"


def not_shown(why: object) -> str:
    return f"Goalward could not show that the tests fail without the work: {why}."


def _passes(test: Test, run: Run) -> bool:
    names_only_failures = run.passed and run.whole and not run.tests
    return names_only_failures or run.tests.get(test) == "passed"


def _flaky(tests: Sequence[Test]) -> Shown:
    verb = "are" if tests[1:] else "is"
    fact = f"{counted(len(tests), 'test')} {verb} flaky, red and green on the same files: {names_of(tests)}."
    return Shown(fact, flaky=True, refutes=True)


def names_of(tests: Iterable[Test]) -> str:
    return listed([one_line(test.title, 60) for test in tests], _MOST_NAMED)
