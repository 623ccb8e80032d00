"""A unified diff that shares a size limit fairly between its files."""

import json
import os
import stat
from collections.abc import Callable, Sequence

from goalward.checkpoints.contents.entry import UNREADABLE, Change, Entry
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.contents.patches import Buffer, Pair, patches
from goalward.goal.text import counted
from goalward.workspace.paths.names import shown

_MARK_ROOM = 40


def comparable(change: Change) -> Pair | None:
    """The contents to compare, unless one of them was not stored."""
    if any(entry and not entry.stored for entry in (change.before, change.after)):
        return None
    return change.before and change.before.oid, change.after and change.after.oid


def unified_diff(
    objects: Objects, changes: Sequence[Change], is_private: Callable[[str], bool], limit: int
) -> str:
    pairs = [None if is_private(change.path) else comparable(change) for change in changes]
    with patches(objects, list(set(filter(None, pairs))), context=3) as (output, spans):
        parts = []
        for change, pair in zip(changes, pairs, strict=True):
            span = spans[pair] if pair else None
            note = "" if span is not None else "[binary file]\n" if pair else _why_not(change, is_private)
            parts.append((_header(change, bool(span)) + note, span or range(0)))
        return _fitted(output, parts, limit)


def _why_not(change: Change, is_private: Callable[[str], bool]) -> str:
    if is_private(change.path):
        return "[ignored file: content not shown]\n"
    if any(entry and entry.size == UNREADABLE for entry in (change.before, change.after)):
        return "[unreadable file]\n"
    return "[file over 10 MB: content not stored]\n"


def _header(change: Change, has_hunks: bool) -> str:
    old, new = _quoted("a/" + change.path), _quoted("b/" + change.path)
    header = f"diff --git {old} {new}\n"
    if change.before and change.after:
        if change.before.mode != change.after.mode:
            was, now = diff_mode(change.before), diff_mode(change.after)
            if was == now:  # only bits that git does not keep have changed
                was, now = f"{change.before.mode:o}", f"{change.after.mode:o}"
            header += f"old mode {was}\nnew mode {now}\n"
    elif change.after:
        header += f"new file mode {diff_mode(change.after)}\n"
    elif change.before:
        header += f"deleted file mode {diff_mode(change.before)}\n"
    if has_hunks:
        header += f"--- {old if change.before else '/dev/null'}\n+++ {new if change.after else '/dev/null'}\n"
    return header


def diff_mode(entry: Entry) -> str:
    """The mode as git writes it. On Windows, Python's executable bit is only a guess from the file's name."""
    runs = entry.mode & stat.S_IXUSR and os.name != "nt"
    return "120000" if entry.is_link else "100755" if runs else "100644"


def _quoted(path: str) -> str:
    name = shown(path)
    return name if name.isprintable() and '"' not in name else json.dumps(name, ensure_ascii=False)


def _fitted(output: Buffer, parts: list[tuple[str, range]], limit: int) -> str:
    if sum(len(header) + len(span) for header, span in parts) <= limit:
        return "".join(header + _excerpt(output, span, len(span)) for header, span in parts)
    room = limit - _MARK_ROOM
    kept = []
    for header, span in parts:
        cost = len(header) + min(len(span), _MARK_ROOM)
        if cost > room:
            break
        room -= cost
        kept.append((header, span))
    share = _fair_share([max(0, len(span) - _MARK_ROOM) for _, span in kept], room)
    text = "".join(header + _excerpt(output, span, share) for header, span in kept)
    left = len(parts) - len(kept)
    return text + (f"[… {counted(left, 'more file')} cut …]\n" if left else "")


def _fair_share(sizes: list[int], room: int) -> int:
    """The most that any one file may take, once the smaller ones have had all they need."""
    for done, size in enumerate(sorted(sizes)):
        share = room // (len(sizes) - done)
        if size > share:
            return share
        room -= size
    return max(sizes, default=0)


def _excerpt(output: Buffer, span: range, share: int) -> str:
    if len(span) <= share + _MARK_ROOM:
        return output[span.start : span.stop].decode(errors="replace")
    head_end, tail_start = span.start + share * 2 // 3, span.stop - share // 3
    # Cut between lines where that loses little, and otherwise between characters.
    head_end = output.rfind(b"\n", (span.start + head_end) // 2, head_end) + 1 or head_end
    tail_start = output.find(b"\n", tail_start, (tail_start + span.stop) // 2) + 1 or tail_start
    while head_end > span.start and output[head_end] & 0xC0 == 0x80:
        head_end -= 1
    while tail_start < span.stop and output[tail_start] & 0xC0 == 0x80:
        tail_start += 1
    head = output[span.start : head_end].decode(errors="replace")
    tail = output[tail_start : span.stop].decode(errors="replace")
    gap = "\n" if head and not head.endswith("\n") else ""
    return f"{head}{gap}[… {tail_start - head_end:,} bytes cut …]\n{tail}"
