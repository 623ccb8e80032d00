"""Writes a goal's outcome into its chat, which would otherwise end on the agent's own claim."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from goalward.goal.attention import calls_for_attention
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal

if TYPE_CHECKING:
    from goalward.agents.ahp.discovery import HostFinder

NOTE_SECONDS = 5.0

log = logging.getLogger(__name__)


class ChatNotes:
    """The goal never waits for a note, and a failure is only logged."""

    def __init__(self, finder: Callable[[], "HostFinder"]) -> None:
        self._finder = finder
        self._known: dict[Path, Goal | None] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def know(self, folder: Path, goal: Goal | None) -> None:
        self._known[folder] = goal

    def follow(self, folder: Path, goal: Goal) -> None:
        before, self._known[folder] = self._known.get(folder), goal
        if not (before and before.id == goal.id and goal.conversation and goal.capabilities.adapter == "ahp"):
            return
        from goalward.agents.ahp.notes import link_to
        from goalward.views.chat_notes import moved_note, outcome_note

        left = before.conversation
        if left and left != goal.conversation and before.capabilities.adapter == "ahp":
            self._write(left, moved_note(goal, left, link_to(goal.conversation)), left=True)
        if not goal.running and calls_for_attention(before, goal):
            self._write(goal.conversation, outcome_note(goal), left=False)

    async def close(self) -> None:
        await asyncio.gather(*self._tasks)

    def _write(self, conversation: str, markdown: str, *, left: bool) -> None:
        from goalward.agents.ahp.notes import leave_note

        async def write() -> None:
            try:
                async with asyncio.timeout(NOTE_SECONDS):
                    await leave_note(self._finder(), conversation, markdown, left=left)
            except (GoalwardError, TimeoutError) as error:
                log.info("A note could not be left in the goal's chat: %s", error)

        task = asyncio.create_task(write())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
