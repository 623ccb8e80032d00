"""When denied requests block a goal: only once the agent has been told why, and still gets nowhere.

Most agents learn the reason from their next prompt, and some end their turn at each denial.
"""

from goalward.goal.messages import Message, Remedy
from goalward.goal.state import Goal, Turn

MAX_DENIED_TURNS = 4


def has_yet_to_hear(goal: Goal, turn: Turn) -> bool:
    """Whether the agent has had no chance yet to work round a denial in this turn.

    Call it before the turn is added to the streak.
    """
    if not turn.denied or goal.streaks.denied + 1 >= MAX_DENIED_TURNS:
        return False
    in_turn = (each for each in goal.denials if turn.number in each.turns)
    return goal.streaks.denied == 0 or any(turn.number - 1 not in each.turns for each in in_turn)


def dead_end(goal: Goal, turn: Turn) -> Message | None:
    if not turn.denied or turn.files or has_yet_to_hear(goal, turn):
        return None
    return Message(turn.denied, (Remedy("allow_requests"),))
