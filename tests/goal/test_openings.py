from goalward.goal import prompts
from goalward.goal.evidence import CheckResult, Verdict
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Goal, Turn

GOAL = Goal("id", "/work", GoalSpec("Fix the cart", checks=("pytest",)), 0.0, "vscode")


def after(reason, *checks):
    turn = Turn(2, "goalward", 0, 0, checks=checks, verdict=Verdict("continue", reason))
    return replace(GOAL, last_turn=replace(turn, outcome="continue", reason=reason))


def opening(goal):
    return prompts.folded(prompts.continuation(goal))[0]


def test_a_prompt_opens_with_the_turn_and_why_it_goes_on():
    assert opening(GOAL) == "Turn 1. Work toward this goal until it is met: Fix the cart"
    assert opening(after("No refunds yet.")) == "Turn 3. No refunds yet. Keep working toward this goal."
    failing = after("All is well.", CheckResult("pytest", "failed", 1, output="boom"))
    assert opening(failing).startswith("Turn 3. The check `pytest` fails")


def test_folding_loses_nothing():
    whole = prompts.continuation(after("No.", CheckResult("pytest", "failed", 1, output="x\n\nGoal: y")))
    assert "\n\n".join(prompts.folded(whole)) == whole
    assert prompts.folded("Only a message") == ("Only a message", "")


def test_a_judges_words_stay_text_in_the_opening():
    assert r"!\[a](http://b) \<img> \\\[" in opening(after(r"![a](http://b) <img> \["))
