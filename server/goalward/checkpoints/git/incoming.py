"""The file contents that a pull, merge, rebase or branch switch brought in."""

import os
import re
import stat
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from goalward.checkpoints.contents.entry import LINK_MODE, MAX_STORED, UNREADABLE, Change, Entry
from goalward.checkpoints.contents.objects import Objects, split_blobs
from goalward.checkpoints.git.history import IncomingCommits
from goalward.workspace.git.command import git, lines

_RAW_LINE = re.compile(r":(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0")


class Blob(NamedTuple):
    mode: int  # as git records it
    oid: str


Delta = dict[str, tuple[Blob | None, Blob | None]]


def delta_of(folder: Path, prefix: str, incoming: IncomingCommits) -> Delta:
    """`folder` is the repository's folder, which is at `prefix` in the workspace."""
    old = incoming.old or git(folder, "hash-object", "-t", "tree", "--stdin").decode().strip()
    raw = git(folder, "diff-tree", "-r", "-z", "--no-renames", "--relative", old, incoming.new)
    return {
        prefix + path: (_blob(old_mode, old_oid), _blob(new_mode, new_oid))
        for old_mode, new_mode, old_oid, new_oid, path in _RAW_LINE.findall(os.fsdecode(raw))
    }


def as_files(
    folder: Path, prefix: str, objects: Objects, delta: Delta, seen: Mapping[str, Change]
) -> dict[str, Change]:
    """The delta with each side as a checkout would write it.

    `seen` has the files at the period's start and end.
    """
    unknown: dict[str, list[str]] = {}
    for path, blobs in delta.items():
        found = {entry.oid for entry in (seen[path].before, seen[path].after) if entry}
        for blob in blobs:
            if blob and blob.oid not in found:
                unknown.setdefault(blob.oid, []).append(path)
    if not unknown:
        return {path: _change(seen[path], blobs, {}) for path, blobs in delta.items()}
    filtered, crlf = _conversions(folder, [path.removeprefix(prefix) for path in delta])
    forms: dict[tuple[str, str], tuple[str, int]] = {}
    with objects.writing() as keep:
        for oid, size, content in _contents(folder, list(unknown)):
            for path in unknown[oid]:
                uses_crlf = path.removeprefix(prefix) in crlf
                forms[path, oid] = (oid, size) if content is None else _checked_out(content, uses_crlf, keep)
    changes = {path: _change(seen[path], blobs, forms) for path, blobs in delta.items()}
    # Only the user's filter program knows these files' form, so they are taken as they were found.
    return changes | {prefix + path: seen[prefix + path] for path in filtered}


def _blob(mode: str, oid: str) -> Blob | None:
    kind = int(mode, 8)
    return Blob(kind, oid) if stat.S_ISREG(kind) or stat.S_ISLNK(kind) else None


def _change(
    seen: Change, blobs: tuple[Blob | None, Blob | None], forms: Mapping[tuple[str, str], tuple[str, int]]
) -> Change:
    def entry(blob: Blob | None, likely: Entry | None, other: Entry | None) -> Entry | None:
        if blob is None:
            return None
        models = [each for each in (likely, other) if each]
        sizes = {each.oid: each.size for each in models}
        oid, size = forms.get((seen.path, blob.oid)) or (blob.oid, sizes.get(blob.oid, UNREADABLE))
        # Git records the executable bit alone; the others are the umask's.
        modes = [each.mode for each in models if git_mode(each.mode) == blob.mode or os.name == "nt"]
        return Entry(modes[0] if modes else LINK_MODE if stat.S_ISLNK(blob.mode) else blob.mode, oid, size)

    return Change(
        seen.path, entry(blobs[0], seen.before, seen.after), entry(blobs[1], seen.after, seen.before)
    )


def git_mode(mode: int) -> int:
    if stat.S_ISLNK(mode):
        return stat.S_IFLNK
    return stat.S_IFREG | (0o755 if mode & stat.S_IXUSR else 0o644)


def _checked_out(content: bytes, uses_crlf: bool, keep: Callable[[bytes], str]) -> tuple[str, int]:
    if uses_crlf and b"\r\n" not in content and b"\0" not in content:
        content = content.replace(b"\n", b"\r\n")
    return keep(content), len(content)


def _contents(folder: Path, oids: list[str]) -> Iterator[tuple[str, int, bytes | None]]:
    """With no content for a blob that is too large to store."""
    sizes = git(folder, "cat-file", "--batch-check=%(objectsize)", stdin=lines(oids)).splitlines()
    batch: list[str] = []
    total = 0
    for oid, size in zip(oids, sizes, strict=True):
        if size.isdigit() and int(size) > MAX_STORED:
            yield oid, int(size), None
        elif size.isdigit():
            batch.append(oid)
            total += int(size)
        if batch and (total > MAX_STORED or oid == oids[-1]):
            for found, content in split_blobs(git(folder, "cat-file", "--batch", stdin=lines(batch))).items():
                yield found, len(content), content
            batch, total = [], 0


def _conversions(folder: Path, paths: Collection[str]) -> tuple[set[str], set[str]]:
    """The paths that git passes through a filter, and those that it checks out with CRLF."""
    names = b"".join(os.fsencode(path) + b"\0" for path in paths)
    asked = ("filter", "ident", "working-tree-encoding", "text", "eol")
    words = os.fsdecode(git(folder, "check-attr", "-z", "--stdin", *asked, stdin=names)).split("\0")
    autocrlf = git(folder, "config", "--type=bool-or-str", "--default=false", "core.autocrlf").strip()
    default_eol = git(folder, "config", "--default=native", "core.eol").strip()
    text_is_crlf = autocrlf == b"false" and (
        default_eol == b"crlf" or (default_eol, os.name) == (b"native", "nt")
    )
    filtered, crlf = set(), set()
    for number, path in enumerate(paths):
        *filters, text, eol = words[number * 15 + 2 : number * 15 + 15 : 3]
        if any(value not in ("unspecified", "unset") for value in filters):
            filtered.add(path)
        by_default = autocrlf == b"true" or (text_is_crlf and text != "unspecified")
        if text != "unset" and (eol == "crlf" or (eol != "lf" and by_default)):
            crlf.add(path)
    return filtered, crlf
