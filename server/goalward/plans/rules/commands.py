"""What the user's commands mean for a plan. Most go to each of its goals, and then to the whole."""

from collections.abc import Callable

from goalward.goal import events
from goalward.goal.records import replace
from goalward.goal.rules import HANDLERS, answers, controls, criteria, rollbacks
from goalward.goal.rules.conversations import leaves_conversation
from goalward.goal.rules.edits import add_note, set_pending
from goalward.goal.spec import Limits
from goalward.goal.state import OVERSTEPS, Goal, Waiting
from goalward.goal.transitions import can_move, move
from goalward.plans.events import Restored
from goalward.plans.rules.endings import ABOUT_THE_WORK
from goalward.plans.rules.jobs import changed, closed, limits_for, pooled, rulings_of
from goalward.plans.run import BeforeRollback, Ending, Job, PlanRun, TaskState, as_goal


def to_all(plan: PlanRun, event: events.Event, wanted: Callable[[Job], bool] = lambda _: True) -> PlanRun:
    handle = HANDLERS[type(event)]
    for job in filter(wanted, plan.jobs):
        plan = changed(plan, job.key, lambda goal: handle(goal, event))
    return to_the_whole(plan, event)


def to_the_whole(plan: PlanRun, event: events.Event) -> PlanRun:
    return replace(plan, whole=HANDLERS[type(event)](plan.whole, event))


def to_the_folder(plan: PlanRun, event: events.Event) -> PlanRun:
    return to_all(plan, event, lambda _: not plan.in_worktrees)


def resume(plan: PlanRun, event: events.Resume) -> PlanRun:
    """New limits apply to the whole plan. A task that has spent its own limit is set aside as usual."""
    limits = plan.whole.spec.limits.overridden_by(event.limits)

    def resumed(goal: Goal, job: Job) -> Goal:
        unlimited = replace(goal, spec=replace(goal.spec, limits=Limits()))
        after = controls.resume(unlimited, replace(event, limits=Limits()))
        if plan.in_worktrees and event.switches:  # only the agent in the plan's folder was started anew
            conversation = None if leaves_conversation(goal, event) else goal.conversation
            after = set_pending(replace(after, conversation=conversation), fresh=True)
        return replace(after, spec=replace(goal.spec, limits=limits_for(limits, job.limits)))

    after = plan
    for job in plan.jobs:
        after = changed(after, job.key, lambda goal: resumed(goal, job))  # noqa: B023 (it is called at once)
    return to_the_whole(after, event)


def wait_for(plan: PlanRun, event: events.WaitFor) -> PlanRun:
    return to_all(plan, event, lambda job: can_move(job.goal, "wait"))


def unwait(plan: PlanRun, event: events.Unwait) -> PlanRun:
    return to_all(plan, event, lambda job: isinstance(job.goal.status, Waiting))


def specified(plan: PlanRun, event: events.Specified) -> PlanRun:
    """Applies a changed spec to the plan and its jobs.

    The event's spec was made from the one that `as_goal` shows, and only its subgoals belong to a single
    task.
    """
    whole, shown = plan.whole.spec, as_goal(plan).spec
    added = tuple(check for check in event.spec.checks if check not in shown.checks)
    turns = event.spec.limits.max_turns
    limits = replace(
        event.spec.limits, max_turns=whole.limits.max_turns if turns == shown.limits.max_turns else turns
    )
    for job in plan.jobs:
        own = job.goal.spec
        spec = replace(
            event.spec,
            objective=own.objective,
            context=own.context,
            measure=own.measure,
            target=own.target,
            subgoals=own.subgoals if plan.in_worktrees else event.spec.subgoals,
            checks=tuple(dict.fromkeys((*own.checks, *added))),
            limits=limits_for(limits, job.limits),
        )
        plan = changed(plan, job.key, lambda goal: criteria.specified(goal, events.Specified(spec)))  # noqa: B023
    checks = tuple(dict.fromkeys((*whole.checks, *added)))
    spec = replace(
        event.spec, objective=whole.objective, context="", subgoals=(), checks=checks, limits=limits
    )
    spec = replace(spec, measure=whole.measure, target=whole.target)
    return to_the_whole(plan, replace(event, spec=spec))


