"""A review that ends without a result."""

from goalward.goal import events
from goalward.goal.messages import Message, Remedy
from goalward.goal.records import replace
from goalward.goal.rules.edits import reassessed, with_turn, without_assessment
from goalward.goal.rules.retries import limited
from goalward.goal.state import Active, Goal
from goalward.goal.text import one_line
from goalward.goal.transitions import move


def review_failed(goal: Goal, event: events.ReviewFailed) -> Goal:
    """The checks had passed, so a resume assesses the work again without spending a turn."""
    if was_stopped(goal):
        return reassessed(goal)
    goal, error = replace(goal, work=None), one_line(event.error, 1000)
    if event.limited:
        return limited(goal, "reviewer", error, event.retry_after, None)
    fact = f"The checks pass, but the work is not reviewed. The reviewer failed: {error}"
    goal = with_turn(without_assessment(goal), reason=fact, proof=None)
    return move(goal, "halt", Message(fact, (Remedy("without_reviewer"),)), cause="reviewer")


def was_stopped(goal: Goal) -> bool:
    return not isinstance(goal.status, Active) or bool(goal.work and goal.work.cancelling)
