"""Connects VS Code's Local chat agent, which is driven through hooks, to the app."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path

from goalward.agents.hooks.agent import HookAgent
from goalward.agents.hooks.chats import Chats
from goalward.agents.hooks.local_chat.agent import ChatAgent
from goalward.agents.hooks.local_chat.events import LocalDialect
from goalward.agents.hooks.local_chat.gate import HookGate
from goalward.agents.hooks.router import Command, HookRouter
from goalward.app import App
from goalward.commands.chat import read_message
from goalward.commands.request import Request, RunOptions
from goalward.goal.capabilities import LOCAL_CHAT
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.lsp.vscode.window import VsCodeWindow
from goalward.ports import Agent, AgentListener, AgentSetup


class LocalChat:
    """It is the hooks' `Goals`."""

    def __init__(self, app: App, window: VsCodeWindow, hook_folder: Path) -> None:
        self._app = app
        self._window = window
        self._goals: dict[Path, Goal] = {}
        self._chats = Chats[HookAgent]()
        self._gate = HookGate(hook_folder)

    async def open(self) -> None:
        await self._gate.open(self._app.link, HookRouter(self, self._chats, LocalDialect()).answer)

    def close(self) -> None:
        self._gate.close()

    def goal_changed(self, folder: Path, goal: Goal | None) -> None:
        if goal and _is_local(goal) and (goal.running or not goal.finished):
            self._goals[folder] = goal
        else:
            self._goals.pop(folder, None)
        open_folders = self._window.folders()
        chats = (goal.conversation for place, goal in self._goals.items() if place in open_folders)
        self._gate.listen(frozenset(filter(None, chats)))
        self._chats.changed()

    def agent(self, setup: AgentSetup, listener: AgentListener) -> Agent:
        return ChatAgent(self._window, self._chats, setup, listener)

    def goal_in(self, conversation: str) -> Goal | None:
        goals = filter(None, map(self._app.current, self._window.folders()))
        return next((goal for goal in goals if _is_local(goal) and goal.conversation == conversation), None)

    def read(self, message: str, *, in_goal: bool) -> tuple[list[Command], str]:
        return read_message(message, in_goal=in_goal)

    async def execute(self, conversation: str, name: str, text: str, *, quietly: bool = False) -> None:
        goal = self.goal_in(conversation)
        folder = Path(goal.folder) if goal else await self._window.choose_folder()
        options = RunOptions(agent=LOCAL_CHAT, typed_in_chat=True)
        request = Request(name, text, folder, conversation, options=options)
        reply = await self._app.execute(request)
        if not quietly:
            self._window.show_answer(request, reply)

    def attached(self, goal: Goal) -> AbstractAsyncContextManager[None]:
        return self._app.attached(Path(goal.folder))

    def show_refusal(self, error: GoalwardError) -> None:
        self._window.show_refusal(error)


def _is_local(goal: Goal) -> bool:
    return goal.capabilities.adapter == "local_chat"
