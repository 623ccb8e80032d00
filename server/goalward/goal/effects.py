"""What the rules ask the runner to do. A step answers with an event that names its `step_id`."""

from dataclasses import dataclass

from goalward.goal.state import Wait


@dataclass(frozen=True)
class Draft:
    step_id: int


@dataclass(frozen=True)
class Prepare:
    step_id: int


@dataclass(frozen=True)
class Prompt:
    step_id: int
    text: str
    fresh: bool = False  # whether it opens a new conversation


@dataclass(frozen=True)
class Diff:
    step_id: int
    turn: int


@dataclass(frozen=True)
class RunChecks:
    """`skip` are the checks to leave out: their results stand, or they are slow and can wait."""

    step_id: int
    skip: tuple[str, ...] = ()


@dataclass(frozen=True)
class MeasureStart:
    step_id: int


@dataclass(frozen=True)
class Measure:
    step_id: int


@dataclass(frozen=True)
class MarkTree:
    """Measure a tree that is no turn's, and run the `checks` on it, for later turns to be compared with."""

    step_id: int
    checks: bool = True


@dataclass(frozen=True)
class TakeBack:
    """Undo the agent's work since that step of the checkpoints."""

    step_id: int
    since: int


@dataclass(frozen=True)
class SetWorkAside(TakeBack):
    """Undoes a stopped goal's work without asking the agent which changes are its own."""


@dataclass(frozen=True)
class PutBack:
    """Redo what was undone since that step."""

    step_id: int
    since: int


@dataclass(frozen=True)
class AskJudge:
    step_id: int


@dataclass(frozen=True)
class Prove:
    """Run the new tests on the old source, and the old tests on the new."""

    step_id: int


@dataclass(frozen=True)
class WeighExpectations:
    """Ask the judge whether the goal calls for the expectations that changed."""

    step_id: int


@dataclass(frozen=True)
class AskReviewer:
    step_id: int


@dataclass(frozen=True)
class TryObjections:
    """Run the reviewer's tests in a copy."""

    step_id: int


@dataclass(frozen=True)
class PlaceTests:
    """Put the reviewer's failing tests into the workspace."""

    step_id: int


@dataclass(frozen=True)
class Confirm:
    """Is the workspace still the tree that was assessed, with no message of the user's on its way?"""

    step_id: int


@dataclass(frozen=True)
class Deliver:
    """Commit the work, if that was asked for, and hand it over if it is part of larger work."""

    step_id: int


@dataclass(frozen=True)
class Sleep:
    wait: Wait


@dataclass(frozen=True)
class CancelTurn:
    pass


@dataclass(frozen=True)
class Release:
    pass


MeasureStep = MeasureStart | Measure | MarkTree
Step = Draft | Prepare | RunChecks | MeasureStep | Prove | AskJudge | WeighExpectations | Confirm
ReviewStep = AskReviewer | TryObjections | PlaceTests
Effect = Step | ReviewStep | TakeBack | PutBack | Deliver | Diff | Prompt | Sleep | CancelTurn | Release
