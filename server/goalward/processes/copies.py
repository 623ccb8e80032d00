"""The temporary folders that hold copies. A copy has the user's ignored files, so none may be left behind."""

import getpass
import hashlib
import os
import shutil
import stat
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

_LOCK = "in-use"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """The folder is locked while it is in use.

    The lock ends with its process, so `sweep` can tell an abandoned one.
    """
    folder = Path(tempfile.mkdtemp(prefix=_prefix())).resolve()
    lock = FileLock(folder / _LOCK, thread_local=False)
    lock.acquire()
    (folder / "copy").mkdir()
    try:
        yield folder
    finally:
        # The caller need not wait for the deletion. The thread is no daemon, so the process waits for it at
        # exit.
        threading.Thread(target=_discard, args=(folder, lock)).start()


def sweep_in_background() -> None:
    """Deletes the copies of processes that were killed."""
    threading.Thread(target=sweep).start()


def sweep() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_prefix()}*"):
        with suppress(OSError, Timeout):
            # without `copy`, its maker may not have locked it yet
            if not folder.is_symlink() and (folder / "copy").is_dir():
                lock = FileLock(folder / _LOCK)
                lock.acquire(blocking=False)
                _discard(folder, lock)


def delete(folder: Path) -> None:
    """Also deletes read-only files, such as git's objects and Go's modules. It follows no link."""
    shutil.rmtree(folder, ignore_errors=True)
    if not folder.exists():
        return
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (".", *folders, *files)):
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)


def _discard(folder: Path, lock: FileLock) -> None:
    """The folder `copy` goes last, so that a kill in between leaves something that `sweep` recognises."""
    with suppress(OSError):
        for part in (*(folder / "copy").iterdir(), *folder.iterdir()):
            if part.is_dir() and not part.is_symlink() and part != folder / "copy":
                delete(part)
    lock.release()
    delete(folder)


def _prefix() -> str:
    """Users may share a temporary folder, and each sweeps only their own copies."""
    user = str(os.getuid()) if hasattr(os, "getuid") else getpass.getuser()
    return f"goalward-copy-{hashlib.sha256(user.encode()).hexdigest()[:6]}-"
