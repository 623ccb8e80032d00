"""Comparing files by the lines that they share, wherever those stand and however they are indented."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from goalward.checkpoints.contents.entry import Entry
from goalward.checkpoints.contents.objects import Objects

Lines = Counter[bytes]

_SAYS_SOMETHING = re.compile(rb"[\w\x80-\xff]")
_LARGEST = 1024 * 1024


def lines_in(content: bytes) -> Lines:
    """Blank lines and lone brackets are in every file, so they do not count."""
    return Counter(line.strip() for line in content.splitlines() if _SAYS_SOMETHING.search(line))


class LineReader:
    """Reads the given entries in one batch. A missing file, and one too large to compare, has no lines."""

    def __init__(self, objects: Objects, entries: Iterable[Entry | None]) -> None:
        readable = {each.oid for each in entries if each and each.oid and 0 < each.size <= _LARGEST}
        self._blobs = objects.read(readable)
        self._lines: dict[str, Lines] = {}

    def __call__(self, entry: Entry | None) -> Lines:
        oid = entry.oid if entry else ""
        if oid not in self._lines:
            self._lines[oid] = lines_in(self._blobs.get(oid, b""))
        return self._lines[oid]


def most_alike(objects: Objects, entry: Entry, others: Mapping[str, Entry]) -> str | None:
    """The one that is the same file under another name: it is equal, or the two share half their lines."""
    if equal := [path for path, other in others.items() if other.oid == entry.oid]:
        return equal[0]
    lines = LineReader(objects, [entry, *others.values()])
    own = lines(entry)

    def likeness(path: str) -> float:
        other = lines(others[path])
        return 2 * (own & other).total() / (own.total() + other.total() or 1)

    best = max(others, key=likeness, default=None)
    return best if best is not None and likeness(best) >= 0.5 else None
