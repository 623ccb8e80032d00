"""What the rules ask the runner to do. A step answers with an event that names its `run`."""

from dataclasses import dataclass

from goalward.goal.state import Wait


@dataclass(frozen=True)
class Draft:
    run: int


@dataclass(frozen=True)
class Prepare:
    run: int


@dataclass(frozen=True)
class Prompt:
    run: int
    text: str


@dataclass(frozen=True)
class Diff:
    run: int
    turn: int


@dataclass(frozen=True)
class RunChecks:
    """`known` are the checks to leave out: their results stand, or they are slow and can wait."""

    run: int
    known: tuple[str, ...] = ()


@dataclass(frozen=True)
class AskJudge:
    run: int


@dataclass(frozen=True)
class Sleep:
    wait: Wait


@dataclass(frozen=True)
class CancelTurn:
    pass


@dataclass(frozen=True)
class Release:
    pass


Step = Draft | Prepare | RunChecks | AskJudge
Effect = Step | Diff | Prompt | Sleep | CancelTurn | Release
