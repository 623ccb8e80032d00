"""Where one workspace folder's checkpoints are kept, and keeping that place small."""

import hashlib
import os
import shutil
import sqlite3
import stat
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from goalward.checkpoints.journal import Journal
from goalward.checkpoints.objects import Objects
from goalward.goal.errors import GoalwardError

_LOCK_SECONDS = 600


class Store:
    """All the folder's goals share the contents; each has its own journal."""

    def __init__(self, state: Path, folder: Path) -> None:
        key = hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve()))).hexdigest()[:24]
        self.root = state.resolve() / "checkpoints" / key
        self.objects = Objects(self.root / "contents")

    def journal_file(self, goal_id: str) -> Path:
        return self.root / f"{quote(goal_id, safe='')}.journal"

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

    def prune(self, keep: Collection[str], max_bytes: int) -> None:
        if not self.root.exists() or self._size() <= max_bytes:
            return
        with self.locked():
            kept = {self.journal_file(goal_id) for goal_id in keep}
            journals = sorted(self.root.glob("*.journal"), key=lambda file: file.stat().st_mtime)
            finished = [file for file in journals if file not in kept]
            # Dropping what nothing refers to, such as the history in a borrowed pack, may be enough.
            self._compact()
            while finished and self._size() > max_bytes:
                oldest = (len(finished) + 1) // 2
                for file in finished[:oldest]:
                    file.unlink()
                    file.with_suffix(".alive").unlink(missing_ok=True)
                    Path(f"{file}-journal").unlink(missing_ok=True)
                del finished[:oldest]
                self._compact()

    def purge(self) -> None:
        if self.root.exists():
            _delete(self.root)

    def _size(self) -> int:
        """A pack that is still linked from the user's repository takes no room of its own."""
        size = 0
        for parent, _, names in os.walk(self.root):
            for name in names:
                with suppress(FileNotFoundError):
                    status = Path(parent, name).lstat()
                    size += status.st_size if status.st_nlink == 1 else 0
        return size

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


@contextmanager
def explained(store: Store) -> Iterator[None]:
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
