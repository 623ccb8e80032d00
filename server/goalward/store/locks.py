"""Who owns a folder. The system drops a lock when its holder dies, so there are no stale ones."""

import hashlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock

GATE_SECONDS = 10

# An owner's watcher asks about its own lock several times a second, and need not go to the system.
_held_here: set[Path] = set()


def gate(state: Path) -> "BaseFileLock":
    """Held for a moment around each try at a lock, so that a mere look is never taken for an owner."""
    state.mkdir(parents=True, exist_ok=True, mode=0o700)
    (state / "owners").mkdir(exist_ok=True, mode=0o700)
    return _lock(state / "owners" / "gate.lock", GATE_SECONDS)


class FolderLock:
    def __init__(self, state: Path, folder: Path) -> None:
        self._state = state
        self._file = state / "owners" / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}.lock"
        self._held: BaseFileLock | None = None
        self.endpoint_file = self._file.with_suffix(".json")
        self.death_stamp = self._file.with_suffix(".ended")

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
        lock = _lock(self._file, 0)
        try:
            lock.acquire()
        except TimeoutError:
            return None
        return lock


def _lock(file: Path, timeout: float) -> "BaseFileLock":
    # Imported late: it brings in asyncio, which `goalward status` can often do without.
    from filelock import FileLock

    return FileLock(file, timeout=timeout, poll_interval=0.002, thread_local=False)
