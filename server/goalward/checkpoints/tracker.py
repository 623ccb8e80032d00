"""Keeping a goal's stored snapshot in step with the workspace."""

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from goalward.checkpoints.baseline import take_baseline
from goalward.checkpoints.entry import Change, Entry
from goalward.checkpoints.journal import Journal
from goalward.checkpoints.listing import (
    UNSURE,
    Listing,
    Snapshot,
    changes_between,
    split_path,
)
from goalward.checkpoints.objects import Objects
from goalward.checkpoints.scan import Scan
from goalward.workspace.paths.pattern import PathPattern, relative_path
from goalward.workspace.scope import Frozen, Scope


class Tracker:
    """Holds the snapshot in memory for as long as no other process has written the journal."""

    def __init__(self, state: Path, folder: Path, objects: Objects) -> None:
        self._folder = folder
        self._objects = objects
        own = (relative_path(folder, str(path)) for path in (state, objects.git_dir.parent.parent))
        self._hidden = frozenset(filter(None, own))
        self._frozen: Frozen | None = None
        self._scopes: dict[tuple[str, ...], Scope] = {}  # kept for what they have worked out
        self._snapshot: Snapshot = {}
        self._revision = ""

    def begin(self, journal: Journal, excluded: Sequence[PathPattern]) -> None:
        frozen = Frozen()
        scope = Scope(self._folder, frozen, excluded, hidden=self._hidden, learning=True)
        self._snapshot = take_baseline(scope, self._objects)
        self._frozen, self._scopes = frozen, {}
        journal.set("frozen", vars(frozen))
        journal.set("excluded", [pattern.text for pattern in excluded])
        journal.set("repositories", sorted({"", *frozen.repositories}))
        journal.set("state", 0)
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

    def advance(self, journal: Journal) -> list[Change]:
        """Takes a snapshot, and returns what differs from the last."""
        listings, gone = self._scan(journal)
        changes = self._changes(listings, gone)
        self._count(journal, changes)
        if found := {prefix for prefix in listings if os.path.lexists(f"{self._folder}/{prefix}.git")}:
            journal.set("repositories", sorted(found.union(journal.get("repositories"))))
        if listings or gone:
            self._save(journal, listings, gone)
        return changes

    def watch(self, journal: Journal, excluded: Sequence[PathPattern]) -> None:
        """Adds the ignored files that these patterns name, as they are now, and notices nothing else."""
        old_scope, texts = self.scope(journal), journal.get("excluded")
        added = [pattern.text for pattern in excluded if pattern.text not in texts]
        if not added:
            return
        journal.set("excluded", texts + added)
        self._load(journal)
        for listing in self._snapshot.values():
            listing.stamp = UNSURE
        found = self._changes(*self._scan(journal))
        self._put(
            journal,
            [
                change
                for change in found
                if change.after and not old_scope.watches_path(change.path, change.after.is_folder)
            ],
        )
        self._save(journal, self._snapshot)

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
            merged = self._snapshot.get(prefix, Listing()).by_name() | entries
            rows = [(name, UNSURE, *entry) for name, entry in merged.items() if entry]
            listings[prefix] = Listing.of(UNSURE, rows)
        self._count(journal, self._changes(listings, []))
        self._save(journal, listings)

    def _scan(self, journal: Journal) -> tuple[Snapshot, list[str]]:
        self._load(journal)
        scan = Scan(self.scope(journal), self._snapshot)
        with self._objects.writing() as keep:
            listings = {visit.prefix: scan.listing(visit, keep, {}, {}) for visit in scan.visits()}
        return listings, scan.gone()

    def _changes(self, listings: Snapshot, gone: list[str]) -> list[Change]:
        return [
            change
            for prefix, listing in (listings | dict.fromkeys(gone, Listing())).items()
            for change in changes_between(prefix, self._snapshot.get(prefix, Listing()), listing)
        ]

    def _count(self, journal: Journal, changes: Iterable[Change]) -> None:
        """The state is the XOR of a hash of every file, less that of the start: equal for equal files."""
        state = journal.get("state")
        for path, *entries in map(Change.of_files, changes):
            for entry in filter(None, entries):
                state ^= int(hashlib.sha256(json.dumps([path, entry]).encode()).hexdigest()[:32], 16)
        journal.set("state", state)

    def _load(self, journal: Journal) -> None:
        revision = journal.get("revision")
        if revision != self._revision:
            self._snapshot, self._revision = journal.snapshot(), revision

    def _save(self, journal: Journal, listings: Snapshot, gone: Sequence[str] = ()) -> None:
        # If the transaction fails, the stored revision differs from this one and the snapshot is reloaded.
        self._revision = os.urandom(16).hex()
        self._snapshot |= listings
        for prefix in gone:
            del self._snapshot[prefix]
        journal.set("revision", self._revision)
        journal.save_listings(listings, gone)
