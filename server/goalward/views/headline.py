"""A goal's state in a few words that a newcomer understands. Every editor leads with these."""

from typing import Literal

from goalward.goal.proof import Level, Proof
from goalward.goal.state import Active, Done, Goal, Paused, Review
from goalward.plans.run import plan_of
from goalward.views.tasks import MARKS, weakest_proof

Result = Literal["proven", "not proven", "out of date"]

# The subgoal that is offered for work that is not proven.
WRITE_A_TEST = "Add a test that fails without this work and passes with it. If none can, say why."

_MEANINGS: dict[Level, str] = {
    "proven": "A check that fails without this work now passes.",
    "checked": "The checks pass, but nothing shows that this work is why.",
    "judged": "No check ran, so nothing shows that it works.",
}
_MET_BY_THE_WORK = "The measure missed its target without this work, and meets it now."
_ONLY_MET = "The target is met, but nothing shows that this work is why."


def headline(goal: Goal) -> str:
    """As in "working", "needs review" or "done, not proven"."""
    if found := result(goal):
        return f"done, {found}"
    if isinstance(goal.status, Active):
        return doing(goal) or "active"
    if isinstance(goal.status, Paused) and goal.work and goal.in_turn:
        return "stopping" if goal.work.cancelling else "pausing"
    return "needs review" if isinstance(goal.status, Review) else goal.status.kind


def mark(goal: Goal) -> str:
    return MARKS.get(result(goal) or goal.status.kind, "–")


def doing(goal: Goal) -> str:
    """The step in flight, if there is one."""
    if goal.work is None:
        return ""
    if goal.waits_for_user:
        return "waiting for you"
    if isinstance(goal.status, Active):
        return "checking" if goal.work.phase == "diffing" else goal.work.phase
    if goal.with_reviewer:
        return "stopping" if goal.work.cancelling else "finishing the review"
    if not goal.in_turn:
        return "recording the changes"
    return "stopping" if goal.work.cancelling else "finishing the turn"


def result(goal: Goal) -> Result | None:
    """None until the goal is done."""
    if not isinstance(goal.status, Done):
        return None
    if goal.status.moved_on:
        return "out of date"
    return "proven" if _is_proven(goal) else "not proven"


def meaning(goal: Goal) -> str:
    """What the result of a goal that is done means, in a sentence."""
    if isinstance(goal.status, Done) and goal.status.moved_on:
        return f"The workspace has changed since this was {'proven' if _is_proven(goal) else 'done'}."
    if not isinstance(goal.status, Done):
        return ""
    proof = final_proof(goal)
    if plan_of(goal):
        return proof.facts[0] if proof else "No task was assessed."
    if proof and goal.last_turn and goal.last_turn.measurement:
        turned = proof.level == "proven" and goal.last_turn.measurement.turned
        if turned or proof.level == "checked":
            return _MET_BY_THE_WORK if turned else _ONLY_MET
    return _MEANINGS[proof.level if proof else "judged"]


def lacks_a_test(goal: Goal) -> bool:
    """Whether the goal is done but not proven, and one more test could prove it."""
    proof = final_proof(goal)
    return result(goal) == "not proven" and not plan_of(goal) and proof is not None and not proof.obstructed


def level_words(level: Level) -> str:
    """The level in words. It keeps the level's own name in brackets, for readers who know it."""
    return level if level == "proven" else f"not proven (only {level})"


def final_proof(goal: Goal) -> Proof | None:
    """The proof of a goal that is done, or that only awaits the user's review."""
    if (plan := plan_of(goal)) and not plan.in_folder:
        return weakest_proof(plan) if goal.status.kind == "done" else None
    return goal.last_turn.proof if goal.last_turn and goal.status.kind in ("done", "review") else None


def _is_proven(goal: Goal) -> bool:
    proof = final_proof(goal)
    return proof is not None and proof.level == "proven"
