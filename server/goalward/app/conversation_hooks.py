"""Answers the hooks of one conversation in Claude Code or Codex, and says there what the user should know."""

import asyncio
import contextlib
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from goalward.agents.fields import Json, text
from goalward.agents.hooks.agent import HookAgent
from goalward.agents.hooks.chats import Chats
from goalward.agents.hooks.dialect import Output, block_message, specific
from goalward.agents.hooks.plugin.agent import PluginAgent
from goalward.agents.hooks.plugin.clients import client_of
from goalward.agents.hooks.plugin.conversation import Conversation
from goalward.agents.hooks.plugin.install import TEST
from goalward.agents.hooks.plugin.shells import is_agents
from goalward.agents.hooks.request import Message
from goalward.agents.hooks.router import NOT_FOR_AGENTS, Command, HookRouter
from goalward.app.app import App, Observer
from goalward.commands import arguments
from goalward.commands.chat import read_chat
from goalward.commands.request import Request, RunOptions
from goalward.config.home import Home
from goalward.goal.capabilities import PLUGIN
from goalward.goal.errors import GoalwardError
from goalward.goal.prompts import restate
from goalward.goal.records import replace
from goalward.goal.state import Active, Goal, Waiting
from goalward.goal.text import cut
from goalward.ownership.current import nearest_folder
from goalward.ownership.locks import FolderLock
from goalward.ports import Agent, AgentListener, AgentSetup
from goalward.views.conversation_lines import outcome_line, question_line, worded
from goalward.views.escape import terminal

MESSAGES = ("UserPromptSubmit", "UserPromptExpansion")
MOST_SHOWN_CHARS = 9000
LET_GO_TRIES, LET_GO_SECONDS = 300, 0.05


class ConversationApp(App):
    is_detached = True

    def __init__(self, home: Home, observer: Observer, place: Conversation) -> None:
        super().__init__(home, observer)
        self.place = place
        self.chats = Chats[HookAgent]()
        self.agent_name = f"{PLUGIN}:{place.client.name}"
        self._messages = 0

    @property
    def workspace(self) -> Path:
        return Path(self.place.record.workspace)

    @property
    def agent(self) -> PluginAgent | None:
        agent = self.chats.agent_in(self.place.id)
        return agent if isinstance(agent, PluginAgent) else None

    @contextlib.contextmanager
    def hearing_a_message(self) -> Iterator[None]:
        """Only then can a goal move here, and it needs no waking."""
        self._messages += 1
        try:
            yield
        finally:
            self._messages -= 1

    def plugin_agent(self, agent: str, setup: AgentSetup, listener: AgentListener) -> Agent:
        reachable = self._messages or (setup.conversation == self.place.id and self.place.can_wake)
        if agent == self.agent_name and setup.folder == self.workspace and reachable:
            return PluginAgent(self.place, self.chats, setup, listener)
        return super().plugin_agent(agent, setup, listener)

    def client_program(self, agent: str) -> str:
        return self.place.program if client_of(agent) is self.place.client else super().client_program(agent)

    def note_goal(self, goal: Goal | None) -> None:
        """`goal` is the workspace's."""
        place = self.place
        place.goal = goal if goal and (goal.agent, goal.conversation) == (self.agent_name, place.id) else None
        unfinished = place.goal is not None and (place.goal.running or not place.goal.finished)
        place.mark(unfinished or bool(self.chats.halted))
        self.chats.changed()

    def look(self) -> None:
        """A goal that runs here reports its own changes."""
        if self.place.record.workspace:
            self.note_goal(self.place.goal if self.agent else self.current(self.workspace))


