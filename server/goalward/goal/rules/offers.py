"""Which of the agent's words for a commit still describe the work."""

from goalward.goal.closing import Offer
from goalward.goal.state import Goal


def standing_offer(goal: Goal) -> Offer:
    """None of them does once a turn that they rest on is undone."""
    turn = goal.standing_turn
    if turn is None or any(each.turn >= turn.offer.turn and not each.paths for each in goal.undone):
        return Offer()
    return turn.offer


def offer_after(goal: Goal, reply: str) -> Offer:
    """For the turn that is ending. What follows a commit makes another."""
    committed = goal.commit and goal.last_turn is not None and goal.last_turn.outcome == "done"
    return (Offer() if committed else standing_offer(goal)).after(goal.turn_count + 1, reply)
