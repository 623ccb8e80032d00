"""What a goal knows of the measure that it has now."""

from goalward.goal.measure.climb import Mark
from goalward.goal.measure.figures import Measurement
from goalward.goal.state import Goal


def best_of(goal: Goal) -> Mark | None:
    """The best tree, unless it is for another measure or from before the work moved to a new base."""
    best = goal.climb.best
    return best if best and goal.climb.command == goal.spec.measure and best.step >= goal.part.step else None


def at_the_start(goal: Goal) -> Measurement | None:
    """None until the start is measured."""
    spec, start = goal.spec, goal.climb.start
    if not (spec.measure and spec.target and spec.measure == goal.climb.command):
        return None
    return Measurement(spec.measure, spec.target, start, start)
