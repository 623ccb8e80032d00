"""Where one workspace folder's checkpoints are kept."""

import hashlib
import os
import shutil
import sqlite3
import stat
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.records.journal import Journal
from goalward.goal.errors import GoalwardError

_LOCK_SECONDS = 600


class StoreAt:
    """All of a folder's goals share the contents; each has its own journal."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.objects = Objects(root / "contents")

    def journal_file(self, goal_id: str) -> Path:
        return self.root / journal_name(goal_id)

    def create(self) -> None:
        self.root.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.root.parent.mkdir(mode=0o700, exist_ok=True)
        self.root.mkdir(mode=0o700, exist_ok=True)
        self.objects.create()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps pruning and snapshots apart. SQLite's lock works everywhere and ends with its process."""
        with closing(
            sqlite3.connect(self.root / "lock", timeout=_LOCK_SECONDS, isolation_level=None)
        ) as lock:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
            yield

    def drop(self, journals: Collection[Path], as_of: float) -> None:
        """Deletes those that were last written before `as_of`, and the contents that no other needs."""
        if not self.root.exists():
            return
        with self.locked():
            for file in journals:
                if file.exists() and file.stat().st_mtime < as_of:
                    for each in (log_of(file), file, file.with_suffix(".alive"), Path(f"{file}-journal")):
                        each.unlink(missing_ok=True)
            self._compact()

    def purge(self) -> None:
        if self.root.exists():
            _delete(self.root)

    def _compact(self) -> None:
        """The new pack is complete before anything is deleted."""
        needed: set[str] = set()
        for file in self.root.glob("*.journal"):
            with Journal.open(file, write=False) as journal:
                if journal.format:
                    needed.update(entry.oid for entry in journal.entries() if entry.oid and entry.stored)
        present = sorted(self.objects.sizes(list(needed)))
        pack = self.objects.pack(present) if present else None
        # Indexes go first: git passes over a pack without one.
        for file in sorted(self.objects.packs.iterdir(), key=lambda file: file.suffix != ".idx"):
            if file.stem != pack:
                _delete(file)
        for folder in self.objects.folder.iterdir():
            if folder != self.objects.packs:
                _delete(folder)
        for left_by_a_kill in self.objects.scratch.iterdir():
            _delete(left_by_a_kill)


class Store(StoreAt):
    """The store of one workspace folder."""

    def __init__(self, state: Path, folder: Path) -> None:
        key = hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve()))).hexdigest()[:24]
        super().__init__(state.resolve() / "checkpoints" / key)


def journal_name(goal_id: str) -> str:
    return f"{quote(goal_id, safe='')}.journal"


def log_of(journal: Path) -> Path:
    return journal.with_suffix(".jsonl")


@contextmanager
def explained(store: StoreAt) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise GoalwardError(
            f"Goalward could not use its checkpoints in {store.root}: {error}. "
            "Check the disk's free space and the folder's permissions; `clear --purge` starts afresh."
        ) from error


def _delete(path: Path) -> None:
    if os.name == "nt":  # git's files are read-only, which Windows will not delete
        for file in (path, *path.rglob("*")):
            file.chmod(stat.S_IWRITE)
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
