"""The worktrees of a plan's tasks. Work moves between commits as a patch, which outlasts a kill. Blocking."""

import os
import re
import tempfile
import threading
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from goalward.checkpoints.records.pruning import purge
from goalward.config.folder_notes import forget_notes
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.workspace.git.as_user import as_user
from goalward.workspace.git.checkout import changed
from goalward.workspace.git.command import GitError
from goalward.workspace.git.repository import Repository, read_text
from goalward.worktrees.making import check_out_again, erase, new_worktree
from goalward.worktrees.records import Worktree, all_worktrees
from goalward.worktrees.setup import forget_set_up
from goalward.worktrees.work import can_spare, in_the_way, literally

# Git writes this subject in a conflict's closing marker, which tells real markers from those in a test's
# data.
_SUBJECT = "this task"
_MARKER = re.compile(rf"^>{{7}} \w+ \({_SUBJECT}\)", re.MULTILINE)
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
_PACKAGE_FILE = re.compile(
    r"(^|/)([^/]*[.-]lock(\.\w+|b|file)?|go\.sum|package\.json|pyproject\.toml|requirements[^/]*\.txt)$"
)
# Git reads every worktree's files when it adds or removes one, and fails if another is half made.
_one_at_a_time = threading.Lock()


def name(state: Path, folder: Path, plan_id: str, title: str) -> Worktree:
    """Names a task's worktree and saves only its record, so that it can be found after a kill."""
    worktree = replace(new_worktree(state, folder, title), plan=plan_id)
    for place in (Path(worktree.record).parent, worktree.top.parent):
        place.mkdir(parents=True, exist_ok=True, mode=0o700)
    worktree.save()
    return worktree


def make(worktree: Worktree, commit: str) -> None:
    with _one_at_a_time:
        erase(worktree)
        check_out_again(worktree.update(base=commit))


def move(state: Path, worktree: Worktree, commit: str, patch: str | None, base: str | None) -> None:
    """Resets the worktree to that commit, without the patch's work.

    Packages and what the checks wrote stay.
    """
    if not worktree.exists:
        make(worktree, commit)
        return
    note_incoming(state, worktree.folder, changed(worktree.top, base or "HEAD", commit))
    _reset(worktree, commit, _commit_of(worktree, patch, base) if patch and base else "HEAD")
    worktree.update(base=commit)


def pack(worktree: Worktree, base: str, others: Collection[str], file: Path) -> bool:
    """Writes a patch of all that differs from `base`, except for the `others`. False if nothing differs."""
    with tempfile.TemporaryDirectory(prefix="goalward-") as scratch:
        env = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        as_user(worktree.top, "read-tree", "HEAD", env=env)
        as_user(worktree.top, "add", "--all", env=env)
        differing = as_user(worktree.top, "diff-index", "--cached", "--name-only", "-z", base, env=env)
        if left_out := [path for path in in_folder(worktree, differing.split("\0")[:-1]) if path in others]:
            reset = ("reset", "-q", base, "--pathspec-from-file=-", "--pathspec-file-nul")
            as_user(worktree.folder, *reset, stdin=literally(left_out), env=env)
        file.parent.mkdir(parents=True, exist_ok=True)
        as_user(worktree.top, "diff-index", "--cached", "--binary", f"--output={file}", base, env=env)
    if not (has_work := file.stat().st_size > 0):
        file.unlink()
    return has_work


def unpack(worktree: Worktree, patch: str, base: str) -> tuple[list[str], list[str]]:
    """Merges the patch into the files. Gives the paths that it changes, and those of them that conflict."""
    top, work = worktree.top, _commit_of(worktree, patch, base)
    _reset(worktree, "HEAD", work)
    conflicts = []
    try:
        as_user(top, "-c", "rerere.enabled=false", *_NO_HOOKS, "cherry-pick", "--no-commit", work)
    except GitError:
        if not (conflicts := changed(top, "--diff-filter=U")):
            raise
    paths = {*changed(top, "HEAD"), *conflicts}
    as_user(top, "reset", "-q")
    return in_folder(worktree, paths), sorted(set(conflicts))


def still_conflicting(worktree: Worktree, paths: Iterable[str]) -> list[str]:
    files = (path for path in paths if (worktree.folder / path).is_file())
    return [path for path in files if _MARKER.search(read_text(worktree.folder / path))]


def room_for(
    worktree: Worktree, incoming: list[str], plan: str | None, unsaved: Collection[str]
) -> tuple[list[str], list[str]]:
    """In the plan's checkout: the files that git must not write, and the user's work that is in the way.

    Goalward ticks the plan there itself, around whatever the user has edited.
    """
    checkout, path = Path(worktree.repository), plan and Path(worktree.subfolder, plan).as_posix()
    spared = [path] if path and path in incoming and can_spare(checkout, path) else []
    written = [each for each in incoming if each not in spared]
    edited = (each for each in written if str(checkout / each) in unsaved)
    return spared, sorted({*in_the_way(checkout, written), *edited})


def note_incoming(state: Path, folder: Path, paths: Iterable[str]) -> None:
    """If other work has changed the project's packages, the setup runs again before the next check."""
    if any(map(_PACKAGE_FILE.search, paths)):
        forget_set_up(state, folder)


def in_folder(worktree: Worktree, paths: Iterable[str]) -> list[str]:
    """Paths from the top of the checkout, as the checkpoints name them."""
    inside = (
        path for path in map(PurePosixPath, paths) if path.is_relative_to(Path(worktree.subfolder).as_posix())
    )
    return sorted(path.relative_to(Path(worktree.subfolder).as_posix()).as_posix() for path in inside)


def remove(state: Path, worktree: Worktree) -> None:
    """Deletes the worktree, its branch and its checkpoints. The record goes last, so a retry can find it."""
    with _one_at_a_time:
        erase(worktree)
    purge(state, worktree.folder)
    forget_notes(state, worktree.folder)
    worktree.forget()


def sweep(state: Path, plan_id: str, kept: Collection[Path]) -> None:
    for worktree in all_worktrees(state):
        if worktree.plan == plan_id and worktree.folder not in kept:
            remove(state, worktree)


def _commit_of(worktree: Worktree, patch: str, base: str) -> str:
    """Turns the patch into a commit on no branch, so that git merges it with renames, modes and merge
    drivers.
    """
    if not Path(patch).is_file():
        raise GoalwardError(
            f"The task's changes were set aside in {patch}, which is gone. Run the plan again."
        )
    with tempfile.TemporaryDirectory(prefix="goalward-") as scratch:
        env = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        as_user(worktree.top, "read-tree", base, env=env)
        as_user(worktree.top, "apply", "--cached", "--whitespace=nowarn", patch, env=env)
        tree = as_user(worktree.top, "write-tree", env=env)
    return as_user(worktree.top, "commit-tree", "--no-gpg-sign", "-p", base, "-m", _SUBJECT, tree)


def _reset(worktree: Worktree, commit: str, work: str) -> None:
    """Resets hard. Git deletes only files that are in its index, so the work's files are put there first."""
    if repository := Repository.at(worktree.top):
        with suppress(OSError):  # left by a git that was killed with the last owner
            (repository.git_dir / "index.lock").unlink()
    as_user(worktree.top, "read-tree", "--reset", work)
    as_user(worktree.top, "reset", "-q", "--hard", commit)
