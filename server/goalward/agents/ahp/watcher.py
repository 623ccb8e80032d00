"""Looks into a folder's chats while they are busy, for /goalward messages and for turns that begin.

The host tells every client which sessions are busy. Only those that `wanted` picks are subscribed to, and
only until they are idle again. Nothing of a chat is kept but the ids of the messages that were reported.
"""

import asyncio
import contextlib
import logging
import time
from collections import deque
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Literal

from msgspec import Struct

from goalward.agents.ahp.calls import path_of
from goalward.agents.ahp.chat import (
    COMMAND,
    Chat,
    is_from_user,
    is_note,
    queued_in,
    replay,
    times_tried_again,
)
from goalward.agents.ahp.connection import ROOT, SNAPSHOT, Connection
from goalward.agents.ahp.discovery import HostFinder
from goalward.agents.ahp.session import conversation_of, folders_of, is_archived, is_busy
from goalward.agents.fields import Json, field, items, text
from goalward.goal.errors import GoalwardError

RETRY_SECONDS = 2.0
LINGER_SECONDS = 3.0  # longer than `cancel_again` takes, which must know if another turn has begun
LISTED_WITHIN_SECONDS, LISTING_SECONDS = 30.0, 0.25
MOST_PAGES = 20
MOST_REMEMBERED = 1000

Stage = Literal["turn", "queued", "steering"]

log = logging.getLogger(__name__)


class Sighting(Struct, frozen=True):
    """A message in a chat. `id` is that of its turn, or of its place in the queue."""

    id: str
    stage: Stage
    first_id: str  # the same at every stage
    began: float  # for a turn
    message: object  # None for a turn that is tried again
    conversation: str
    summary: Json  # of its session
    chat: Chat

    @property
    def by_user(self) -> bool:
        return self.message is None or is_from_user(self.message)

    @property
    def command(self) -> str | None:
        """Its text, if a line of it is for Goalward."""
        said = text(self.message, "text")
        return said if self.by_user and COMMAND.search(said) else None

    @property
    def words(self) -> str:
        """Its text, with the files that were attached to it."""
        files = filter(None, (path_of(text(each, "uri")) for each in items(self.message, "attachments")))
        return "\n".join([text(self.message, "text"), *(f"Attached: {path}" for path in files)])

    def keep_from_the_agent(self) -> str | None:
        """Returns what to give to the chat's `cancel_again`."""
        if self.stage != "turn":
            self.chat.act("chat/pendingMessageRemoved", kind=self.stage, id=self.id)
        return self.chat.cancel() if self.chat.turn == self.id else None


