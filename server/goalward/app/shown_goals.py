"""The goal that each folder shows, kept current whichever process changes it."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from goalward.goal.state import Assessment, Done, Goal
from goalward.ownership.current import current_goal
from goalward.ownership.folder_watch import watch_folder
from goalward.ownership.proven_tree import ProvenTree, marked
from goalward.store.goals import GoalStore
from goalward.workspace.git.branch import current_branch

# A done goal's folder is scanned this often at most, and for at most this share of the time.
SCAN_SECONDS, SCAN_SHARE = 2.0, 0.005

log = logging.getLogger(__name__)


class ShownGoals:
    """`look_up` gives a folder's goal as it is now, and `tell` is told of each change."""

    def __init__(
        self,
        store: GoalStore,
        look_up: Callable[[Path], Goal | None],
        tell: Callable[[Path, Goal | None], None],
    ) -> None:
        self._store = store
        self._look_up = look_up
        self._tell = tell
        self.goals: dict[Path, Goal | None] = {}
        self.watchers: dict[Path, asyncio.Task[None]] = {}
        self._moved_on: dict[Path, Assessment | None] = {}  # the proof that each folder has left behind

    def current(self, folder: Path) -> Goal | None:
        watched = folder in self.watchers and folder in self.goals
        return self.goals[folder] if watched else self._look_up(folder)

    def show(self, folder: Path, goal: Goal | None) -> None:
        if goal and goal.branch and current_branch(folder) not in (None, goal.branch):
            goal = current_goal(self._store, folder)
        goal = marked(goal, bool(goal and goal.assessment and goal.assessment == self._moved_on.get(folder)))
        if folder in self.goals and self.goals[folder] == goal:
            return
        self.goals[folder] = goal
        try:
            self._tell(folder, goal)
        except Exception:
            log.exception("A view failed; the goal goes on")

    def watch(self, folder: Path, first: Callable[[Path], Awaitable[None]]) -> None:
        def look() -> Goal | None:
            self.show(folder, self._look_up(folder))
            return self.goals[folder]

        async def keep_watch() -> None:
            await first(folder)
            await asyncio.gather(watch_folder(self._store, folder, look), self._watch_proven_tree(folder))

        if folder not in self.watchers:
            self.watchers[folder] = asyncio.create_task(keep_watch())

    def unwatch(self, folder: Path) -> None:
        if watcher := self.watchers.pop(folder, None):
            watcher.cancel()
        self.goals.pop(folder, None)

    async def close(self) -> None:
        for watcher in self.watchers.values():
            watcher.cancel()
        await asyncio.gather(*self.watchers.values(), return_exceptions=True)

    async def _watch_proven_tree(self, folder: Path) -> None:
        tree, spent = ProvenTree(self._store.state), 0.0
        while True:
            await asyncio.sleep(max(SCAN_SECONDS, spent / SCAN_SHARE))
            goal, began = self.goals.get(folder), time.monotonic()
            if goal and isinstance(goal.status, Done):
                moved_on = await asyncio.to_thread(tree.has_moved_on, goal)
                if self.goals.get(folder) == goal:
                    self._moved_on[folder] = goal.assessment if moved_on else None
                    self.show(folder, goal)
            spent = time.monotonic() - began
