"""`merge`: a worktree's work goes into the user's branch, if the checks pass on the merged result.

The merge is tried in the worktree, which has what the checks need. The user's checkout only ever
fast-forwards to a commit that passed.
"""

import asyncio
import shlex
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from goalward.checkpoints.ledger import Ledger
from goalward.commands import arguments
from goalward.commands.merge_assessor import MergeAssessor
from goalward.commands.request import Reply, Request
from goalward.goal.assessment import describe_failure
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Message, Remedy
from goalward.goal.state import Done, Goal
from goalward.goal.text import counted, cut, listed, one_line
from goalward.ownership.owner import Owner
from goalward.runner.runner import Runner
from goalward.views.commit_message import message_of_uncommitted
from goalward.workspace.git.branch import branches, current_branch
from goalward.workspace.git.checkout import changed, contains, head
from goalward.workspace.git.command import GitError
from goalward.workspace.git.keys import HOLDS_A_KEY
from goalward.workspace.git.operations import under_way
from goalward.workspace.git.stray_links import STRAY_LINK
from goalward.worktrees import copied_plan, leftovers, rehearsal, removing
from goalward.worktrees.own_commits import Ahead, commits_ahead, stand_in
from goalward.worktrees.records import Worktree, worktree_at
from goalward.worktrees.work import (
    can_spare,
    commit_plan,
    fast_forward,
    hidden_edits,
    in_the_way,
    set_keys_apart,
)

_TRIES = 3
_OUTPUT_CHARS = 1500


async def merge(owner: Owner, request: Request) -> Reply:
    await owner.wind_down()
    state, runner = owner.host.store.state, owner.require_runner()
    goal, worktree = runner.goal, worktree_at(state, owner.folder)
    if worktree is None:
        raise GoalwardError(
            f"This goal has no worktree, so there is nothing to merge. It ran in {goal.folder}."
        )
    store, anyway = owner.host.store, arguments.merge(request.text)[1]
    _require_done(goal, anyway=anyway)
    await runner.guard_processes()
    await asyncio.to_thread(_target, worktree)
    products = await asyncio.to_thread(removing.by_products, state, worktree, store.history(owner.folder))
    left = await asyncio.to_thread(
        leftovers.left_out, worktree, leftovers.tool_calls(store, worktree), products
    )
    if left.work and not anyway:
        raise _left_out_refusal(left.work, goal, worktree)
    keyed = await asyncio.to_thread(_uncommittable, worktree, runner.secrets)
    products.update(keyed)
    assessor = await MergeAssessor.of(owner, worktree, anyway=anyway)
    await assessor.commit_work(products)
    unsaved = {*request.unsaved, *map(str, owner.host.unsaved_files())}
    try:
        async with _as_checks(runner):
            report = await _merged(assessor, worktree, unsaved, products)
    except (GoalwardError, asyncio.CancelledError) as error:
        if kept := await asyncio.to_thread(leftovers.kept_branches, worktree):
            _add_to(error, kept)
        raise
    behind = f"Not merged, because git leaves it out: {listed(left.paths, 20)}."
    lines = (
        report,
        f"{behind} Any check ran with that in place." if left.paths else "",
        _not_merged(left.links, STRAY_LINK),
        _not_merged(keyed, HOLDS_A_KEY),
        await asyncio.to_thread(leftovers.kept_branches, worktree),
        await asyncio.to_thread(copied_plan.note_merged, worktree),
        Message.of("Its worktree stays.", Remedy("remove_worktree", goal=goal.id)),
    )
    return Reply({}, ()).saying(*lines)


@asynccontextmanager
async def _as_checks(runner: Runner) -> AsyncIterator[None]:
    """So that the checkpoints tell what the merge's checks write from the user's edits before and after."""
    if not await runner.checkpoints.use(Ledger.started):
        yield
        return
    await runner.checkpoints.begin_checks(runner.goal)
    try:
        yield
    finally:
        await runner.checkpoints.end_checks(runner.goal, look=True)


def _add_to(error: BaseException, told: str) -> None:
    if isinstance(error, GoalwardError):
        error.message = replace(error.message, text=f"{error.message.text}\n{told}")
    else:
        error.add_note(told)


