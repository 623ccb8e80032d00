"""A conversation in Claude Code or Codex as a `ports.Agent`."""

import asyncio
import secrets
import time

from goalward.agents import call_endings
from goalward.agents.call_times import CALL_MOVED
from goalward.agents.fields import Json, items, text
from goalward.agents.hooks.agent import HookAgent
from goalward.agents.hooks.chats import Chats
from goalward.agents.hooks.plugin.conversation import Conversation
from goalward.agents.hooks.plugin.shells import jobs_of
from goalward.agents.hooks.plugin.words import wake_up_call
from goalward.agents.hooks.request import Message, RequestState
from goalward.agents.hooks.turn import HookCall, HookTurn, ended_as
from goalward.goal.evidence import Attempt, BackgroundProcess, Usage
from goalward.goal.records import replace
from goalward.goal.state import Cause, Waiting
from goalward.goal.text import cut
from goalward.ports import Activity, AgentListener, AgentSetup

LOOK_SECONDS = 0.25
WAKE_SECONDS = 45
SETTLE_TRIES, SETTLE_SECONDS = 25, 0.02
# Both clients cut a hook's text at about 10,000 characters.
MOST_CHARS = 9000
_DELEGATED = ("subagent", "workflow")


class PluginAgent(HookAgent):
    def __init__(
        self, place: Conversation, chats: Chats[HookAgent], setup: AgentSetup, listener: AgentListener
    ) -> None:
        super().__init__(chats, setup, listener)
        self._place, self._client = place, place.client
        self._whole_prompt = place.folder / "instructions.md"
        self._ref: str | None = None
        self._began = 0.0
        self._reply = ""
        self._awaits_subagents = False  # the model has stopped, and their end will start it again
        self._idle_turns = 0  # in a row, in this request
        self._left: set[str] = set()  # requests whose hooks may still come, late

    async def connect(self) -> None:
        if self.conversation != self._place.id:
            self.conversation = self._place.id
            self._listener.conversation_opened(self._place.id)

    async def prompt(self, text: str) -> None:
        await self.catch_up()
        most = self._client.most_idle_turns
        if self._held_stop and most and self._idle_turns > most and self._has_room():
            reason = f"The agent calls no tools, and {self._client.title} allows no more such turns in a row."
            self._listener.halted("stalled", reason)
            self._listener.turn_ended(Attempt("cancelled"))
            return
        await super().prompt(self._fitted(text))

    async def release(self) -> None:
        """A client that takes one prompt would end during a wait, so its hook is held."""
        goal = self._place.goal
        if not (self._place.record.ends_by_itself and goal and isinstance(goal.status, Waiting)):
            await super().release()

    async def close(self) -> None:
        await super().close()
        self._whole_prompt.unlink(missing_ok=True)

    async def processes(self) -> list[BackgroundProcess]:
        goal = self._place.goal
        return await asyncio.to_thread(jobs_of, self._place.id, goal.created_at) if goal else []

    async def noticed(self, event: Json, message: Message) -> None:
        """Each event comes here before it is routed."""
        current = message.request not in self._left
        match event.get("hook_event_name"):
            case "Stop":
                self._reply = text(event, "last_assistant_message")
                tasks = (text(task, "type") for task in items(event, "background_tasks"))
                self._awaits_subagents = bool(self.turn) and any(kind in _DELEGATED for kind in tasks)
            case "PreToolUse" if "agent_id" not in event and not self._message and current:
                await self._joined(message)
            case "PermissionRequest":
                self._set_needs_user(f"The agent waits for your approval in {self._client.title}.")
            case "Interrupt" if current and self._message:
                self.request_ended(RequestState("cancelled"))
            case "StopFailure" if current and self._message:
                await self.catch_up()
                said, name = text(event, "last_assistant_message"), text(event, "error")
                self.request_ended(RequestState("failed", said or name, name))

    def leave(self, cause: Cause, reason: str) -> None:
        """The conversation is over, and so is any turn in it."""
        self._listener.halted(cause, reason)
        self.request_ended(RequestState("cancelled"))

    def sent(self, ref: str) -> bool:
        return ref == self._ref

    def is_at_rest(self) -> bool:
        return self._awaits_subagents

    def has_worked(self) -> bool:
        return bool(self.turn and self.turn.calls) or self._place.transcript.usage != Usage()

    async def catch_up(self) -> None:
        transcript = self._place.transcript
        await transcript.read()
        said, results, transcript.said, transcript.results = transcript.said, transcript.results, [], []
        for words in said if self.turn else ():
            self._listener.activity(Activity("message", words + "\n"))
        for result in results:
            if call := self.call(result.id):
                was_open = call.call.ended is None
                call.call = replace(call.call, ended=call.call.ended or time.time())
                call.ending.outcome = "failed" if result.failed else "completed"
                call.ending.exit_code = (
                    call.ending.exit_code if result.exit_code is None else result.exit_code
                )
                call.ending.printed_in_all(result.output)
                if was_open:
                    self.call_ended(call)

    async def tool_called(self, call: HookCall) -> str | None:
        denial = await super().tool_called(call)
        if denial and self.turn:
            ending = call_endings.CallEnding("denied")
            self.turn.calls.append(
                HookCall("", replace(call_endings.refused(call.call), ended=time.time()), ending)
            )
        return denial

    def call_ended(self, call: HookCall) -> None:
        super().call_ended(call)
        failure = call_endings.failed(call.call.title, call.ending.exit_code)
        self._listener.activity(failure if call.ending.outcome == "failed" else CALL_MOVED)

    async def _joined(self, message: Message) -> None:
        """The agent is at work with no prompt that a hook has seen, as under the client's own /goal."""
        if self.turn is None:
            await self.message_submitted(replace(message, automatic=True))

    def _turn_begins(self, message: Message) -> None:
        self._began, self._reply = time.time(), ""
        self._place.transcript.settled = False
        if message is not self._message:
            self._place.transcript.usage = Usage()

    def _attempt(self, turn: HookTurn, state: RequestState) -> Attempt:
        usage, self._place.transcript.usage = self._place.transcript.usage, Usage()
        work = Attempt("ended", self._reply, tuple(call.as_evidence() for call in turn.calls), usage)
        self._idle_turns = 1 if turn.calls else self._idle_turns + 1
        return ended_as(work, state, self._client.login)

    def _has_room(self) -> bool:
        return not self._may_have_queued()

    def _may_have_queued(self) -> bool:
        return self._place.transcript.queued > 0

    def _forget_request(self) -> None:
        if self._message and self._message.request:
            self._left.add(self._message.request)
        self._ref, self._idle_turns, self._place.transcript.queued = None, 0, 0
        self._awaits_subagents = False
        self._place.withdraw_wake()
        super()._forget_request()

    async def _wake(self) -> RequestState:
        problem = ""
        if self._place.can_wake:
            self._ref = secrets.token_hex(4)
            try:
                await self._place.wake(wake_up_call("Go on with the goal, as instructed", self._ref))
                await asyncio.sleep(WAKE_SECONDS)
            except OSError as error:
                problem = f" ({error})" if str(error) else ""
        return RequestState(
            "unavailable", f"The conversation could not be woken{problem}. {self._client.what_to_type}"
        )

    async def _follow(self, message: Message) -> RequestState:
        self._ref, self._awaits_subagents = None, False
        self._left.discard(message.request)
        self._place.withdraw_wake()
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            await self.catch_up()
            if self._held_stop and self._may_have_queued():
                self._let_stop()  # the user's message does not wait for the checks
            elif (
                self.turn
                and not self._awaits_subagents
                and (state := self._place.transcript.ending(message, self._began))
            ):
                return (
                    RequestState("unavailable", self._client.no_hooks) if state.kind == "finished" else state
                )

    async def _settle(self) -> bool:
        for _ in range(SETTLE_TRIES):
            await self.catch_up()
            if self._place.transcript.settled:
                break
            await asyncio.sleep(SETTLE_SECONDS)
        return not self._awaits_subagents

    async def _end_request(self, message: Message, turn: HookTurn) -> None:
        """Goalward cannot press Esc. It denies further calls, and waits for those that are running."""
        while self._place.is_open and turn.calls and turn.calls[-1].call.ended is None:
            await asyncio.sleep(LOOK_SECONDS)
            await self.catch_up()

    def _fitted(self, text: str) -> str:
        if len(text) <= MOST_CHARS:
            return text
        self._whole_prompt.write_text(text, encoding="utf-8", errors="replace")
        return (
            f"{cut(text, MOST_CHARS)}\n\nThe middle of this was cut. Read all of it in {self._whole_prompt}."
        )
