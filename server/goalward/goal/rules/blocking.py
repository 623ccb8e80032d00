"""When to believe that a goal is blocked.

A weak judge answers `blocked` where nothing is in the way, so if there is only its word, the agent is asked
first. Denied requests block a goal only once the agent has been told why, and still gets nowhere: most agents
learn the reason from their next prompt, and some end their turn at each denial.
"""

import re

from goalward.goal.messages import Message, Remedy
from goalward.goal.rules.edits import add_note, with_streaks
from goalward.goal.rules.limits import spent_limit
from goalward.goal.state import Goal, Turn

DOUBTED = "The judge thinks that this needs a person, but the agent reported no obstacle."
_ASK = (
    "If you cannot go on without a person, change nothing and say exactly what is in the way. "
    "Otherwise, keep working."
)

# This decides nothing alone: a false match leaves the matter to the judge, and a miss costs one turn.
_OBSTACLE = re.compile(
    r"[?？](?!\w)|\b(?:"
    r"can ?not|(?:can|could)n?['’]t|could not|unable|not able|impossible|not possible|no way"
    r"|contradict\w*|blocked|blocker|stuck|denied|refuse[sd]|forbidden|unauthori[sz]ed|unavailable|unreachable"
    r"|(?:i|we)(?: \w+|['’]\w+)? (?:need|require)|(?:needs?|requires?) (?:an?|your?)"
    r"|you (?:must|need|have to)|give up"
    r"|have no|(?:do not|don['’]t) have|no access|please|let me know|waiting (?:for|on) your?"
    r"|не (?:мог|мож|уда|получ|хвата)\w*|невозможно|нуж\w+|требуе\w+|нет доступа|заблокирован\w*|пожалуйста"
    r")\b",
    re.IGNORECASE,
)

MAX_DENIED_TURNS = 4


def names_obstacle(reply: str) -> bool:
    return bool(_OBSTACLE.search(reply))


def is_doubtful(goal: Goal, turn: Turn) -> bool:
    """Whether to check a `blocked` verdict with the agent first. A second one in a row is accepted."""
    supported = goal.spec.contract.stop_when or turn.denied or names_obstacle(turn.reply)
    return not (supported or goal.streaks.doubted or spent_limit(goal))


def doubting(goal: Goal) -> Goal:
    return add_note(with_streaks(goal, doubted=1), _ASK)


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
