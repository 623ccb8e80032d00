"""Which folders' goals run in the background. The mark is kept after the owner ends, for the next owner."""

from pathlib import Path

from goalward.ownership.locks import FolderLock


def was_detached(state: Path, folder: Path) -> bool:
    return _mark(state, folder).exists()


def note_detached(state: Path, folder: Path, detached: bool) -> None:
    if detached:
        _mark(state, folder).touch()
    else:
        _mark(state, folder).unlink(missing_ok=True)


def activity_file(state: Path, folder: Path) -> Path:
    """The tool calls of a detached owner's running turn, one to a line, for `attach`."""
    return FolderLock(state, folder).file_for("activity")


def log_file(state: Path, folder: Path) -> Path:
    return FolderLock(state, folder).file_for("log")


def _mark(state: Path, folder: Path) -> Path:
    return FolderLock(state, folder).file_for("detached")
