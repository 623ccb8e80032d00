"""`--commit`: one commit for work that is done, with nothing of the user's in it."""

import pytest

from goalward.commands.request import RunOptions
from goalward.goal.errors import GoalwardError
from tests.support import scripted_agent as do
from tests.support.plans import giving_up, history, making, plan_of, ready_to_commit, run_plan, start_plan
from tests.support.project import BROKEN, CHECK, FIXED
from tests.support.waiting import eventually
from tests.support.workspaces import git

GOAL = f"Fix add()\ncheck: {CHECK}"
COMMIT = RunOptions(commit=True)
FIX = do.write("calc.py", FIXED)


def hook(project, name, script):
    project.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def changes(project):
    return sorted(line.strip() for line in git(project.folder, "status", "--porcelain=v2").splitlines())


async def test_each_done_task_is_one_commit_with_its_tick(project, loop):
    project.write("PLAN.md", plan_of("a", "b", "c"))
    ready_to_commit(project)
    project.write("PLAN.md", plan_of("a", "b", "c") + "\nAn uncommitted note.\n")
    project.agent.play(
        making("a"), giving_up(do.write("half.txt", "x")), [*making("c"), do.delete("calc.py")]
    )
    status = await run_plan(loop, commit=True)
    assert history(project.folder) == [
        ("Write a.txt", ["PLAN.md", "a.txt"]),
        ("Write c.txt", ["PLAN.md", "c.txt", "calc.py"]),
    ]
    assert status["commits"] == git(project.folder, "rev-list", "--reverse", "-2", "HEAD").split()
    assert (
        git(project.folder, "show", "HEAD~:PLAN.md")
        == plan_of("a", "b", "c").replace("[ ]", "[x]", 1).strip()
    )
    assert git(project.folder, "status", "--short") == "M PLAN.md"
    assert git(project.folder, "diff", "--shortstat") == "1 file changed, 2 insertions(+)"


async def test_the_users_staged_and_unstaged_work_stays_as_it_was(project, loop):
    lines = "".join(f"# line {number}\n" for number in range(9))
    project.write("calc.py", lines + BROKEN)
    project.write("notes.txt", "old\n")
    ready_to_commit(project)
    project.write("staged.txt", "mine\n")
    project.write("calc.py", lines.replace("line 0", "staged") + BROKEN)
    project.git("add", "-A")
    mine = lines.replace("line 0", "staged").replace("line 4", "unstaged")
    project.write("calc.py", mine + BROKEN)
    project.write("untracked.txt", "mine\n")
    project.agent.play(
        [do.write("calc.py", mine + FIXED), do.shell(f"cat notes.txt && {CHECK} -v"), do.hold()]
    )
    await loop.do("set", f"{GOAL}\ncheck: touch by-product", options=COMMIT)
    await eventually(project.agent.holding, "the turn")
    project.write("notes.txt", "typed meanwhile\n")
    project.agent.release()
    assert (await loop.stopped())["status"] == "done"
    assert history(project.folder) == [("Fix add()", ["calc.py"])]
    assert git(project.folder, "show", "HEAD:calc.py") == (lines + FIXED).strip()
    assert git(project.folder, "show", ":calc.py") == (lines.replace("line 0", "staged") + FIXED).strip()
    assert git(project.folder, "diff", "--cached", "--name-only").split() == ["calc.py", "staged.txt"]
    assert (project.read("calc.py"), project.read("notes.txt")) == (mine + FIXED, "typed meanwhile\n")


async def test_what_a_command_of_the_agents_writes_is_committed(project, loop):
    ready_to_commit(project)
    project.agent.play([FIX, do.shell("mkdir out && seq 3 | split -l 2 - out/part-")])
    await loop.run(GOAL, options=COMMIT)
    assert history(project.folder) == [("Fix add()", ["calc.py", "out/part-aa", "out/part-ab"])]


async def test_a_file_that_cannot_be_parted_from_the_users_lines_is_left_out_and_named(project, loop):
    ready_to_commit(project)
    project.write("draft.py", "mine\n")
    project.agent.play([FIX, do.write("draft.py", "mine\nthe agent's\n")])
    status = await loop.run(GOAL, options=COMMIT)
    assert history(project.folder) == [("Fix add()", ["calc.py"])]
    assert any("Left uncommitted" in text and "draft.py" in text for text in status["warnings"])


async def test_a_hooks_refusal_goes_back_to_the_agent(project, loop):
    ready_to_commit(project)
    hook(project, "pre-commit", "! git diff --cached | grep -q TODO || { echo 'No TODO, please'; exit 1; }")
    hook(project, "commit-msg", "grep -q '^fix: ' \"$1\" || { echo 'Start with fix:'; exit 1; }")
    project.agent.play(do.write("calc.py", FIXED + "# TODO\n"), FIX, "Commit message: `fix: add`")
    assert (await loop.run(GOAL, options=COMMIT))["status"] == "done"
    assert "No TODO, please" in project.agent.prompts[1] and "Start with fix:" in project.agent.prompts[2]
    assert history(project.folder) == [("fix: add", ["calc.py"])] and not changes(project)
    assert [turn.outcome for turn in loop.turns] == ["continue", "continue", "done"]


