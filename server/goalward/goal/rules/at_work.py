"""When the judge need not be asked: the work falls short anyway, and the agent is plainly at work on it."""

import re

from goalward.goal.rules.blocking import names_obstacle
from goalward.goal.rules.stalls import would_stall
from goalward.goal.state import Goal

# Words of an agent that waits for something other than its own process. A false match costs one verdict.
_WAITS = re.compile(
    r"\b(?:a?wait\w*|pending|queued|(?:still|is|are) running|background|check (?:back|again)|try again"
    r"|(?:in|after|takes?) (?:about |an? |another |~)?(?:few|\d+) ?(?:s|m|h|sec\w*|min\w*|hours?)"
    r"|жд[уёе]\w*|подожд\w*|ожида\w*)\b",
    re.IGNORECASE,
)


def is_plainly_at_work(goal: Goal, *, has_jobs: bool) -> bool:
    """True if no verdict could block the goal, make it wait, or keep it from stalling.

    An agent that has changed no file never counts: it may be stuck, and say so in words unknown here.
    """
    turn, spec = goal.last_turn, goal.spec
    if turn is None or not turn.files or turn.idle or turn.denied or has_jobs:
        return False
    prose_boundary = spec.contract.boundaries and not spec.paths
    if spec.contract.stop_when or spec.contract.constraints or prose_boundary:
        return False
    return not (names_obstacle(turn.reply) or _WAITS.search(turn.reply) or would_stall(goal, turn))
