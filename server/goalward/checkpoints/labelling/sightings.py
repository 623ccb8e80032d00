"""The versions that files pass through during a turn, so that two people's edits to one file stay apart."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from goalward.checkpoints.contents.entry import Change, Entry, blob_id
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.labelling.period import times_of
from goalward.checkpoints.labelling.windows import SECOND

CLOCK_LAG = SECOND // 100  # a file's times come from a clock that ticks only every few milliseconds
_COARSEST_CLOCK = 2 * SECOND  # FAT's
_MOST_VERSIONS = 100
_LARGEST, _ROOM = 1024 * 1024, 64 * 1024 * 1024


def at_latest(stamp: int) -> int:
    """The last moment that a file's time can stand for. Some file systems and archives keep whole seconds."""
    return stamp + (CLOCK_LAG if stamp % SECOND else _COARSEST_CLOCK)


class Sighting(NamedTuple):
    """A path came to be `entry` at some moment from `earliest` to `latest`."""

    entry: Entry | None
    earliest: int
    latest: int
    seen_at: int
    written: int | None = None  # when a file's content was written, if that was in this turn
    was_moved: bool = False

    @property
    def written_elsewhere(self) -> int | None:
        return self.written if self.was_moved else None


class Sightings:
    """Kept in memory. After a crash, the turn's changes are in doubt as a whole."""

    def __init__(self, folder: Path, since: int) -> None:
        self._folder = folder
        self._began = self._looked = since
        self._paths: dict[str, list[Sighting]] = defaultdict(list)
        self._contents: dict[str, bytes] = {}
        self._room = _ROOM
        self.first: dict[str, Entry | None] = {}  # how each sighted path was at the turn's start
        self.moved_folders: set[str] = set()  # those that came or went

    def look(self, find: Callable[[Callable[[bytes], str]], Iterable[Change]]) -> None:
        """`find` gives what has changed since the last look, and passes each content to its argument."""
        began = time.time_ns()
        for change in find(self._keep):
            if change.moves_a_folder:
                self.moved_folders.add(change.path)
            if change.concerns_a_file:
                self.first.setdefault(change.path, change.before)
                seen = self._paths[change.path]
                seen[_MOST_VERSIONS - 1 :] = [self._sighting(change)]
        self._looked = began

    def leading_to(self, change: Change) -> list[Sighting]:
        """The versions that the file passed through, ending with its last.

        Any whose content was not kept is skipped.
        """
        seen = list(self._paths.get(change.path, ()))
        if not seen or seen[-1].entry != change.after:
            seen.append(self._sighting(change._replace(before=seen[-1].entry) if seen else change))
        return [*(each for each in seen[:-1] if self._is_whole(each.entry)), seen[-1]]

    def content(self, entry: Entry | None) -> bytes | None:
        return self._contents.get(entry.oid) if entry else None

    def store(self, objects: Objects, entries: Iterable[Entry | None]) -> None:
        with objects.writing() as keep:
            for content in map(self.content, entries):
                if content is not None:
                    keep(content)

    def _is_whole(self, entry: Entry | None) -> bool:
        """An empty file was probably caught between being opened and being written."""
        return entry is None or entry.is_folder or bool(self.content(entry))

    def _keep(self, content: bytes) -> str:
        oid = blob_id(content)
        if oid not in self._contents and len(content) <= min(_LARGEST, self._room):
            self._contents[oid] = content
            self._room -= len(content)
        return oid

    def _sighting(self, change: Change) -> Sighting:
        now = written = changed = time.time_ns()
        with suppress(OSError):
            written, changed = times_of(self._folder / change.path)
        latest = at_latest(changed)
        if change.after is None or change.after.is_folder:  # the time is that of the folder's last entry
            since = self._looked if change.after is None else self._began
            return Sighting(change.after, since, latest if since <= latest else now, now)
        # A file keeps its times when its folder is moved, and a network drive has a clock of its own.
        is_timed = (self._began if change.before else self._looked) <= latest and changed <= now
        was_moved = change.before is None and (not is_timed or written < changed - CLOCK_LAG)
        times = (changed, latest) if is_timed else (self._looked, now)
        return Sighting(change.after, *times, now, written if written > self._began else None, was_moved)
