"""A chat on the Agent Host behind the `Agent` port.

One task takes the host's actions in order. A turn of the goal lasts until the chat is idle, with no prompt of
Goalward's on its way and no steering message about to arrive, so it may span several of the chat's turns.
"""

import asyncio
import contextlib
import itertools
import logging
from collections.abc import Callable
from dataclasses import replace

from goalward.agents.ahp.chat import ENDINGS, is_command, is_from_user, replay
from goalward.agents.ahp.connection import LOST, SNAPSHOT
from goalward.agents.ahp.conversation import Conversation
from goalward.agents.ahp.discovery import HostFinder, HostUnreachableError
from goalward.agents.ahp.processes import background_jobs, runtime_session
from goalward.agents.ahp.requests import Requests
from goalward.agents.ahp.turn import Turn, failure_of
from goalward.agents.failures import AgentFailure
from goalward.agents.fields import Json, field, items, text
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import BackgroundProcess
from goalward.ports import Activity, AgentListener, AgentSetup

RESTART_SECONDS = 60.0  # how long a prompt waits for a host that has gone away
RETRY_SECONDS = 0.5
OBEY_SECONDS = 4.0

# Made-up actions, for what the host tells in other ways.
DISCONNECTED, DELETED = "disconnected", "deleted"

log = logging.getLogger(__name__)


