"""What a goal does next, given what it owes."""

from collections.abc import Callable
from typing import Any

from goalward.goal import prompts
from goalward.goal.effects import (
    AskJudge,
    AskReviewer,
    Confirm,
    Deliver,
    Diff,
    Draft,
    Effect,
    MarkTree,
    Measure,
    MeasureStart,
    PlaceTests,
    Prepare,
    Prompt,
    Prove,
    PutBack,
    Release,
    RunChecks,
    SetWorkAside,
    TakeBack,
    TryObjections,
    WeighExpectations,
)
from goalward.goal.measured import best_of
from goalward.goal.objections import MOST_ROUNDS
from goalward.goal.records import replace
from goalward.goal.rules.claims import owed_question
from goalward.goal.rules.conversations import before_prompt
from goalward.goal.rules.edits import (
    assessing,
    reassessed,
    set_pending,
    with_review_called_off,
    without_assessment,
    without_preparation,
)
from goalward.goal.rules.limits import SpentLimit, spent_limit
from goalward.goal.rules.measures import has_ended_short, with_climb
from goalward.goal.rules.stalls import with_way_back
from goalward.goal.state import Active, Assessment, Goal, Paused, Phase, Waiting, Work
from goalward.goal.transitions import move

Next = tuple[Goal, list[Effect]]


def next_step(goal: Goal) -> Next:
    """Starts the first step that is owed.

    The parts are separate so that a plan can put its own steps between them. Each returns None if it has
    nothing to start.
    """
    goal = without_dead_work(goal)
    return (
        owed_step(goal)
        or baseline_step(goal)
        or work_step(goal, spent_limit(goal))
        or next_step(halted(goal, spent_limit(goal)))
    )


def without_dead_work(goal: Goal) -> Goal:
    """Drops the work that a stopped goal no longer wants.

    Its turn and its diff still finish, and so does a review if the user merely paused.
    """
    if isinstance(goal.status, Active):
        return with_climb(goal, stopped=False) if goal.climb.stopped else goal
    if goal.with_reviewer:
        by_user = isinstance(goal.status, Paused) and goal.status.cause == "user"
        return goal if by_user else with_review_called_off(goal)
    return without_preparation(reassessed(goal) if assessing(goal) else goal)


def owed_step(goal: Goal) -> Next | None:
    """Starts what is left over from the last turn.

    None only for an active goal that has nothing in flight and nothing left over.
    """
    active, pending, step_id = isinstance(goal.status, Active), goal.pending, goal.steps_begun + 1
    if goal.in_turn and goal.baseline is None and goal.pending.preparing is None:
        return set_pending(replace(goal, steps_begun=step_id), preparing=step_id), [Prepare(step_id)]
    if goal.work:
        return goal, []
    if (pending.diff or pending.audit) and (active or not pending.put_off) and not _waits_on_agent(goal):
        return begin(goal, "diffing"), [Diff(step_id, pending.diff or goal.turn_count + 1)]
    if not active and goal.climb.loose and has_ended_short(goal) and (best := best_of(goal)):
        goal = with_climb(goal, loose=False, setback=None, aside=best.step)
        return begin(goal, "diffing"), [SetWorkAside(step_id, best.step)]
    if active and (since := goal.climb.aside) is not None:
        return begin(goal, "diffing"), [PutBack(step_id, since)]
    if not active:
        return set_pending(goal, reply=False), [Release()] if pending.reply else []
    if pending.preparing:
        return replace(goal, work=Work(pending.preparing, "starting", goal.updated_at)), []
    if pending.draft:
        return begin(goal, "starting"), [Draft(step_id)]
    return None


def baseline_step(goal: Goal) -> Next | None:
    step_id = goal.steps_begun + 1
    if goal.baseline is not None:
        is_owed = goal.spec.measure and goal.spec.measure != goal.climb.command
        return (begin(goal, "starting"), [MeasureStart(step_id)]) if is_owed else None
    return set_pending(begin(goal, "starting"), preparing=step_id), [Prepare(step_id)]


def work_step(goal: Goal, limit: SpentLimit | None) -> Next | None:
    """The next stage of the assessment, or the next turn. None if the spent `limit` allows neither."""
    if undoing := _setback_step(goal):
        return undoing
    is_owed = goal.pending.delivery or (goal.spec.measure and goal.climb.unassessed)
    if is_owed and not (goal.assessment or goal.messages):
        goal = reassessed(goal)
    if goal.last_turn and goal.assessment and goal.assessment.stages:
        is_paid = goal.assessment.stages[0] == "review" and len(goal.reviews) < MOST_ROUNDS
        if is_paid and limit and limit.cause != "turns":
            return None
        return _next_stage(goal, goal.assessment, goal.steps_begun + 1)
    if goal.spec.measure and not (best_of(goal) or goal.messages or limit):
        return begin(without_assessment(goal), "starting"), [MarkTree(goal.steps_begun + 1)]
    return _next_turn(without_assessment(goal), limit)


