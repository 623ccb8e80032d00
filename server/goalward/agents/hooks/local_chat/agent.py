"""A Local chat as a `ports.Agent`. No hook tells how its request ends, so the window is asked."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from goalward.agents import WAITS_IN_CHAT
from goalward.agents.hooks.agent import NEXT_MESSAGE_SECONDS, HookAgent
from goalward.agents.hooks.chats import Chats
from goalward.agents.hooks.local_chat.request import ChatRequest
from goalward.agents.hooks.local_chat.terminals import running_in
from goalward.agents.hooks.local_chat.transcript import Round, Transcript
from goalward.agents.hooks.local_chat.wake import Waker
from goalward.agents.hooks.local_chat.window import ChatWindow
from goalward.agents.hooks.request import Message, RequestState
from goalward.agents.hooks.turn import HookCall, HookTurn, ended_as
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Attempt, BackgroundProcess, ProcessId, ToolCall, Usage
from goalward.goal.messages import Remedy
from goalward.goal.records import replace
from goalward.ports import Activity, AgentListener, AgentSetup
from goalward.processes.tree import alive

# For the editor's notice that a background terminal has ended, or the error of a failed model call.
NOTICE_SECONDS = 10.0
TRANSCRIPT_TRIES, TRANSCRIPT_SECONDS = 100, 0.05


class ChatAgent(HookAgent):
    def __init__(
        self, window: ChatWindow, chats: Chats[HookAgent], setup: AgentSetup, listener: AgentListener
    ) -> None:
        super().__init__(chats, setup, listener)
        self._window = window
        self._waker = Waker(window, setup.goal_id)
        self._request: ChatRequest | None = None  # the latest
        self._transcript: Transcript | None = None  # of this turn
        self._commands: set[str] = set()
        self._jobs_since_turn: set[ProcessId] = set()

    async def connect(self) -> None:
        if obstacle := await self._window.obstacle():
            raise GoalwardError(obstacle)

    async def processes(self) -> list[BackgroundProcess]:
        if not self._commands:
            return []
        running = await asyncio.to_thread(running_in, await self._window.terminals(), tuple(self._commands))
        self._jobs_since_turn.update(each.process for each in running)
        return running

    def sent(self, ref: str) -> bool:
        return self._waker.sent(ref)

    def accepts_call(self, ref: str, conversation: str) -> bool:
        """The first one binds the goal to its chat."""
        if self.conversation not in (None, conversation):
            self._waker.strayed(ref)
            return False
        if self.turn and self.conversation is None:
            self.conversation = conversation
            self._listener.conversation_opened(conversation)
        return super().accepts_call(ref, conversation)

    async def tool_called(self, call: HookCall) -> str | None:
        self._waker.heard = True
        denial = await super().tool_called(call)
        if call.call.command and not denial:
            self._commands.add(call.call.command)
        return denial

    def has_worked(self) -> bool:
        return bool(self._rounds)

    async def catch_up(self) -> None:
        if self.turn and self._transcript:
            for text in await self._transcript.read():
                self._listener.activity(Activity("message", text + "\n"))

    @property
    def _rounds(self) -> list[Round]:
        return self._transcript.rounds if self._transcript else []

    @property
    def _model_failed(self) -> bool:
        return bool(self._rounds) and self._rounds[-1].ended and self._rounds[-1].text is None

    def _turn_begins(self, message: Message) -> None:
        self._transcript = self._transcript or Transcript(message.transcript)

    def _attempt(self, turn: HookTurn, state: RequestState) -> Attempt:
        reply = next((each.text for each in reversed(self._rounds) if each.text), "")
        usage = Usage(sum(each.tokens for each in self._rounds), estimated=True)
        work = Attempt("ended", reply, tuple(map(self._with_end, turn.calls)), usage)
        attempt = ended_as(work, state, Remedy("sign_in"))
        if attempt.outcome == "ended" and self._model_failed:
            attempt = replace(attempt, outcome="failed", error="The chat's model gave no answer.")
        self._transcript = None
        self._jobs_since_turn.clear()
        return attempt

    def _with_end(self, call: HookCall) -> ToolCall:
        """No hook tells that a call has failed. The transcript does, and by the next round it has ended."""
        if not call.ending.outcome and self._transcript and call.id in self._transcript.failed_calls:
            call.ending.outcome = "failed"
        starts = (each.began for each in self._rounds if each.began and each.began > (call.call.began or 0))
        return replace(call.as_evidence(), ended=next(starts, None))

    def _has_room(self) -> bool:
        return self._request is not None and self._request.has_room(self._window.request_limit)

    def _delay_before_waking(self) -> float:
        if not self._held_stop and not all(map(alive, self._jobs_since_turn)):
            return NOTICE_SECONDS
        return super()._delay_before_waking()

    async def _wake(self) -> RequestState:
        if not await self._window.may_take_focus(ask=False):
            self._set_needs_user(WAITS_IN_CHAT)
            await self._window.may_take_focus(ask=True)
            self._set_needs_user(None)
        state = await self._waker.call(self.conversation) or await self._waker.call(self.conversation)
        if state is None:  # the editor opens another chat in place of one that was deleted
            self.conversation = None
            state = await self._waker.call(None)
        return state or RequestState("failed", "The goal's chat could not be reached.")

    def _follow(self, message: Message) -> Coroutine[Any, Any, RequestState]:
        sent = self._waker.arrived(message.ref) if message.ref else None
        self._request = ChatRequest(message, sent, rounds=-len(self._rounds))
        return self._ending_of(self._request)

    async def _ending_of(self, request: ChatRequest) -> RequestState:
        state = await request.ending(self._window, self._seen)
        await asyncio.sleep(NEXT_MESSAGE_SECONDS)  # a request also ends to make way for the user's message
        return state

    async def _settle(self) -> bool:
        turn = self.turn
        for _ in range(TRANSCRIPT_TRIES):
            await self.catch_up()
            if self._transcript is None or self._transcript.settled:
                break
            await asyncio.sleep(TRANSCRIPT_SECONDS)
        if turn is not self.turn or not (request := self._request):
            return False
        if self._model_failed:
            self._run(self._error_of(request))
            return False
        request.turns += 1
        request.rounds += len(self._rounds)
        return True

    async def _error_of(self, request: ChatRequest) -> RequestState:
        """Its text is known only once the Stop hook has returned."""
        try:
            return await asyncio.wait_for(request.ending(self._window, self._seen), NOTICE_SECONDS)
        except TimeoutError:
            return RequestState("finished")

    async def _end_request(self, message: Message, turn: HookTurn) -> None:
        """It runs on until the editor has ended it, and may be approving its own tool calls."""
        try:
            await self._window.cancel(message.conversation, message.text)
        finally:
            self._chats.halted.discard(message.conversation)

    def _seen(self, state: RequestState) -> None:
        self._set_needs_user(WAITS_IN_CHAT if state.kind == "waiting" else None)
