"""What several runs of a measure say about one tree, and whether that meets the target."""

from msgspec import Struct

from goalward.goal.errors import GoalwardError
from goalward.goal.measure.numbers import Number
from goalward.goal.measure.target import Target, parse_target
from goalward.goal.text import counted, one_line

RUNS = 3
# A number that varies meets a target in all of this many runs, or in all but one of the most.
NOISY_RUNS, MOST_RUNS = 5, 8


class Figure(Struct, frozen=True):
    """The runs of a measure on one tree. If there is a `problem`, there are no samples."""

    samples: tuple[float, ...] = ()
    unit: str = ""
    problem: str = ""  # follows "The measure", as in "printed no number"
    output: str = ""  # of the last run
    in_copy: bool = False

    @property
    def value(self) -> float:
        """The median."""
        ordered = sorted(self.samples)
        return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2

    @property
    def number(self) -> Number:
        return Number(self.value, self.unit)

    @property
    def varies(self) -> bool:
        return len(set(self.samples)) > 1

    @property
    def noise(self) -> float:
        """The spread of the runs, capped so that one outlier, such as a cold first run, cannot
        dominate it.
        """
        if not self.varies:
            return 0.0
        typical = sorted(abs(sample - self.value) for sample in self.samples)[len(self.samples) // 2]
        return min(max(self.samples) - min(self.samples), max(2 * typical, abs(self.value) / 10))

    def best_run(self, direction: int) -> float:
        return max(self.samples, key=lambda sample: sample * direction)

    @property
    def in_full(self) -> str:
        if not self.varies:
            return str(self.number)
        low, high = Number(min(self.samples)), Number(max(self.samples))
        return f"{self.number} ({low} to {high} in {counted(len(self.samples), 'run')})"


class Measurement(Struct, frozen=True):
    """One tree's figure, beside the start's. `start` has a problem only if that could not be measured."""

    command: str
    target: str
    start: Figure
    now: Figure
    worked: bool = True  # false if the work has changed no file, or the target is met without it
    # The best runs of the old and the new source, run alternately in case the machine got faster.
    side_by_side: tuple[float, ...] = ()

    @property
    def wanted(self) -> Target:
        return parse_target(self.target)

    @property
    def bound(self) -> Target | None:
        """None if the target cannot be put in the measure's terms."""
        known = self.start if self.start.samples or self.wanted.relative else self.now
        try:
            return self.wanted.bound_for(known.number) if known.samples else None
        except GoalwardError:
            return None

    @property
    def varies(self) -> bool:
        return self.start.varies or self.now.varies

    @property
    def misses(self) -> int:
        """How many runs miss the target."""
        bound = self.bound
        return sum(not (bound and bound.is_met_by(sample)) for sample in self.now.samples)

    @property
    def met_in_its_runs(self) -> bool:
        runs = len(self.now.samples)
        enough = runs >= (NOISY_RUNS if self.varies else RUNS)
        return enough and self.misses <= (runs >= MOST_RUNS)

    @property
    def met(self) -> bool:
        return self.met_in_its_runs and self._holds_side_by_side

    @property
    def met_at_start(self) -> bool:
        """Whether any run at the start met the target."""
        bound = self.bound
        return bound is not None and any(map(bound.is_met_by, self.start.samples))

    @property
    def turned(self) -> bool:
        """Whether the start missed the target, and this tree meets it."""
        return self.met and bool(self.start.samples) and not self.met_at_start

    @property
    def target_text(self) -> str:
        wanted, bound = self.wanted, self.bound
        return f"{wanted} ({bound})" if wanted.relative and bound else str(bound or wanted)

    @property
    def fact(self) -> str:
        """What a met target shows."""
        name, target = f"The measure `{one_line(self.command, 80)}`", f"of {self.target_text}"
        if self.start.problem:
            return f"{name} meets the target {target}, but on the old source it {self.start.problem}."
        if not self.turned:
            return f"{name} meets the target {target}, as it did at the start."
        went = f"{name} went from {self.start.number} to {self.now.number}"
        if not self.worked:
            return f"{went}, but no change of the agent's explains that."
        runs = len(self.now.samples)
        return f"{went}, and met the target {target} in {runs - self.misses} of {runs} runs."

    def __str__(self) -> str:
        if self.now.problem:
            return f"The measure {self.now.problem}."
        if self.start.problem and self.wanted.relative:
            return f"The target is a change from the start, where the measure {self.start.problem}."
        since = f", from {self.start.number} at the start" if self.start.samples else ""
        lead, target = f"The measure is {self.now.in_full}{since}.", f"The target of {self.target_text}"
        if self.met:
            return f"{lead} {target} is met."
        if self.met_in_its_runs:
            old, new = (Number(value, self.now.unit) for value in self.side_by_side)
            return (
                f"{lead} But when the two are run in alternation, the old source gives {old} and the new "
                f"{new}. {target} is not met."
            )
        lucky = self.misses < len(self.now.samples)
        return f"{lead} {target} is {'met only in some runs' if lucky else 'not met'}."

    @property
    def _holds_side_by_side(self) -> bool:
        if not self.side_by_side:
            return True
        old, new = self.side_by_side
        return bool(old) and self.wanted.bound_for(Number(old)).is_met_by(new)


def gain(now: Figure, best: Figure, start: Figure, direction: int) -> int:
    """1 if `now` is better by more than the noise, -1 if even its best run is worse by that, or else 0."""
    if not (now.samples and best.samples):
        return bool(now.samples) - bool(best.samples)
    share = start.noise / abs(start.value) if start.samples and start.value else 0.0
    noise = max(best.noise, min(share * abs(best.value), start.noise))
    if (now.value - best.value) * direction > noise:
        return 1
    return -1 if (best.value - now.best_run(direction)) * direction > noise else 0
