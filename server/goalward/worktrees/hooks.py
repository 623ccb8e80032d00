"""Having the repository's hooks run for a commit in a goal's worktree. Blocking.

Git reads a relative `core.hooksPath` from the top of the checkout that commits, and runs no hook if the
folder is missing. Husky's `.husky/_` is ignored, so a new worktree lacks it.
"""

import os
from contextlib import suppress
from pathlib import Path

from goalward.workspace.git.as_user import as_user
from goalward.workspace.git.command import GitError
from goalward.worktrees.records import Worktree


def hooks_environment(worktree: Worktree | None) -> dict[str, str]:
    """Points one git command at the user's own hooks folder, if the worktree's lacks any of its files."""
    if worktree is None or (folder := _users_hooks(worktree)) is None:
        return {}
    # This is how `git -c` reaches child processes. Git reads single quotes only.
    setting = f"core.hooksPath={folder.as_posix()}".replace("'", "'\\''")
    return {"GIT_CONFIG_PARAMETERS": f"{os.environ.get('GIT_CONFIG_PARAMETERS', '')} '{setting}'".lstrip()}


def _users_hooks(worktree: Worktree) -> Path | None:
    with suppress(GitError):  # it is not set
        setting = as_user(Path(worktree.repository), "config", "--path", "--get", "core.hooksPath")
        if setting and not Path(setting).is_absolute():
            theirs, ours = Path(worktree.repository, setting), worktree.top / setting
            if not all((ours / file.relative_to(theirs)).exists() for file in theirs.rglob("*")):
                return theirs
    return None
