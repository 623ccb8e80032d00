"""Keeping the checkpoints of all folders together within one size, and deleting a folder's. Blocking."""

import logging
import math
import os
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from goalward.checkpoints.records.store import Store, StoreAt, explained, journal_name
from goalward.goal.errors import GoalwardError

log = logging.getLogger(__name__)

# Goals share contents, so the space freed shows only after repacking. Drop an eighth of them at a time.
_SHARE = 8


def prune(state: Path, folder: Path, keep: Collection[str], max_bytes: int, as_of: float = math.inf) -> None:
    """Drops the oldest goals' checkpoints, in any folder, until the rest fit. `folder` was used last.

    The goals in `keep` lose nothing, and nor do those that have written since that list was made, `as_of`.
    """
    own = Store(state, folder)
    home = own.root.parent
    if _size(home) <= max_bytes:
        return
    # It may be enough to drop what nothing refers to, such as the history in a linked pack.
    with _or_skipped(own):
        own.drop([], as_of)
    finished = _journals(home, keep)
    while finished and _size(home) > max_bytes:
        count = math.ceil(len(finished) / _SHARE)
        oldest, finished = finished[:count], finished[count:]
        for store in map(StoreAt, {file.parent for file in oldest}):
            with _or_skipped(store):
                store.drop([file for file in oldest if file.parent == store.root], as_of)


def purge(state: Path, folder: Path) -> None:
    store = Store(state, folder)
    with explained(store):
        store.purge()


@contextmanager
def _or_skipped(store: StoreAt) -> Iterator[None]:
    """One folder's damaged checkpoints must not keep the others from being pruned."""
    try:
        with explained(store):
            yield
    except GoalwardError as error:
        log.warning("Old checkpoints were not pruned: %s", error)


def _journals(home: Path, keep: Collection[str]) -> list[Path]:
    """Oldest first."""
    kept, written = set(map(journal_name, keep)), {}
    for file in home.glob("*/*.journal"):
        with suppress(FileNotFoundError):
            written[file] = file.stat().st_mtime
    return sorted((file for file in written if file.name not in kept), key=written.__getitem__)


def _size(home: Path) -> int:
    """A pack that is still linked from the user's repository takes no room of its own."""
    files = Counter[tuple[int, int, int]]()
    for parent, _, names in os.walk(home):
        for name in names:
            with suppress(FileNotFoundError):
                status = Path(parent, name).lstat()
                files[status.st_ino, status.st_nlink, status.st_size] += 1
    return sum(size for (_, links, size), found in files.items() if found >= links)
