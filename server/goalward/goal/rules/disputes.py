"""Putting a test that the agent disputes to the user, and acting on their answer."""

from goalward.goal.dispute import Dispute
from goalward.goal.records import replace
from goalward.goal.rules.edits import add_note, add_question, without_questions
from goalward.goal.state import Goal, Question
from goalward.goal.text import on_one_line, one_line
from goalward.goal.transitions import move


def is_open(goal: Goal, dispute: Dispute) -> bool:
    """The user is asked about each test once."""
    return dispute.key not in (*goal.consent.wrong_tests, *goal.consent.right_tests)


def reason_for(dispute: Dispute) -> str:
    return f"{dispute.fact} It said: {one_line(dispute.why, 400)}"


def put_to_user(goal: Goal, dispute: Dispute) -> Goal:
    text, place = dispute.beside(goal.spec), (dispute.path or None, dispute.line)
    goal = add_question(without_questions(goal, "dispute"), "dispute", text, (dispute.key,), *place)
    return move(goal, "block", reason_for(dispute))


def decided(goal: Goal, question: Question, *, is_wrong: bool) -> Goal:
    consent, (key,) = goal.consent, question.subject
    test = f"the test {on_one_line(key)}" if key else "the test that you named"
    if is_wrong:
        note = f"The user agrees that {test} is wrong. Make it expect what the goal asks for, and keep it."
        consent = replace(consent, wrong_tests=(*consent.wrong_tests, key))
    else:
        note = f"The user says that {test} is right. Leave it as it is, and read the goal so that it passes."
        consent = replace(consent, right_tests=(*consent.right_tests, key))
    return add_note(replace(goal, consent=consent), note)
