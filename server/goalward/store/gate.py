"""File locks in the state folder."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock

GATE_SECONDS = 10


def gate(state: Path) -> "BaseFileLock":
    """Held for a moment around each try at a folder's lock, so that a process that only tests the lock is
    never taken for an owner.
    """
    state.mkdir(parents=True, exist_ok=True, mode=0o700)
    (state / "owners").mkdir(exist_ok=True, mode=0o700)
    return file_lock(state / "owners" / "gate.lock", GATE_SECONDS)


def file_lock(file: Path, timeout: float) -> "BaseFileLock":
    # Imported late, since `goalward status` can often do without it.
    from filelock import FileLock

    return FileLock(file, timeout=timeout, poll_interval=0.002, thread_local=False)
