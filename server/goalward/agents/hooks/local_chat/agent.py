"""One chat as a `ports.Agent`.

A prompt reaches the model through whichever hook comes first: the Stop hook that is being held, a message
that is submitted anyway, or a wake-up call. One background task at a time wakes the chat or follows it.
"""

import asyncio
import contextlib
from collections.abc import Coroutine
from typing import Any

from goalward.agents import WAITS_IN_CHAT
from goalward.agents.call_endings import CallEnding
from goalward.agents.hooks.chats import Chats
from goalward.agents.hooks.local_chat.request import ChatRequest, Message
from goalward.agents.hooks.local_chat.terminals import running_in
from goalward.agents.hooks.local_chat.transcript import Transcript
from goalward.agents.hooks.local_chat.turn import ChatTurn
from goalward.agents.hooks.local_chat.wake import Waker
from goalward.agents.hooks.local_chat.window import ChatWindow, RequestState
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import BackgroundProcess, ProcessId, ToolCall
from goalward.ports import Activity, AgentListener, AgentSetup
from goalward.processes.tree import alive

# How long the editor is given to start a request of its own: a message that the user has queued,
NEXT_MESSAGE_SECONDS = 2.0
# and its notice that a background terminal has ended, or the error of a failed model call.
NOTICE_SECONDS = 10.0
# Before a goal ends there is no second chance, so that wait is longer.
LAST_MESSAGE_SECONDS = 3.0
TRANSCRIPT_TRIES, TRANSCRIPT_SECONDS = 100, 0.05
CANCEL_SECONDS = 10.0

CANCELLED = "The user has stopped this work. Call no more tools."


