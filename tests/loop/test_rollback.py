"""Rollback through the whole loop: it loses nothing, and says what it did."""

import pytest

from goalward.goal.errors import GoalwardError
from tests.authorship.scenes import GATE, at_the_gate, close_gate
from tests.support.project import BROKEN, CHECK, FIXED
from tests.support.scripted_agent import background, hold, shell, write
from tests.support.scripted_model import Held, verdict
from tests.support.waiting import eventually
from tests.support.workspaces import let_the_clock_tick

GOAL = f"Fix add()\ncheck: {CHECK}"
FIX = write("calc.py", FIXED)


async def works_by_hand_and_rolls_back(project, loop):
    let_the_clock_tick(project.root)
    project.write("notes.txt", "mine")
    project.write("new.txt", "mine")
    report = (await loop.do("rollback")).text
    assert [project.read(name) for name in ("calc.py", "notes.txt", "new.txt")] == [BROKEN, "mine", "mine"]
    assert "Left alone: notes.txt" in report
    assert "Left alone: new.txt" in report


async def test_work_after_the_workspace_was_briefly_away_is_left_alone(project, loop):
    project.write("notes.txt", "0")
    project.agent.play([FIX, hold()])
    await loop.do("set", GOAL)
    await eventually(project.agent.holding)
    project.folder.rename(project.root / "away")
    project.agent.release()
    await loop.stopped()
    (project.root / "away").rename(project.folder)
    await works_by_hand_and_rolls_back(project, loop)


async def test_work_while_the_goal_waits_on_a_job_is_left_alone(project, loop):
    project.write("notes.txt", "0")
    project.agent.play([FIX, background("sleep 600")])
    project.judge.play(lambda _: verdict("wait", wait_on_pid=project.agent.background_pids[-1]))
    await loop.do("set", GOAL)
    await loop.reaches(status="waiting")
    await works_by_hand_and_rolls_back(project, loop)


async def test_work_while_the_judge_answers_is_left_alone(project, loop):
    project.write("notes.txt", "0")
    project.agent.play(FIX)
    project.judge.play(held := Held(verdict("blocked")))
    await loop.do("set", "Fix add()\ncheck: false\nconstraints: add no file")
    await eventually(lambda: held.reached)
    await works_by_hand_and_rolls_back(project, loop)
    held.release()


@pytest.mark.parametrize("picks", [0, 1])
async def test_a_file_that_no_tool_call_named_is_shown_first_and_can_be_brought_back(project, loop, picks):
    project.agent.play([FIX, shell(GATE)])
    close_gate(project)
    await loop.do("set", GOAL)
    async with at_the_gate(project):
        file = project.write("measurements.csv", "1,2")
    await loop.stopped()
    plan = await loop.do("rollback", "--dry-run")
    assert "Would delete: measurements.csv (changed during a turn, but no tool call named it)" in plan.text
    assert (plan.status["status"], project.read("calc.py"), loop.asked) == ("done", FIXED, [])

    loop.picks = picks
    report = (await loop.do("rollback")).text
    assert "delete measurements.csv" in loop.asked[0]
    assert "Restored: calc.py" in report
    assert (("Deleted", "Left alone")[picks] + ": measurements.csv" in report, file.exists()) == (
        True,
        bool(picks),
    )
    await loop.do("rollback", "undo")
    assert (file.read_text(), project.read("calc.py")) == ("1,2", FIXED)


async def test_an_ignored_file_that_was_moved_reaches_no_model_and_is_not_deleted(project, loop):
    project.write(".gitignore", ".env\n")
    project.write(".env", "TOKEN=hunter2")
    project.agent.play(shell("mv .env .env.local"))
    await loop.run("Tidy up")
    assert ".env.local" in project.judge.requests[0].text
    assert "hunter2" not in project.judge.requests[0].text
    assert "Left alone: .env.local" in (await loop.do("rollback")).text
    assert project.read(".env.local") == "TOKEN=hunter2"


async def test_a_rollback_can_be_undone_after_a_new_goal(project, loop):
    project.agent.play(FIX, write("notes.txt", "the second goal's"))
    await loop.run(GOAL)
    await loop.do("rollback")
    await loop.run("Write notes")
    assert "Restored: calc.py" in (await loop.do("rollback", "undo")).text
    with pytest.raises(GoalwardError, match="no rollback"):
        await loop.do("rollback", "undo")
    assert (await loop.do("rollback")).records[0]["path"] == "notes.txt"
    assert project.read("calc.py") == FIXED


@pytest.mark.parametrize("code", [0, 1])
async def test_what_a_check_wrote_is_rolled_back(project, loop, code):
    project.write("old.txt", "untidy")
    project.agent.play(write("new.txt", "untidy"))
    await loop.run(f"Tidy up --max-turns 1\ncheck: sed -i s/untidy/tidy/ *.txt; exit {code}")
    report = (await loop.do("rollback")).text
    assert (project.read("old.txt"), (project.folder / "new.txt").exists()) == ("untidy", False)
    assert "Restored: old.txt (a check makes the same change)" in report
