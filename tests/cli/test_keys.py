"""An API key reaches no child that does not need it, no commit and no output."""

import pytest

from tests.support.plans import history, ready_to_commit
from tests.support.project import CHECK, FIXED, KEY
from tests.support.scripted_agent import shell, write
from tests.support.waiting import eventually

USUAL_KEY = "sk-usual-key-0123456789abcdef"
FIX = write("calc.py", FIXED)


def hook(project, name, script):
    project.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


@pytest.mark.parametrize("flags", [(), ("--detach",), ("--worktree",)])
async def test_the_judges_own_variable_reaches_no_child(project, flags):
    def noting(child):
        return f"env > {project.root}/{child}.env"

    project.env["OPENAI_API_KEY"] = USUAL_KEY
    with project.home.config_file.open("a") as config:
        config.write(f"notify: {noting('notify')}; touch {project.root}/ended\n")
    project.write(".goalward.yaml", f"setup: {noting('setup')}\n")
    ready_to_commit(project)
    project.shell("trust")
    hook(project, "pre-commit", noting("hook"))
    hook(project, "post-checkout", noting("checkout"))
    project.agent.play([shell(noting("agent")), FIX])
    goal = f"Fix add()\ncheck: {noting('check')}; {CHECK}"
    assert project.shell("run", goal, "--commit", *flags).code == 0
    await eventually((project.root / "ended").exists)

    seen = {file.stem: file.read_text() for file in project.root.glob("*.env")}
    assert seen.keys() >= {"agent", "check", "hook", "notify", "setup"}
    assert ("--worktree" in flags) == ("checkout" in seen)
    assert [child for child, env in seen.items() if KEY in env or USUAL_KEY not in env] == []
    assert project.judge.requests[0].headers["authorization"] == f"Bearer {KEY}"


def test_a_usual_variable_stays_when_the_judge_names_it_and_is_not_committed(project):
    project.env["OPENAI_API_KEY"] = USUAL_KEY
    judge = {"provider": "custom", "model": "judge", "base_url": project.model.url}
    project.configure(judge={**judge, "api_key_env": "OPENAI_API_KEY"})
    ready_to_commit(project)
    project.agent.play([shell("env > debug.log"), FIX])
    run = project.shell("run", "Fix add()", "--check", CHECK, "--commit", "--json")
    assert USUAL_KEY in project.read("debug.log")
    assert [files for _, files in history(project.folder)] == [["calc.py"]]
    assert "Left uncommitted, because it holds an API key: debug.log." in run.status["warnings"]
    assert not any(USUAL_KEY in text for text in (run.out, *(each.text for each in project.judge.requests)))


def test_a_key_that_was_committed_before_holds_no_work_back(project):
    project.write("calc.py", f"# {KEY}\n{project.read('calc.py')}")
    ready_to_commit(project)
    project.agent.play([write("calc.py", f"# {KEY}\n{FIXED}"), write("copy.txt", KEY)])
    assert project.shell("run", "Fix add()", "--check", CHECK, "--commit").code == 0
    assert [files for _, files in history(project.folder)] == [["calc.py"]]
