"""The owner of a plan whose tasks run at once is killed at seeded random moments."""

import random

import pytest

from goalward.ownership.locks import FolderLock
from goalward.processes.tree import MARKER
from tests.soak.doomed_owner import Command
from tests.soak.seeds import seeds
from tests.support import scripted_agent as do
from tests.support.plans import giving_up, history, left_over, plan_of, ready_to_commit, statuses, ticks
from tests.support.processes import running, with_marker
from tests.support.project import Project
from tests.support.waiting import until
from tests.support.workspaces import git

PLAN = ["run", "--plan", "PLAN.md", "--jobs", "4"]
NEVER = -1


def adding_a_line(name):
    """Any turn may be cut short and given again, so each does the whole task, and resolves any conflict."""
    lines = f"{{ grep -x '[a-z]' shared.txt; echo {name}; }} | sort -u"
    return [[do.shell(f'all=$({lines}); echo "$all" > shared.txt; echo {name} > {name}.txt'), "Done."]]


def new_project(root):
    project = Project(root)
    project.configure(stall_turns=100)
    project.write("PLAN.md", plan_of(*"abcd"))
    project.write("shared.txt", "")
    ready_to_commit(project)
    scripts = {
        "a": adding_a_line("a"),
        "b": adding_a_line("b"),
        "c": [giving_up(do.write("half.txt", "half\n"))],
        "d": [[do.background("sleep 600"), do.write("d.txt", "d\n"), "Done."]],
    }
    project.agent.play_by_goal({f"Write {name}.txt": steps for name, steps in scripts.items()})
    return project


@pytest.fixture(scope="module")
def moments(tmp_path_factory):
    """How many there are in a run that nobody kills."""
    project = new_project(tmp_path_factory.mktemp("whole"))
    code, lines = Command(project, PLAN, NEVER).finish()
    assert code == 4 and any("conflicts with work" in prompt for prompt in project.agent.prompts)
    return int(lines[-1])


def killed_mid_plan(tmp_path, moments, seed):
    """Some moments come before or after the plan: draw again."""
    pick = random.Random(seed)
    for attempt in range(20):
        project = new_project(tmp_path / str(attempt))
        Command(project, PLAN, int(pick.random() * moments)).finish()
        until(FolderLock(project.home.state, project.folder).is_free, "the lock to be dropped")
        if Command(project, ["status"]).finish()[1][-2]["cause"] == "interrupted":
            return project
    raise AssertionError("no kill landed while the plan ran")


@pytest.mark.parametrize("seed", seeds("GOALWARD_JOB_KILLS", 12))
def test_one_resume_ends_the_plan_and_leaves_nothing_behind(tmp_path, moments, seed):
    project = killed_mid_plan(tmp_path, moments, seed)
    code, lines = Command(project, ["resume"]).finish()
    status = lines[-2]
    assert (code, statuses(status)) == (4, ["done", "done", "blocked", "done"]), status["reason"]
    commits = dict(history(project.folder))
    assert len(history(project.folder)) == len(status["commits"]) == 3
    assert commits == {f"Write {n}.txt": ["PLAN.md", f"{n}.txt", *["shared.txt"] * (n != "d")] for n in "abd"}
    assert (project.read("shared.txt"), ticks(project)) == ("a\nb\n", [True, True, False, True])
    assert git(project.folder, "status", "--short") == "" and not left_over(project)
    assert not any(map(running, project.agent.pids + project.agent.background_pids))
    assert not with_marker(MARKER, status["id"])
    Command(project, ["rollback", "0", "--yes"]).finish()
    assert [file.name for file in project.folder.glob("*.txt")] == ["shared.txt"]
    assert (project.read("shared.txt"), ticks(project)) == ("", [False] * 4)
