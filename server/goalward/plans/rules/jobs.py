"""A task's goal: how it is made, what it shares with the plan while it runs, and what is kept of it."""

from collections.abc import Callable
from typing import Any

from goalward.goal.denials import with_denial
from goalward.goal.evidence import Usage
from goalward.goal.handover import Handover
from goalward.goal.measure.climb import Climb
from goalward.goal.messages import Message
from goalward.goal.part import Part
from goalward.goal.records import replace
from goalward.goal.rules.edits import add_warning, set_pending
from goalward.goal.rules.turns import NO_COST_FIGURES
from goalward.goal.spec import GoalSpec, Limits
from goalward.goal.state import Active, Consent, Goal, Pending
from goalward.goal.transitions import move
from goalward.plans.briefing import part_for
from goalward.plans.events import Place
from goalward.plans.run import Brief, Job, PlanRun, TaskState

MAX_WARNINGS = 50
MAX_MESSAGES = 20

# Fields that the plan and all its goals share. A goal gets them before each change, and gives them back.
SHARED = (
    "policy",
    "roster",
    "reviewer",
    "chats",
    "consent",
    "warnings",
    "commits",
    "outputs",
    "offered",
    "asked",
    "steps_begun",
)
# A goal gets these when it is made. One in the plan's folder gives them back when it ends.
HANDED_ON = ("agent", "model")
# These stay with the plan's folder.
OF_THE_FOLDER = (
    "id",
    "folder",
    "folder_inode",
    "branch",
    "left_for",
    "conversation",
    "conversation_turns",
    "conversation_cost",
    "undone",
)
# Questions about the whole plan. Each goal has a copy, since none is done while one is open.
_FOR_ALL = ("check", "trust", "paths")


def begun(plan: PlanRun, brief: Brief, head: str | None, place: Place | None) -> PlanRun:
    whole, task = plan.whole, plan.task(brief.key)
    assert task
    known = {check.command: check for check in plan.latest if not place}
    spec = spec_for(plan, brief, (*brief.criteria, *task.subgoals))
    where = {"id": place.goal_id, "folder": place.folder, "branch": place.branch} if place else {}
    goal = Goal(
        **(where or _taken(whole, OF_THE_FOLDER)),
        **_taken(whole, (*SHARED, *HANDED_ON)),
        spec=spec,
        source=whole.source,
        created_at=whole.created_at,
        updated_at=whole.updated_at,
        commit=whole.commit,
        base_commit=head,
        part=Part(turns_before=whole.turn_count, step=0 if place else whole.part.step, model=brief.model),
        pending=Pending() if place else Pending(reply=whole.pending.reply, fresh=whole.pending.fresh),
        questions=tuple(asked for asked in whole.questions if asked.kind in _FOR_ALL),
        messages=(*whole.messages, *task.messages),
        notes=task.notes,
        handover=Handover(messages=whole.handover.messages),
    )
    goal = replace(goal, consent=replace(goal.consent, **rulings_of(task)))
    if task.is_undone and task.measured:
        goal = replace(goal, climb=Climb(task.measured.command, task.measured.start))
    results = tuple(known[command] for command in spec.checks if command in known)
    if known and len(results) == len(spec.checks):
        slow = tuple(check.command for check in results if check.seconds > whole.policy.slow_check)
        goal = replace(goal, baseline=results, slow_checks=slow)
    else:
        goal = replace(goal, part=replace(goal.part, known=results))
    job = Job(task.key, task.id, goal, brief.limits, brief.criteria, brief.own_checks)
    if place:
        job = replace(job, needs="worktree", patch=task.patch, patch_base=task.patch_base)
    elif task.was_set_aside:
        job = replace(job, needs="changes")
    whole = replace(whole, messages=(), notes=(), before_rollback=None)
    plan = plan.with_task(task.key, questions=(), messages=())
    return replace(
        plan,
        whole=whole if place else set_pending(whole, reply=False),
        jobs=(*plan.jobs, replace(job, goal=replace(goal, part=part_for(plan, job)))),
        before_rollback=None,
    )


def spec_for(plan: PlanRun, brief: Brief, subgoals: tuple[str, ...]) -> GoalSpec:
    """Checks that came from a flag, the team's file or an answer are for every task."""
    spec = plan.whole.spec
    given = [check for check in spec.checks if check not in plan.file_checks]
    return replace(
        spec,
        objective=brief.objective,
        context=brief.context,
        subgoals=tuple(dict.fromkeys(subgoals)),
        checks=(*(check for check in brief.checks if check not in given), *given),
        limits=limits_for(spec.limits, brief.limits),
        measure=brief.measure,
        target=brief.target,
    )


def limits_for(whole: Limits, own: Limits) -> Limits:
    """A task's limits.

    The plan's turn limits apply to each task. Its other limits apply to all tasks together, so the plan
    checks those itself.
    """
    return Limits(max_turns=whole.max_turns, fresh_every=whole.fresh_every).overridden_by(own)


