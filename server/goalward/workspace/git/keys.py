"""Finding API keys in what is about to be committed. Blocking."""

import mmap
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from goalward.workspace.git.command import GitError, git

HOLDS_A_KEY = "it holds an API key"


def gaining_a_key(folder: Path, paths: Iterable[str], keys: Sequence[str]) -> list[str]:
    """The files that hold a key on disk, and do not hold it in HEAD already."""
    return sorted(
        path
        for path in (paths if keys else ())
        if any(key not in _committed(folder, path) for key in _keys_in(folder / path, keys))
    )


def _keys_in(file: Path, keys: Sequence[str]) -> list[bytes]:
    if file.is_symlink() or not file.is_file():
        return []
    # An empty file cannot be mapped, and git itself reports one that cannot be read.
    with (
        suppress(OSError, ValueError),
        file.open("rb") as opened,
        mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        # Windows PowerShell writes UTF-16 when its output is redirected.
        spellings = (key.encode(encoding) for key in keys for encoding in ("utf-8", "utf-16-le"))
        return [spelling for spelling in spellings if content.find(spelling) >= 0]
    return []


def _committed(folder: Path, path: str) -> bytes:
    with suppress(GitError):  # the file is new
        return git(folder, "cat-file", "blob", f"HEAD:./{path}")
    return b""
