"""The editor at the other end: what it can do, and how to talk to it."""

import asyncio
import inspect
import logging
import uuid
from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from cattrs import Converter
from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException
from pygls.protocol import (
    JsonRPCNotification,
    JsonRPCProtocol,
    JsonRPCRequestMessage,
    JsonRPCResponseMessage,
)
from pygls.server import JsonRPCServer

from goalward.goal.errors import GoalwardError

log = logging.getLogger(__name__)


class Refusal(JsonRpcException):
    """A GoalwardError on its way to the editor."""

    CODE = types.LSPErrorCodes.RequestFailed


class Protocol(JsonRPCProtocol):
    """LSP's types without pygls's handlers, whose documents wrongly break lines at form feeds
    and U+2028 too.
    """

    def get_message_type(self, method: str) -> type[Any] | None:
        return types.METHOD_TO_TYPES.get(method, (None,))[0]

    def get_result_type(self, method: str) -> type[Any] | None:
        return types.METHOD_TO_TYPES.get(method, (None, None))[1]


class PlainJson(dict[str, Any]):
    """A dict that needs no converting, so the converter does not walk through it when it is sent."""


def plain_converter() -> Converter:
    """A converter that leaves the parameters and results of Goalward's own methods as plain JSON, and lets
    them be absent.
    """
    converter = converters.get_converter()
    for kind, content in (
        (JsonRPCRequestMessage, "params"),
        (JsonRPCNotification, "params"),
        (JsonRPCResponseMessage, "result"),
    ):
        converter.register_structure_hook(kind, lambda data, cls, key=content: cls(**{key: None} | data))
    converter.register_unstructure_hook_func(lambda kind: kind is PlainJson, lambda value: value)
    return converter


class Client:
    def __init__(self) -> None:
        self.protocol = JsonRPCServer(Protocol, plain_converter).protocol
        self.hello = types.InitializeParams(types.ClientCapabilities())
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def options(self) -> Mapping[str, Any]:
        options = self.hello.initialization_options
        return options if isinstance(options, dict) else {}

    @property
    def encoding(self) -> types.PositionEncodingKind:
        known = {kind.value: kind for kind in types.PositionEncodingKind}
        offered = self.can("general.position_encodings") or ()
        return next((known[name] for name in offered if name in known), types.PositionEncodingKind.Utf16)

    @property
    def is_vscode(self) -> bool:
        """Whether it is Goalward's own extension."""
        return "vscode" in self.options

    @property
    def is_helix(self) -> bool:
        """Helix shows documents without declaring it, and only logs a command's error."""
        return self.hello.client_info is not None and self.hello.client_info.name == "helix"

    def can(self, capability: str) -> Any:
        """A client capability by its dotted name, in snake case, or None."""
        found: object = self.hello.capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def on(self, method: str, handler: Callable[[Any], Any]) -> None:
        """Handle a request or a notification. A GoalwardError fails the request with its message."""

        def handle(params: Any) -> Any:
            try:
                return handler(params)
            except GoalwardError as error:
                raise self._refusal(error) from None

        async def handle_async(params: Any) -> Any:
            try:
                return await handler(params)
            except GoalwardError as error:
                raise self._refusal(error) from None

        self.protocol.fm.add_builtin_feature(
            method, handle_async if inspect.iscoroutinefunction(handler) else handle
        )

    def _refusal(self, error: GoalwardError) -> Refusal:
        if not self.is_vscode:
            return Refusal(str(error))
        from goalward.lsp.wording import worded

        said = worded(error.message)
        return Refusal(said["message"], data=said)

    def notify(self, method: str, params: Any) -> None:
        self.protocol.notify(method, params)

    async def request(self, method: str, params: Any = None) -> Any:
        """Raises JsonRpcException if the editor refuses. Cancelling it tells the editor."""
        request_id = str(uuid.uuid4())
        try:
            return await self.protocol.send_request_async(method, params, request_id)
        except asyncio.CancelledError:
            self.notify(types.CANCEL_REQUEST, types.CancelParams(request_id))
            raise

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Run `work` in the background. Its failure is logged."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def cancel_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("A background task failed", exc_info=error)
