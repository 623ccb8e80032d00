"""The agent may say that a test contradicts the goal, and then the user decides."""

import pytest

from goalward.goal.dispute import HOW_TO_SAY_IT, raised_in
from tests.support.project import CHECK
from tests.support.scripted_agent import goal_tool, write
from tests.support.scripted_model import verdict

GOAL = f"Make the price 12\ncheck: {CHECK}"
TESTS = """\
import unittest

import calc


class PriceTest(unittest.TestCase):
    def test_price(self):
        self.assertEqual(calc.PRICE, 10)

    def test_tax(self):
        self.assertEqual(calc.TAX, 2)
"""
WORK = write("calc.py", "PRICE = 12  # new\nTAX = 2\n")
SAID = "A test contradicts the goal: test_calc.py::PriceTest::test_price: it expects 10."


@pytest.fixture(autouse=True)
def prices(project):
    project.write("calc.py", "PRICE = 10\nTAX = 2\n")
    project.write("test_calc.py", TESTS)


@pytest.mark.parametrize(
    "said",
    [
        SAID,
        "Done, but `test_price` contradicts the goal, because it wants 10.",
        "**A test contradicts the goal:** it wants 10.",
        goal_tool("update_goal", status="unmet", blocker=SAID),
    ],
    ids=["as told", "in its own words", "with no name", "by the tool"],
)
async def test_the_user_gets_the_goal_beside_the_test(project, loop, said):
    project.agent.play([WORK, said])
    status = await loop.run(GOAL)
    (asked,) = status["questions"]
    assert HOW_TO_SAY_IT in project.agent.prompts[0] and not project.judge.requests
    assert (status["status"], asked["kind"], asked["path"], asked["line"]) == (
        "blocked",
        "dispute",
        "test_calc.py",
        7,
    )
    for text in (asked["text"], (await loop.do("show")).text):
        assert "    Make the price 12" in text and "    self.assertEqual(calc.PRICE, 10)" in text
        assert "calc.TAX" not in text


async def test_a_test_that_the_user_calls_wrong_may_change(project, loop):
    project.agent.play([WORK, SAID], [write("test_calc.py", TESTS.replace("10)", "12)  # new")), "Changed."])
    await loop.run(GOAL)
    await loop.do("answer", "change")
    assert (await loop.stopped())["status"] == "done"
    assert "agrees that the test test_calc.py::test_price is wrong" in project.agent.prompts[1]
    assert "The user said that this test contradicts the goal" in project.shell("report").out


async def test_no_other_test_may_change_with_it(project, loop):
    tests = TESTS.replace("10)", "12)").replace(" 2)", " 30)")
    project.agent.play(
        [WORK, SAID], [write("calc.py", "PRICE = 12\nTAX = 30\n"), write("test_calc.py", tests)]
    )
    await loop.run(GOAL)
    await loop.do("answer", "change")
    status = await loop.stopped()
    (asked,) = status["questions"]
    assert status["status"] == "review" and "test_tax" in asked["text"]


async def test_a_test_that_the_user_upholds_is_not_asked_about_again(project, loop):
    project.agent.play([WORK, SAID])
    project.judge.play(verdict("blocked", "The two cannot both hold."))
    await loop.run(GOAL)
    await loop.do("answer", "keep")
    status = await loop.stopped()
    assert (status["reason"], status["questions"]) == ("The two cannot both hold.", [])
    assert "test_price is right" in project.agent.prompts[1]
    assert "test_price" in project.judge.requests[0].text.partition("these tests are right")[2][:100]


async def test_a_message_answers_it_too(project, loop):
    project.agent.play([WORK, SAID], "Reading.")
    await loop.run(GOAL)
    await loop.do("say", "Add a second price")
    assert (await loop.stopped())["questions"] == []


async def test_a_task_is_set_aside_until_the_answer(project, loop):
    project.write("PLAN.md", f"- [ ] Make the price 12\n  check: {CHECK}\n")
    project.commit_all()
    project.agent.play([WORK, SAID], [write("test_calc.py", TESTS.replace("10)", "12)  # new")), "Changed."])
    (asked,) = (await loop.run("--plan PLAN.md"))["questions"]
    assert asked["kind"] == "dispute" and "PRICE = 10" in project.read("calc.py")
    await loop.do("answer", "change")
    assert (await loop.stopped())["status"] == "done" and "PRICE = 12" in project.read("calc.py")


@pytest.mark.parametrize(
    "reply",
    [
        "No test contradicts the goal.",
        "The test doesn't contradict the goal, so I go on.",
        "I will say so if a test contradicts the goal.",
        "A test contradicts the goal: none",
        "The old design conflicts with the goal.",
        HOW_TO_SAY_IT,
    ],
)
def test_other_talk_of_contradiction_is_no_dispute(reply):
    assert raised_in(reply) == ""


async def test_a_numeric_goal_hears_the_dispute_and_does_not_just_undo_the_turn(project, loop):
    project.agent.play([WORK, SAID])
    status = await loop.run(f"{GOAL}\nmeasure: head -1 calc.py\ntarget: >= 12")
    assert (status["status"], [asked["kind"] for asked in status["questions"]]) == ("blocked", ["dispute"])
