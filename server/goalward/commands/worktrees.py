"""A goal's worktree: making it, bringing a deleted one back, and removing it. All but `made` block."""

import asyncio
import os
import re
import shutil
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from goalward.checkpoints.by_products import ByProducts
from goalward.checkpoints.view import LedgerView
from goalward.commands import leftovers
from goalward.commands.request import Request
from goalward.config.team import TEAM_FILE, parse_team, read_team_file
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import ToolCall
from goalward.goal.messages import Message, Remedy
from goalward.goal.state import Goal
from goalward.goal.text import counted, listed, one_line
from goalward.ownership.orphans import makers_lock
from goalward.store.goals import GoalStore
from goalward.views.commit_message import message_of_uncommitted
from goalward.workspace.git import merging, rehearsal
from goalward.workspace.git.as_user import as_user, succeeds
from goalward.workspace.git.branch import branches, current_branch
from goalward.workspace.git.command import GitError
from goalward.workspace.git.own_commits import Ahead, commits_ahead, lost_changes
from goalward.workspace.git.worktrees import (
    Worktree,
    abandon,
    add_worktree,
    check_out_again,
    new_worktree,
    remove_worktree,
    require_repository,
    workspace_of,
)
from goalward.workspace.limits import check_workspace

_INSTALLED = (".venv", "venv", "node_modules")


@asynccontextmanager
async def made(store: GoalStore, request: Request) -> AsyncIterator[tuple[Worktree, Request]]:
    """A new worktree, and the request as it runs there. If that sets no goal, nothing is left behind."""
    workspace = workspace_of(store.state, request.folder)
    await asyncio.to_thread(check_workspace, workspace)
    title = request.text or Path(request.source or "").stem
    worktree, source = await asyncio.to_thread(new_worktree, store.state, workspace, title), request.source
    lock = makers_lock(store.state, worktree)
    lock.take()  # nobody else knows of it yet
    adding = asyncio.ensure_future(asyncio.to_thread(add_worktree, worktree))
    try:
        await asyncio.shield(adding)
        if source and not request.text:
            worktree, source = await asyncio.to_thread(_with_plan, worktree, Path(source))
        options = replace(request.options, worktree=False)
        yield worktree, replace(request, folder=worktree.folder, source=source, goal=None, options=options)
        worktree.making_mark.unlink()
    except BaseException:
        await asyncio.gather(adding, return_exceptions=True)
        if store.history(worktree.folder):
            worktree.making_mark.unlink(missing_ok=True)
        else:
            with suppress(GoalwardError, OSError):  # the next command sweeps it
                await asyncio.to_thread(abandon, worktree)
        raise
    finally:
        lock.release()


def _with_plan(worktree: Worktree, plan: Path) -> tuple[Worktree, str]:
    """The plan is ticked in the worktree. One that is not committed as it stands is copied there."""
    if not (plan.is_relative_to(worktree.repository) and plan.is_file()):
        return worktree, str(plan)
    path, content = plan.relative_to(worktree.repository), plan.read_bytes()
    copy = worktree.top / path
    if not copy.is_file() or path.as_posix() in merging.changed(Path(worktree.repository), "HEAD"):
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
        worktree = replace(worktree, copied=path.as_posix(), copied_digest=sha256(content).hexdigest())
        worktree.save()
    return worktree, str(copy)


def plan_is_as_copied(worktree: Worktree) -> bool:
    """Whether the user has not edited their plan since it was copied in."""
    with suppress(OSError):
        theirs = Path(worktree.repository, worktree.copied or "").read_bytes()
        return sha256(theirs).hexdigest() == worktree.copied_digest
    return False


def note_merged(worktree: Worktree) -> str:
    """A plan that was copied in goes back with its ticks, unless the user has edited theirs since."""
    worktree, told = worktree.update(merged_at=time.time()), ""
    if worktree.copied:
        theirs, copy = Path(worktree.repository, worktree.copied), worktree.top / worktree.copied
        with suppress(OSError):
            if plan_is_as_copied(worktree):
                theirs.write_bytes(content := copy.read_bytes())
                worktree.update(copied_digest=sha256(content).hexdigest())
            elif leftovers.changed_plan(worktree):
                told = f"You have edited {worktree.copied}, so it is left as it is. The ticks are in {copy}."
    return told