def answer(plan: PlanRun, event: events.Answer) -> PlanRun:
    before = plan.whole
    for job in plan.jobs:
        if any(asked.id in event.questions for asked in job.goal.questions):
            # The drift that the event reports is that of the plan's folder.
            own = replace(event, drift=None) if plan.in_worktrees else event
            plan = changed(plan, job.key, lambda goal: answers.answer(goal, own))  # noqa: B023
            plan = _answered_while_set_aside(plan, job, event)
    plan = replace(plan, whole=answers.with_answers(plan.whole, event))
    aside = [task for task in plan.tasks if any(asked.id in event.questions for asked in task.questions)]
    for task in aside:
        plan = _answered_aside(plan, task, event)
    if any((now := plan.task(task.key)) and now.status == "pending" for task in aside):
        crossed = any(asked.kind in OVERSTEPS for asked in plan.whole.questions)
        plan = replace(plan, ended=False, whole=plan.whole if crossed else move(plan.whole, "resume"))
    return replace(plan, whole=answers.unless_halted(before, plan.whole, event))


def _answered_aside(plan: PlanRun, task: TaskState, event: events.Answer) -> PlanRun:
    """Answers for a task that is set aside.

    It runs again if no question is left or it is sent back, and its agent gets the notes then.
    """
    own = replace(plan.whole.consent, **rulings_of(task))
    stand_in = replace(plan.whole, consent=own, questions=task.questions, notes=task.notes, last_turn=None)
    after = answers.with_answers(move(stand_in, "resume"), event)
    plan = plan.with_whole(consent=pooled(plan.whole.consent, after.consent)).with_task(
        task.key, questions=after.questions, notes=after.notes, **rulings_of(after.consent)
    )
    if after.questions and event.choice != "reject":
        return plan
    return plan.with_task(task.key, status="pending", reason="", accepted=event.choice == "accept")


def _answered_while_set_aside(plan: PlanRun, before: Job, event: events.Answer) -> PlanRun:
    """Handles an answer that comes while the task is being set aside.

    The task is then taken up again, as if the answer had come later.
    """
    job = plan.job(before.key)
    asked = [each.id in event.questions for each in before.goal.questions if each.kind in ABOUT_THE_WORK]
    if not (job and job.ending and job.ending.status == "review" and any(asked)):
        return plan
    if event.choice != "reject" and not all(asked):
        return plan
    return plan.with_job(job.key, ending=Ending("pending", "", accepted=event.choice == "accept"))


def restored(plan: PlanRun, restoring: Restored) -> PlanRun:
    """Handles a rollback.

    If it reached back into earlier tasks, the current task ends, and runs again after them.
    """
    event, earlier = restoring.event, plan.before_rollback
    if not event.paths or isinstance(event, events.Reverted):
        return to_the_folder(plan, event)
    is_undone, after = rollbacks.leaves_no_trace(plan.whole, event), to_the_folder(plan, event)
    remembered = (earlier or BeforeRollback(plan.tasks, plan.jobs)) if after.whole.before_rollback else None
    after = replace(after, before_rollback=remembered)
    if earlier and is_undone:
        note = "The user rolled files back, and undid that. Read them again before you edit."
        gone = tuple(replace(job, goal=add_note(job.goal, note)) for job in earlier.jobs)
        return replace(after, tasks=earlier.tasks, jobs=after.jobs or gone)
    if restoring.tasks in ((), plan.tasks):
        return after
    after = replace(after, tasks=restoring.tasks, latest=())
    return closed(after, after.in_folder) if after.in_folder else after
