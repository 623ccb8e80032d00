"""One goal's records, in a SQLite file of its own. A transaction lands whole or not at all."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from goalward.checkpoints.contents.entry import Entry
from goalward.checkpoints.disk.listing import Listing, Snapshot
from goalward.checkpoints.records.labels import Reason, Step
from goalward.checkpoints.records.user_edits import UserEdit
from goalward.goal.errors import GoalwardError

FORMAT = 3

# Paths are bytes, because a file name need not be UTF-8.
_FORMAT_1 = (
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE listings (prefix BLOB PRIMARY KEY, names BLOB, oids TEXT, numbers BLOB)",
    """CREATE TABLE steps (id INTEGER PRIMARY KEY, turn INTEGER, restore INTEGER,
        path BLOB NOT NULL, entries TEXT NOT NULL)""",
    "CREATE INDEX steps_by_turn ON steps (turn)",
    "CREATE TABLE own_commits (oid TEXT PRIMARY KEY)",
)
_FORMAT_2 = (
    "DROP TABLE IF EXISTS nets",
    "ALTER TABLE listings ADD ignored BLOB NOT NULL DEFAULT x''",
    "ALTER TABLE steps ADD reason TEXT NOT NULL DEFAULT 'in_turn'",
    "CREATE INDEX steps_by_path ON steps (path)",
    # A tree is the workspace as it was after that step.
    "CREATE TABLE trees (id TEXT PRIMARY KEY, step INTEGER NOT NULL)",
    # What the editor has reported since the last snapshot.
    "CREATE TABLE edits (id INTEGER PRIMARY KEY, path BLOB, kind TEXT, entries TEXT)",
    # Paths that hold content from an ignored file.
    "CREATE TABLE private (path BLOB PRIMARY KEY)",
)
_FORMAT_3 = (
    "ALTER TABLE steps ADD commands TEXT NOT NULL DEFAULT '[]'",
    "CREATE INDEX steps_by_reason ON steps (reason)",
)

Fact = Literal[
    "frozen",
    "repositories",
    "known_commits",
    "excluded",
    "revision",
    "state",
    "period",
    "relabelled",
    "turn",
    "restoring",
    "restores",
    "undid",  # by restore and path: the steps that it took back
    "spared",  # by rollback: the steps that it left in place, because they may be the user's
    "began",  # by turn: the last step of the rollbacks that it started from
    "plan",
    "set_aside",
    # For a measure: the step that work was undone back to, and the last step before the undoing.
    "undone_since",
    "kept_from_checks",  # the protected files whose rewriting by a check the user has reverted
    "taken",  # the user's uncommitted work that a command threw away or committed, until they answer
    "committing",  # from before a commit's hooks start until what they left is dealt with
    "attempt",  # only in format 1
    "bystanders",  # only in format 2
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
    def format(self) -> int:
        """0 until it is created."""
        return int(self._database.execute("PRAGMA user_version").fetchone()[0])

    def create(self) -> None:
        """Adds the tables that it lacks."""
        for statement in chain(*(_FORMAT_1, _FORMAT_2, _FORMAT_3)[self.format :]):
            self._database.execute(statement)
        self._database.execute(f"PRAGMA user_version = {FORMAT}")

    def commit(self) -> None:
        """Commits what was written so far, and begins a new write transaction."""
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
        self._database.executemany("REPLACE INTO listings VALUES (?, ?, ?, ?, ?)", rows)
        self._database.executemany("DELETE FROM listings WHERE prefix = ?", zip(map(os.fsencode, gone)))

    def add_steps(self, steps: Iterable[Step]) -> None:
        rows = (
            (
                step.turn,
                step.restore,
                os.fsencode(step.path),
                json.dumps(step[1:3]),
                step.reason,
                json.dumps(step.commands),
            )
            for step in steps
        )
        self._database.executemany("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)

    def relabel(self, steps: Iterable[Step], reason: Reason, turn: int | None = None) -> None:
        if rows := [(reason, turn, step.id) for step in steps]:
            query = "UPDATE steps SET reason = ?, turn = coalesce(?, turn) WHERE id = ?"
            self._database.executemany(query, rows)
            self.set("relabelled", os.urandom(8).hex())

    def has_steps(self, reasons: Collection[Reason], after: int = 0) -> bool:
        query = "SELECT 1 FROM steps WHERE reason = ? AND id > ?"
        return any(self._database.execute(query, (reason, after)).fetchone() for reason in reasons)

    def take_steps(self) -> list[Step]:
        steps = self.steps()
        self._database.execute("DELETE FROM steps")
        return steps

    def adopt_rollbacks(self, turn: int) -> None:
        """Files the rollbacks that belong to no turn yet under this one, as part of the state that it starts
        from.
        """
        if self._database.execute("UPDATE steps SET turn = ? WHERE turn IS NULL", (turn,)).rowcount:
            self.set("began", (self.get("began") or {}) | {str(turn): self.last_step()})

    def steps(self, after: int = 0) -> list[Step]:
        return self._steps("id > ?", after)

    def steps_in(self, turn: int) -> list[Step]:
        return self._steps("turn = ? AND restore IS NULL", turn)

    def steps_of(self, path: str) -> list[Step]:
        return self._steps("path = ?", os.fsencode(path))

    def last_step(self) -> int:
        return int(self._database.execute("SELECT coalesce(max(id), 0) FROM steps").fetchone()[0])

    def add_tree(self, tree: str, step: int | None = None) -> None:
        self._database.execute(
            "REPLACE INTO trees VALUES (?, ?)", (tree, self.last_step() if step is None else step)
        )

    def tree_step(self, tree: str) -> int | None:
        """The latest step after which the workspace was that tree."""
        row = self._database.execute("SELECT step FROM trees WHERE id = ?", (tree,)).fetchone()
        return row and int(row[0])

    def add_edit(self, path: str, edit: UserEdit) -> None:
        row = (os.fsencode(path), edit.kind, json.dumps(edit[1:]))
        self._database.execute("INSERT INTO edits VALUES (NULL, ?, ?, ?)", row)

    def has_edits(self, path: str) -> bool:
        query = "SELECT 1 FROM edits WHERE path = ?"
        return self._database.execute(query, (os.fsencode(path),)).fetchone() is not None

    def take_edits(self) -> dict[str, list[UserEdit]]:
        edits: dict[str, list[UserEdit]] = {}
        for path, kind, text in self._database.execute("SELECT path, kind, entries FROM edits ORDER BY id"):
            base, saved = entries_from(json.loads(text))
            assert saved
            edits.setdefault(os.fsdecode(path), []).append(UserEdit(kind, base, saved))
        if edits:
            self._database.execute("DELETE FROM edits")
        return edits

    def add_private(self, paths: Iterable[str]) -> None:
        self._database.executemany("REPLACE INTO private VALUES (?)", zip(map(os.fsencode, paths)))

    def private(self) -> frozenset[str]:
        return frozenset(os.fsdecode(path) for (path,) in self._database.execute("SELECT path FROM private"))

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
        others = "edits" if self.format > 1 else "nets"
        for (text,) in self._database.execute(
            f"SELECT entries FROM steps UNION ALL SELECT entries FROM {others}"
        ):
            yield from filter(None, entries_from(json.loads(text)))

    def _steps(self, condition: str, value: object) -> list[Step]:
        query = f"SELECT path, entries, reason, turn, restore, id, commands FROM steps WHERE {condition}"
        steps = []
        for path, text, reason, turn, restore, number, ran in self._database.execute(
            f"{query} ORDER BY id", (value,)
        ):
            before, after = entries_from(json.loads(text))
            steps.append(
                Step(os.fsdecode(path), before, after, reason, turn, restore, number, tuple(json.loads(ran)))
            )
        return steps


def entries_from(values: Iterable[list[Any] | None]) -> list[Entry | None]:
    return [Entry(*value) if value else None for value in values]
