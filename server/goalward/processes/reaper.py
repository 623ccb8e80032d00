"""Ends a goal's processes when their owner dies, even by SIGKILL.

The owner holds one end of a pipe, and an idle process (`reaper_main.py`) reads the other. However the owner
dies, the system closes its end.
"""

import asyncio
import os
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

from goalward.goal.evidence import ProcessId
from goalward.processes import reaper_main, sessions
from goalward.processes.shell import DETACHED, RUN_MARKER
from goalward.processes.tree import MARKER, end_processes, marked, outlasting

REAPER_MARKER = "GOALWARD_REAPER"

_PATIENCE = 25.0


class Reaper:
    """If this process dies between `start` and `close`, the goal is swept and then `stamp` is touched."""

    def __init__(self, goal_id: str, stamp: Path) -> None:
        self._goal_id = goal_id
        self._stamp = stamp
        self._pipe: BinaryIO | None = None
        self._spared = ""

    async def start(self) -> None:
        """Await this before starting any of the goal's processes, and before reading the stamp.

        It first waits for a dead owner's reaper to finish, since that reaper would end the new processes too.
        """
        await asyncio.to_thread(self._outwait_predecessors)
        reading, writing = os.pipe()
        self._pipe = os.fdopen(writing, "wb", buffering=0)
        self._send(self._spared)
        sessions.listeners[self._goal_id] = self._send_sessions
        await asyncio.to_thread(self._launch, os.fdopen(reading, "rb"))

    def spare(self, process: ProcessId | None) -> None:
        """Name the one process that may outlive the owner: the one that the goal waits on."""
        line = f"{process.pid} {process.started!r}" if process else ""
        if line != self._spared:
            self._spared = line
            self._send(line)

    async def close(self) -> None:
        """Dismiss the reaper. Nothing is swept, and the stamp is left alone."""
        sessions.listeners.pop(self._goal_id, None)
        self._send(reaper_main.DISMISSED)
        if self._pipe:
            self._pipe.close()
            self._pipe = None

    def _send_sessions(self) -> None:
        leaders = (f"{leader.pid}@{leader.started!r}" for leader in sessions.leaders(self._goal_id))
        self._send(" ".join([reaper_main.SESSIONS, *leaders]))

    def _send(self, line: str) -> None:
        # If the reaper was killed, the next owner's sweep does its work.
        if pipe := self._pipe:
            with suppress(OSError, ValueError):  # a sweep's thread may find it closed
                pipe.write(f"{line}\n".encode())

    def _outwait_predecessors(self) -> None:
        end_processes(outlasting(marked(self._goal_id, REAPER_MARKER), _PATIENCE))

    def _launch(self, orders: BinaryIO) -> None:
        # The reaper gets no markers, so that it survives the sweep of an enclosing goal and can then sweep
        # its own.
        env = {name: value for name, value in os.environ.items() if name not in (MARKER, RUN_MARKER)}
        stamp = self._stamp.absolute()
        with orders:
            child = subprocess.Popen(
                [sys.executable, "-I", "-S", reaper_main.__file__, self._goal_id, stamp, *_import_roots()],
                stdin=orders,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=stamp.anchor,
                env={**env, REAPER_MARKER: self._goal_id},
                **DETACHED,
            )
        if sys.platform != "win32":
            child.wait()


def _import_roots() -> list[str]:
    """Where the packages that a sweep needs were found. The reaper skips `site`, to start faster."""
    specs = [find_spec(name) for name in ("goalward", "filelock", "msgspec", "psutil")]
    return [str(Path(spec.origin).absolute().parents[1]) for spec in specs if spec and spec.origin]
