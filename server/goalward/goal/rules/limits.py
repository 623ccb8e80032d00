"""Which of a goal's limits is spent, and how to raise it."""

from typing import Literal

from msgspec import Struct

from goalward.goal.messages import Message, Remedy
from goalward.goal.quantities import format_count, format_duration
from goalward.goal.state import Goal
from goalward.goal.text import counted


class SpentLimit(Struct, frozen=True):
    cause: Literal["time", "tokens", "cost", "turns"]
    fact: str
    raised: str = ""  # the flag that raises it

    @property
    def reason(self) -> Message:
        return Message(self.fact, (Remedy("raise_limit", self.raised),) if self.raised else ())


def time_limit(seconds: float) -> SpentLimit:
    return SpentLimit(
        "time",
        f"The time limit of {format_duration(seconds)} is reached.",
        f"--max-time {int(seconds * 2 // 60) + 1}m",
    )


def spent_limit(goal: Goal) -> SpentLimit | None:
    limits, tokens, cost = goal.spec.limits, goal.usage.generated, goal.usage.cost or 0.0
    if limits.max_time and goal.time_used >= limits.max_time:
        return time_limit(limits.max_time)
    if limits.tokens and tokens >= limits.tokens:
        return SpentLimit(
            "tokens",
            f"The token budget of {format_count(limits.tokens)} is spent.",
            f"--tokens {(tokens + limits.tokens) // 1000 + 1}k",
        )
    if limits.max_cost and cost >= limits.max_cost:
        return SpentLimit(
            "cost",
            f"The cost limit of ${limits.max_cost:.2f} is reached.",
            f"--max-cost {cost + limits.max_cost + 0.01:.2f}",
        )
    if goal.turns_used >= goal.max_turns:
        return SpentLimit("turns", f"The limit of {counted(goal.max_turns, 'turn')} is reached.")
    return None
