"""A task ending, done or not, and one that is taken up again."""

from goalward.goal.briefing import MAX_PASSING_CHARS
from goalward.goal.closing import split_reply
from goalward.goal.evidence import CheckResult
from goalward.goal.messages import Message
from goalward.goal.records import replace
from goalward.goal.rules.edits import add_note, reassessed
from goalward.goal.rules.limits import spent_limit
from goalward.goal.rules.measures import taken_over
from goalward.goal.state import Blocked, Done, Goal, Paused, Review, Turn
from goalward.goal.text import last_of, listed, one_line
from goalward.goal.transitions import move
from goalward.plans import events
from goalward.plans.rules.jobs import changed, closed, warned
from goalward.plans.run import Ending, Job, PlanRun

MAX_REASON_CHARS = 600
MAX_LAST_WORDS = 400

ABOUT_THE_WORK = ("finding", "result", "dispute")
TAKEN_OUT = "The plan no longer asks for it."


def settled(plan: PlanRun, key: int) -> PlanRun:
    """Ends the task if its goal is done or cannot go on, so that the plan continues.

    A message from the user gives it another turn instead.
    """
    job = plan.job(key)
    assert job
    goal = job.goal
    if isinstance(goal.status, Done):
        return _done(plan, job)
    if job.ending and goal.messages and goal.work is None and job.ending.reason != TAKEN_OUT:
        return plan.with_job(key, ending=None)
    if ending := _ending(plan.whole, goal):
        # It stays active until its changes are set aside, since its agent may have to say which those are.
        return plan.with_job(key, goal=move(goal, "resume"), ending=job.ending or ending)
    return plan


def _ending(whole: Goal, goal: Goal) -> Ending | None:
    status = goal.status
    if isinstance(status, Blocked) and any(asked.kind == "dispute" for asked in goal.questions):
        return Ending("review", status.reason)  # only a task in review keeps its questions
    if isinstance(status, Blocked):
        return Ending("blocked", status.reason, remedies=status.remedies)
    if isinstance(status, Review) and all(asked.kind not in ("check", "trust") for asked in goal.questions):
        return Ending("review", status.reason)
    if not isinstance(status, Paused):
        return None
    if status.cause in ("stalled", "turns"):
        remedies = tuple(each for each in status.remedies if each.kind != "go_to_best_turn")
        return Ending("paused", status.reason, status.cause, remedies=remedies)
    own = spent_limit(goal)
    if own and own.cause == status.cause and not spent_limit(replace(whole, turns_used=0)):
        return Ending("paused", own.fact.replace("The", "The task's", 1), own.cause)
    return None


def _done(plan: PlanRun, job: Job) -> PlanRun:
    turn, assessment = job.goal.last_turn, job.goal.assessment
    assert turn and assessment, "only an assessed turn finishes a task"
    said = " ".join(split_reply(turn.reply)[0].split())
    latest = (
        replace(
            each,
            output=each.output if each.failed else last_of(each.output, MAX_PASSING_CHARS),
            excused=False,
        )
        for each in assessment.checks
    )
    plan = replace(
        plan,
        latest=tuple(latest),
        proven=_proven(plan, job, turn),
        last_words=said if len(said) <= MAX_LAST_WORDS else f"…{said[-MAX_LAST_WORDS:]}",
    )
    plan = plan.with_task(job.key, measured=assessment.measurement, is_undone=False)
    return closed(plan, job, status="done", reason="", proof=turn.proof.level if turn.proof else "judged")


def _proven(plan: PlanRun, job: Job, turn: Turn) -> tuple[CheckResult, ...]:
    """How many tests each done task's check must run at the end.

    Tests that this task was allowed to remove are subtracted.
    """
    lost = sum(found.lost for found in turn.findings)
    counts = {check.command: max(0, (check.tests_run or 0) - lost) for check in plan.proven}
    for check in (check for check in turn.checks if check.command in job.own_checks):
        counts[check.command] = max(counts.get(check.command, 0), check.tests_run or 0)
    return tuple(CheckResult(command, "passed", tests_run=count) for command, count in counts.items())


def task_edited(plan: PlanRun, job: Job, _: events.TaskEdited) -> PlanRun:
    return replace(changed(plan, job.key, reassessed), stale=True, landing=None)


def set_aside(plan: PlanRun, job: Job, event: events.TaskSetAside) -> PlanRun:
    ending = job.ending or Ending("pending", "")
    questions = tuple(
        replace(asked, text=f"Task {job.id}: {asked.text}")
        for asked in job.goal.questions
        if asked.kind in ABOUT_THE_WORK and ending.status == "review"
    )
    if ending.status == "review" and not questions:  # a resume has withdrawn them
        ending = Ending("pending", "")
    said = [f"Task {job.id}: {text}" for text in event.warnings]
    outcome = {"was_set_aside": True, "patch": event.patch, "patch_base": event.base}
    if ending.reason == TAKEN_OUT:
        changes = (
            f"Its changes are set aside, in {event.patch}." if event.patch else "It had changed nothing."
        )
        how = "ticked in" if ending.status == "done" else "taken out of"
        said.append(f"Task {job.id} was {how} {plan.name} while it ran. {changes}")
        plan = closed(plan, replace(job, goal=replace(job.goal, messages=())), **outcome)
    else:
        plan = closed(
            plan,
            job,
            **outcome,
            status=ending.status,
            reason=one_line(ending.reason, MAX_REASON_CHARS),
            remedies=ending.remedies,
            cause=ending.cause,
            proof=None,
            questions=questions,
            accepted=ending.accepted,
            notes=job.goal.notes if ending.status == "pending" else (),
        )
    plan = plan if plan.in_worktrees else replace(plan, latest=())
    return warned(plan, *(Message(text, topic="delivery") for text in said))


def restored(plan: PlanRun, job: Job, event: events.TaskRestored) -> PlanRun:
    """Continues a task whose set-aside changes have been put back."""
    task = plan.task(job.key)
    accepted = bool(task and task.accepted and not event.left)
    goal = replace(job.goal, work=None, last_turn=event.turn and replace(event.turn, accepted=accepted))
    goal = replace(goal, reviews=event.turn.reviews) if event.turn else goal
    if goal.spec.measure:  # its start was measured without these changes, and is not the best tree
        goal = taken_over(goal)
    if event.left and task and not plan.in_worktrees:
        fact = f"Other work has changed {listed(event.left)} since, so those changes could not be put back."
        plan = warned(plan, f"Task {task.id}: {fact} They are in {task.patch}.")
        goal = add_note(goal, f"{fact} Make them again.")
    plan = plan.with_task(job.key, patch=None, patch_base=None, was_set_aside=False)
    return plan.with_job(job.key, goal=reassessed(goal) if accepted and event.turn else goal, needs=None)
