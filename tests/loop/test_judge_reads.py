"""What the judge is shown of the workspace and of the agent's calls."""

import pytest

from tests.support.project import FIXED, KEY
from tests.support.scripted_agent import shell, write
from tests.support.scripted_model import verdict


async def test_the_judge_reads_the_snapshot_and_never_an_ignored_file(project, loop):
    for name, text in {"PLAN.md": "Add a median", ".env": "TOKEN=hidden", ".gitignore": ".env"}.items():
        project.write(name, text)
    (project.folder / "link.txt").symlink_to(".env")
    project.write("../outside.txt", "hidden")
    project.agent.play([write("calc.py", FIXED), "Fixed."])
    wanted = [str(project.folder / "test_calc.py"), ".env", "link.txt", "../outside.txt", ".git/config"]
    project.judge.play(verdict("read", files=wanted), verdict("done"))
    assert (await loop.run("Do everything in PLAN.md, with the token in .env"))["status"] == "done"
    first, second = (request.last("user") for request in project.judge.requests)
    assert "Add a median" in first and "calc.py (+1 -1), by the agent" in first
    assert ("class AddTest" in first, "class AddTest" in second, "hidden" in second) == (False, True, False)


def with_secrets(project):
    for name in (".env", "conf/local settings.py", ".venv/bin/tool"):
        project.write(name, "#!/bin/sh\necho 41 ms # TOKEN=hidden\n")
    (project.folder / ".venv/bin/tool").chmod(0o755)
    (project.folder / "link.txt").symlink_to(".env")
    project.write(".gitignore", ".env\n.venv\nlocal*\n")
    project.write("docs/keys.md", "Set TOKEN first.")


async def test_the_judge_lists_and_searches_all_but_ignored_files(project, loop):
    with_secrets(project)
    project.judge.play(verdict("read", files=["docs/", ".", ".venv"], search=["token"]), verdict("done"))
    await loop.run("Document the keys")
    text = project.judge.requests[-1].last("user")
    assert "=== docs ===\ndocs/keys.md\n" in text and "docs/keys.md:1: Set TOKEN first." in text
    assert "hidden" not in text and "local settings" not in text and "bin/tool" not in text


async def test_a_benchmark_at_the_start_reaches_the_judge_and_the_agent(project, loop):
    project.write("time.txt", "took 200 ms")
    project.agent.play([write("time.txt", "fast"), shell("printf 'took 1%s ms' 50 > time.txt"), "Faster."])
    await loop.run("Make it 20% faster\ncheck: sed s/took/lasted/ time.txt")
    now, _, start = project.judge.requests[0].last("user").partition("## The same check at the start")
    assert "lasted 150 ms" in now and "lasted 200 ms" in start
    assert "lasted 200 ms" in project.agent.prompts[0]


async def test_the_judge_sees_how_the_agents_commands_ended(project, loop):
    with_secrets(project)
    project.write("key.txt", KEY)
    commands = (".venv/bin/tool", "grep -rn TOKEN .", "echo left$((1+1)); exit 3", "cat key.txt")
    project.agent.play([*map(shell, commands), "Done."])
    await loop.run("Time it")
    calls = project.judge.requests[0].last("user").partition("## The agent's own tool calls")[2]
    assert "completed:\n41 ms" in calls and "FAILED with exit code 3:\nleft2" in calls
    assert "docs/keys.md:1:Set TOKEN" in calls and "hidden" not in calls and KEY not in calls


@pytest.mark.parametrize(
    "commands",
    [
        ["cat .env", "head -5 <.env", "cat .e*", "cat link.txt", "echo $(cat ./.env)"],
        [
            "cd conf && cat 'local settings.py'",
            "cat conf/*",
            "TOKEN=hid; export TOKEN=${TOKEN}den; env | grep TOKEN",
        ],
    ],
)
async def test_an_ignored_file_that_the_agent_prints_does_not_reach_the_judge(project, loop, commands):
    with_secrets(project)
    project.agent.play([*map(shell, commands), "Done."])
    await loop.run("Look around")
    assert all("hidden" in output for _, output in project.agent.shell_results)
    text = project.judge.requests[0].text
    assert "hidden" not in text and text.count("Withheld") == len(commands)


async def test_show_and_report_have_the_judges_evidence(project, loop):
    project.agent.play([write("calc.py", FIXED), write("tax.py", "RATE = 2"), "Fixed."])
    criteria = [{"name": "objective", "met": True, "evidence": "calc.py adds"}]
    project.judge.play(verdict("done", criteria=criteria, unrelated=["tax.py: a new rate"]))
    assert (await loop.run("Fix add"))["status"] == "done"
    for command in ("show", "report"):
        text = project.shell(command).out
        assert "| Objective: Fix add | ✓ met | calc.py adds |" in text and "- tax.py: a new rate" in text


@pytest.mark.parametrize(
    "command",
    [
        "cd conf && grep -rn TOKEN .",
        "grep -rh TOKEN conf",
        "cat bin/.env",
    ],
)
async def test_nor_does_one_that_a_search_prints_without_its_whole_path(project, loop, command):
    with_secrets(project)
    project.write("bin/.env", "TOKEN=hidden")
    project.write("conf/sub/.env", "TOKEN=hidden")
    project.agent.play([shell(command), "Done."])
    await loop.run("Look around")
    assert "hidden" in project.agent.shell_results[0][1] and "hidden" not in project.judge.requests[0].text
