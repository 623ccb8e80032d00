"""What changes while a check or a hook runs is the agent's only if it happens again in a copy."""

import pytest

from goalward.goal.errors import GoalwardError
from tests.authorship.scenes import (
    COMMIT,
    FIX,
    GATE,
    GOAL,
    NOTES,
    at_the_gate,
    close_gate,
    committed,
    hook,
    uncommitted,
    warned,
)
from tests.support import scripted_agent as do
from tests.support.plans import giving_up, history, ready_to_commit, run_plan
from tests.support.project import CHECK
from tests.support.waiting import eventually

LOCK = "sort deps.txt > Cargo.lock"
ADD = do.write("deps.txt", "serde\nrand\n")


@pytest.fixture(autouse=True)
def repository(project):
    project.write("notes.txt", NOTES)
    project.write("deps.txt", "serde\n")
    project.write("Cargo.lock", "serde\n")
    project.write("PLAN.md", f"- [ ] Add rand\n  check: {LOCK} && grep -q fast Cargo.lock\n")
    ready_to_commit(project)


async def gated_check(project, loop, text, **details):
    """The check that follows the first turn waits at the gate."""
    project.agent.play([FIX, ADD, do.hold()])
    await loop.do("set", text, **details)
    await eventually(project.agent.holding, "the turn")
    close_gate(project)
    project.agent.release()


async def test_a_lock_file_and_generated_code_are_committed_but_no_report(project, loop):
    project.agent.play([FIX, ADD])
    writes = (
        f"{LOCK}; grep -q rand deps.txt && echo 'RAND = 1' > gen.py; cp deps.txt report.txt; echo 1 > old.py"
    )
    assert (await loop.run(f"{GOAL}\ncheck: {writes}", options=COMMIT))["status"] == "done"
    assert history(project.folder) == [("Fix add()", ["Cargo.lock", "calc.py", "deps.txt", "gen.py"])]
    assert uncommitted(project) == ["?? old.py", "?? report.txt"] and not project.agent.claim_prompts


async def test_a_lock_file_that_the_agent_does_not_know_of_is_committed_if_the_check_writes_it(project, loop):
    project.write("check.sh", LOCK)
    project.agent.play([FIX, ADD, do.shell("sh check.sh")])
    project.agent.claim("None.")
    await loop.run(f"{GOAL}\ncheck: sh check.sh", options=COMMIT)
    assert committed(project, "Cargo.lock") == "rand\nserde\n"


def test_what_a_check_generates_in_a_worktree_is_merged_but_its_report_is_not(project):
    project.agent.play([FIX, ADD])
    writes = "grep -q rand deps.txt && sort deps.txt | tee yarn.lock > report.txt; true"
    assert project.shell("run", f"{GOAL}\ncheck: {writes}", "--worktree").code == 0
    assert project.shell("merge").code == 0
    assert committed(project, "yarn.lock") == "rand\nserde\n" and not (project.folder / "report.txt").exists()


async def test_setting_a_task_aside_undoes_what_its_check_generated(project, loop):
    project.agent.play(ADD, giving_up())
    await run_plan(loop)
    assert uncommitted(project) == []


async def test_what_the_user_does_during_a_check_is_neither_committed_nor_rolled_back(project, loop):
    await gated_check(
        project, loop, f"Fix add()\ncheck: {GATE}; {LOCK}; echo $$ > run.log; {CHECK}", options=COMMIT
    )
    async with at_the_gate(project):
        project.write("notes.txt", NOTES + "mine\n")
        project.write("private.py", "salary = 1\n")
        project.write("calc.py", project.read("calc.py") + "# mine\n")
    status = await loop.stopped()
    assert history(project.folder) == [("Fix add()", ["Cargo.lock", "calc.py", "deps.txt"])]
    assert "mine" not in committed(project, "calc.py") and warned(status, "notes.txt", "private.py")
    await loop.do("rollback")
    assert (project.read("notes.txt"), project.read("private.py")) == (NOTES + "mine\n", "salary = 1\n")
    assert project.read("calc.py").endswith("a - b\n# mine\n")
    assert project.read("Cargo.lock") == "serde\n" and not (project.folder / "run.log").exists()


