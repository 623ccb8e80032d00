"""What a goal does next, given what it owes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from goalward.goal import prompts
from goalward.goal.effects import (
    Advance,
    AskJudge,
    BringBack,
    Confirm,
    Deliver,
    Diff,
    Draft,
    Effect,
    Prepare,
    Prompt,
    Prove,
    Release,
    RunChecks,
    SetAside,
    WeighExpectations,
)
from goalward.goal.rules.claims import owed_question
from goalward.goal.rules.conversations import before_prompt
from goalward.goal.rules.edits import (
    assessing,
    reassessed,
    set_pending,
    without_assessment,
    without_preparation,
)
from goalward.goal.rules.limits import spent_limit, spent_task_limit
from goalward.goal.rules.stalls import with_way_back
from goalward.goal.rules.tasks import carried_on
from goalward.goal.state import Active, Assessment, Goal, Phase, Waiting, Work
from goalward.goal.transitions import move


def next_step(goal: Goal) -> tuple[Goal, list[Effect]]:
    goal = carried_on(goal)
    active, pending, plan = isinstance(goal.status, Active), goal.pending, goal.plan
    if not active and assessing(goal):
        goal = reassessed(goal)
    if not active:
        goal = without_preparation(goal)
    step_id = goal.steps_begun + 1
    if goal.in_turn and goal.baseline is None and goal.pending.preparing is None:
        return set_pending(replace(goal, steps_begun=step_id), preparing=step_id), [Prepare(step_id)]
    if goal.work:
        return goal, []
    if (pending.diff or pending.audit) and (active or not pending.put_off) and not _waits_on_agent(goal):
        return begin(goal, "diffing"), [Diff(step_id, pending.diff or goal.turn_count + 1)]
    if not active:
        return set_pending(goal, reply=False), [Release()] if pending.reply else []
    if pending.preparing:
        return replace(goal, work=Work(pending.preparing, "starting", goal.updated_at)), []
    if pending.draft:
        return begin(goal, "starting"), [Draft(step_id)]
    if plan and plan.ending:
        return _asking_for_claim(goal) or (begin(goal, "starting"), [SetAside(step_id)])
    if plan and (plan.stale or plan.current is None):
        return begin(goal, "starting"), [Advance(step_id)]
    if goal.baseline is None:
        return set_pending(begin(goal, "starting"), preparing=step_id), [Prepare(step_id)]
    if plan and plan.current and plan.current.restore:
        return begin(goal, "starting"), [BringBack(step_id)]
    if pending.delivery and not (goal.assessment or goal.messages):
        goal = reassessed(goal)
    if goal.last_turn and goal.assessment and goal.assessment.stages:
        return _next_stage(goal, goal.assessment, step_id)
    return _next_turn(without_assessment(goal))


def _next_stage(goal: Goal, assessment: Assessment, step_id: int) -> tuple[Goal, list[Effect]]:
    match assessment.stages[0]:
        case "checks":
            return begin(goal, "checking"), [
                RunChecks(step_id, () if assessment.thorough else goal.slow_checks)
            ]
        case "judge":
            return begin(goal, "judging"), [AskJudge(step_id)]
        case "slow_checks":
            passed = tuple(check.command for check in assessment.checks if check.outcome == "passed")
            return begin(goal, "checking"), [RunChecks(step_id, passed)]
        case "proof":
            return begin(goal, "checking"), [Prove(step_id)]
        case "expectations":
            return begin(goal, "judging"), [WeighExpectations(step_id)]
        case "confirm":
            return begin(goal, "checking"), [Confirm(step_id)]
        case "deliver":
            return _asking_for_claim(goal) or (begin(goal, "checking"), [Deliver(step_id)])


def _asking_for_claim(goal: Goal) -> tuple[Goal, list[Effect]] | None:
    """Only the conversation that did the work can answer, so it is kept unless it cannot go on."""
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


def _next_turn(goal: Goal) -> tuple[Goal, list[Effect]]:
    limit, notes = spent_limit(goal) or spent_task_limit(goal), len(goal.notes)
    if goal.messages and not (limit and limit.cause == "time"):
        return _prompt(
            goal, prompts.user_message, origin="user", messages_sent=len(goal.messages), notes_sent=notes
        )
    if limit is None:
        return _prompt(goal, prompts.continuation, notes_sent=notes)
    if limit.cause in ("tokens", "cost") and goal.pending.wrap_up and 0 < goal.turns_used < goal.max_turns:
        goal = set_pending(goal, wrap_up=False)
        return _prompt(goal, lambda goal: prompts.wrap_up(goal, limit.fact), wrap_up=True)
    last = goal.last_turn.reason if goal.last_turn and limit.cause == "turns" else ""
    reason = with_way_back(goal, limit.reason, last)
    return next_step(move(goal, "halt", reason, cause=limit.cause))


def _prompt(goal: Goal, write: Callable[[Goal], str], **details: Any) -> tuple[Goal, list[Effect]]:
    goal, fresh = before_prompt(goal)
    goal = begin(set_pending(goal, reply=False), "working", **details)
    return goal, [Prompt(goal.steps_begun, write(goal), fresh)]
