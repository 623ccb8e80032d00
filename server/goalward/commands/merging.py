"""`merge`: a worktree's work goes into the user's branch, if the checks pass on the merged result."""

import asyncio
import shlex
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from goalward.checkpoints.ledger import Ledger
from goalward.commands import arguments
from goalward.commands.merge_assessor import MergeAssessor
from goalward.commands.request import Reply, Request
from goalward.goal.assessment import describe_failure
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Message, Remedy
from goalward.goal.records import replace
from goalward.goal.state import Assessment, Done, Goal
from goalward.goal.text import counted, cut, listed, one_line
from goalward.ownership.owner import Owner
from goalward.plans.run import plan_of
from goalward.runner.runner import Runner
from goalward.views.commit_message import message_of_uncommitted
from goalward.workspace.git.keys import HOLDS_A_KEY
from goalward.workspace.git.stray_links import STRAY_LINK
from goalward.worktrees import copied_plan, hooks, leftovers, merging, removing
from goalward.worktrees.by_products import by_products
from goalward.worktrees.own_commits import Ahead
from goalward.worktrees.records import Worktree, worktree_at
from goalward.worktrees.work import (
    hidden_edits,
    set_keys_apart,
)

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
    await asyncio.to_thread(merging.target_of, worktree)
    products = await asyncio.to_thread(by_products, state, worktree, store.history(owner.folder))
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
        f"{behind} The checks ran with those files in place." if left.paths else "",
        _not_merged(left.links, STRAY_LINK),
        _not_merged(keyed, HOLDS_A_KEY),
        await asyncio.to_thread(leftovers.kept_branches, worktree),
        await asyncio.to_thread(copied_plan.note_merged, worktree),
        await asyncio.to_thread(hooks.take_warning, worktree),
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
    assessment, assessed_again = Assessment(), ""

    async def assess(ahead: Ahead, commit: str) -> str | None:
        nonlocal assessment, assessed_again
        assessment = await assessor.assess_merged(ahead, commit)
        if failed := next((result for result in assessment.checks if result.failed), None):
            return f"the {describe_failure(failed)}.\n{cut(failed.output.strip(), _OUTPUT_CHARS)}".rstrip()
        assessed_again = assessor.require_still_done(assessment)
        return None

    message = message_of_uncommitted(assessor.goal)
    try:
        merged = await merging.merge(worktree, assess, message, by_products=products, unsaved=unsaved)
    except merging.UnfitError as unfit:
        raise await asyncio.to_thread(_refusal, assessor.goal, worktree, unfit) from None
    dropped = await asyncio.to_thread(removing.left_dropped, worktree, merged.ahead)
    if merged.commit is None:
        if merged.ahead.tip == worktree.base:
            return "The goal changed nothing, so there is nothing to merge."
        if dropped and not merged.ahead.own:
            return f"The goal has nothing new for {merged.into}. {dropped}"
        return f"It is already merged into {merged.into}."
    passed = listed([f"`{one_line(result.command, 80)}`" for result in assessment.checks])
    proof = (
        f"Passed on the merged result: {passed}."
        if assessment.checks
        else "The goal has no check, so none was run."
    )
    files = counted(len(merged.files), "changed file")
    lines = (
        f"Merged {files} into {merged.into}, now at {merged.commit[:12]}. {proof}",
        assessed_again,
        dropped,
        _not_merged(merged.links, STRAY_LINK),
    )
    return "\n".join(filter(None, lines))


def _require_done(goal: Goal, *, anyway: bool) -> None:
    if goal.running:
        raise GoalwardError("This goal is still running.", Remedy("attach", goal=goal.id))
    if not (isinstance(goal.status, Done) or anyway):
        raise GoalwardError(
            f"This goal is not done: it is {goal.status.kind}. Finish it first.",
            Remedy("merge_anyway", goal=goal.id, detail="takes its work as it stands, if the checks pass"),
        )


def _not_merged(paths: Sequence[str], why: str) -> str:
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


def _left_out_refusal(work: list[str], goal: Goal, worktree: Worktree) -> GoalwardError:
    ignored = "Add an ignored file there with `git add -f`."
    nested = (
        "If it is a submodule, push its work. If it is another repository, move its .git folder away, and "
        "run `git rm --cached` on its path."
    )
    ways = " ".join(dict.fromkeys(nested if path.endswith("/") else ignored for path in work))
    return GoalwardError(
        f"Nothing was merged: git leaves out {listed(work, 20)}, which the work in {worktree.top} may need. "
        f"{ways} Then merge again.",
        Remedy("merge_anyway", goal=goal.id, detail="leaves that behind"),
    )


def _refusal(goal: Goal, worktree: Worktree, unfit: merging.UnfitError) -> GoalwardError:
    """The error for a merge that does not fit.

    It also prepares the worktree for the `git merge` that the error suggests.
    """
    commit = merging.ready_for_mending(worktree, unfit.ahead, message_of_uncommitted(goal))
    source, about, problem, task = unfit.into, "", unfit.problem, unfit.task
    if unfit.ahead.dropped:
        source = commit[:12]
        about = (
            f"\nThe commit {source} is {unfit.into} as it is now, with the commits that you rewrote undone."
        )
    by_agent = Remedy("merge_by_agent", f"Merge {source} into this branch with git, and {task}", goal.id)
    steps = f"run `git merge {shlex.quote(source)}` in {worktree.top}, and {task} there.{about}"
    by_hand = Remedy("merge_by_hand", goal=goal.id, detail=steps)
    return GoalwardError(problem, by_hand) if plan_of(goal) else GoalwardError(problem, by_agent, by_hand)
