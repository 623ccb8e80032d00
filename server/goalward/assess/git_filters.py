"""Files that git stores in another form than it checks them out in, as with Git LFS."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from goalward.goal.errors import GoalwardError
from goalward.workspace.git.command import GitError, git

_CONVERSIONS = ("filter", "ident", "working-tree-encoding")
_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-.*\n)*oid sha256:")
_PATHS_AT_ONCE = 100
_UNASKED = {"GIT_TERMINAL_PROMPT": "0"}  # a filter may download, and must not ask for a password


def is_pointer(content: bytes | None) -> bool:
    return bool(content and _POINTER.match(content))


def filtered(folder: Path, paths: Collection[str]) -> set[str]:
    if not paths:
        return set()
    request = b"".join(os.fsencode(path) + b"\0" for path in paths)
    words = os.fsdecode(git(folder, "check-attr", "-z", "--stdin", *_CONVERSIONS, stdin=request)).split("\0")
    values = zip(words[:-1:3], words[2::3], strict=True)
    return {path for path, value in values if value not in ("unspecified", "unset")}


def ids_if_stored(folder: Path, paths: Sequence[str]) -> dict[str, str]:
    """The blob that each file would become."""
    ids = []
    for start in range(0, len(paths), _PATHS_AT_ONCE):
        ids += git(folder, "hash-object", "--", *paths[start : start + _PATHS_AT_ONCE]).decode().split()
    return dict(zip(paths, ids, strict=True))


def check_out(folder: Path, commit: str, path: str, stored: bytes, to: IO[bytes]) -> None:
    """Writes the file as a checkout of `commit` would have it."""
    if not is_pointer(stored):
        git(folder, "cat-file", "--filters", f"{commit}:./{path}", env=_UNASKED, stdout=to)
        return
    # Ask Git LFS directly, since its filter may be off. A test would fail on a pointer file, which would look
    # like proof.
    with suppress(GitError):
        git(folder, "lfs", "smudge", "--", path, stdin=stored, env=_UNASKED, stdout=to)
        to.seek(0)
        if not is_pointer(to.read(1024)):
            return
    raise GoalwardError(
        f"The old version of {path} is in Git LFS, and cannot be read. "
        f"Run `git lfs install` and `git lfs fetch origin {commit}`."
    )
