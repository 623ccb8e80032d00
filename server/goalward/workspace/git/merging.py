"""The steps of merging a worktree's branch. Paths are relative to the top of the checkout. Blocking."""

import os
import re
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from goalward.goal.errors import GoalwardError
from goalward.goal.text import listed
from goalward.workspace.git.as_user import as_user, names, succeeds
from goalward.workspace.git.branch import current_branch
from goalward.workspace.git.command import GitError
from goalward.workspace.git.repository import Repository, read_text
from goalward.workspace.git.worktrees import Worktree
from goalward.workspace.paths.caches import holds_cache, is_cache_name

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
    """Changed and new files. A new one does not count if it is a cache, or one of `by_products`."""
    new = (path for path in untracked(top) if path not in by_products and not _is_cache(top, path))
    return sorted({*changed(top, "HEAD"), *new})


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
        as_user(
            top, "add", "--update", *([f":(exclude,literal){worktree.copied}"] if worktree.copied else [])
        )
        if new := sorted(set(work) & set(untracked(top))):
            listing = b"\0".join(b":(literal)" + os.fsencode(path) for path in new)
            as_user(top, "add", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listing)
        wording = ["--no-edit"] if operation else ["-m", message]
        as_user(top, "commit", "-q", *wording, *([] if hooks else ["--no-verify"]))
    except GitError as error:
        raise GoalwardError(f"The goal's work in {top} could not be committed. {error}") from None


def begin_trial(worktree: Worktree, target: str, message: str) -> list[str]:
    """Puts the merged result in the worktree, on no branch, and returns the conflicts. See `end_trial`."""
    top, branch = worktree.top, current_branch(worktree.top)
    start = as_user(top, "rev-parse", "HEAD")
    if worktree.copied and (top / worktree.copied).is_file():
        shutil.copyfile(top / worktree.copied, _trial_mark(worktree).with_suffix(".plan"))
    _trial_mark(worktree).write_bytes(os.fsencode("\0".join([branch or start, *untracked(top)])))
    # Forced, because a file that a check left here may be a committed one by now.
    as_user(top, "checkout", "-q", "--force", "--detach", start if contains(top, start, target) else target)
    try:
        as_user(top, "merge", "-q", "--ff", "--commit", "--no-squash", "--no-autostash", "-m", message, start)
    except GitError:
        if conflicts := changed(top, "--diff-filter=U") or changed(top, "--cached", "--diff-filter=U"):
            return conflicts
        raise
    return []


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
        as_user(top, "checkout", "-q", "--force", branch, "--")
        for path in set(untracked(top)) - set(had):
            if not _is_cache(top, path):
                with suppress(OSError):
                    (top / path).unlink()
    if worktree.copied and (plan := mark.with_suffix(".plan")).exists():
        shutil.move(plan, top / worktree.copied)
    mark.unlink()


def in_the_way(top: Path, incoming: Iterable[str]) -> list[str]:
    """Uncommitted work, ignored files included, that those paths would overwrite."""
    edited = {*changed(top, "HEAD"), *changed(top, "--cached")}
    tracked = set(names(top, "ls-files"))
    folders = {str(parent) for path in tracked for parent in PurePosixPath(path).parents}

    def blocks(path: str) -> bool:
        return path in edited or (path not in tracked and path not in folders and os.path.lexists(top / path))

    return sorted(filter(blocks, incoming))


def fast_forward(top: Path, commit: str) -> None:
    as_user(top, "merge", "-q", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit)


def _trial_mark(worktree: Worktree) -> Path:
    repository = Repository.at(worktree.top)
    return (repository.git_dir if repository else worktree.top) / _TRIAL_MARK


def _is_cache(top: Path, path: str) -> bool:
    file = PurePosixPath(path)
    return is_cache_name(file.name, False) or any(
        is_cache_name(parent.name, True) or holds_cache((top / parent).as_posix())
        for parent in file.parents[:-1]
    )
