"""What a goal does next, given what it owes."""

from dataclasses import replace
from typing import Any

from goalward.goal import prompts
from goalward.goal.effects import AskJudge, Diff, Draft, Effect, Prepare, Prompt, Release, RunChecks
from goalward.goal.rules.edits import assessing, reassessed, set_pending
from goalward.goal.rules.limits import spent_limit
from goalward.goal.state import Active, Goal, Paused, Phase, Waiting, Work


def next_step(goal: Goal) -> tuple[Goal, list[Effect]]:
    active = isinstance(goal.status, Active)
    if not active and assessing(goal):
        goal = reassessed(goal)
    if not active and goal.work and goal.work.phase == "starting":
        goal = replace(goal, work=None)
    if goal.work:
        return goal, []
    step_id = goal.steps_begun + 1
    if (goal.pending.diff or goal.pending.audit) and not _waits_on_agent(goal):
        return begin(goal, "diffing"), [Diff(step_id, goal.pending.diff or goal.turn_count + 1)]
    if not active:
        return set_pending(goal, reply=False), [Release()] if goal.pending.reply else []
    if goal.pending.draft:
        return begin(goal, "starting"), [Draft(step_id)]
    if goal.baseline is None:
        return begin(goal, "starting"), [Prepare(step_id)]
    if goal.last_turn and goal.pending.slow_checks:
        passed = tuple(check.command for check in goal.last_turn.checks if check.outcome == "passed")
        return begin(goal, "checking"), [RunChecks(step_id, passed)]
    if goal.last_turn and goal.pending.verdict:
        return begin(goal, "judging"), [AskJudge(step_id)]
    if goal.last_turn and goal.pending.assessment:
        return begin(goal, "checking"), [RunChecks(step_id, () if goal.last_turn.claim else goal.slow_checks)]
    return _next_turn(goal)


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
    limit = spent_limit(goal)
    if goal.messages and not (limit and limit.cause == "time"):
        return _prompt(
            goal,
            prompts.user_message(goal),
            origin="user",
            messages_sent=len(goal.messages),
            notes_sent=len(goal.notes),
        )
    if limit is None:
        return _prompt(goal, prompts.continuation(goal), notes_sent=len(goal.notes))
    if limit.cause in ("tokens", "cost") and goal.pending.wrap_up and 0 < goal.turns_used < goal.max_turns:
        return _prompt(set_pending(goal, wrap_up=False), prompts.wrap_up(goal, limit.fact), wrap_up=True)
    last = goal.last_turn.reason if goal.last_turn and limit.cause == "turns" else ""
    return next_step(replace(goal, status=Paused(limit.cause, f"{limit.reason} {last}".strip())))


def _prompt(goal: Goal, text: str, **details: Any) -> tuple[Goal, list[Effect]]:
    goal = begin(set_pending(goal, reply=False), "working", **details)
    return goal, [Prompt(goal.steps_begun, text)]
