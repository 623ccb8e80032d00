"""How well finished work is shown to work."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["proven", "checked", "judged"]


@dataclass(frozen=True)
class Proof:
    """`proven`: a check or a test that failed before passes now. `checked`: the checks pass, and no more is
    known. `judged`: no check ran.
    """

    level: Level
    facts: tuple[str, ...] = ()  # sentences, the one that decided the level first

    @property
    def summary(self) -> str:
        return " ".join([f"{self.level.capitalize()}:", *self.facts[:1]])
