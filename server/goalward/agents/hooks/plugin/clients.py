"""The clients that take the plugin, by name."""

from goalward.agents.hooks.plugin.claude import ClaudeCode
from goalward.agents.hooks.plugin.client import Client
from goalward.agents.hooks.plugin.codex import Codex

CLIENTS: dict[str, Client] = {client.name: client for client in (ClaudeCode(), Codex())}


def client_of(agent: str) -> Client:
    """For the name of a goal's agent, such as `plugin:codex`."""
    return CLIENTS[agent.partition(":")[2]]
