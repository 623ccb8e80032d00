"""How the failures went from turn to turn."""

from goalward.goal.state import Goal

MOST_TURNS = 12


def failure_trend(goal: Goal) -> list[int]:
    """The failure counts of the latest turns that ran the same checks.

    A failing check that gives no count is one failure.
    """
    comparable = [score for score in goal.scores if score.checks == goal.scores[-1].checks]
    return [score.failures for score in comparable[-MOST_TURNS:]]


def trend_text(goal: Goal, most: int = MOST_TURNS) -> str:
    """As in "2 → 1 → 0". Empty while there is nothing to compare."""
    counts = failure_trend(goal)[-most:]
    return " → ".join(map(str, counts)) if len(counts) > 1 and max(counts) else ""
