"""The folder through which a window's hook script finds this server."""

import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from goalward.agents.hooks.dialect import Output
from goalward.link.server import LinkServer


class HookGate:
    """The `listening` file names the chats that have a goal. From any other, only commands are forwarded."""

    def __init__(self, folder: Path) -> None:
        self._endpoint = folder / "endpoint.json"
        self._flag = folder / "listening"
        self._listening: frozenset[str] = frozenset()

    async def open(self, link: LinkServer, answer: Callable[[dict[str, Any]], Awaitable[Output]]) -> None:
        async def handle(event: dict[str, Any]) -> str:
            # The script prints this as it is. Escaped to ASCII, it survives any console's code page.
            return json.dumps(await answer(event))

        (await link.grant(handle)).write(self._endpoint)

    def listen(self, conversations: frozenset[str]) -> None:
        if conversations != self._listening:
            self._listening = conversations
            if conversations:
                draft = self._flag.with_suffix(".new")
                draft.write_text("\n".join(conversations), encoding="utf-8")
                draft.replace(self._flag)
            else:
                self._flag.unlink(missing_ok=True)

    def close(self) -> None:
        self.listen(frozenset())
        self._endpoint.unlink(missing_ok=True)
