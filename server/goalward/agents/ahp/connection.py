"""One JSON-RPC connection to an Agent Host, over a WebSocket."""

import asyncio
import contextlib
import itertools
import json
import logging
import sys
import uuid
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from websockets.asyncio.client import ClientConnection
from websockets.client import ClientProtocol
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidStatus
from websockets.uri import parse_uri

from goalward.agents.ahp.discovery import INSTEAD, Address, HostFinder, HostUnreachableError
from goalward.agents.fields import Json, count, field, items, text
from goalward.goal.errors import GoalwardError
from goalward.goal.text import one_line

ROOT = "ahp-root://"
VERSIONS = ("1.0.0", "0.9.0")
SNAPSHOT = "snapshot"  # the type of the made-up action that carries a channel's `state`
OPEN_SECONDS = 15.0
REQUEST_SECONDS = 60.0
MAX_MESSAGE_BYTES = 512 * 1024 * 1024  # a chat's whole history may come as one message
UNSUPPORTED_VERSION = -32005

LOST = "The connection to VS Code's Agent Host was lost."

# It is given an envelope: `channel`, `action`, and where they apply `origin` and `rejectionReason`.
Subscriber = Callable[[Json], None]

log = logging.getLogger(__name__)
# At the debug level the library logs every message, and those hold the token and the user's chats.
_wire_log = logging.getLogger(f"{__name__}.wire")
_wire_log.setLevel(logging.WARNING)


class RequestError(GoalwardError):
    def __init__(self, error: object) -> None:
        super().__init__(f"VS Code's Agent Host refused: {one_line(text(error, 'message'), 600)}")
        self.code = field(error, "code")
        self.data = field(error, "data")


