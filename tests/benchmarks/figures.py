"""Figures, their targets, and the Markdown tables that docs/performance.md holds."""

import statistics
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """The figure may be at most `times` the baseline, plus `plus`."""

    times: float = 0
    plus: float = 0

    def words(self, unit):
        if self.times == 1:
            return f"+ {self.plus:g}{unit}"
        parts = [f"× {self.times:g}"] * bool(self.times) + [f"{self.plus:g}{unit}"] * bool(self.plus)
        return " + ".join(parts)


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = " ms"
    baseline_name: str = ""
    baseline: float = 0
    target: Target | None = None

    def cells(self):
        baseline = self.baseline_name and f"{self.baseline_name}: {self._amount(self.baseline)}"
        if self.target is None:
            return [self.name, self._amount(self.value), baseline]
        most = self.target.times * self.baseline + self.target.plus
        limit = self.target.words(self.unit) + (f" = {self._amount(most)}" if baseline else "")
        holds = "yes" if self.value <= most else f"**no**, by {self._amount(self.value - most)}"
        return [self.name, self._amount(self.value), baseline, limit, holds]

    def _amount(self, number):
        return f"{number:,.{0 if number >= 100 else 1 if number >= 1 else 2}f}{self.unit}"


def tables(figures):
    with_target = [figure.cells() for figure in figures if figure.target]
    without = [figure.cells() for figure in figures if not figure.target]
    return "\n\n".join(
        _table(heading, rows)
        for heading, rows in (
            (["Figure", "Goalward", "Baseline", "At most", "Holds"], with_target),
            (["Figure with no target", "Goalward", "Baseline"], without),
        )
        if rows
    )


def _table(heading, rows):
    lines = [f"| {' | '.join(cells)} |" for cells in (heading, *rows)]
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:]])


def milliseconds(work, *arguments, **options):
    started = time.monotonic()
    work(*arguments, **options)
    return 1000 * (time.monotonic() - started)


def alternately(rounds, *measurements):
    """One sample of each in turn, so that they meet the same load. The first round only warms up."""
    samples = [[measure() for measure in measurements] for _ in range(rounds + 1)]
    return medians(samples[1:])


def medians(samples):
    return [statistics.median(column) for column in zip(*samples, strict=True)]
