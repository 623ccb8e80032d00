"""From stored format 2 to 3."""

import sqlite3

from goalward.store.format_2 import Record, rewrite


def to_format_3(db: sqlite3.Connection) -> None:
    rewrite(db, "goals", _goal)


def _goal(goal: Record) -> None:
    goal["unanswered"] = goal.pop("set_aside", [])
