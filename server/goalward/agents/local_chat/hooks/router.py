"""Answers each hook: a command goes to the app, a goal's chat to its agent, and the rest is left alone."""

import asyncio
import contextlib
from pathlib import Path
from typing import Any, Protocol

from goalward.agents.local_chat.chats import Chats
from goalward.agents.local_chat.hooks import events
from goalward.agents.local_chat.hooks.events import Output
from goalward.agents.local_chat.request import Message
from goalward.app import App
from goalward.commands.chat import read_chat
from goalward.commands.request import Request
from goalward.goal.errors import GoalwardError
from goalward.goal.state import CHAT_AGENT, Active, Blocked, Goal

STALE_CALL = "This message from Goalward is out of date, or was meant for another chat."
ANSWERED = "Goalward has handled this command."
CARRY_ON = "Goalward has handled the user's command. Carry on with the work that it interrupted."
NOT_FOR_AGENTS = "Only the user may run Goalward's commands."


class User(Protocol):
    def folders(self) -> list[Path]: ...

    async def choose_folder(self) -> Path:
        """Raises GoalwardError if there is none."""

    def show_answer(self, request: Request, text: str) -> None: ...

    def show_refusal(self, text: str) -> None: ...


class HookRouter:
    def __init__(self, app: App, chats: Chats, user: User) -> None:
        self._app = app
        self._chats = chats
        self._user = user

    async def answer(self, event: dict[str, Any]) -> Output:
        message = events.read_message(event)
        agent = self._chats.agent_in(message.conversation)
        match event:
            case {"hook_event_name": "UserPromptSubmit"}:
                return await self._submitted(message)
            case {"hook_event_name": "PreToolUse", "tool_name": str(name), "tool_input": given} if agent:
                if events.runs_goal_command(name, given):
                    return events.deny_tool(NOT_FOR_AGENTS)
                call = events.read_tool_call(name, given)
                return events.deny_tool(await agent.tool_called(call, events.subagent_prompt(name, given)))
            case {"hook_event_name": "Stop"} if agent:
                return events.continue_with(await agent.stopping(message))
        return {}

    def goal_in(self, conversation: str) -> Goal | None:
        goals = (self._app.current(folder) for folder in self._user.folders())
        return next((goal for goal in goals if goal and _runs_in(goal, conversation)), None)

    async def _submitted(self, message: Message) -> Output:
        if message.ref:
            sender = self._chats.sender_of(message.ref)
            if sender and sender.accepts_call(message.ref, message.conversation):
                return events.with_context(sender.carry(message))
            return events.block_message(STALE_CALL)
        agent = self._chats.agent_in(message.conversation)
        if agent and agent.turn and message.text.strip() in agent.turn.delegated:
            return {}
        try:
            if command := read_chat(message.text):
                return await self._command(message, *command)
        except GoalwardError as error:
            self._user.show_refusal(str(error))
            return await self._after_command(message, CARRY_ON) or events.block_message(ANSWERED)
        if agent:
            return events.with_context(await agent.message_submitted(message))
        goal = self.goal_in(message.conversation)
        if goal and isinstance(goal.status, Blocked) and not message.from_editor:
            return await self._reply_to_blocked(message, Path(goal.folder))
        return {}

    async def _command(self, message: Message, name: str, text: str) -> Output:
        goal = self.goal_in(message.conversation)
        folder = Path(goal.folder) if goal else await self._user.choose_folder()
        request = Request(name, text, folder, message.conversation)
        with self._chats.occupying(message.conversation):
            reply = await self._app.execute(request)
            self._user.show_answer(request, reply.text)
            carried = None if name == "stop" else await self._after_command(message, CARRY_ON)
            return carried or events.block_message(ANSWERED)

    async def _reply_to_blocked(self, message: Message, folder: Path) -> Output:
        with self._chats.occupying(message.conversation):
            try:
                await self._app.execute(Request("say", message.text, folder, message.conversation))
            except GoalwardError as error:
                self._user.show_refusal(str(error))
            return await self._after_command(message) or {}

    async def _after_command(self, message: Message, *notes: str) -> Output | None:
        """Let the message through if there is a turn for it to begin, or one that it broke into."""
        conversation = message.conversation
        await self._await_turn(conversation)
        agent = self._chats.agent_in(conversation)
        if not (agent and agent.turn):
            return None
        if agent.turn.pending:
            return events.with_context(agent.carry(message))
        await agent.catch_up()
        if agent.turn and not agent.turn.rounds and not self._active_goal_in(conversation):
            await agent.cancel()  # the command waited out an assessment, and the next turn has not begun
        if not agent.turn:
            return None
        return events.with_context("\n\n".join(filter(None, (*notes, agent.carry(message)))))

    async def _await_turn(self, conversation: str) -> None:
        def decided() -> bool:
            agent = self._chats.agent_in(conversation)
            return bool(agent and agent.turn) or not self._active_goal_in(conversation)

        try:
            await self._chats.until(decided)
        except asyncio.CancelledError:  # the chat's stop button
            if goal := self._active_goal_in(conversation):
                with contextlib.suppress(GoalwardError):
                    await self._app.execute(Request("stop", "", Path(goal.folder), conversation))
            raise

    def _active_goal_in(self, conversation: str) -> Goal | None:
        goal = self.goal_in(conversation)
        return goal if goal and isinstance(goal.status, Active) else None


def _runs_in(goal: Goal, conversation: str) -> bool:
    return goal.agent == CHAT_AGENT and goal.conversation == conversation