def introduction(worktree: Worktree, checks: Sequence[str]) -> str:
    """Where it is, what it lacks that the workspace has, and what may lead its checks back there."""
    lines = [f"It runs on the branch {worktree.branch}, in {worktree.folder}."]
    yours = re.compile(rf"{re.escape(str(worktree.workspace))}(?![\w.-])")
    if leads_back := next(filter(yours.search, (*checks, os.environ.get("VIRTUAL_ENV", ""))), None):
        lines.append(
            f"The checks may test your folder instead of the worktree, through `{one_line(leads_back, 120)}`."
        )
    with suppress(GoalwardError):
        left = merging.uncommitted(Path(worktree.repository))
        if left := [path for path in left if Path(path).name != TEAM_FILE and path != worktree.copied]:
            lines.append(f"Your uncommitted changes are not in it: {listed(left)}.")
        installed = [name for name in _INSTALLED if (worktree.workspace / name).is_dir()]
        lacking = [name for name in installed if not (worktree.folder / name).exists()]
        if lacking and not parse_team(read_team_file(worktree.workspace) or "").setup:
            lines.append(f"It has no {listed(lacking)}. If the checks need that, add `setup` to {TEAM_FILE}.")
    return "\n".join(lines)


def mend(state: Path, worktree: Worktree, goal: Goal | None) -> str:
    """Undoes a merge that was killed, and rebuilds a deleted folder from the branch and the checkpoints."""
    repository = require_repository(worktree)
    if worktree.removed:
        kept = f" Its work is on the branch {worktree.branch}." * (worktree.branch in branches(repository))
        raise GoalwardError(f"This goal's worktree was removed, so the goal can only be read.{kept}")
    if worktree.exists:
        return _end_killed_merge(worktree)
    with tempfile.TemporaryDirectory(prefix="goalward-") as scratch:
        view = LedgerView(state, worktree.folder, goal.id) if goal else None
        deleted, lost = list[str](), list[str]()
        if view and view.started():
            lost = list(view.export(Path(scratch)))
            deleted = [file.path for file in view.files(everyone=True) if file.change == "deleted"]
        check_out_again(worktree)
        links = [str(path.relative_to(scratch)) for path in Path(scratch).rglob("*") if path.is_symlink()]
        for path in (*deleted, *links):
            with suppress(OSError):
                (worktree.folder / path).unlink()
        shutil.copytree(scratch, worktree.folder, symlinks=True, dirs_exist_ok=True)
    lost = [path for path in lost if not (worktree.folder / path).exists()]
    rebuilt = "The worktree had been deleted. It is rebuilt from its branch and the goal's last checkpoint."
    return f"{rebuilt} No copy was kept of {listed(lost)}." if lost else rebuilt


def _end_killed_merge(worktree: Worktree) -> str:
    """The user may have worked there since, not knowing that it held a rehearsal."""
    kept = rehearsal.keep_edits(worktree, ())
    rehearsal.end(worktree)
    told = f"A merge was cut short in the worktree. What changed there since is on the branch {kept}."
    return told if kept else ""


def by_products(state: Path, worktree: Worktree, goals: Sequence[Goal]) -> set[str]:
    """What only the setup and the checks of the worktree's goals have written."""
    written, work, unseen = {path for goal in goals for path in goal.outputs}, set[str](), set[str]()
    for goal in reversed(goals):
        with suppress(GoalwardError):  # it has no checkpoints
            view = ByProducts(state, worktree.folder, goal.id)
            for path, is_by_product in view.changed().items():
                (written if is_by_product else work).add(path)
                unseen.discard(path)
            unseen.update(view.moved_since(view.tree()))
    return {Path(worktree.subfolder, path).as_posix() for path in written - work - unseen}


def unmerged(state: Path, worktree: Worktree, goals: Sequence[Goal]) -> str:
    """The work that is in the worktree or on its branch and not in the user's checkout, in a few words."""
    plan = (f"the changes to {path}" for path in leftovers.changed_plan(worktree))
    products = by_products(state, worktree, goals) if worktree.exists else set()
    return " and ".join([*_for_the_branch(worktree, products), *plan])


def _for_the_branch(worktree: Worktree, products: set[str]) -> list[str]:
    tips = [f"refs/heads/{worktree.branch}"] * (worktree.branch in branches(require_repository(worktree)))
    tips += [merging.head(worktree.top)] if worktree.exists else []
    commits = len({commit for tip in tips for commit in _unmerged_commits(worktree, tip).own})
    files = merging.work_in(worktree, products) if worktree.exists else []
    counts = {"commit": commits, "uncommitted file": len(files)}
    return [counted(count, noun) for noun, count in counts.items() if count]


def _unmerged_commits(worktree: Worktree, tip: str) -> Ahead:
    """Against the branch that the goal began from, unless the one that is checked out has them all."""
    checkout, began = Path(worktree.repository), worktree.base_branch
    places = [f"refs/heads/{began}"] * (began in branches(checkout))
    places += ["HEAD"] * succeeds(checkout, "rev-parse", "--verify", "HEAD")
    tip, *targets = as_user(checkout, "rev-parse", tip, *(places or [worktree.base])).split()
    has_all = (target for target in targets if merging.contains(checkout, target, tip))
    return commits_ahead(worktree, tip, next(has_all, targets[0]))