async def _merged(assessor: MergeAssessor, worktree: Worktree, unsaved: set[str], products: set[str]) -> str:
    for _ in range(_TRIES):
        name, target = await asyncio.to_thread(_target, worktree)
        work = await asyncio.to_thread(head, worktree.top)
        ahead = await asyncio.to_thread(commits_ahead, worktree, work, target)
        if not ahead.own:
            return await asyncio.to_thread(_nothing_to_merge, worktree, ahead, name)
        if report := await _try(assessor, worktree, ahead, name, unsaved, products):
            return report
    raise GoalwardError("Your branch kept moving while the checks ran, so nothing was merged. Merge again.")


def _nothing_to_merge(worktree: Worktree, ahead: Ahead, name: str) -> str:
    if ahead.tip == worktree.base:
        return "The goal changed nothing, so there is nothing to merge."
    if dropped := removing.left_dropped(worktree, ahead):
        return f"The goal has nothing new for {name}. {dropped}"
    return f"It is already merged into {name}."


def _require_done(goal: Goal, *, anyway: bool) -> None:
    if goal.running:
        raise GoalwardError("This goal is still running.", Remedy("attach", goal=goal.id))
    if not (isinstance(goal.status, Done) or anyway):
        raise GoalwardError(
            f"This goal is not done: it is {goal.status.kind}. Finish it first.",
            Remedy("merge_anyway", goal=goal.id, detail="takes its work as it stands, if the checks pass"),
        )


def _target(worktree: Worktree) -> tuple[str, str]:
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


async def _try(
    assessor: MergeAssessor,
    worktree: Worktree,
    ahead: Ahead,
    name: str,
    unsaved: set[str],
    products: set[str],
) -> str | None:
    """What to tell the user, or None if their branch, which is called `name`, moved meanwhile."""
    goal, checkout, target = assessor.goal, Path(worktree.repository), ahead.target

    async def refusal(problem: str, task: str) -> GoalwardError:
        return await asyncio.to_thread(_refusal, goal, worktree, ahead, name, problem, task)

    try:
        async with _rehearsing(worktree, ahead, message_of_uncommitted(goal), products) as merged:
            if merged.commit == target:  # copied before, by hand or by a merge that was killed at its end
                await asyncio.to_thread(worktree.update, ahead.tip)
                return f"It is already merged into {name}."
            incoming = await asyncio.to_thread(changed, checkout, target, merged.commit)
            await asyncio.to_thread(_require_room, worktree, incoming, unsaved)
            assessment = await assessor.assess_merged(ahead, merged.commit)
    except rehearsal.ConflictError as conflict:
        problem = f"Nothing was merged: it conflicts with {name} in {listed(conflict.paths, 20)}."
        raise await refusal(problem, "resolve the conflicts") from None
    except GitError as error:
        raise await refusal(f"Nothing was merged. {error}", "commit the merge") from None
    results = assessment.checks
    if failed := next((result for result in results if result.failed), None):
        output = cut(failed.output.strip(), _OUTPUT_CHARS)
        problem = f"Nothing was merged: on the merged result, the {describe_failure(failed)}.\n{output}"
        raise await refusal(problem.rstrip(), "make the checks pass")
    assessed_again = assessor.require_still_done(assessment)
    if await asyncio.to_thread(_target, worktree) != (name, target):
        return None
    spared = await asyncio.to_thread(_require_room, worktree, incoming, unsaved)
    try:
        await asyncio.to_thread(_deliver, worktree, ahead, merged.commit, spared)
    except GitError as error:
        if await asyncio.to_thread(head, checkout) != target:
            return None
        raise GoalwardError(f"Nothing was merged. {error}") from None
    passed = listed([f"`{one_line(result.command, 80)}`" for result in results])
    proof = (
        f"Passed on the merged result: {passed}." if results else "The goal has no check, so none was run."
    )
    lines = (
        f"Merged {counted(len(incoming), 'changed file')} into {name}, now at {merged.commit[:12]}. {proof}",
        assessed_again,
        await asyncio.to_thread(removing.left_dropped, worktree, ahead),
        _not_merged(merged.links, STRAY_LINK),
    )
    return "\n".join(filter(None, lines))


