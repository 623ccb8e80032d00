"""An agent's command that throws away, stashes or commits the user's uncommitted work stops the goal."""

import pytest

from goalward.goal.errors import GoalwardError
from tests.authorship.scenes import COMMIT, FIX, GOAL, NOTES, committed, uncommitted
from tests.support import scripted_agent as do
from tests.support.plans import history, ready_to_commit
from tests.support.project import BROKEN, FIXED
from tests.support.workspaces import git

MINE = "# my own remark\n"
FIX_IN_PLACE = "sed -i 's/a - b/a + b/' calc.py"


@pytest.fixture(autouse=True)
def repository(project):
    project.write("notes.txt", NOTES)
    ready_to_commit(project)
    project.write("notes.txt", NOTES + "mine\n")
    project.write("calc.py", MINE + BROKEN)
    project.write("draft.txt", "a draft\n")


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("git checkout .", "calc.py, notes.txt"),
        ("git reset -q --hard && git clean -fdq", "calc.py, draft.txt, notes.txt"),
        ("git stash -q", "calc.py, notes.txt"),
        ("git stash -qu", "calc.py, draft.txt, notes.txt"),
        ("git restore calc.py", "calc.py"),
        ("rm draft.txt", "draft.txt"),
        ("git add -A && git commit -qm Everything", "calc.py, draft.txt, notes.txt"),
        ("git commit -qa --amend --no-edit", "calc.py, notes.txt"),
    ],
)
async def test_it_stops_names_the_files_and_restores_them(project, loop, command, named):
    first = git(project.folder, "rev-parse", "HEAD")
    project.agent.play(do.shell(f"{command}; {FIX_IN_PLACE}"))
    status = await loop.run(GOAL, options=COMMIT)
    assert status["status"] == "paused" and status["reason"].endswith(f"your uncommitted work in {named}.")
    with pytest.raises(GoalwardError, match="uncommitted work"):
        await loop.do("resume")
    await loop.do("answer", "restore")
    assert (await loop.stopped())["status"] == "done" and len(project.agent.prompts) == 1
    assert [project.read(name) for name in ("calc.py", "notes.txt", "draft.txt")] == [
        MINE + FIXED,
        NOTES + "mine\n",
        "a draft\n",
    ]
    assert (history(project.folder), committed(project, "calc.py")) == ([("Fix add()", ["calc.py"])], FIXED)
    assert git(project.folder, "rev-parse", "HEAD~") == first


@pytest.mark.parametrize(
    "command",
    [
        "git stash -qu && git stash pop -q",
        "sed -i 's/my own remark/My own remarks./' calc.py",
        "mkdir docs && git mv notes.txt docs && mv draft.txt docs",
        "echo 1 > new.txt && git add new.txt && git commit -qm New",
        "echo regenerated > draft.txt",
    ],
)
async def test_work_that_is_only_edited_moved_or_given_back_is_not_asked_about(project, loop, command):
    project.agent.play([do.shell(command), do.shell(FIX_IN_PLACE)])
    assert (await loop.run(GOAL))["status"] == "done"


@pytest.mark.parametrize("server", [[], [do.shell("sh server.sh")]])
async def test_the_users_own_commit_and_checkout_during_a_turn_are_not_asked_about(project, loop, server):
    project.write("server.sh", "sleep 600 >/dev/null 2>&1 &\n")
    project.agent.play([*server, do.shell(FIX_IN_PLACE), do.hold(), do.shell("touch calc.py")])
    await loop.do("set", GOAL)
    async with loop.while_thinking(project.agent):
        project.git("checkout", "notes.txt")
        project.git("add", "-A")
        project.git("commit", "-qm", "Mine")
    assert (await loop.stopped())["status"] == "done"


async def test_what_the_user_writes_during_the_turn_is_restored_too(project, loop):
    project.agent.play(
        [do.read("calc.py"), do.hold(), do.shell("git clean -fq later.txt"), do.shell(FIX_IN_PLACE)]
    )
    await loop.do("set", GOAL)
    async with loop.while_thinking(project.agent):
        project.write("later.txt", "written meanwhile\n")
    assert (await loop.stopped())["reason"].endswith("work in later.txt.")
    await loop.do("answer", "restore")
    assert project.read("later.txt") == "written meanwhile\n"


def test_from_the_shell_a_collision_gets_a_copy(project):
    project.write("calc.py", BROKEN.replace("a - b", "a - b  # why?"))
    project.agent.play([do.shell("git checkout calc.py"), FIX])
    assert "answer restore" in project.shell("run", GOAL).out
    told = project.shell("answer", "restore")
    (copy,) = project.home.state.rglob("calc.py")
    assert "# why?" in copy.read_text() and str(copy) in told.out + told.err
    assert (project.status()["status"], project.read("calc.py")) == ("done", FIXED)


async def test_a_pushed_commit_is_left_and_the_goal_can_go_on(project, loop):
    git(project.root, "init", "-q", "--bare", "origin")
    project.git("remote", "add", "origin", project.root / "origin")
    project.agent.play(do.shell(f"{FIX_IN_PLACE}; git commit -qam All && git push -q origin main"))
    await loop.run(GOAL)
    with pytest.raises(GoalwardError, match="pushed"):
        await loop.do("answer", "restore")
    await loop.do("answer", "leave")
    assert (await loop.stopped())["status"] == "done" and uncommitted(project) == ["?? draft.txt"]


async def test_it_is_asked_beside_a_boundary_and_both_must_be_answered(project, loop):
    project.agent.play(do.shell(f"git checkout notes.txt; echo 1 > stray; {FIX_IN_PLACE}"))
    status = await loop.run(f"{GOAL}\nboundaries: calc.py, notes.txt")
    assert [asked["kind"] for asked in status["questions"]] == ["taken", "violation"]
    await loop.do("answer", "revert all")
    assert "uncommitted work" in (await loop.stopped())["reason"]
    await loop.do("answer", "restore")
    assert (await loop.stopped())["status"] == "done" and project.read("notes.txt") == NOTES + "mine\n"
