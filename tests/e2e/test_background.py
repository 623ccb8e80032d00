"""Three goals at once with real opencode on the scripted model, each detached and in a worktree."""

import json
import subprocess

import pytest

from goalward.processes.tree import end_processes, marked
from tests.e2e.real_agents import OPENCODE
from tests.support.project import CHECK, FIXED, Project
from tests.support.scripted_model import Held
from tests.support.waiting import until
from tests.support.workspaces import git

pytestmark = pytest.mark.timeout(900)
install = OPENCODE.install

SWAPPED = "def add(a, b):\n    return b + a\n"
RESOLVED = f"{FIXED}\n\nplus = add\n"


@pytest.fixture
def project(tmp_path, model):
    project = Project(tmp_path, model)
    project.configure(agent={"command": "opencode", "approve": "all"})
    ours = {name: project.env[name] for name in ("GOALWARD_HOME", "TEST_JUDGE_KEY")}
    project.env = OPENCODE.environment(tmp_path / "user", model) | ours | {"OWNERS_OF": str(tmp_path)}
    project.commit_all()
    project.git("config", "user.name", "Test")
    project.git("config", "user.email", "test@example.invalid")
    yield project
    end_processes(marked(str(tmp_path), "OWNERS_OF"))
    project.close()


def test_three_goals_run_at_once_and_are_merged_one_with_a_conflict(project, model):
    told = project.root / "told.jsonl"
    with project.home.config_file.open("a") as config:
        config.write(f"notify: cat >> {told}\n")
    goals = {
        "Fix the sum": (CHECK, OPENCODE.write("calc.py", FIXED)),
        "Write the readme": ("test -f README.md", OPENCODE.write("README.md", "Adds.\n")),
        "Swap the operands": (CHECK, OPENCODE.write("calc.py", SWAPPED)),
    }
    held = {objective: Held("Done.") for objective in goals}

    def step(request):
        (objective,) = (each for each in goals if each in request.last("user"))
        return held[objective] if request.messages[-1][0] == "tool" else goals[objective][1]

    model.agent.play(step)
    ids = [
        project.shell("run", objective, "--check", check, "--worktree", "--detach", "--json").status["id"]
        for objective, (check, _) in goals.items()
    ]
    until(lambda: all(each.reached for each in held.values()), "all three to be in a turn")
    listed = project.shell("list", "--json").records[:-1]
    assert [(row["id"], row["status"]) for row in listed] == [(each, "active") for each in ids]
    project.write("NOTES.md", "Mine.\n")
    project.git("add", "NOTES.md")
    project.git("commit", "-qm", "Keep working")
    project.write("NOTES.md", "Mine, and not committed.\n")
    for each in held.values():
        each.release()
    assert [project.shell("attach", each).code for each in ids] == [0, 0, 0]
    until(lambda: not marked(str(project.root), "OWNERS_OF"), "the owners and their agents to end")
    notified = [json.loads(line) for line in told.read_text().splitlines()]
    assert sorted((each["id"], each["status"]) for each in notified) == sorted((each, "done") for each in ids)
    assert git(project.folder, "status", "--short").split() == ["M", "NOTES.md"]

    assert [project.shell("merge", each).code for each in ids[:2]] == [0, 0]
    head = git(project.folder, "rev-parse", "HEAD")
    conflict = project.shell("merge", ids[2])
    assert conflict.code == 2 and "conflicts with main in calc.py" in conflict.err
    assert (git(project.folder, "rev-parse", "HEAD"), project.read("calc.py")) == (head, FIXED)

    # The refusal's own advice, as a user would paste it.
    resolving = OPENCODE.write("calc.py", RESOLVED), OPENCODE.shell("git commit -qam Resolve")
    model.agent.play(OPENCODE.shell("git merge main"), *resolving, "Resolved.")
    advice = conflict.err.partition("To have the agent do it: ")[2].splitlines()[0]
    subprocess.run(advice, shell=True, cwd=project.folder, env=project.env, check=True)
    assert [project.shell(name, ids[2]).code for name in ("attach", "merge")] == [0, 0]
    merged = [project.read(name) for name in ("calc.py", "README.md", "NOTES.md")]
    assert merged == [RESOLVED, "Adds.\n", "Mine, and not committed.\n"]
    for each in ids:
        project.shell("clear", "--remove-worktree", "--goal", each)
    assert git(project.folder, "branch") == "* main"
    assert project.shell("list").out == "No goal is unfinished.\n"
