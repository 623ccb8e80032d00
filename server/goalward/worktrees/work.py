"""Committing and delivering a worktree's work. Paths are relative to the top of the checkout. Blocking."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath

from goalward.goal.errors import GoalwardError
from goalward.goal.proof import Proof
from goalward.goal.text import listed
from goalward.views.commit_message import with_proof
from goalward.workspace.git.as_user import as_user, names
from goalward.workspace.git.checkout import changed, untracked
from goalward.workspace.git.command import GitError
from goalward.workspace.git.keys import gaining_a_key
from goalward.workspace.git.marks import edited_behind_marks, marks_kept, unmark
from goalward.workspace.git.operations import under_way
from goalward.workspace.git.repository import read_text
from goalward.workspace.git.stray_links import stray_links
from goalward.workspace.paths.caches import is_cache
from goalward.worktrees.hooks import hooks_environment
from goalward.worktrees.records import Worktree

_CONFLICT_MARKER = re.compile(r"^(<{7}|>{7}) ", re.MULTILINE)
_FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


def uncommitted(top: Path, by_products: Collection[str] = ()) -> list[str]:
    """Changed and new files, less other repositories, new caches and new `by_products`."""
    return sorted({*changed(top, "--ignore-submodules=dirty", "HEAD"), *_new_files(top, by_products)})


def work_in(worktree: Worktree, by_products: Collection[str]) -> list[str]:
    return _work_among(worktree, uncommitted(worktree.top, by_products))


def new_work_in(worktree: Worktree, by_products: Collection[str]) -> list[str]:
    """The part of the work that git does not track yet."""
    return _work_among(worktree, _new_files(worktree.top, by_products))


def _new_files(top: Path, by_products: Collection[str]) -> list[str]:
    files = (path for path in untracked(top) if not path.endswith("/") and path not in by_products)
    return [path for path in files if not is_cache(top, path)]


def _work_among(worktree: Worktree, paths: list[str]) -> list[str]:
    no_work = {worktree.copied, *links_among(worktree.top, paths)}
    return [path for path in paths if path not in no_work]


def links_among(top: Path, paths: Collection[str]) -> set[str]:
    return _not_merged_in(top, stray_links(top, paths))


def set_keys_apart(worktree: Worktree, keys: Sequence[str]) -> tuple[list[str], list[str]]:
    """Unstages the files that have gained an API key, and gives the new ones and the tracked ones."""
    top = worktree.top
    paths = _not_merged_in(top, set(gaining_a_key(top, uncommitted(top), keys)))
    unstage(top, paths)
    new = paths.intersection(untracked(top)) if paths else set()
    return sorted(new), sorted(paths - new)


def hidden_edits(top: Path) -> list[str]:
    """The files that are edited behind a mark such as skip-worktree."""
    return sorted(edited_behind_marks(partial(as_user, top), top, set(names(top, "ls-files"))))


def _not_merged_in(top: Path, paths: set[str]) -> set[str]:
    """The paths, without those that a merge under way is bringing from the user's branch."""
    if paths and under_way(top) == "merge":
        return paths & {*changed(top, "MERGE_HEAD"), *untracked(top)}
    return paths


def with_hooks(worktree: Worktree, *arguments: str, hooks: bool = True) -> str:
    """Runs a git command that commits in the worktree."""
    if not hooks:
        return as_user(worktree.top, "-c", f"core.hooksPath={os.devnull}", *arguments)
    return as_user(worktree.top, *arguments, env=hooks_environment(worktree))


def announce(top: Path, paths: Collection[str], env: Mapping[str, str]) -> None:
    """Adds the paths to the index without their content, so that `git diff` includes them."""
    if paths:
        as_user(top, "add", "--intent-to-add", *_FROM_STDIN, stdin=literally(paths), env=env)


def unstage(top: Path, paths: Collection[str], commit: str = "HEAD") -> None:
    """Sets the paths in the index to their versions in that commit."""
    if paths:
        as_user(top, "reset", "-q", commit, *_FROM_STDIN, stdin=literally(paths))


