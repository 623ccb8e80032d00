"""What the rules ask the runner to do. A step answers with an event that names its `step_id`."""

from msgspec import Struct

from goalward.goal.state import Wait


class Draft(Struct, frozen=True):
    step_id: int


class Prepare(Struct, frozen=True):
    step_id: int


class Prompt(Struct, frozen=True):
    step_id: int
    text: str
    fresh: bool = False  # whether it opens a new conversation


class Diff(Struct, frozen=True):
    step_id: int
    turn: int


class RunChecks(Struct, frozen=True):
    """`skip` are the checks to leave out: their results stand, or they are slow and can wait."""

    step_id: int
    skip: tuple[str, ...] = ()


class MeasureStart(Struct, frozen=True):
    step_id: int


class Measure(Struct, frozen=True):
    step_id: int


class MarkTree(Struct, frozen=True):
    """Measure a tree that is no turn's, and run the `checks` on it, for later turns to be compared with."""

    step_id: int
    checks: bool = True


class TakeBack(Struct, frozen=True):
    """Undo the agent's work since that step of the checkpoints."""

    step_id: int
    since: int


class SetWorkAside(TakeBack, frozen=True):
    """Undoes a stopped goal's work without asking the agent which changes are its own."""


class PutBack(Struct, frozen=True):
    """Redo what was undone since that step."""

    step_id: int
    since: int


class AskJudge(Struct, frozen=True):
    step_id: int


class Prove(Struct, frozen=True):
    """Run the new tests on the old source, and the old tests on the new."""

    step_id: int


class WeighExpectations(Struct, frozen=True):
    """Ask the judge whether the goal calls for the expectations that changed."""

    step_id: int


class AskReviewer(Struct, frozen=True):
    step_id: int


class TryObjections(Struct, frozen=True):
    """Run the reviewer's tests in a copy."""

    step_id: int


class PlaceTests(Struct, frozen=True):
    """Put the reviewer's failing tests into the workspace."""

    step_id: int


class Confirm(Struct, frozen=True):
    """Is the workspace still the tree that was assessed, with no message of the user's on its way?"""

    step_id: int


class Deliver(Struct, frozen=True):
    """Commit the work, if that was asked for, and hand it over if it is part of larger work."""

    step_id: int


class Sleep(Struct, frozen=True):
    wait: Wait


class CancelTurn(Struct, frozen=True):
    pass


class Release(Struct, frozen=True):
    pass


MeasureStep = MeasureStart | Measure | MarkTree
Step = Draft | Prepare | RunChecks | MeasureStep | Prove | AskJudge | WeighExpectations | Confirm
ReviewStep = AskReviewer | TryObjections | PlaceTests
Effect = Step | ReviewStep | TakeBack | PutBack | Deliver | Diff | Prompt | Sleep | CancelTurn | Release