class ChatAgent:
    def __init__(
        self, window: ChatWindow, chats: Chats["ChatAgent"], setup: AgentSetup, listener: AgentListener
    ) -> None:
        self.conversation = setup.conversation
        self.folder = setup.folder
        self.waker = Waker(window, setup.goal_id)
        self.turn: ChatTurn | None = None
        self._window = window
        self._chats = chats
        self._listener = listener
        self._request: ChatRequest | None = None
        self._held_stop: asyncio.Future[str | None] | None = None
        self._task: asyncio.Task[None] | None = None
        self._cancelling = False
        self._commands: set[str] = set()
        self._jobs_since_turn: set[ProcessId] = set()
        chats.agents.append(self)

    async def connect(self) -> None:
        if obstacle := await self._window.obstacle():
            raise GoalwardError(obstacle)

    async def prompt(self, text: str) -> None:
        turn = self.turn = self.turn or ChatTurn()
        turn.instructions = text
        request = self._request
        if self._held_stop and request and request.has_room(self._window.request_limit):
            turn.transcript = Transcript(request.message.transcript)
            self._answer_stop(text)
            return
        turn.pending = True
        delay = self._delay_before_waking()
        await self.release()
        self._chats.changed()
        if not self._request:
            self._run(self._wake(delay))

    async def release(self) -> None:
        if self._held_stop:
            self._answer_stop(None)
            self._forget_request()

    async def cancel(self) -> None:
        turn, self.turn = self.turn, None
        message = self._request.message if self._request else None
        await self.release()
        self._forget_request()
        if turn:
            if message and message.conversation not in self._chats.occupied:
                await self._end_request(message)
            self._listener.turn_ended(turn.attempt(RequestState("cancelled")))

    async def _end_request(self, message: Message) -> None:
        """The request runs on until the editor has ended it, and may be approving its own tool calls."""
        self._cancelling = True
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(CANCEL_SECONDS):
                    await self._window.cancel(message.conversation, message.text)
        finally:
            self._cancelling = False

    async def user_is_next(self) -> bool:
        """The editor hides its queue, and sends from it only once the request has ended."""
        if self._held_stop:
            await self.release()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._chats.until(lambda: self.turn is not None), LAST_MESSAGE_SECONDS)
        return self.turn is not None

    async def processes(self) -> list[BackgroundProcess]:
        if not self._commands:
            return []
        running = await asyncio.to_thread(running_in, await self._window.terminals(), tuple(self._commands))
        self._jobs_since_turn.update(each.process for each in running)
        return running

    async def close(self) -> None:
        await self.release()
        self._forget_request()
        if self in self._chats.agents:
            self._chats.agents.remove(self)
        self._chats.changed()

    def accepts_call(self, ref: str, conversation: str) -> bool:
        """Whether this wake-up call may go on in that chat. The first one binds the goal to its chat."""
        if self.conversation not in (None, conversation):
            self.waker.strayed(ref)
            return False
        if self.turn and self.conversation is None:
            self.conversation = conversation
            self._listener.conversation_opened(conversation)
        return self.turn is not None

    def carry(self, message: Message) -> str | None:
        """A request begins in the running turn. Returns the instructions that go with its message."""
        assert self.turn
        self.turn.pending = False
        self.turn.transcript = self.turn.transcript or Transcript(message.transcript)
        self._set_needs_user(None)
        sent = self.waker.arrived(message.ref) if message.ref else None
        self._request = ChatRequest(message, sent, rounds=-len(self.turn.rounds))
        self._run(self._follow(self._request))
        return self.turn.instructions

    async def message_submitted(self, message: Message) -> str | None:
        """The user or the editor has written to the chat. Returns the instructions that go along."""
        await self.catch_up()
        self._answer_stop(None)
        self.turn = self.turn or ChatTurn()
        self.carry(message)
        self._chats.changed()
        await self._listener.turn_started("agent" if message.from_editor else "user", message.text)
        if not self.turn:
            return None
        self.turn.pending = False  # a prompt may have come meanwhile
        return self.turn.instructions

    async def tool_called(
        self, call_id: str, call: ToolCall, ending: CallEnding, delegated: str | None
    ) -> str | None:
        """Returns why the call is denied, if it is."""
        self.waker.heard = True
        await self.catch_up()
        if self._cancelling and not self.turn:
            return CANCELLED
        self._set_needs_user(None)
        self._listener.activity(Activity("tool", call.title))
        if denial := self._listener.boundary_denial(call):
            return denial
        if call.command:
            self._commands.add(call.command)
        if self.turn:
            self.turn.calls.append((call_id, call, ending))
            if delegated:
                self.turn.delegated.add(delegated.strip())
        return None

    async def stopping(self, message: Message) -> str | None:
        """The agent is about to stop. Held through the assessment; returns the next prompt, if any."""
        turn = self.turn
        if turn and turn.pending:
            return self.carry(self._request.message if self._request else message)
        await self._settle()
        request = self._request
        if not turn or turn is not self.turn or not request:
            return None
        if turn.model_failed:
            self._run(self._await_error(request))
            return None
        request.turns += 1
        request.rounds += len(turn.rounds)
        held = self._held_stop = asyncio.Future[str | None]()
        self._end_turn(RequestState("finished"))
        try:
            return await held
        except asyncio.CancelledError:
            if self._held_stop is held:
                self._request_ended(RequestState("cancelled"))
            raise

    async def catch_up(self) -> None:
        if self.turn and self.turn.transcript:
            for text in await self.turn.transcript.read():
                self._listener.activity(Activity("message", text + "\n"))

    async def _settle(self) -> None:
        for _ in range(TRANSCRIPT_TRIES):
            await self.catch_up()
            if not (self.turn and self.turn.transcript) or self.turn.transcript.settled:
                return
            await asyncio.sleep(TRANSCRIPT_SECONDS)

    def _delay_before_waking(self) -> float:
        if not self._held_stop and not all(map(alive, self._jobs_since_turn)):
            return NOTICE_SECONDS
        return NEXT_MESSAGE_SECONDS if self._held_stop else 0

    async def _wake(self, delay: float) -> None:
        await self._chats.until(lambda: self.conversation not in self._chats.occupied)
        await asyncio.sleep(delay)
        if not await self._window.may_take_focus(ask=False):
            self._set_needs_user(WAITS_IN_CHAT)
            await self._window.may_take_focus(ask=True)
            self._set_needs_user(None)
        state = await self.waker.call(self.conversation) or await self.waker.call(self.conversation)
        if state is None:  # the editor opens another chat in place of one that was deleted
            self.conversation = None
            state = await self.waker.call(None)
        self._request_ended(state or RequestState("failed", "The goal's chat could not be reached."))

    async def _follow(self, request: ChatRequest) -> None:
        state = await request.ending(self._window, self._seen)
        await asyncio.sleep(NEXT_MESSAGE_SECONDS)  # a request also ends to make way for the user's message
        self._request_ended(state)

    async def _await_error(self, request: ChatRequest) -> None:
        """The error's text is known only once the Stop hook has returned."""
        try:
            state = await asyncio.wait_for(request.ending(self._window, self._seen), NOTICE_SECONDS)
        except TimeoutError:
            state = RequestState("finished")
        self._request_ended(state)

    def _seen(self, state: RequestState) -> None:
        self._set_needs_user(WAITS_IN_CHAT if state.kind == "waiting" else None)

    def _set_needs_user(self, reason: str | None) -> None:
        if self.turn and self.turn.needs_user != bool(reason):
            self.turn.needs_user = bool(reason)
            self._listener.needs_user(reason)

    def _request_ended(self, state: RequestState) -> None:
        self._answer_stop(None)
        self._forget_request()
        if state.kind == "cancelled":
            self._listener.stopped_by_user()
        self._end_turn(state)

    def _end_turn(self, state: RequestState) -> None:
        self._set_needs_user(None)
        self._jobs_since_turn.clear()
        turn, self.turn = self.turn, None
        if turn:
            self._listener.turn_ended(turn.attempt(state))

    def _answer_stop(self, text: str | None) -> None:
        held, self._held_stop = self._held_stop, None
        if held and not held.done():
            held.set_result(text)

    def _forget_request(self) -> None:
        self._request = None
        if self._task:
            self._task.cancel()

    def _run(self, work: Coroutine[Any, Any, None]) -> None:
        if self._task:
            self._task.cancel()
        self._task = asyncio.create_task(work)
