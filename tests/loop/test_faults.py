"""A fault in the rules must not leave a goal active with nothing running."""

from goalward.goal import events
from goalward.goal.rules import HANDLERS
from goalward.goal.transitions import move
from tests.support.project import CHECK, FIXED
from tests.support.scripted_agent import write


async def test_an_illegal_move_pauses_the_goal_and_a_resume_goes_on(project, loop, monkeypatch):
    project.agent.play(write("calc.py", FIXED))
    with monkeypatch.context() as broken:
        broken.setitem(HANDLERS, events.Checked, lambda goal, _: move(goal, "wake"))
        status = await loop.run(f"Fix add()\ncheck: {CHECK}")
    assert (status["status"], status["cause"]) == ("paused", "interrupted")
    assert any("`wake` is no move for a goal that is active" in seen["reason"] for seen in loop.seen)
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done"
