"""Putting files back. Only what the journal holds a copy of is ever overwritten."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from goalward.checkpoints.contents.entry import MAX_STORED, Change, Entry, blob_id
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.disk.reading import is_junction, read_entry, vitals_of
from goalward.workspace.scope import PARTIAL_FILE

EDITED = "has just changed again"
NO_COPY = "no stored copy (over 10 MB, or unreadable)"
IN_THE_WAY = "a file or link has taken the place of its folder"
NOT_EMPTY = "now a folder that holds other files"


def on_disk(folder: Path, path: str) -> Entry | None:
    """What is at the path now. None if there is nothing, or if the way to it leads through a link."""
    try:
        if not all(map(_is_real_folder, _parents(folder, path))):
            return None
        if not all(map(_is_spelled_so, [*_parents(folder, path), folder / path])):
            return None
        return read_entry(str(folder / path), vitals_of((folder / path).lstat()), blob_id)
    except OSError:
        return None


def _is_real_folder(path: Path) -> bool:
    return stat.S_ISDIR(path.lstat().st_mode) and not is_junction(path.parent, path.name)


def _is_spelled_so(path: Path) -> bool:
    """Where case is ignored, `a` must not pass for the `A` that it was renamed to."""
    may_be_other = os.path.lexists(path.with_name(path.name.swapcase())) and path.name != path.name.swapcase()
    return not may_be_other or path.name in os.listdir(path.parent)  # noqa: PTH208


def carry_out(folder: Path, objects: Objects, moves: Sequence[Change]) -> dict[str, str]:
    """Returns the files that could not be restored, and why."""
    failed: dict[str, str] = {}
    ordered = sorted(moves, key=lambda move: move.path)
    to_write = []
    for move in ordered:
        if move.before and move.after and move.before.is_folder and move.after.is_folder:
            with _noting(failed, move.path):  # the agent may have made it read-only
                (folder / move.path).chmod(stat.S_IMODE(move.after.mode) | stat.S_IRWXU)
        else:
            to_write.append(move)
    for move in reversed(ordered):
        if move.before and (move.after is None or move.before.is_folder != move.after.is_folder):
            with _noting(failed, move.path):
                _remove(folder, move)
    for move, content in with_contents(objects, to_write):
        if move.path not in failed:
            with _noting(failed, move.path):
                _write(folder, move, content)
    # Last, because a folder's own mode may forbid writing in it.
    for move in reversed(ordered):
        if move.after and move.after.is_folder and move.path not in failed:
            with _noting(failed, move.path):
                (folder / move.path).chmod(stat.S_IMODE(move.after.mode))
    return {move.path: failed[move.path] for move in moves if move.path in failed and move.concerns_a_file}


def achieved(folder: Path, moves: Iterable[Change]) -> list[Change]:
    """The moves that a restore completed, however far it got.

    Also deletes a partial file that a kill left.
    """
    done = []
    for move in moves:
        partial = (folder / move.path).with_name(PARTIAL_FILE)
        if on_disk(folder, partial.relative_to(folder).as_posix()):
            partial.unlink()
        now = on_disk(folder, move.path)
        swaps = move.before and move.after and move.before.is_folder != move.after.is_folder
        half_swapped = swaps and now != move.before and (now is None or now.is_folder)
        if now == move.after or half_swapped:
            done.append(move._replace(after=now))
    return done


class _Skip(Exception):
    pass


@contextmanager
def _noting(failed: dict[str, str], path: str) -> Iterator[None]:
    try:
        yield
    except _Skip as skip:
        failed[path] = str(skip)
    except OSError as error:
        failed[path] = f"could not be written: {error.strerror}"


def _remove(folder: Path, move: Change) -> None:
    target = folder / move.path
    if on_disk(folder, move.path) != move.before:
        raise _Skip(EDITED)
    if move.before and not move.before.is_folder:
        target.unlink()
        return
    # Bytecode that outlives its source would keep a removed package importable.
    left = list(target.iterdir())
    if left == [target / "__pycache__"] and all(file.suffix == ".pyc" for file in left[0].iterdir()):
        shutil.rmtree(left.pop())
    if left:
        raise _Skip(NOT_EMPTY)
    target.rmdir()


def _write(folder: Path, move: Change, content: bytes | None) -> None:
    assert move.after is not None
    for parent in _parents(folder, move.path):
        if not os.path.lexists(parent):
            parent.mkdir()
        elif not _is_real_folder(parent):
            raise _Skip(IN_THE_WAY)
    target = folder / move.path
    if os.path.lexists(target) and (move.before is None or on_disk(folder, move.path) != move.before):
        raise _Skip(EDITED)
    if move.after.is_folder:
        target.mkdir(mode=stat.S_IMODE(move.after.mode) | stat.S_IRWXU, exist_ok=True)
        return
    if content is None:
        raise _Skip(NO_COPY)
    # A rename is all or nothing, and replaces a link instead of writing through it.
    partial = target.with_name(PARTIAL_FILE)
    partial.unlink(missing_ok=True)
    if move.after.is_link:
        partial.symlink_to(os.fsdecode(content))
    else:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
        partial.chmod(stat.S_IMODE(move.after.mode))
    partial.replace(target)


def with_contents(objects: Objects, moves: Iterable[Change]) -> Iterator[tuple[Change, bytes | None]]:
    batches: list[list[tuple[Change, str]]] = [[]]
    size = 0
    for move in moves:
        if move.after is not None:
            if size > MAX_STORED:
                batches.append([])
                size = 0
            batches[-1].append((move, move.after.oid))
            size += move.after.size
    for batch in batches:
        blobs = objects.read([oid for _, oid in batch if oid])
        yield from ((move, blobs.get(oid)) for move, oid in batch)


def _parents(folder: Path, path: str) -> list[Path]:
    names = path.split("/")
    return [folder.joinpath(*names[:count]) for count in range(1, len(names))]
