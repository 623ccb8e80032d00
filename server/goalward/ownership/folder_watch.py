"""Notices what other processes do to a folder's goal, and branch switches."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path

from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.ownership.locks import FolderLock
from goalward.store.goals import GoalStore
from goalward.workspace.git.branch import current_branch

INTERVAL = 0.4

log = logging.getLogger(__name__)


async def watch_folder(store: GoalStore, folder: Path, look: Callable[[], Goal | None]) -> None:
    """Calls `look` whenever the goal may have changed. Each round costs a few system calls."""
    seen, goal, trouble = None, None, None
    while True:
        try:
            signs = (store.revision(), current_branch(folder))
            if signs != seen or (goal and goal.running and FolderLock(store.state, folder).is_free()):
                seen, goal = signs, look()
        except (GoalwardError, OSError) as error:
            if str(error) != trouble:
                trouble = str(error)
                log.warning("%s", error)
        await asyncio.sleep(INTERVAL)
