"""Answers each hook: a command goes to the app, a goal's chat to its agent, and the rest is left alone."""

import asyncio
import contextlib
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from goalward.agents.fields import Json
from goalward.agents.hooks.agent import HookAgent
from goalward.agents.hooks.chats import Chats
from goalward.agents.hooks.dialect import Dialect, Output, block_message, deny_tool, specific
from goalward.agents.hooks.request import Message
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Active, Blocked, Goal

STALE_CALL = "This message from Goalward is out of date, or was meant for another chat."
ANSWERED = "Goalward has handled this command."
CARRY_ON = "Goalward has handled the user's command. Carry on with the work that it interrupted."
HANDLED = "Goalward has handled the command in this message. The rest of it is for you."
NOT_FOR_AGENTS = "Only the user may run Goalward's commands."
CANCELLED = "The user has stopped this work. Call no more tools."

Command = tuple[str, str]  # its name and its text


class Goals(Protocol):
    """Those that the hooks can reach. Whatever is refused raises GoalwardError."""

    def goal_in(self, conversation: str) -> Goal | None: ...

    def read(self, message: str, *, in_goal: bool) -> tuple[list[Command], str]:
        """The commands in a message, and what is left of it for the agent."""

    async def execute(self, conversation: str, name: str, text: str, *, quietly: bool = False) -> None:
        """Shows the answer, unless `quietly`."""

    def attached(self, goal: Goal) -> AbstractAsyncContextManager[None]:
        """Inside, a goal that is not running has its agent."""

    def show_refusal(self, error: GoalwardError) -> None: ...


class HookRouter:
    def __init__(self, goals: Goals, chats: Chats[HookAgent], dialect: Dialect) -> None:
        self._goals = goals
        self._chats = chats
        self._dialect = dialect

    async def answer(self, event: Json, message: Message | None = None) -> Output:
        """`message` is the event's, where the caller knows more about it than the dialect."""
        if (message := message or self._dialect.read_message(event)) is None:
            return {}
        agent, name = self._chats.agent_in(message.conversation), event.get("hook_event_name")
        match name:
            case "UserPromptSubmit" | "UserPromptExpansion":
                self._chats.halted.discard(message.conversation)
                result = await self._submitted(message)
                if isinstance(result, dict):
                    return result
                return specific(name, additionalContext=result) if result else {}
            case "PreToolUse" if message.conversation in self._chats.halted:
                return self._dialect.halt(CANCELLED)
            case "PreToolUse" if agent:
                call = self._dialect.read_call(event)
                denial = NOT_FOR_AGENTS if call.forges_command else await agent.tool_called(call)
                return deny_tool(denial) if denial else {}
            case "PostToolUse" | "PostToolUseFailure" if agent:
                if ended := agent.call(self._dialect.call_id(event)):
                    self._dialect.read_ending(event, ended)
                    agent.call_ended(ended)
            case "Stop":
                self._chats.halted.discard(message.conversation)
                if agent and (prompt := await agent.stopping(message)):
                    return self._dialect.continue_with(prompt)
        return {}

    async def _submitted(self, message: Message) -> Output | str | None:
        """What keeps the message from the model, or else the text that goes along with it."""
        if message.ref:
            sender = self._chats.sender_of(message.ref)
            if sender and sender.accepts_call(message.ref, message.conversation):
                return sender.carry(message)
            return block_message(STALE_CALL)
        agent = self._chats.agent_in(message.conversation)
        calls = agent.turn.calls if agent and agent.turn else []
        if any(call.delegated == message.text.strip() for call in calls):
            return None
        if not message.may_command:
            return await self._for_the_agent(message)
        goal = self._goals.goal_in(message.conversation)
        try:
            commands, rest = self._goals.read(message.text, in_goal=bool(goal and goal.running))
        except GoalwardError as error:
            self._goals.show_refusal(error)
            return await self._after_command(message, CARRY_ON) or block_message(ANSWERED)
        if not commands:
            return await self._for_the_agent(message)
        with self._chats.occupying(message.conversation):
            for name, text in commands:
                await self._execute(message, name, text)
            if rest:
                return await self._for_the_agent(message, HANDLED)
            stopped = any(name == "stop" for name, _ in commands)
            carried = None if stopped else await self._after_command(message, CARRY_ON)
            return carried or block_message(ANSWERED)

    async def _for_the_agent(self, message: Message, *notes: str) -> str | None:
        conversation = message.conversation
        goal, instructions = self._goals.goal_in(conversation), None
        if goal and goal.running and (agent := self._chats.agent_in(conversation)):
            instructions = await agent.message_submitted(message)
        elif goal and isinstance(goal.status, Blocked) and not message.automatic:
            with self._chats.occupying(conversation):
                await self._execute(message, "say", message.text, quietly=True)
                return await self._after_command(message)
        elif goal and not goal.finished:
            # The message is the user's, and goes through all the same.
            with contextlib.suppress(GoalwardError):
                async with self._goals.attached(goal):
                    if agent := self._chats.agent_in(conversation):
                        await agent.message_submitted(message)
        return "\n\n".join(filter(None, (*notes, instructions)))

    async def _execute(self, message: Message, name: str, text: str, *, quietly: bool = False) -> None:
        try:
            await self._goals.execute(message.conversation, name, text, quietly=quietly)
        except GoalwardError as error:
            self._goals.show_refusal(error)

    async def _after_command(self, message: Message, *notes: str) -> str | None:
        """Let the message through if there is a turn for it to begin, or one that it broke into."""
        conversation = message.conversation
        await self._await_turn(conversation)
        agent = self._chats.agent_in(conversation)
        if not (agent and agent.turn):
            return None
        await agent.catch_up()
        unbegun = agent.turn and (agent.turn.pending or not agent.has_worked())
        if unbegun and not self._active_goal_in(conversation):
            await agent.cancel()  # the command waited out an assessment, and the next turn has not begun
        if not agent.turn or agent.is_at_rest():
            return None
        if agent.turn.pending:
            return agent.carry(message)
        return "\n\n".join(filter(None, (*notes, agent.carry(message))))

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
