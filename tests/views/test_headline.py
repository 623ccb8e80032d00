"""The words that every editor leads with."""

from pathlib import Path

import pytest

from goalward.goal.evidence import CheckResult, Finding, Verdict
from goalward.goal.proof import Proof
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Consent, Done, Goal, Paused, Question, Review, Turn, Work
from goalward.lsp.messages import brief_status
from goalward.views.page import goal_page
from goalward.views.standing import last_results
from goalward.views.status import status_object, turn_line, turn_object

PASSED = CheckResult("pytest", "passed", 0, 0.1)
STOPPED = Paused("user", "Stopped by you.")


def goal(**changes):
    return Goal("g", "/w", GoalSpec("Fix it", checks=("pytest",)), 0, "agent", **changes)


def turn(number=1, level=None, **changes):
    proof = level and Proof(level, ("A fact.",))
    return Turn(number, "goalward", 0, 1, checks=(PASSED,), proof=proof, **changes)


def status(of):
    return status_object(of, Path("/w"))


@pytest.mark.parametrize(
    ("level", "moved_on", "result", "meaning"),
    [
        ("proven", False, "proven", "A check that fails without this work now passes."),
        ("checked", False, "not proven", "The checks pass, but nothing shows that this work is why."),
        ("judged", False, "not proven", "No check ran, so nothing shows that it works."),
        (None, False, "not proven", "No check ran, so nothing shows that it works."),
        ("proven", True, "out of date", "The workspace has changed since this was proven."),
        ("checked", True, "out of date", "The workspace has changed since this was done."),
    ],
)
def test_only_a_proof_that_stands_is_called_proven_or_gets_a_tick(level, moved_on, result, meaning):
    last = turn(level=level, outcome="done", verdict=Verdict("done", "It is met."))
    done = goal(status=Done("It is met.", moved_on=moved_on), last_turn=last, turns_used=1)
    said, lens = status(done), brief_status(done)
    assert (said["headline"], said["result"], said["meaning"]) == (f"done, {result}", result, meaning)
    assert f" done, {result} · " in lens
    page = goal_page(done, [last])
    assert f"> **{result.capitalize()}.** {meaning}" in page.lines
    (criterion,) = (line for line in page.lines if "**Objective:**" in line)
    ticks = {
        "✓" in text for text in (said["line"], lens, criterion, str(last_results(done, [last])["pytest"]))
    }
    assert ticks == {result == "proven"}


def test_a_goal_that_is_not_done_has_no_result():
    said = status(goal(status=Review("Look."), last_turn=turn(level="proven")))
    assert (said["headline"], said["result"], said["meaning"]) == ("needs review", None, "")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "turn 1/20"),
        ({"work": Work(1, "working", 0)}, "turn 1/20"),
        ({"status": STOPPED}, "no turn finished"),
        ({"status": STOPPED, "work": Work(2, "diffing", 0)}, "no turn finished"),
        ({"last_turn": turn(4), "turns_used": 4, "work": Work(9, "working", 0)}, "turn 5/20"),
        ({"last_turn": turn(4), "turns_used": 0, "work": Work(9, "working", 0)}, "turn 5 (19 left)"),
        ({"last_turn": turn(5), "turns_used": 1, "status": STOPPED}, "turn 5"),
    ],
)
def test_a_turn_is_never_number_zero_nor_out_of_a_limit_that_nobody_set(changes, words):
    said = status(goal(**changes))
    assert said["turn_text"] == words and f" · {words}" in said["line"]


def test_after_a_resume_no_line_shows_a_limit_that_nobody_set():
    resumed = goal(last_turn=turn(5, outcome="continue", reason="Not yet."), turns_used=1)
    assert turn_line(resumed, resumed.last_turn) == "↻ 5: Not yet."
    assert "- **Turns:** 5, with 19 left" in goal_page(resumed, [resumed.last_turn]).lines


def test_a_stop_is_not_said_to_finish_the_turn():
    pausing = goal(status=STOPPED, work=Work(1, "working", 0))
    stopping = replace(pausing, work=replace(pausing.work, cancelling=True))
    recording = replace(pausing, work=Work(2, "diffing", 0))
    said = [status(each) for each in (pausing, stopping, recording)]
    assert [each["headline"] for each in said] == ["pausing", "stopping", "paused"]
    assert ["finishing the turn" in each["line"] for each in said] == [True, False, False]


def test_a_weakening_reads_as_one_until_it_is_accepted():
    last = turn(findings=(Finding("k", "skip", "Skips test_sum.", "t.py", 3),))
    skip = Question("q1", "finding", "t.py:3: Skips test_sum.", ("k",), "t.py", 3)
    asking = goal(last_turn=last, questions=(skip, replace(skip, id="q2", only_changes=True)))
    assert [(each["weakens"], each["labels"][0]) for each in status(asking)["questions"]] == [
        (True, "Accept the weaker check"),
        (False, "Accept this change"),
    ]
    assert goal_page(asking, [last]).text.count("**Weakens the checks:**") == 1
    assert str(last_results(asking, [last])["pytest"]).endswith("but a change weakens the checks")

    accepted = goal(last_turn=last, consent=Consent(findings=("k",)))
    assert [turn_object(each, last)["findings"][0]["accepted"] for each in (asking, accepted)] == [
        False,
        True,
    ]
    assert "- **Finding** (accepted)" in goal_page(accepted, [last]).text
