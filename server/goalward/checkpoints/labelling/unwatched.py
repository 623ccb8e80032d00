"""Files that came from somewhere no checkpoint covers: an ignored path, or a file too large to store."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path, PurePosixPath

from goalward.checkpoints.contents.entry import Change, Entry, blob_id
from goalward.checkpoints.labelling.mentions import Mentions
from goalward.workspace.paths.caches import CACHE_FOLDERS

_ARCHIVES = frozenset({".7z", ".bz2", ".gz", ".tar", ".tgz", ".xz", ".zip", ".zst"})
_MOST_FOLDERS = 2000  # how many are looked at inside one ignored folder


@dataclass
class Origins:
    only_copies: set[str] = field(default_factory=set)  # a rollback could not put back what they replace
    private: set[str] = field(default_factory=set)  # they hold ignored content


def trace_origins(
    folder: Path,
    changes: Sequence[Change],
    vanished: Collection[str],
    ignored: Callable[[], Iterable[str]],
    is_private: Callable[[str], bool],
    began: int,
    named: Mentions,
) -> Origins:
    """`vanished` and `ignored` are ignored paths that went and that remain; a folder's ends in a slash.

    `began` is the time of the last snapshot, in nanoseconds. What a tool call edited is newly written.
    """
    files = [change.of_files() for change in changes if change.concerns_a_file]
    written = {path: after for path, _, after in files if after and after.size}
    sources = {before.oid: path for path, before, _ in files if before and before.stored}
    too_large = [path for path, before, after in files if before and not before.stored and not after]
    vanished = [
        *vanished,
        *(path for path, before, after in files if before and not after and is_private(path)),
    ]
    lost = {path.rstrip("/").rpartition("/")[2] + "/" * path.endswith("/") for path in vanished}
    added = {path: written[path] for path, before, _ in files if before is None and path in written}
    targets = named.after({path.rstrip("/") for path in vanished}) if vanished else set()
    taken_out = cache(lambda: any(_was_changed(folder, path, began) for path in ignored()))
    origins = Origins()
    for path, entry in written.items():
        if entry.oid in sources:
            if is_private(sources[entry.oid]):
                origins.private.add(path)
        elif path not in named.edited:
            # A move keeps the time of writing, and so do gzip and its like.
            moved = _written_at(folder / path) < began
            renamed = path in added and (path in targets or not lost.isdisjoint(_former_names(path)))
            if renamed or (moved and (lost or (path in added and taken_out()))):
                origins.private.add(path)
            archived = PurePosixPath(path).suffix in _ARCHIVES
            if path in origins.private or ((vanished or too_large) and (moved or archived)):
                origins.only_copies.add(path)
    if added:
        copies = _copies(folder, added, ignored(), began)
        origins.private |= copies
        origins.only_copies |= copies  # the original may go later
    return origins


def _was_changed(folder: Path, ignored: str, began: int) -> bool:
    """Whether a file has come or gone in this ignored folder, which is no tool's cache."""
    if not ignored.endswith("/") or PurePosixPath(ignored).name in CACHE_FOLDERS:
        return False
    places = islice(os.walk(folder / ignored), _MOST_FOLDERS)
    return any(_written_at(Path(place)) >= began for place, _, _ in places)


def _copies(folder: Path, added: dict[str, Entry], ignored: Iterable[str], began: int) -> set[str]:
    """The added files that are copies of ignored ones.

    The ignored file must be the older, since a build also copies new source into ignored places.
    """
    sizes = {entry.size for entry in added.values() if entry.stored}
    originals = set()
    for path in ignored:
        for original in _counterparts(path, added) if path.endswith("/") else (path,):
            with suppress(OSError):
                status = os.stat(f"{folder}/{original}")  # noqa: PTH116 (there can be thousands)
                if status.st_size in sizes and status.st_mtime_ns < began and (folder / original).is_file():
                    originals.add(blob_id((folder / original).read_bytes()))
    return {path for path, entry in added.items() if entry.oid in originals}


def _counterparts(ignored_folder: str, added: Collection[str]) -> list[str]:
    """Where in an ignored folder these would be, if they are in a copy of it that has kept its name."""
    name = f"/{ignored_folder.split('/')[-2]}/"
    return [ignored_folder + f"/{path}".partition(name)[2] for path in added if name in f"/{path}"]


def _former_names(path: str) -> list[str]:
    """`app/data/.env.local` may once have been `.env`, or inside `data/`."""
    *folders, name = path.split("/")
    shorter = (name[:place] for place, letter in enumerate(name) if letter == "." and "." in name[:place])
    return [name, *shorter, *(f"{folder}/" for folder in folders)]


def _written_at(file: Path) -> int:
    with suppress(OSError):
        return file.lstat().st_mtime_ns
    return 0
