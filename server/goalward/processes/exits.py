"""Awaiting the exit of a process that is not our child."""

import asyncio
import os
import select
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from goalward.goal.evidence import ProcessId
from goalward.processes.tree import alive

_POLL = 0.075


async def exit_of(process: ProcessId) -> None:
    with suppress(OSError, AttributeError, OverflowError), _exit_signal(process.pid) as descriptor:
        # Check this after opening the descriptor, so that a pid that was reused meanwhile is never waited on.
        if await asyncio.to_thread(alive, process):
            await _readable(descriptor)
        return
    # The process is already gone, or this system cannot signal an exit.
    while await asyncio.to_thread(alive, process):  # noqa: ASYNC110
        await asyncio.sleep(_POLL)


@contextmanager
def _exit_signal(pid: int) -> Iterator[int]:
    """A descriptor that becomes readable at the exit. Raises where there is none."""
    if sys.platform == "linux":
        descriptor = os.pidfd_open(pid)
        try:
            yield descriptor
        finally:
            os.close(descriptor)
    elif sys.platform == "win32":
        raise OSError
    else:
        queue = select.kqueue()
        try:
            queue.control([select.kevent(pid, select.KQ_FILTER_PROC, fflags=select.KQ_NOTE_EXIT)], 0)
            yield queue.fileno()
        finally:
            queue.close()


async def _readable(descriptor: int) -> None:
    loop = asyncio.get_running_loop()
    ready = asyncio.Event()
    loop.add_reader(descriptor, ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(descriptor)
