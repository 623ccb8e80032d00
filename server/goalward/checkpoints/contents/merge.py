"""Carrying one party's change to a file over to another party's version of it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import NamedTuple

from goalward.checkpoints.contents.entry import MAX_STORED, Entry
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.contents.patches import patches

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Merge3(NamedTuple):
    """Apply the change from `base` to `changed` to `onto`, which also descends from `base`."""

    base: Entry | None
    changed: Entry | None
    onto: Entry | None


class Merged(NamedTuple):
    entry: Entry | None
    clean: bool  # where the two collide, `onto` is kept


class _Edit(NamedTuple):
    start: int
    end: int
    lines: list[bytes]


def merge_all(objects: Objects, merges: Sequence[Merge3]) -> dict[Merge3, Merged]:
    results = {}
    by_line: dict[Merge3, tuple[Entry, Entry, Entry]] = {}
    for merge in merges:
        base, changed, onto = merge
        if onto in (base, changed) or base == changed:
            results[merge] = Merged(changed if onto == base else onto, clean=True)
        elif base and changed and onto and all(each and each.stored and not each.is_link for each in merge):
            by_line[merge] = base, changed, onto
        else:
            results[merge] = Merged(onto, clean=False)
    for batch in _batches(by_line):
        results |= _merge_lines(objects, batch)
    return results


def _batches(
    merges: dict[Merge3, tuple[Entry, Entry, Entry]],
) -> Iterator[dict[Merge3, tuple[Entry, Entry, Entry]]]:
    batch, size = {}, 0
    for merge, entries in merges.items():
        batch[merge] = entries
        size += sum(entry.size for entry in entries)
        if size > MAX_STORED:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def _merge_lines(objects: Objects, batch: dict[Merge3, tuple[Entry, Entry, Entry]]) -> dict[Merge3, Merged]:
    blobs = objects.read([entry.oid for entries in batch.values() for entry in entries])
    pairs = {(base.oid, other.oid) for base, *others in batch.values() for other in others}
    with patches(objects, list(pairs), context=0) as (output, spans):
        edits = {
            (old, new): _edits(output[span.start : span.stop], blobs[new])
            for old, new in pairs
            if (span := spans[old, new]) is not None
        }
    results = {}
    for merge, (base, changed, onto) in batch.items():
        carried, kept = edits.get((base.oid, changed.oid)), edits.get((base.oid, onto.oid))
        if carried is None or kept is None:  # binary
            results[merge] = Merged(onto, clean=False)
            continue
        content, clean = _merged(BytesIO(blobs[base.oid]).readlines(), carried, kept)
        mode = changed.mode if onto.mode == base.mode else onto.mode
        results[merge] = Merged(Entry(mode, objects.write(content), len(content)), clean)
    return results


def _edits(patch: bytes, content: bytes) -> list[_Edit]:
    lines = BytesIO(content).readlines()
    edits = []
    for hunk in _HUNK.findall(patch):
        old, removed, new, added = (int(number or 1) for number in hunk)
        start = old - 1 if removed else old
        edits.append(_Edit(start, start + removed, lines[new - 1 : new - 1 + added] if added else []))
    return edits


def _merged(base: list[bytes], carried: list[_Edit], kept: list[_Edit]) -> tuple[bytes, bool]:
    """Unlike git's merge, edits to neighbouring lines do not collide."""
    ends = [edit.end for edit in kept]
    accepted, clean = [], True
    for edit in carried:
        nearby = kept[bisect_left(ends, edit.start) : bisect_left(ends, edit.end) + 2]
        if edit in nearby:
            continue
        touched = [other for other in nearby if edit.start < other.end and other.start < edit.end]
        if not touched:
            accepted.append(edit)
        elif edit.lines or edit.start < touched[0].start or edit.end > touched[0].end:
            # A collision is harmless only if the edit just deletes lines that the other side has dropped too.
            clean = False
    lines, position = [], 0
    for edit in sorted(kept + accepted, key=lambda edit: edit[:2]):
        lines += base[position : edit.start] + edit.lines
        position = edit.end
    return b"".join(lines + base[position:]), clean
