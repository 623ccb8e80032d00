"""The one place where a plan changes: a pure function from (plan, event) to (plan, effects).

A plan is the parent of ordinary goals, one for each task in hand. An event goes to the goal that it is for,
and is handled by that goal's own rules. Then three things follow, in this order:

1. A goal that is done, or that cannot go on, ends its task (`endings`).
2. Each goal takes its next step. The plan puts its own steps between them, and minds its limits.
3. The plan is active while any of its goals is, or while it has the file to read. Otherwise it has the
   status of the first goal, and with no goal left, that of the first task that is not done (`tasks`).
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from goalward.goal import events, rules
from goalward.goal.effects import Effect, Sleep
from goalward.goal.records import replace
from goalward.goal.rules.edits import set_pending, with_turn
from goalward.goal.rules.limits import spent_limit
from goalward.goal.rules.next_step import (
    asking_for_claim,
    baseline_step,
    begin,
    halted,
    owed_step,
    without_dead_work,
    work_step,
)
from goalward.goal.state import Active, Goal, Waiting
from goalward.plans import events as plan_events
from goalward.plans.events import Advance, BringBack, CheckOut, InWorktree, PlanEffect, PlanStep, SetAside
from goalward.plans.rules import addressing, commands, endings, landing, tasks
from goalward.plans.rules.jobs import changed, lent, to_be_read, with_goal
from goalward.plans.run import Job, PlanRun, as_goal, plan_of

# Any other event is for the goal in the folder or the worktree that it comes from.
HANDLERS: dict[type[events.Event], Callable[[PlanRun, Any], PlanRun]] = {
    events.Specified: commands.specified,
    events.Pause: commands.to_all,
    events.Stop: commands.to_all,
    events.Clear: commands.to_all,
    events.BroughtBack: commands.to_all,
    events.Recovered: commands.to_all,
    events.Resume: commands.resume,
    events.Say: addressing.say,
    events.Answer: commands.answer,
    events.WaitFor: commands.wait_for,
    events.Unwait: commands.unwait,
    events.BranchChanged: commands.to_the_folder,
    events.Warned: commands.to_the_whole,
    events.PolicyChanged: commands.to_the_whole,
    plan_events.Restored: commands.restored,
    plan_events.FileEdited: lambda plan, _: to_be_read(plan),
    plan_events.GivenUp: landing.given_up,
    plan_events.Advanced: tasks.advanced,
}
JOB_HANDLERS: dict[type[events.Event], Callable[[PlanRun, Job, Any], PlanRun]] = {
    plan_events.TaskEdited: endings.task_edited,
    plan_events.TaskSetAside: endings.set_aside,
    plan_events.TaskRestored: lambda plan, *given: (landing if plan.in_worktrees else endings).restored(
        plan, *given
    ),
    plan_events.Outdated: landing.outdated,
    plan_events.CheckedOut: landing.checked_out,
    plan_events.NotLanded: landing.not_landed,
}


def apply(goal: Goal, event: events.Event, now: float) -> tuple[Goal, Sequence[PlanEffect]]:
    """Applies an event to any goal, plan or not. Raises GoalwardError if a command makes no sense for it."""
    if (before := plan_of(goal)) is None:
        return rules.apply(goal, event, now)
    key, inner = (event.key, event.event) if isinstance(event, plan_events.FromWorktree) else (None, event)
    if (key and not before.job(key)) or (isinstance(inner, events.Result) and not goal.awaits(inner.step_id)):
        return goal, []
    plan = _noting_resume(before, _with_status(_settled(_handled(_timed(before, inner, now), key, inner))))
    plan, effects = _stepped(plan)
    for job in plan.jobs:
        alarms = rules.alarms((before.job(job.key) or job).goal, job.goal, inner)
        effects += _addressed(plan, job, alarms)
    own = rules.alarms(before.whole, plan.whole, inner)
    if plan.jobs:  # the plan's wait is then a task's wait, which has its own alarm
        own = [alarm for alarm in own if not isinstance(alarm, Sleep)]
    return as_goal(plan), [*effects, *own]


def as_it_reads(plan: PlanRun, requests: Collection[str], *, unowned: bool) -> Goal:
    """How a plan is shown while a stored `pause` or `stop` waits for its owner, or while it has no owner."""
    if requests and not plan.whole.finished:
        plan = commands.to_all(plan, events.Stop() if "stop" in requests else events.Pause())
    return as_goal(_with_status(commands.to_all(plan, events.Recovered()) if unowned else plan))


def _timed(plan: PlanRun, event: events.Event, now: float) -> PlanRun:
    time_used = rules.timed(replace(plan.whole, work=as_goal(plan).work), event, now).time_used
    jobs = tuple(replace(job, goal=rules.timed(job.goal, event, now)) for job in plan.jobs)
    return replace(plan.with_whole(time_used=time_used, updated_at=now), jobs=jobs)


def _handled(plan: PlanRun, key: int | None, event: events.Event) -> PlanRun:
    if key is None and type(event) in HANDLERS:
        return HANDLERS[type(event)](plan, event)
    if isinstance(event, events.StepFailed) and plan.whole.awaits(event.step_id):
        plan = commands.to_all(plan, events.Stop("interrupted", event.error), lambda job: job.goal.running)
        return commands.to_the_whole(plan, event) if plan.whole.work else plan
    if (job := plan.job(key) or plan.in_folder) is None:
        return commands.to_the_whole(plan, event)  # such as a turn that the user takes between two tasks
    if type(event) in JOB_HANDLERS:
        return JOB_HANDLERS[type(event)](plan, job, event)
    if isinstance(event, events.TurnStarted) and key is None and plan.whole.work:
        plan = to_be_read(plan)
    if isinstance(event, events.Delivered):
        plan = plan.with_task(job.key, commit=event.commit.id if event.commit else None)
        event = replace(event, warnings=tuple(f"Task {job.id}: {text}" for text in event.warnings))

    def handle(goal: Goal) -> Goal:
        after = rules.HANDLERS[type(event)](goal, event)
        if job.ending and job.ending.status == "blocked" and after.turn_count > goal.turn_count:
            return with_turn(after, outcome="blocked", reason=job.ending.reason)
        return after

    return changed(plan, job.key, handle)


def _settled(plan: PlanRun) -> PlanRun:
    for job in plan.jobs:
        plan = endings.settled(plan, job.key)
    return plan


def _with_status(plan: PlanRun) -> PlanRun:
    if not plan.jobs:
        return plan
    order = {"active": 0, "waiting": 1}
    status = min((job.goal.status for job in plan.jobs), key=lambda each: order.get(each.kind, 2))
    reads = plan.in_worktrees and plan.stale and isinstance(plan.whole.status, Active | Waiting)
    if plan.in_worktrees and (reads or isinstance(status, Active)):
        status = Active()
    return plan if status == plan.whole.status else plan.with_whole(status=status)


def _noting_resume(before: PlanRun, plan: PlanRun) -> PlanRun:
    """On a resume, marks the file as stale. The user may have edited it, or anything else, meanwhile."""
    if not isinstance(plan.whole.status, Active):
        return plan
    if not isinstance(before.whole.status, Active | Waiting):
        plan = replace(plan, stale=True, resumed=True, latest=plan.latest if plan.in_worktrees else ())
    return tasks.tried_again(plan) if plan.ended else plan


def _stepped(plan: PlanRun) -> tuple[PlanRun, list[PlanEffect]]:
    effects: list[PlanEffect] = []
    for key in [job.key for job in plan.jobs]:
        plan, started = _next_for_job(plan, key)
        effects += started
    plan = landing.with_turn_to_land(_with_status(plan))
    # New boundaries are for the tasks' goals to audit: the whole has no changes of its own.
    whole = set_pending(without_dead_work(plan.whole), audit=False)
    if owed := owed_step(whole):
        whole, started_by_whole = owed
        effects += started_by_whole
    elif (
        (plan.stale or not plan.jobs)
        and not plan.landing
        and not (plan.in_folder and plan.in_folder.goal.work)
    ):
        whole = begin(whole, "starting")
        effects.append(Advance(whole.steps_begun))
    plan = replace(plan, whole=whole)
    return replace(plan, jobs=tuple(replace(job, goal=lent(plan, job)) for job in plan.jobs)), effects


def _next_for_job(plan: PlanRun, key: int) -> tuple[PlanRun, list[PlanEffect]]:
    job = plan.job(key)
    assert job
    goal = without_dead_work(lent(plan, job))
    limit = spent_limit(replace(plan.whole, turns_used=0)) or spent_limit(goal)
    found = owed_step(goal) or _plans_step(plan, job, goal) or work_step(goal, limit)
    if found is None:
        return _next_for_job(endings.settled(with_goal(plan, job, halted(goal, limit)), key), key)
    return with_goal(plan, job, found[0]), _addressed(plan, job, found[1])


def _plans_step(plan: PlanRun, job: Job, goal: Goal) -> tuple[Goal, Sequence[Effect | PlanStep]] | None:
    """The plan's own step for this job, or None if the goal can go on with its work."""

    def starting(step: Callable[[int], PlanStep]) -> tuple[Goal, list[PlanStep]]:
        return begin(goal, "starting"), [step(goal.steps_begun + 1)]

    if plan.in_folder and plan.whole.work:
        return goal, []
    if job.ending:
        return asking_for_claim(goal) or starting(SetAside)
    if plan.resumed or (plan.stale and plan.in_folder):
        return goal, []  # wait until the file has been read
    if job.needs in ("worktree", "new_base"):
        return starting(CheckOut)
    return baseline_step(goal) or (starting(BringBack) if job.needs else None)


def _addressed(plan: PlanRun, job: Job, effects: Sequence[Effect | PlanStep]) -> list[PlanEffect]:
    return [InWorktree(job.key, effect) if plan.in_worktrees else effect for effect in effects]
