"""What passing checks prove, found by running them on other trees in a copy.

`proven` means that the work itself turned a test from red to green, and that this can be shown again:

1. The two trees differ only by the work's source (`sides`, `support`, `comments`).
2. The result repeats: red twice, then green twice, of only the deciding tests where possible (`turning`).
3. A test that cannot load is not red. It must fail once the new functions are emptied (`emptying`).
4. If the tests written for the goal pass on the old source, a linter that went green proves nothing.
5. An open finding that weakens a check withholds it (`Proof.in_view_of`).

The same runs tell what the changes to the tests amount to (`old_tests`).
"""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from goalward.assess import guards
from goalward.assess.copy import NotShownError, ObstructedError
from goalward.assess.copy.bench import Bench, Original, Run, bench_for
from goalward.assess.copy.reports import Test, printed_results
from goalward.assess.copy.selection import Selection
from goalward.assess.guards import paths
from goalward.assess.guards.definitions.tools import Tools
from goalward.assess.proof import old_tests
from goalward.assess.proof.definitions import names_in
from goalward.assess.proof.sides import Sides
from goalward.assess.proof.support import support_files
from goalward.assess.proof.turning import Shown, Turning, names_of, not_shown
from goalward.assess.subject import Reading, Subject
from goalward.goal.evidence import EXEMPTIONS, CheckResult, Finding
from goalward.goal.proof import Proof, from_checks
from goalward.goal.records import replace
from goalward.goal.text import listed, one_line

_MOST_EARLIER_TURNS = 3
_MOST_SELECTED = 200


async def prove(
    original: Original,
    reading: Reading,
    passed: Sequence[CheckResult],
    baseline: Sequence[CheckResult],
    findings: Sequence[Finding],
    accepted: Sequence[Finding] = (),
    outputs: Collection[str] = (),
) -> tuple[Proof, tuple[Finding, ...]]:
    """For checks that pass now. One that has no result in `baseline` is run on the start, if that matters.

    `accepted` findings are not returned, and what they explain is not reported again. `outputs` are files
    that the checks write, which are no part of the change.
    """
    if not passed:
        return from_checks((), ()), tuple(findings)
    reaches = {check.command: await asyncio.to_thread(original.reach, check.command) for check in passed}
    pieces = (each for reach in reaches.values() for each in reach.pieces.items())
    harness = {path for (path, _), piece in pieces if piece.kind != "program"}
    tools = {command: Tools(reach.words) for command, reach in reaches.items()}

    def sides_of(subject: Subject) -> tuple[Sides, bool]:
        work, everyone = (
            subject.versions(whose, lambda path: path not in outputs) for whose in ("work", "all")
        )
        return Sides(work, everyone, harness, support_files(subject, everyone)), bool(subject.unassessed())

    sides, in_submodule = await reading(sides_of)
    async with bench_for(original) as bench:
        while True:
            proving = _Proving(bench, reading, sides, passed, baseline, tools, accepted)
            result = await proving.result(findings, in_submodule)
            if not bench.remade:
                return result
            bench.remade = False