async def test_a_hook_that_always_refuses_never_lets_the_goal_be_done(project, loop):
    ready_to_commit(project)
    hook(project, "pre-commit", "echo Never; exit 1")
    project.agent.play(FIX, "I see nothing to mend.")
    status = await loop.run(GOAL, options=COMMIT)
    assert (status["cause"], history(project.folder)) == ("stalled", []) and "Never" in status["reason"]


@pytest.mark.parametrize("then", ["exit 1", "git add -A"])
async def test_what_a_hook_rewrites_is_assessed_again_and_committed(project, loop, then):
    ready_to_commit(project)
    project.write("mine.txt", "mine\n")
    hook(project, "pre-commit", f"grep -q tidy calc.py || {{ echo '# tidy' >> calc.py; {then}; }}")
    project.agent.play(FIX)
    assert (await loop.run(GOAL, options=COMMIT))["status"] == "done" and len(project.agent.prompts) == 1
    assert history(project.folder) == [("Fix add()", ["calc.py"])]
    assert git(project.folder, "show", "HEAD:calc.py").endswith("# tidy") and changes(project) == [
        "? mine.txt"
    ]


async def test_a_hook_that_breaks_the_work_gets_no_commit(project, loop):
    ready_to_commit(project)
    hook(project, "pre-commit", "git checkout -q HEAD -- calc.py; echo '# x' >> calc.py; git add calc.py")
    project.agent.play(FIX, "It was fixed.")
    assert (await loop.run(GOAL, options=COMMIT))["status"] == "paused" and history(project.folder) == []


async def test_a_hook_cannot_stage_the_users_work_into_the_commit(project, loop):
    ready_to_commit(project)
    project.write("mine.txt", "mine\n")
    hook(project, "pre-commit", "git add -A")
    project.agent.play(FIX)
    await loop.run(GOAL, options=COMMIT)
    assert history(project.folder) == [("Fix add()", ["calc.py"])] and changes(project) == ["? mine.txt"]


async def test_the_agents_own_commit_stays_and_the_tick_follows_it(project, loop):
    project.write("PLAN.md", plan_of("a"))
    ready_to_commit(project)
    project.agent.play([*making("a"), do.shell("git add a.txt && git commit -qm Mine")])
    assert (await run_plan(loop, commit=True))["status"] == "done"
    assert history(project.folder) == [("Mine", ["a.txt"]), ("Write a.txt", ["PLAN.md"])] and not changes(
        project
    )


async def test_a_commit_of_the_users_in_mid_task_stays_theirs(project, loop):
    project.write("PLAN.md", plan_of("a"))
    ready_to_commit(project)
    project.agent.play([*making("a"), do.hold()])
    await start_plan(loop, commit=True)
    await eventually(project.agent.holding, "the turn")
    project.write("mine.txt", "mine\n")
    project.git("add", "mine.txt")
    project.git("commit", "-qm", "Mine")
    project.agent.release()
    status = await loop.stopped()
    assert history(project.folder) == [("Mine", ["mine.txt"]), ("Write a.txt", ["PLAN.md", "a.txt"])]
    assert not changes(project) and not status["warnings"]


async def test_a_commit_that_git_cannot_make_is_tried_again_without_a_turn(project, loop):
    with pytest.raises(GoalwardError, match="needs a git repository"):
        await loop.do("set", GOAL, options=COMMIT)
    ready_to_commit(project)
    project.git("config", "commit.gpgsign", "true")
    project.git("config", "gpg.program", "false")
    project.agent.play(FIX)
    assert "`git commit` failed" in (await loop.run(GOAL, options=COMMIT))["reason"]
    project.git("config", "commit.gpgsign", "false")
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done" and len(project.agent.prompts) == 1
    assert history(project.folder) == [("Fix add()", ["calc.py"])]


async def test_a_first_commit_and_a_goal_in_a_subfolder(project, loop):
    git(project.root, "init", "-q", "--template=")
    project.git("config", "user.name", "Test")
    project.git("config", "user.email", "test@example.invalid")
    project.agent.play(making("a"))
    assert (await loop.run("Write `a.txt`; $(touch x)", options=COMMIT))["status"] == "done"
    assert git(project.root, "ls-tree", "-r", "--name-only", "HEAD") == "project/a.txt"
    assert git(project.root, "log", "--format=%s") == "Write `a.txt`; $(touch x)"
