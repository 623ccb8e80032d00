"""A chat on the Agent Host behind the `Agent` port.

A turn of the goal lasts until the chat is idle, with no prompt of Goalward's on its way and no steering
message about to arrive, so it may span several of the chat's turns.
"""

import asyncio
import itertools
import logging

from goalward.agents.ahp.chat import ENDINGS, is_command, is_from_user, is_note, replay
from goalward.agents.ahp.connection import LOST, SNAPSHOT
from goalward.agents.ahp.conversation import Conversation
from goalward.agents.ahp.discovery import HostFinder
from goalward.agents.ahp.feed import DELETED, DISCONNECTED, Feed
from goalward.agents.ahp.notes import write_note
from goalward.agents.ahp.other_chats import OtherChats
from goalward.agents.ahp.processes import Jobs
from goalward.agents.ahp.requests import Requests
from goalward.agents.ahp.turn import Turn, failure_of
from goalward.agents.failures import AgentFailure
from goalward.agents.fields import Json, field, items, text
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import BackgroundProcess
from goalward.goal.records import replace
from goalward.ports import AgentListener, AgentSetup

RESTART_SECONDS = 60.0  # how long a prompt waits for a host that has gone away
PICKER_SECONDS = 8.0  # how long the first prompt waits for the window to open the chat

log = logging.getLogger(__name__)


