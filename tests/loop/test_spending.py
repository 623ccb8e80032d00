"""Limits, stalls and agent failures: no hopeless goal runs on."""

import pytest

from goalward.commands.request import RunOptions
from goalward.goal.errors import NoHeadroomError
from goalward.goal.state import Consent
from tests.support.project import CHECK, FIXED
from tests.support.scripted_agent import die, fail, hang, rate_limit, read, say, usage, write
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually

BUSY = [write("notes.txt", "turn {turn}"), "Working on it."]


@pytest.fixture(autouse=True)
def unconvinced_judge(project):
    project.judge.play(verdict("continue", "Not yet."))


@pytest.mark.parametrize(
    ("steps", "turns"),
    [
        ([[say("I am making great progress. ", times=200), usage(1500)]], 2),
        ([write("flip.txt", "a"), write("flip.txt", "b")] * 4, 4),
        ([read("calc.py")], 3),
        ([[read("calc.py"), usage(5)], [read("test_calc.py"), usage(5)]], 2),
    ],
    ids=["talks", "flips", "rereads", "mumbles"],
)
async def test_idle_turns_stall(project, loop, steps, turns):
    project.agent.play(*steps)
    status = await loop.run("Fix add()\ncheck: date +%N > stamp.txt; false" if turns == 2 else "Fix add()")
    assert (status["cause"], status["turns_used"]) == ("stalled", turns)


async def test_reading_and_slow_progress_are_not_stalls(project, loop):
    for number in range(4):
        project.write(f"part{number}.txt", "text")
    project.agent.play(*(read(f"part{number}.txt") for number in range(4)), [*BUSY, usage(5)])
    status = await loop.run("Study it --max-turns 7")
    assert (status["cause"], status["turns_used"]) == ("turns", 7)


async def test_work_outside_the_workspace_is_not_a_stall(project, loop):
    project.agent.play([write(project.root / "out{turn}.txt", "x", ask=True), usage(4), "Wrote one."])
    project.judge.play(*[verdict("continue")] * 3, verdict("done"))
    status = await loop.run("Write four files", options=RunOptions(consent=Consent("all")))
    assert (status["status"], status["turns_used"]) == ("done", 4)


async def test_done_beats_a_limit_reached_on_the_same_turn(project, loop):
    project.judge.play(verdict("done"))
    assert (await loop.run("Say hello --max-turns 1 --tokens 10"))["status"] == "done"


async def test_a_spent_budget_wraps_up_and_can_be_raised_in_place(project, loop):
    project.agent.play(BUSY)
    before = await loop.run("Tidy up --tokens 300")
    assert (before["cause"], before["tokens_used"], before["remaining_tokens"]) == ("tokens", 420, 0)
    assert ["Wrap up" in prompt for prompt in project.agent.prompts] == [False, False, True]

    with pytest.raises(NoHeadroomError, match="resume --tokens"):
        await loop.do("resume")
    assert (len(project.agent.prompts), loop.status) == (3, before)

    project.judge.play(verdict("done"))
    await loop.do("resume", "--tokens 2k")
    after = await loop.stopped()
    assert (after["id"], after["status"], after["turns_used"]) == (before["id"], "done", 1)
    assert (after["tokens_used"], after["token_budget"], len(loop.turns)) == (580, 2000, 4)


async def test_a_cost_limit_holds_where_cost_is_reported_and_warns_where_it_is_not(project, loop):
    project.agent.play([*BUSY, usage(100, cost=0.6)])
    status = await loop.run("Tidy up --max-cost 1")
    assert (status["cause"], status["turns_used"], status["warnings"]) == ("cost", 3, [])
    project.agent.play([*BUSY, usage(None)])
    status = await loop.run("Tidy up --max-cost 1 --max-turns 1")
    assert "reports no cost" in status["warnings"][0]
    assert "~" in status["line"]


async def test_the_time_limit_cancels_the_turn(project, loop):
    project.agent.play(hang())
    status = await loop.run("Tidy up --max-time 1s")
    assert (status["cause"], status["turns_used"]) == ("time", 0)


@pytest.mark.parametrize("obeys", [True, False])
async def test_a_silent_turn_is_cancelled_and_still_diffed(project, loop, obeys):
    project.agent.play([write("calc.py", FIXED), hang(obey_cancel=obeys)])
    await loop.do("set", "Fix add()")
    await eventually(lambda: project.agent.holding("hang"))
    project.configure(turn_timeout="1s")  # any sooner, and it could run out before the write
    loop.runner.follow_settings()
    status = await loop.stopped()
    assert (status["cause"], status["reason"]) == ("agent", "The turn showed no activity for 1s.")
    assert "+    return a + b" in (await loop.do("diff")).text


async def test_a_quota_error_uses_no_turn_and_waits_visibly_before_it_pauses(project, loop):
    project.agent.play(rate_limit())
    status = await loop.run("Fix add()")
    assert (status["cause"], status["turns_used"], project.judge.requests) == ("agent", 0, [])
    assert any(seen["status"] == "waiting" and "rate limited" in seen["reason"] for seen in loop.seen)
    assert len(project.agent.prompts) == 3


async def test_a_rate_limit_waits_until_its_reset_time(project, loop):
    project.agent.play(rate_limit(seconds=1200))
    await loop.do("set", "Fix add()")
    status = await loop.reaches(status="waiting", phase=None)
    assert status["waiting_until"] - loop.app.current(project.folder).created_at >= 1200


async def test_an_agent_that_fails_or_dies_is_asked_again_in_the_same_conversation(project, loop):
    project.agent.play([write("calc.py", FIXED), die()], fail(), "Fixed.")
    project.judge.play(verdict("done"))
    status = await loop.run(f"Fix add()\ncheck: {CHECK}")
    assert (status["status"], status["turns_used"]) == ("done", 1)
    assert len({session for _, session in project.agent.sessions}) == 1
    assert [file.path for file in loop.turns[0].files] == ["calc.py"]
