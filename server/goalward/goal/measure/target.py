"""What the number must reach."""

import math
import re

from msgspec import Struct

from goalward.goal.errors import GoalwardError
from goalward.goal.measure.numbers import Number, only_number
from goalward.goal.records import replace
from goalward.goal.text import one_line

EXAMPLES = ("<= 50", ">= 90", "-20%", "+20%")
_SIGNS = {
    "<=": ("<=", "=<", "≤", "at most"),
    ">=": (">=", "=>", "≥", "at least"),
    "<": ("<", "under", "below", "less than"),
    ">": (">", "over", "above", "more than"),
}
_SIGN_OF = {spelling: sign for sign, spellings in _SIGNS.items() for spelling in spellings}
_BOUND = re.compile(rf"({'|'.join(_SIGN_OF)})\s*(.+)", re.IGNORECASE)
_CHANGE = re.compile(r"([-−–+])\s*(\d+(?:[.,]\d+)?)\s*%")


class Target(Struct, frozen=True):
    """A bound, or with `relative`, a change from the start by that many percent."""

    sign: str
    number: Number
    relative: bool = False

    @property
    def direction(self) -> int:
        """1 where higher is better, and -1 where lower is."""
        return 1 if self.sign.startswith(">") else -1

    def bound_for(self, start: Number) -> "Target":
        """In the start's unit. Raises GoalwardError if the two do not go together."""
        if self.relative and not start.value:
            raise GoalwardError("The measure is 0 at the start, so the target cannot be a share of it.")
        if self.relative:
            change = self.direction * abs(start.value) * self.number.value / 100
            return Target(self.sign, replace(start, value=start.value + change))
        if not (start.unit and self.number.unit):
            return Target(self.sign, Number(self.number.value, start.unit or self.number.unit))
        if (value := self.number.in_unit(start.unit)) is None:
            raise GoalwardError(f"The target is {self.number.kind}, but the measure printed {start}.")
        return Target(self.sign, replace(start, value=value))

    def is_met_by(self, value: float) -> bool:
        """Only for a bound.

        Close values count as equal, since percentages and unit conversions are inexact.
        """
        if math.isclose(value, self.number.value, rel_tol=1e-12):
            return self.sign.endswith("=")
        return (value - self.number.value) * self.direction > 0

    def __str__(self) -> str:
        if self.relative:
            return f"{'+' if self.direction > 0 else '-'}{self.number}"
        return f"{_SIGNS[self.sign][-1]} {self.number}"


def parse_target(text: str) -> Target:
    """Raises GoalwardError."""
    plain = " ".join(text.split()).strip("`\"'“”‘’").removesuffix(".")
    if (change := _CHANGE.fullmatch(plain)) and (share := float(change[2].replace(",", "."))):
        return Target(">=" if change[1] == "+" else "<=", Number(share, "%"), relative=True)
    if (bound := _BOUND.fullmatch(plain)) and (number := only_number(bound[2])):
        return Target(_SIGN_OF[bound[1].lower()], number)
    if (number := only_number(plain)) and not change:
        ways = f'"<= {plain}" or ">= {plain}"' + f', or "-{plain}" from the start' * (number.unit == "%")
        raise GoalwardError(f"The target {plain} does not say which way is better. Write {ways}.")
    raise GoalwardError(
        f'"{one_line(text, 60)}" is not a target. Write a bound, as in "<= 50" or ">= 90", or a change from '
        'the start, as in "-20%".'
    )


def is_target(text: str) -> bool:
    try:
        parse_target(text)
    except GoalwardError:
        return False
    return True
