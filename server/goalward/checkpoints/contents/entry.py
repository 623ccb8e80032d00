"""What is at a path, and how that changed."""

import hashlib
import stat
from typing import NamedTuple

MAX_STORED = 10 * 1024 * 1024
UNREADABLE = -1
LINK_MODE = stat.S_IFLNK | 0o777


class Entry(NamedTuple):
    mode: int  # the type and every permission bit
    oid: str  # git's id for the exact bytes, or for a link's target; empty for a folder
    size: int

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)

    @property
    def stored(self) -> bool:
        return 0 <= self.size <= MAX_STORED


class Change(NamedTuple):
    path: str
    before: Entry | None
    after: Entry | None

    def of_files(self) -> "Change":
        """The change as a diff sees it, in which a folder counts as no file."""
        return Change(self.path, _file(self.before), _file(self.after))

    @property
    def concerns_a_file(self) -> bool:
        return _file(self.before) != _file(self.after)

    @property
    def moves_a_folder(self) -> bool:
        """Whether a folder came or went."""
        return bool(self.before and self.before.is_folder) != bool(self.after and self.after.is_folder)


def _file(entry: Entry | None) -> Entry | None:
    return None if entry is None or entry.is_folder else entry


def blob_id(content: bytes) -> str:
    return object_id(b"blob", content)


def object_id(kind: bytes, content: bytes) -> str:
    return hashlib.sha1(object_header(kind, len(content)) + content, usedforsecurity=False).hexdigest()


def object_header(kind: bytes, size: int) -> bytes:
    return b"%s %d\0" % (kind, size)