class HostAgent:
    """`missed` names a turn of the chat that belongs to the goal, although it may have ended already.

    `for_window` says that the goal was set in a window, which opens the goal's first chat in its panel.
    """

    def __init__(
        self,
        finder: HostFinder,
        harness: str,
        setup: AgentSetup,
        listener: AgentListener,
        missed: str = "",
        *,
        for_window: bool = False,
    ) -> None:
        self._feed = Feed(finder, harness, setup, listener, self._take_safely)
        self._setup, self._listener = setup, listener
        self._missed = missed
        chosen = setup.model or setup.conversation or setup.follows
        self._awaits_picker = for_window and bool(setup.tools_command) and not chosen
        self._requests = Requests(setup, listener)
        self._others = OtherChats(finder, setup.folder)
        self._sender: asyncio.Task[None] | None = None
        self._turn: Turn | None = None
        self._queued: str | None = None  # Goalward's message, until the host starts it
        self._command_turn: str | None = None  # a /goalward message or a note, which is no work on the goal
        self._jobs = Jobs(setup.folder)

    async def connect(self) -> None:
        missed = self._missed
        conversation = await self._feed.connected()
        if not (self._turn or missed):  # the user's turn is followed in any mode
            await conversation.require_working()
        if self._awaits_picker and not conversation.chat.in_window:  # a window opens no empty chat
            await write_note(conversation.chat, "Goalward follows the goal in this chat.")

    async def prompt(self, text: str) -> None:
        self._turn = self._turn or Turn(self._listener.activity, self._setup.folder)
        self._turn.prompted = True
        self._sender = asyncio.create_task(self._send(text))

    async def release(self) -> None:
        """Does nothing, since a chat on the host does not wait for Goalward at the end of a turn."""

    async def cancel(self) -> None:
        if (turn := self._turn) is None:
            return
        turn.cancelled = True
        self._stop_sending()
        if conversation := self._feed.conversation:
            if self._queued:  # the host may have started it meanwhile
                conversation.chat.withdraw(self._queued)
                await self._feed.until(lambda: not self._queued)
            if conversation.chat.turn and self._turn is turn:
                turn.held = True
                await conversation.chat.cancel_again(conversation.chat.cancel())
                await self._feed.until(lambda: not conversation.chat.turn)
        if self._turn is turn:
            self._end_turn()

    async def user_is_next(self) -> bool:
        if conversation := self._feed.conversation:
            await self._feed.catch_up()
            if any(is_from_user(each) and not is_command(each) for each in conversation.chat.queued.values()):
                conversation.chat.move_queue()
                await self._feed.until(lambda: self._turn is not None)
        return self._turn is not None

    async def processes(self) -> list[BackgroundProcess]:
        return await self._jobs.running()

    async def close(self) -> None:
        if self._sender:
            self._sender.cancel()
            await asyncio.wait([self._sender])
        await self._feed.stop()
        if self._turn:
            if self._feed.conversation and self._turn.prompted:
                self._feed.conversation.chat.cancel()
            self._turn.cancelled = True
            self._end_turn()
        await self._others.close()
        await self._feed.disconnect()

    async def _send(self, prompt: str) -> None:
        try:
            conversation = await self._feed.connected(RESTART_SECONDS if self._feed.setup.conversation else 0)
            await conversation.require_working()
            if self._awaits_picker:
                # The host learns which model is in the picker only once a window shows the chat.
                self._awaits_picker = False
                await self._feed.until(lambda: conversation.chat.in_window, PICKER_SECONDS)
            self._queued = conversation.send(prompt)
        except GoalwardError as error:
            self._end_turn(
                error if isinstance(error, AgentFailure) else AgentFailure(error.message, "unusable")
            )

    @property
    def _sending(self) -> bool:
        return self._sender is not None and not self._sender.done()

    def _stop_sending(self) -> None:
        if self._sender and self._sender is not asyncio.current_task():
            self._sender.cancel()

    async def _take_safely(self, conversation: Conversation, envelope: Json) -> None:
        try:
            await self._take(conversation, envelope)
        except Exception as error:
            log.exception("An action of the Agent Host could not be handled")
            self._end_turn(AgentFailure(f"Goalward failed unexpectedly: {error!r}"))

    async def _take(self, conversation: Conversation, envelope: Json) -> None:
        channel, action = text(envelope, "channel"), field(envelope, "action")
        kind = text(action, "type")
        self._jobs.note(action)
        if kind in (DISCONNECTED, DELETED):
            await self._lose(deleted=kind == DELETED)
        elif refusal := text(envelope, "rejectionReason"):
            if self._queued and self._queued in (text(action, "id"), text(action, "queuedMessageId")):
                self._end_turn(AgentFailure(f"VS Code's Agent Host refused the prompt: {refusal}"))
        elif kind == "session/creationFailed":
            self._end_turn(failure_of(action))
        elif kind == "session/chatAdded":
            await conversation.follow_subagent(field(action, "summary"), self._feed.hear)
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
            elif not (is_command(message) or is_note(message)):
                await self._adopt(message)
            # after a command that broke into a turn, the agent goes on with its work
            elif not (self._turn and source == steering):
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
            # nobody stopped the command's turn, so the agent is working
            if kind == "chat/toolCallStart" and running == self._command_turn:
                self._command_turn = None
                await self._adopt(None)
            self._record(conversation, chat.uri, action)

    async def _adopt(self, message: object) -> None:
        self._turn = self._turn or Turn(self._listener.activity, self._setup.folder)
        by_user = message is None or is_from_user(message)
        await self._listener.turn_started("user" if by_user else "agent", text(message, "text"))

    def _record(self, conversation: Conversation, channel: str, action: object) -> None:
        if self._turn:
            call = self._turn.apply(action, from_subagent=channel != conversation.chat.uri)
            if call and conversation.has_goal and call.request().kind == "execute":
                self._others.follow(conversation.id)
            self._requests.apply(
                conversation.connection, channel, action, call, cancelled=self._turn.cancelled
            )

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
        await self._feed.disconnect()
        if deleted:
            self._stopped()
        elif self._setup.tools_command:
            self._feed.reconnect()
        if deleted or not self._sending:
            self._end_turn(AgentFailure(LOST))

    def _end_if_idle(self, conversation: Conversation) -> None:
        if not (conversation.chat.turn or conversation.chat.steering or self._queued or self._sending):
            self._end_turn()

    def _end_turn(self, failure: AgentFailure | None = None) -> None:
        self._stop_sending()
        self._requests.clear()
        if self._feed.conversation and self._queued:
            self._feed.conversation.chat.withdraw(self._queued)
        turn, self._turn, self._queued = self._turn, None, None
        if turn:
            self._listener.turn_ended(replace(turn.attempt(failure), other_calls=self._others.take_calls()))