class ChatWatcher:
    def __init__(
        self,
        finder: Callable[[], HostFinder],
        wanted: Callable[[Json], bool],
        report: Callable[[Sighting], None],
        hear: Callable[[str, Json], None] = lambda conversation, action: None,
    ) -> None:
        self._finder, self._wanted, self._report, self._hear = finder, wanted, report, hear
        self._since = 0.0  # turns that ended before this time are not reported
        self._seen_until: dict[str, float] = {}  # the same, for a session that has been looked into
        self._busy_at: dict[str, float] = {}  # when the host last said that a session is busy
        self._summaries: dict[str, Json] = {}
        self._looks: dict[str, asyncio.Task[None]] = {}
        self._stirred: dict[str, asyncio.Event] = {}
        self._reported: deque[tuple[str, str, int]] = deque(maxlen=MOST_REMEMBERED)

    async def run(self) -> None:
        """Watches for ever. A host that is absent, or that refuses, is tried again."""
        while True:
            try:
                await self._watch(await Connection.open(self._finder()))
            except GoalwardError as error:
                log.debug("The Agent Host is not watched: %s", error)
            await asyncio.sleep(RETRY_SECONDS)

    async def _watch(self, connection: Connection) -> None:
        def notified(method: str, params: object) -> None:
            uri = text(params, "session") or text(params, "summary", "resource")
            news = field(params, "summary") or field(params, "changes")
            if method == "root/sessionRemoved":
                self._summaries.pop(uri, None)
            elif method in ("root/sessionAdded", "root/sessionSummaryChanged") and isinstance(news, dict):
                summary = self._summaries[uri] = self._summaries.get(uri, {"resource": uri}) | _brief(news)
                if is_busy(summary):
                    self._busy_at[uri] = time.time()
                # A turn can be over before the host tells of it.
                if is_busy(summary) or _moment(text(news, "modifiedAt")) >= self._since:
                    self._look(connection, uri)

        connection.notified, self._since = notified, time.time()
        try:
            for summary in await list_sessions(connection):
                uri = text(summary, "resource")
                self._summaries[uri] = _brief(summary) | self._summaries.get(uri, {})
                if is_busy(self._summaries[uri]):
                    self._look(connection, uri)
            await asyncio.wait([connection.reading])
        finally:
            for look in self._looks.values():
                look.cancel()
            self._summaries.clear()
            self._seen_until.clear()
            self._busy_at.clear()
            await connection.close()

    def _look(self, connection: Connection, session: str) -> None:
        if session in self._stirred:
            self._stirred[session].set()
        elif self._wanted(self._summaries[session]):
            self._stirred[session] = asyncio.Event()
            self._looks[session] = asyncio.create_task(self._follow(connection, session))

    async def _follow(self, connection: Connection, session: str) -> None:
        stirred, chats = self._stirred[session], dict[str, Chat]()
        try:
            with contextlib.suppress(GoalwardError):
                while True:
                    stirred.clear()
                    await self._join_chats(connection, session, chats)
                    if is_busy(self._summaries.get(session)) or any(chat.turn for chat in chats.values()):
                        await stirred.wait()
                    elif not await _happens(stirred, LINGER_SECONDS):
                        return
        finally:
            del self._stirred[session], self._looks[session]
            self._seen_until[session] = time.time()
            for uri in (*chats, session):
                connection.unsubscribe(uri)

    async def _join_chats(self, connection: Connection, session: str, chats: dict[str, Chat]) -> None:
        def session_changed(envelope: Json) -> None:
            if text(envelope, "action", "type") == "session/chatAdded":
                self._stirred[session].set()

        state = await connection.subscribe(session, session_changed)
        default = text(state, "defaultChat")
        for summary in items(state, "chats"):
            uri = text(summary, "resource")
            if uri not in chats and text(summary, "origin", "kind") != "tool":
                chat = chats[uri] = Chat(connection, uri)
                conversation = conversation_of(session, None if uri == default else uri)
                await connection.subscribe(uri, self._reader(session, conversation, chat), view={"turns": 1})

    def _reader(self, session: str, conversation: str, chat: Chat) -> Callable[[Json], None]:
        tries: dict[str, int] = {}  # how often each turn has been tried again

        def sight(stage: Stage, key: str, holder: object) -> None:
            again = tries.get(key, 0)
            message = None if again else field(holder, "message")
            if (stage, key, again) in self._reported or is_note(message):
                return
            self._reported.append((stage, key, again))
            origin = f"{key} {again}" if again else text(holder, "queuedMessageId") or key
            began = time.time() if again else _moment(text(holder, "startedAt"))
            summary = self._summaries.get(session, {})
            self._report(Sighting(key, stage, origin, began, message, conversation, summary, chat))

        def is_new(ended: object, state: object) -> bool:
            """A turn that was tried again keeps the time of its first try."""
            since = self._seen_until.get(session, self._since)
            if times_tried_again(ended) and not field(state, "activeTurn"):
                return self._busy_at.get(session, 0.0) >= since
            return _moment(text(ended, "startedAt")) >= since

        def read(envelope: Json) -> None:
            action, running = field(envelope, "action"), chat.turn
            if field(envelope, "rejectionReason"):
                return
            chat.apply(action)
            kind, state = text(action, "type"), field(action, "state")
            if kind == SNAPSHOT:
                last, active = items(state, "turns")[-1:], field(state, "activeTurn")
                tries.update({text(each, "id"): times_tried_again(each) for each in (*last, active)})
                for turn in filter(None, (*(each for each in last if is_new(each, state)), active)):
                    sight("turn", text(turn, "id"), turn)
                    for earlier in replay(turn):
                        self._hear(conversation, earlier)
                if steering := field(state, "steeringMessage"):
                    sight("steering", text(steering, "id"), steering)
                for queued in queued_in(state) if chat.turn else ():
                    sight("queued", text(queued, "id"), queued)
            elif kind in ("chat/turnStarted", "chat/turnResume"):
                key = text(action, "turnId")
                if kind == "chat/turnResume":
                    tries[key] = tries.get(key, 0) + 1
                sight("turn", key, action)
            elif kind == "chat/pendingMessageSet":
                sight(
                    "steering" if text(action, "kind") == "steering" else "queued", text(action, "id"), action
                )
            elif running and not chat.turn:
                self._stirred[session].set()
            elif isinstance(action, dict):
                self._hear(conversation, action)

        return read


async def idle_chats(finder: HostFinder, folder: Path) -> list[Json]:
    """The chats that a goal for this folder could continue, the newest first."""
    connection = await Connection.open(finder)
    try:
        sessions = await list_sessions(connection)
    finally:
        await connection.close()
    return [
        {"id": text(each, "resource"), "title": text(each, "title"), "modified": text(each, "modifiedAt")}
        for each in sessions
        if folder in folders_of(each) and not (is_busy(each) or is_archived(each))
    ]


async def until_listed(finder: HostFinder, session: str) -> None:
    """A window can open only a session that the host lists, and a new one is listed from its first turn."""
    with contextlib.suppress(TimeoutError, GoalwardError):
        async with asyncio.timeout(LISTED_WITHIN_SECONDS):
            connection = await Connection.open(finder)
            try:
                while True:
                    if any(text(each, "resource") == session for each in await list_sessions(connection)):
                        return
                    await asyncio.sleep(LISTING_SECONDS)
            finally:
                await connection.close()


async def list_sessions(connection: Connection) -> list[Json]:
    """The newest first."""
    found: list[object] = []
    cursor: Json = {}
    for _ in range(MOST_PAGES):
        page = await connection.request("listSessions", ROOT, **cursor)
        found += items(page, "items")
        if not (following := text(page, "nextCursor")):
            break
        cursor = {"cursor": following}
    summaries = (each for each in found if isinstance(each, dict))
    return sorted(summaries, key=lambda each: _moment(text(each, "modifiedAt")), reverse=True)


async def _happens(event: asyncio.Event, seconds: float) -> bool:
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()


def _brief(summary: Json) -> Json:
    return {
        key: summary[key] for key in ("resource", "status", "workingDirectories", "project") if key in summary
    }


def _moment(written: str) -> float:
    try:
        return datetime.fromisoformat(written).timestamp()
    except ValueError:
        return 0.0
