"""What a goal with a measure keeps from turn to turn: its start, its best tree, and the work to undo."""

from typing import Literal

from msgspec import Struct

from goalward.goal.evidence import CheckResult
from goalward.goal.measure.figures import Figure


class Mark(Struct, frozen=True):
    """A tree that later turns are compared with, and taken back to."""

    turn: int
    tree: str
    step: int  # the last step in the checkpoints' journal
    figure: Figure  # Not updated by a change within the noise, so that small losses cannot add up.
    checks: tuple[CheckResult, ...] = ()
    # This tree was rejected for another reason, so fixing it may cost a worse number.
    sent_back: bool = False

    def __str__(self) -> str:
        name = f"that of turn {self.turn}" if self.turn else "the start"
        return f"{name} ({self.figure.number})" if self.figure.samples else name


class Setback(Struct, frozen=True):
    """A turn that is being undone. If the tree does no better without it, it is put back."""

    reason: str
    figure: Figure | None  # None if a check broke
    since: int  # the best tree's step
    paths: tuple[str, ...] = ()  # the files that were undone
    others_changed: bool = False  # someone else has changed files, so undoing did not give the best tree
    next: Literal["undo", "compare", "put_back"] = "undo"


class Point(Struct, frozen=True):
    turn: int
    value: float | None
    undone: bool = False


class Climb(Struct, frozen=True):
    command: str | None = None  # the measure that all of this is about
    start: Figure = Figure()
    best: Mark | None = None  # None once the user has taken over, until the tree is measured again
    points: tuple[Point, ...] = ()
    gained: int = 0  # the last turn that made the number better
    setback: Setback | None = None
    unassessed: bool = False  # the last turn must be assessed before another builds on it
    loose: bool = False  # there may be work that was never compared with the best tree
    stopped: bool = False  # stopped by the user's `stop`, and not merely paused
    aside: int | None = None  # the work since this step has been undone until the goal is resumed
