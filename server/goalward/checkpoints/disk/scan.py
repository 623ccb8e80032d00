"""Finding what differs from the last snapshot."""

import os
import stat
import time
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import repeat

from msgspec import Struct

from goalward.checkpoints.disk.listing import UNSURE, Listing, Snapshot
from goalward.checkpoints.disk.reading import Vitals, is_junction, read_entry, vitals_of
from goalward.goal.errors import GoalwardError
from goalward.workspace.paths.names import shown
from goalward.workspace.scope import Place, Scope

_SECOND = 10**9
_UNKNOWN = Listing()


class Visit(Struct, frozen=True):
    """A folder that may have changed."""

    prefix: str
    stamp: int
    found: dict[str, Vitals]
    folders: list[str]  # among those that were found
    ignored: list[str]


class Scan:
    """One pass over the workspace. It makes one `lstat` for each watched path, and reads only what moved."""

    def __init__(self, scope: Scope, known: Snapshot, quiet: Collection[str] = ()) -> None:
        """The `quiet` folders are assumed to be unchanged, and are not listed."""
        self._scope = scope
        self._quiet = quiet
        self._known = known
        self._began = time.time_ns()
        self._long_ago = self._began - 2 * _SECOND  # the coarsest clock, FAT's, ticks every two seconds
        self._seen: set[str] = set()

    def visits(self, entering: Callable[[str], None] | None = None) -> Iterator[Visit]:
        pending = [self._scope.top()]
        while pending:
            place = pending.pop()
            if entering is not None:
                entering(place.prefix)
            known = self._known.get(place.prefix, _UNKNOWN)
            folders = known.folders
            try:
                unchanged = known.stamp != UNSURE and place.prefix in self._quiet
                visit = None if unchanged else self._visit(place, known)
            except (FileNotFoundError, NotADirectoryError):
                if not place.prefix:
                    gone = shown(str(self._scope.folder))
                    raise GoalwardError(f"The workspace {gone} is gone. Put it back to go on.") from None
                continue
            except OSError:  # a folder that cannot be listed is not taken to be deleted
                visit = None
            if visit is not None:
                yield visit
                folders = visit.folders
            self._seen.add(place.prefix)
            pending += [self._scope.enter(place, name) for name in folders]

    def gone(self) -> list[str]:
        """After the visits: the known folders that they did not reach."""
        return [prefix for prefix in self._known if prefix not in self._seen]

    def listing(
        self, visit: Visit, keep: Callable[[bytes], str], seeded: Mapping[str, str], sizes: Mapping[str, int]
    ) -> Listing:
        """`seeded` has, by name, stored blobs that are the file's content if their `sizes` agree."""
        if seeded and (listing := self._all_seeded(visit, seeded, sizes)):
            return listing
        old = self._known.get(visit.prefix, _UNKNOWN)
        known = {
            row[0]: row for row in zip(old.names, old.stamps, old.modes, old.oids, old.sizes, strict=True)
        }
        rows = []
        for name, vitals in visit.found.items():
            mode, size, _, changed = vitals
            stamp = hash(vitals) if changed < self._long_ago or self._is_settled(changed) else UNSURE
            if stamp and name in known and known[name][1] == stamp:
                rows.append(known[name])
            elif stamp and sizes.get(oid := seeded.get(name, "")) == size and stat.S_ISREG(mode):
                rows.append((name, stamp, mode, oid, size))
            elif entry := read_entry(f"{self._scope.folder}/{visit.prefix}{name}", vitals, keep):
                rows.append((name, stamp, *entry))
        return Listing.of(visit.stamp, rows, visit.ignored)

    def _all_seeded(
        self, visit: Visit, seeded: Mapping[str, str], sizes: Mapping[str, int]
    ) -> Listing | None:
        """Most folders of a repository hold only old files that git has, and are taken a column at a time."""
        if visit.folders or not visit.found:
            return None
        vitals, oids = visit.found.values(), list(map(seeded.get, visit.found, repeat("")))
        modes, own_sizes, _, changed = map(list, zip(*vitals, strict=True))
        is_as_stored = own_sizes == list(map(sizes.get, oids)) and all(map(stat.S_ISREG, set(modes)))
        if not is_as_stored or max(changed) >= self._long_ago:
            return None
        return Listing(
            visit.stamp, list(visit.found), list(map(hash, vitals)), modes, oids, own_sizes, visit.ignored
        )

    def _visit(self, place: Place, known: Listing) -> Visit | None:
        path = f"{self._scope.folder}/{place.prefix}"
        with _opened(path) as (handle, before):
            own = vitals_of(os.stat(path if handle is None else handle))  # noqa: PTH116
            names = os.listdir(path if handle is None else handle)  # noqa: PTH208
            # Some file systems do not update a folder's times, so the names count as well.
            stamp = hash((own, zlib.crc32(os.fsencode("/".join(names)))))
            if stamp == known.stamp and _stamps(known.names, handle, before) == known.stamps:
                return None
            tracked = self._scope.tracked_sources(place)
            found, folders, ignored = {}, [], []
            for name in names:
                try:
                    vitals = vitals_of(os.lstat(before + name, dir_fd=handle))
                except FileNotFoundError:
                    continue
                if stat.S_ISDIR(vitals[0]):
                    if self._enters(place, name):
                        found[name] = vitals
                        folders.append(name)
                    elif self._scope.is_ignored(place, name, is_folder=True):
                        ignored.append(f"{name}/")
                elif name in tracked or self._scope.watches(place, name, is_folder=False):
                    found[name] = vitals
                elif self._scope.is_ignored(place, name, is_folder=False):
                    ignored.append(name)
        return Visit(place.prefix, stamp if self._is_settled(own[3]) else UNSURE, found, folders, ignored)

    def _enters(self, place: Place, name: str) -> bool:
        path = place.prefix + name
        if not self._scope.watches(place, name, is_folder=True) or is_junction(self._scope.folder, path):
            return False
        return f"{path}/" in self._known or not self._scope.is_new_cache(place, name)

    def _is_settled(self, changed: int) -> bool:
        """Whether a time is old enough to trust.

        A second write within one clock tick would leave the same time.
        """
        return changed < (self._began - _SECOND // 50 if changed % _SECOND else self._long_ago)


def _stamps(names: list[str], handle: int | None, before: str) -> list[int] | None:
    lstat = os.lstat
    try:
        return [hash(vitals_of(lstat(before + name, dir_fd=handle))) for name in names]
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
