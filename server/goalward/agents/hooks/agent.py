"""One chat as a `ports.Agent`.

A prompt reaches the model through whichever hook comes first: the Stop hook that is being held, a message
that is submitted anyway, or a wake-up call. One background task at a time wakes the chat or follows it.
"""

import asyncio
import contextlib
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from typing import Any

from goalward.agents.hooks.chats import Chats
from goalward.agents.hooks.request import Message, RequestState
from goalward.agents.hooks.turn import HookCall, HookTurn
from goalward.goal.evidence import Attempt
from goalward.ports import Activity, AgentListener, AgentSetup

# How long the client is given to start a request of its own, for a message that the user has queued.
NEXT_MESSAGE_SECONDS = 2.0
# Before a goal ends there is no second chance, so that wait is longer.
LAST_MESSAGE_SECONDS = 3.0
CANCEL_SECONDS = 10.0


class HookAgent(ABC):
    def __init__(self, chats: Chats["HookAgent"], setup: AgentSetup, listener: AgentListener) -> None:
        self.conversation = setup.conversation
        self.turn: HookTurn | None = None
        self._chats = chats
        self._listener = listener
        self._message: Message | None = None  # the latest in the request that is running
        self._held_stop: asyncio.Future[str | None] | None = None
        self._cancelled: HookTurn | None = None  # its calls may still end
        self._task: asyncio.Task[None] | None = None
        chats.agents.append(self)

    @abstractmethod
    def sent(self, ref: str) -> bool:
        """Whether that wake-up call is this agent's, and is still wanted."""

    @abstractmethod
    def has_worked(self) -> bool:
        """Whether the model has been called in this turn."""

    @abstractmethod
    async def catch_up(self) -> None:
        """Read what the transcript has gained."""

    @abstractmethod
    def _turn_begins(self, message: Message) -> None: ...

    @abstractmethod
    def _attempt(self, turn: HookTurn, state: RequestState) -> Attempt: ...

    @abstractmethod
    def _has_room(self) -> bool:
        """Whether another turn should run inside this request, rather than in a new one."""

    @abstractmethod
    async def _wake(self) -> RequestState:
        """Why the chat did not wake. If it does, this is cancelled."""

    @abstractmethod
    def _follow(self, message: Message) -> Coroutine[Any, Any, RequestState]:
        """A request has begun. The result is how it ended, if no hook tells."""

    @abstractmethod
    async def _settle(self) -> bool:
        """At the Stop hook. False if the turn has not ended after all, and something else will end it."""

    @abstractmethod
    async def _end_request(self, message: Message, turn: HookTurn) -> None:
        """Returns once the request can change nothing more."""

    async def prompt(self, text: str) -> None:
        turn = self.turn = self.turn or HookTurn()
        turn.instructions = text
        if self._held_stop and self._message and self._has_room():
            self._turn_begins(self._message)
            self._answer_stop(text)
            return
        turn.pending = True
        delay = self._delay_before_waking()
        self._let_stop()
        self._chats.changed()
        if not self._message:
            self._run(self._wake_when_free(delay))

    async def release(self) -> None:
        self._let_stop()

    async def cancel(self) -> None:
        turn, message, self.turn = self.turn, self._message, None
        self._let_stop()
        self._forget_request()
        if turn:
            if message:
                self._chats.halted.add(message.conversation)
            if message and message.conversation not in self._chats.occupied:
                self._cancelled = turn
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._end_request(message, turn), CANCEL_SECONDS)
            self._listener.turn_ended(self._attempt(turn, RequestState("cancelled")))

    async def user_is_next(self) -> bool:
        """A client sends from its queue only once the request has ended."""
        if self._held_stop and self._may_have_queued():
            self._let_stop()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._chats.until(lambda: self.turn is not None), LAST_MESSAGE_SECONDS)
        return self.turn is not None

    async def close(self) -> None:
        self._let_stop()
        self._forget_request()
        if self in self._chats.agents:
            self._chats.agents.remove(self)
        self._chats.changed()

    def is_at_rest(self) -> bool:
        """Whether the model has stopped, although its turn goes on."""
        return False

    def accepts_call(self, ref: str, conversation: str) -> bool:
        """Whether this wake-up call may go on in that chat."""
        return self.turn is not None

    def carry(self, message: Message) -> str | None:
        """A request begins in the running turn. Returns the instructions that go with its message."""
        assert self.turn
        if self.turn.pending:
            self._turn_begins(message)
        self.turn.pending, self._message = False, message
        self._chats.halted.discard(message.conversation)
        self._set_needs_user(None)
        self._run(self._follow(message))
        return self.turn.instructions

    async def message_submitted(self, message: Message) -> str | None:
        """The user or the client has written to the chat. Returns the instructions that go along."""
        await self.catch_up()
        self._answer_stop(None)
        self.turn = self.turn or HookTurn(pending=True)
        self.carry(message)
        self._chats.changed()
        await self._listener.turn_started("agent" if message.automatic else "user", message.text)
        if not self.turn:
            return None
        self.turn.pending = False  # a prompt may have come meanwhile
        return self.turn.instructions

    async def tool_called(self, call: HookCall) -> str | None:
        """Returns why the call is denied, if it is."""
        await self.catch_up()
        self._set_needs_user(None)
        self._listener.activity(Activity("tool", call.call.title))
        if denial := self._listener.boundary_denial(call.call):
            return denial
        if self.turn:
            self.turn.calls.append(call)
        return None

    def call(self, call_id: str) -> HookCall | None:
        """Some models use one id for every call, so it means the latest that has it."""
        turn = self.turn or self._cancelled
        return next((each for each in reversed(turn.calls) if each.id == call_id), None) if turn else None

    def call_ended(self, call: HookCall) -> None:
        self._set_needs_user(None)

    async def stopping(self, message: Message) -> str | None:
        """The agent is about to stop. Held through the assessment; returns the next prompt, if any."""
        turn = self.turn
        if turn and turn.pending:
            return self.carry(self._message or message)
        if not (turn and self._message and await self._settle() and turn is self.turn and self._message):
            return None
        held = self._held_stop = asyncio.Future[str | None]()
        self._end_turn(RequestState("finished"))
        try:
            return await held
        except asyncio.CancelledError:
            if self._held_stop is held:
                self.request_ended(RequestState("cancelled"))
            raise

    def request_ended(self, state: RequestState) -> None:
        self._answer_stop(None)
        self._forget_request()
        if state.kind == "cancelled":
            self._listener.stopped_by_user()
        self._end_turn(state)

    def _may_have_queued(self) -> bool:
        """Whether a message of the user's may be waiting for the request to end."""
        return True

    def _delay_before_waking(self) -> float:
        return NEXT_MESSAGE_SECONDS if self._held_stop else 0

    async def _wake_when_free(self, delay: float) -> RequestState:
        await self._chats.until(lambda: self.conversation not in self._chats.occupied)
        await asyncio.sleep(delay)
        return await self._wake()

    def _set_needs_user(self, reason: str | None) -> None:
        if self.turn and self.turn.needs_user != bool(reason):
            self.turn.needs_user = bool(reason)
            self._listener.needs_user(reason)

    def _end_turn(self, state: RequestState) -> None:
        self._set_needs_user(None)
        turn, self.turn = self.turn, None
        if turn:
            self._listener.turn_ended(self._attempt(turn, state))

    def _let_stop(self) -> None:
        if self._held_stop:
            self._answer_stop(None)
            self._forget_request()

    def _answer_stop(self, text: str | None) -> None:
        held, self._held_stop = self._held_stop, None
        if held and not held.done():
            held.set_result(text)

    def _forget_request(self) -> None:
        self._message = None
        if self._task:
            self._task.cancel()

    def _run(self, ending: Coroutine[Any, Any, RequestState]) -> None:
        async def run() -> None:
            self.request_ended(await ending)

        if self._task:
            self._task.cancel()
        self._task = asyncio.create_task(run())
        self._task.add_done_callback(lambda _: ending.close())  # it may never have been started