def left_dropped(worktree: Worktree, ahead: Ahead) -> str:
    """Names the commits that the worktree's branch still has, and the user's no longer does."""
    if commits := lost_changes(worktree, ahead):
        return f"Left out, because you have dropped or rewritten them: {listed(commits, 20)}."
    return ""


def offer_removal(state: Path, worktree: Worktree, goals: Sequence[Goal]) -> Message:
    """What `clear` says when it leaves the worktree."""
    work, goal_id = "", goals[0].id
    with suppress(GoalwardError):
        work = unmerged(state, worktree, goals)
    told, remedies = f"Its worktree stays, in {worktree.top}.", []
    if not worktree.exists:
        told = "Its worktree's folder was deleted. Removal keeps any work from its last checkpoint."
    elif work:
        told = f"Its worktree stays, in {worktree.top}, with unmerged work: {work}. Removal keeps the work."
        remedies.append(Remedy("merge_anyway", goal=goal_id, detail="brings the work in"))
    text = f"The goal is cleared. {told} {leftovers.set_aside(worktree, goals)}".rstrip()
    return Message.of(text, *remedies, Remedy("remove_worktree", goal=goal_id))


def remove(
    state: Path,
    worktree: Worktree,
    goals: Sequence[Goal],
    calls: Sequence[ToolCall],
    keys: Sequence[str],
    *,
    purging: bool,
) -> str:
    """Unmerged work stays on the branch, and what git would leave out goes to a folder. Newest goal first."""
    patches = leftovers.set_aside(worktree, goals, purging=purging)
    if not worktree.top.exists() and not Path(worktree.repository).exists():
        remove_worktree(worktree, keep_branch=False)
        return f"The worktree and its repository were gone already. {patches}".rstrip()
    if worktree.exists:
        _end_killed_merge(worktree)
    rebuilt = "" if worktree.exists else mend(state, worktree, goals[0] if goals else None)
    products, branch = by_products(state, worktree, goals), worktree.branch
    left = leftovers.left_out(worktree, calls, products)
    outside = [*left.paths, *left.links, *leftovers.changed_plan(worktree)]
    outside += [*merging.hidden_edits(worktree.top), *leftovers.among_built(worktree, calls)]
    new_with_keys, edited_with_keys = merging.set_keys_apart(worktree, keys)
    outside += [*new_with_keys, *edited_with_keys]
    products.update(new_with_keys)
    message = message_of_uncommitted(goals[0]) if goals else "Keep unmerged work"
    if keep_branch := bool(_for_the_branch(worktree, products)):
        merging.commit_work(worktree, message, products, hooks=False, spared=edited_with_keys)
        branch = current_branch(worktree.top) or f"{branch}-kept"
        succeeds(worktree.top, "branch", branch)  # for commits that are on none
    moved = leftovers.keep(worktree, outside)
    dropped = _without_dropped(worktree, branch, message) if keep_branch else ""
    remove_worktree(worktree, keep_branch=keep_branch)
    removed = (
        f"Removed the worktree. Its unmerged work stays on the branch {branch}: "
        f"`git branch -D {branch}` drops it."
        if keep_branch
        else f"Removed the worktree and its branch, {branch}."
    )
    told = (rebuilt, removed, dropped, moved, patches, leftovers.kept_branches(worktree))
    return " ".join(filter(None, told))


def _without_dropped(worktree: Worktree, branch: str, message: str) -> str:
    """Rebuilds the branch that is kept, so that merging it brings back nothing that the user dropped."""
    top = worktree.top
    ahead = _unmerged_commits(worktree, merging.head(top))
    if not (ahead.own and ahead.dropped and branch.startswith(worktree.branch)):
        return ""
    places = [ahead.target]
    with suppress(GitError):  # the user has rewritten their very first commit
        places.append(as_user(top, "merge-base", ahead.target, ahead.tip))
    for onto in places:
        try:
            with suppress(rehearsal.ConflictError, GitError):
                rebuilt = rehearsal.begin(worktree, ahead, onto, message, hooks=False)
                as_user(top, "branch", "--force", branch, rebuilt.commit)
                return left_dropped(worktree, ahead)
        finally:
            rehearsal.end(worktree)
    own = as_user(top, "rev-list", "--no-walk=unsorted", "--no-merges", "--abbrev-commit", *ahead.own).split()
    return (
        "It builds on commits that you have dropped or rewritten, and merging it would bring those back. "
        f"`git cherry-pick {' '.join(own)}` takes only the goal's."
    )
