"""Choosing the agent and the judge. Adapters are imported only when they are chosen."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from goalward.config.home import Home
from goalward.config.providers import PROVIDERS, endpoint_for, secrets_of
from goalward.config.settings import Settings
from goalward.goal.capabilities import AGENT_HOST, LOCAL_CHAT, capabilities_of
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Message, Remedy
from goalward.goal.records import replace
from goalward.ports import Agent, AgentListener, AgentSetup, Editor, Model

if TYPE_CHECKING:
    from goalward.agents.ahp.discovery import HostFinder

NO_AGENT_HERE = (
    "Goalward cannot reach a chat in this editor, so the goal needs a command-line agent. "
    "If there is an Agent Host, give its address as goalward.agent.host."
)
NO_CHAT_HERE = "This goal belongs to a chat in VS Code. Resume it there."
NO_CHAT_MODEL = Message("VS Code's chat has no model.", (Remedy("sign_in"), Remedy("choose_agent")))
NO_HOST_AND_NO_MODEL = Message(
    "Goalward found no Agent Host for this window, and the Local agent, which is all that is left, has no "
    'model. In a remote window, update to VS Code 1.151. Or add a model with "Chat: Manage Language Models".',
    (Remedy("choose_agent"),),
)


class AdapterFactory:
    def __init__(self, home: Home, editor: Editor | None) -> None:
        self._home = home
        self._editor = editor
        self.vscode_data: Path | None = None  # the user data folder of the VS Code that this process serves
        self.missed_turns: dict[str, str] = {}  # by conversation: a turn for its next agent to report

    def settings(self, folder: Path) -> Settings:
        from goalward.config.load import load_settings

        return load_settings(self._home, self._editor.settings(folder) if self._editor else {})

    def unsaved_files(self) -> frozenset[Path]:
        return self._editor.unsaved_files() if self._editor else frozenset()

    def choose_agent(self, command: str | None) -> str:
        from goalward.agents.acp.known import resolve_agent

        if command and capabilities_of(command.strip().lower()).adapter in ("ahp", "plugin"):
            return command.strip().lower()
        if command == LOCAL_CHAT:
            if not self._has_chat:
                raise GoalwardError(
                    "The agent `chat` is VS Code's Local agent, which is not here. Try `vscode`."
                )
            return LOCAL_CHAT
        if command is None and self.vscode_data:
            if self.has_host():
                return AGENT_HOST
            if not self._has_chat:
                raise GoalwardError(NO_AGENT_HERE, Remedy("choose_agent"))
            return LOCAL_CHAT
        try:
            return resolve_agent(command)
        except GoalwardError:
            if command is None and self.host_finder().reachable():
                return AGENT_HOST
            raise

    def host_finder(self) -> "HostFinder":
        from goalward.agents.ahp.discovery import HostFinder

        address = self.settings(self._home.state).agent.host  # the user's own, whatever the folder
        return HostFinder(address, self.vscode_data)

    def has_host(self) -> bool:
        finder = self.host_finder()
        return bool(finder.setting) or finder.reachable()

    def no_chat_model(self) -> Message:
        """The chat on screen may have models all the same, on a host that Goalward cannot find."""
        return NO_CHAT_MODEL if self.has_host() else NO_HOST_AND_NO_MODEL

    def make_agent(self, agent: str, setup: AgentSetup, listener: AgentListener) -> Agent:
        adapter = capabilities_of(agent).adapter
        if adapter == "ahp":
            from goalward.agents.ahp.agent import HostAgent

            missed = self.missed_turns.get(setup.conversation or "", "")
            harness, for_window = agent.partition(":")[2], bool(self._editor and self.vscode_data)
            return HostAgent(self.host_finder(), harness, setup, listener, missed, for_window=for_window)
        if adapter == "acp":
            from goalward.agents.acp.agent import AcpAgent

            return AcpAgent(agent, setup, listener)
        if adapter == "plugin":
            return self.plugin_agent(agent, setup, listener)
        if self._editor and (chat := self._editor.chat_agent(setup, listener)):
            return chat
        raise GoalwardError(NO_CHAT_HERE)

    def plugin_agent(self, agent: str, setup: AgentSetup, listener: AgentListener) -> Agent:
        """Only the conversation's own process has one."""
        from goalward.agents.hooks.plugin.clients import client_of

        client = client_of(agent)
        raise GoalwardError(
            f"This goal works in {client.title}, and its conversation cannot be woken from here. "
            f"{client.what_to_type}",
            Remedy("resume_with_agent"),
        )

    def client_program(self, agent: str) -> str:
        from goalward.agents.hooks.plugin.clients import client_of

        return client_of(agent).on_path()

    def make_judge(
        self,
        agent: str,
        settings: Settings,
        goal_id: str,
        env: Mapping[str, str],
        agent_model: str | None = None,
    ) -> Model | None:
        provider = settings.judge.provider
        if provider == "none":
            return None
        if provider in PROVIDERS:
            from goalward.models.endpoint import EndpointModel

            endpoint = endpoint_for(settings.judge, os.environ, self._stored_key())
            advice = self._key_advice(endpoint.key)
            return EndpointModel(endpoint.base_url, endpoint.model, endpoint.key, endpoint.timeout, advice)
        if provider != "agent" and self._editor and (model := self._editor.model(settings.judge.timeout)):
            return model
        if capabilities_of(agent).adapter == "plugin" and provider != "editor":
            from goalward.agents.hooks.plugin.clients import client_of
            from goalward.agents.hooks.plugin.judge import ClientModel

            return ClientModel(client_of(agent), self.client_program(agent), env, settings.judge.timeout)
        can_judge = capabilities_of(agent).opens_conversations
        if not can_judge and provider != "agent":
            raise GoalwardError(self.no_chat_model() if self._has_chat else NO_CHAT_HERE)
        if not can_judge or provider == "editor":
            lacking = (
                "The chat agent cannot judge"
                if provider == "agent"
                else "There is no editor's model to judge"
            )
            raise GoalwardError(f"{lacking} here. Choose another auxiliary.goal_judge.provider.")
        from goalward.models.agent import AgentModel

        def make(setup: AgentSetup, listener: AgentListener) -> Agent:
            return self.make_agent(agent, replace(setup, model=agent_model), listener)

        return AgentModel(make, goal_id, env, settings.judge.timeout)

    def secrets(self, settings: Settings) -> tuple[str, ...]:
        return secrets_of(settings.judge, self._stored_key())

    @property
    def _has_chat(self) -> bool:
        return self._editor is not None and self._editor.has_chat()

    def _key_advice(self, key: str | None) -> Remedy:
        """Where the key that is in use can be changed."""
        from goalward.models.endpoint import KEY_IN_VARIABLE

        if key and key == (self._stored_key() or "").strip():
            return Remedy("replace_key")
        return Remedy("give_key") if self.vscode_data and not key else KEY_IN_VARIABLE

    def _stored_key(self) -> str | None:
        return self._editor.judge_key() if self._editor else None
