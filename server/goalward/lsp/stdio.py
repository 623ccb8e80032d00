"""The pipes to the editor.

Each has a daemon thread, so that an editor that is suspended never holds up a goal, and a pending read
never holds up the exit.
"""

import asyncio
import contextlib
import os
import queue
import threading

CHUNK_BYTES = 256 * 1024
FLUSH_SECONDS = 2


class Stdio:
    """Takes the standard streams for itself: children and stray prints get the null device and stderr."""

    def __init__(self) -> None:
        self.reader = asyncio.StreamReader()
        self._loop = asyncio.get_running_loop()
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        source, sink = os.dup(0), os.dup(1)
        null = os.open(os.devnull, os.O_RDONLY)
        os.dup2(null, 0)
        os.close(null)
        os.dup2(2, 1)
        self._writer = threading.Thread(target=self._write_all, args=(sink,), daemon=True)
        self._writer.start()
        threading.Thread(target=self._read_all, args=(source,), daemon=True).start()

    def write(self, data: bytes) -> None:
        self._outgoing.put(data)

    def close(self) -> None:
        self._outgoing.put(None)
        self._writer.join(FLUSH_SECONDS)

    def _read_all(self, source: int) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            with contextlib.suppress(OSError), open(source, "rb", buffering=0) as pipe:
                while chunk := pipe.read(CHUNK_BYTES):
                    self._loop.call_soon_threadsafe(self.reader.feed_data, chunk)
            self._loop.call_soon_threadsafe(self.reader.feed_eof)

    def _write_all(self, sink: int) -> None:
        with contextlib.suppress(OSError), open(sink, "wb") as pipe:
            while (data := self._outgoing.get()) is not None:
                pipe.write(data)
                pipe.flush()
