"""What follows from reading the plan's file: tasks begin, change or leave, and at last the plan ends."""

import functools
from typing import cast

from goalward.goal.assessment import describe_failure
from goalward.goal.messages import Message
from goalward.goal.records import replace
from goalward.goal.rules.edits import add_note, during_turn, reassessed, without_assessment
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Active, Assessment, Cause, Goal
from goalward.goal.text import counted, one_line
from goalward.goal.transitions import move
from goalward.plans import events
from goalward.plans.briefing import part_for
from goalward.plans.rules.endings import TAKEN_OUT
from goalward.plans.rules.jobs import begun, closed, spec_for, warned
from goalward.plans.run import SET_ASIDE, Brief, Ending, Job, PlanRun


def advanced(plan: PlanRun, event: events.Advanced) -> PlanRun:
    plan = _as_read(warned(plan, *event.warnings), event)
    briefs, places = {brief.key: brief for brief in event.briefs}, dict(event.places)
    for job in plan.jobs:
        plan = _revised(plan, job, brief) if (brief := briefs.pop(job.key, None)) else _left(plan, job)
    for brief in briefs.values():
        plan = begun(plan, brief, event.head, places.get(brief.key))
    if event.broken:
        return functools.reduce(_broken, event.broken, replace(plan, latest=()))
    return plan if plan.jobs or plan.stale else _ended(plan, event)


def _as_read(plan: PlanRun, event: events.Advanced) -> PlanRun:
    states = {task.key: task for task in (*plan.tasks, *event.changed)}
    tasks = tuple(states.values() if event.order is None else map(states.__getitem__, event.order))
    whole = plan.whole
    given = [check for check in whole.spec.checks if check not in plan.file_checks]
    written = tuple(check for check in event.checks if check not in given)
    spec = replace(whole.spec, objective=event.title, checks=(*written, *given))
    source, name = event.moved_to or (whole.source, plan.name)
    part = replace(whole.part, step=event.base, apart=name)
    whole = replace(whole, work=None, spec=spec, source=source, part=part)
    return replace(plan, whole=whole, name=name, tasks=tasks, file_checks=written, stale=False, resumed=False)


def _revised(plan: PlanRun, job: Job, brief: Brief) -> PlanRun:
    goal, task = job.goal, plan.task(job.key)
    assert task
    added = (text for text in goal.spec.subgoals if text not in job.criteria)
    taken_out = set(job.criteria) - set(goal.spec.subgoals)
    spec = spec_for(plan, brief, (*(text for text in brief.criteria if text not in taken_out), *added))
    is_edited = _asked(spec) != _asked(goal.spec)
    goal = replace(goal, spec=spec)
    if is_edited and not (goal.last_turn or goal.work):
        goal = replace(goal, baseline=None)
    elif is_edited:
        goal = add_note(goal, "The user has edited this task. Go by what it says now.")
        goal = reassessed(goal) if goal.assessment else goal
    job = replace(job, id=task.id, goal=goal, own_checks=brief.own_checks)
    goal = replace(goal, part=replace(part_for(plan, job), model=brief.model))
    changes = {"limits": brief.limits, "criteria": brief.criteria, "own_checks": brief.own_checks}
    return plan.with_job(job.key, id=task.id, goal=goal, **changes)


def _asked(spec: GoalSpec) -> object:
    return spec.criteria(), spec.commands, spec.target


def _left(plan: PlanRun, job: Job) -> PlanRun:
    """The user has ticked a running task, or taken it out.

    In the plan's own folder, a tick keeps its changes.
    """
    task = plan.task(job.key)
    if task and task.status == "done" and not plan.in_worktrees:
        return replace(closed(plan, job), latest=())
    goal = during_turn(without_assessment(job.goal), cancelling=True)
    return plan.with_job(job.key, goal=goal, ending=Ending(task.status if task else "skipped", TAKEN_OUT))


def _broken(plan: PlanRun, found: tuple[int, str]) -> PlanRun:
    """Later work has broken a done task.

    It runs again only once, since two tasks may keep undoing each other.
    """
    key, wrong = found
    task, fact = plan.task(key), f"It was done, but after later work {wrong}."
    assert task
    plan = plan.with_task(key, is_undone=True)
    if task.reopened:
        advice = "If a later task is meant to end that, take the check or the measure out of the plan."
        return plan.with_task(key, status="blocked", reason=f"{fact} {advice}", remedies=(), proof=None)
    note = f"{fact} Mend that, and keep what the later tasks did."
    plan = plan.with_task(key, status="pending", proof=None, reopened=True, notes=(note,))
    return warned(plan, f"Task {task.id} runs again. {fact}")


def _ended(plan: PlanRun, event: events.Advanced) -> PlanRun:
    if not isinstance(plan.whole.status, Active):
        return plan
    plan = replace(plan.with_whole(changed=event.net), ended=True, latest=())
    if any(task.status not in ("done", "skipped") for task in plan.tasks):
        return replace(plan, whole=_as_the_first_left(plan))
    if event.failing:
        fact = f"{_tally(plan)} But the plan's {describe_failure(event.failing)}."
        reason = f"{fact} Mend that, or add a task that does. Then resume."
        return replace(plan, whole=move(plan.whole, "block", reason))
    unread = (*plan.whole.messages, *(text for task in plan.tasks for text in task.messages))
    late = (f"Your message came after the last task: {one_line(text, 300)}" for text in unread)
    plan = warned(plan, *late).with_whole(messages=(), assessment=Assessment((), event.tree), questions=())
    return replace(plan, whole=move(plan.whole, "finish", _tally(plan)))


def _as_the_first_left(plan: PlanRun) -> Goal:
    left = [task for task in plan.tasks if task.status not in ("done", "skipped")]
    first = next((task for task in left if task.status != "pending"), left[0])
    text = f"{_tally(plan)} Task {first.id}, {one_line(first.title, 60)}: {first.reason}"
    reason = Message(text, first.remedies if first.status in SET_ASIDE else ())
    if first.status == "paused":
        return move(plan.whole, "halt", reason, cause=cast(Cause, first.cause))
    return move(plan.whole, "review" if first.status == "review" else "block", reason)


def _tally(plan: PlanRun) -> str:
    statuses = [task.status for task in plan.tasks]
    done, skipped, total = statuses.count("done"), statuses.count("skipped"), len(statuses)
    if done == total:
        return f"All {total:,} tasks are done." if total > 1 else "Its task is done."
    why = "not picked" if plan.only else "optional"
    rest = f", and {skipped:,} {'is' if skipped == 1 else 'are'} {why}" if skipped else ""
    return f"{done:,} of {counted(total, 'task')} {'is' if done == 1 else 'are'} done{rest}."


def tried_again(plan: PlanRun) -> PlanRun:
    """Makes the set-aside tasks pending again, when a plan that had ended is resumed."""
    tasks = (
        replace(task, status="pending", reason="", reopened=False)
        if task.status in (*SET_ASIDE, "pending")
        else task
        for task in plan.tasks
    )
    return replace(plan.with_whole(assessment=None), tasks=tuple(tasks), ended=False)
