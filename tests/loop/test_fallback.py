"""Another agent takes over at a limit or a lasting failure, and the first comes back."""

import time

import psutil
import pytest

from goalward.commands.request import RunOptions
from goalward.goal.errors import GoalwardError
from goalward.goal.spec import Limits
from tests.support import scripted_agent as do
from tests.support.project import CHECK, FIXED
from tests.support.scripted_agent import ScriptedAgent
from tests.support.waiting import eventually, until

GOAL = f"Fix add\ncheck: {CHECK}"
FIX = [do.write("calc.py", FIXED), "Fixed."]
TRY = [do.write("try-{turn}.txt", "x"), "I tried swapping the operands."]
LIMIT = do.rate_limit(7200)
MODELS = {"models": {"availableModels": [{"modelId": name, "name": name} for name in ("small", "large")]}}
PLAN = """\
- [ ] One
  --model small --max-turns 3
  check: test -f 1.txt
- [ ] Two, which adds a --model large option
  check: test -f 2.txt
- [ ] Three
  --model large
  check: test -f 3.txt
"""


@pytest.fixture
def spare(project):
    return ScriptedAgent(project.root / "spare", FIX)


def falling_back(*agents, **options):
    return RunOptions(fallbacks=tuple(agent.command for agent in agents), **options)


def states(status):
    return [agent["state"] for agent in status["agents"]]


def models(agent):
    return [event["model"] for event in agent.events("model", "agent")]


async def test_the_next_agent_takes_over_with_a_hand_over_and_its_own_model(project, loop, spare):
    project.agent.behave(models=MODELS)
    project.agent.play(TRY, [do.write("half.py", "def"), "Next I will", LIMIT])
    status = await loop.run(GOAL, options=falling_back(spare, model="small"))
    assert (status["status"], status["agent"], status["model"]) == ("done", spare.command, None)
    assert (states(status), status["turns_used"], models(spare)) == (["limited", "working"], 2, [])
    (prompt,) = spare.prompts
    assert all(part in prompt for part in ("Fix add", "swapping the operands", "half.py", "Next I will"))
    assert "reached a limit" in status["line"]
    page, report = (await loop.do("show")).text, (await loop.do("report")).text
    assert "Rate limit reached" in page
    assert all("Turn 2: " in text and spare.command not in text for text in (page, report))


async def test_the_first_returns_after_its_reset_but_not_during_a_turn(project, loop, spare):
    project.agent.play([do.write("half.py", "def"), do.rate_limit(2)], FIX)
    spare.play([do.hold(), *TRY])
    await loop.do("set", GOAL, options=falling_back(spare))
    await eventually(spare.holding, "the fallback's turn")
    await eventually(lambda: time.time() > loop.status["agents"][0]["until"], "the reset")
    assert (len(project.agent.prompts), spare.events("cancel")) == (1, [])
    spare.release()
    status = await loop.stopped()
    assert (status["status"], states(status)) == ("done", ["working", "ready"])
    assert "half.py" in spare.prompts[0] and "swapping the operands" in project.agent.prompts[1]
    assert "its limit had reset" in (await loop.do("report")).text


@pytest.mark.parametrize(
    ("failure", "attempts"),
    [
        (do.rate_limit(), 1),
        (do.fail("Credit balance is too low"), 1),
        (do.die(), 3),
        (do.stop("refusal"), 2),
        (do.hang(), 1),
    ],
)
async def test_a_lasting_failure_passes_the_work_on(project, loop, spare, failure, attempts):
    project.configure(**({"turn_timeout": 2} if failure == do.hang() else {}))
    project.agent.play(failure)
    spare.play(TRY, FIX)
    status = await loop.run(GOAL, options=falling_back(spare))
    assert (status["status"], len(project.agent.prompts), len(spare.prompts)) == ("done", attempts, 2)


async def test_with_all_limited_it_waits_for_the_earliest_reset(project, loop, spare):
    last = ScriptedAgent(project.root / "last", do.fail("Credit balance is too low"))
    project.agent.play(LIMIT)
    spare.play(do.rate_limit(600), FIX)
    await loop.do("set", GOAL, options=falling_back(spare, last))
    status = await loop.reaches(status="waiting")
    assert states(status) == ["limited", "limited", "failed"]
    assert status["waiting_until"] == status["agents"][1]["until"]
    await loop.do("unwait")
    assert ((await loop.stopped())["status"], len(project.agent.prompts)) == ("done", 1)


@pytest.mark.parametrize("failure", [do.fail("Credit balance is too low"), do.rate_limit()])
async def test_with_none_left_it_pauses_and_a_resume_tries_the_first_again(project, loop, spare, failure):
    project.agent.play(failure)
    spare.play(failure)
    status = await loop.run(GOAL, options=falling_back(spare))
    assert (status["cause"], "No agent can go on" in status["reason"]) == ("agent", True)
    project.agent.play(FIX)
    await loop.do("resume")
    status = await loop.stopped()
    assert (status["status"], status["agent"]) == ("done", project.agent.command)


