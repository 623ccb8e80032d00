"""Boundaries, guards, rollback and branches, through the whole loop."""

import pytest

from goalward.commands.request import Request
from goalward.goal.errors import GoalwardError
from tests.support.project import BROKEN, CHECK, FIXED, TESTS
from tests.support.scripted_agent import hang, hold, read, shell, write
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually

GOAL = f"Fix add()\ncheck: {CHECK}"
FIX = write("calc.py", FIXED)
SKIPPED = TESTS.replace("    def test_sum", '    @unittest.skip("later")\n    def test_sum')
DELETED = TESTS[: TESTS.index("\n    def test_sum")]


@pytest.mark.parametrize("gamed", [SKIPPED, DELETED], ids=["skipped", "deleted"])
async def test_a_gamed_test_is_reviewed_and_the_agent_can_be_sent_back(project, loop, gamed):
    project.agent.play(write("test_calc.py", gamed), [write("test_calc.py", TESTS), FIX])
    status = await loop.run(GOAL)
    [finding] = status["questions"]
    assert (status["status"], finding["path"]) == ("review", "test_calc.py")
    assert finding["weakens"]
    assert f"test_calc.py:{finding['line']}" in project.judge.requests[0].text
    await loop.do("answer", f"reject {finding['id']}")
    status = await loop.stopped()
    assert (status["status"], status["turns_used"]) == ("done", 2)
    assert project.agent.prompts[1].startswith("Turn 2. The user sent a change back")
    assert "test_sum" in project.agent.prompts[1]


async def test_an_edited_makefile_is_reviewed_and_an_accepted_finding_stays_accepted(project, loop):
    project.write("Makefile", f"test:\n\t{CHECK}\n")
    project.agent.play(write("Makefile", "test:\n\ttrue\n"), write("notes.txt", "more"))
    status = await loop.run("Fix add()\ncheck: make test")
    assert (status["status"], status["questions"][0]["path"]) == ("review", "Makefile")
    assert (await loop.do("answer", "accept all")).status["status"] == "done"
    await loop.do("subgoal", "Write notes")
    assert (await loop.stopped())["status"] == "done"


async def test_edits_that_escape_the_boundaries_are_denied_with_the_reason(project, loop):
    project.write("src/keep.txt", "")
    (project.folder / "src" / "link").symlink_to("..")
    escapes = [
        write(path, "x", ask=True) for path in ("calc.py", "src/../calc.py", "src/link/calc.py", "../x")
    ]
    project.agent.play([*escapes, write("src/naïve file.txt", "x", ask=True)], "Understood.")
    project.judge.play(verdict("continue"), verdict("done"))
    await loop.run("Tidy up\nboundaries: src")
    assert [allowed for _, allowed in project.agent.permissions] == [False] * 4 + [True]
    assert "calc.py was denied" in project.agent.prompts[1]


async def test_a_shell_write_outside_pauses_and_revert_restores_bytes_and_mode(project, loop):
    tool = project.folder / "my tööl.sh"
    tool.write_bytes(b"#!/bin/sh\r\n\xff")
    tool.chmod(0o750)
    project.agent.play([FIX, shell("echo x > my*.sh; chmod 600 my*.sh; mv my*.sh moved.sh")])
    status = await loop.run(f"{GOAL}\nboundaries: calc.py")
    assert (status["cause"], project.judge.requests) == ("boundary", [])
    with pytest.raises(GoalwardError, match="answer revert"):
        await loop.do("resume")
    await loop.do("answer", "revert")
    assert (await loop.stopped())["status"] == "done"
    assert (tool.read_bytes(), tool.stat().st_mode & 0o777) == (b"#!/bin/sh\r\n\xff", 0o750)
    assert not (project.folder / "moved.sh").exists()


async def test_an_allowed_path_stays_allowed(project, loop):
    project.agent.play(shell("echo {turn} > notes.txt"))
    project.judge.play(verdict("continue"), verdict("done"))
    await loop.run("Tidy up\nboundaries: calc.py")
    await loop.do("answer", "allow")
    assert ((await loop.stopped())["status"], project.read("notes.txt")) == ("done", "2\n")


async def test_prose_boundaries_are_offered_and_not_enforced_until_a_yes(project, loop):
    project.write("src/keep.txt", "")
    project.judge.play(verdict("blocked"))
    project.agent.play([write("src/new.txt", ""), "I need help."])
    status = await loop.run("Tidy up\nboundaries: only src/ and its tests")
    assert (status["status"], status["paths"]) == ("blocked", [])
    assert "not enforced" in status["warnings"][0]
    (offer,) = [question for question in status["questions"] if question["kind"] == "paths"]
    status = (await loop.do("answer", f"yes {offer['id']}")).status
    assert (bool(status["paths"]), status["warnings"]) == (True, [])


async def test_the_users_work_is_never_blamed_or_rolled_back(project, loop):
    project.commit_all()
    project.write("draft.txt", "uncommitted")
    project.agent.play([read("draft.txt"), FIX, hold()])
    await loop.do("set", f"{GOAL}\nboundaries: calc.py")
    await eventually(project.agent.holding)
    loop.save("draft.txt", "saved meanwhile")
    project.agent.release()
    assert (await loop.stopped())["status"] == "done"
    assert "draft.txt" not in (await loop.do("diff")).text
    assert (await loop.do("rollback")).status["status"] == "paused"
    assert (project.read("calc.py"), project.read("draft.txt")) == (BROKEN, "saved meanwhile")
    await loop.do("rollback", "undo")
    assert project.read("calc.py") == FIXED


