"""A rehearsal: the merged result is made in the worktree, on no branch, for the checks to run on. Blocking.

A mark in the worktree's git folder says how to get back, so the next command can end one that was killed.
"""

import os
import shutil
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from goalward.workspace.git.as_user import as_user, succeeds
from goalward.workspace.git.branch import current_branch
from goalward.workspace.git.checkout import changed, contains, head, untracked
from goalward.workspace.git.command import GitError
from goalward.workspace.git.left_out import ignored
from goalward.workspace.git.operations import under_way
from goalward.workspace.git.repository import read_text
from goalward.workspace.git.stray_links import stray_links
from goalward.workspace.paths.caches import is_cache
from goalward.worktrees import ticks
from goalward.worktrees.hooks import check_out
from goalward.worktrees.own_commits import Ahead, stand_in
from goalward.worktrees.records import Worktree, own_file
from goalward.worktrees.work import commit_work, unstage, with_hooks, work_in

_MARK = "goalward-trial"  # Keep this name, so that a merge killed under an older release is still found.
_LOCK_SECONDS = 2  # for a git that is still running to finish


class ConflictError(Exception):
    def __init__(self, paths: list[str]) -> None:
        super().__init__(paths)
        self.paths = paths


class Rehearsed(Struct, frozen=True):
    commit: str
    links: list[str]  # stray symbolic links that the goal had committed, and that are left out


def begin(
    worktree: Worktree,
    ahead: Ahead,
    onto: str,
    message: str,
    *,
    hooks: bool = True,
    as_one_commit: bool = False,
) -> Rehearsed:
    """Adds the goal's own commits to `onto`. `message` is for changes that none of them can carry.

    Raises ConflictError or GitError. Whatever comes of it, `end` must follow.
    """
    top, branch = worktree.top, current_branch(worktree.top)
    hidden = ignored(top)
    _mark(worktree).write_bytes(os.fsencode("\0".join([branch or ahead.tip, *untracked(top), *hidden])))
    _move_aside(worktree, _among(changed(top, "--diff-filter=A", ahead.tip, onto), hidden))
    with _plan_spared(worktree):
        try:
            if as_one_commit:
                _squash(worktree, ahead, onto, message)
            elif ahead.dropped:
                _replay(worktree, ahead, onto, message, hooks=hooks)
            else:
                _join(worktree, ahead.tip, onto, branch or worktree.branch)
        except (ConflictError, GitError):
            # `--merge` spares what the user has edited meanwhile, unless the merge has changed it too.
            if is_on(worktree) and not succeeds(top, "reset", "-q", "--merge"):
                as_user(top, "reset", "-q", "--hard")
            raise
        if links := sorted(stray_links(top, changed(top, onto, "HEAD"))):
            unstage(top, links, onto)
            with_hooks(worktree, "commit", "-q", "-m", "Leave out links to one machine's files", hooks=False)
    result = Rehearsed(head(top), links)
    _result_note(worktree).write_text(result.commit)
    return result


def is_on(worktree: Worktree) -> bool:
    return _mark(worktree).exists() and current_branch(worktree.top) is None


def keep_edits(worktree: Worktree, by_products: Collection[str]) -> str | None:
    """The branch that now holds what was edited or committed in the worktree meanwhile, if anything was."""
    top = worktree.top
    if _mark(worktree).exists():
        _clear_stale_locks(_mark(worktree).parent)
    if not is_on(worktree):
        return None
    if under_way(top):  # git was killed in the middle of a merge or a cherry-pick
        as_user(top, "reset", "-q")
    committed = read_text(_result_note(worktree)) not in ("", head(top))
    # The merged result may have other ignore rules, under which the user's `.env` would pass for new.
    no_work = {*by_products, *_among(untracked(top), _read_mark(worktree)[1])}
    if not (committed or work_in(worktree, no_work)):
        return None
    commit_work(worktree, "Keep what changed during a merge", no_work, hooks=False)
    kept = f"{worktree.branch}-kept-{head(top)[:6]}"
    as_user(top, "branch", "--force", kept)
    return kept


def end(worktree: Worktree) -> None:
    """Back to the worktree's own branch and files."""
    top, mark = worktree.top, _mark(worktree)
    if not mark.exists():
        return
    branch, had = _read_mark(worktree)
    if branch and is_on(worktree):
        with _plan_spared(worktree):
            check_out(top, "--force", branch, "--")
        for path in set(untracked(top)) - {*had, worktree.copied or ""}:
            if not is_cache(top, path):
                with suppress(OSError):
                    (top / path).unlink()
    _put_plan_back(worktree)
    _move_back(worktree)
    _result_note(worktree).unlink(missing_ok=True)
    mark.unlink()


def _join(worktree: Worktree, tip: str, onto: str, branch: str) -> None:
    """An ordinary merge, or a fast-forward."""
    top = worktree.top
    _check_out(top, tip if contains(top, tip, onto) else onto)

    def merge_as(message: str) -> None:
        if _merge(worktree, tip, "--ff", "--commit", "-m", message):
            with_hooks(worktree, "commit", "-q", "-m", message)

    try:
        merge_as(f"Merge branch '{branch}'")
    except GitError:
        if not under_way(top):
            raise
        # A hook refused. It may dislike the message, so retry with the work's own subject, which it has
        # accepted.
        as_user(top, "merge", "--abort")
        subject = as_user(top, "log", "-1", "--no-merges", "--no-show-signature", "--format=%s", tip, "--")
        merge_as("".join(filter(str.isprintable, subject)))