def lent(plan: PlanRun, job: Job) -> Goal:
    """The job's goal, with the shared fields brought up to date."""
    goal, whole = job.goal, plan.whole
    shared, consent = _taken(whole, SHARED), replace(whole.consent, **rulings_of(goal.consent))
    shared["consent"] = goal.consent if consent == goal.consent else consent
    behind = {name: value for name, value in shared.items() if value is not getattr(goal, name)}
    return replace(goal, **behind) if behind else goal


def rulings_of(holder: Consent | TaskState) -> dict[str, Any]:
    """A test that contradicts one task may be all that holds the next to the truth."""
    return {"wrong_tests": holder.wrong_tests, "right_tests": holder.right_tests}


def pooled(whole: Consent, own: Consent) -> Consent:
    """A task's consent as the whole keeps it: with every task's rulings, for the report."""
    wrong = dict.fromkeys((*whole.wrong_tests, *own.wrong_tests))
    right = dict.fromkeys((*whole.right_tests, *own.right_tests))
    return replace(own, wrong_tests=tuple(wrong), right_tests=tuple(right))


def changed(plan: PlanRun, key: int, change: Callable[[Goal], Goal]) -> PlanRun:
    job = plan.job(key)
    assert job
    return with_goal(plan, job, change(lent(plan, job)))


def with_goal(plan: PlanRun, job: Job, goal: Goal) -> PlanRun:
    """Stores a changed goal, which must have come from `lent`.

    The plan takes on its spend, denials and latest turn.
    """
    before, whole, turns = job.goal, plan.whole, job.turns
    if goal is before:
        return plan
    kept = _taken(goal, SHARED)
    kept["consent"] = pooled(whole.consent, goal.consent)
    kept["warnings"] = goal.warnings[-MAX_WARNINGS:]
    if goal.usage is not before.usage:
        kept["usage"] = whole.usage + _more(goal.usage, before.usage)
    if goal.denials is not before.denials:
        denial = replace(goal.denials[-1], tasks=(job.id,))
        kept["denials"] = with_denial(whole.denials, denial, whole.turn_count + 1)
    if goal.turn_count > before.turn_count:
        turns = (*turns, whole.turn_count + 1)
        told = dict.fromkeys((*whole.handover.messages, *goal.handover.messages))
        kept["handover"] = Handover(messages=tuple(told)[-MAX_MESSAGES:])
        kept |= {"part": replace(whole.part, turns_before=turns[-1]), "before_rollback": None}
        plan = replace(plan, before_rollback=None)
    if (turn := goal.last_turn) and turn is not before.last_turn:
        # Goals in worktrees count their turns side by side, so the plan numbers them as they end.
        kept["last_turn"] = replace(turn, number=turns[-1]) if turns else turn
    whole = replace(whole, **kept)
    if turns != job.turns and turn and whole.spec.limits.max_cost and turn.usage.cost is None:
        whole = add_warning(whole, NO_COST_FIGURES)
    return replace(plan.with_job(job.key, goal=goal, turns=turns), whole=whole)


def closed(plan: PlanRun, job: Job, **outcome: Any) -> PlanRun:
    """The task's record takes the turns and the spend of its goal, which is then dropped."""
    goal, whole = job.goal, plan.whole
    if task := plan.task(job.key):
        plan = plan.with_task(
            task.key,
            turns=(*task.turns, *job.turns),
            usage=task.usage + goal.usage,
            seconds=round(task.seconds + goal.time_used, 1),
            subgoals=tuple(text for text in goal.spec.subgoals if text not in job.criteria),
            **rulings_of(goal.consent),
            **{"accepted": False, "notes": (), **outcome},
        )
    whole = replace(whole, messages=(*whole.messages, *(m for m in goal.messages if m not in whole.messages)))
    if not plan.in_worktrees:
        spoken = goal.pending.fresh or not goal.pending.briefing or goal.last_turn is not None
        whole = replace(whole, **_taken(goal, (*HANDED_ON, *OF_THE_FOLDER, "scores", "turns_used")))
        whole = set_pending(whole, reply=goal.pending.reply, fresh=spoken)
    jobs = tuple(each for each in plan.jobs if each.key != job.key)
    whole = move(whole, "go_on") if isinstance(whole.status, Active) else whole
    return to_be_read(replace(plan, whole=whole, jobs=jobs))


def to_be_read(plan: PlanRun) -> PlanRun:
    """Has the file read again. A reading in flight is dropped, since it began before this change."""
    work = plan.whole.work
    return replace(plan.with_whole(work=None) if work and work.phase == "starting" else plan, stale=True)


def warned(plan: PlanRun, *texts: str | Message) -> PlanRun:
    whole = plan.whole
    for text in texts:
        whole = add_warning(whole, text)
    return plan.with_whole(warnings=whole.warnings[-MAX_WARNINGS:]) if texts else plan


def _taken(goal: Goal, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(goal, name) for name in names}


def _more(now: Usage, before: Usage) -> Usage:
    cost = None if now.cost is None else now.cost - (before.cost or 0.0)
    return Usage(now.generated - before.generated, now.input - before.input, cost, now.estimated)
