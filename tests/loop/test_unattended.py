"""Requests that nobody answers."""

import pytest

from goalward.commands.request import RunOptions
from goalward.goal.state import Consent
from tests.support.driver import Driver
from tests.support.plans import making, plan_of, ready_to_commit, run_plan, statuses
from tests.support.project import CHECK, FIXED
from tests.support.scripted_agent import shell, write
from tests.support.scripted_model import verdict

GOAL = f"Fix add()\ncheck: {CHECK}"
FIX = write("calc.py", FIXED)


def asking(*lines):
    return [shell(line, ask=True) for line in lines]


@pytest.fixture
async def alone(project):
    yield (loop := Driver(project, can_ask=False))
    await loop.app.close()


async def test_file_commands_pass_and_a_rollback_undoes_them(project, alone):
    project.write(".gitignore", ".env\n")
    project.write(".env", "KEY=1")
    project.write("notes/mine.txt", "not committed")
    lines = ("mkdir -p scratch", "mv notes/mine.txt scratch", "rm -r scratch", "rm .env")
    project.agent.play([*asking(*lines), FIX])
    status = await alone.run(GOAL)
    assert [allowed for _, allowed in project.agent.permissions] == [True, True, True, False]
    assert status["status"] == "done"
    assert status["denied"] == [{"request": "run `rm .env`", "flags": "--allow 'rm .env'"}]
    await alone.do("rollback", "0 --yes")
    assert (project.read("notes/mine.txt"), project.read(".env")) == ("not committed", "KEY=1")


async def test_an_agent_that_ends_its_turn_at_each_denial_hears_why_and_goes_on(project, alone):
    project.agent.play(asking("npm install"), asking("pip install x"), asking("git push"), FIX)
    project.judge.play(*[verdict("blocked")] * 3, verdict("done"))
    assert (await alone.run("Fix add()"))["status"] == "done"
    assert "`npm install` was denied" in project.agent.prompts[1]
    assert "Without approval you may read and edit" in project.agent.prompts[1]


async def test_an_agent_that_only_asks_is_blocked_in_the_end(project, alone):
    project.agent.play(*(asking(f"tool{number}") for number in range(9)))
    status = await alone.run(GOAL)
    assert (status["status"], status["turns_used"]) == ("blocked", 4)
    assert "`--allow tool3` would allow it" in status["reason"]


async def test_a_task_that_cannot_go_on_is_set_aside_and_the_report_says_what_would_pass(project, alone):
    project.write("PLAN.md", plan_of("a", "b"))
    stuck = asking("truncate -s0 a.txt", "echo a > a.txt")
    project.agent.play(stuck, stuck, making("b"))
    assert statuses(await run_plan(alone)) == ["blocked", "done"]
    assert (
        "## What was denied\n\n"
        "- Task 1: Nobody approved the request to run `truncate -s0 a.txt`. "
        "`--allow truncate` would allow it.\n"
        "- Task 1: Nobody approved the request to run `echo a > a.txt`. `--approve all` would allow it.\n"
    ) in (await alone.do("report")).text
    project.agent.play(stuck[:1])
    await alone.do("resume", options=RunOptions(consent=Consent(commands=("truncate",))))
    assert statuses(await alone.stopped()) == ["done", "done"]


@pytest.mark.parametrize("jobs", [1, 3])
async def test_the_report_has_the_denials_of_every_task(project, alone, jobs):
    project.write("PLAN.md", plan_of("a", "b", "c"))
    ready_to_commit(project)
    project.agent.play_by_goal(
        {
            "Write a.txt": [asking("truncate -s0 a.txt")],
            "Write b.txt": [[*asking("git push"), *making("b")]],
            "Write c.txt": [[*asking("git push", "npm install"), *making("c")]],
        }
    )
    assert statuses(await run_plan(alone, jobs=jobs)) == ["blocked", "done", "done"]
    denied = (await alone.do("report")).text.partition("## What was denied\n\n")[2].partition("\n\n")[0]
    assert sorted(
        denied.replace("3, 2", "2, 3").replace("Nobody approved the request to ", "").split("\n")
    ) == [
        "- Task 1: run `truncate -s0 a.txt`. `--allow truncate` would allow it.",
        "- Task 3: run `npm install`. `--allow 'npm install'` would allow it.",
        "- Tasks 2, 3: run `git push`. `--allow 'git push'` would allow it.",
    ]


async def test_somebody_who_is_silent_is_waited_for_once_in_a_turn(project, loop):
    project.configure(answer_timeout="1s")
    project.agent.play([*asking("git push", "npm install"), FIX])
    status = await loop.run(GOAL)
    assert (status["status"], status["questions"], len(status["denied"])) == ("done", [], 2)
    assert loop.app.current(project.folder).asked == 1