def _squash(worktree: Worktree, ahead: Ahead, onto: str, message: str) -> None:
    files = _merged_files(worktree, ahead, onto)
    if changed(worktree.top, "HEAD", files):
        as_user(worktree.top, "read-tree", "-u", "--reset", files)
        with_hooks(worktree, "commit", "-q", "-m", message)


def _merged_files(worktree: Worktree, ahead: Ahead, onto: str) -> str:
    """The tree of the merged result. It leaves `onto` checked out."""
    top = worktree.top
    _check_out(top, stand_in(worktree, ahead, onto) if ahead.dropped else onto)
    _merge(worktree, ahead.tip, "--no-ff", "--no-commit")
    files = as_user(top, "write-tree")
    as_user(top, "reset", "-q", "--hard", onto)
    return files


def _replay(worktree: Worktree, ahead: Ahead, onto: str, message: str, *, hooks: bool) -> None:
    """Copies the goal's own commits, since a merge would make the dropped ones ancestors again.

    The copies alone would lack what was changed in a merge commit, such as a resolved conflict. So the
    right files are worked out first, and a last commit holds whatever the copies leave to do.
    """
    top, files, conflicting = worktree.top, _merged_files(worktree, ahead, onto), []
    for commit in ahead.own:
        try:
            with_hooks(worktree, "cherry-pick", commit, hooks=hooks)
        except GitError:  # it conflicts, is a merge, or changes nothing any more
            conflicting += [commit] if _conflicts(top) else []
            as_user(top, "reset", "-q", "--hard")
    if changed(top, "HEAD", files):
        as_user(top, "read-tree", "-u", "--reset", files)
        wording = ("-C", *conflicting) if len(conflicting) == 1 else ("-m", message)
        with_hooks(worktree, "commit", "-q", *wording, hooks=hooks)


def _merge(worktree: Worktree, commit: str, *options: str) -> bool:
    """Merges, and returns True if only a plan conflicted and the result is still to be committed.

    For a plan that was copied in, the user's side is kept, since the ticks go back with the copy.
    """
    top, plan = worktree.top, worktree.copied
    try:
        with_hooks(worktree, "merge", "-q", "--no-squash", "--no-autostash", *options, commit)
    except GitError:
        if not (conflicts := _conflicts(top)):
            raise
        if others := ticks.resolve(top, (path for path in conflicts if path != plan)):
            raise ConflictError(others) from None
        unstage(top, [path for path in conflicts if path == plan])
        return True
    return False


def _conflicts(top: Path) -> list[str]:
    return changed(top, "--diff-filter=U") or changed(top, "--cached", "--diff-filter=U")


def _check_out(top: Path, commit: str) -> None:
    """Forced, because a file that a check left here may be a committed one by now."""
    check_out(top, "--force", "--detach", commit)


def _clear_stale_locks(git_dir: Path) -> None:
    """A git that was killed leaves its lock. These are the worktree's own, never the user's checkout's."""
    if not (git_dir / "commondir").exists():
        return
    deadline = time.monotonic() + _LOCK_SECONDS
    while (locks := list(git_dir.glob("*.lock"))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for lock in locks:
        lock.unlink(missing_ok=True)


def _among(paths: Iterable[str], places: Collection[str]) -> list[str]:
    """A place that ends in `/` is a folder."""
    files, folders = set(places), tuple(place for place in places if place.endswith("/"))
    return [path for path in paths if path in files or path.startswith(folders)]


def _move_aside(worktree: Worktree, paths: Iterable[str]) -> None:
    """Moves away ignored files that the user's branch now tracks, since the checkout would overwrite them."""
    for path in paths:
        if path != worktree.copied and (worktree.top / path).is_file():
            _move(worktree.top / path, _aside(worktree) / path)


def _move_back(worktree: Worktree) -> None:
    aside = _aside(worktree)
    for file in [path for path in aside.rglob("*") if not path.is_dir()]:
        _move(file, worktree.top / file.relative_to(aside))
    shutil.rmtree(aside, ignore_errors=True)


def _move(file: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(file, to)


@contextmanager
def _plan_spared(worktree: Worktree) -> Iterator[None]:
    """Saves a copied-in plan across a forced checkout. After a kill, the saved copy is the one to keep."""
    saved = _saved_plan(worktree)
    if worktree.copied and (plan := worktree.top / worktree.copied).is_file() and not saved.exists():
        shutil.copy(plan, saved)
    try:
        yield
    finally:
        _put_plan_back(worktree)


def _put_plan_back(worktree: Worktree) -> None:
    if worktree.copied and (saved := _saved_plan(worktree)).exists():
        _move(saved, worktree.top / worktree.copied)


def _saved_plan(worktree: Worktree) -> Path:
    return _mark(worktree).with_suffix(".plan")


def _aside(worktree: Worktree) -> Path:
    return _mark(worktree).with_suffix(".aside")


def _read_mark(worktree: Worktree) -> tuple[str, list[str]]:
    """What was checked out before, and what lay there untracked or ignored."""
    branch, *had = os.fsdecode(_mark(worktree).read_bytes()).split("\0")
    return branch, had


def _result_note(worktree: Worktree) -> Path:
    return _mark(worktree).with_suffix(".result")


def _mark(worktree: Worktree) -> Path:
    return own_file(worktree.top, _MARK)
