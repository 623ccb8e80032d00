"""A check for all tasks that fails at the start: no task may add a failure, and the plan must end green."""

from pathlib import Path

import pytest

from goalward.assess.checks import result_of
from goalward.goal.part import adds_no_failure
from tests.support import scripted_agent as do
from tests.support.plans import history, ready_to_commit, run_plan, statuses, ticks
from tests.support.project import CHECK

PLAN = f"check: {CHECK}\n\n- [ ] Fix add\n- [ ] Fix double\n"
TESTS = "import unittest, calc\n\nclass T(unittest.TestCase):\n" + "".join(
    f"    def test_{name}(self): self.assertEqual(calc.{name}(3), {value})\n"
    for name, value in (("add", 4), ("double", 6), ("same", 3))
)


def source(*working):
    right = {"add": "x + 1", "double": "2 * x", "same": "x"}
    return "".join(
        f"def {name}(x): return {body if name in working else 0}\n" for name, body in right.items()
    )


def fixing(*working):
    return [do.write("calc.py", source(*working)), "Fixed."]


@pytest.fixture(autouse=True)
def two_failing_tests(project):
    for name, text in (("PLAN.md", PLAN), ("test_calc.py", TESTS), ("calc.py", source("same"))):
        project.write(name, text)


@pytest.mark.parametrize("judged", [True, False])
async def test_each_task_mends_its_own_failure_in_one_turn(project, loop, judged):
    project.configure(judge=None if judged else {"provider": "none"})
    ready_to_commit(project)
    project.agent.play(fixing("same", "add"), fixing("same", "add", "double"))
    status = await run_plan(loop, commit=True)
    assert (status["status"], len(project.agent.prompts), len(history(project.folder))) == ("done", 2, 2)
    assert [turn.proof.level for turn in loop.turns] == ["checked", "proven"]
    assert "1 failing test, down from 2 failing tests, and has no new" in loop.turns[0].proof.facts[0]
    assert "It need not pass yet" in project.agent.prompts[0]
    assert "No task may add a failure" in status["warnings"][0]
    assert not judged or "NO NEW FAILURE" in project.judge.requests[0].text


async def test_a_task_that_swaps_one_failure_for_another_is_not_done(project, loop):
    project.agent.play(fixing("add"), fixing("same", "add"), fixing("same", "add", "double"))
    assert (await run_plan(loop))["status"] == "done"
    assert [turn.outcome for turn in loop.turns] == ["continue", "done", "done"]
    assert "test_same" in project.agent.prompts[1]


async def test_a_plan_that_ends_red_is_not_done(project, loop):
    project.agent.play(fixing("same", "add"), [do.write("notes.txt", "Nothing to do.\n"), "Fixed."])
    status = await run_plan(loop)
    assert (status["status"], statuses(status), ticks(project)) == ("blocked", ["done"] * 2, [True] * 2)
    assert "But the plan's check" in status["reason"] and "1 failing test" in status["reason"]


def pytest_says(*failing, passed=1):
    lines = "".join(f"FAILED test_x.py::{test}\n" for test in failing)
    return f"{lines}{len(failing)} failed, {passed} passed in 0.01s"


def go_says(*failing):
    return (
        "".join(f"--- FAIL: {test} (0.00s)\n    x_test.go:9: got {len(failing)}\n" for test in failing)
        + "FAIL"
    )


def mypy_says(*errors):
    return "".join(f"{error}\n" for error in errors) + f"Found {len(errors)} errors in 2 files"


CANNOT_IMPORT = "ERROR test_x.py - ImportError\n1 error in 0.02s"


@pytest.mark.parametrize(
    ("before", "now", "excused"),
    [
        (pytest_says("a - assert 0", "b"), pytest_says("a - assert 1", passed=2), True),
        (pytest_says("a", "b"), pytest_says("b", "c"), False),
        (pytest_says("a[1]"), pytest_says("a[2]"), False),
        (pytest_says("a"), CANNOT_IMPORT, False),
        (pytest_says("a"), "Segmentation fault", False),
        (CANNOT_IMPORT, pytest_says("a", "b"), True),
        (go_says("TestA", "TestB"), go_says("TestB"), True),
        (go_says("TestA", "TestB"), go_says("TestC"), False),
        (mypy_says("a.py:1: error: Bad", "b.py:2: error: Odd"), mypy_says("b.py:9: error: Odd"), True),
        (mypy_says("a.py:1: error: Bad", "b.py:2: error: Odd"), mypy_says("a.py:1: error: Odd"), False),
        ("not there yet", "not there yet", True),
        ("not there yet", pytest_says("a"), True),
        ("not there yet", mypy_says("a.py:1: error: Bad"), False),
    ],
)
def test_which_failures_are_new(before, now, excused):
    before, now = (result_of("check", 1, 0.0, text, Path("/nowhere"), whole=True) for text in (before, now))
    assert adds_no_failure(now, [before]) == excused
