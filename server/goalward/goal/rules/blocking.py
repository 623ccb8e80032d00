"""A weak judge answers `blocked` where nothing is in the way. On its word alone, the agent is asked first."""

import re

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


def names_obstacle(reply: str) -> bool:
    return bool(_OBSTACLE.search(reply))


def is_doubtful(goal: Goal, turn: Turn) -> bool:
    """Whether to check a `blocked` verdict with the agent first. A second one in a row is accepted."""
    supported = goal.spec.contract.stop_when or turn.denied or names_obstacle(turn.reply)
    return not (supported or goal.streaks.doubted or spent_limit(goal))


def doubting(goal: Goal) -> Goal:
    return add_note(with_streaks(goal, doubted=1), _ASK)
