"""Opening one goal's checkpoints. Every call blocks, and stores what it has learnt before it returns."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path

from goalward.checkpoints.records.journal import FORMAT, Journal
from goalward.checkpoints.records.store import Store, explained
from goalward.checkpoints.records.tracker import Tracker
from goalward.checkpoints.restoring.rollback import Restorer
from goalward.checkpoints.upgrade import upgrade
from goalward.goal.errors import GoalwardError

MISSING = "This goal has no checkpoints: it has not started, or they were pruned."


class JournalAccess:
    """Paths that it is given may be absolute or relative to the workspace."""

    def __init__(self, state: Path, folder: Path, goal_id: str) -> None:
        self._state = state
        self._given_folder = folder
        self._goal_id = goal_id

    def started(self) -> bool:
        """False before the first snapshot, and once the goal's checkpoints have been pruned."""
        return self._format() > 0

    @cached_property
    def _folder(self) -> Path:
        return self._given_folder.resolve()

    @cached_property
    def _store(self) -> Store:
        return Store(self._state, self._folder)

    @cached_property
    def _file(self) -> Path:
        return self._store.journal_file(self._goal_id)

    @cached_property
    def _tracker(self) -> Tracker:
        return Tracker(self._state.resolve(), self._folder, self._store.objects)

    def _format(self) -> int:
        if not self._file.exists():
            return 0
        with explained(self._store), Journal.open(self._file, write=False) as journal:
            return journal.format

    @contextmanager
    def _open(self, *, write: bool) -> Iterator[Journal]:
        if not self._file.exists():
            raise GoalwardError(MISSING)
        lock = self._store.locked() if write else nullcontext()
        with explained(self._store), lock, Journal.open(self._file, write=write) as journal:
            if not journal.format:
                raise GoalwardError(MISSING)
            if journal.format < FORMAT:
                # Take the write lock, then look again: another process may have upgraded it first.
                journal.commit()
                if journal.format < FORMAT:
                    upgrade(journal, self._tracker)
            if write:
                Restorer(self._folder, journal, self._tracker, self._store.objects).record_progress()
            yield journal
