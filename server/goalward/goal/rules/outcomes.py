"""Where a finished assessment leaves the goal."""

from goalward.goal.assessment import Conclusion, Terms, conclude, looks_finished
from goalward.goal.records import replace
from goalward.goal.rules.blocking import DOUBTED, dead_end, doubting, has_yet_to_hear, is_doubtful
from goalward.goal.rules.disputes import put_to_user, reason_for
from goalward.goal.rules.edits import add_question, set_pending, with_streaks, with_turn, without_assessment
from goalward.goal.rules.limits import spent_limit
from goalward.goal.rules.measures import after_assessment
from goalward.goal.rules.stalls import counted_toward_stall, scored, stall
from goalward.goal.rules.waits import judges_wait
from goalward.goal.state import Assessment, Goal, Review, Turn
from goalward.goal.text import one_line
from goalward.goal.transitions import move

MAX_EARLIER = 5


def assessed(goal: Goal, assessment: Assessment) -> Goal:
    conclusion = conclude(Terms.of(goal), assessment)
    outcome, reason, verdict = conclusion.outcome, conclusion.reason, assessment.verdict
    wait = judges_wait(goal, verdict, assessment.processes) if verdict and outcome == "wait" else None
    objections = Terms.of(goal).standing(assessment) if outcome == "continue" else ()
    goal = with_turn(goal, proof=None) if objections else goal
    if goal.messages:
        return move(recorded(goal, Conclusion("continue", reason)), "go_on", reason)
    if dispute := assessment.dispute:
        return put_to_user(recorded(goal, Conclusion("blocked", reason_for(dispute))), dispute)
    if outcome == "done" and _is_delivered(goal):
        return finish(goal, conclusion)
    if outcome in ("done", "review", "unproven"):
        return finish(replace(recorded(goal, conclusion), assessment=assessment), conclusion)
    if outcome == "blocked" and has_yet_to_hear(goal, _turn(goal)):
        return going_on(recorded(goal, Conclusion("continue", reason)), reason)
    if outcome == "blocked" and is_doubtful(goal, _turn(goal)):
        reason = f"{DOUBTED} {reason}"
        return going_on(doubting(recorded(goal, Conclusion("continue", reason))), reason)
    if outcome == "blocked":
        return move(recorded(goal, conclusion), "block", reason)
    if wait and not spent_limit(goal):
        goal = set_pending(recorded(goal, conclusion), diff=goal.turn_count + 1 if wait.on_agent else None)
        return yielding_to_user(move(goal, "wait", reason, wait=wait))
    goal = going_on(recorded(goal, Conclusion("continue", reason)), reason)
    # The reviewer's tests make the checks fail again. Reset the scores, so that this is not taken for a
    # setback.
    has_new_tests = looks_finished(assessment) and any(each.placed for each in objections)
    return replace(goal, scores=()) if has_new_tests else goal


def finish(goal: Goal, conclusion: Conclusion) -> Goal:
    """The work looks met: end the goal, deliver the work first, or ask the user."""
    reason = conclusion.reason
    if conclusion.outcome == "done" and goal.assessment and _is_delivered(goal):
        goal = replace(goal, assessment=replace(goal.assessment, stages=("deliver",), met=reason))
        goal = set_pending(goal, delivery=True)
        return move(goal, "reassess") if isinstance(goal.status, Review) else goal
    if conclusion.outcome == "done":
        return move(replace(with_turn(goal, outcome="done", reason=reason), questions=()), "finish", reason)
    if conclusion.outcome == "unproven":
        goal = add_question(goal, "result", f"{reason} Is the goal met?")
    return move(with_turn(goal, outcome="review", reason=reason), "review", reason)


def _is_delivered(goal: Goal) -> bool:
    return goal.commit or bool(goal.part.name)


def going_on(goal: Goal, reason: str) -> Goal:
    turn = _turn(goal)
    obstacle, excused = dead_end(goal, turn), has_yet_to_hear(goal, turn) and not turn.files
    goal = goal if excused else counted_toward_stall(goal, turn)
    goal = with_streaks(goal, denied=goal.streaks.denied + 1 if turn.denied else 0)
    if obstacle:
        return move(goal, "block", obstacle)
    if not excused and (stalled := stall(goal, turn, reason)):
        return move(goal, "halt", stalled, cause="stalled")
    return yielding_to_user(move(goal, "go_on", reason))


def yielding_to_user(goal: Goal) -> Goal:
    if _turn(goal).origin == "user" and goal.policy.on_user_message == "pause" and not goal.messages:
        return move(goal, "halt", f"Paused after your message. {goal.status.reason}")
    return goal


def recorded(goal: Goal, conclusion: Conclusion) -> Goal:
    brief = f"turn {goal.turn_count}: {conclusion.outcome}: {one_line(conclusion.reason, 300)}"
    goal = with_turn(without_assessment(goal), outcome=conclusion.outcome, reason=conclusion.reason)
    goal = after_assessment(goal, _turn(goal))
    goal = set_pending(with_streaks(goal, doubted=0), delivery=False)
    return replace(scored(goal, _turn(goal)), earlier=(*goal.earlier, brief)[-MAX_EARLIER:])


def _turn(goal: Goal) -> Turn:
    assert goal.last_turn is not None, "only a finished turn is assessed"
    return goal.last_turn
