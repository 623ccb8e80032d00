"""The repository's hooks in a goal's worktree. Blocking.

Git reads a relative `core.hooksPath` from the top of the checkout that commits, and runs no hook if the
folder is missing. Husky's `.husky/_` is ignored, so a new worktree lacks it.
"""

import os
from contextlib import suppress
from pathlib import Path

from goalward.goal.text import one_line
from goalward.workspace.git.as_user import as_user
from goalward.workspace.git.command import GitError
from goalward.workspace.git.repository import Repository, read_text
from goalward.worktrees.records import Worktree, own_file

_FAILURE = "goalward-hook-failure"


def hooks_environment(worktree: Worktree | None) -> dict[str, str]:
    """Points one git command at the user's own hooks folder, if the worktree's lacks any of its files."""
    if worktree is None or (folder := _users_hooks(worktree)) is None:
        return {}
    # This is how `git -c` reaches child processes. Git reads single quotes only.
    setting = f"core.hooksPath={folder.as_posix()}".replace("'", "'\\''")
    return {"GIT_CONFIG_PARAMETERS": f"{os.environ.get('GIT_CONFIG_PARAMETERS', '')} '{setting}'".lstrip()}


def check_out(top: Path, *arguments: str) -> None:
    """Git gives a failed `post-checkout` hook's exit code as its own, although the checkout is done."""
    try:
        as_user(top, "checkout", "-q", *arguments)
    except GitError as error:
        as_user(top, "-c", f"core.hooksPath={os.devnull}", "checkout", "-q", *arguments)
        _note_failure(top, error)


def add_checkout(folder: Path, top: Path, *arguments: str) -> None:
    """Adds a worktree.

    If only the `post-checkout` hook fails, git reports an error but keeps the worktree.
    """
    try:
        as_user(folder, "worktree", "add", "-q", *arguments)
    except GitError as error:
        made = Repository.at(top)
        if made is None or (made.git_dir / "locked").exists():  # the lock is left if git was killed
            raise
        _note_failure(top, error)


def take_warning(worktree: Worktree) -> str:
    """A warning if a `post-checkout` hook has failed since the last call, or else an empty string."""
    said = read_text(file := own_file(worktree.top, _FAILURE))
    file.unlink(missing_ok=True)
    return (
        said and f"Your post-checkout hook failed in the worktree, which is checked out all the same: {said}"
    )


def _note_failure(top: Path, error: GitError) -> None:
    said = one_line(str(error).partition("failed: ")[2], 300)
    own_file(top, _FAILURE).write_text(said, encoding="utf-8", errors="replace")


def _users_hooks(worktree: Worktree) -> Path | None:
    with suppress(GitError):  # core.hooksPath is not set
        setting = as_user(Path(worktree.repository), "config", "--path", "--get", "core.hooksPath")
        if setting and not Path(setting).is_absolute():
            theirs, ours = Path(worktree.repository, setting), worktree.top / setting
            if not all((ours / file.relative_to(theirs)).exists() for file in theirs.rglob("*")):
                return theirs
    return None
