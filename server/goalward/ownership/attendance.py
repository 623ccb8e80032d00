"""Who could answer a goal in the background: a terminal that is attached, or an editor with its folder open.

Each leaves a mark that names its process, so one that is killed is known to have gone. Blocking.
"""

import os
from contextlib import suppress
from pathlib import Path

from goalward.goal.evidence import ProcessId
from goalward.ownership.locks import FolderLock
from goalward.processes.tree import alive, identify


def attend(state: Path, folder: Path) -> None:
    if process := identify(os.getpid()):
        with suppress(OSError):  # without the mark, requests are denied as if nobody were there
            _marks(state, folder).mkdir(parents=True, exist_ok=True)
            is_attended(state, folder)
            (_marks(state, folder) / f"{process.pid}-{process.started}").touch()


def leave(state: Path, folder: Path) -> None:
    with suppress(OSError):
        for mark in _marks(state, folder).glob(f"{os.getpid()}-*"):
            mark.unlink()


def is_attended(state: Path, folder: Path) -> bool:
    """Whether anyone could answer. Also deletes the marks of processes that have ended."""
    attended = False
    for mark in _marks(state, folder).glob("*-*"):
        pid, _, started = mark.name.partition("-")
        if alive(ProcessId(int(pid), float(started))):
            attended = True
        else:
            mark.unlink(missing_ok=True)
    return attended


def _marks(state: Path, folder: Path) -> Path:
    return FolderLock(state, folder).file_for("attended")
