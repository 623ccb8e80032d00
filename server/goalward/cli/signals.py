"""The signals that ask a command in a shell to end."""

import asyncio
import signal
from collections.abc import Callable


def on_signals(names: tuple[str, ...], then: Callable[[int], object]) -> None:
    """`then` runs in the event loop. An ignored signal stays ignored, as `nohup` asks."""
    loop = asyncio.get_running_loop()
    for name in names:
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda got, _: loop.is_closed() or loop.call_soon_threadsafe(then, got))