class Connection:
    def __init__(self, socket: ClientConnection) -> None:
        self.client_id = f"goalward-{uuid.uuid4()}"
        self.version = ""  # of the protocol, as agreed
        self.agents: list[object] = []  # the harnesses on offer, with their models
        self.notified: Callable[[str, object], None] = lambda method, params: None
        self._socket = socket
        self._numbers = itertools.count(1)
        self._answers: dict[int, Callable[[object], None]] = {}
        self._subscribers: dict[str, Subscriber] = {ROOT: self._root_changed}
        self._outbox: asyncio.Queue[str] = asyncio.Queue()
        self._writing = asyncio.create_task(self._write())
        self.reading = asyncio.create_task(self._read())  # it ends when the connection does

    @classmethod
    async def open(cls, finder: HostFinder) -> "Connection":
        """Connects to the first host that accepts. If none does, the likeliest one's refusal is raised."""
        refusals = []
        for address in await asyncio.to_thread(finder.addresses):
            try:
                return await cls._open_at(address)
            except GoalwardError as refusal:
                refusals.append(refusal)
        raise refusals[0]

    @classmethod
    async def _open_at(cls, address: Address) -> "Connection":
        host = f"VS Code's Agent Host at {address}"
        try:
            async with asyncio.timeout(OPEN_SECONDS):
                connection = cls(await _open_socket(address))
                try:
                    await connection._initialize(host)
                except BaseException:
                    await connection.close()
                    raise
        except (OSError, InvalidHandshake) as error:
            if isinstance(error, InvalidStatus) and error.response.status_code in (401, 403):
                raise GoalwardError(
                    f"{host} refused the connection token. Restart VS Code, so that it publishes a new one, "
                    "or end agent.host with ?tkn=TOKEN."
                ) from None
            raise HostUnreachableError(
                f"{host} does not answer. Start or restart VS Code, or correct agent.host.", INSTEAD
            ) from None
        return connection

    async def _initialize(self, host: str) -> None:
        hello = {"protocolVersions": VERSIONS, "clientId": self.client_id, "initialSubscriptions": [ROOT]}
        try:
            answer = await self.request("initialize", ROOT, **hello)
            spoken = text(answer, "protocolVersion")
        except RequestError as error:
            if error.code != UNSUPPORTED_VERSION:
                raise
            answer, spoken = None, ", ".join(map(text, items(error.data, "supportedVersions")))
        if answer is None or _series(spoken) not in map(_series, VERSIONS):
            raise GoalwardError(
                f"{host} speaks protocol version {one_line(spoken, 60) or 'unknown'}, and Goalward speaks "
                f"{' and '.join(VERSIONS)}. Update the older of the two.",
                INSTEAD,
            )
        self.version = spoken
        for snapshot in items(answer, "snapshots"):
            self.agents = self.agents or items(snapshot, "state", "agents")

    async def request(self, method: str, channel: str, **params: object) -> object:
        return await self._request(method, {"channel": channel, **params}, lambda result: None)

    async def subscribe(self, channel: str, subscriber: Subscriber, **params: object) -> object:
        """The subscriber gets the snapshot, and then each later action. Returns the snapshot's state."""
        early: list[Json] = []
        self._subscribers[channel] = early.append

        def begin(result: object) -> None:
            self._subscribers[channel] = subscriber
            subscriber({"channel": channel, "action": {"type": SNAPSHOT, "state": _state(result)}})
            for envelope in early:
                if count(envelope, "serverSeq") > count(result, "snapshot", "fromSeq"):
                    subscriber(envelope)

        try:
            return _state(await self._request("subscribe", {"channel": channel, **params}, begin))
        except BaseException:
            self.unsubscribe(channel)
            raise

    async def state_of(self, channel: str) -> object:
        """The channel's state as it is now. Its subscriber, if it has one, notices nothing."""
        try:
            return _state(await self.request("subscribe", channel, view={"turns": 1}))
        finally:
            if channel not in self._subscribers:
                self._send({"method": "unsubscribe", "params": {"channel": channel}})

    def unsubscribe(self, channel: str) -> None:
        if self._subscribers.pop(channel, None):
            self._send({"method": "unsubscribe", "params": {"channel": channel}})

    def dispatch(self, channel: str, action_type: str, **fields: object) -> None:
        params = {
            "channel": channel,
            "clientSeq": next(self._numbers),
            "action": {"type": action_type, **fields},
        }
        self._send({"method": "dispatchAction", "params": params})

    async def round_trip(self) -> None:
        """Returns once all that the host had sent has been read. A refusal proves that as well."""
        with contextlib.suppress(GoalwardError):
            await self.request("ping", ROOT)

    async def close(self) -> None:
        try:
            flushed = asyncio.create_task(self._outbox.join())
            await asyncio.wait([flushed, self._writing], timeout=1, return_when=asyncio.FIRST_COMPLETED)
            flushed.cancel()
            await self._socket.close()
        finally:
            self._writing.cancel()
            self._socket.transport.abort()

    async def _request(self, method: str, params: Json, taken: Callable[[object], None]) -> object:
        """`taken` sees the result before the next message is read."""
        number, answer = next(self._numbers), asyncio.Future[object]()

        def answered(message: object) -> None:
            if not field(message, "error"):
                taken(field(message, "result"))
            answer.set_result(message)

        self._answers[number] = answered
        self._send({"id": number, "method": method, "params": params})
        try:
            awaited: list[asyncio.Future[Any]] = [answer, self.reading]
            await asyncio.wait(awaited, timeout=REQUEST_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._answers.pop(number, None)
        if not answer.done():
            raise HostUnreachableError(
                LOST if self.reading.done() else "VS Code's Agent Host does not answer."
            )
        if error := field(answer.result(), "error"):
            raise RequestError(error)
        return field(answer.result(), "result")

    def _send(self, message: Json) -> None:
        self._outbox.put_nowait(json.dumps({"jsonrpc": "2.0", **message}))

    async def _write(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            while True:
                await self._socket.send(await self._outbox.get())
                self._outbox.task_done()

    async def _read(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            async for data in self._socket:
                try:
                    self._take(json.loads(data))
                except Exception:
                    log.exception("A message from the Agent Host could not be handled")

    def _take(self, message: object) -> None:
        method, params, number = text(message, "method"), field(message, "params"), field(message, "id")
        if not method:
            if answered := self._answers.pop(count(message, "id"), None):
                answered(message)
        elif number is not None:  # the host may ask its clients for files, and this one serves none
            self._send({"id": number, "error": {"code": -32601, "message": "Method not found"}})
        elif method != "action":
            self.notified(method, params)
        elif isinstance(params, dict) and (subscriber := self._subscribers.get(text(params, "channel"))):
            subscriber(params)

    def _root_changed(self, envelope: Json) -> None:
        if text(envelope, "action", "type") == "root/agentsChanged":
            self.agents = items(envelope, "action", "agents")


async def _open_socket(address: Address) -> ClientConnection:
    """The library's own `connect` knows no Windows pipes, and would follow proxies and redirects."""
    query = f"?tkn={quote(address.token, safe='')}" if address.token else ""
    protocol = ClientProtocol(
        parse_uri(f"ws://localhost/{query}"), max_size=MAX_MESSAGE_BYTES, logger=_wire_log
    )
    socket, loop = ClientConnection(protocol, close_timeout=1), asyncio.get_running_loop()
    if not address.path:
        await loop.create_connection(lambda: socket, address.host, address.port)
    elif sys.platform == "win32":
        await loop.create_pipe_connection(lambda: socket, address.path)  # type: ignore[attr-defined]
        await asyncio.sleep(0)  # the protocol is told of its transport on the next turn of the loop
    else:
        await loop.create_unix_connection(lambda: socket, address.path)
    try:
        await socket.handshake()
    except BaseException:
        socket.transport.abort()
        raise
    return socket


def _state(subscribed: object) -> object:
    return field(subscribed, "snapshot", "state")


def _series(version: str) -> list[str]:
    """Versions are compatible within a major number, and before 1.0 within a minor one."""
    parts = version.split(".")
    return parts[:2] if parts[0] == "0" else parts[:1]
