"""Comparing stored contents. Any number of pairs takes one git process and bounded memory."""

import mmap
import re
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO

from goalward.checkpoints.contents.objects import Objects

Pair = tuple[str | None, str | None]  # blob ids; None is no file
Buffer = bytes | mmap.mmap

_FILE_HEADER = re.compile(rb"diff --git a/(\d+) ")


def line_counts(objects: Objects, pairs: Sequence[Pair]) -> dict[Pair, tuple[int, int]]:
    """Lines added and removed; zeros for binary files."""
    plain = {pair: _plain_counts(objects, pair) for pair in pairs}
    counts = {pair: count or (0, 0) for pair, count in plain.items()}
    pairs = [pair for pair, count in plain.items() if count is None]
    for line in _compare(objects, pairs, "--numstat").splitlines():
        added, removed, number = line.split()
        if added.isdigit():
            counts[pairs[int(number)]] = int(added), int(removed)
    return counts


def _plain_counts(objects: Objects, pair: Pair) -> tuple[int, int] | None:
    """Counts lines without git, if both texts are cached and one run of lines was replaced by
    different ones.
    """
    before, after = (objects.recent.get(oid) if oid else b"" for oid in pair)
    if before is None or after is None or b"\0" in before or b"\0" in after:
        return None
    old, new = deque(BytesIO(before)), deque(BytesIO(after))
    while old and new and old[0] == new[0]:
        old.popleft(), new.popleft()
    while old and new and old[-1] == new[-1]:
        old.pop(), new.pop()
    return (len(new), len(old)) if set(old).isdisjoint(new) else None


@contextmanager
def patches(
    objects: Objects, pairs: Sequence[Pair], context: int
) -> Iterator[tuple[Buffer, dict[Pair, range | None]]]:
    """Git's output, and where in it each pair's hunks lie. None marks a binary file."""
    spans: dict[Pair, range | None] = dict.fromkeys(pairs, range(0))
    with tempfile.TemporaryFile(dir=objects.scratch) as file:
        _compare(objects, pairs, f"--unified={context}", stdout=file)
        if not file.seek(0, 2):
            yield b"", spans
            return
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as output:
            start = 0
            while header := _FILE_HEADER.match(output, start):
                end = output.find(b"\ndiff --git ", start) + 1 or len(output)
                if (hunks := output.find(b"\n@@ ", start, end)) >= 0:
                    spans[pairs[int(header[1])]] = range(hunks + 1, end)
                elif output.find(b"\nBinary files ", start, end) >= 0:
                    spans[pairs[int(header[1])]] = None
                start = end
            yield output, spans


def _compare(objects: Objects, pairs: Sequence[Pair], form: str, stdout: IO[bytes] | None = None) -> bytes:
    """Git compares two flat trees, in which each pair is a file named by its position."""
    if not pairs:
        return b""
    with tempfile.TemporaryDirectory(dir=objects.scratch) as scratch:
        trees = [objects.write(_tree(side), b"tree", Path(scratch)) for side in zip(*pairs, strict=True)]
        return objects.git("diff-tree", "--no-renames", form, *trees, also=Path(scratch), stdout=stdout)


def _tree(oids: Sequence[str | None]) -> bytes:
    return b"".join(
        b"100644 %09d\0%s" % (number, bytes.fromhex(oid)) for number, oid in enumerate(oids) if oid
    )
