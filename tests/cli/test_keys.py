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


@pytest.mark.parametrize("goal", [(), ("Fix add()",)])
@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_verify_prints_no_key(project, goal, flags):
    project.env["OPENAI_API_KEY"] = USUAL_KEY
    project.commit_all()
    project.write("leak.txt", f"{KEY}\n")
    run = project.shell(
        "verify", *goal, *flags, "--base", "HEAD", "--check", "cat leak.txt; env | grep _KEY=; false"
    )
    assert run.code == 1
    assert "OPENAI_API_KEY=[redacted]" in run.out
    assert not any(text in run.out + run.err for text in (KEY, USUAL_KEY, "TEST_JUDGE_KEY"))


def test_a_refusal_that_quotes_a_hook_prints_no_key(project):
    project.env["OPENAI_API_KEY"] = USUAL_KEY
    ready_to_commit(project)
    project.agent.play(FIX)
    assert project.shell("run", "Fix add()", "--check", CHECK, "--worktree").code == 0
    hook(project, "pre-commit", "echo It is $OPENAI_API_KEY; false")
    assert "It is [redacted]" in project.shell("merge").err


def test_a_worktrees_commit_leaves_a_key_out_and_names_its_file(project):
    project.env["OPENAI_API_KEY"] = USUAL_KEY
    ready_to_commit(project)
    project.agent.play([shell("env > debug.log"), FIX])
    assert project.shell("run", "Fix add()", "--check", CHECK, "--worktree").code == 0
    assert "debug.log" in project.shell("merge").out
    assert [files for _, files in history(project.folder)] == [["calc.py"]]


def test_a_key_that_was_committed_before_holds_no_work_back(project):
    project.write("calc.py", f"# {KEY}\n{project.read('calc.py')}")
    ready_to_commit(project)
    project.agent.play([write("calc.py", f"# {KEY}\n{FIXED}"), write("copy.txt", KEY)])
    assert project.shell("run", "Fix add()", "--check", CHECK, "--commit").code == 0
    assert [files for _, files in history(project.folder)] == [["calc.py"]]
