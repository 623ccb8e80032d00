"""Putting an assessment's findings to the user."""

from goalward.goal.assessment import looks_finished, open_findings
from goalward.goal.rules.edits import add_question, with_turn, without_questions
from goalward.goal.state import Goal
from goalward.goal.text import on_one_line

MAX_OPEN_FINDINGS = 200


def ask_about_findings(goal: Goal) -> Goal:
    """Asks one question for each finding.

    A question keeps its id while its finding stands, and findings beyond the limit are asked later.
    """
    open_ids = {asked.subject[0]: asked.id for asked in goal.questions if asked.kind == "finding"}
    findings = open_findings(goal)
    if goal.assessment and goal.assessment.stages and looks_finished(goal.assessment):
        # A later stage may still clear a changed expectation, so do not ask about those yet.
        findings = [found for found in findings if found.severity == "weakens" or found.key in open_ids]
    goal = without_questions(goal, "finding")
    for found in findings[:MAX_OPEN_FINDINGS]:
        goal = add_question(
            goal,
            "finding",
            place_of(found.path, found.line) + found.message,
            (found.key,),
            found.path,
            found.line,
            open_ids.get(found.key),
            only_changes=found.severity == "changes",
        )
    return goal


def with_standing_proof(goal: Goal) -> Goal:
    """Stores the proof in the turn, lowered if an open finding could be why the checks pass."""
    if goal.assessment is None:
        return goal
    proof = goal.assessment.proof if looks_finished(goal.assessment) else None
    return with_turn(goal, proof=proof and proof.in_view_of(open_findings(goal)))


def place_of(path: str | None, line: int | None) -> str:
    """How a finding's question begins."""
    return f"{on_one_line(path)}{f':{line}' if line else ''}: " if path else ""
