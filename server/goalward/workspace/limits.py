"""The workspaces that Goalward refuses."""

import os
import shutil
from pathlib import Path

from goalward.goal.errors import GoalwardError
from goalward.workspace.git.command import GIT_MISSING
from goalward.workspace.paths.caches import CACHE_FOLDERS, VERSION_CONTROL
from goalward.workspace.paths.names import shown
from goalward.workspace.scope import Frozen, Scope

MAX_FILES = 200_000
_NEVER_COUNTED = CACHE_FOLDERS | VERSION_CONTROL


def check_workspace(folder: Path, max_files: int = MAX_FILES) -> None:
    folder = folder.resolve()
    name = shown(str(folder))
    if not folder.is_dir():
        raise GoalwardError(f"The workspace {name} is not a folder. Open the project's folder.")
    if folder in (Path.home().resolve(), folder.parent):
        kind = "the root directory" if folder == folder.parent else "your home directory"
        raise GoalwardError(f"{name} is {kind}, which is too wide for a goal. Use the project's own folder.")
    if shutil.which("git") is None:
        raise GoalwardError(GIT_MISSING)
    if _may_exceed(folder, max_files) and _exceeds(folder, max_files):
        raise GoalwardError(
            f"{name} has over {max_files:,} files that are not ignored. "
            "Use a subfolder, or list the generated folders in .gitignore."
        )


def _may_exceed(folder: Path, max_files: int) -> bool:
    """A quick count that includes ignored files, and so needs no ignore rules. Most workspaces pass it."""
    count = 0
    pending = [str(folder)]
    while pending and count <= max_files:
        entries = _entries(pending.pop())
        count += len(entries)
        folders = [entry for entry in entries if entry.is_dir(follow_symlinks=False)]
        pending += [entry.path for entry in folders if entry.name not in _NEVER_COUNTED]
    return count > max_files


def _exceeds(folder: Path, max_files: int) -> bool:
    scope = Scope(folder, Frozen(), learning=True)
    count = 0
    pending = [scope.top()]
    while pending:
        place = pending.pop()
        for entry in _entries(f"{folder}/{place.prefix}"):
            is_folder = entry.is_dir(follow_symlinks=False)
            if not scope.watches(place, entry.name, is_folder):
                continue
            if not is_folder:
                count += 1
            elif not scope.is_new_cache(place, entry.name):
                pending.append(scope.enter(place, entry.name))
            if count > max_files:
                return True
    return False


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:  # unreadable, or gone since it was listed
        return []
