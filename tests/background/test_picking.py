"""`--goal ID` and `list`."""

import pytest

from goalward.commands.chat import read_chat
from goalward.commands.picking import picked_in_a_shell
from goalward.commands.request import Request
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from tests.support.project import BROKEN, FIXED
from tests.support.scripted_agent import hold, write
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually


@pytest.fixture
async def two_goals(project, loop):
    """A done goal, and the blocked one that followed it."""
    project.agent.play([write("calc.py", FIXED), "Fixed."], [write("notes.txt", "later"), "Stuck."])
    project.judge.play(verdict("done"), verdict("blocked"), verdict("done"))
    return (await loop.run("Fix add()"))["id"], (await loop.run("Write notes"))["id"]


async def test_a_past_goal_is_read_and_rolled_back_without_touching_the_current_one(project, loop, two_goals):
    past, current = two_goals
    assert (await loop.do("status", goal=past[:8].upper())).status["status"] == "done"
    assert "Fix add()" in (await loop.do("show", f"--goal={past}")).text
    diff = (await loop.do("diff", f"1 --goal {past}")).text
    assert "calc.py" in diff and "notes.txt" not in diff
    await loop.do("rollback", "--yes", goal=past)
    assert (project.read("calc.py"), project.read("notes.txt")) == (BROKEN, "later")
    assert (loop.status["id"], loop.status["status"], loop.seen[-1]["id"]) == (current, "blocked", current)
    assert [row["id"] for row in (await loop.do("list")).records] == [current]


async def test_resuming_a_past_goal_changes_places_with_the_current_one(loop, two_goals):
    past, current = two_goals
    assert "Replacing the unfinished goal" in (await loop.do("resume", goal=past)).text
    assert (await loop.stopped())["id"] == past
    await loop.do("resume", goal=current)
    assert ((await loop.stopped())["id"], loop.status["status"]) == (current, "done")


async def test_a_command_for_a_past_goal_never_reaches_the_running_one(project, loop, two_goals):
    past, _ = two_goals
    project.agent.play([hold(), "Working."])
    await loop.do("resume")
    await eventually(project.agent.holding)
    for name, text in (("stop", ""), ("pause", ""), ("say", "Hello"), ("clear", ""), ("resume", "")):
        with pytest.raises(GoalwardError, match=r"taken its place|is running"):
            await loop.do(name, text, goal=past)
    assert loop.status["status"] == "active"


async def test_an_unknown_or_ambiguous_id_is_refused(loop, two_goals):
    goal = loop.app.goal(two_goals[0])
    for twin in ("abcdef000001", "abcdef000002"):
        loop.app.store.save(replace(goal, id=twin))
    for unknown in ("ffffffffffff", "%", "", "\udcff"):
        with pytest.raises(GoalwardError, match="No goal has the id"):
            await loop.do("clear", goal=unknown)
    with pytest.raises(GoalwardError, match=r"(?s)Several goals.*abcdef000002.*abcdef000001"):
        await loop.do("clear", goal="abcdef")


async def test_a_shell_takes_the_one_worktree_and_asks_about_several(project, loop, in_worktree):
    def meant(name):
        return picked_in_a_shell(loop.app.store, Request(name, "", project.folder)).goal

    project.commit_all()
    first = await in_worktree()
    assert (meant("diff"), meant("set")) == (first["id"], None)
    second = await in_worktree()
    with pytest.raises(GoalwardError, match=f"(?s){first['id']}.*{second['id']}"):
        meant("rollback")
    assert "2 goals" in (await loop.do("status")).text
    project.judge.play(verdict("blocked"))
    await loop.run("Work in the checkout")
    assert meant("rollback") is None


@pytest.mark.parametrize(
    ("typed", "command"),
    [
        ("merge", "merge"),
        ("merge 3f2a --anyway", "merge"),
        ("merge the two parsers", "set"),
        ("pause --goal 3f2a", "pause"),
        ("list the unused imports", "set"),
    ],
)
def test_in_a_chat_the_words_must_fit(typed, command):
    assert read_chat(f"/goalward {typed}")[0] == command
