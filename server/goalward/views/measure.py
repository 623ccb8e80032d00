"""Where a goal's measure stands, and how it went from turn to turn."""

from typing import Any

from msgspec.structs import asdict

from goalward.goal.measure.climb import Point
from goalward.goal.measure.figures import Figure, Measurement
from goalward.goal.measure.numbers import Number
from goalward.goal.measured import at_the_start, best_of
from goalward.goal.state import Goal
from goalward.views.trend import MOST_TURNS


def measure_trend(goal: Goal, most: int = MOST_TURNS) -> str:
    """As in "120 → 95 → (140) → 70 ms". An undone turn is in brackets, and ✗ is one with no number."""
    if (start := at_the_start(goal)) is None:
        return ""
    points = goal.climb.points
    shown = [str(Number(start.start.value))] if start.start.samples else []
    shown += ["…"] * (len(points) >= most) + [_point(point) for point in points[1 - most :]]
    return " → ".join(shown) + str(Number(0, start.start.unit)).removeprefix("0") if shown else ""


def target_text(goal: Goal) -> str:
    return start.target_text if (start := at_the_start(goal)) else goal.spec.target or ""


def measure_object(goal: Goal) -> dict[str, Any] | None:
    if not goal.spec.measure:
        return None
    start, best = at_the_start(goal), best_of(goal)
    return {
        "command": goal.spec.measure,
        "target": goal.spec.target,
        "target_value": start.bound.number.value if start and start.bound else None,
        "unit": start.start.unit if start else "",
        "start": _value(start.start) if start else None,
        "best": _value(best.figure) if best else None,
        "best_turn": best.turn if best else None,
        "trend": [asdict(point) for point in goal.climb.points] if start else [],
    }


def measurement_object(found: Measurement | None) -> dict[str, Any] | None:
    if found is None:
        return None
    return {
        "value": _value(found.now),
        "unit": found.now.unit,
        "runs": list(found.now.samples),
        "start": _value(found.start),
        "met": found.met,
        "text": str(found),
    }


def _value(figure: Figure) -> float | None:
    return figure.value if figure.samples else None


def _point(point: Point) -> str:
    text = "✗" if point.value is None else str(Number(point.value))
    return f"({text})" if point.undone else text
