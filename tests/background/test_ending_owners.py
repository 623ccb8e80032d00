"""Commands that come while a goal's owner is ending its turn, or letting go of the folder."""

import pytest

from goalward.commands.request import RunOptions
from goalward.goal.errors import GoalwardError
from tests.support.driver import Driver
from tests.support.project import FIXED
from tests.support.scripted_agent import hang, hold, write
from tests.support.waiting import eventually


@pytest.fixture
async def other(project):
    """As another process would, it forwards its commands to the owner."""
    driver = Driver(project)
    yield driver
    await driver.app.close()


async def test_an_owner_that_has_let_go_hands_a_forwarded_command_back(project, loop, other, monkeypatch):
    project.agent.play([hold(), "Done."], hang())
    await loop.do("set", "Tidy up")
    await eventually(project.agent.holding)

    async def until_the_goal_has_ended(_):
        project.agent.release()
        await loop.stopped()

    monkeypatch.setattr(loop.app._dispatcher, "refuse_the_supervised", until_the_goal_has_ended)
    assert (await other.do("subgoal", "and sweep")).status["status"] == "active"
    assert (loop.app.runs_here(project.folder), other.app.runs_here(project.folder)) == (False, True)


async def test_a_merge_straight_after_a_stop_is_tried_and_its_refusal_comes_back_whole(project, loop, other):
    project.commit_all()
    project.agent.play([write("calc.py", FIXED), hang(obey_cancel=False)])
    goal = (await loop.do("set", "Fix add()", options=RunOptions(worktree=True))).status["id"]
    await eventually(lambda: project.agent.holding("hang"))
    project.write("calc.py", "add = None\n")
    project.git("commit", "-qam", "Break it")
    await other.do("stop", goal=goal)
    with pytest.raises(GoalwardError, match="To do it yourself") as refused:
        await other.do("merge", "--anyway", goal=goal)
    by_agent, _ = refused.value.message.remedies
    assert refused.value.message.text == "Nothing was merged: it conflicts with main in calc.py."
    assert by_agent.goal == goal and "resolve the conflicts" in by_agent.argument


async def test_a_replaced_goal_is_resumed_straight_after_a_stop(project, loop):
    project.agent.play("Done.", hang(obey_cancel=False), hang())
    first = (await loop.run("The first goal"))["id"]
    await loop.do("set", "The second goal")
    await eventually(lambda: project.agent.holding("hang"))
    await loop.do("stop")
    status = (await loop.do("subgoal", "and more", goal=first)).status
    assert (status["id"], status["status"]) == (first, "active")
