from tests.support.scripted_agent import hold, write
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually


async def test_a_replaced_goal_is_named_and_can_be_brought_back(project, loop):
    project.judge.play(verdict("blocked"), verdict("done"))
    project.agent.play([write("first.txt", "1"), "Stuck."], [write("second.txt", "2"), hold()], "Finished.")
    first = await loop.run("The first\nsubgoal: kept")
    assert "“The first”" in (await loop.do("set", "The second")).text
    await eventually(project.agent.holding)
    assert "second.txt" in (await loop.do("back")).text
    status = await loop.stopped()
    assert (status["id"], status["status"], status["subgoals"]) == (first["id"], "paused", ["kept"])
    await loop.do("resume")
    assert ((await loop.stopped())["status"], len(loop.turns)) == ("done", 2)
    assert (await loop.do("back")).status["objective"] == "The second"
