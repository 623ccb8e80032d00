"""Running git as the user would: with their identity, configuration and hooks. Blocking."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from goalward.goal.errors import GoalwardError
from goalward.goal.text import cut
from goalward.workspace.git.command import GIT_MISSING, GitError

# A hook or an alias that started Goalward has these, and they would point git at another checkout.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def as_user(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    uninterrupted: bool = False,
) -> str:
    """The output, without its last line break. Raises GitError with what git and its hooks said.

    An `uninterrupted` command is out of reach of the terminal's Ctrl-C.
    """
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    quiet = {"GIT_TERMINAL_PROMPT": "0", "GIT_EDITOR": "true", "GIT_OPTIONAL_LOCKS": "0"}
    try:
        ran = subprocess.run(
            ["git", "-C", folder, *arguments],
            input=stdin,
            capture_output=True,
            env={**inherited, **quiet, **(env or {})},
            start_new_session=uninterrupted,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0) if uninterrupted else 0,
        )
    except FileNotFoundError:
        raise GoalwardError(GIT_MISSING) from None
    if ran.returncode:
        said = (ran.stdout + ran.stderr).decode(errors="replace").strip()
        command = arguments[2] if arguments[0] == "-c" else arguments[0]
        raise GitError(f"git {command} failed: {cut(said, 1500) or f'exit code {ran.returncode}'}")
    return os.fsdecode(ran.stdout).removesuffix("\n")


def succeeds(folder: Path, *arguments: str) -> bool:
    try:
        as_user(folder, *arguments)
    except GitError:
        return False
    return True


def names(folder: Path, command: str, *arguments: str) -> list[str]:
    """The paths that a command lists."""
    return list(filter(None, as_user(folder, command, "-z", *arguments).split("\0")))