class HostAgent:
    """`missed` names a turn of the chat that is the goal's, although it may have ended already."""

    def __init__(
        self, finder: HostFinder, harness: str, setup: AgentSetup, listener: AgentListener, missed: str = ""
    ) -> None:
        self._finder, self._harness, self._setup, self._listener = finder, harness, setup, listener
        self._missed = missed
        self._open: Conversation | None = None
        self._requests = Requests(setup, listener)
        self._connecting = asyncio.Lock()
        self._inbox: asyncio.Queue[Json] = asyncio.Queue()
        self._moved = asyncio.Event()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._turn: Turn | None = None
        self._queued: str | None = None  # Goalward's message, until the host starts it
        self._command_turn: str | None = None  # a /goalward message, which is no work on the goal
        self._runtime_sessions: set[str] = set()

    async def connect(self) -> None:
        missed = self._missed
        conversation = await self._connected()
        if not (self._turn or missed):  # the user's turn is followed in any mode
            conversation.session.require_working_in(self._setup.folder)

    async def prompt(self, text: str) -> None:
        self._turn = self._turn or Turn(self._listener.activity)
        self._turn.prompted = True
        self._tasks["sending"] = asyncio.create_task(self._send(text))

    async def release(self) -> None:
        """A chat on the host is never held."""

    async def cancel(self) -> None:
        if (turn := self._turn) is None:
            return
        turn.cancelled = True
        self._stop_sending()
        if conversation := self._open:
            if self._queued:  # the host may have started it meanwhile
                conversation.chat.withdraw(self._queued)
                await self._until(lambda: not self._queued)
            if conversation.chat.turn and self._turn is turn:
                turn.held = True
                await conversation.chat.cancel_again(conversation.chat.cancel())
                await self._until(lambda: not conversation.chat.turn)
        if self._turn is turn:
            self._end_turn()

    async def user_is_next(self) -> bool:
        if conversation := self._open:
            await conversation.connection.round_trip()
            await self._inbox.join()
            if any(is_from_user(each) and not is_command(each) for each in conversation.chat.queued.values()):
                conversation.chat.move_queue()
                await self._until(lambda: self._turn is not None)
        return self._turn is not None

    async def processes(self) -> list[BackgroundProcess]:
        return await asyncio.to_thread(background_jobs, tuple(self._runtime_sessions))

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        if self._turn:
            if self._open and self._turn.prompted:
                self._open.chat.cancel()
            self._turn.cancelled = True
            self._end_turn()
        await self._disconnect()

    async def _connected(self) -> Conversation:
        async with self._connecting:
            if self._open is None:
                await self._join()
            await self._inbox.join()
            if self._open is None:
                raise HostUnreachableError(LOST)
            return self._open

    async def _join(self) -> None:
        hear = self._inbox.put_nowait
        if "following" not in self._tasks:
            self._tasks["following"] = asyncio.create_task(self._follow())
        conversation = self._open = await Conversation.open(self._finder, self._harness, self._setup, hear)
        if self._setup.conversation not in (None, conversation.id):
            self._listener.activity(Activity("thought", "The goal's chat is gone, so a new one begins.\n"))
        self._setup = replace(self._setup, conversation=conversation.id)
        self._listener.conversation_opened(conversation.id)

        def notified(method: str, params: object) -> None:
            if method == "root/sessionRemoved" and text(params, "session") == conversation.session.uri:
                hear({"action": {"type": DELETED}})

        def lost(_: object) -> None:
            if self._open is conversation:
                hear({"action": {"type": DISCONNECTED}})

        conversation.connection.notified = notified
        conversation.connection.reading.add_done_callback(lost)
        try:
            await conversation.follow(hear)
        except BaseException:
            await self._disconnect()
            raise

    async def _disconnect(self) -> None:
        conversation, self._open = self._open, None
        if conversation:
            await conversation.close()

    async def _reconnected(self, patience: float | None) -> Conversation:
        loop = asyncio.get_running_loop()
        began = loop.time()
        while True:
            try:
                return await self._connected()
            except HostUnreachableError:
                if patience is not None and loop.time() - began >= patience:
                    raise
            await asyncio.sleep(RETRY_SECONDS)

    async def _keep_listening(self) -> None:
        """The user may write to the chat before the next prompt. A refusal is left for that to report."""
        with contextlib.suppress(GoalwardError):
            await self._reconnected(None)

    async def _send(self, prompt: str) -> None:
        try:
            conversation = await self._reconnected(RESTART_SECONDS if self._setup.conversation else 0)
            conversation.session.require_working_in(self._setup.folder)
            self._queued = conversation.send(prompt)
        except GoalwardError as error:
            self._end_turn(error if isinstance(error, AgentFailure) else AgentFailure(str(error), "unusable"))

    @property
    def _sending(self) -> bool:
        return "sending" in self._tasks and not self._tasks["sending"].done()

    def _stop_sending(self) -> None:
        if self._sending and self._tasks["sending"] is not asyncio.current_task():
            self._tasks["sending"].cancel()

    async def _follow(self) -> None:
        while True:
            envelope = await self._inbox.get()
            try:
                if self._open:
                    await self._take(self._open, envelope)
            except Exception as error:
                log.exception("An action of the Agent Host could not be handled")
                self._end_turn(AgentFailure(f"Goalward failed unexpectedly: {error!r}"))
            finally:
                self._inbox.task_done()
                self._moved.set()

    async def _take(self, conversation: Conversation, envelope: Json) -> None:
        channel, action = text(envelope, "channel"), field(envelope, "action")
        kind = text(action, "type")
        if kind in (DISCONNECTED, DELETED):
            await self._lose(deleted=kind == DELETED)
        elif refusal := text(envelope, "rejectionReason"):
            if self._queued and self._queued in (text(action, "id"), text(action, "queuedMessageId")):
                self._end_turn(AgentFailure(f"VS Code's Agent Host refused the prompt: {refusal}"))
        elif kind == "session/creationFailed":
            self._end_turn(failure_of(action))
        elif kind == "session/chatAdded":
            await conversation.follow_subagent(field(action, "summary"), self._inbox.put_nowait)
        elif kind == SNAPSHOT and channel != conversation.session.uri:
            await self._catch_up(conversation, channel, field(action, "state"))
            if channel == conversation.chat.uri:
                conversation.chat.apply(action)
        elif channel == conversation.chat.uri:
            await self._chat_changed(conversation, action, by_client=bool(field(envelope, "origin")))
        elif channel != conversation.session.uri:
            self._record(conversation, channel, action)

    async def _catch_up(self, conversation: Conversation, channel: str, state: object) -> None:
        turns = items(state, "turns")
        if channel == conversation.chat.uri:
            missed, self._missed = self._missed, ""
            turns = list(itertools.dropwhile(lambda turn: not missed or text(turn, "id") != missed, turns))
        for turn in filter(None, (*turns, field(state, "activeTurn"))):
            for action in replay(turn):
                await self._take(conversation, {"channel": channel, "action": action})

    async def _chat_changed(self, conversation: Conversation, action: object, *, by_client: bool) -> None:
        chat, kind, message = conversation.chat, text(action, "type"), field(action, "message")
        running, steering = chat.turn, chat.steering
        chat.apply(action)
        if kind in ("chat/turnStarted", "chat/turnResume"):
            source = text(action, "queuedMessageId")
            if source == self._queued:
                self._queued = None
            elif not is_command(message):
                await self._adopt(message)
            elif not (self._turn and source == steering):  # after that one, the agent goes on with its work
                self._command_turn = chat.turn
        elif running and not chat.turn:
            self._chat_went_idle(conversation, action, was_command=running == self._command_turn)
        elif kind == "chat/pendingMessageSet" and text(action, "id") == self._queued:
            chat.move_queue()
        elif kind == "chat/pendingMessageRemoved" and by_client and text(action, "id") == self._queued:
            self._queued = None
            self._stopped()
            self._end_if_idle(conversation)
        elif kind == "chat/pendingMessageRemoved" and text(action, "id") == steering:
            self._end_if_idle(conversation)
        else:
            if kind == "chat/toolCallStart" and running == self._command_turn:  # nobody has stopped it
                self._command_turn = None
                await self._adopt(None)
            self._record(conversation, chat.uri, action)

    async def _adopt(self, message: object) -> None:
        self._turn = self._turn or Turn(self._listener.activity)
        by_user = message is None or is_from_user(message)
        await self._listener.turn_started("user" if by_user else "agent", text(message, "text"))

    def _record(self, conversation: Conversation, channel: str, action: object) -> None:
        if session := runtime_session(action):
            self._runtime_sessions.add(session)
        if self._turn:
            call = self._turn.apply(action, from_subagent=channel != conversation.chat.uri)
            self._requests.apply(conversation.connection, channel, action, call)

    def _chat_went_idle(self, conversation: Conversation, action: object, *, was_command: bool) -> None:
        kind = text(action, "type")
        self._requests.clear()
        if self._turn and self._turn.held:
            return
        if was_command or kind == ENDINGS["complete"]:
            if was_command and self._queued:
                conversation.chat.move_queue()
            self._end_if_idle(conversation)
        elif kind == ENDINGS["error"]:
            self._end_turn(failure_of(action))
        else:
            self._stopped()
            self._end_turn()

    def _stopped(self) -> None:
        if self._turn and not self._turn.cancelled:
            self._turn.cancelled = True
            self._listener.stopped_by_user()

    async def _lose(self, *, deleted: bool) -> None:
        await self._disconnect()
        if deleted:
            self._stopped()
        elif self._setup.tools_command:
            self._tasks["listening"] = asyncio.create_task(self._keep_listening())
        if deleted or not self._sending:
            self._end_turn(AgentFailure(LOST))

    def _end_if_idle(self, conversation: Conversation) -> None:
        if not (conversation.chat.turn or conversation.chat.steering or self._queued or self._sending):
            self._end_turn()

    def _end_turn(self, failure: AgentFailure | None = None) -> None:
        self._stop_sending()
        self._requests.clear()
        if self._open and self._queued:
            self._open.chat.withdraw(self._queued)
        turn, self._turn, self._queued = self._turn, None, None
        if turn:
            self._listener.turn_ended(turn.attempt(failure))

    async def _until(self, condition: Callable[[], bool]) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(OBEY_SECONDS):
                while not condition():
                    self._moved.clear()
                    await self._moved.wait()