class ConversationHooks:
    def __init__(self, app: ConversationApp) -> None:
        self._app, self._place, self._client = app, app.place, app.place.client
        app.look()
        self._shown = set(self._notices(app.place.goal))

    async def answer(self, event: Json, hook_pid: int, project: str) -> Output:
        app, place, name = self._app, self._place, event.get("hook_event_name")
        message = self._client.read_message(event)
        if message is None:
            return {}
        if message.may_command and (test := message.text.split()[-1]).startswith(TEST) and "/" not in test:
            await asyncio.to_thread(Path(text(event, "cwd"), test).touch)
            return block_message("Goalward's hooks fire.")
        if not place.record.workspace or (message.may_command and place.goal is None):
            place.note(workspace=str(nearest_folder(app.store, _workspace(text(event, "cwd"), project))))
        app.look()
        if await self._is_forged(hook_pid, message):
            return block_message(NOT_FOR_AGENTS) if message.may_command else {}
        if name not in MESSAGES:
            return await self._noticed(event, message)
        await asyncio.to_thread(place.heard, event, hook_pid)
        await place.transcript.read()
        if not place.transcript.is_typed(message):
            if message.may_command:
                return block_message(f"{NOT_FOR_AGENTS} This one came from a queue, so type it again.")
            message = replace(message, automatic=True)
        with app.hearing_a_message():
            return await self._routed(event, message)

    @property
    def has_told(self) -> bool:
        """Whether the conversation has been shown why the goal is not working."""
        return self._standing() in ("", self._place.record.told)

    def left(self, how: str) -> None:
        self._place.note(process=None)
        self._app.chats.halted.clear()
        if agent := self._app.agent:
            agent.leave("interrupted", f"{how} {self._place.client.what_to_type}")

    def _standing(self) -> str:
        goal = self._place.goal
        if goal is None or isinstance(goal.status, Active):
            return ""
        until = goal.status.wait.until if isinstance(goal.status, Waiting) else ""
        return f"{goal.id} {goal.status.kind} {goal.status.reason} {until}"

    async def _is_forged(self, hook_pid: int, message: Message) -> bool:
        """The agent may have run the hook itself, or a second client in the goal's folder."""
        goal = self._app.current(self._app.workspace) if message.may_command else None
        conversations = {self._place.id, (goal and goal.conversation) or self._place.id}
        return any([await asyncio.to_thread(is_agents, each, hook_pid) for each in conversations])

    async def _noticed(self, event: Json, message: Message) -> Output:
        agent, name = self._app.agent, event.get("hook_event_name")
        if name == "SessionEnd":
            cleared = event.get("reason") == "clear"
            self.left(f"The conversation in {self._client.title} was {'cleared' if cleared else 'closed'}.")
        elif name == "SessionStart":  # after a compaction
            if agent and agent.turn and (goal := self._place.goal):
                return specific(name, additionalContext=agent.turn.instructions or restate(goal.spec))
        elif name == "Interrupt":
            self._place.note(escaped=True)
            self._app.chats.halted.clear()
        if agent:
            await agent.noticed(event, message)
        return await self._routed(event, message)

    async def _routed(self, event: Json, message: Message) -> Output:
        exchange, name = _Exchange(self._app), event.get("hook_event_name")
        output = await HookRouter(exchange, self._app.chats, self._client).answer(event, message)
        if name != "Stop" and not (name in MESSAGES and (message.may_command or message.ref)):
            return output
        self._app.look()
        goal, lines, news = self._place.goal, exchange.lines, ""
        blocked = name != "Stop" and output.get("decision") == "block"
        if goal and self._standing() and exchange.status != goal.status.kind:  # else the answer has said it
            is_due = not self.has_told or (blocked and message.ref)
            news = outcome_line(goal, self._client.command) if is_due else ""
        self._place.note(told=self._standing())
        turn = self._app.agent.turn if self._app.agent else None
        if (
            not blocked
            and turn
            and turn.instructions
            and (name == "Stop" or message.ref)
            and "hookSpecificOutput" in output
        ):
            lines.append(terminal(turn.instructions.partition("\n")[0]))
        notices = self._notices(goal)
        lines += (line for line in notices if line not in self._shown or (news and line.startswith("?")))
        self._shown = set(notices)
        said = cut("\n".join(dict.fromkeys(filter(None, (*lines, news)))), MOST_SHOWN_CHARS)
        return {**output, "reason" if blocked else "systemMessage": said} if said else output

    def _notices(self, goal: Goal | None) -> list[str]:
        if goal is None or goal.status.kind == "cleared":
            return []
        command = self._client.command
        notices = [f"! {worded([warning], command)}" for warning in goal.warnings]
        if self._place.transcript.has_own_goal:
            notices.append(
                f"! {self._client.title}'s own /goal is running too, and may keep the agent working after "
                "Goalward has stopped. End it with /goal clear."
            )
        return [*notices, *(question_line(question, command) for question in goal.questions)]


class _Exchange:
    """The `Goals` of one hook. It collects what that hook is to show."""

    def __init__(self, app: ConversationApp) -> None:
        self._app, self._command = app, app.place.client.command
        self.lines: list[str] = []
        self.status: str | None = None  # as the last answer had it

    def goal_in(self, conversation: str) -> Goal | None:
        return self._app.place.goal

    def read(self, message: str, *, in_goal: bool) -> tuple[list[Command], str]:
        command = read_chat(message)
        return ([command], "") if command else ([], message)

    async def execute(self, conversation: str, name: str, text: str, *, quietly: bool = False) -> None:
        app = self._app
        goal, agent = (
            app.current(app.workspace),
            app.agent_name if name in ("set", "draft", "doctor") else None,
        )
        if name == "resume" and goal and goal.agent != app.agent_name and not arguments.resume(text).agent:
            agent = None if isinstance(goal.status, Active) else app.agent_name
        moves_here = name == "replace" or (name == "resume" and goal and isinstance(goal.status, Waiting))
        if moves_here and goal and goal.running and not app.runs_here(app.workspace):
            await self._take_from_its_owner(name, conversation)
        options = RunOptions(agent=agent, typed_in_chat=True)
        request = Request(name, text, app.workspace, conversation, options=options)
        reply = await asyncio.shield(app.execute(request))  # Esc must not leave a command half done
        app.look()
        if not quietly:
            self.status = reply.status["status"]
            self.lines.append(worded(reply.lines, self._command).rstrip() or "The agent changed nothing.")
            if name == "status" and (goal := app.current(app.workspace)):
                self.lines += (question_line(question, self._command) for question in goal.questions)

    def attached(self, goal: Goal) -> AbstractAsyncContextManager[None]:
        return self._app.attached(Path(goal.folder))

    def show_refusal(self, error: GoalwardError) -> None:
        self.lines.append(worded([error.message], self._command))

    async def _take_from_its_owner(self, name: str, conversation: str) -> None:
        """No other process can reach this conversation."""
        app = self._app
        lock = FolderLock(app.store.state, app.workspace)
        if name == "replace" and not lock.file_for("offer").exists():
            return
        await app.execute(Request("stop", "", app.workspace, conversation))
        for _ in range(LET_GO_TRIES):
            if lock.is_free():
                return
            await asyncio.sleep(LET_GO_SECONDS)


def _workspace(current: str, project: str) -> Path:
    """The agent's `cd` moves the current folder, so the project counts, unless this is another checkout."""
    here = Path(current).resolve()
    top = Path(project).resolve() if project else here
    between = (folder for folder in (here, *here.parents) if top in folder.parents)
    return top if here.is_relative_to(top) and not any((each / ".git").exists() for each in between) else here
