"""One goal's records, in a SQLite file of its own. A transaction lands whole or not at all."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal

from goalward.checkpoints.agent_change import AgentChange
from goalward.checkpoints.entry import Change, Entry
from goalward.checkpoints.listing import Listing, Snapshot
from goalward.goal.errors import GoalwardError

FORMAT = 1

# Paths are bytes, because a file name need not be UTF-8.
_SCHEMA = (
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE listings (prefix BLOB PRIMARY KEY, names BLOB, oids TEXT, numbers BLOB)",
    "CREATE TABLE nets (path BLOB PRIMARY KEY, entries TEXT NOT NULL)",
    # `restore` is null for the agent's steps. `turn` is null for a rollback that no attempt has followed.
    """CREATE TABLE steps (id INTEGER PRIMARY KEY, turn INTEGER, restore INTEGER,
        path BLOB NOT NULL, entries TEXT NOT NULL)""",
    "CREATE INDEX steps_by_turn ON steps (turn)",
    "CREATE TABLE own_commits (oid TEXT PRIMARY KEY)",
    f"PRAGMA user_version = {FORMAT}",
)

Fact = Literal[
    "frozen", "repositories", "excluded", "revision", "state", "attempt", "turn", "restoring", "restores"
]


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @classmethod
    @contextmanager
    def open(cls, path: Path, *, write: bool) -> Iterator["Journal"]:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise GoalwardError(
                    "These checkpoints were written by a newer Goalward. Upgrade to use them."
                )
            yield cls(database)
            database.execute("COMMIT")

    @property
    def started(self) -> bool:
        return bool(self._database.execute("PRAGMA user_version").fetchone()[0])

    def create(self) -> None:
        for statement in _SCHEMA:
            self._database.execute(statement)

    def commit(self) -> None:
        """Makes what was written so far last, and goes on."""
        self._database.execute("COMMIT")
        self._database.execute("BEGIN IMMEDIATE")

    def get(self, name: Fact) -> Any:
        row = self._database.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return row and json.loads(row[0])

    def set(self, name: Fact, value: object) -> None:
        self._database.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def snapshot(self) -> Snapshot:
        rows = self._database.execute("SELECT * FROM listings")
        return {os.fsdecode(prefix): Listing.unpack(*packed) for prefix, *packed in rows}

    def save_listings(self, listings: Mapping[str, Listing], gone: Iterable[str] = ()) -> None:
        rows = ((os.fsencode(prefix), *listing.pack()) for prefix, listing in listings.items())
        self._database.executemany("REPLACE INTO listings VALUES (?, ?, ?, ?)", rows)
        self._database.executemany("DELETE FROM listings WHERE prefix = ?", zip(map(os.fsencode, gone)))

    def nets(self) -> dict[str, AgentChange]:
        rows = self._database.execute("SELECT path, entries FROM nets")
        return {os.fsdecode(path): AgentChange(*entries_from(json.loads(text))) for path, text in rows}

    def nets_of(self, changes: Iterable[Change]) -> dict[str, AgentChange]:
        query = "SELECT entries FROM nets WHERE path = ?"
        return {
            change.path: AgentChange(*entries_from(json.loads(text)))
            for change in changes
            for (text,) in self._database.execute(query, (os.fsencode(change.path),))
        }

    def save_nets(self, nets: Mapping[str, AgentChange]) -> None:
        for path, net in nets.items():
            if net.before == net.after:
                self._database.execute("DELETE FROM nets WHERE path = ?", (os.fsencode(path),))
            else:
                self._database.execute(
                    "REPLACE INTO nets VALUES (?, ?)", (os.fsencode(path), json.dumps(net))
                )

    def add_steps(self, steps: Iterable[Change], turn: int | None, restore: int | None = None) -> None:
        rows = ((turn, restore, os.fsencode(step.path), json.dumps(step[1:])) for step in steps)
        self._database.executemany("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?)", rows)

    def adopt_rollbacks(self, turn: int) -> None:
        """A rollback is part of the state that the next turn starts from."""
        self._database.execute("UPDATE steps SET turn = ? WHERE turn IS NULL", (turn,))

    def agent_steps(self, turn: int) -> list[Change]:
        return self._steps("turn = ? AND restore IS NULL", turn)

    def steps_after(self, turn: int) -> list[Change]:
        return self._steps("turn > ? OR turn IS NULL", turn)

    def restore_steps(self, restore: int) -> list[Change]:
        return self._steps("restore = ?", restore)

    def restore_turn(self, restore: int) -> int | None:
        query = "SELECT min(turn) FROM steps WHERE restore = ?"
        turn: int | None = self._database.execute(query, (restore,)).fetchone()[0]
        return turn

    def next_restore(self) -> int:
        return int(self._database.execute("SELECT coalesce(max(id), 0) + 1 FROM steps").fetchone()[0])

    def add_own_commits(self, oids: Iterable[str]) -> None:
        self._database.executemany("REPLACE INTO own_commits VALUES (?)", zip(oids))

    def is_own_commit(self, oid: str) -> bool:
        return (
            self._database.execute("SELECT 1 FROM own_commits WHERE oid = ?", (oid,)).fetchone() is not None
        )

    def entries(self) -> Iterator[Entry]:
        """Everything that this goal may still need the content of."""
        for listing in self.snapshot().values():
            yield from listing.by_name().values()
        for (text,) in self._database.execute("SELECT entries FROM steps UNION ALL SELECT entries FROM nets"):
            yield from filter(None, entries_from(json.loads(text)))

    def _steps(self, condition: str, value: int) -> list[Change]:
        rows = self._database.execute(
            f"SELECT path, entries FROM steps WHERE {condition} ORDER BY id", (value,)
        )
        return [Change(os.fsdecode(path), *entries_from(json.loads(text))) for path, text in rows]


def entries_from(values: Iterable[list[Any] | None]) -> list[Entry | None]:
    return [Entry(*value) if value else None for value in values]