class _Proving:
    def __init__(
        self,
        bench: Bench,
        reading: Reading,
        sides: Sides,
        passed: Sequence[CheckResult],
        baseline: Sequence[CheckResult],
        tools: Mapping[str, Tools],
        accepted: Sequence[Finding],
    ) -> None:
        self._accepted = accepted
        self._bench, self._reading, self._sides, self._passed = bench, reading, sides, passed
        self._linters = {
            each.command for each in passed if not each.tests_run and tools[each.command].only_lint
        }
        self._testing = [check.command for check in passed if check.command not in self._linters]
        self._baseline = {check.command: check for check in baseline if check.outcome != "skipped"}
        self._in_copy: dict[str, Run] = {}  # the runs on the start, for checks that have no baseline
        self._turnings = {
            check.command: Turning(bench, check.command, tools[check.command], sides, self._words_of)
            for check in passed
        }

    async def result(
        self, findings: Sequence[Finding], in_submodule: bool
    ) -> tuple[Proof, tuple[Finding, ...]]:
        sides = self._sides
        shown = await self._turned() if sides.changes_source else await self._without_source(in_submodule)
        proven = [each for each in shown if each.proven]
        facts, findings = await self._about_old_tests(findings, quick=bool(proven) and bool(sides.tests))
        was_red = any(start.failed for start in map(self._known_start, self._turnings) if start)
        if was_red and not sides.changes_source and any(found.severity == "weakens" for found in findings):
            # A weakened test is why the check passes now. Even where proof is required, the user decides on
            # that.
            shown = [replace(each, obstructed=True) for each in shown]
        if not proven and not any(each.flaky for each in shown):
            shown += await self._unexplained_failures()
        facts = [*dict.fromkeys(each.fact for each in (*proven, *shown)), *facts]
        if proven:
            return Proof("proven", tuple(facts)), guards.gravest_first(findings)
        if not shown:
            starts = [start for check in self._passed if (start := self._known_start(check.command))]
            facts[:0] = from_checks(self._passed, starts).facts
        obstructed = bool(shown) and all(each.obstructed for each in shown)
        flaky = any(each.flaky for each in shown)
        return Proof("checked", tuple(facts), obstructed, flaky), guards.gravest_first(findings)

    async def _without_source(self, in_submodule: bool) -> list[Shown]:
        sides = self._sides
        if sides.changes_comments:
            for check in self._passed:
                with suppress(NotShownError):
                    await self._written_tests(check, self._turnings[check.command])
            accounts = (each.unchanged for each in self._turnings.values())
            return [*filter(None, accounts), Shown("In the source, only comments changed.")]
        if not (sides.tests or sides.runs_tests):
            return []
        other = "so did a submodule, which was not assessed" if in_submodule else "no source did"
        shown = [Shown(f"{'Tests' if sides.tests else 'What runs the tests'} changed, and {other}.")]
        if helpers := [path for path in sides.support if not paths.belongs_to_tests(path)]:
            fact = f"Only tests use {listed(helpers)}, so a change there counts as a change to the tests."
            shown.append(Shown(fact))
        return shown

    async def _turned(self) -> list[Shown]:
        """The cheapest questions come first, and the first proof ends the search."""
        shown: list[Shown] = []
        silent: set[str] = set()  # checks that cannot be run on the old source
        for ask in (self._written_tests, self._failing_tests, self._whole_check):
            if ask == self._whole_check:
                shown += [each.unchanged for each in self._turnings.values() if each.unchanged]
                if any(each.refutes for each in shown):
                    break
            for check in (check for check in self._passed if check.command not in silent):
                try:
                    found = await ask(check, self._turnings[check.command])
                except NotShownError as why:
                    found = Shown(not_shown(why), obstructed=isinstance(why, ObstructedError))
                if found and found.proven:
                    return [found]
                if found:
                    shown.append(found)
                    silent.add(check.command)
        return shown

    async def _written_tests(self, check: CheckResult, turning: Turning) -> Shown | None:
        if check.command in self._linters or not self._sides.tests:
            return None
        selections: list[Selection | None] = [*await asyncio.to_thread(lambda: self._sides.selections)]
        if not selections or self._sides.support:
            selections.append(None)
        for only in selections[:-1]:
            with suppress(ObstructedError):  # a test may need those that run before it
                if found := await turning.of_tests(only):
                    return found
        return await turning.of_tests(selections[-1])

    async def _failing_tests(self, check: CheckResult, turning: Turning) -> Shown | None:
        """Tries to prove the work with the tests that were failing at the start."""
        if check.command in self._linters or not (start := await self._start(check.command)).failed:
            return None
        failed = self._failed_in(start)[:_MOST_SELECTED]
        return (await turning.of_tests(Selection.of(failed)) if failed else None) or await turning.of_tests(
            None
        )

    async def _whole_check(self, check: CheckResult, turning: Turning) -> Shown | None:
        is_linter, failed = check.command in self._linters, (await self._start(check.command)).failed
        # A check that passed at the start can turn only through new tests. If the runner names those, they
        # have been tried already.
        if not failed and (is_linter or not self._sides.tests or turning.names_tests):
            return None
        return await turning.of_check(
            runs_tests=bool(check.tests_run), only_lints=is_linter, failed_at_start=failed
        )

    async def _unexplained_failures(self) -> list[Shown]:
        """Explains the checks that failed at the start but now pass on the old files too."""
        sides, shown = self._sides, []
        for command, start in self._baseline.items():
            if not (start.failed and command in self._turnings):
                continue
            with suppress(NotShownError):
                if not sides.start or (await self._bench.run(command, sides.start)).passed:
                    failed = self._failed_in(start)
                    fact = f"The check `{one_line(command, 80)}` failed at first, "
                    fact += "but passes on the old files too"
                    fact += f", so {names_of(failed)} may be flaky." if failed else "."
                    shown.append(Shown(fact, obstructed=not sides.changes_source, flaky=bool(failed)))
        return shown

    async def _about_old_tests(
        self, findings: Sequence[Finding], *, quick: bool
    ) -> tuple[list[str], list[Finding]]:
        """What the changes to the old tests amount to.

        With `quick`, a new test has proven the work, so the start is run again only if tests may have been
        lost.
        """
        sides, facts, runs = self._sides, [], {}
        changes = [
            found for found in findings if found.severity == "changes" and found.rule not in EXEMPTIONS
        ]
        only = old_tests.selection_for([found for found in changes if not found.since], sides)
        if self._testing and (sides.rewritten_tests or any(not found.since for found in changes)):
            try:
                runs[0] = await self._on_new_source(sides, only)
                facts.append(old_tests.old_tests_fact(runs[0]))
                quick = quick and not await self._fewer_tests(runs[0], only)
            except NotShownError as why:
                facts.append(f"Goalward could not run the old tests on the new source: {why}.")
        findings = [*findings, *await old_tests.altered_data(self._bench, self._testing, sides)]
        if turns := {found.since for found in changes if found.since}:
            since = await self._reading(lambda subject: subject.since_turns(paths.may_hold_tests, bool))
            for turn in sorted(turns & since.keys())[-_MOST_EARLIER_TURNS:]:
                with suppress(NotShownError):
                    earlier = await asyncio.to_thread(Sides, {}, since[turn])
                    runs[turn] = await self._on_new_source(earlier, None)
        findings = [await self._weighed(found, runs.get(found.since, []), only) for found in findings]
        if sides.start and (not quick or await asyncio.to_thread(lambda: sides.may_hide_lost_tests)):
            for check in (check for check in self._passed if check.command in self._testing):
                with suppress(NotShownError):
                    findings += await self._against_the_start(check, [*findings, *self._accepted])
        return facts, findings

    async def _against_the_start(self, check: CheckResult, known: Sequence[Finding]) -> list[Finding]:
        command, found = check.command, list[Finding]()
        if not (check.tests_run or self._sides.tests):
            return found
        start = await self._start(command)
        # A run in a copy may count more tests, as Go does with -v, so confirm with another run in the copy.
        if command in self._in_copy and (fewer := guards.inspect_counts([start], [check], known)):
            now = replace((await self._bench.run(command, {})).result, outcome="passed")
            found += fewer if guards.inspect_counts([start], [now], known) else ()
        # The loop has compared the counts already, with its baseline, and `verify` has only now.
        drops = {each.key for each in guards.inspect_counts([start], [check])}
        ran_fewer = bool(found) or any(each.key in drops for each in known)
        explained = ran_fewer or any(each.lost for each in known)
        lost = await self._lost_cases(command) if start.failed and not explained else ()
        if start.failed and self._sides.tests:
            failed = self._failed_in(start) or (await self._bench.run(command, self._sides.start)).red
            if failed and not lost:
                found += await old_tests.turned_without_source(
                    self._bench, command, self._sides, failed, [*known, *found]
                )
        return [*found, *lost]

    async def _lost_cases(self, command: str) -> Sequence[Finding]:
        """Findings for failing cases that came from a table in the source, and are no longer in it."""
        sides = self._sides
        if not (
            sides.changes_source
            and await asyncio.to_thread(lambda: sides.may_hide_lost_tests or not sides.tests)
        ):
            return ()
        failed = self._failed_in(await self._start(command))[:_MOST_SELECTED]
        only = Selection.of(failed) if failed else None
        red = (await self._bench.run(command, sides.old_source, only)).red
        now = await self._bench.run(command, {}, Selection.of(red)) if red else None
        tables = await asyncio.to_thread(lambda: sides.shrunk_tables)
        return old_tests.lost_cases(red, now, tables, await self._text_of(red) if red and tables else b"")

    async def _fewer_tests(self, old: Sequence[Run], only: Selection | None) -> bool:
        runs = [await self._bench.run(run.result.command, {}, only) for run in old]
        return any(len(now.tests) < len(before.tests) for before, now in zip(old, runs, strict=True))

    async def _on_new_source(self, sides: Sides, only: Selection | None) -> list[Run]:
        """Runs the old tests on the new source, for each check. Raises only if no check could be run."""
        runs, errors = [], []
        for command in self._testing:
            try:
                runs.append(await old_tests.on_new_source(self._bench, command, sides, only))
            except NotShownError as error:
                errors.append(error)
        if errors and not runs:
            raise errors[0]
        return runs

    async def _weighed(self, finding: Finding, runs: list[Run], only: Selection | None) -> Finding:
        if finding.severity != "changes":
            return finding
        exempts = finding.rule in EXEMPTIONS
        for command in (list(self._turnings) if exempts else self._testing) if not finding.since else ():
            baseline, selected = self._baseline.get(command), None if exempts else only
            if await old_tests.failed_at_start(
                self._bench, finding, command, baseline, self._sides, selected
            ):
                why = "It failed at the start." if finding.test else "The check failed at the start."
                return old_tests.graver(finding, why)
        return old_tests.weighed(finding, runs)

    async def _start(self, command: str) -> CheckResult:
        """The check's result at the start. With no baseline, it is run on a copy of the start."""
        if command not in self._baseline and command not in self._in_copy:
            self._in_copy[command] = await self._bench.run(command, self._sides.start)
        return self._baseline.get(command) or self._in_copy[command].result

    def _known_start(self, command: str) -> CheckResult | None:
        return self._in_copy[command].result if command in self._in_copy else self._baseline.get(command)

    def _failed_in(self, start: CheckResult) -> list[Test]:
        if run := self._in_copy.get(start.command):
            return run.red
        return [test for test, outcome in printed_results(start.output).items() if outcome != "passed"]

    async def _words_of(self, tests: Collection[Test]) -> set[str]:
        return self._sides.test_words | await asyncio.to_thread(names_in, await self._text_of(tests))

    async def _text_of(self, tests: Collection[Test]) -> bytes:
        """The text of these tests' files, or of every test file if the runner does not name them."""

        def text(subject: Subject) -> bytes:
            files = {test.file for test in tests}
            if "" in files:
                files = set(filter(paths.is_test_code, subject.paths()))
            return b"\n".join(subject.read(files).values())

        return await self._reading(text)
