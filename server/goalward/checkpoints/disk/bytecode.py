"""Deleting bytecode that Python would run in place of a newer source. Blocking.

Python and pytest trust a cached file if its source has the same length, and was written in the same second.
After two quick edits, a check would pass or fail on code that is no longer there.
"""

import re
import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from goalward.checkpoints.disk.listing import split_path
from goalward.checkpoints.disk.reading import vitals_of

_TAG = re.compile(r"\.(?:cpython-|pypy)\d.*")
_HEADER = struct.Struct("<8xII")  # after the version and the flags: the source's time and its length


def drop_stale_bytecode(top: Path, written: Iterable[str]) -> None:
    """`written` are the paths that may have been written since they were last compiled."""
    folders: dict[str, set[str]] = {}
    for prefix, name in (split_path(path) for path in written if path.endswith(".py")):
        folders.setdefault(prefix, set()).add(name)
    for prefix, names in folders.items():
        for cache in (top / prefix / "__pycache__").glob("*.pyc"):
            if (name := _TAG.sub(".py", cache.name)) in names:
                with suppress(OSError):
                    if _misleads(cache, top / prefix / name):
                        cache.unlink()


def _misleads(cache: Path, source: Path) -> bool:
    status, own = source.stat(), cache.stat()
    _, size, _, changed = vitals_of(status)
    if changed < own.st_mtime_ns or own.st_size < _HEADER.size:
        return False
    with cache.open("rb") as file:
        return _HEADER.unpack(file.read(_HEADER.size)) == (int(status.st_mtime) % 2**32, size % 2**32)
