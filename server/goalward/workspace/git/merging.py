"""The steps of merging a worktree's branch. Paths are relative to the top of the checkout. Blocking."""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from goalward.goal.errors import GoalwardError
from goalward.goal.text import listed
from goalward.workspace.git.as_user import as_user, names, succeeds
from goalward.workspace.git.branch import current_branch
from goalward.workspace.git.command import GitError
from goalward.workspace.git.repository import Repository, read_text
from goalward.workspace.git.worktrees import Worktree
from goalward.workspace.paths.caches import is_cache

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_START": "bisect",
}
_CONFLICT_MARKER = re.compile(r"^(<{7}|>{7}) ", re.MULTILINE)
_TRIAL_MARK = "goalward-trial"


def under_way(top: Path) -> str | None:
    """The git operation that a checkout is in the middle of."""
    repository = Repository.at(top)
    found = (what for name, what in _UNDER_WAY.items() if repository and (repository.git_dir / name).exists())
    return next(found, None)


def head(top: Path) -> str:
    return as_user(top, "rev-parse", "HEAD")


def contains(top: Path, commit: str, ancestor: str) -> bool:
    return succeeds(top, "merge-base", "--is-ancestor", ancestor, commit)


def changed(top: Path, *revisions: str) -> list[str]:
    return names(top, "diff", "--name-only", "--no-renames", "--no-relative", *revisions, "--")


def untracked(top: Path) -> list[str]:
    return names(top, "ls-files", "--others", "--exclude-standard")


def uncommitted(top: Path, by_products: Collection[str] = ()) -> list[str]:
    """Changed and new files, less other repositories, new caches and new `by_products`."""
    new = (path for path in untracked(top) if not path.endswith("/") and path not in by_products)
    edited = changed(top, "--ignore-submodules=dirty", "HEAD")
    return sorted({*edited, *(path for path in new if not is_cache(top, path))})


def work_in(worktree: Worktree, by_products: Collection[str]) -> list[str]:
    return [path for path in uncommitted(worktree.top, by_products) if path != worktree.copied]


def commit_work(
    worktree: Worktree, message: str, by_products: Collection[str], *, hooks: bool = True
) -> None:
    """On the worktree's branch. It also concludes a merge whose conflicts were resolved there."""
    top, operation = worktree.top, under_way(worktree.top)
    if operation not in (None, "merge"):
        raise GoalwardError(f"A {operation} is under way in {top}. Finish it first.")
    unmerged = changed(top, "--diff-filter=U")
    if marked := [path for path in unmerged if _CONFLICT_MARKER.search(read_text(top / path))]:
        raise GoalwardError(f"Conflicts are still marked in {top}: {listed(marked)}. Resolve them first.")
    work = work_in(worktree, by_products)
    if not work and not operation:
        return
    try:
        plan = [worktree.copied] if worktree.copied and worktree.copied not in unmerged else []
        as_user(top, "add", "--update", *(f":(exclude,literal){path}" for path in plan))
        if new := sorted(set(work) & set(untracked(top))):
            listing = b"\0".join(b":(literal)" + os.fsencode(path) for path in new)
            as_user(top, "add", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listing)
        wording = ["--no-edit"] if operation else ["-m", message]
        as_user(top, "commit", "-q", *wording, *([] if hooks else ["--no-verify"]))
    except GitError as error:
        raise GoalwardError(
            f"The goal's work could not be committed. {error}\nCommit it yourself in {top}, then try again."
        ) from None


def commit_plan(worktree: Worktree, target: str, message: str) -> None:
    """If `target` has changed the plan that was copied in, git merges nothing over the uncommitted copy."""
    top, plan = worktree.top, worktree.copied
    if plan in changed(top, f"HEAD...{target}"):
        with suppress(GitError):
            as_user(top, "add", "--force", f":(literal){plan}")
            as_user(top, "commit", "-q", "-m", message, f":(literal){plan}")


def begin_trial(worktree: Worktree, target: str) -> list[str]:
    """Puts the merged result in the worktree, on no branch, and returns the conflicts. See `end_trial`."""
    top, branch = worktree.top, current_branch(worktree.top)
    start = as_user(top, "rev-parse", "HEAD")
    _trial_mark(worktree).write_bytes(os.fsencode("\0".join([branch or start, *untracked(top)])))
    with _plan_spared(worktree):
        # Forced, because a file that a check left here may be a committed one by now.
        as_user(
            top, "checkout", "-q", "--force", "--detach", start if contains(top, start, target) else target
        )
        try:
            return _merge(worktree, start, f"Merge branch '{branch or worktree.branch}'")
        except GitError:
            if not under_way(top):
                raise
        # A hook has refused. If it was the wording, the work's own subject has passed it before.
        as_user(top, "merge", "--abort")
        subject = as_user(top, "log", "-1", "--no-merges", "--no-show-signature", "--format=%s", start, "--")
        return _merge(worktree, start, subject)


