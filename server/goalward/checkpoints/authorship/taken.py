"""Noticing that the agent's commands threw away, stashed or committed the user's uncommitted work."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from goalward.checkpoints.authorship.own_work import folders_of
from goalward.checkpoints.contents.entry import Change, Entry
from goalward.checkpoints.contents.lines import LineReader, Lines
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.git.history import IncomingCommits
from goalward.checkpoints.git.incoming import Blob, as_files, delta_of
from goalward.checkpoints.labelling.windows import SECOND, Window
from goalward.checkpoints.records.labels import Step
from goalward.workspace.git.command import git, lines
from goalward.workspace.git.repository import Repository

_MOST_COMPARED = 50
_SLACK = SECOND // 20
_GIT_RESETS = re.compile(
    r"\bgit (?:(?P<all>reset\b[^;&|]*--hard|stash\b(?! (?:list|show|pop|apply|drop)))"
    r"|checkout|restore(?! --staged))"
)
_GIT_UNSTASHES = re.compile(r"\bgit stash (?:pop|apply)")


@dataclass
class Taken:
    """`discarded` has, for each file, git's version and the user's. `committed` files are in `commits`."""

    discarded: dict[str, tuple[Entry | None, Entry | None]] = field(default_factory=dict)
    committed: list[str] = field(default_factory=list)
    commits: tuple[str | None, str] | None = None  # the range of commits, as in `first..second`


def versions_in(
    folder: Path, objects: Objects, commit: str | None, known: Mapping[str, Change]
) -> dict[str, Entry | None]:
    """The `known` files as a checkout of that commit would write them."""
    paths = [path for path in known if "\n" not in path] if commit else []
    asked = b"".join(os.fsencode(f"{commit}:./{path}\n") for path in paths)
    rows = git(folder, "cat-file", "--batch-check", stdin=asked).splitlines() if paths else []
    delta: dict[str, tuple[Blob | None, Blob | None]] = {}
    for path, row in zip(paths, rows, strict=True):
        oid, kind, *_ = row.split()
        if kind == b"blob":
            like = known[path].before or known[path].after
            mode = 0o100644 if like is None else 0o120000 if like.is_link else 0o100644 | like.mode & 0o111
            delta[path] = None, Blob(mode, oid.decode())
    found = as_files(folder, "", objects, delta, {path: known[path] for path in delta})
    return dict.fromkeys(known) | {path: change.after for path, change in found.items()}


def reset_by_git(windows: Sequence[Window]) -> Callable[[str], bool]:
    """A test for whether the commands had git reset a file.

    The snapshots may not show that, if the file was edited again before the next one.
    """
    unstashed = any(_GIT_UNSTASHES.search(window.title) for window in windows)
    places: set[str] = set()
    for window in windows:
        for found in _GIT_RESETS.finditer(window.title):
            if not (unstashed and "stash" in found[0]):
                places |= {"."} if found["all"] else window.words
    return lambda path: path in places or not places.isdisjoint(folders_of([path]))


def discarded(
    objects: Objects,
    steps: Mapping[str, Sequence[Step]],
    theirs: Mapping[str, Entry | None],
    in_git: Mapping[str, Entry | None],
    now: Mapping[str, Entry | None],
    is_reset: Callable[[str], bool],
) -> list[str]:
    """Of the files that commands changed in these `steps`, those whose uncommitted work is nowhere `now`.

    `theirs` are the files less the agent's work. Work that was only edited or moved is not lost.
    """
    dirty = [path for path in steps if _oid(theirs[path]) != _oid(in_git[path])]
    if not dirty:
        return []
    befores = (step.before for path in dirty for step in steps[path])
    read = LineReader(objects, [*befores, *now.values(), *(v[p] for p in dirty for v in (theirs, in_git))])
    present = {_oid(entry) for entry in now.values()}

    def is_lost(path: str) -> bool:
        mine, committed, left = theirs[path], in_git[path], now[path]
        if mine is None:  # they had deleted it
            return left is not None and steps[path][0].before is None and _oid(left) == _oid(committed)
        if mine.oid in present or not mine.stored or (committed is None and left is not None):
            return False
        had = sum((read(step.before) for step in steps[path]), Lines())
        added = (read(mine) - read(committed)) & had
        removed = read(committed) - read(mine) - read(steps[path][0].before)
        was_reset = is_reset(path) or any(_oid(step.after) == _oid(committed) for step in steps[path])
        if not added:
            is_back = bool(removed) and not removed - read(left)
            return is_back or (not read(mine) and was_reset and _oid(left) == _oid(committed))
        elsewhere = (read(entry) for other, entry in now.items() if other != path)
        if any(
            2 * (added & other).total() > added.total() for other in elsewhere if not left or not was_reset
        ):
            return False
        new = read(left) - read(committed)
        return not (added & new) and ((was_reset and left is not None) or not _resembles(added, new))

    return sorted(filter(is_lost, dirty))


def commits_of_commands(
    folder: Path, start: str | None, windows: Sequence[Window]
) -> list[tuple[str | None, str]]:
    """The commits since `start` that were made while a command ran, with their parents, oldest first."""
    repository = Repository.around(folder)
    span = ["HEAD", *([f"^{start}"] if start else [])]
    listing = git(folder, "rev-list", "--reverse", "--no-merges", "--parents", "--timestamp", *span).decode()
    found = []
    for date, commit, *parents in map(str.split, listing.splitlines()):
        earliest, latest = int(date) * SECOND, (int(date) + 1) * SECOND
        # A commit's own date is in whole seconds, and the user's may be that close to a command.
        if repository and (file := repository.common_dir / "objects" / commit[:2] / commit[2:]).exists():
            earliest = latest = file.stat().st_mtime_ns
        if any(
            not each.edited and each.began - _SLACK <= latest and earliest <= each.ended for each in windows
        ):
            found.append((parents[0] if parents else None, commit))
    return found


def brought_by(
    folder: Path, objects: Objects, parent: str | None, commit: str, now: Mapping[str, Entry]
) -> dict[str, Change]:
    """A commit's changes, as files in the workspace."""
    delta = delta_of(folder, "", IncomingCommits(parent, commit, by_switch=False))
    return as_files(folder, "", objects, delta, {path: Change(path, None, now.get(path)) for path in delta})


def is_pushed(folder: Path, old: str | None, new: str) -> bool:
    def count(*more: str) -> bytes:
        return git(
            folder, "rev-list", "--count", "--stdin", *more, stdin=lines([new, *([f"^{old}"] if old else [])])
        )

    return count() != count("--not", "--remotes")


def _resembles(added: Lines, new: Lines) -> bool:
    """Whether one of the user's lines lives on in another form."""
    others = [line.decode(errors="replace") for line in new][: _MOST_COMPARED * 20]
    tried = (line.decode(errors="replace")[:200] for line in list(added)[:_MOST_COMPARED])
    return any(get_close_matches(line, others, 1) for line in tried)


def _oid(entry: Entry | None) -> str | None:
    return entry.oid if entry else None
