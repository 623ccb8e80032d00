"""Finding the model that `--model` means among those that an agent offers."""

from collections.abc import Mapping

from goalward.agents.failures import AgentFailure
from goalward.goal.text import listed, one_line

_MOST_LISTED = 20


def choose_model(wanted: str, offered: Mapping[str, str]) -> str:
    """`offered` maps ids to names. An id, a name or a part of either will do, if only one model fits."""
    if wanted in offered:
        return wanted
    shown, word = one_line(wanted, 80), wanted.casefold()
    if not offered:
        raise AgentFailure(
            f"This agent offers no choice of model, so `--model {shown}` cannot hold. "
            "Use `--model default`, and choose the model in the agent's own settings.",
            "unusable",
        )
    spellings = {
        key: (key.casefold(), key.casefold().rpartition("/")[2], name.casefold())
        for key, name in offered.items()
    }
    exact = [key for key, names in spellings.items() if word in names]
    fitting = exact or [key for key, names in spellings.items() if any(word in name for name in names)]
    if len(fitting) == 1:
        return fitting[0]
    problem = f'Several models fit "{shown}"' if fitting else f'The agent has no model "{shown}". It offers'
    raise AgentFailure(f"{problem}: {listed(fitting or list(offered), _MOST_LISTED)}.", "unusable")
