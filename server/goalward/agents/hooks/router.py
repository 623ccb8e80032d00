"""Answers each hook: a command goes to the app, a goal's chat to its agent, and the rest is left alone."""

import asyncio
import contextlib
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

from goalward.agents.hooks.chats import Chats
from goalward.agents.hooks.local_chat import events
from goalward.agents.hooks.local_chat.agent import ChatAgent
from goalward.agents.hooks.local_chat.events import Output
from goalward.agents.hooks.local_chat.request import Message
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Active, Blocked, Goal

STALE_CALL = "This message from Goalward is out of date, or was meant for another chat."
ANSWERED = "Goalward has handled this command."
CARRY_ON = "Goalward has handled the user's command. Carry on with the work that it interrupted."
HANDLED = "Goalward has handled the command in this message. The rest of it is for you."
NOT_FOR_AGENTS = "Only the user may run Goalward's commands."


Command = tuple[str, str]  # its name and its text


class Goals(Protocol):
    """The window's goals. Whatever is refused raises GoalwardError."""

    def goal_in(self, conversation: str) -> Goal | None: ...

    def read(self, message: str, *, in_goal: bool) -> tuple[list[Command], str]:
        """The commands in a message, and what is left of it for the agent."""

    async def execute(self, conversation: str, name: str, text: str, *, quietly: bool = False) -> None:
        """Shows the answer, unless `quietly`."""

    def attached(self, goal: Goal) -> AbstractAsyncContextManager[None]:
        """Inside, a goal that is not running has its agent."""

    def show_refusal(self, error: GoalwardError) -> None: ...


class HookRouter:
    def __init__(self, goals: Goals, chats: Chats[ChatAgent]) -> None:
        self._goals = goals
        self._chats = chats

    async def answer(self, event: dict[str, Any]) -> Output:
        message = events.read_message(event)
        agent = self._chats.agent_in(message.conversation)
        match event:
            case {"hook_event_name": "UserPromptSubmit"}:
                return await self._submitted(message)
            case {"hook_event_name": "PreToolUse", "tool_name": str(name), "tool_input": given} if agent:
                if events.runs_goal_command(name, given):
                    return events.deny_tool(NOT_FOR_AGENTS)
                call, ending = events.read_tool_call(name, given), events.awaited_ending(name)
                delegated = events.subagent_prompt(name, given)
                return events.deny_tool(
                    await agent.tool_called(events.call_id(event), call, ending, delegated)
                )
            case {"hook_event_name": "PostToolUse", "tool_response": str(output)} if agent and agent.turn:
                agent.turn.call_answered(events.call_id(event), output)
            case {"hook_event_name": "Stop"} if agent:
                return events.continue_with(await agent.stopping(message))
        return {}

    async def _submitted(self, message: Message) -> Output:
        if message.ref:
            sender = self._chats.sender_of(message.ref)
            if sender and sender.accepts_call(message.ref, message.conversation):
                return events.with_context(sender.carry(message))
            return events.block_message(STALE_CALL)
        agent = self._chats.agent_in(message.conversation)
        if agent and agent.turn and message.text.strip() in agent.turn.delegated:
            return {}
        if message.from_editor:  # it quotes a terminal, whose lines are no commands
            return await self._for_the_agent(message)
        goal = self._goals.goal_in(message.conversation)
        try:
            commands, rest = self._goals.read(message.text, in_goal=bool(goal and goal.running))
        except GoalwardError as error:
            self._goals.show_refusal(error)
            return await self._after_command(message, CARRY_ON) or events.block_message(ANSWERED)
        if not commands:
            return await self._for_the_agent(message)
        with self._chats.occupying(message.conversation):
            for name, text in commands:
                await self._execute(message, name, text)
            if rest:
                return await self._for_the_agent(message, HANDLED)
            stopped = any(name == "stop" for name, _ in commands)
            carried = None if stopped else await self._after_command(message, CARRY_ON)
            return carried or events.block_message(ANSWERED)

    async def _for_the_agent(self, message: Message, *notes: str) -> Output:
        conversation = message.conversation
        goal, instructions = self._goals.goal_in(conversation), None
        if goal and goal.running and (agent := self._chats.agent_in(conversation)):
            instructions = await agent.message_submitted(message)
        elif goal and isinstance(goal.status, Blocked) and not message.from_editor:
            with self._chats.occupying(conversation):
                await self._execute(message, "say", message.text, quietly=True)
                return await self._after_command(message) or {}
        elif goal and not goal.finished:
            with contextlib.suppress(
                GoalwardError
            ):  # the message is the user's, and goes through all the same
                async with self._goals.attached(goal):
                    if agent := self._chats.agent_in(conversation):
                        await agent.message_submitted(message)
        return events.with_context("\n\n".join(filter(None, (*notes, instructions))))

    async def _execute(self, message: Message, name: str, text: str, *, quietly: bool = False) -> None:
        try:
            await self._goals.execute(message.conversation, name, text, quietly=quietly)
        except GoalwardError as error:
            self._goals.show_refusal(error)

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
            if self._active_goal_in(conversation):
                with contextlib.suppress(GoalwardError):
                    await self._goals.execute(conversation, "stop", "", quietly=True)
            raise

    def _active_goal_in(self, conversation: str) -> Goal | None:
        goal = self._goals.goal_in(conversation)
        return goal if goal and isinstance(goal.status, Active) else None
