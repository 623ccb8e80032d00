"""A goal that goes on in a new conversation, or with another agent or model."""

import pytest

from goalward.commands.request import RunOptions
from goalward.goal.errors import GoalwardError
from tests.support import scripted_agent as do
from tests.support.project import BROKEN, CHECK, FIXED
from tests.support.scripted_agent import ScriptedAgent
from tests.support.waiting import eventually

GOAL = f"Fix add()\ncheck: {CHECK}"
FIX = do.write("calc.py", FIXED)
TRY = [do.write("try-{turn}.txt", "x"), "Attempt {turn} swapped the operands."]
MODELS = {"models": {"availableModels": [{"modelId": name} for name in ("small", "large")]}}


def conversations(agent):
    """For each prompt, the number of its conversation."""
    ids = [event["session"] for event in agent.events("prompt", "agent")]
    return [list(dict.fromkeys(ids)).index(each) + 1 for each in ids]


@pytest.mark.parametrize(
    "overflow", [do.fail("prompt is too long"), do.stop("max_tokens"), [*TRY, do.stop("max_tokens")]]
)
async def test_a_full_context_is_left_for_a_new_one_with_a_handover(project, loop, overflow):
    project.agent.play(TRY, overflow, FIX)
    assert (await loop.run(GOAL))["status"] == "done"
    assert conversations(project.agent) == [1, 1, 2]
    _, second, third = project.agent.prompts
    for words in ("Goal: Fix add()", "Changed: try-1.txt", "Attempt 1 swapped", "1 failing test", "test_sum"):
        assert words in third
    assert "new conversation" not in second
    await loop.do("rollback", "--yes")
    assert project.read("calc.py") == BROKEN and not (project.folder / "try-1.txt").exists()


async def test_a_goal_that_fits_no_context_pauses_and_says_so(project, loop):
    project.agent.play(do.fail("prompt is too long"))
    status = await loop.run(GOAL)
    assert (status["cause"], conversations(project.agent)) == ("agent", [1, 2, 3])
    assert "keeps overflowing" in status["reason"]


@pytest.mark.parametrize("refusal", [do.stop("refusal"), ["I will not.", do.stop("refusal")]])
async def test_a_refusal_is_named_and_tried_once_more_in_a_new_conversation(project, loop, refusal):
    project.agent.play(refusal)
    status = await loop.run(GOAL)
    assert (status["cause"], conversations(project.agent)) == ("agent", [1, 2])
    assert "refused" in status["reason"]
    project.agent.play(FIX)
    await loop.do("resume")
    assert ((await loop.stopped())["status"], conversations(project.agent)) == ("done", [1, 2, 3])


async def test_fresh_every_counts_the_turns_of_each_conversation(project, loop):
    project.agent.play([*TRY, do.usage(100, cost=1)])
    project.configure(stall_turns=9)
    status = await loop.run(f"{GOAL}\n--fresh-every 2 --max-turns 5")
    assert (conversations(project.agent), status["cost"]) == ([1, 1, 2, 2, 3], 5)


async def test_resume_fresh_hands_over_what_the_user_said(project, loop):
    project.agent.play([do.hold(), *TRY], TRY, FIX)
    await loop.do("set", f"{GOAL}\n--max-turns 2")
    await eventually(project.agent.holding)
    await loop.do("say", "Never use eval.")
    with pytest.raises(GoalwardError, match="A turn is running"):
        await loop.do("resume", "--fresh")
    project.agent.release()
    await loop.stopped()
    await loop.do("rollback", "1 --yes")
    await loop.do("resume", "--fresh --max-turns 3")
    status = await loop.stopped()
    assert (status["status"], status["max_turns"]) == ("done", 3)
    assert [how for how, _ in project.agent.sessions] == ["new", "new"]
    for words in ("Never use eval.", "then rolled back try-2.txt"):
        assert words in project.agent.prompts[2]


@pytest.mark.parametrize("stop", [do.rate_limit(9000), do.fail("Not logged in")], ids=["waiting", "paused"])
async def test_another_agent_takes_over(project, loop, stop):
    project.agent.play(TRY, stop)
    await loop.do("set", GOAL)
    await eventually(lambda: loop.status["status"] != "active" and loop.status["phase"] is None)
    project.agent.behave(login_required=True)
    other = ScriptedAgent(project.root / "other", FIX)
    other.behave(login_required=True)
    before = loop.app.current(project.folder)
    with pytest.raises(GoalwardError, match="needs a login"):
        await loop.do("resume", options=RunOptions(agent=other.command))
    assert loop.app.current(project.folder) == before

    other.behave()
    await loop.do("resume", f'--agent "{other.command}"')
    status = await loop.stopped()
    assert (status["status"], status["agent"], len(other.sessions)) == ("done", other.command, 1)
    assert "Attempt 1 swapped" in other.prompts[0]
    assert "try-1.txt" in (await loop.do("diff")).text


def test_the_model_is_kept_for_the_goal_and_its_judge_until_another_is_chosen(project):
    def chosen():
        return [(event["role"], event["model"]) for event in project.agent.events("model")]

    project.configure(judge={"provider": "agent"})
    project.agent.behave(models=MODELS)
    project.agent.play(TRY)
    project.agent.judge(do.verdict("continue"))
    refused = project.shell("run", "Tidy up", "--model", "huge")
    assert (refused.code, "small, large" in refused.err, project.status()["status"]) == (2, True, "none")

    assert project.shell("run", "Tidy up", "--model", "small", "--max-turns", "1").code == 3
    assert chosen() == [("agent", "small"), ("judge", "small")]
    assert project.shell("resume", "--model", "large", "--json").status["model"] == "large"
    project.shell("resume", "--fresh")
    assert chosen()[2:] == [("agent", "large"), ("judge", "large")] * 2
    assert project.shell("resume", "--model", "default", "--json").status["model"] is None
    assert (len(chosen()), conversations(project.agent)) == (6, [1, 1, 2, 3])