@asynccontextmanager
async def _rehearsing(
    worktree: Worktree, ahead: Ahead, message: str, products: set[str]
) -> AsyncIterator[rehearsal.Rehearsed]:
    """Inside, the worktree holds the merged result."""
    began = asyncio.ensure_future(asyncio.to_thread(rehearsal.begin, worktree, ahead, ahead.target, message))
    try:
        yield await asyncio.shield(began)
    finally:
        await asyncio.wait([began])
        began.exception()  # Ctrl-C fails its git too, and asyncio would print an error that nobody has read
        await asyncio.to_thread(rehearsal.keep_edits, worktree, products)
        await asyncio.to_thread(rehearsal.end, worktree)


def _deliver(worktree: Worktree, ahead: Ahead, merged: str, spared: list[str]) -> None:
    """One job for a thread, so that Ctrl-C cannot part the merge from its record."""
    fast_forward(Path(worktree.repository), merged, spared)
    worktree.update(ahead.tip, merged_at=time.time())


def _not_merged(paths: list[str], why: str) -> str:
    return f"Not merged, because {why}: {listed(paths, 20)}." if paths else ""


def _uncommittable(worktree: Worktree, keys: Sequence[str]) -> list[str]:
    """The new files that hold a key. A tracked file that cannot be committed stops the merge.

    The merged result is checked out over the worktree's files, so its edits would be lost.
    """
    if hidden := hidden_edits(worktree.top):
        raise GoalwardError(
            f"Nothing was merged: edits in {worktree.top} are hidden from git, in {listed(hidden, 20)}. "
            "Undo them, or take off the marks with `git update-index --no-skip-worktree` or "
            "`--no-assume-unchanged`. Then merge again."
        )
    new, tracked = set_keys_apart(worktree, keys)
    if tracked:
        raise GoalwardError(
            f"Nothing was merged: an API key was written to {listed(tracked, 20)}, in {worktree.top}. "
            "Take it out, then merge again."
        )
    return new


def _require_room(worktree: Worktree, incoming: list[str], unsaved: set[str]) -> list[str]:
    """Gives the files that the merge must not write: a plan that was copied in goes back as a copy."""
    checkout, plan = Path(worktree.repository), worktree.copied
    blocking, spared = in_the_way(checkout, incoming), []
    if plan and plan in incoming and can_spare(checkout, plan):
        spared = [plan] if plan in blocking or copied_plan.plan_is_as_copied(worktree) else []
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


def _left_out_refusal(work: list[str], goal: Goal, worktree: Worktree) -> GoalwardError:
    ignored = "Add an ignored file there with `git add -f`."
    nested = "Push a submodule's work. Of another repository, move .git away, and `git rm --cached` any link."
    ways = " ".join(dict.fromkeys(nested if path.endswith("/") else ignored for path in work))
    return GoalwardError(
        f"Nothing was merged: git leaves out {listed(work, 20)}, which the work in {worktree.top} may need. "
        f"{ways} Then merge again.",
        Remedy("merge_anyway", goal=goal.id, detail="leaves that behind"),
    )


def _refusal(
    goal: Goal, worktree: Worktree, ahead: Ahead, name: str, problem: str, task: str
) -> GoalwardError:
    """Readies the worktree for the ways on, which begin with `git merge` there.

    After a rewrite, merging the branch itself would keep what the user dropped, and may do nothing at all.
    """
    commit = stand_in(worktree, ahead, ahead.target) if ahead.dropped else ahead.target
    worktree.update(commit)
    commit_plan(worktree, commit, message_of_uncommitted(goal))
    source, about = name, ""
    if ahead.dropped:
        source = commit[:12]
        about = f"\nThe commit {source} is {name} as it is now, with the commits that you rewrote undone."
    by_agent = Remedy("merge_by_agent", f"Merge {source} into this branch with git, and {task}", goal.id)
    steps = f"run `git merge {shlex.quote(source)}` in {worktree.top}, and {task} there.{about}"
    by_hand = Remedy("merge_by_hand", goal=goal.id, detail=steps)
    return GoalwardError(problem, by_hand) if goal.plan else GoalwardError(problem, by_agent, by_hand)