def commit_work(
    worktree: Worktree,
    message: str,
    by_products: Collection[str],
    *,
    hooks: bool = True,
    spared: Collection[str] = (),
) -> None:
    """Commits the work on the worktree's branch, except for the `spared` files.

    It also concludes a merge whose conflicts were resolved there.
    """
    top, operation = worktree.top, under_way(worktree.top)
    if operation not in (None, "merge"):
        raise GoalwardError(f"A {operation} is under way in {top}. Finish it first.")
    unmerged = changed(top, "--cached", "--diff-filter=U")
    if marked := [path for path in unmerged if _CONFLICT_MARKER.search(read_text(top / path))]:
        raise GoalwardError(f"Conflicts are still marked in {top}: {listed(marked)}. Resolve them first.")
    work = [path for path in work_in(worktree, by_products) if path not in spared]
    if not work and not operation:
        return
    try:
        plan = [worktree.copied] if worktree.copied and worktree.copied not in unmerged else []
        as_user(top, "add", "--update", *(f":(exclude,literal){path}" for path in (*plan, *spared)))
        if new := sorted(set(work).intersection(new_work_in(worktree, by_products))):
            as_user(top, "add", *_FROM_STDIN, stdin=literally(new))
        unstage(top, links_among(top, uncommitted(top)))
        wording = ["--no-edit"] if operation else ["-m", message]
        with_hooks(worktree, "commit", "-q", *wording, hooks=hooks)
    except GitError as error:
        raise GoalwardError(
            f"The goal's work could not be committed. {error}\nCommit it yourself in {top}, then try again."
        ) from None


def add_proof(worktree: Worktree, proof: Proof) -> None:
    """Adds the proof to the last commit's message.

    No hook runs, since they have passed that commit already.
    """
    message = as_user(worktree.top, "log", "-1", "--no-show-signature", "--format=%B")
    amend = ("commit", "-q", "--amend", "--only", "--cleanup=whitespace", "--file=-")
    text = with_proof(message, proof).encode(errors="surrogateescape")
    as_user(worktree.top, "-c", f"core.hooksPath={os.devnull}", *amend, stdin=text)


def commit_plan(worktree: Worktree, target: str, message: str) -> None:
    """Commits a copied-in plan if `target` has changed it, since git refuses to merge over uncommitted
    changes.
    """
    top, plan = worktree.top, worktree.copied
    if plan in changed(top, f"HEAD...{target}"):
        with suppress(GitError):
            as_user(top, "add", "--force", f":(literal){plan}")
            with_hooks(worktree, "commit", "-q", "-m", message, f":(literal){plan}")


def in_the_way(top: Path, incoming: Iterable[str]) -> list[str]:
    """Uncommitted work, ignored files included, that those paths would overwrite."""
    edited = {*changed(top, "HEAD"), *changed(top, "--cached"), *hidden_edits(top)}
    tracked = set(names(top, "ls-files"))
    holders = {path.rpartition("/")[0] for path in tracked}
    folders = holders | {str(parent) for folder in holders for parent in PurePosixPath(folder).parents}

    def blocks(path: str) -> bool:
        return path in edited or (path not in tracked and path not in folders and os.path.lexists(top / path))

    return sorted(filter(blocks, incoming))


def can_spare(top: Path, path: str) -> bool:
    """Whether the index holds no version of the file that is neither committed nor on disk."""
    return not (path in changed(top, "--cached") and path in changed(top))


def fast_forward(top: Path, commit: str, spared: Sequence[str] = ()) -> None:
    """Fast-forwards, and leaves the `spared` files as they are on disk.

    Git skips a file whose index entry is already the new one.
    """
    git = partial(as_user, top, uninterrupted=True)  # or Ctrl-C would leave the user's files half merged
    paths = [f":(literal){path}" for path in spared]
    entries = git("ls-files", "--stage", "-z", "--", *paths) if paths else ""
    incoming = set(changed(top, "HEAD", commit))
    with marks_kept(git, incoming):
        # Git does not refresh the entry of a file marked skip-worktree or assume-unchanged. Without a
        # refresh, one that was saved unchanged would look edited.
        if unmark(git, {path for path in incoming if os.path.lexists(top / path)}):
            git("update-index", "-q", "--refresh")
        unstage(top, spared, commit)
        try:
            git("merge", "-q", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit)
        except GitError:
            if paths:
                git("update-index", "--force-remove", "--", *spared)
                git("update-index", "-z", "--index-info", stdin=os.fsencode(entries))
            raise


def literally(paths: Iterable[str]) -> bytes:
    return b"\0".join(b":(literal)" + os.fsencode(path) for path in paths)
