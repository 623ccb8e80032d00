"""What a goal with a measure keeps from turn to turn: its start, its best tree, and the work to undo."""

from dataclasses import dataclass
from typing import Literal

from goalward.goal.evidence import CheckResult
from goalward.goal.measure.figures import Figure


@dataclass(frozen=True)
class Mark:
    """A tree that later turns are compared with, and taken back to."""

    turn: int
    tree: str
    step: int  # in the checkpoints
    figure: Figure  # a change within the noise leaves this as it was, so that small losses cannot add up
    checks: tuple[CheckResult, ...] = ()
    sent_back: bool = False  # so a worse number may be the price of mending it

    def __str__(self) -> str:
        name = f"that of turn {self.turn}" if self.turn else "the start"
        return f"{name} ({self.figure.number})" if self.figure.samples else name


@dataclass(frozen=True)
class Setback:
    """The last turn, on its way to being undone. If the tree without it does no better, it is put back."""

    reason: str
    figure: Figure | None  # None if a check broke
    since: int  # the best tree's step
    paths: tuple[str, ...] = ()  # that were undone
    others_changed: bool = False  # the tree without it is not quite the best one
    next: Literal["undo", "compare", "put_back"] = "undo"


@dataclass(frozen=True)
class Point:
    turn: int
    value: float | None
    undone: bool = False


@dataclass(frozen=True)
class Climb:
    command: str | None = None  # the measure that all of this is about
    start: Figure = Figure()
    best: Mark | None = None  # None once the user has taken over, until the tree is measured again
    points: tuple[Point, ...] = ()
    gained: int = 0  # the last turn that made the number better
    setback: Setback | None = None
    unassessed: bool = False  # the last turn, which is assessed before another builds on it
    loose: bool = False  # there may be work that was never compared with the best tree
    stopped: bool = False  # by the user's `stop`, as opposed to a pause
    aside: int | None = None  # the loose work since this step is undone, until the goal goes on
