"""The tool calls of the folder's other chats, whose edits must not pass for those of the goal's commands."""

import asyncio
from pathlib import Path

from goalward.agents.ahp.discovery import HostFinder
from goalward.agents.ahp.session import folders_of
from goalward.agents.ahp.turn import Turn
from goalward.agents.ahp.watcher import ChatWatcher
from goalward.agents.fields import Json, text
from goalward.goal.evidence import ToolCall


class OtherChats:
    """They are followed only from a turn's first command to its end, and only their calls are kept."""

    def __init__(self, finder: HostFinder, folder: Path) -> None:
        self._finder, self._folder = finder, folder
        self._turn = Turn(lambda _: None, folder)
        self._following: asyncio.Task[None] | None = None
        self._closing: set[asyncio.Task[None]] = set()

    def follow(self, own: str) -> None:
        """`own` is the goal's conversation."""

        def hear(conversation: str, action: Json) -> None:
            if conversation != own and text(action, "type").startswith("chat/toolCall"):
                self._turn.apply(action, from_subagent=True)

        if self._following is None:
            watcher = ChatWatcher(
                lambda: self._finder,
                lambda summary: self._folder in folders_of(summary),
                lambda _: None,
                hear,
            )
            self._following = asyncio.create_task(watcher.run())

    def take_calls(self) -> tuple[ToolCall, ...]:
        if task := self._following:
            task.cancel()
            self._closing.add(task)
            task.add_done_callback(self._closing.discard)
        turn, self._turn, self._following = self._turn, Turn(lambda _: None, self._folder), None
        return turn.attempt(None).tool_calls

    async def close(self) -> None:
        self.take_calls()
        await asyncio.gather(*self._closing, return_exceptions=True)
