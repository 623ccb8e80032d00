"""What an agent can do. This is the only place that tells agents apart by their names."""

from typing import Literal

from msgspec import Struct

LOCAL_CHAT = "chat"
AGENT_HOST = "vscode"  # or `vscode:HARNESS`, for a new chat on another harness than Copilot
PLUGIN = "plugin"  # as `plugin:CLIENT`: a conversation in Claude Code or Codex
DEFAULT_MODEL = "default"  # as `--model`, it leaves the choice to the agent


class Capabilities(Struct, frozen=True):
    adapter: Literal["acp", "ahp", "local_chat", "plugin"]
    # Goalward can open a conversation, choose its model and take turns in it that nobody watches.
    opens_conversations: bool = True
    # An editor runs it and its terminals, so it can work, and leave processes, without Goalward.
    lives_in_editor: bool = False
    # Its edits are saved by the editor, just as the user's are.
    saves_through_editor: bool = False
    # Its conversation goes on when the window reloads.
    outlives_window: bool = False
    has_goal_tools: bool = True


_ACP = Capabilities("acp")
_AHP = Capabilities("ahp", lives_in_editor=True, outlives_window=True)
_LOCAL = Capabilities(
    "local_chat", opens_conversations=False, lives_in_editor=True, saves_through_editor=True
)
_PLUGIN = Capabilities("plugin", opens_conversations=False, lives_in_editor=True, has_goal_tools=False)


def capabilities_of(agent: str) -> Capabilities:
    """Any other name is an ACP agent's command line."""
    if agent == LOCAL_CHAT:
        return _LOCAL
    if agent in (f"{PLUGIN}:claude", f"{PLUGIN}:codex"):
        return _PLUGIN
    return _AHP if agent.partition(":")[0] == AGENT_HOST else _ACP
