"""Runs a goal's measure as often as it takes to tell a result from luck."""

import asyncio
import math
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from msgspec import Struct

from goalward.assess.copy import NotShownError, Overlay
from goalward.assess.copy.bench import Bench, Original, bench_for
from goalward.assess.subject import Reading, Subject
from goalward.goal.evidence import CheckResult
from goalward.goal.measure.figures import MOST_RUNS, RUNS, Figure, Measurement, gain
from goalward.goal.measure.numbers import Number, last_number, only_number
from goalward.goal.records import replace

_OUTPUT_CHARS = 1500
# `grep -c` fails when it counts nothing, and a linter whose lines are counted fails until it finds nothing.
_COUNTS = re.compile(
    r"(?:^|[|;&])\s*(?:wc\b|(?:git )?(?:[ef]?grep|rg)\b.* (?:-[a-zA-Z]*c[a-zA-Z]*|--count)\b)"
)
_CUT_MARK = re.compile(r"\[… [^…\n]{1,40} …\]")

Run = Callable[[int], Awaitable[CheckResult]]  # its argument is the number of earlier runs


class Meter(Struct, frozen=True):
    """A figure is compared only with one from the same place: the folder, or a copy."""

    command: str
    target: str
    in_folder: Callable[[str], Awaitable[CheckResult]]
    original: Original
    reading: Reading

    async def start(self) -> Figure:
        """Measures the start: in the folder if no work has changed it yet, and otherwise in a copy without
        the work.
        """
        if not await self.reading(_has_work):
            return await _sampled(lambda _: self.in_folder(self.command), None, _thrice)
        async with bench_for(self.original) as bench:
            run = self._in_copy(bench, await self._without_work())
            return replace(await _sampled(run, None, _thrice), in_copy=True)

    async def again(self, start: Figure) -> Figure:
        """Measures the tree as it is now, without regard to the target."""
        async with self._where(start) as run:
            return await _sampled(run, start, _thrice)

    async def measure(self, start: Figure, best: Figure | None) -> Measurement:
        found = Measurement(self.command, self.target, start, Figure(), await self.reading(_has_work))
        direction = found.wanted.direction

        def enough(figure: Figure) -> bool:
            so_far, runs = replace(found, now=figure), len(figure.samples)
            if so_far.misses <= 1 and so_far.misses < runs:
                return so_far.met_in_its_runs or runs >= MOST_RUNS
            is_worse = best is not None and gain(figure, best, start, direction) < 0
            return runs >= RUNS or not (so_far.varies or is_worse)

        async with self._where(start) as run:
            found = replace(found, now=await _sampled(run, start, enough))
        if found.turned and found.worked and await self.reading(_has_others_changes):
            found = replace(found, worked=not await self._is_met_without_work(found))
        if found.met and found.worked and found.varies and found.wanted.relative:
            return replace(found, side_by_side=await self._side_by_side(start, direction))
        return found

    async def _is_met_without_work(self, found: Measurement) -> bool:
        async with bench_for(self.original) as bench:
            figure = await _sampled(self._in_copy(bench, await self._without_work()), found.start, _thrice)
        return bool(figure.samples) and not replace(found, now=figure).misses

    async def _side_by_side(self, start: Figure, direction: int) -> tuple[float, ...]:
        """The best of alternating runs on the old and the new source.

        Empty if the measure cannot run in a copy.
        """
        async with bench_for(self.original) as bench:
            runs = self._in_copy(bench, await self._without_work()), self._in_copy(bench, {})
            sides = [Figure(), Figure()]
            for count in range(RUNS):
                sides = [_added(side, await run(count), start) for side, run in zip(sides, runs, strict=True)]
                if any(side.problem for side in sides):
                    return ()
        return tuple(side.best_run(direction) for side in sides)

    @asynccontextmanager
    async def _where(self, start: Figure) -> AsyncIterator[Run]:
        if start.in_copy and start.samples:
            async with bench_for(self.original) as bench:
                yield self._in_copy(bench, {})
        else:
            yield lambda _: self.in_folder(self.command)

    def _in_copy(self, bench: Bench, overlay: Overlay) -> Run:
        async def run(count: int) -> CheckResult:
            try:
                return (await bench.run(self.command, overlay, repeat=count)).result
            except NotShownError as why:
                return CheckResult(self.command, "not_started", output=str(why))

        return run

    async def _without_work(self) -> Overlay:
        """The tree without the work.

        A script that the work added for the measure stays, or there would be nothing to run.
        """
        reach = await asyncio.to_thread(self.original.reach, self.command)
        scripts = {path for path, _ in reach.pieces}
        work = await self.reading(lambda subject: subject.versions("work", lambda _: True))
        return {path: old for path, (old, _) in work.items() if old is not None or path not in scripts}


def _has_work(subject: Subject) -> bool:
    return any(file.author in ("agent", "unknown") for file in subject.files())


def _has_others_changes(subject: Subject) -> bool:
    return subject.versions("all", lambda _: True) != subject.versions("work", lambda _: True)


def _thrice(figure: Figure) -> bool:
    return len(figure.samples) >= RUNS


async def _sampled(run: Run, start: Figure | None, enough: Callable[[Figure], bool]) -> Figure:
    figure = _added(Figure(), await run(0), start)
    while not (figure.problem or enough(figure)):
        figure = _added(figure, await run(len(figure.samples)), start)
    return figure


def _added(figure: Figure, result: CheckResult, start: Figure | None) -> Figure:
    """The figure with one more run, converted to the unit of the start."""
    output, number = result.output[-_OUTPUT_CHARS:], _number_of(result)
    if isinstance(number, str):
        return Figure(problem=number, output=output)
    unit = next((each.unit for each in (start, figure) if each and each.samples), number.unit)
    if (value := number.in_unit(unit)) is None:
        return Figure(problem=f"printed {number} last, which is not {Number(0, unit).kind}", output=output)
    return Figure((*figure.samples, value), unit, output=output)


def _number_of(result: CheckResult) -> Number | str:
    """The number that a run printed, or else the problem.

    A failed run has none, since its numbers are line numbers and error codes.
    """
    if result.outcome in ("timed_out", "not_started"):
        return "ran out of time" if result.outcome == "timed_out" else "could not start"
    if result.failed and not (_COUNTS.search(result.command) and only_number(result.output)):
        return f"failed with exit code {result.exit_code}"
    if (number := last_number(_CUT_MARK.sub("", result.output))) is None:
        return "printed no number"
    return number if math.isfinite(number.value) else "printed nan or an infinity in place of a number"
