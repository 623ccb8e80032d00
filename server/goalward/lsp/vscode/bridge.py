"""What only VS Code has: its chat agent with its hooks, its models, its tools and its secret storage."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from goalward.agents.local_chat.agent import ChatAgent
from goalward.agents.local_chat.chats import Chats
from goalward.agents.local_chat.hooks.gate import HookGate
from goalward.agents.local_chat.hooks.router import HookRouter
from goalward.app import App
from goalward.goal.errors import GoalwardError
from goalward.goal.state import CHAT_AGENT, Blocked, Goal
from goalward.lsp.client import Client
from goalward.lsp.folders import Folders
from goalward.lsp.vscode.window import PREFIX, VsCodeWindow
from goalward.models.editor import EditorModel
from goalward.ports import Agent, AgentListener, AgentSetup, Model


class VsCodeBridge:
    """`options` has `hookFolder`, and the facts that `goalward/vscode/options` sends again on a change."""

    _app: App
    _router: HookRouter

    def __init__(self, client: Client, folders: Folders, options: Mapping[str, Any]) -> None:
        self._client = client
        self._folders = folders
        self._goals: dict[Path, Goal] = {}
        self._chats = Chats()
        self._gate = HookGate(Path(options["hookFolder"]))
        self._window = VsCodeWindow(client, folders, self._objective_of)
        self._use_options(options)

    def start(self, app: App) -> None:
        self._app = app
        self._router = HookRouter(app, self._chats, self._window)
        self._client.on(PREFIX + "options", self._use_options)
        self._client.on(PREFIX + "tool", self._call_tool)
        self._client.on(PREFIX + "versions", self._versions)
        self._client.spawn(self._gate.open(app.link, self._router.answer))

    async def close(self) -> None:
        self._gate.close()

    def goal_changed(self, folder: Path, goal: Goal | None) -> None:
        if goal and goal.agent == CHAT_AGENT and (goal.running or isinstance(goal.status, Blocked)):
            self._goals[folder] = goal
        else:
            self._goals.pop(folder, None)
        self._gate.listen(bool(self._goals))
        self._chats.changed()

    def chat_agent(self, setup: AgentSetup, listener: AgentListener) -> Agent:
        return ChatAgent(self._window, self._chats, setup, listener)

    def model(self, timeout: float) -> Model | None:
        if not self._has_model:
            return None
        # The user is here now, and may not be by the first verdict.
        self._client.notify(PREFIX + "modelWanted", {})
        return EditorModel(self._window.complete, timeout)

    def judge_key(self) -> str | None:
        return self._judge_key

    def _use_options(self, options: Mapping[str, Any]) -> None:
        self._judge_key: str | None = options["judgeKey"]
        self._has_model: bool = options["hasModel"]
        self._window.request_limit = options["requestLimit"]

    def _objective_of(self, goal_id: str) -> str:
        return next((goal.spec.objective for goal in self._goals.values() if goal.id == goal_id), "")

    async def _call_tool(self, params: dict[str, Any]) -> dict[str, Any]:
        conversation = params["conversation"]
        goal = self._router.goal_in(conversation) if conversation else None
        if goal is None:
            raise GoalwardError("This chat has no goal.")
        return await self._app.call_tool(Path(goal.folder), params["name"], params["input"], conversation)

    async def _versions(self, params: dict[str, Any]) -> list[str | None]:
        folder = self._folders.named(params["folder"])
        versions = await self._app.file_versions(folder, params["turn"], params["path"])
        return [None if content is None else content.decode(errors="replace") for content in versions]
