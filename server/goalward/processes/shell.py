"""Runs one of the user's commands in the user's shell, and leaves nothing of it behind."""

import asyncio
import os
import shutil
import subprocess
import sys
import uuid
from collections.abc import Awaitable, Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import IO, Any

from goalward.processes.finishing import to_the_end
from goalward.processes.tree import CLEANS_UP, MARKER, end_run, interrupt

# Tells one command's processes from the rest of the goal's, such as a server that the agent started.
RUN_MARKER = "GOALWARD_RUN"

# No controlling terminal: a password prompt fails at once, and Ctrl-C reaches only the owner.
DETACHED: dict[str, Any]
if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
else:
    DETACHED = {"start_new_session": True}

# How long output may trail the shell's exit, as it does in `cmd > >(tee log)`.
_TRAILING_OUTPUT = 1.0


class _Listener(asyncio.SubprocessProtocol):
    def __init__(self, on_output: Callable[[bytes], None]) -> None:
        self._on_output = on_output
        loop = asyncio.get_running_loop()
        self.exited: asyncio.Future[None] = loop.create_future()
        self.drained: asyncio.Future[None] = loop.create_future()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._on_output(data)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.drained.set_result(None)

    def process_exited(self) -> None:
        self.exited.set_result(None)


async def run_in_shell(
    command: str,
    folder: Path,
    env: Mapping[str, str | None],
    on_output: Callable[[bytes], None],
    time_limit: float | None = None,
    *,
    stdin: IO[bytes] | None = None,
    gently: bool = False,
    confine: Callable[[], None] | None = None,
) -> int | None:
    """The exit code, or None if the time ran out. `env` changes the user's environment; None unsets.

    All that the command started has ended when this returns or is cancelled. Raises OSError or ValueError
    if the shell cannot be started. `gently` interrupts a command that is cut short, and lets it clean up.
    `confine` is called in the child, before the shell starts.
    """
    if gently and MARKER in env:  # so that the reaper is gentle too
        env = {**env, CLEANS_UP: env[MARKER]}
    run = uuid.uuid4().hex
    whole = {**os.environ, **env, RUN_MARKER: run}
    listener = _Listener(on_output)
    launch = asyncio.ensure_future(
        asyncio.get_running_loop().subprocess_shell(
            lambda: listener,
            command,
            executable=_user_shell(),
            stdin=stdin or subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env={name: value for name, value in whole.items() if value is not None},
            preexec_fn=confine,
            **DETACHED,
        )
    )
    try:
        # A cancelled launch would kill the shell alone, and then wait for its children to close the pipe.
        transport, _ = await asyncio.shield(launch)
        await asyncio.wait([listener.exited], timeout=time_limit)
        exit_code = transport.get_returncode()
        if exit_code is not None:
            await asyncio.wait([listener.drained], timeout=_TRAILING_OUTPUT)
        return exit_code
    finally:
        await to_the_end(_clean_up(run, launch, listener, gently))


async def _clean_up(
    run: str,
    launch: Awaitable[tuple[asyncio.SubprocessTransport, _Listener]],
    listener: _Listener,
    gently: bool,
) -> None:
    transport, _ = await launch
    with closing(transport):
        if gently and transport.get_returncode() is None:
            await asyncio.to_thread(interrupt, [transport.get_pid()])
        await asyncio.to_thread(end_run, RUN_MARKER, run, transport.get_pid())
        await asyncio.wait([listener.exited, listener.drained], timeout=_TRAILING_OUTPUT)


def shell_name() -> str:
    return _user_shell() or ("cmd" if sys.platform == "win32" else "sh")


def _user_shell() -> str | None:
    """None is the system's: /bin/sh, or COMSPEC on Windows."""
    return None if sys.platform == "win32" else shutil.which(os.environ.get("SHELL") or "sh")
