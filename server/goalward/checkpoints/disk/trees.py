"""A snapshot as a value: the files that the workspace held at one moment."""

import os
import shutil
import stat
from collections.abc import Collection, Mapping
from pathlib import Path

from goalward.checkpoints.contents.entry import Change, Entry
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.disk.listing import split_path
from goalward.checkpoints.disk.writing import on_disk, with_contents


def read_files(objects: Objects, entries: Mapping[str, Entry | None]) -> dict[str, bytes]:
    """The contents of those entries that are ordinary, stored files."""
    files = {
        path: entry.oid
        for path, entry in entries.items()
        if entry and stat.S_ISREG(entry.mode) and entry.stored
    }
    blobs = objects.read(set(files.values()))
    return {path: blobs[oid] for path, oid in files.items() if oid in blobs}


def export(
    objects: Objects, entries: Mapping[str, Entry], workspace: Path, destination: Path
) -> Collection[str]:
    """Writes a tree to `destination`.

    Returns the files that it could not write: those too large to store that have since changed in the
    workspace.
    """
    destination.mkdir(parents=True, exist_ok=True)
    missing, stored = [], []
    for folder in {path if entry.is_folder else split_path(path)[0] for path, entry in entries.items()}:
        (destination / folder).mkdir(parents=True, exist_ok=True)
    for path, entry in sorted(entries.items()):
        if entry.is_folder:
            continue
        if entry.stored:
            stored.append(Change(path, None, entry))
        elif on_disk(workspace, path) == entry and os.access(workspace / path, os.R_OK):
            shutil.copy(workspace / path, destination / path)
        else:
            missing.append(path)
    for (path, _, _), content in with_contents(objects, stored):
        if content is None:
            missing.append(path)
        elif entries[path].is_link:
            (destination / path).symlink_to(os.fsdecode(content))
        else:
            # As plain strings: in a large tree, pathlib would take as long as the writing.
            with open(file := f"{destination}/{path}", "wb") as written:  # noqa: PTH123
                written.write(content)
            os.chmod(file, stat.S_IMODE(entries[path].mode))  # noqa: PTH101
    return missing
