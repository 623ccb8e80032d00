"""Which goals keep their checkpoints, however much room those take."""

import asyncio
import logging
import time
from pathlib import Path

from goalward.checkpoints.records.pruning import prune
from goalward.goal.errors import GoalwardError
from goalward.ownership.current import is_merged
from goalward.plans.run import plan_of
from goalward.runner.host import Host
from goalward.store.goals import GoalStore
from goalward.worktrees.records import all_worktrees

log = logging.getLogger(__name__)


async def prune_checkpoints(host: Host, folder: Path) -> None:
    """In all folders, to the limit that holds in this one. A failure is only logged."""
    try:
        size, now = host.settings(folder).goals.checkpoint_megabytes * 1024 * 1024, time.time()
        await asyncio.to_thread(prune, host.store.state, folder, _still_needed(host.store), size, now)
    except (GoalwardError, OSError) as error:
        log.warning("Old checkpoints were not pruned: %s", error)


def _still_needed(store: GoalStore) -> set[str]:
    """The goals whose checkpoints must stay.

    A merge needs those of all goals in its worktree, to tell work from by-products and to rebuild a deleted
    folder.
    """
    goals = store.unfinished()
    for worktree in all_worktrees(store.state):
        there = store.history(worktree.folder)
        goals += [] if all(is_merged(goal, worktree) for goal in there) else there
    plans = filter(None, map(plan_of, goals))
    return {goal.id for goal in (*goals, *(job.goal for plan in plans for job in plan.jobs))}
