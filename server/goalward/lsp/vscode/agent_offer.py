"""Where the editor's own chat cannot take a new goal, one press gives the goal to an ACP agent."""

import shutil

from goalward.agents.acp.known import KNOWN
from goalward.goal.messages import Message, Remedy
from goalward.goal.records import replace

MOST_BUTTONS = 2  # a notification has room for no more, beside its others
_ANOTHER_AGENT = ("choose_agent", "try_copilot")


def with_agents_offered(refusal: Message) -> Message:
    kept = [each for each in refusal.remedies if each.kind not in _ANOTHER_AGENT]
    if len(kept) == len(refusal.remedies) and Remedy("sign_in") not in kept:
        return refusal
    installed = [Remedy("use_agent", agent.name) for agent in KNOWN if shutil.which(agent.command[0])]
    return replace(refusal, remedies=(*installed[:MOST_BUTTONS], *kept, Remedy("use_any_agent")))
