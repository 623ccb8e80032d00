"""Sentences as format 2 stored them become values."""

import json
import sqlite3
from contextlib import closing

import pytest

from goalward.goal.spec import GoalSpec
from goalward.goal.state import Goal, why
from goalward.store.codec import decode, encode
from goalward.store.format_3 import to_format_3
from goalward.views.remedies import for_a_shell, with_buttons


def migrated(**stored):
    record = json.loads(encode(Goal("id", "/w", GoalSpec("Fix it"), 0.0, "agent"))) | stored
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE goals (body TEXT)")
        db.execute("INSERT INTO goals VALUES (?)", (json.dumps(record),))
        to_format_3(db)
        return decode(db.execute("SELECT body FROM goals").fetchone()[0], Goal)


@pytest.mark.parametrize(
    ("reason", "in_a_shell", "buttons"),
    [
        (
            "The cost limit of $1.00 is reached. Raise it with `resume --max-cost 2.01`. "
            "Turn 1 was the best, with 2 failing tests: go back to it with `rollback 1`.",
            "Raise it with `goalward resume --max-cost 2.01`. "
            "Turn 1 was the best, with 2 failing tests: go back to it with `goalward rollback 1`.",
            ["Raise It to 2.01 and Resume"],
        ),
        (
            "Add credit to it or change its plan, or go on with `resume --agent NAME`.",
            "change its plan. Or go on with another agent: `goalward resume --agent NAME`.",
            ["Resume with Another Agent"],
        ),
        (
            "Reword the goal, or use `resume --model` or `resume --agent`.",
            "Reword the goal. Or go on with another agent: `goalward resume --agent NAME`.",
            ["Resume with Another Agent"],
        ),
        (
            "Shorten the goal, or choose a larger model with `resume --model NAME`.",
            "Shorten the goal. Or go on with a larger model: `goalward resume --model NAME`.",
            ["Resume with Another Agent"],
        ),
        (
            "The agent needs a login (401). Sign in to chat, or correct the model's key with "
            '"Chat: Manage Language Models", then try again.',
            "then try again.",
            ["Manage Language Models"],
        ),
        (
            "Check the judge's key. It has none. Give one with \"Goal: Set the Judge's API Key\".",
            'API Key".',
            ["Set the Judge's API Key"],
        ),
    ],
)
def test_a_reason_keeps_its_next_step(reason, in_a_shell, buttons):
    message = why(migrated(status={"kind": "paused", "cause": "agent", "reason": reason}).status)
    assert for_a_shell([message]).endswith(in_a_shell)
    assert [button.title for button in with_buttons([message])[1]] == buttons


def test_a_warning_keeps_what_it_is_about():
    long = "make " + "x" * 100
    goal = migrated(
        baseline=[{"command": command, "outcome": "passed"} for command in ("make test", "make", long)],
        warnings=[
            "The check `make` already passes, so alone it cannot prove the goal.",
            f"The check `{long[:79]}…` already passes, so alone it cannot prove the goal.",
            "Task 2: Left uncommitted, because it is in another repository: lib/a.py.",
            "This goal has no check, so it can only be judged, and not proven. Give one with --check.",
            "Something else.",
        ],
    )
    assert [(warning.topic, warning.check) for warning in goal.warnings] == [
        ("baseline", "make"),
        ("baseline", long),
        ("delivery", None),
        ("no_check", None),
        (None, None),
    ]
