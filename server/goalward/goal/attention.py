"""When someone who is not watching should be told."""

from goalward.goal.state import Cleared, Done, Goal, Paused


def calls_for_attention(before: Goal | None, goal: Goal) -> bool:
    """True if the goal has just ended, has stopped without the user's command, or has a new request."""
    if before is None or before.id != goal.id:
        return False
    if goal.running:
        return bool(_requests(goal) - _requests(before))
    if isinstance(goal.status, Done):
        return before.running or not before.finished
    by_user = isinstance(goal.status, Cleared) or (
        isinstance(goal.status, Paused) and goal.status.cause == "user"
    )
    return before.running and not by_user


def _requests(goal: Goal) -> set[str]:
    asked = {question.id for question in goal.questions if question.kind == "permission"}
    return asked | ({goal.work.needs_user} if goal.work and goal.work.needs_user else set())
