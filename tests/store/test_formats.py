"""A database of each released format opens whole. The files in `data` never change."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from goalward.goal.state import why
from goalward.store.codec import encode
from goalward.store.goals import GoalStore
from goalward.views.page import goal_page

DATA = Path(__file__).with_name("data")
RENAMED = {
    "owed": "pending",
    "runs": "steps_begun",
    "run": "step_id",
    "effortless": "low_activity",
    "set_aside": "unanswered",
}
# It let a proof stand beside an open finding, which none does any more.
DROPPED = {"same_tests"}


def in_todays_terms(goal):
    """Three flags of format 1 became one value. The questions about a task are now kept with that task."""
    assert not goal.pop("held", None)
    assert not any(asked.pop("task", None) for asked in (*goal["questions"], *goal.get("set_aside", ())))
    if plan := goal.pop("plan", None):
        goal["plan"] = as_a_parent(plan, goal)
        goal["base_commit"] = plan["current"]["head"]
    owed = goal.get("owed", {})
    flags = [owed.pop(name, False) for name in ("assessment", "verdict", "slow_checks")]
    return goal | {"assessment": {"tree": ""}} if any(flags) else goal


def as_a_parent(plan, goal):
    """In format 2, a plan was one goal, with the fields of its current task."""
    current = plan["current"]
    part = {"turns_before": current["first_turn"] - 1, "step": plan["base"]}
    job = {name: current[name] for name in ("key", "limits", "criteria", "own_checks", "ending")}
    return {name: plan[name] for name in ("name", "only", "tasks", "last_words", "resumed", "ended")} | {
        "whole": {"spec": {"objective": plan["title"]}, "usage": goal["usage"]},
        "jobs": [job | {"goal": {"part": part, "base_commit": current["head"]}}],
        "latest": plan["passed"],
    }


def in_words(goal):
    """Before format 3, a remedy was stored only as a sentence of its reason or warning."""
    record = json.loads(encode(goal))
    record["warnings"] = list(map(str, goal.warnings))
    record["status"]["reason"] = str(why(goal.status))
    return record


def holds(new, old):
    if isinstance(old, dict):
        return all(holds(new[RENAMED.get(key, key)], old[key]) for key in old.keys() - DROPPED)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def format_1(file):
    with closing(sqlite3.connect(file)) as db:
        db.executescript((DATA / "format-1.sql").read_text(encoding="utf-8"))
    return ["done", "cleared", "paused", "waiting"]


def format_2(file):
    with tarfile.open(DATA / "format-2.tar.gz") as archive:
        file.write_bytes(archive.extractfile("state/goals.sqlite3").read())
    return ["paused", "review", "done", "blocked", "cleared", "paused", "active"]


@pytest.mark.parametrize("restore", [format_1, format_2])
def test_nothing_stored_is_lost(tmp_path, restore):
    statuses = restore(tmp_path / "goals.sqlite3")
    with closing(sqlite3.connect(tmp_path / "goals.sqlite3")) as db:
        rows = db.execute("SELECT id, body FROM goals ORDER BY position")
        stored = {goal_id: json.loads(body) for goal_id, body in rows}
        turns = [json.loads(body) for (body,) in db.execute("SELECT body FROM turns ORDER BY goal, number")]

    with closing(GoalStore(tmp_path)) as store:
        goals = [store.goal(goal_id) for goal_id in stored]
        assert [goal.status.kind for goal in goals] == statuses
        assert all(holds(in_words(goal), in_todays_terms(stored[goal.id])) for goal in goals)
        read = [turn for goal_id in sorted(stored) for turn in store.turns(goal_id)]
        assert holds(json.loads(encode(read)), turns)
        assert all(goal.title in goal_page(goal, store.turns(goal.id)).text for goal in goals)
