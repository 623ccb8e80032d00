"""Reading one path from disk, without ever following a link."""

import hashlib
import os
import stat
import sys
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path

from goalward.checkpoints.contents.entry import LINK_MODE, MAX_STORED, UNREADABLE, Entry, object_header

# The path may have become a link or a pipe since it was looked at.
_CAREFULLY = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK"))


# Mode, size, when written, and when changed in any way. On Windows, `st_ctime` is the time of creation.
Vitals = tuple[int, int, int, int]
vitals_of: Callable[[os.stat_result], Vitals] = attrgetter(
    "st_mode", "st_size", "st_mtime_ns", "st_mtime_ns" if os.name == "nt" else "st_ctime_ns"
)


def is_junction(folder: Path, path: str) -> bool:
    """A Windows link that `lstat` reports as a folder."""
    if sys.platform != "win32":
        return False
    return (folder / path).lstat().st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT


def read_entry(path: str, vitals: Vitals, keep: Callable[[bytes], str]) -> Entry | None:
    """`keep` takes the content and returns its id. None if the path has gone, or is a pipe or device."""
    mode, size, written, _ = vitals
    if stat.S_ISDIR(mode):
        return Entry(mode, "", 0)
    if not stat.S_ISREG(mode) and not stat.S_ISLNK(mode):
        return None
    mode = LINK_MODE if stat.S_ISLNK(mode) else mode
    try:
        content = os.fsencode(os.readlink(path)) if mode == LINK_MODE else _content(path, mode)  # noqa: PTH115
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return Entry(mode, f"{written}-{size}", UNREADABLE)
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
