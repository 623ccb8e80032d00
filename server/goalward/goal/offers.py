"""Which of the agent's words for a commit still describe the work."""

from goalward.goal.closing import Offer
from goalward.goal.state import Goal


def standing_offer(goal: Goal) -> Offer:
    """The agent's commit message and caveats, unless a turn that they depend on has been undone."""
    turn = goal.standing_turn
    if turn is None or any(each.turn >= turn.offer.turn and not each.paths for each in goal.undone):
        return Offer()
    return turn.offer


def offer_after(goal: Goal, reply: str) -> Offer:
    """The offer after the turn that is ending. Work that follows a commit starts a new offer."""
    committed = goal.commit and goal.last_turn is not None and goal.last_turn.outcome == "done"
    return (Offer() if committed else standing_offer(goal)).after(goal.turn_count + 1, reply)
