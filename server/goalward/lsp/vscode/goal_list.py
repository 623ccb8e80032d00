"""Tells the extension of the goals that no open folder shows, whichever process runs them."""

import asyncio
import logging
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from goalward.commands.listing import listed_object, open_goals, spare_goals
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.lsp.client import Client
from goalward.lsp.folders import Folders
from goalward.lsp.status.pages import Pages
from goalward.lsp.vscode.window import PREFIX
from goalward.lsp.wording import worded_status
from goalward.ownership.current import stored_goal
from goalward.ownership.locks import FolderLock
from goalward.store.goals import GoalStore
from goalward.workspace.git.branch import current_branch
from goalward.worktrees.records import records_revision

# The list is read this often at most, and for at most this share of the time.
INTERVAL, SHARE = 0.5, 0.05

log = logging.getLogger(__name__)


class GoalList:
    def __init__(self, client: Client, folders: Folders, pages: Pages, state: Path) -> None:
        self._client = client
        self._folders = folders
        self._pages = pages
        self._state = state
        self._goals: list[Goal] = []
        self._told: list[dict[str, Any]] = []

    async def watch(self) -> None:
        seen, trouble = None, None
        # a separate connection, whose revision changes with this process's writes too
        with closing(GoalStore(self._state)) as store:
            while True:
                began = time.monotonic()
                try:
                    branches = {folder: current_branch(folder) for folder in self._folders}
                    signs = (store.revision(), records_revision(self._state), branches)
                    if signs != seen or self._an_owner_died():
                        await self._refresh()
                        seen = signs
                except (GoalwardError, OSError) as error:
                    if str(error) != trouble:
                        log.warning("%s", trouble := str(error))
                await asyncio.sleep(max(INTERVAL, (time.monotonic() - began) / SHARE))

    def _an_owner_died(self) -> bool:
        running = (Path(goal.folder) for goal in self._goals if goal.running)
        return any(FolderLock(self._state, folder).is_free() for folder in running)

    async def _refresh(self) -> None:
        before = self._goals
        self._goals, rows = await asyncio.to_thread(self._read, list(self._folders))
        for goal in self._goals:
            if goal not in before:
                self._pages.keep_up(goal)
        if rows != self._told:
            self._told = rows
            self._client.notify(PREFIX + "otherGoals", {"goals": rows})

    def _read(self, folders: list[Path]) -> tuple[list[Goal], list[dict[str, Any]]]:
        with closing(GoalStore(self._state)) as store:
            shown = {goal.id for folder in folders if (goal := stored_goal(store, folder))}
            unfinished = open_goals(store)
            spare = spare_goals(store, unfinished)
        goals = [goal for goal in (*unfinished, *spare) if goal.id not in shown]
        rows = [worded_status(listed_object(self._state, goal), goal) for goal in goals]
        for goal, row in zip(goals, rows, strict=True):
            row.update(spare=goal in spare, here=Path(row["workspace"]) in folders)
        return goals, rows
