"""The database's tables, and the way from each format version to the next."""

import sqlite3
from collections.abc import Callable, Sequence

from goalward.goal.errors import GoalwardError
from goalward.store.format_2 import to_format_2
from goalward.store.format_3 import to_format_3

Migration = Callable[[sqlite3.Connection], None]


def _create(db: sqlite3.Connection) -> None:
    db.execute(
        "CREATE TABLE goals (position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,"
        " folder BLOB NOT NULL, branch BLOB, running INTEGER NOT NULL, body TEXT NOT NULL)"
    )
    db.execute("CREATE INDEX goals_by_folder ON goals (folder, position)")
    db.execute(
        "CREATE TABLE turns (goal TEXT NOT NULL REFERENCES goals (id) ON DELETE CASCADE,"
        " number INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (goal, number))"
    )


# Entry N takes format N to N + 1. Append only: a released entry never changes.
MIGRATIONS: tuple[Migration, ...] = (_create, to_format_2, to_format_3)


def migrate(db: sqlite3.Connection, migrations: Sequence[Migration] = MIGRATIONS) -> None:
    """All or nothing, and safe when several processes open the database at once."""
    if _version(db) == len(migrations):
        return
    with db:
        db.execute("BEGIN IMMEDIATE")
        if _version(db) > len(migrations):
            raise GoalwardError("Your goals were stored by a newer Goalward. Upgrade this one to read them.")
        for migration in migrations[_version(db) :]:
            migration(db)
        db.execute(f"PRAGMA user_version = {len(migrations)}")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
