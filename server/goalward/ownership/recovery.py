"""Taking over a running goal whose owner is gone."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from goalward.goal import events
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Waiting
from goalward.ownership.locks import FolderLock
from goalward.ownership.requests import drop_requests, stored_requests
from goalward.processes.waits import account_of, holds
from goalward.runner.runner import Runner

log = logging.getLogger(__name__)


async def recover(
    runner: Runner, lock: FolderLock, start_agent: Callable[[Runner], Awaitable[None]] | None
) -> bool:
    """With `start_agent`, a wait that still holds goes on. False if it has to be left to another owner."""
    goal, stamp = runner.goal, lock.death_stamp
    await runner.guard_processes()
    died_at = stamp.stat().st_mtime if stamp.exists() else 0.0
    if stored_requests(lock):  # recovery pauses the goal anyway
        start_agent = None
        drop_requests(lock)
    keep_wait, account = False, ""
    if isinstance(goal.status, Waiting):
        keep_wait = start_agent is not None and await asyncio.to_thread(holds, goal.status.wait, time.time())
        account = "" if keep_wait else await asyncio.to_thread(account_of, goal.status.wait, runner.secrets)
    if start_agent and keep_wait:
        try:
            await start_agent(runner)
        except GoalwardError as error:
            log.info("The wait is left to another owner: %s", error)
            return False
    runner.post(
        events.Recovered(died_at if goal.work and died_at >= goal.updated_at else None, keep_wait, account)
    )
    await runner.until(lambda goal: goal.work is None)
    if keep_wait:
        runner.follow_settings()
    return True
