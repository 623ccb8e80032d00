"""Goals and their turns in SQLite."""

import os
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal, Turn
from goalward.plans.run import plan_of
from goalward.store.bodies import Bodies, goal_from
from goalward.store.codec import decode, encode
from goalward.store.gate import gate
from goalward.store.schema import migrate

BUSY_SECONDS = 10

T = TypeVar("T")


class GoalStore:
    """Reading creates nothing: the database appears with the first goal."""

    def __init__(self, state: Path) -> None:
        self.state = state
        self._file = state / "goals.sqlite3"
        self._db: sqlite3.Connection | None = None
        self._opened: int | None = None
        self._bodies = Bodies()

    def save(self, goal: Goal) -> None:
        """The goal and its last turn in one transaction, so a crash cannot part them."""
        row = (goal.id, os.fsencode(goal.folder), _name(goal.branch), goal.running, self._bodies.of(goal))
        with self._connected() as db, db:
            db.execute(
                "INSERT INTO goals (id, folder, branch, running, body) VALUES (?, ?, ?, ?, ?)"
                " ON CONFLICT (id) DO UPDATE"
                " SET branch = excluded.branch, running = excluded.running, body = excluded.body",
                row,
            )
            if turn := (plan.whole if (plan := plan_of(goal)) else goal).last_turn:
                db.execute(
                    "INSERT OR REPLACE INTO turns VALUES (?, ?, ?)", (goal.id, turn.number, encode(turn))
                )

    def make_latest(self, goal_id: str) -> None:
        with self._connected() as db, db:
            db.execute(
                "UPDATE goals SET position = (SELECT max(position) + 1 FROM goals) WHERE id = ?", (goal_id,)
            )

    def goal(self, goal_id: str) -> Goal | None:
        return next(self._goals("id = ?", goal_id), None)

    def starting_with(self, start: str, most: int) -> list[Goal]:
        """The goals whose id starts with `start`."""
        return list(
            self._goals("substr(id, 1, ?) = ? ORDER BY position DESC LIMIT ?", len(start), start, most)
        )

    def unfinished(self) -> list[Goal]:
        """The unfinished goals of every folder."""
        status = "CASE WHEN json_valid(body) THEN json_extract(body, '$.status.kind') END"
        return list(self._goals(f"{status} NOT IN ('done', 'cleared')"))

    def has(self, goal_id: str) -> bool:
        return bool(self._rows("SELECT 1 FROM goals WHERE id = ?", goal_id))

    def latest(self, folder: Path, branch: str | None) -> Goal | None:
        """Where the folder or a goal has no branch, any branch will do."""
        name = _name(branch)
        where = "folder = ? AND (? IS NULL OR branch IS NULL OR branch = ?) ORDER BY position DESC LIMIT 1"
        return next(self._goals(where, os.fsencode(folder), name, name), None)

    def history(self, folder: Path) -> list[Goal]:
        """Newest first."""
        return list(self._goals("folder = ? ORDER BY position DESC", os.fsencode(folder)))

    def turns(self, goal_id: str, first: int = 1, last: int = sys.maxsize) -> list[Turn]:
        query = "SELECT body FROM turns WHERE goal = ? AND number BETWEEN ? AND ? ORDER BY number"
        rows = self._rows(query, goal_id, first, last)
        return [self._decoded(body, partial(decode, kind=Turn)) for (body,) in rows]

    def folders(self, *, running: bool = False) -> set[Path]:
        rows = self._rows("SELECT DISTINCT folder FROM goals WHERE running >= ?", running)
        return {Path(os.fsdecode(folder)) for (folder,) in rows}

    def revision(self) -> int | None:
        """Changes whenever another process writes."""
        return next((int(version) for (version,) in self._rows("PRAGMA data_version")), None)

    def purge(self, folder: Path) -> None:
        with self._connected() as db:
            with db:
                db.execute("DELETE FROM goals WHERE folder = ?", (os.fsencode(folder),))
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _was_deleted(self) -> bool:
        """Whether the file that is open has gone. SQLite would go on writing to it."""
        return self._db is not None and _inode(self._file) != self._opened

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def _goals(self, where: str, *values: object) -> Iterator[Goal]:
        return (
            self._decoded(body, goal_from)
            for (body,) in self._rows(f"SELECT body FROM goals WHERE {where}", *values)
        )

    def _decoded(self, body: str, read: Callable[[str], T]) -> T:
        try:
            return read(body)
        except (ValueError, TypeError, KeyError, AttributeError, ExceptionGroup) as error:
            raise GoalwardError(f"{self._file} holds a damaged record. Move the file away.") from error

    def _rows(self, query: str, *values: object) -> list[Any]:
        if (self._db is None or self._was_deleted()) and not self._file.exists():
            return []
        with self._connected() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            if self._was_deleted():
                self.close()
            self._db = self._db or self._open()
            yield self._db
        except (sqlite3.Error, OSError) as error:
            raise GoalwardError(
                f"Cannot use {self._file}: {error}. Check the disk's free space and the file's permissions; "
                "if the file is damaged, move it away."
            ) from error

    def _open(self) -> sqlite3.Connection:
        if not self._file.exists():
            self._create()
        db = sqlite3.connect(self._file, timeout=BUSY_SECONDS)
        for setting in ("synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
            db.execute(f"PRAGMA {setting}")
        migrate(db)
        self._opened = _inode(self._file)
        return db

    def _create(self) -> None:
        """The database is built under another name, because a reader in another process can make the switch
        to WAL fail.
        """
        with gate(self.state):
            if self._file.exists():
                return
            draft = self._file.with_suffix(".new")
            draft.touch(mode=0o600)
            with closing(sqlite3.connect(draft)) as db:
                migrate(db)
                db.execute("PRAGMA journal_mode = WAL")
            draft.replace(self._file)


def _name(branch: str | None) -> bytes | None:
    return None if branch is None else os.fsencode(branch)


def _inode(file: Path) -> int | None:
    with suppress(OSError):
        return file.stat().st_ino
    return None
