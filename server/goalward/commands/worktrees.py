"""`--worktree`: a request runs in a new worktree."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from goalward.commands.request import Request
from goalward.config.team import TEAM_FILE
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.syntax import read_goal
from goalward.goal.text import listed, one_line
from goalward.ownership.orphans import makers_lock
from goalward.store.goals import GoalStore
from goalward.workspace.limits import check_workspace
from goalward.worktrees import copied_plan
from goalward.worktrees.hooks import take_warning
from goalward.worktrees.making import abandon, add_worktree, new_worktree
from goalward.worktrees.records import Worktree, workspace_of
from goalward.worktrees.work import uncommitted

_INSTALLED = (".venv", "venv", "node_modules")


def _objective(request: Request) -> str:
    """Without the flags and fields that were typed with it."""
    return request.text if request.literal else read_goal(request.text, lambda _: False).spec.objective


@asynccontextmanager
async def made(store: GoalStore, request: Request) -> AsyncIterator[tuple[Worktree, Request]]:
    """A new worktree, and the request as it runs there. If that sets no goal, nothing is left behind."""
    title, source = _objective(request) or Path(request.source or "").stem, request.source
    async with kept_if_used(store, workspace_of(store.state, request.folder), title) as worktree:
        if source and not request.text:
            worktree, source = await asyncio.to_thread(copied_plan.with_plan, worktree, Path(source))
        options = replace(request.options, worktree=False)
        yield worktree, replace(request, folder=worktree.folder, source=source, goal=None, options=options)


@asynccontextmanager
async def kept_if_used(store: GoalStore, workspace: Path, title: str) -> AsyncIterator[Worktree]:
    """A new worktree, which is removed again unless a goal is set in it."""
    await asyncio.to_thread(check_workspace, workspace)
    worktree = await asyncio.to_thread(new_worktree, store.state, workspace, title)
    lock = makers_lock(store.state, worktree)
    lock.take()  # cannot fail, since nobody else knows of it yet
    adding = asyncio.ensure_future(asyncio.to_thread(add_worktree, worktree))
    try:
        await asyncio.shield(adding)
        yield worktree
    finally:
        try:
            await asyncio.gather(adding, return_exceptions=True)
            if store.history(worktree.folder):
                worktree.making_mark.unlink(missing_ok=True)
            else:
                with suppress(GoalwardError, OSError):  # the next command sweeps it
                    await asyncio.to_thread(abandon, worktree)
        finally:
            lock.release()


def introduction(worktree: Worktree, checks: Sequence[str], setup: Sequence[str]) -> str:
    """Where it is, what it lacks that the workspace has, and what may lead its checks back there."""
    lines = [f"It runs on the branch {worktree.branch}, in {worktree.folder}."]
    yours = re.compile(rf"{re.escape(str(worktree.workspace))}(?![\w.-])")
    if leads_back := next(filter(yours.search, (*checks, os.environ.get("VIRTUAL_ENV", ""))), None):
        lines.append(
            f"The checks may test your folder instead of the worktree, through `{one_line(leads_back, 120)}`."
        )
    with suppress(GoalwardError):
        left = uncommitted(Path(worktree.repository))
        if left := [path for path in left if Path(path).name != TEAM_FILE and path != worktree.copied]:
            lines.append(f"Your uncommitted changes are not in it: {listed(left)}.")
        installed = [name for name in _INSTALLED if (worktree.workspace / name).is_dir()]
        lacking = [name for name in installed if not (worktree.folder / name).exists()]
        if lacking and not setup:
            lines.append(f"It has no {listed(lacking)}. If the checks need that, add `setup` to {TEAM_FILE}.")
    return "\n".join(filter(None, [*lines, take_warning(worktree)]))
