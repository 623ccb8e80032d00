"""Reading one path from disk, without ever following a link."""

import hashlib
import os
import stat
from collections.abc import Callable

from goalward.workspace.checkpoints.entry import LINK_MODE, MAX_STORED, UNREADABLE, Entry, object_header

# The path may have become a link or a pipe since it was looked at.
_CAREFULLY = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK"))


def read_entry(path: str, status: os.stat_result, keep: Callable[[bytes], str]) -> Entry | None:
    """`keep` takes the content and returns its id. None if the path has gone, or is a pipe or device."""
    if stat.S_ISDIR(status.st_mode):
        return Entry(status.st_mode, "", 0)
    if not stat.S_ISREG(status.st_mode) and not stat.S_ISLNK(status.st_mode):
        return None
    mode = LINK_MODE if stat.S_ISLNK(status.st_mode) else status.st_mode
    try:
        content = os.fsencode(os.readlink(path)) if mode == LINK_MODE else _content(path, mode)  # noqa: PTH115
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return Entry(mode, f"{status.st_mtime_ns}-{status.st_size}", UNREADABLE)
    # Outside the `try`: a full disk must not pass for an unreadable file.
    return content if isinstance(content, Entry) else Entry(mode, keep(content), len(content))


def _content(path: str, mode: int) -> bytes | Entry:
    """The bytes, or for a file too large to store, only what is needed to compare it."""
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _CAREFULLY)) as file:
        size = os.fstat(file.fileno()).st_size
        if size <= MAX_STORED:
            return file.read(size)
        start = hashlib.sha1(object_header(b"blob", size), usedforsecurity=False)
        return Entry(mode, hashlib.file_digest(file, lambda: start).hexdigest(), size)
