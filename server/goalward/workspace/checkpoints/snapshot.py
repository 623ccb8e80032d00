"""The workspace as last seen, and finding what differs from that."""

import os
import stat
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter

from goalward.goal.errors import GoalwardError
from goalward.workspace.checkpoints.entry import Change, Entry
from goalward.workspace.checkpoints.reading import read_entry
from goalward.workspace.names import shown
from goalward.workspace.scope import Place, Scope

UNSURE = 0  # a stamp that matches nothing, so that the path is read again

_vitals = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_mode")
_SECOND = 10**9
_JUNCTION = 0xA0000003  # a Windows link that `lstat` reports as a folder


@dataclass
class Listing:
    """The watched entries of one folder, in columns. A stamp is a hash of what `lstat` said."""

    stamp: int = UNSURE  # of the folder itself and all its names, watched or not
    names: list[str] = field(default_factory=list)
    stamps: list[int] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)

    def add(self, name: str, stamp: int, entry: Entry) -> None:
        self.names.append(name)
        self.stamps.append(stamp)
        self.entries.append(entry)
        if entry.is_folder:
            self.folders.append(name)

    def by_name(self) -> dict[str, Entry]:
        return dict(zip(self.names, self.entries, strict=True))


Snapshot = dict[str, Listing]  # by the folder's prefix


@dataclass(frozen=True)
class Visit:
    """A folder that may have changed."""

    prefix: str
    stamp: int
    found: dict[str, os.stat_result]


class Scan:
    """One pass over the workspace. It makes one `lstat` for each watched path, and reads only what moved."""

    def __init__(self, scope: Scope, known: Snapshot) -> None:
        self._scope = scope
        self._known = known
        self._began = time.time_ns()
        self._seen: set[str] = set()

    def visits(self, entering: Callable[[str], None] | None = None) -> Iterator[Visit]:
        pending = [self._scope.top()]
        while pending:
            place = pending.pop()
            if entering is not None:
                entering(place.prefix)
            known = self._known.get(place.prefix) or Listing()
            folders = known.folders
            try:
                visit = self._visit(place, known)
            except (FileNotFoundError, NotADirectoryError):
                if not place.prefix:
                    gone = shown(str(self._scope.folder))
                    raise GoalwardError(f"The workspace {gone} is gone. Put it back to go on.") from None
                continue
            except OSError:  # what cannot be listed is not thereby deleted
                visit = None
            if visit is not None:
                yield visit
                folders = [name for name, status in visit.found.items() if stat.S_ISDIR(status.st_mode)]
            self._seen.add(place.prefix)
            pending += [self._scope.enter(place, name) for name in folders]

    def gone(self) -> list[str]:
        """After the visits: the known folders that they did not reach."""
        return [prefix for prefix in self._known if prefix not in self._seen]

    def listing(
        self,
        visit: Visit,
        keep: Callable[[bytes], str],
        lend: Callable[[str, os.stat_result], Entry | None] | None = None,
    ) -> Listing:
        old = self._known.get(visit.prefix) or Listing()
        known = dict(zip(old.names, zip(old.stamps, old.entries, strict=True), strict=True))
        listing = Listing(visit.stamp)
        for name, status in visit.found.items():
            stamp = hash(_vitals(status)) if self._is_settled(status) else UNSURE
            entry = None
            if stamp != UNSURE and name in known and known[name][0] == stamp:
                entry = known[name][1]
            elif stamp != UNSURE and lend is not None:
                entry = lend(visit.prefix + name, status)
            entry = entry or read_entry(f"{self._scope.folder}/{visit.prefix}{name}", status, keep)
            if entry is not None:
                listing.add(name, stamp, entry)
        return listing

    def _visit(self, place: Place, known: Listing) -> Visit | None:
        path = f"{self._scope.folder}/{place.prefix}"
        with _opened(path) as (handle, before):
            own = os.stat(path if handle is None else handle)  # noqa: PTH116
            names = os.listdir(path if handle is None else handle)  # noqa: PTH208
            # Some file systems do not update a folder's times, so the names count as well.
            stamp = hash((_vitals(own), zlib.crc32(os.fsencode("/".join(names)))))
            if stamp == known.stamp and _stamps(known.names, handle, before) == known.stamps:
                return None
            found = {}
            for name in names:
                try:
                    status = os.lstat(before + name, dir_fd=handle)
                except FileNotFoundError:
                    continue
                is_folder = stat.S_ISDIR(status.st_mode)
                if self._scope.watches(place, name, is_folder) and not (
                    is_folder and self._is_passed_over(place, name, status)
                ):
                    found[name] = status
        return Visit(place.prefix, stamp if self._is_settled(own) else UNSURE, found)

    def _is_passed_over(self, place: Place, name: str, status: os.stat_result) -> bool:
        if getattr(status, "st_reparse_tag", 0) == _JUNCTION:
            return True
        return f"{place.prefix}{name}/" not in self._known and self._scope.is_new_cache(place, name)

    def _is_settled(self, status: os.stat_result) -> bool:
        """A second write within one tick of the file system's clock would leave the same times."""
        changed = status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns
        tick = _SECOND // 50 if changed % _SECOND else 2 * _SECOND
        return changed < self._began - tick


def changes_between(prefix: str, old: Listing, new: Listing) -> list[Change]:
    before, after = old.by_name(), new.by_name()
    names = (name for name in before | after if before.get(name) != after.get(name))
    return [Change(prefix + name, before.get(name), after.get(name)) for name in names]


def split_path(path: str) -> tuple[str, str]:
    cut = path.rfind("/") + 1
    return path[:cut], path[cut:]


def _stamps(names: list[str], handle: int | None, before: str) -> list[int] | None:
    lstat = os.lstat
    try:
        return [hash(_vitals(lstat(before + name, dir_fd=handle))) for name in names]
    except FileNotFoundError:
        return None


@contextmanager
def _opened(path: str) -> Iterator[tuple[int | None, str]]:
    """A handle to look names up in, which is much quicker, or else the path to put before them."""
    if os.stat not in os.supports_dir_fd:
        yield None, path
        return
    handle = os.open(path, os.O_RDONLY)  # the trailing slash refuses anything but a folder
    try:
        yield handle, ""
    finally:
        os.close(handle)
