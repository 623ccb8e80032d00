"""Asking the agent which changes are its own. That prompt is not a turn, and keeps the assessment."""

from goalward.goal import events
from goalward.goal.evidence import Attempt
from goalward.goal.records import replace
from goalward.goal.rules.edits import set_pending
from goalward.goal.state import Claim, Goal
from goalward.goal.text import cut

MAX_REPLY_CHARS = 100_000


def claim_needed(goal: Goal, event: events.ClaimNeeded) -> Goal:
    return set_pending(replace(goal, work=None), claim=Claim(goal.turn_count, event.through, event.question))


def owed_question(goal: Goal) -> str | None:
    claim = goal.pending.claim
    return claim.question if claim and claim.reply is None and claim.turn == goal.turn_count else None


def claim_ended(goal: Goal, attempt: Attempt) -> Goal:
    """The agent may have changed files all the same, so the tree is confirmed again before delivery."""
    claim, assessment = goal.pending.claim, goal.assessment
    answered = claim and attempt.outcome == "ended"
    claim = (
        replace(claim, question="", reply=cut(attempt.reply, MAX_REPLY_CHARS)) if claim and answered else None
    )
    if assessment and assessment.stages == ("deliver",):
        goal = replace(goal, assessment=replace(assessment, stages=("confirm", "deliver")))
    return set_pending(goal, claim=claim)
