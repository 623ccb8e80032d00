"""Tasks in worktrees hand over their work one at a time, each on top of all that has landed before it."""

from goalward.goal.assessment import Conclusion
from goalward.goal.records import replace
from goalward.goal.rules.edits import add_note, set_pending, with_turn, without_assessment
from goalward.goal.rules.outcomes import going_on, recorded
from goalward.goal.state import STAGES, Active, Assessment, Goal
from goalward.goal.text import listed
from goalward.goal.transitions import move
from goalward.plans import events
from goalward.plans.rules import endings
from goalward.plans.rules.jobs import changed, closed
from goalward.plans.run import Job, PlanRun

NEW_BASE = "Other work has landed since you began, and your changes now lie on top of it."


def with_turn_to_land(plan: PlanRun) -> PlanRun:
    """Chooses the job that may land next.

    A job keeps that right while it is assessed on the new base, or the others would overtake it again.
    """
    if not plan.in_worktrees or ((job := plan.job(plan.landing)) and _is_delivering(job)):
        return plan
    ready = (job.key for job in plan.jobs if _is_delivering(job) and _is_at_the_last_stage(job.goal))
    return replace(plan, landing=None if plan.stale or plan.whole.work else next(ready, None))


def _is_delivering(job: Job) -> bool:
    goal = job.goal
    goes_on = isinstance(goal.status, Active) and not (job.ending or goal.in_turn or goal.messages)
    return goes_on and goal.pending.delivery


def _is_at_the_last_stage(goal: Goal) -> bool:
    return goal.assessment is not None and goal.assessment.stages == ("deliver",)


def outdated(plan: PlanRun, job: Job, event: events.Outdated) -> PlanRun:
    goal = replace(job.goal, work=None)
    return plan.with_job(job.key, goal=goal, needs="new_base", patch=event.patch, patch_base=event.base)


def checked_out(plan: PlanRun, job: Job, event: events.CheckedOut) -> PlanRun:
    goal = replace(job.goal, work=None, base_commit=event.head, part=replace(job.goal.part, step=event.step))
    if job.needs == "worktree" and not goal.last_turn:  # what its hooks have written is not the work's
        goal = replace(goal, created_at=goal.updated_at)
    # Update the baseline: the last task to land has just run the shared checks on this very commit.
    if goal.baseline:
        latest = {check.command: check for check in plan.latest}
        baseline = tuple(latest.get(check.command, check) for check in goal.baseline)
        goal = replace(goal, baseline=baseline, failed_tree=None, scores=())
    task = plan.task(job.key)
    has_changes = job.needs == "new_base" or (task and task.was_set_aside)
    return plan.with_job(job.key, goal=goal, needs="changes" if has_changes else None)


def restored(plan: PlanRun, job: Job, event: events.TaskRestored) -> PlanRun:
    is_moved = job.goal.last_turn is not None
    plan = plan.with_job(job.key, goal=replace(job.goal, work=None), needs=None, patch=None, patch_base=None)
    if not is_moved:
        plan = endings.restored(plan, job, event)
    if event.left:
        return changed(plan, job.key, lambda goal: _conflicting(goal, event.left, is_moved))
    return changed(plan, job.key, _to_be_checked_again) if is_moved else plan


def _conflicting(goal: Goal, paths: tuple[str, ...], is_moved: bool) -> Goal:
    reason = f"It conflicts with work that has landed since, in {listed(paths, 20)}."
    advice = "Resolve that so that both sides' work stays, and take out the conflict markers."
    goal = add_note(set_pending(without_assessment(goal), delivery=False), f"{NEW_BASE} {reason} {advice}")
    if not is_moved:
        return goal
    # Drop its check results. They are from the old base, whose failures other work may have fixed since.
    return recorded(with_turn(goal, proof=None, checks=()), Conclusion("continue", reason))


def _to_be_checked_again(goal: Goal) -> Goal:
    """The judge has read these same changes, so its verdict stands, as does a review.

    All else is run on the merged tree.
    """
    if goal.assessment and _is_at_the_last_stage(goal):
        stages = tuple(stage for stage in STAGES if stage not in ("judge", "review"))
        verdict, reviewed = goal.assessment.verdict, goal.assessment.reviewed
        goal = replace(goal, assessment=Assessment(stages, verdict=verdict, reviewed=reviewed, thorough=True))
    return add_note(goal, NEW_BASE)


def given_up(plan: PlanRun, event: events.GivenUp) -> PlanRun:
    """If the plan comes back, the task is taken up as one that was set aside."""
    job = plan.job(event.key)
    assert job
    return closed(plan, job, was_set_aside=True, patch=event.patch, patch_base=event.base)


def not_landed(plan: PlanRun, job: Job, event: events.NotLanded) -> PlanRun:
    def sent_back(goal: Goal) -> Goal:
        outcome = Conclusion("blocked" if event.needs_user else "continue", event.reason)
        goal = recorded(with_turn(replace(goal, work=None), proof=None), outcome)
        if event.needs_user:
            return move(goal, "block", event.reason)
        return going_on(add_note(goal, event.reason), event.reason)

    return changed(plan, job.key, sent_back)
