"""Who owns a folder. The system drops a lock when its holder dies, so there are no stale ones."""

import hashlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

from goalward.store.gate import file_lock, gate

if TYPE_CHECKING:
    from filelock import BaseFileLock

# An owner's watcher asks about its own lock several times a second. This saves the system calls.
_held_here: set[Path] = set()


class FolderLock:
    def __init__(self, state: Path, folder: Path) -> None:
        self._state = state
        self._file = state / "owners" / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}.lock"
        self._held: BaseFileLock | None = None
        self.endpoint_file = self.file_for("json")
        self.death_stamp = self.file_for("ended")

    def file_for(self, purpose: str) -> Path:
        return self._file.with_suffix(f".{purpose}")

    @property
    def mine(self) -> bool:
        return self._held is not None

    def take(self) -> bool:
        with gate(self._state):
            self._held = self._held or self._try()
        if self._held:
            _held_here.add(self._file)
        return self.mine

    def release(self) -> None:
        if self._held:
            _held_here.discard(self._file)
            self.endpoint_file.unlink(missing_ok=True)
            self._held.release()
            self._held = None

    def is_free(self) -> bool:
        if self._file in _held_here:
            return False
        with gate(self._state):
            if lock := self._try():
                lock.release()
            return lock is not None

    def _try(self) -> "BaseFileLock | None":
        lock = file_lock(self._file, 0)
        try:
            lock.acquire()
        except TimeoutError:
            return None
        return lock