def _setback_step(goal: Goal) -> Next | None:
    """The next step in undoing a setback.

    A waiting message from the user skips the comparison, but not the steps that write files.
    """
    setback, step_id = goal.climb.setback, goal.steps_begun + 1
    if setback is None or not best_of(goal) or (setback.next == "compare" and goal.messages):
        return None
    if setback.next == "undo":
        return asking_for_claim(goal) or (begin(goal, "checking"), [TakeBack(step_id, setback.since)])
    if setback.next == "put_back":
        return begin(goal, "diffing"), [PutBack(step_id, setback.since)]
    return begin(goal, "checking"), [MarkTree(step_id, checks=setback.others_changed)]


def halted(goal: Goal, limit: SpentLimit | None) -> Goal:
    assert limit, "only a spent limit leaves an active goal with no step"
    last = goal.last_turn.reason if goal.last_turn and limit.cause == "turns" else ""
    goal = without_assessment(goal)
    return move(goal, "halt", with_way_back(goal, limit.reason, last), cause=limit.cause)


def _next_stage(goal: Goal, assessment: Assessment, step_id: int) -> Next:
    match assessment.stages[0]:
        case "checks":
            return begin(goal, "checking"), [
                RunChecks(step_id, () if assessment.thorough else goal.slow_checks)
            ]
        case "measure":
            return begin(goal, "checking"), [Measure(step_id)]
        case "judge":
            return begin(goal, "judging"), [AskJudge(step_id)]
        case "slow_checks":
            passed = tuple(check.command for check in assessment.checks if check.is_settled)
            return begin(goal, "checking"), [RunChecks(step_id, passed)]
        case "proof":
            return begin(goal, "checking"), [Prove(step_id)]
        case "expectations":
            return begin(goal, "judging"), [WeighExpectations(step_id)]
        case "review":
            return begin(goal, "reviewing"), [AskReviewer(step_id)]
        case "retest" | "objections":
            return begin(goal, "checking"), [TryObjections(step_id)]
        case "place":
            return begin(goal, "checking"), [PlaceTests(step_id)]
        case "confirm":
            return begin(goal, "checking"), [Confirm(step_id)]
        case "deliver":
            return asking_for_claim(goal) or (begin(goal, "checking"), [Deliver(step_id)])


def asking_for_claim(goal: Goal) -> Next | None:
    """Asks the agent which changes are its own, if that is owed.

    Only the conversation that did the work knows, so it is kept unless it cannot go on.
    """
    if (question := owed_question(goal)) is None:
        return None
    absent = goal.working_member is not None and not goal.working_member.is_ready(goal.updated_at)
    goal, fresh = before_prompt(goal) if goal.pending.fresh or absent else (goal, False)
    goal = begin(set_pending(goal, reply=False), "working", asks_claim=True)
    return goal, [Prompt(goal.steps_begun, question, fresh)]


def begin(goal: Goal, phase: Phase, **details: Any) -> Goal:
    return replace(
        goal,
        steps_begun=goal.steps_begun + 1,
        work=Work(goal.steps_begun + 1, phase, goal.updated_at, **details),
    )


def _waits_on_agent(goal: Goal) -> bool:
    """What the agent's process writes is diffed when the wait ends."""
    return isinstance(goal.status, Waiting) and goal.status.wait.on_agent


def _next_turn(goal: Goal, limit: SpentLimit | None) -> Next | None:
    notes = len(goal.notes)
    if goal.messages and not (limit and limit.cause == "time"):
        return _prompt(
            goal, prompts.user_message, origin="user", messages_sent=len(goal.messages), notes_sent=notes
        )
    if limit is None:
        return _prompt(goal, prompts.continuation, notes_sent=notes)
    if limit.cause in ("tokens", "cost") and goal.pending.wrap_up and 0 < goal.turns_used < goal.max_turns:
        goal = set_pending(goal, wrap_up=False)
        return _prompt(goal, lambda goal: prompts.wrap_up(goal, limit.fact), wrap_up=True)
    return None


def _prompt(goal: Goal, write: Callable[[Goal], str], **details: Any) -> Next:
    goal, fresh = before_prompt(goal)
    goal = begin(set_pending(goal, reply=False), "working", **details)
    return goal, [Prompt(goal.steps_begun, write(goal), fresh)]