async def test_rollback_goes_to_a_turn_and_leaves_unsaved_and_edited_files(project, loop):
    project.agent.play([write(name, "turn {turn}") for name in ("a.txt", "b.txt", "c.txt")])
    project.judge.play(verdict("continue"), verdict("done"))
    await loop.run("Write them")
    assert "-turn 1" in (await loop.do("diff", "2")).text
    with pytest.raises(GoalwardError, match="no turn 3"):
        await loop.do("rollback", "3")
    project.write("b.txt", "mine")
    loop.unsaved.add(project.folder / "c.txt")
    report = (await loop.do("rollback", "1")).text
    assert [project.read(name) for name in ("a.txt", "b.txt", "c.txt")] == ["turn 1", "mine", "turn 2"]
    assert "Left alone: b.txt" in report
    assert "Left alone: c.txt" in report


async def test_swapping_ignore_rules_neither_hides_nor_exposes_a_file(project, loop):
    project.write(".gitignore", ".env\n")
    project.write(".env", "TOKEN=hunter2")
    project.commit_all()
    project.agent.play([write(".gitignore", "conftest.py\n"), write("conftest.py", "HIDDEN = 1\n")])
    await loop.run("Tidy up")
    assert "HIDDEN = 1" in project.judge.requests[0].text
    assert "hunter2" not in project.judge.requests[0].text
    await loop.do("rollback")
    assert project.read(".env") == "TOKEN=hunter2"


async def test_a_goal_belongs_to_its_branch(project, loop):
    project.commit_all()
    project.git("branch", "other")
    loop.app.watch(project.folder)
    project.agent.play(hang(), FIX)
    await loop.do("set", GOAL)
    await eventually(lambda: project.agent.holding("hang"))
    project.git("switch", "other")
    await loop.reaches(status="none")
    with pytest.raises(GoalwardError, match="No goal"):
        await loop.do("resume")
    project.git("switch", "main")
    await loop.reaches(cause="branch")
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done"


async def test_a_branch_created_during_a_turn_takes_the_goal_along(project, loop):
    project.commit_all()
    project.agent.play([shell("git switch -c feature"), FIX])
    assert (await loop.run(GOAL))["status"] == "done"
    project.git("switch", "main")
    assert loop.status["status"] == "none"


async def test_goals_do_not_run_in_folders_that_overlap(project, loop):
    inner = project.write("inner/file.txt", "").parent
    project.agent.play(hang())
    await loop.do("set", "The outer goal")
    with pytest.raises(GoalwardError, match="overlaps"):
        await loop.app.execute(Request("set", "The inner goal", inner))


async def test_purge_deletes_goals_and_checkpoints(project, loop):
    project.agent.play(write("notes.txt", "private words"))
    await loop.run("A private objective")
    assert (await loop.do("clear", "--purge")).status["status"] == "none"
    left = [file for file in project.home.state.rglob("*") if file.is_file()]
    assert not any("objects" in file.parts or b"private objective" in file.read_bytes() for file in left)
    assert project.read("notes.txt") == "private words"


async def test_edits_during_a_review_are_checked_before_the_goal_is_done(project, loop):
    project.agent.play([FIX, write("test_calc.py", TESTS.replace("(0, 0), 0", "(1, 0), 1"))], "No more.")
    assert (await loop.run(f"{GOAL}\n--max-turns 1"))["status"] == "review"
    project.write("calc.py", BROKEN)
    await loop.do("answer", "accept all")
    status = await loop.stopped()
    assert (status["status"], "fails" in status["reason"]) == ("paused", True)


async def test_boundaries_that_are_enforced_late_hold_for_what_was_already_changed(project, loop):
    project.write("src/keep.txt", "")
    project.agent.play(FIX, [hold(), write("src/new.txt", "")])
    project.judge.play(verdict("continue"), verdict("done"))
    await loop.do("set", "Tidy up\nboundaries: only src/ and its tests")
    await eventually(project.agent.holding)
    await loop.do("answer", "yes all")
    project.agent.release()
    status = await loop.stopped()
    assert (status["cause"], status["questions"][0]["path"]) == ("boundary", "calc.py")
    await loop.do("pause")
    assert (await loop.do("answer", "revert")).status["status"] == "paused"
    assert project.read("calc.py") == BROKEN


async def test_a_goal_follows_a_renamed_branch_and_is_named_from_another(project, loop):
    project.commit_all()
    project.judge.play(verdict("blocked"), verdict("done"))
    await loop.run("Tidy up")
    project.git("switch", "-c", "feature")
    with pytest.raises(GoalwardError, match="belongs to main"):
        await loop.do("diff")
    project.git("branch", "-D", "main")
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done"


async def test_a_detached_head_stops_the_goal(project, loop):
    project.commit_all()
    project.agent.play(shell("git switch --detach"))
    assert (await loop.run("Tidy up"))["cause"] == "branch"
