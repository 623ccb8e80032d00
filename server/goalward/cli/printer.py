"""Writing to the terminal or a pipe, without ever waiting for its reader."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    import queue

# Past this many lines that nobody has read, those that only show progress are dropped.
MAX_BACKLOG = 10_000

_Line = tuple[str | bytes, bool, bool]
_backlog: "queue.SimpleQueue[_Line | None] | None" = None


def emit(text: str | bytes, *, nl: bool = True, err: bool = False, passing: bool = False) -> None:
    if _backlog is None:
        _write(text, nl, err)
    elif not (passing and _backlog.qsize() > MAX_BACKLOG):
        _backlog.put((text, nl, err))


@contextmanager
def in_background() -> Iterator[None]:
    """Inside, a thread writes the output and the log's messages. Leaving waits until all of it is written."""
    import logging  # `status` does without these
    import queue
    import threading

    class LogHandler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            emit(self.format(record), err=True)

    global _backlog
    backlog = _backlog = queue.SimpleQueue()

    def write_all() -> None:
        while line := backlog.get():
            _write(*line)

    writer, handler = threading.Thread(target=write_all, daemon=True), LogHandler(logging.WARNING)
    writer.start()
    logging.getLogger().addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(handler)
        backlog.put(None)
        writer.join()
        _backlog = None


def _write(text: str | bytes, nl: bool, err: bool) -> None:
    """A reader that has gone, such as `head`, is no reason to stop the goal."""
    try:
        click.echo(text, nl=nl, err=err)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2 if err else 1)
