"""Which of a goal's warnings are still worth reading. The status object keeps them all."""

from goalward.goal.messages import Message
from goalward.goal.state import Goal

NOBODY_TO_ASK = Message(
    "Nobody is here to answer, so any request that needs your permission will be denied. "
    "Use --allow COMMAND or --approve all to let them through.",
    topic="nobody_to_ask",
)


def current_notes(goal: Goal) -> list[Message]:
    return [warning for warning in goal.warnings if not _is_stale(goal, warning)]


def _is_stale(goal: Goal, warning: Message) -> bool:
    if warning.topic == "nobody_to_ask":
        return not goal.running
    if warning.topic == "measure":
        return goal.finished
    if warning.topic != "baseline":
        return False
    before, now = (
        next((check.outcome for check in checks or () if check.command == warning.check), None)
        for checks in (goal.baseline, goal.last_turn.checks if goal.last_turn else ())
    )
    mended = before == "not_started" and now not in (None, "not_started")
    return goal.finished or mended or warning.check not in goal.spec.checks
