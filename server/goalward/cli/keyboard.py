"""Answers that are typed at the terminal while a goal is shown."""

import asyncio
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from goalward.cli.output import Output
from goalward.commands.arguments import named_goal


def listen_for_answers(output: Output, on_answer: Callable[[str], None]) -> None:
    """Call it only once there is a question, so that input typed ahead is left for the shell."""
    if sys.platform != "win32":
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # a background job must not be suspended for reading
    output.line("Type an answer here, or give it from another shell.", dim=True)
    loop = asyncio.get_running_loop()

    def read_answers() -> None:
        # Unbuffered, because a buffer's lock in a daemon thread would abort the exit.
        with suppress(RuntimeError, OSError), open(0, "rb", buffering=0, closefd=False) as keyboard:
            for line in keyboard:
                if text := line.decode(errors="replace").strip():
                    _, words = named_goal(text.removeprefix("goalward answer"), anywhere=True)
                    loop.call_soon_threadsafe(on_answer, words)

    threading.Thread(target=read_answers, daemon=True).start()
