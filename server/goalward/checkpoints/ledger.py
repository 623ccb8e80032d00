"""What the agent changed in a workspace, turn by turn, and how to take it back."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Literal

from goalward.checkpoints.agent_change import after_foreign, fold, visible
from goalward.checkpoints.attribution import by_someone_else, without_arrivals
from goalward.checkpoints.entry import Change
from goalward.checkpoints.history import UNBORN, Position, position
from goalward.checkpoints.journal import Journal
from goalward.checkpoints.patches import Pair, line_counts
from goalward.checkpoints.rollback import Restored, Restorer
from goalward.checkpoints.store import Store, explained
from goalward.checkpoints.tracker import Tracker
from goalward.checkpoints.unified import comparable, unified_diff
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Changes, FileChange
from goalward.workspace.paths.boundary import exclusions
from goalward.workspace.paths.names import shown
from goalward.workspace.paths.pattern import lexical_path, relative_path

__all__ = ["Ledger", "Restored", "prune", "purge"]

_MAX_DIFF = 32 * 1024 * 1024


class Ledger:
    """One goal's checkpoints. Every call blocks, and leaves all that it knows on disk.

    Turn numbers never go down. Paths that it is given may be absolute or relative to the workspace.
    """

    def __init__(self, state: Path, folder: Path, goal_id: str) -> None:
        self._state = state
        self._given_folder = folder
        self._goal_id = goal_id
        self._counts: dict[Pair, tuple[int, int]] = {}

    def start(self, patterns: Sequence[str]) -> None:
        """Freezes the ignore rules and takes turn 0. A later call only adds `!` paths to watch."""
        excluded = exclusions(self._folder, patterns)
        with explained(self._store):
            self._store.create()
            with self._store.locked(), Journal.open(self._file, write=True) as journal:
                if journal.started:
                    self._tracker.watch(journal, excluded)
                else:
                    journal.create()
                    self._tracker.begin(journal, excluded)

    def started(self) -> bool:
        """False before `start`, and once the goal's checkpoints have been pruned."""
        if not self._file.exists():
            return False
        with explained(self._store), Journal.open(self._file, write=False) as journal:
            return journal.started

    def begin_attempt(self, *, just_seen: bool = False) -> None:
        """What changed since the last snapshot is not the agent's. Does nothing while an attempt is open.

        `just_seen` says that the last snapshot was taken a moment ago, and will do.
        """
        with self._open(write=True) as journal:
            if journal.get("attempt") is None:
                if not just_seen:
                    self._catch_up(journal)
                prefixes = journal.get("repositories")
                positions = {
                    prefix: found for prefix in prefixes if (found := position(self._folder / prefix))
                }
                journal.set("attempt", {"state": self._tracker.state(journal), "positions": positions})

    def end_attempt(
        self,
        turn: int,
        *,
        saved: Collection[str] = (),
        named: Collection[str] = (),
        ended_at: float | None = None,
    ) -> Changes:
        """Files that the user `saved` are theirs unless `named`, as are those changed after `ended_at`."""
        with self._open(write=True) as journal:
            attempt = journal.get("attempt")
            if attempt is None:
                self._catch_up(journal)
                return Changes((), self._tracker.state(journal), self._tracker.state(journal))
            saved, named = self._paths(saved), self._paths(named)
            changes = self._tracker.advance(journal)
            users = {
                change.path: change
                for change in changes
                if by_someone_else(self._folder, change, saved, named, ended_at)
            }
            positions = {prefix: Position(*values) for prefix, values in attempt["positions"].items()}
            for prefix in journal.get("repositories"):
                if prefix not in positions and (self._folder / prefix / ".git").is_file():
                    positions[prefix] = UNBORN  # a submodule or worktree that was checked out meanwhile
            rest = [change for change in changes if change.path not in users]
            parts = without_arrivals(journal, self._tracker, self._store.objects, rest, positions, users)
            self._note_foreign(journal, [*users.values(), *parts.foreign])
            journal.adopt_rollbacks(turn)
            journal.add_steps(parts.own, turn)
            journal.save_nets(fold(self._store.objects, journal.nets_of(parts.own), parts.own))
            journal.set("turn", turn)
            journal.set("attempt", None)
            files = self._described(journal, visible(fold(self._store.objects, {}, parts.own)))
            return Changes(files, attempt["state"], self._tracker.state(journal))

    def state(self) -> str:
        """The id of the workspace as it is now, between attempts."""
        with self._open(write=True) as journal:
            if journal.get("attempt") is None:
                self._catch_up(journal)
            return self._tracker.state(journal)

    def files(self, turn: int | None = None) -> tuple[FileChange, ...]:
        """The agent's net changes in that turn, or since the start."""
        with self._open(write=False) as journal:
            return self._described(journal, self._changes(journal, turn))

    def diff(self, turn: int | None = None, limit: int | None = None) -> str:
        """At most `limit` characters, shared fairly between the files."""
        with self._open(write=False) as journal:
            changes, is_private = self._changes(journal, turn), self._privacy(journal)
            return unified_diff(
                self._store.objects, changes, is_private, _MAX_DIFF if limit is None else limit
            )

    def versions(
        self, paths: Sequence[str], turn: int | None = None
    ) -> dict[str, tuple[bytes | None, bytes | None]]:
        """Before and after the agent; None is no file. Leaves out unchanged, ignored and unstored files."""
        wanted = set(paths)
        with self._open(write=False) as journal:
            is_private = self._privacy(journal)
            pairs = {
                shown(change.path): pair
                for change in self._changes(journal, turn)
                if shown(change.path) in wanted
                and not is_private(change.path)
                and (pair := comparable(change))
            }
            blobs = self._store.objects.read([oid for pair in pairs.values() for oid in pair if oid])
        return {path: (blobs.get(old or ""), blobs.get(new or "")) for path, (old, new) in pairs.items()}

    def revert(self, paths: Collection[str], *, unsaved: Collection[str]) -> Restored:
        """Undoes the agent's changes to these paths, named as `files` names them."""
        with self._restoring() as restorer:
            return restorer.revert(frozenset(paths), self._paths(unsaved))

    def rollback(self, turn: int, *, unsaved: Collection[str]) -> Restored:
        """Goes back to how the agent left things after `turn`; 0 is the start."""
        with self._restoring() as restorer:
            return restorer.rollback(turn, self._paths(unsaved))

    def undo_restore(self, *, unsaved: Collection[str]) -> Restored:
        """Undoes the last revert or rollback, and when called again, the one before it."""
        with self._restoring() as restorer:
            return restorer.undo(self._paths(unsaved))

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

    @contextmanager
    def _open(self, *, write: bool) -> Iterator[Journal]:
        missing = GoalwardError("This goal has no checkpoints: it has not started, or they were pruned.")
        if not self._file.exists():
            raise missing
        lock = self._store.locked() if write else nullcontext()
        with explained(self._store), lock, Journal.open(self._file, write=write) as journal:
            if not journal.started:
                raise missing
            if write:
                self._restorer(journal).record_progress()
            yield journal

    @contextmanager
    def _restoring(self) -> Iterator[Restorer]:
        with self._open(write=True) as journal:
            if journal.get("attempt") is None:
                self._catch_up(journal)
            yield self._restorer(journal)

    def _restorer(self, journal: Journal) -> Restorer:
        return Restorer(self._folder, journal, self._tracker, self._store.objects)

    def _catch_up(self, journal: Journal) -> None:
        self._note_foreign(journal, self._tracker.advance(journal))

    def _note_foreign(self, journal: Journal, changes: list[Change]) -> None:
        journal.save_nets(after_foreign(self._store.objects, journal.nets_of(changes), changes))

    def _changes(self, journal: Journal, turn: int | None) -> list[Change]:
        return visible(
            journal.nets() if turn is None else fold(self._store.objects, {}, journal.agent_steps(turn))
        )

    def _privacy(self, journal: Journal) -> Callable[[str], bool]:
        """A file is private if it is watched only because a boundary excludes it."""
        if not journal.get("excluded"):
            return lambda path: False
        scope = self._tracker.scope(journal, with_excluded=False)
        return lambda path: not scope.watches_path(path)

    def _described(self, journal: Journal, changes: list[Change]) -> tuple[FileChange, ...]:
        is_private = self._privacy(journal)
        pairs = [None if is_private(change.path) else comparable(change) for change in changes]
        new = {pair for pair in pairs if pair and pair not in self._counts}
        self._counts |= line_counts(self._store.objects, list(new))
        return tuple(
            FileChange(shown(change.path), _kind(change), *(self._counts[pair] if pair else (0, 0)))
            for change, pair in zip(changes, pairs, strict=True)
        )

    def _paths(self, given: Collection[str]) -> frozenset[str]:
        readings = (
            read(self._given_folder, path) for path in given for read in (lexical_path, relative_path)
        )
        return frozenset(filter(None, readings))


def _kind(change: Change) -> Literal["added", "modified", "deleted"]:
    return "added" if change.before is None else "deleted" if change.after is None else "modified"


def prune(state: Path, folder: Path, keep: Collection[str], max_bytes: int) -> None:
    """Drops the oldest goals' checkpoints until the rest fit. The goals in `keep` lose nothing."""
    store = Store(state, folder)
    with explained(store):
        store.prune(keep, max_bytes)


def purge(state: Path, folder: Path) -> None:
    store = Store(state, folder)
    with explained(store):
        store.purge()
