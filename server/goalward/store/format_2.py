"""From stored format 1 to 2."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any

Record = dict[str, Any]


def to_format_2(db: sqlite3.Connection) -> None:
    rewrite(db, "goals", _goal)
    rewrite(db, "turns", _turn)


def rewrite(db: sqlite3.Connection, table: str, convert: Callable[[Record], None]) -> None:
    for row, body in db.execute(f"SELECT rowid, body FROM {table}").fetchall():
        # A damaged record is reported when it is read, and must not keep the others from opening.
        with suppress(ValueError, TypeError, KeyError, AttributeError):
            convert(record := json.loads(body))
            db.execute(f"UPDATE {table} SET body = ? WHERE rowid = ?", (json.dumps(record), row))


def _goal(goal: Record) -> None:
    pending = goal["pending"] = goal.pop("owed")
    if any([pending.pop(flag) for flag in ("assessment", "verdict", "slow_checks")]):  # noqa: C419
        goal["assessment"] = {}  # it starts from its first stage
    elif goal["status"]["kind"] in ("review", "done") and (turn := goal["last_turn"]):
        results = {name: turn[name] for name in ("checks", "findings", "verdict")}
        goal["assessment"] = {"stages": [], "tree": turn["state"], **results}
    goal["steps_begun"] = goal.pop("runs")
    if work := goal["work"]:
        work["step_id"] = work.pop("run")
    if goal["last_turn"]:
        _turn(goal["last_turn"])


def _turn(turn: Record) -> None:
    turn["low_activity"] = turn.pop("effortless")
