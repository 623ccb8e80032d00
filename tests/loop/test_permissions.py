"""Permission questions, and an agent that switches branch."""

import asyncio

import pytest

from goalward.goal import events
from goalward.goal.evidence import Attempt, ToolCall
from tests.support.project import CHECK, FIXED
from tests.support.scripted_agent import hang, hold, shell, write
from tests.support.waiting import eventually

GOAL = f"Fix add()\ncheck: {CHECK}"
FIX = write("calc.py", FIXED)
PUSH = ToolCall("execute", "git push", command="git push")


async def test_reads_ask_nothing_and_always_covers_the_program(project, loop):
    project.commit_all()
    lines = [
        "git status",
        "ls . | wc -l",
        "mkdir b",
        "truncate -s0 a",
        "truncate -s0 b/c && ls b",
        f"{CHECK} -v test_calc",
    ]
    project.agent.play([*(shell(line, ask=True) for line in lines), FIX])
    await loop.do("set", GOAL)
    (asked,) = await eventually(lambda: loop.status["questions"])
    assert (
        asked["text"]
        == "The agent asks to run `truncate -s0 a`. Allowing it for this goal covers `truncate`."
    )
    await loop.do("answer", "always")
    assert (await loop.stopped())["status"] == "done"
    assert [allowed for _, allowed in project.agent.permissions] == [True] * 6


async def test_an_open_question_outlasts_the_turn_timeout(project, loop):
    project.agent.play([shell("truncate -s0 a", ask=True), FIX])
    await loop.do("set", GOAL)
    await eventually(lambda: loop.status["questions"])
    project.configure(turn_timeout="1s")  # only meanwhile: a busy machine is silent for longer
    loop.runner.follow_settings()
    asked_at = loop.status["time_used_seconds"]
    await eventually(lambda: loop.status["time_used_seconds"] >= asked_at + 3 or not loop.status["questions"])
    assert "waiting for you" in loop.status["line"]
    project.configure()
    loop.runner.follow_settings()
    await loop.do("answer", "allow")
    assert (await loop.stopped())["status"] == "done"


@pytest.mark.parametrize(("mode", "answer"), [("ask", "allow"), ("ask", "always"), ("all", None)])
async def test_nothing_is_allowed_after_a_stop(project, loop, mode, answer):
    project.configure(agent={"approve": mode})
    project.agent.play([shell("truncate -s0 a", ask=True), hang()])
    await loop.do("set", GOAL)
    if answer:
        await eventually(lambda: loop.status["questions"])
        await loop.do("answer", answer)
    await eventually(lambda: project.agent.holding("hang"))
    runner = loop.runner
    runner.post(events.Stop())  # the agent has not heard of it yet
    assert runner.goal.in_turn
    assert not await runner.listener.permission(PUSH)
    assert not await runner.listener.permission(
        ToolCall("execute", "truncate -s0 a", command="truncate -s0 a")
    )
    assert (await loop.stopped())["questions"] == []


async def test_a_turn_that_the_agent_begins_after_a_stop_is_allowed_nothing(project, loop):
    project.configure(agent={"approve": "all"})
    project.agent.play([hold(), "Done."])
    await loop.do("set", GOAL)
    await eventually(project.agent.holding)
    runner = loop.runner
    for event in (events.Stop(), events.TurnEnded(Attempt("cancelled")), events.TurnStarted("agent")):
        runner.post(event)
    assert runner.goal.in_turn
    assert not await runner.listener.permission(PUSH)


async def test_a_stop_overtakes_an_answer_that_the_agent_has_not_had(project, loop):
    project.agent.play(hang())
    await loop.do("set", GOAL)
    await eventually(lambda: project.agent.holding("hang"))
    request = asyncio.create_task(loop.runner.listener.permission(PUSH))
    (asked,) = await eventually(lambda: loop.status["questions"])
    loop.runner.post(events.Answer("always", (asked["id"],)))
    loop.runner.post(events.Stop())
    assert not await request


@pytest.fixture
def two_branches(project):
    project.commit_all()
    project.git("branch", "topic")


def once_heard(project, loop, command):
    """A switch that is seen before the call is heard of counts as the user's."""
    loop.activity = lambda folder, activity: (project.root / "heard").touch()
    return shell(f"until [ -e ../heard ]; do sleep 0.02; done; {command}")


async def test_the_goal_follows_the_agent_to_a_branch_that_it_names(project, loop, two_branches):
    project.agent.play([once_heard(project, loop, "git checkout topic"), FIX])
    assert (await loop.run(f"Check out topic. {GOAL}"))["status"] == "done"


@pytest.mark.parametrize("branch", ["topic", "main"])
async def test_after_an_unasked_switch_resume_works_on_either_branch(project, loop, two_branches, branch):
    project.agent.play([once_heard(project, loop, "git switch topic"), hang()], FIX)
    status = await loop.run(GOAL)
    assert (status["cause"], status["next"][0]) == ("branch", "resume")
    project.git("switch", branch)
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done"
    assert loop.app.current(project.folder).branch == branch
