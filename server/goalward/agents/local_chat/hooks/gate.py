"""The folder through which a window's hook script finds this server."""

import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from goalward.agents.local_chat.hooks.events import Output
from goalward.link.server import LinkServer


class HookGate:
    """Without the `listening` file, the script forwards commands only and costs next to nothing."""

    def __init__(self, folder: Path) -> None:
        self._endpoint = folder / "endpoint.json"
        self._flag = folder / "listening"
        self._listening = False

    async def open(self, link: LinkServer, answer: Callable[[dict[str, Any]], Awaitable[Output]]) -> None:
        async def handle(event: dict[str, Any]) -> str:
            # The script prints this as it is. Escaped to ASCII, it survives any console's code page.
            return json.dumps(await answer(event))

        (await link.grant(handle)).write(self._endpoint)

    def listen(self, wanted: bool) -> None:
        if wanted != self._listening:
            self._listening = wanted
            if wanted:
                self._flag.touch()
            else:
                self._flag.unlink(missing_ok=True)

    def close(self) -> None:
        self.listen(False)
        self._endpoint.unlink(missing_ok=True)
