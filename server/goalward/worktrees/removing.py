"""Removing a worktree without losing its work. Blocking."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import ToolCall
from goalward.goal.messages import Message, Remedy
from goalward.goal.state import Goal
from goalward.goal.text import counted, listed
from goalward.views.commit_message import message_of_uncommitted
from goalward.workspace.git.as_user import as_user, succeeds
from goalward.workspace.git.branch import branches, current_branch
from goalward.workspace.git.checkout import head
from goalward.workspace.git.command import GitError
from goalward.worktrees import leftovers, rehearsal
from goalward.worktrees.by_products import by_products
from goalward.worktrees.making import end_killed_merge, mend
from goalward.worktrees.own_commits import Ahead, lost_changes, unmerged_commits
from goalward.worktrees.records import Worktree, require_repository
from goalward.worktrees.work import commit_work, hidden_edits, set_keys_apart, work_in


def unmerged(state: Path, worktree: Worktree, goals: Sequence[Goal]) -> str:
    """The work that is in the worktree or on its branch and not in the user's checkout, in a few words."""
    plan = (f"the changes to {path}" for path in leftovers.changed_plan(worktree))
    products = by_products(state, worktree, goals) if worktree.exists else set()
    return " and ".join([*_for_the_branch(worktree, products), *plan])


def _for_the_branch(worktree: Worktree, products: set[str]) -> list[str]:
    tips = [f"refs/heads/{worktree.branch}"] * (worktree.branch in branches(require_repository(worktree)))
    tips += [head(worktree.top)] if worktree.exists else []
    commits = len({commit for tip in tips for commit in unmerged_commits(worktree, tip).own})
    files = work_in(worktree, products) if worktree.exists else []
    counts = {"commit": commits, "uncommitted file": len(files)}
    return [counted(count, noun) for noun, count in counts.items() if count]


def left_dropped(worktree: Worktree, ahead: Ahead) -> str:
    """Names the commits that the worktree's branch still has, and the user's no longer does."""
    if commits := lost_changes(worktree, ahead):
        return f"Left out, because you have dropped or rewritten them: {listed(commits, 20)}."
    return ""


def offer_removal(state: Path, worktree: Worktree, goals: Sequence[Goal]) -> Message:
    """What `clear` says when it leaves the worktree in place."""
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
    """Removes the worktree.

    Unmerged work stays on the branch, and files that git would leave out are moved to a folder. `goals` has
    the newest first.
    """
    patches = leftovers.set_aside(worktree, goals, purging=purging)
    if not worktree.top.exists() and not Path(worktree.repository).exists():
        remove_worktree(worktree, keep_branch=False)
        return f"The worktree and its repository were gone already. {patches}".rstrip()
    if worktree.exists:
        end_killed_merge(worktree)
    rebuilt = "" if worktree.exists else mend(state, worktree, goals[0] if goals else None)
    products, branch = by_products(state, worktree, goals), worktree.branch
    left = leftovers.left_out(worktree, calls, products)
    outside = [*left.paths, *left.links, *leftovers.changed_plan(worktree)]
    outside += [*hidden_edits(worktree.top), *leftovers.among_built(worktree, calls)]
    new_with_keys, edited_with_keys = set_keys_apart(worktree, keys)
    outside += [*new_with_keys, *edited_with_keys]
    products.update(new_with_keys)
    message = message_of_uncommitted(goals[0]) if goals else "Keep unmerged work"
    if keep_branch := bool(_for_the_branch(worktree, products)):
        commit_work(worktree, message, products, hooks=False, spared=edited_with_keys)
        branch = current_branch(worktree.top) or f"{branch}-kept"
        succeeds(worktree.top, "branch", branch)  # in case HEAD is detached, so that its commits are kept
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
    ahead = unmerged_commits(worktree, head(top))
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


def remove_worktree(worktree: Worktree, *, keep_branch: bool) -> None:
    """Deletes the worktree with whatever is in its folder."""
    repository = Path(worktree.repository)
    try:
        as_user(repository, "worktree", "remove", "--force", worktree.path)
    except GitError as error:
        if worktree.exists:
            raise GoalwardError(f"The worktree {worktree.path} could not be removed: {error}") from None
        shutil.rmtree(worktree.top, ignore_errors=True)
    if not keep_branch:
        succeeds(repository, "branch", "-D", worktree.branch)
    worktree.update(removed=True)
