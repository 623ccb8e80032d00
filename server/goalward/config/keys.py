"""The API keys that this process knows of, and keeping the judge's own from its children.

The judge's variable is taken out of `os.environ` when the settings are read. So no child inherits it, however
it is started: an agent, a check, a git filter or a hook.
"""

import os

# Agents and their tools read these variables too, so they stay in the environment even if `api_key_env` names
# one.
USUAL_VARIABLES = (
    "ANTHROPIC_API_KEY",
    "CODEX_API_KEY",
    "COPILOT_GITHUB_TOKEN",
    "GEMINI_API_KEY",
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GOOGLE_API_KEY",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
)
# Local servers take placeholders such as `ollama` or `not-needed`, which a project's files may hold too.
SHORTEST_JUDGE_KEY = 8
SHORTEST_OTHER_KEY = 20

# The variables that were taken out of the environment. They are kept for the judge, and for another Goalward
# process that takes the goal over.
withheld: dict[str, str] = {}


def withhold(variable: str) -> None:
    if variable not in USUAL_VARIABLES and variable in os.environ:
        withheld[variable] = os.environ.pop(variable)


def known_keys(judge_key: str | None) -> tuple[str, ...]:
    """The keys that must never be stored, shown, sent to a model or committed."""
    own = (key.strip() for key in (judge_key or "", *withheld.values()))
    others = (os.environ.get(name, "").strip() for name in USUAL_VARIABLES)
    keys = [key for key in own if len(key) >= SHORTEST_JUDGE_KEY]
    return tuple(dict.fromkeys(keys + [key for key in others if len(key) >= SHORTEST_OTHER_KEY]))
