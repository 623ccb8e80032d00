"""What the working agent is told about the reviewer's tests."""

from goalward.goal.objections import Objection, standing
from goalward.goal.state import Goal
from goalward.goal.text import fenced


def objections_told(goal: Goal) -> list[str]:
    """A check that has failed since then shows its own output, so the reviewer's run is left out."""
    turn = goal.last_turn
    failing = {check.command for check in turn.checks if check.holds_up} if turn else set()
    found = standing(goal.reviews, goal.consent.overruling) if goal.reviewer else []
    return [_told(each, with_output=not (each.placed and each.command in failing)) for each in found]


def _told(objection: Objection, *, with_output: bool) -> str:
    parts = [f"A reviewer tried your work, and says:\n{fenced(objection.claim)}"]
    if objection.placed:
        what = f"Its test is now in {objection.path}. Mend the cause, and leave the test as it is."
        parts.append(f"{objection.grounds} {what}")
    else:
        what = f"Its test could not be put into {objection.path}, so Goalward runs it in a copy."
        parts.append(f"{objection.grounds} {what} Make it pass:\n{fenced(objection.added)}")
    if with_output:
        parts.append(f"It failed like this:\n{fenced(objection.output)}")
    return "\n".join(parts)
