"""Merging a worktree's work into its target, which is the checkout that it was made from.

The merge is rehearsed in the worktree, which has what the checks need. The target only ever
fast-forwards to a commit that passed.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from goalward.goal.errors import GoalwardError
from goalward.goal.text import listed
from goalward.workspace.git.branch import branches, current_branch
from goalward.workspace.git.checkout import changed, contains, head
from goalward.workspace.git.command import GitError
from goalward.workspace.git.operations import under_way
from goalward.worktrees import copied_plan, rehearsal, ticks
from goalward.worktrees.own_commits import Ahead, commits_ahead, stand_in
from goalward.worktrees.records import Worktree
from goalward.worktrees.work import (
    can_spare,
    commit_plan,
    fast_forward,
    in_the_way,
)

_TRIES = 3

# Looks at the merged commit, which the worktree holds meanwhile. Gives what is wrong with it, if anything.
Assess = Callable[[Ahead, str], Awaitable[str | None]]


class Merged(Struct, frozen=True):
    into: str  # the name of the target's branch
    ahead: Ahead
    commit: str | None = None  # None if the target had all the work already
    files: Sequence[str] = ()
    links: Sequence[str] = ()  # stray symbolic links, which are left out


@dataclass
class UnfitError(Exception):
    """The work does not fit the target as that is now. It must be mended in the worktree."""

    into: str
    ahead: Ahead
    problem: str
    task: str  # what to do after merging the target into the worktree


async def merge(
    worktree: Worktree,
    assess: Assess,
    message: str,
    *,
    by_products: Collection[str] = (),
    unsaved: Collection[str] = (),
    as_one_commit: bool = False,
) -> Merged:
    """Merges what is committed in the worktree. `message` is for any commit that has to be made of it.

    Raises UnfitError, or GoalwardError if the obstacle is in the target. Both sides are then as they were.
    """
    checkout = Path(worktree.repository)
    for _ in range(_TRIES):
        name, target = await asyncio.to_thread(target_of, worktree)
        tip = await asyncio.to_thread(head, worktree.top)
        ahead = await asyncio.to_thread(commits_ahead, worktree, tip, target)
        if not ahead.own:
            return Merged(name, ahead)
        try:
            async with _rehearsing(worktree, ahead, message, by_products, as_one_commit) as merged:
                # the target has these changes already, by hand or from a killed merge
                if merged.commit == target:
                    await asyncio.to_thread(worktree.update, ahead.tip)
                    return Merged(name, ahead)
                incoming = await asyncio.to_thread(changed, checkout, target, merged.commit)
                await asyncio.to_thread(_require_room, worktree, merged.commit, incoming, unsaved)
                objection = await assess(ahead, merged.commit)
        except rehearsal.ConflictError as conflict:
            problem = f"Nothing was merged: it conflicts with {name} in {listed(conflict.paths, 20)}."
            raise UnfitError(name, ahead, problem, "resolve the conflicts") from None
        except GitError as error:
            raise UnfitError(name, ahead, f"Nothing was merged. {error}", "commit the merge") from None
        if objection:
            problem = f"Nothing was merged: on the merged result, {objection}"
            raise UnfitError(name, ahead, problem, "make the checks pass")
        if await asyncio.to_thread(target_of, worktree) != (name, target):
            continue
        spared = await asyncio.to_thread(_require_room, worktree, merged.commit, incoming, unsaved)
        try:
            await asyncio.to_thread(_deliver, worktree, ahead, merged.commit, spared)
        except GitError as error:
            if await asyncio.to_thread(head, checkout) != target:
                continue
            raise GoalwardError(f"Nothing was merged. {error}") from None
        return Merged(name, ahead, merged.commit, incoming, merged.links)
    raise GoalwardError("Your branch kept moving while the checks ran, so nothing was merged. Merge again.")


def ready_for_mending(worktree: Worktree, ahead: Ahead, message: str) -> str:
    """After an UnfitError, returns the commit to merge into the worktree. Blocking.

    If the user has rewritten their history, merging their branch itself would keep the commits that they
    dropped, or do nothing at all. So a stand-in commit is used then.
    """
    commit = stand_in(worktree, ahead, ahead.target) if ahead.dropped else ahead.target
    worktree.update(commit)
    commit_plan(worktree, commit, message)
    return commit


def target_of(worktree: Worktree) -> tuple[str, str]:
    """The name and the commit of what the user has checked out."""
    checkout = Path(worktree.repository)
    if operation := under_way(checkout):
        raise GoalwardError(
            f"A {operation} is under way in {checkout}. Finish or abort it, then merge again."
        )
    branch, commit = current_branch(checkout), head(checkout)
    began = worktree.base_branch
    if branch != began and began in branches(checkout) and not contains(checkout, commit, worktree.base):
        raise GoalwardError(
            f"This goal began from {began}, and {branch or 'your checkout'} lacks some of its commits, "
            f"which the work may need. Switch to {began} first."
        )
    return branch or commit[:12], commit


@asynccontextmanager
async def _rehearsing(
    worktree: Worktree, ahead: Ahead, message: str, products: Collection[str], as_one_commit: bool
) -> AsyncIterator[rehearsal.Rehearsed]:
    """Inside, the worktree holds the merged result."""
    began = asyncio.ensure_future(
        asyncio.to_thread(
            rehearsal.begin, worktree, ahead, ahead.target, message, as_one_commit=as_one_commit
        )
    )
    try:
        yield await asyncio.shield(began)
    finally:
        await asyncio.wait([began])
        began.exception()  # Read the error so that asyncio does not print it. Ctrl-C makes this git fail too.
        await asyncio.to_thread(rehearsal.keep_edits, worktree, products)
        await asyncio.to_thread(rehearsal.end, worktree)


def _deliver(worktree: Worktree, ahead: Ahead, merged: str, spared: list[str]) -> None:
    """Fast-forwards and records it in one thread job, so that Ctrl-C cannot come between the two."""
    checkout = Path(worktree.repository)
    fast_forward(checkout, merged, spared)
    for path in set(spared) - {worktree.copied}:
        if content := ticks.ticked_on_disk(checkout, path, ahead.target, merged):
            (checkout / path).write_bytes(content)
    worktree.update(ahead.tip, merged_at=time.time())


def _require_room(
    worktree: Worktree, merged: str, incoming: list[str], unsaved: Collection[str]
) -> list[str]:
    """Raises GoalwardError if the user's work is in the way. Returns the plans that git must not write.

    A plan that was copied in goes back as a copy, and one that the user is editing only gets its ticks.
    """
    checkout, plan = Path(worktree.repository), worktree.copied
    blocking, spared = in_the_way(checkout, incoming), []
    if plan and plan in incoming and can_spare(checkout, plan):
        spared = [plan] if plan in blocking or copied_plan.plan_is_as_copied(worktree) else []
    ticked = (
        path for path in blocking if path != plan and ticks.ticked_on_disk(checkout, path, "HEAD", merged)
    )
    spared += [path for path in ticked if can_spare(checkout, path)]
    if blocking := [path for path in blocking if path not in spared]:
        raise GoalwardError(
            f"Nothing was merged: your uncommitted work is in the way, in {listed(blocking, 20)}. "
            "Commit it, stash it (`git stash -u`) or move it, then merge again."
        )
    if blocking := [path for path in incoming if str(checkout / path) in unsaved]:
        raise GoalwardError(
            f"Nothing was merged: you have unsaved edits in {listed(blocking, 20)}. "
            "Save and commit them, or revert them, then merge again."
        )
    return spared