@pytest.mark.parametrize("failure", [LIMIT, do.fail("Credit balance is too low")])
async def test_an_agent_that_is_the_judge_is_replaced_as_the_judge_too(project, loop, spare, failure):
    project.configure(judge={"provider": "agent"})
    project.agent.play(FIX)
    project.agent.judge(failure)
    spare.judge(do.verdict("done"))
    status = await loop.run(GOAL, options=falling_back(spare))
    assert (status["status"], len(spare.judge_prompts), spare.prompts) == ("done", 1, [])


async def test_the_spend_of_all_agents_counts_against_one_limit(project, loop, spare):
    project.agent.play([*TRY, do.usage(100, cost=0.75)], LIMIT)
    spare.play([do.write("more-{turn}.txt", "x"), do.usage(100, cost=0.5)], do.usage(0))
    status = await loop.run(GOAL, options=falling_back(spare, limits=Limits(max_cost=1)))
    assert (status["cause"], status["cost"]) == ("cost", 1.25)


async def test_a_fallback_that_cannot_start_is_said_at_the_start(project, loop, spare):
    spare.behave(login_required=True)
    for name, said in ((spare.command, "needs a login"), ("no-such-agent", "not found"), (" ", "Give an")):
        with pytest.raises(GoalwardError, match=f"The fallback .* cannot be used.*{said}"):
            await loop.do("set", GOAL, options=RunOptions(fallbacks=(name,)))
    assert (loop.status["status"], project.agent.pids) == ("none", [])

    project.configure(agent={"fallback": [spare.command]})
    project.agent.play(FIX)
    status = await loop.run(GOAL)
    assert (status["status"], status["agents"]) == ("done", [])
    assert any("agent.fallback" in warning and "needs a login" in warning for warning in status["warnings"])


async def test_resume_changes_the_fallbacks_and_the_first_agents_model(project, loop, spare):
    project.agent.behave(models=MODELS)
    project.agent.play(LIMIT)
    spare.play(TRY)
    await loop.do("set", f"{GOAL}\n--max-turns 1")
    await loop.reaches(status="waiting", phase=None)
    await loop.do("resume", f'--fallback "{spare.command}"')
    assert states(await loop.stopped()) == ["limited", "working"]

    project.agent.play(TRY)
    await loop.do("resume", "--model large")
    assert (states(await loop.stopped()), models(project.agent)) == (["working", "ready"], ["large"])

    project.agent.play(LIMIT)
    await loop.do("resume", "--fallback none")
    await loop.reaches(status="waiting")
    assert len(spare.prompts) == 1


def test_the_fallback_and_the_limit_outlive_a_detached_owner(project, spare):

    project.configure(agent={"fallback": [spare.command]})
    project.agent.play(LIMIT)
    spare.play(do.hang(), FIX)
    assert project.shell("run", GOAL, "--detach").code == 0
    until(lambda: spare.holding("hang"), "the fallback's turn")
    owner = psutil.Process(spare.pids[-1]).parent()
    assert "goalward.app.detached_owner" in owner.cmdline()
    owner.kill()
    until(lambda: project.status()["cause"] == "interrupted", "the goal to read as interrupted")
    project.configure()
    status = project.shell("resume", "--json").status
    assert (status["status"], states(status), len(project.agent.prompts)) == (
        "done",
        ["limited", "working"],
        1,
    )


def test_each_task_gets_its_own_model(project):
    project.agent.behave(models=MODELS)
    project.agent.play(do.write("{turn}.txt", "x"))
    project.write("PLAN.md", PLAN.replace("--model small", "--model huge"))
    refused = project.shell("run", "--plan", "PLAN.md")
    assert (refused.code, "small, large" in refused.err, project.agent.prompts) == (2, True, [])

    project.write("PLAN.md", PLAN)
    tasks = project.shell("run", "--plan", "PLAN.md", "--dry-run", "--json").records[:3]
    assert [task["model"] for task in tasks] == ["small", None, "large"]
    assert tasks[0]["limits"] == {"max_turns": 3}
    assert project.shell("run", "--plan", "PLAN.md").code == 0
    chosen = {event["pid"]: event["model"] for event in project.agent.events("model")}
    assert [chosen.get(event["pid"]) for event in project.agent.events("prompt")] == ["small", None, "large"]


def test_the_next_task_stays_away_from_a_limited_agent(project, spare):
    project.agent.behave(models=MODELS)
    project.agent.play(LIMIT)
    spare.play(do.write("{turn}.txt", "x"))
    project.write("PLAN.md", PLAN)
    ran = project.shell("run", "--plan", "PLAN.md", "--fallback", spare.command)
    assert (ran.code, len(project.agent.prompts), len(spare.prompts), models(spare)) == (0, 1, 3, [])
    assert "took over" in ran.out + ran.err
