"""`goalward serve`: the server's life from `initialize` to exit.

The rest of Goalward is imported only once `initialize` has been answered, so the editor does not wait for it.
"""

import asyncio
import contextlib
import logging
import signal
import sys
import threading
from typing import TYPE_CHECKING

from lsprotocol import types
from pygls.io_ import run_async

from goalward import __version__
from goalward.commands.table import COMMANDS
from goalward.lsp.client import Client, Refusal
from goalward.lsp.stdio import Stdio

if TYPE_CHECKING:
    from goalward.lsp.session import Session


def serve() -> int:
    """Speak LSP on stdio until the editor leaves. Returns the exit code."""
    handler = logging.StreamHandler(sys.stderr)
    # A refused command is an answer, not a fault worth a traceback.
    handler.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], Refusal)))
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("goalward").setLevel(logging.INFO)
    logging.getLogger("pygls.server").setLevel(logging.CRITICAL)  # it repeats what the protocol logs
    return asyncio.run(Server().run())


class Server:
    def __init__(self) -> None:
        self._client = Client()
        self._session: Session | None = None
        self._closing: asyncio.Task[None] | None = None
        self._leaving = asyncio.Event()
        self._exit_code = 0
        self._client.on(types.INITIALIZE, self._initialize)
        self._client.on(types.INITIALIZED, self._initialized)
        self._client.on(types.SHUTDOWN, self._shutdown)
        self._client.on(types.EXIT, self._exit)
        self._client.on(types.SET_TRACE, lambda _: None)

    async def run(self) -> int:
        loop = asyncio.get_running_loop()
        for name in ("SIGTERM", "SIGINT", "SIGHUP"):
            if number := getattr(signal, name, None):
                signal.signal(number, lambda *_: loop.call_soon_threadsafe(self._leaving.set))
        with contextlib.closing(Stdio()) as stdio:
            self._client.protocol.set_writer(stdio)
            self._client.spawn(self._listen(stdio))
            await self._leaving.wait()
            await self._shutdown(None)
            self._client.cancel_tasks()
        return self._exit_code

    async def _listen(self, stdio: Stdio) -> None:
        try:
            with contextlib.suppress(asyncio.IncompleteReadError):
                await run_async(threading.Event(), stdio.reader, self._client.protocol)
        finally:
            self._leaving.set()

    def _initialize(self, params: types.InitializeParams) -> types.InitializeResult:
        self._client.hello = params
        capabilities = types.ServerCapabilities(
            position_encoding=self._client.encoding,
            text_document_sync=types.TextDocumentSyncOptions(
                open_close=True, change=types.TextDocumentSyncKind.Incremental, save=True
            ),
            execute_command_provider=types.ExecuteCommandOptions(
                [f"goalward.{name}" for name in (*COMMANDS, "goal")]
            ),
            code_lens_provider=types.CodeLensOptions(resolve_provider=False),
            code_action_provider=True,
            completion_provider=types.CompletionOptions(trigger_characters=["/"]),
            hover_provider=True,
            workspace=types.WorkspaceOptions(
                types.WorkspaceFoldersServerCapabilities(supported=True, change_notifications=True)
            ),
        )
        return types.InitializeResult(capabilities, types.ServerInfo("goalward", __version__))

    def _initialized(self, _: object) -> None:
        from goalward.lsp.session import Session

        self._session = Session(self._client)
        self._session.start()

    async def _shutdown(self, _: None) -> None:
        if self._closing is None:
            self._closing = asyncio.create_task(self._close())
        await asyncio.shield(self._closing)

    async def _close(self) -> None:
        if self._session is not None:
            await self._session.close()

    async def _exit(self, _: None) -> None:
        """Asynchronous so that it stays behind a `shutdown` that came with it."""
        self._exit_code = 0 if self._closing else 1
        self._leaving.set()