def in_trial(worktree: Worktree) -> bool:
    return _trial_mark(worktree).exists() and current_branch(worktree.top) is None


def keep_trial_edits(worktree: Worktree, by_products: Collection[str]) -> str | None:
    """The branch that now holds what has changed in the worktree during a trial, if anything has."""
    top = worktree.top
    if not in_trial(worktree) or under_way(top) or not work_in(worktree, by_products):
        return None
    commit_work(worktree, "Keep what changed during a merge", by_products, hooks=False)
    kept = f"{worktree.branch}-kept-{head(top)[:6]}"
    as_user(top, "branch", "--force", kept)
    return kept


def end_trial(worktree: Worktree) -> None:
    """Back to the worktree's own branch and files. It also mends a trial whose process was killed."""
    top, mark = worktree.top, _trial_mark(worktree)
    if not mark.exists():
        return
    branch, *had = os.fsdecode(mark.read_bytes()).split("\0")
    if in_trial(worktree):
        with _plan_spared(worktree):
            as_user(top, "checkout", "-q", "--force", branch, "--")
        for path in set(untracked(top)) - {*had, worktree.copied or ""}:
            if not is_cache(top, path):
                with suppress(OSError):
                    (top / path).unlink()
    _put_plan_back(worktree)
    mark.unlink()


def in_the_way(top: Path, incoming: Iterable[str]) -> list[str]:
    """Uncommitted work, ignored files included, that those paths would overwrite."""
    edited = {*changed(top, "HEAD"), *changed(top, "--cached")}
    tracked = set(names(top, "ls-files"))
    folders = {str(parent) for path in tracked for parent in PurePosixPath(path).parents}

    def blocks(path: str) -> bool:
        return path in edited or (path not in tracked and path not in folders and os.path.lexists(top / path))

    return sorted(filter(blocks, incoming))


def can_spare(top: Path, path: str) -> bool:
    """Whether the index holds no version of the file that is neither committed nor on disk."""
    return not (path in changed(top, "--cached") and path in changed(top))


def fast_forward(top: Path, commit: str, spared: Sequence[str] = ()) -> None:
    """The `spared` files stay as they are on disk: git passes over one whose index entry is the new one."""
    paths = [f":(literal){path}" for path in spared]
    entries = as_user(top, "ls-files", "--stage", "-z", "--", *paths) if paths else ""
    if paths:
        as_user(top, "reset", "-q", commit, "--", *paths)
    try:
        as_user(
            top, "merge", "-q", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit
        )
    except GitError:
        if paths:
            as_user(top, "update-index", "--force-remove", "--", *spared)
            as_user(top, "update-index", "-z", "--index-info", stdin=os.fsencode(entries))
        raise


def _merge(worktree: Worktree, commit: str, message: str) -> list[str]:
    """The conflicts. In a plan that was copied in, the user's side stands: the ticks come with the copy."""
    top, plan = worktree.top, worktree.copied
    try:
        as_user(
            top, "merge", "-q", "--ff", "--commit", "--no-squash", "--no-autostash", "-m", message, commit
        )
    except GitError:
        if not (conflicts := changed(top, "--diff-filter=U") or changed(top, "--cached", "--diff-filter=U")):
            raise
        if others := [path for path in conflicts if path != plan]:
            return others
        as_user(top, "reset", "-q", "HEAD", "--", f":(literal){plan}")
        as_user(top, "commit", "-q", "-m", message)
    return []


@contextmanager
def _plan_spared(worktree: Worktree) -> Iterator[None]:
    """A plan that was copied in outlasts a forced checkout. After a kill, the saved one is the true one."""
    saved = _saved_plan(worktree)
    if worktree.copied and (plan := worktree.top / worktree.copied).is_file() and not saved.exists():
        shutil.copy(plan, saved)
    try:
        yield
    finally:
        _put_plan_back(worktree)


def _put_plan_back(worktree: Worktree) -> None:
    if worktree.copied and (saved := _saved_plan(worktree)).exists():
        (plan := worktree.top / worktree.copied).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(saved, plan)


def _saved_plan(worktree: Worktree) -> Path:
    return _trial_mark(worktree).with_suffix(".plan")


def _trial_mark(worktree: Worktree) -> Path:
    repository = Repository.at(worktree.top)
    return (repository.git_dir if repository else worktree.top) / _TRIAL_MARK
