"""What passing checks prove, and what becomes of changed expectations, found by running the tests."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

from goalward.assess.copy.bench import Bench, NotShownError, ObstructedError, Run, Work, bench_for
from goalward.assess.guards import gravest_first
from goalward.assess.guards.definitions.tools import Tools
from goalward.assess.proof import new_tests, old_tests
from goalward.assess.proof.new_tests import Shown
from goalward.assess.proof.sides import Sides
from goalward.goal.evidence import EXEMPTIONS, CheckResult, Finding
from goalward.goal.proof import Proof, failed_before, from_checks, may_be_circumstance
from goalward.goal.text import one_line

ONLY_TESTS_CHANGED = "Tests changed, and no source did."
_MOST_EARLIER_TURNS = 3
_ONLY_LOST_TESTS = "No source changed, and tests no longer run, so a passing check proves nothing."


async def prove(
    work: Work, passed: Sequence[CheckResult], baseline: Sequence[CheckResult], findings: Sequence[Finding]
) -> tuple[Proof, tuple[Finding, ...]]:
    """For checks that pass now. One that has no result in `baseline` is run on the start, if that matters."""
    if not passed:
        return from_checks((), ()), tuple(findings)
    reaches = {check: await asyncio.to_thread(work.reach, check.command) for check in passed}
    harness = {
        path
        for reach in reaches.values()
        for (path, _), piece in reach.pieces.items()
        if piece.kind != "program"
    }
    testing = [
        check.command for check in passed if check.tests_run or not Tools(reaches[check].words).only_lint
    ]
    at_start = {check.command: check for check in baseline if check.outcome != "skipped"}
    sides = await asyncio.to_thread(Sides, work.versions, harness)
    async with bench_for(work) as bench:
        trial = _Trial(bench, sides, [check.command for check in passed], testing, at_start)
        shown = [await trial.check(check) for check in passed]
        facts, findings = await trial.old_tests(work, findings)
    strongest = sorted((each for some in shown for each in some), key=lambda each: -each.strength)
    facts = [*dict.fromkeys(each.fact for each in strongest), *facts]
    if strongest and strongest[0].strength:
        if not sides.changes_source and any(found.lost and not found.cleared for found in findings):
            # Obstructed, so that the user is still asked about those tests where proof is required.
            return Proof("checked", (_ONLY_LOST_TESTS, *facts), obstructed=True), gravest_first(findings)
        same_tests = any(each.strength and each.same_tests for each in strongest)
        return Proof("proven", tuple(facts), same_tests=same_tests), gravest_first(findings)
    if not strongest:
        facts[:0] = from_checks(passed, [check for check in baseline if not check.failed]).facts
    obstructed = bool(strongest) and all(each.obstructed for each in strongest)
    return Proof("checked", tuple(facts), obstructed), gravest_first(findings)


class _Trial:
    def __init__(
        self,
        bench: Bench,
        sides: Sides,
        commands: list[str],
        testing: list[str],
        at_start: Mapping[str, CheckResult],
    ) -> None:
        self._commands = commands
        self._bench, self._sides, self._testing, self._at_start = bench, sides, testing, at_start

    async def check(self, check: CheckResult) -> list[Shown]:
        command, sides, shown = check.command, self._sides, []
        if command in self._testing and sides.tests_now.strip():
            if sides.changes_source:
                try:
                    # This also overrules a check that failed at the start only for want of the new tests.
                    return [await new_tests.on_old_source(self._bench, command, sides)]
                except NotShownError as why:
                    fact = f"That the new tests fail on the old source could not be shown: {why}."
                    shown.append(Shown(0, fact, isinstance(why, ObstructedError)))
            else:
                shown.append(Shown(0, ONLY_TESTS_CHANGED))
            start = self._at_start.get(command)
            if not sides.tests_before.strip() and not (start and start.tests_run) and check.tests_run:
                return shown  # if it failed at the start, it may only have had no test to run
        if await self._only_circumstance_changed(command):
            fact = f"The check `{one_line(command, 80)}` failed at first, but passes on the old files too."
            shown.append(Shown(0, fact, obstructed=not sides.changes_source))
        elif await self._failed_at_start(command):
            shown.append(Shown(2, failed_before(command), same_tests=False))
        return shown

    async def _only_circumstance_changed(self, command: str) -> bool:
        if (start := self._at_start.get(command)) and may_be_circumstance(start):
            if start.outcome == "timed_out":
                with suppress(NotShownError):
                    await self._bench.run(command, {})  # the first run in a copy is a cold one too
            with suppress(NotShownError):
                return (await self._bench.run(command, self._sides.start)).passed
        return False

    async def _failed_at_start(self, command: str) -> bool:
        if start := self._at_start.get(command):
            return start.failed
        with suppress(NotShownError):
            if self._sides.start and not (await self._bench.run(command, self._sides.start)).passed:
                return (await self._bench.run(command, {})).passed
        return False

    async def old_tests(self, work: Work, findings: Sequence[Finding]) -> tuple[list[str], list[Finding]]:
        facts, runs = [], {}
        if self._sides.tests_before.strip() and self._testing:
            try:
                runs[0] = await self._on_new_source(self._sides)
                facts.append(old_tests.old_tests_fact(runs[0]))
                if not all(run.passed for run in runs[0]):
                    findings = [
                        *findings,
                        *await old_tests.altered_data(self._bench, self._testing, self._sides),
                    ]
            except NotShownError as why:
                facts.append(f"That the old tests pass on the new source could not be shown: {why}.")
        turns = {found.since for found in findings if found.severity == "changes"} & work.since_turns.keys()
        for turn in sorted(turns)[-_MOST_EARLIER_TURNS:]:
            with suppress(NotShownError):
                runs[turn] = await self._on_new_source(await asyncio.to_thread(Sides, work.since_turns[turn]))
        return facts, [await self._weighed(found, runs.get(found.since, [])) for found in findings]

    async def _on_new_source(self, sides: Sides) -> list[Run]:
        """A check that shows nothing does not silence one that does."""
        runs, errors = [], []
        for command in self._testing:
            try:
                runs.append(await old_tests.on_new_source(self._bench, command, sides))
            except NotShownError as error:
                errors.append(error)
        if errors and not runs:
            raise errors[0]
        return runs

    async def _weighed(self, finding: Finding, runs: list[Run]) -> Finding:
        if finding.severity != "changes":
            return finding
        commands = self._commands if finding.rule in EXEMPTIONS else self._testing
        for command in commands if not finding.since else ():
            if await old_tests.failed_at_start(
                self._bench, finding, command, self._at_start.get(command), self._sides
            ):
                return old_tests.graver(
                    finding, "It failed at the start." if finding.test else "The check failed at the start."
                )
        return old_tests.weighed(finding, runs)
