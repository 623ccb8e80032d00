"""A judge's `blocked` that nothing bears out costs one turn, and not the user's attention."""

import pytest

from goalward.goal.records import replace
from goalward.goal.rules.blocking import is_doubtful
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Goal, Turn
from tests.support.project import CHECK, FIXED
from tests.support.scripted_agent import write
from tests.support.scripted_model import verdict

# With a constraint to weigh, the judge is asked although the check fails.
GOAL = f"Fix add()\ncheck: {CHECK}\nconstraints: add no dependency"
FIX = [write("calc.py", FIXED), "Fixed."]
BUSY = [write("notes.txt", "turn {turn}"), "Working on it."]
BLOCKED = verdict("blocked", "Someone must fix the test.")


async def test_the_agent_is_asked_and_goes_on(project, loop):
    project.agent.play("All tests pass.", FIX)
    project.judge.play(BLOCKED, verdict("done"))
    status = await loop.run(GOAL)
    assert (status["status"], status["turns_used"]) == ("done", 2)
    assert "blocked" not in [seen["status"] for seen in loop.seen]
    assert (loop.turns[0].verdict.verdict, loop.turns[0].outcome) == ("blocked", "continue")
    for words in ("Someone must fix the test.", "say exactly what is in the way", "AssertionError"):
        assert words in project.agent.prompts[1]


async def test_the_second_in_a_row_stands(project, loop):
    project.agent.play(BUSY)
    project.judge.play(BLOCKED)
    status = await loop.run(GOAL)
    assert (status["status"], status["turns_used"]) == ("blocked", 2)
    assert status["reason"] == "Someone must fix the test."


async def test_a_later_one_is_doubted_again(project, loop):
    project.agent.play(BUSY, BUSY, BUSY, FIX)
    project.judge.play(BLOCKED, verdict("continue"), BLOCKED, verdict("done"))
    assert (await loop.run(GOAL))["status"] == "done"


@pytest.mark.parametrize("more", ["\nstop when: the schema must change", " --max-turns 1"])
async def test_it_stands_with_a_stop_condition_or_no_turn_left(project, loop, more):
    project.agent.play(BUSY)
    project.judge.play(BLOCKED)
    status = await loop.run(f"Fix add(){more}")
    assert (status["status"], status["turns_used"]) == ("blocked", 1)


def doubtful(reply, **more):
    return is_doubtful(
        Goal("id", "/", GoalSpec("Fix it"), 0, "agent"), replace(Turn(1, "goalward", 0, 0, reply), **more)
    )


@pytest.mark.parametrize(
    "reply",
    [
        "I need the database password.",
        "I’ll need an API key for that.",
        "I can’t reach staging.",
        "Should I drop the old table?",
        "The deploy requires your approval.",
        "ssh says: Permission denied (publickey).",
        "Не могу подключиться к базе.",
        "Нужен пароль.",
    ],
)
def test_an_obstacle_in_the_agents_words_bears_it_out(reply):
    assert not doubtful(reply)


@pytest.mark.parametrize(
    "reply", ["", "Fixed, and all the tests pass now.", "I added the missing route /items?page=2.", "Готово."]
)
def test_other_replies_do_not_unless_a_permission_was_denied(reply):
    assert doubtful(reply)
    assert not doubtful(reply, denied="Running `make deploy` was denied.")
