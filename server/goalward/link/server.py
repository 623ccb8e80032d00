"""The listening side of the link. A token reaches one handler and nothing else."""

import asyncio
import contextlib
import json
import logging
import secrets
from collections.abc import Callable, Coroutine
from typing import Any

from goalward.goal.errors import GoalwardError
from goalward.link.endpoint import HOST, Endpoint

Handler = Callable[[dict[str, Any]], Coroutine[Any, Any, Any]]

MAX_REQUEST_BYTES = 32 * 1024 * 1024
REQUEST_SECONDS = 30

log = logging.getLogger(__name__)


class LinkServer:
    def __init__(self) -> None:
        self._server: asyncio.Server | None = None
        self._starting = asyncio.Lock()
        self._handlers: dict[str, Handler] = {}

    async def grant(self, handler: Handler) -> Endpoint:
        """A new token for `handler`, which is cancelled if its caller hangs up."""
        async with self._starting:
            if self._server is None:
                self._server = await asyncio.start_server(self._serve, HOST, 0, limit=MAX_REQUEST_BYTES)
        token = secrets.token_urlsafe(32)
        self._handlers[token] = handler
        return Endpoint(self._server.sockets[0].getsockname()[1], token)

    def revoke(self, endpoint: Endpoint) -> None:
        self._handlers.pop(endpoint.token, None)

    def close(self) -> None:
        if self._server is not None:
            self._server.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, asyncio.CancelledError):
            try:
                request = json.loads(await asyncio.wait_for(reader.readline(), REQUEST_SECONDS))
                handler, body = self._handlers[request["token"]], request["body"]
            except (ValueError, LookupError, TypeError):
                return
            answering = asyncio.create_task(_answer(handler, body))
            hung_up = asyncio.create_task(_hang_up(reader))
            try:
                await asyncio.wait((answering, hung_up), return_when=asyncio.FIRST_COMPLETED)
                if answering.done():
                    writer.write(json.dumps(answering.result()).encode() + b"\n")
                    await writer.drain()
            finally:
                answering.cancel()
                hung_up.cancel()


async def _hang_up(reader: asyncio.StreamReader) -> None:
    with contextlib.suppress(OSError):
        await reader.read(1)


async def _answer(handler: Handler, body: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"result": await handler(body)}
    except GoalwardError as error:
        return {"error": str(error)}
    except Exception as error:
        log.exception("A link request failed")
        return {"error": f"Goalward failed unexpectedly: {error!r}"}
