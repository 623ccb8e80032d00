"""Keeps a conversation open across the host's restarts, and hands on its actions one at a time."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from goalward.agents.ahp.connection import LOST
from goalward.agents.ahp.conversation import Conversation, home_of
from goalward.agents.ahp.discovery import HostFinder, HostUnreachableError
from goalward.agents.ahp.inputs import complete_inputs
from goalward.agents.ahp.session import conversation_of
from goalward.agents.fields import Json, field, text
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.ports import Activity, AgentListener, AgentSetup

RETRY_SECONDS = 0.5
OBEY_SECONDS = 4.0

# Made-up actions, for what the host tells in other ways.
DISCONNECTED, DELETED = "disconnected", "deleted"


class Feed:
    """`take` must not raise. The next action waits for it."""

    def __init__(
        self,
        finder: HostFinder,
        harness: str,
        setup: AgentSetup,
        listener: AgentListener,
        take: Callable[[Conversation, Json], Awaitable[None]],
    ) -> None:
        self.conversation: Conversation | None = None
        self.setup = setup
        self._finder, self._harness, self._listener, self._take = finder, harness, listener, take
        self._connecting = asyncio.Lock()
        self._inbox: asyncio.Queue[Json] = asyncio.Queue()
        self._moved = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []

    async def connected(self, patience: float = 0) -> Conversation:
        """The open conversation, once every action so far is handled.

        An absent host is retried for `patience` seconds.
        """
        loop = asyncio.get_running_loop()
        deadline = loop.time() + patience
        while True:
            try:
                return await self._connect()
            except HostUnreachableError:
                if loop.time() >= deadline:
                    raise
            await asyncio.sleep(RETRY_SECONDS)

    def reconnect(self) -> None:
        """Reconnects in the background, since the user may write to the chat before the next prompt.

        That prompt reports any refusal.
        """

        async def keep_trying() -> None:
            with contextlib.suppress(GoalwardError):
                await self.connected(float("inf"))

        self._tasks.append(asyncio.create_task(keep_trying()))

    def hear(self, envelope: Json) -> None:
        self._inbox.put_nowait(envelope)

    async def catch_up(self) -> None:
        if self.conversation:
            await self.conversation.connection.round_trip()
            await self._inbox.join()

    async def until(self, condition: Callable[[], bool], seconds: float = OBEY_SECONDS) -> None:
        """Waits for the condition, but for no longer than `seconds`."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    self._moved.clear()
                    await self._moved.wait()

    async def stop(self) -> None:
        """Stops handling actions. The conversation stays open, so that a cancel can still be sent."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def disconnect(self) -> None:
        conversation, self.conversation = self.conversation, None
        if conversation:
            await conversation.close()

    async def _connect(self) -> Conversation:
        async with self._connecting:
            if not self._tasks:
                self._tasks.append(asyncio.create_task(self._hand_on()))
            if self.conversation is None:
                await self._open()
            await self._inbox.join()
            if self.conversation is None:
                raise HostUnreachableError(LOST)
            return self.conversation

    async def _open(self) -> None:
        opened = self.conversation = await Conversation.open(
            self._finder, self._harness, self.setup, self.hear
        )
        former, _, chat = (self.setup.conversation or "").partition(" ")
        if former and former != opened.session.uri and chat != opened.chat.uri:
            self._listener.activity(Activity("thought", "The goal's chat is gone, so a new one begins.\n"))
        self.setup = replace(self.setup, conversation=opened.id)
        self._listener.conversation_opened(opened.id)

        def notified(method: str, params: object) -> None:
            if method == "root/sessionRemoved" and text(params, "session") == opened.session.uri:
                self.hear({"channel": opened.chat.uri, "action": {"type": "chat/moved"}})  # or deleted

        def lost(_: object) -> None:
            if self.conversation is opened:
                self.hear({"action": {"type": DISCONNECTED}})

        opened.connection.notified = notified
        opened.connection.reading.add_done_callback(lost)
        try:
            await opened.follow(self.hear)
        except BaseException:
            await self.disconnect()
            raise

    async def _hand_on(self) -> None:
        while True:
            envelope = await self._inbox.get()
            try:
                if conversation := self.conversation:
                    await complete_inputs(conversation.connection, field(envelope, "action"))
                    if conversation.is_left_by(envelope):
                        envelope = {"action": {"type": await self._look_for(conversation)}}
                    await self._take(conversation, envelope)
            finally:
                self._inbox.task_done()
                self._moved.set()

    async def _look_for(self, conversation: Conversation) -> str:
        """A chat that was moved is opened again where it is now. One that was archived counts as deleted."""
        with contextlib.suppress(GoalwardError):
            home = await home_of(conversation.connection, conversation.chat.uri)
            if home and home != conversation.session.uri:
                self.setup = replace(self.setup, conversation=conversation_of(home, conversation.chat.uri))
                return DISCONNECTED
        conversation.chat.cancel()
        return DELETED
