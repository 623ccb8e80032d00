"""What only VS Code has: its chats, its models, its tools and its secret storage."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from goalward.app import App
from goalward.commands.request import Request, RunOptions
from goalward.commands.task_work import chat_of
from goalward.goal.capabilities import AGENT_HOST, LOCAL_CHAT
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.lsp.client import Client
from goalward.lsp.folders import Folders
from goalward.lsp.vscode.changes import Changes
from goalward.lsp.vscode.inputs import serve_inputs
from goalward.lsp.vscode.local_chat import LocalChat
from goalward.lsp.vscode.reload import note_interruption, was_reloaded
from goalward.lsp.vscode.window import PREFIX, VsCodeWindow
from goalward.models.editor import EditorModel
from goalward.ownership.locks import FolderLock
from goalward.ports import Agent, AgentListener, AgentSetup, Model

HANDOVER_TRIES, HANDOVER_SECONDS = 100, 0.1


class VsCodeBridge:
    """`options` has two folders, and the facts that `goalward/vscode/options` sends again on a change."""

    _app: App
    _local: LocalChat

    def __init__(self, client: Client, folders: Folders, options: Mapping[str, Any]) -> None:
        self.window = VsCodeWindow(client, folders, self._objective_of)
        self._client = client
        self._folders = folders
        self._hook_folder = Path(options["hookFolder"])
        self._user_data = Path(options.get("userData") or self._hook_folder)
        self._closing = False
        self._chat_shown: dict[Path, tuple[str, str]] = {}  # a goal's id and its chat
        self._use_options(options)

    def start(self, app: App) -> None:
        self._app = app
        app.vscode_data = self._user_data
        self._local = LocalChat(app, self.window, self._hook_folder)
        self._client.on(PREFIX + "options", self._use_options)
        self._client.on(PREFIX + "tool", self._call_tool)
        changes = Changes(app, self._folders)
        self._client.on(PREFIX + "versions", changes.versions)
        self._client.on(PREFIX + "changed", changes.paths)
        self._client.on(PREFIX + "chats", self._chats)
        self._client.on(PREFIX + "chat", self._chat)
        self._client.on(PREFIX + "chatAgents", self._chat_agents)
        self._client.spawn(self._local.open())
        serve_inputs(self._client, self._folders)

    def closing(self) -> None:
        self._closing = True
        for folder in filter(self._app.runs_here, self._folders):
            if goal := self._app.current(folder):
                note_interruption(self._app.store.state, goal)

    async def close(self) -> None:
        self._local.close()

    def goal_changed(self, folder: Path, goal: Goal | None) -> None:
        self._local.goal_changed(folder, goal)
        self._follow_chat(folder, goal)
        if goal and not self._closing and was_reloaded(self._app.store.state, goal):
            self._client.spawn(self._carry_on(folder, goal))

    def chat_agent(self, setup: AgentSetup, listener: AgentListener) -> Agent:
        return self._local.agent(setup, listener)

    def model(self, timeout: float) -> Model | None:
        if not self._has_model:
            return None
        # Ask for access to the model now, since the user may have left by the first verdict.
        self._client.notify(PREFIX + "modelWanted", {})
        return EditorModel(self.window.complete, timeout)

    def judge_key(self) -> str | None:
        return self._judge_key

    def _follow_chat(self, folder: Path, goal: Goal | None) -> None:
        """Has the chat panel follow a goal of this window when it moves to a new chat."""
        chat = goal and chat_of(goal)
        if not (goal and chat and folder in self._folders):
            return
        before, self._chat_shown[folder] = self._chat_shown.get(folder), (goal.id, chat)
        if before and before[0] == goal.id and before[1] != chat:
            self._client.spawn(self._tell_of_move(folder, chat))

    async def _tell_of_move(self, folder: Path, chat: str) -> None:
        await self._until_it_opens(chat)
        if self._chat_shown[folder][1] == chat:
            self._client.notify(PREFIX + "moved", {"chat": chat})

    async def _until_it_opens(self, chat: str) -> None:
        from goalward.agents.ahp.watcher import until_listed

        await until_listed(self._app.host_finder(), chat)

    def _use_options(self, options: Mapping[str, Any]) -> None:
        self._judge_key: str | None = options["judgeKey"]
        self._has_model: bool = options["hasModel"]
        self.has_local_chat: bool = options.get("hasLocalChat", True)
        self.window.request_limit = options["requestLimit"]

    def _objective_of(self, goal_id: str) -> str:
        goal = self._app.goal(goal_id)
        return goal.spec.objective if goal else ""

    async def _carry_on(self, folder: Path, goal: Goal) -> None:
        for _ in range(HANDOVER_TRIES):  # or the command would be forwarded to the server that is ending
            if FolderLock(self._app.store.state, folder).is_free():
                break
            await asyncio.sleep(HANDOVER_SECONDS)
        now = self._app.current(folder)
        if now and (now.id, now.status) == (goal.id, goal.status):
            try:
                await self._app.execute(Request("resume", "", folder, options=RunOptions(unasked=True)))
            except GoalwardError as error:
                self.window.show_refusal(error)

    async def _chats(self, params: dict[str, Any]) -> list[dict[str, Any]]:
        from goalward.agents.ahp.watcher import idle_chats

        return await idle_chats(self._app.host_finder(), self._folders.named(params["folder"]))

    async def _chat(self, params: dict[str, Any]) -> str | None:
        """The session on the Agent Host that the folder's goal, or its `task`, works in."""
        goal = self._app.current(self._folders.named(params["folder"]))
        chat = chat_of(goal, params.get("task")) if goal else None
        if chat:
            await self._until_it_opens(chat)
        return chat

    def _chat_agents(self, _: object) -> list[str]:
        """The editor's own agents that this window has."""
        finder = self._app.host_finder()
        return [AGENT_HOST] * bool(finder.setting or finder.reachable()) + [LOCAL_CHAT] * self.has_local_chat

    async def _call_tool(self, params: dict[str, Any]) -> dict[str, Any]:
        conversation = params["conversation"]
        goals = filter(None, map(self._app.current, self._folders))
        goal = next((goal for goal in goals if conversation and goal.conversation == conversation), None)
        if goal is None:
            raise GoalwardError("This chat has no goal.")
        return await self._app.call_tool(Path(goal.folder), params["name"], params["input"], conversation)
