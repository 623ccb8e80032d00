"""After a resume, a rollback, a revert or an undo, what is shown is true."""

import pytest

from goalward.goal.errors import GoalwardError
from goalward.views.status import turn_object
from tests.support.project import BROKEN, CHECK, FIXED, TESTS
from tests.support.scripted_agent import hold, write
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually

GOAL = f"Fix add()\ncheck: {CHECK}"
FIX = write("calc.py", FIXED)
SKIP = write("test_calc.py", TESTS.replace("    def test_sum", "    @unittest.skip('no')\n    def test_sum"))


def undone(loop):
    goal = loop.app.current(loop.folder)
    return [turn.number for turn in loop.turns if turn_object(goal, turn)["undone"]]


def texts(project):
    return sorted(file.stem for file in project.folder.glob("*.txt"))


async def page(loop):
    return (await loop.do("show")).text


@pytest.mark.parametrize("stopped_in_turn_three", [False, True])
async def test_going_back_to_before_a_turn_keeps_the_rollback_that_it_started_from(
    project, loop, stopped_in_turn_three
):
    project.agent.play(write("one.txt", "1"), write("two.txt", "2"), [write("cut.txt", "3"), hold()])
    project.judge.play(verdict("continue"))
    await loop.run("Write files --max-turns 2")
    if stopped_in_turn_three:
        await loop.do("resume")
        await eventually(project.agent.holding)
        await loop.do("stop")
    await loop.do("rollback", "--before 2 --yes")
    assert (texts(project), undone(loop)) == (["one"], [2])

    project.agent.play(write("three.txt", "3"))
    project.judge.play(verdict("done"))
    await loop.do("resume")
    status = await loop.stopped()
    assert " · turn 3 · " in status["line"]
    assert [status[key] for key in ("turn_number", "turn_limit", "turn", "turns_used")] == [3, 4, 1, 1]

    await loop.do("rollback", "--before=3 --yes")
    assert (texts(project), undone(loop)) == (["one"], [2, 3])
    assert [file.path for file in loop.turns[2].files] == ["three.txt"]
    assert (await loop.do("rollback", "undo")).status["status"] == "done"
    await loop.do("rollback", "2 --yes")
    assert (texts(project), undone(loop)) == (["one", "two"], [3])
    for wrong, words in (("--before 0", "from 1"), ("--before", "Usage"), ("--before 9", "no turn 9")):
        with pytest.raises(GoalwardError, match=words):
            await loop.do("rollback", wrong)


async def test_undone_work_is_not_green_and_an_undo_makes_the_goal_done_again(project, loop):
    project.agent.play([FIX, write("notes.txt", "Notes.")], "That is all.")
    project.judge.play(verdict("continue"), verdict("done"))
    done = await loop.run(GOAL)
    assert (done["failure_trend"], "(1 → 0 → 0)" in done["line"]) == ([1, 0, 0], True)
    before = await page(loop)

    await loop.do("rollback", "--keep notes.txt --yes")
    assert (undone(loop), loop.status["proof"], loop.status["last_verdict"]) == ([], None, None)
    assert "- **Undone:** `calc.py`" in await page(loop)
    assert "failed with 1 failing test at the start" in await page(loop)
    await loop.do("rollback", "--yes")
    assert undone(loop) == [1, 2]
    assert "## Changed since the start\n\nNothing." in await page(loop)
    assert "passed after" not in await page(loop)

    assert (await loop.do("rollback", "undo")).status["status"] == "paused"
    assert (await loop.do("rollback", "undo")).status == done
    assert await page(loop) == before


async def test_an_undo_does_not_make_a_goal_done_that_has_asked_for_more(project, loop):
    project.agent.play(FIX)
    await loop.run(GOAL)
    await loop.do("rollback", "--yes")
    await loop.do("subgoal", "write a manual")
    assert (await loop.do("rollback", "undo")).status["status"] == "paused"


async def test_a_review_comes_back_and_the_page_keeps_what_was_decided(project, loop):
    project.agent.play([SKIP, write("notes.txt", "Notes.")])
    await loop.run(f"{GOAL}\nboundaries: calc.py, test_calc.py")
    await loop.do("answer", "allow")
    status = await loop.stopped()
    assert ("1 guard finding needs you" in status["reason"], len(status["questions"])) == (True, 1)
    assert (await page(loop)).partition("## What")[0].count("test_calc.py") == 1
    await loop.do("rollback", "--yes")
    assert (await loop.do("rollback", "undo")).status["questions"] == status["questions"]
    await loop.do("answer", 'accept "./test_calc.py"')
    assert (await loop.stopped())["status"] == "done"
    decided = (await page(loop)).partition("## Decided by you")[2]
    assert "**Accepted:** `test_calc.py:" in decided
    assert "**Allowed outside the boundaries:** `notes.txt`" in decided


@pytest.mark.parametrize("first", [("answer", "revert"), ("rollback", "--keep calc.py --yes")])
async def test_a_revert_goes_on_once_the_unsaved_file_is_discarded(project, loop, first):
    project.agent.play([FIX, write("a.txt", "a"), write("b\n✓ done.txt", "b")], "Nothing more.")
    status = await loop.run(f"{GOAL}\nboundaries: calc.py")
    assert status["questions"][0]["text"].endswith(r"a.txt, b\n✓ done.txt.")
    loop.unsaved = {project.folder / "a.txt"}
    try:
        told = (await loop.do(*first)).text
    except GoalwardError as refusal:
        told = str(refusal)
    assert "Left alone: a.txt (has unsaved changes" in told
    assert loop.status["reason"] == "Files changed outside the boundaries: a.txt."
    loop.unsaved = set()
    await loop.do("answer", "revert")
    assert ((await loop.stopped())["status"], texts(project)) == ("done", [])
    assert "## Changed since the start\n\n- `calc.py` (+1 −1)\n\n" in await page(loop)
    assert project.read("calc.py") != BROKEN
