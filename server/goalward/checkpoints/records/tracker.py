"""Keeping a goal's stored snapshot in step with the workspace."""

import hashlib
import json
import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from goalward.checkpoints.contents.entry import Change, Entry, blob_id
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.disk.baseline import take_baseline
from goalward.checkpoints.disk.listing import (
    UNSURE,
    Listing,
    Snapshot,
    changes_between,
    split_path,
)
from goalward.checkpoints.disk.quiet import QuietFolders
from goalward.checkpoints.disk.scan import Scan, Visit
from goalward.checkpoints.records.journal import Journal
from goalward.workspace.paths.pattern import PathPattern, relative_path
from goalward.workspace.scope import Frozen, Scope

START = f"{0:032x}"  # the id of the tree that a goal starts from


class Advance(NamedTuple):
    changes: list[Change]
    vanished: list[str]  # ignored paths; a folder's ends in a slash
    touched: list[str]  # files that were written, even if they are now as they were


class Tracker:
    """Holds the snapshot in memory for as long as no other process has written the journal."""

    def __init__(self, state: Path, folder: Path, objects: Objects) -> None:
        self._folder = folder
        self._objects = objects
        own = (relative_path(folder, str(path)) for path in (state, objects.git_dir.parent.parent))
        self._hidden = frozenset(filter(None, own))
        self._frozen: Frozen | None = None
        # cached, because a scope remembers the paths that it has matched
        self._scopes: dict[tuple[str, ...], Scope] = {}
        self._snapshot: Snapshot = {}
        self._revision = ""
        self._quiet: QuietFolders | None = None
        self._glanced: Snapshot | None = None  # the workspace as last seen since the snapshot

    def begin(self, journal: Journal, excluded: Sequence[PathPattern]) -> None:
        frozen = Frozen(tracked_caches=True)
        scope = Scope(self._folder, frozen, excluded, hidden=self._hidden, learning=True)
        self._snapshot = take_baseline(scope, self._objects)
        self._frozen, self._scopes = frozen, {}
        journal.set("frozen", vars(frozen))
        journal.set("excluded", [pattern.text for pattern in excluded])
        journal.set("repositories", sorted({"", *frozen.repositories}))
        journal.set("state", 0)
        journal.add_tree(START)
        self._save(journal, self._snapshot)

    def scope(self, journal: Journal, *, with_excluded: bool = True) -> Scope:
        self._frozen = self._frozen or Frozen(**journal.get("frozen"))
        texts = tuple(journal.get("excluded")) if with_excluded else ()
        if texts not in self._scopes:
            excluded = [PathPattern.of(text) for text in texts]
            self._scopes[texts] = Scope(self._folder, self._frozen, excluded, hidden=self._hidden)
        return self._scopes[texts]

    def state(self, journal: Journal) -> str:
        return f"{journal.get('state'):032x}"

    def advance(self, journal: Journal, since: int, *, by_events: bool = False) -> Advance:
        """Takes a snapshot, and returns what differs from the last, which began at the time `since`.

        With `by_events`, it passes over the folders in which the system has reported nothing.
        """
        self._load(journal)
        # A glance has used up the events since the last snapshot.
        by_events, self._glanced = by_events and self._glanced is None, None
        if by_events and self._quiet is None:
            self._quiet = QuietFolders.of(self._folder)
        quiet = self._quiet.before_scan() if self._quiet else ()
        listings, gone, visits = self._scan(
            journal, quiet if by_events else (), self._quiet.entering if self._quiet else None
        )
        changes = self._changes(listings, gone)
        vanished = [
            prefix + name
            for prefix in (*listings, *gone)
            if prefix in self._snapshot
            for name in {*self._snapshot[prefix].ignored} - {*listings.get(prefix, Listing()).ignored}
        ]
        touched = [
            visit.prefix + name
            for visit in visits
            for name, (mode, _, _, changed) in visit.found.items()
            if changed > since and not stat.S_ISDIR(mode)
        ]
        self._count(journal, changes)
        if found := {prefix for prefix in listings if os.path.lexists(f"{self._folder}/{prefix}.git")}:
            journal.set("repositories", sorted(found.union(journal.get("repositories"))))
        if listings or gone:
            self._save(journal, listings, gone)
        if self._quiet:
            self._quiet.after_scan()
        return Advance(changes, vanished, touched)

    def glance(
        self, journal: Journal, keep: Callable[[bytes], str], stop: Callable[[], bool]
    ) -> list[Change]:
        """What has changed since the last glance or snapshot. Raises InterruptedError once `stop` holds."""
        self._load(journal)
        known = self._glanced = self._glanced or dict(self._snapshot)
        events = self._quiet = self._quiet or QuietFolders.of(self._folder)
        quiet = events.before_scan() if events else ()
        if all(prefix in quiet for prefix in known):
            return []

        def entering(prefix: str) -> None:
            if stop():
                raise InterruptedError
            if events:
                events.entering(prefix)

        scan = Scan(self.scope(journal), known, quiet)
        try:
            listings = {visit.prefix: scan.listing(visit, keep, {}, {}) for visit in scan.visits(entering)}
        except InterruptedError:  # the turn has ended, and its snapshot looks at every folder
            if events:
                events.after_scan()
            raise
        except BaseException:
            if events:
                events.forget()
            raise
        gone = scan.gone()
        changes = _between(known, listings, gone)
        known |= listings
        for prefix in gone:
            del known[prefix]
        if events:
            events.after_scan()
        return changes

    def events_descriptor(self) -> int | None:
        return self._quiet.fileno() if self._quiet else None

    def close(self) -> None:
        if self._quiet:
            self._quiet.close()
            self._quiet = None

    def seems_unchanged(self, journal: Journal) -> bool:
        """Whether the folders that had events are as they were. False where events are not followed."""
        self._load(journal)
        events = self._quiet if self._glanced is None else None
        return events is not None and not self.peek(journal, events.before_scan())

    def peek(self, journal: Journal, quiet: Collection[str] = ()) -> list[Change]:
        """What a snapshot would find. Nothing is stored."""
        self._load(journal)
        scan = Scan(self.scope(journal), self._snapshot, quiet)
        listings = {visit.prefix: scan.listing(visit, blob_id, {}, {}) for visit in scan.visits()}
        return self._changes(listings, scan.gone())

    def privacy(self, journal: Journal, *, moved: bool = True) -> Callable[[str], bool]:
        """Whether a path holds ignored content: a boundary excludes it, or the content was `moved` there."""
        arrived = journal.private() if moved else frozenset()
        if not journal.get("excluded"):
            return arrived.__contains__
        scope = self.scope(journal, with_excluded=False)
        return lambda path: path in arrived or not scope.watches_path(path)

    def ignored(self, journal: Journal) -> Iterator[str]:
        """The ignored paths next to watched ones, and those that a boundary names."""
        for prefix, listing in self._snapshot.items():
            for name in listing.ignored:
                yield prefix + name
        yield from filter(self.privacy(journal, moved=False), journal.get("excluded"))

    def paths_beside(self, journal: Journal, neighbour: str) -> Iterator[str]:
        """The paths in the folders that hold something of that name."""
        self._load(journal)
        for prefix, listing in self._snapshot.items():
            if os.access(f"{self._folder}/{prefix}{neighbour}", os.F_OK):
                yield from (prefix + name for name in listing.names)

    def everything(self, journal: Journal) -> dict[str, Entry]:
        self._load(journal)
        return {
            prefix + name: entry
            for prefix, listing in self._snapshot.items()
            for name, entry in listing.by_name().items()
        }

    def forget_stamps(self, journal: Journal) -> None:
        """The next snapshot lists every folder again."""
        self._load(journal)
        for listing in self._snapshot.values():
            listing.stamp = UNSURE
        self._save(journal, self._snapshot)

    def watch(self, journal: Journal, excluded: Sequence[PathPattern]) -> None:
        """Adds the ignored files that these patterns name, as they are now, and notices nothing else."""
        old_scope, texts = self.scope(journal), journal.get("excluded")
        added = [pattern.text for pattern in excluded if pattern.text not in texts]
        if not added:
            return
        journal.set("excluded", texts + added)
        self.forget_stamps(journal)
        found = self._changes(*self._scan(journal)[:2])
        self._put(
            journal,
            [
                change
                for change in found
                if change.after and not old_scope.watches_path(change.path, change.after.is_folder)
            ],
        )
        journal.add_tree(self.state(journal))

    def entries(self, journal: Journal, paths: Iterable[str]) -> dict[str, Entry | None]:
        self._load(journal)
        folders: dict[str, dict[str, Entry]] = {}
        found = {}
        for path in paths:
            prefix, name = split_path(path)
            if prefix not in folders:
                folders[prefix] = self._snapshot.get(prefix, Listing()).by_name()
            found[path] = folders[prefix].get(name)
        return found

    def note(self, journal: Journal, changes: Sequence[Change]) -> None:
        """Records changes that Goalward made itself."""
        self._load(journal)
        self._put(journal, changes)

    def _put(self, journal: Journal, changes: Sequence[Change]) -> None:
        updates: dict[str, dict[str, Entry | None]] = {}
        for change in changes:
            prefix, name = split_path(change.path)
            updates.setdefault(prefix, {})[name] = change.after
        listings = {}
        for prefix, entries in updates.items():
            known = self._snapshot.get(prefix, Listing())
            merged = known.by_name() | entries
            rows = [(name, UNSURE, *entry) for name, entry in merged.items() if entry]
            listings[prefix] = Listing.of(UNSURE, rows, known.ignored)
        self._count(journal, self._changes(listings, []))
        self._save(journal, listings)

    def _scan(
        self, journal: Journal, quiet: Collection[str] = (), entering: Callable[[str], None] | None = None
    ) -> tuple[Snapshot, list[str], list[Visit]]:
        scan = Scan(self.scope(journal), self._snapshot, quiet)
        visits = list(scan.visits(entering))
        with self._objects.writing() as keep:
            listings = {visit.prefix: scan.listing(visit, keep, {}, {}) for visit in visits}
        return listings, scan.gone(), visits

    def _changes(self, listings: Snapshot, gone: list[str]) -> list[Change]:
        return _between(self._snapshot, listings, gone)

    def _count(self, journal: Journal, changes: Iterable[Change]) -> None:
        """Updates the tree's id.

        That is the XOR of a hash of every file, and of the same for the start, so equal trees have equal ids.
        """
        state = journal.get("state")
        for path, *entries in map(Change.of_files, changes):
            for entry in filter(None, entries):
                state ^= int(hashlib.sha256(json.dumps([path, entry]).encode()).hexdigest()[:32], 16)
        journal.set("state", state)

    def _load(self, journal: Journal) -> None:
        revision = journal.get("revision")
        if revision != self._revision:
            self._snapshot, self._revision = journal.snapshot(), revision
            if self._quiet:
                self._quiet.forget()

    def _save(self, journal: Journal, listings: Snapshot, gone: Sequence[str] = ()) -> None:
        # If the transaction fails, the stored revision differs from this one and the snapshot is reloaded.
        self._revision = os.urandom(16).hex()
        self._snapshot |= listings
        for prefix in gone:
            del self._snapshot[prefix]
        journal.set("revision", self._revision)
        journal.save_listings(listings, gone)


def _between(known: Snapshot, listings: Snapshot, gone: list[str]) -> list[Change]:
    return [
        change
        for prefix, listing in (listings | dict.fromkeys(gone, Listing())).items()
        for change in changes_between(prefix, known.get(prefix, Listing()), listing)
    ]
