"""The judge is asked when its answer can matter, and then it has the whole reply."""

import pytest

from tests.support.project import BROKEN, CHECK, FIXED
from tests.support.scripted_agent import background, late, write
from tests.support.scripted_model import Held, verdict
from tests.support.waiting import eventually

TRY = write("calc.py", BROKEN + "# try {turn}\n")


async def test_no_judge_is_asked_while_a_check_fails_and_the_agent_is_at_work(project, loop):
    project.write("lint.py", "bad\n" * 7)
    project.agent.play(*([write("lint.py", "bad\n" * left), "Mended one."] for left in range(6, -1, -1)))
    status = await loop.run("Clean up\ncheck: ! grep -Hn bad lint.py")
    assert (status["status"], status["turns_used"], len(project.judge.requests)) == ("done", 7, 1)
    assert "judge" not in loop.turns[0].reason and "lint.py:6:bad" in project.agent.prompts[1]


@pytest.mark.parametrize(
    ("more", "actions"),
    [
        ("", [TRY, "I cannot go on without the API key."]),
        ("", [TRY, "The deploy takes 5 minutes."]),
        ("", [TRY, background("sleep 60"), "Started it."]),
        ("", ["Ich brauche das Passwort."]),
        ("\nstop when: the schema must change", [TRY, "Tried."]),
        ("\nconstraints: add no dependency", [TRY, "Tried."]),
        ("\nboundaries: leave the billing code alone", [TRY, "Tried."]),
    ],
    ids=["obstacle", "wait", "job", "no change", "stop condition", "constraint", "boundary"],
)
async def test_it_is_asked_where_there_is_something_to_weigh(project, loop, more, actions):
    project.configure(max_turns=1)
    project.agent.play(actions)
    project.judge.play(verdict("continue"))
    await loop.run(f"Fix add()\ncheck: {CHECK}{more}")
    assert len(project.judge.requests) == 1


async def test_words_that_come_just_after_the_turn_reach_the_judge(project, loop):
    project.agent.play([write("calc.py", FIXED), "Fixed. ", late("But it breaks refunds.")])
    held = Held(verdict("done"))
    project.judge.play(lambda request: verdict("continue") if "breaks refunds" in request.text else held)
    await loop.do("set", "Fix add() --max-turns 1")
    await eventually(lambda: held.reached, "the first question")
    project.agent.release("late")
    assert (await loop.stopped())["cause"] == "turns"
    assert loop.turns[0].reply == "Fixed. But it breaks refunds."
