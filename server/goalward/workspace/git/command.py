"""Running git, so that nothing inherited decides which repository it touches."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

from goalward.goal.errors import GoalwardError
from goalward.goal.text import one_line

GIT_MISSING = "Goalward needs git to take checkpoints, in any folder. Install git and put it on PATH."

# Reading the user's repository must not refresh its index, fetch objects or start a daemon.
_READ_ONLY = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_REPLACE_OBJECTS": "1",
}
# For the few commands that need what a partial or shallow clone lacks.
MAY_FETCH = {
    "GIT_NO_LAZY_FETCH": "0",
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "GIT_TERMINAL_PROMPT": "0",
}
# These variables are inherited, unlike git's others, since they say where the user keeps their settings.
_SETTINGS = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")


class GitError(GoalwardError):
    pass


def git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    stdout: IO[bytes] | None = None,
) -> bytes:
    """Returns the output, unless it is sent to `stdout`."""
    if not stdin:
        return finish_git(start_git(folder, *arguments, env=env, stdout=stdout))
    # Python feeds a pipe 4 KB at a time, and would compete with other threads for each piece.
    with tempfile.TemporaryFile() as file:
        file.write(stdin)
        file.seek(0)
        return finish_git(start_git(folder, *arguments, env=env, stdin=file, stdout=stdout))


def start_git(
    folder: Path,
    *arguments: str,
    env: Mapping[str, str] | None = None,
    stdin: IO[bytes] | None = None,
    stdout: IO[bytes] | None = None,
) -> "subprocess.Popen[bytes]":
    inherited = {
        name: value for name, value in os.environ.items() if name in _SETTINGS or not name.startswith("GIT_")
    }
    options = [word for setting in (*_trust(), "core.fsmonitor=false") for word in ("-c", setting)]
    try:
        return subprocess.Popen(
            ["git", "-C", folder, *options, *arguments],
            stdin=stdin or subprocess.PIPE,
            stdout=stdout or subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**inherited, **_READ_ONLY, **(env or {})},
        )
    except FileNotFoundError:
        raise GoalwardError(GIT_MISSING) from None


def _trust() -> list[str]:
    """The `safe.directory` settings in the environment. No other setting is passed on from there."""
    count = os.environ.get("GIT_CONFIG_COUNT", "")
    settings = [
        f"{os.environ.get(f'GIT_CONFIG_KEY_{number}')}={os.environ.get(f'GIT_CONFIG_VALUE_{number}', '')}"
        for number in range(min(int(count), len(os.environ)) if count.isdecimal() else 0)
    ]
    with suppress(ValueError):  # `git -c` passes its settings on in this variable, quoted for a shell
        settings += shlex.split(os.environ.get("GIT_CONFIG_PARAMETERS", ""))
    return [setting for setting in settings if setting.lower().startswith("safe.directory=")]


def finish_git(process: "subprocess.Popen[bytes]") -> bytes:
    output, errors = process.communicate()
    if process.returncode:
        raise GitError(f"git failed: {one_line(errors.decode(errors='replace'), 400)}")
    return output or b""


def lines(words: Iterable[str]) -> bytes:
    """Input for a git command that reads one word to a line."""
    return "\n".join([*words, ""]).encode()