@pytest.mark.parametrize(
    ("script", "file"),
    [
        (f"{LOCK}; git add Cargo.lock", "Cargo.lock"),
        (
            f"git diff --cached --name-only | grep -q deps.txt && {LOCK} && git add Cargo.lock; true",
            "Cargo.lock",
        ),
        (f"sort deps.txt | cmp -s - Cargo.lock || {{ {LOCK}; exit 1; }}", "Cargo.lock"),
        ("sort deps.txt > schema.json; git add schema.json; echo ran >> hook.log", "schema.json"),
        (f"test -d ../agent || exit 1; {LOCK}; git add Cargo.lock", "Cargo.lock"),
    ],
)
async def test_what_a_hook_regenerates_is_committed(project, loop, script, file):
    hook(project, script)
    project.agent.play([FIX, ADD])
    assert (await loop.run(GOAL, options=COMMIT))["status"] == "done" and len(project.agent.prompts) == 1
    assert history(project.folder) == [("Fix add()", sorted([file, "calc.py", "deps.txt"]))]
    assert committed(project, file) == "rand\nserde\n"


async def test_a_hook_that_stages_everything_does_not_commit_what_the_user_saves_meanwhile(project, loop):
    hook(project, f"{GATE}; {LOCK}; git add -A")
    close_gate(project)
    project.agent.play([FIX, ADD])
    await loop.do("set", GOAL, options=COMMIT)
    async with at_the_gate(project):
        project.write("notes.txt", NOTES + "mine\n")
        project.write("private.py", "salary = 1\n")
    await loop.stopped()
    assert history(project.folder) == [("Fix add()", ["Cargo.lock", "calc.py", "deps.txt"])]
    assert uncommitted(project) == ["?? private.py", "M notes.txt"]


@pytest.mark.parametrize("writes", [LOCK, "echo again >> Cargo.lock", "date +%N > Cargo.lock"])
@pytest.mark.parametrize("choice", ["allow", "revert", "mine"])
async def test_a_check_that_rewrites_a_protected_file_is_asked_about(project, loop, writes, choice):
    project.agent.play([FIX, ADD])
    status = await loop.run(f"{GOAL}\ncheck: {writes}\nboundaries: !Cargo.lock")
    assert (status["cause"], status["reason"]) == (
        "boundary",
        "Files changed outside the boundaries: Cargo.lock.",
    )
    with pytest.raises(GoalwardError, match="boundaries"):
        await loop.do("resume")
    await loop.do("answer", choice)
    assert (await loop.stopped())["status"] == "done"
    assert (project.read("Cargo.lock") == "serde\n") == (choice == "revert")


async def test_a_checks_write_that_raises_no_event_still_voids_its_pass(project, loop):
    """Linux does not report a write through a hard link to the folder that has the file."""
    project.write("deps/pins.txt", "serde\n")
    link = project.folder.parent / "link"
    link.hardlink_to(project.folder / "deps/pins.txt")
    project.agent.play(["Looking."], [FIX])
    check = f"{CHECK} && grep -q serde deps/pins.txt && echo other > {link.as_posix()}"
    status = await loop.run(f"Fix add()\ncheck: {check}\n--max-turns 2")
    assert project.read("deps/pins.txt") == "other\n"
    assert (status["status"], status["cause"]) == ("paused", "turns")


async def test_the_users_edit_to_a_protected_file_during_a_check_is_not_asked_about(project, loop):
    await gated_check(project, loop, f"Fix add()\ncheck: {GATE}; {CHECK}\nboundaries: !notes.txt")
    async with at_the_gate(project):
        project.write("notes.txt", NOTES + "mine\n")
    assert (await loop.stopped())["status"] == "done"
