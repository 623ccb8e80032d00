"""A plan's goal going from task to task. It stays active until none is left that can run."""

import functools
from dataclasses import replace
from typing import Any, cast

from goalward.goal import events
from goalward.goal.assessment import describe_failure
from goalward.goal.evidence import CheckResult, Usage
from goalward.goal.handover import Handover
from goalward.goal.messages import Message
from goalward.goal.plans.run import SET_ASIDE, Brief, Current, Ending, PlanRun, TaskState
from goalward.goal.rules.edits import add_note, add_warning, reassessed, set_pending, without_assessment
from goalward.goal.rules.limits import spent_limit
from goalward.goal.state import (
    OVERSTEPS,
    Active,
    Assessment,
    Blocked,
    Cause,
    Goal,
    Paused,
    Question,
    Review,
    Streaks,
    Turn,
    Waiting,
)
from goalward.goal.text import counted, listed, one_line
from goalward.goal.transitions import move

MAX_REASON_CHARS = 600
MAX_LAST_WORDS = 400
MAX_WARNINGS = 50

_ABOUT_THE_WORK = ("finding", "result")


def with_plan(goal: Goal, **changes: Any) -> Goal:
    return replace(goal, plan=replace(goal.plan, **changes)) if goal.plan else goal


def noting_resume(before: Goal, goal: Goal) -> Goal:
    """While the plan stood still, the user may have edited it, and anything else."""
    resumed = isinstance(goal.status, Active) and not isinstance(before.status, Active | Waiting)
    return with_plan(goal, stale=True, resumed=True, passed=()) if resumed else goal


def carried_on(goal: Goal) -> Goal:
    """What would stop another goal ends only the task. A message from the user gives it another turn."""
    plan, status = goal.plan, goal.status
    if plan and plan.ended and isinstance(status, Active):
        return _tried_again(goal, plan)
    if plan is None or plan.current is None:
        return goal
    if plan.current.ending and goal.messages and goal.work is None:
        return with_plan(goal, current=replace(plan.current, ending=None))
    if isinstance(status, Blocked):
        ending = Ending("blocked", status.reason, remedies=status.remedies)
    elif isinstance(status, Review) and all(asked.kind not in ("check", "trust") for asked in goal.questions):
        ending = Ending("review", status.reason)
    elif isinstance(status, Paused) and _is_the_tasks_own(goal, status.cause):
        ending = Ending("paused", status.reason, status.cause, remedies=status.remedies)
    else:
        return goal
    return with_plan(move(goal, "resume"), current=replace(plan.current, ending=ending))


def _is_the_tasks_own(goal: Goal, cause: Cause) -> bool:
    whole = spent_limit(goal)
    return cause in ("stalled", "turns") or (
        cause in ("tokens", "cost", "time") and (whole is None or whole.cause == "turns")
    )


def _tried_again(goal: Goal, plan: PlanRun) -> Goal:
    tasks = (
        replace(task, status="pending", reason="", reopened=False)
        if task.status in (*SET_ASIDE, "pending")
        else task
        for task in plan.tasks
    )
    kept = tuple(asked for asked in goal.questions if asked.task is None)
    goal = replace(goal, questions=kept, assessment=None)
    return with_plan(goal, tasks=tuple(tasks), ended=False, resumed=True)


def task_done(goal: Goal, commit: str | None) -> Goal:
    plan, turn, assessment = goal.plan, goal.last_turn, goal.assessment
    assert plan and turn and assessment, "only a plan's assessed turn finishes a task"
    said = " ".join(turn.reply.split())
    goal = with_plan(
        goal,
        passed=tuple(replace(check, output="") for check in assessment.checks),
        proven=_proven(plan, turn),
        last_words=said if len(said) <= MAX_LAST_WORDS else f"…{said[-MAX_LAST_WORDS:]}",
    )
    level = turn.proof.level if turn.proof else "judged"
    return _closed(goal, status="done", reason="", proof=level, commit=commit)


def _proven(plan: PlanRun, turn: Turn) -> tuple[CheckResult, ...]:
    """A test that this task has removed, with the user's or the goal's leave, is not missed at the end."""
    lost, own = sum(found.lost for found in turn.findings), plan.current.own_checks if plan.current else ()
    counts = {check.command: max(0, (check.tests_run or 0) - lost) for check in plan.proven}
    for check in (check for check in turn.checks if check.command in own):
        counts[check.command] = max(counts.get(check.command, 0), check.tests_run or 0)
    return tuple(CheckResult(command, "passed", tests_run=count) for command, count in counts.items())


def _closed(goal: Goal, **outcome: Any) -> Goal:
    """The current task's record takes its share of the turns and the spend."""
    plan = goal.plan
    assert plan and plan.current
    current, usage = plan.current, goal.usage
    if task := plan.current_task:
        spent = Usage(
            usage.generated - current.usage.generated,
            usage.input - current.usage.input,
            None if usage.cost is None else usage.cost - (current.usage.cost or 0.0),
            usage.estimated,
        )
        plan = plan.with_task(
            task.key,
            turns=(*task.turns, *range(current.first_turn, goal.turn_count + 1)),
            usage=task.usage + spent,
            seconds=round(task.seconds + goal.time_used - current.time_used, 1),
            subgoals=tuple(text for text in goal.spec.subgoals if text not in current.criteria),
            **{"accepted": False, "notes": (), **outcome},
        )
    about_it = [
        replace(each, task=current.key, text=f"Task {task.id}: {each.text}")
        for each in goal.questions
        if task and each.kind in _ABOUT_THE_WORK
    ]
    goal = replace(
        without_assessment(goal),
        plan=replace(plan, current=None, turns=goal.turn_count),
        questions=tuple(asked for asked in goal.questions if asked.kind not in _ABOUT_THE_WORK),
        held=(*goal.held, *about_it) if outcome.get("status") == "review" else goal.held,
        notes=(),
    )
    spoken = goal.pending.fresh or not goal.pending.briefing or goal.last_turn is not None
    return set_pending(goal, fresh=spoken, delivery=False)


def after_rollback(goal: Goal, tasks: tuple[TaskState, ...]) -> Goal:
    """If it reached back into earlier tasks, the one in hand begins again in its turn."""
    if goal.plan is None or tasks in ((), goal.plan.tasks):
        return goal
    goal = with_plan(goal, tasks=tasks)
    return replace(_closed(goal), notes=goal.notes) if goal.plan and goal.plan.current else goal


def task_set_aside(goal: Goal, event: events.TaskSetAside) -> Goal:
    plan = goal.plan
    assert plan and plan.current and plan.current.ending
    ending, task = plan.current.ending, plan.current_task
    if ending.status == "review" and not _is_asked_about(goal):  # a resume has withdrawn the question
        ending = Ending("pending", "")
    goal = _closed(
        replace(goal, work=None),
        status=ending.status,
        reason=one_line(ending.reason, MAX_REASON_CHARS),
        remedies=ending.remedies,
        cause=ending.cause,
        proof=None,
        patch=event.patch,
        was_set_aside=True,
        accepted=ending.accepted,
        notes=goal.notes if ending.status == "pending" else (),
    )
    return warned_of_delivery(with_plan(goal, passed=()), task, event.warnings)


def advanced(goal: Goal, event: events.Advanced) -> Goal:
    plan, brief = goal.plan, event.brief
    assert plan
    goal = warned(replace(goal, work=None), *event.warnings)
    states = {task.key: task for task in (*plan.tasks, *event.changed)}
    tasks = tuple(states.values() if event.order is None else map(states.__getitem__, event.order))
    goal = with_plan(goal, tasks=tasks, title=event.title, stale=False, resumed=False)
    if plan.current and brief and brief.key == plan.current.key:
        return _revised(goal, plan.current, brief)
    if plan.current:  # the user has ticked it, or taken it out
        goal = with_plan(_closed(goal), passed=())
    if event.broken:
        return functools.reduce(_broken, event.broken, with_plan(goal, passed=(), base=event.base))
    return _begun(goal, brief, event) if brief else _ended(goal, event)


def _broken(goal: Goal, found: tuple[int, str]) -> Goal:
    """Later work has undone a task. It runs once more: two tasks may each undo the other."""
    plan, (key, wrong) = goal.plan, found
    assert plan
    task, fact = plan.task(key), f"It was done, but after later work {wrong}."
    assert task
    if task.reopened:
        advice = "If a later task is meant to end that, take the check out of the plan."
        return replace(
            goal,
            plan=plan.with_task(key, status="blocked", reason=f"{fact} {advice}", remedies=(), proof=None),
        )
    note = f"{fact} Mend that, and keep what the later tasks did."
    plan = plan.with_task(key, status="pending", proof=None, reopened=True, notes=(note,))
    return warned(replace(goal, plan=plan), f"Task {task.id} runs again. {fact}")


def _revised(goal: Goal, current: Current, brief: Brief) -> Goal:
    added = (text for text in goal.spec.subgoals if text not in current.criteria)
    taken_out = set(current.criteria) - set(goal.spec.subgoals)
    kept = (text for text in brief.criteria if text not in taken_out)
    revised = _briefed(goal, brief, (*kept, *added))
    current = replace(current, limits=brief.limits, criteria=brief.criteria, model=brief.model)
    revised = with_plan(revised, current=current)
    if (revised.spec.criteria(), revised.spec.checks) == (goal.spec.criteria(), goal.spec.checks):
        return revised
    if not goal.last_turn:
        return replace(revised, baseline=None)
    revised = add_note(revised, "The user has edited this task. Go by what it says now.")
    return reassessed(revised) if goal.assessment else revised


def _briefed(goal: Goal, brief: Brief, subgoals: tuple[str, ...]) -> Goal:
    """Checks that came from a flag, the team's file or an answer are for every task."""
    assert goal.plan
    given = [check for check in goal.spec.checks if check not in goal.plan.file_checks]
    written = tuple(check for check in brief.checks if check not in given)
    spec = replace(
        goal.spec,
        objective=brief.objective,
        context=brief.context,
        subgoals=tuple(dict.fromkeys(subgoals)),
        checks=(*written, *given),
    )
    return with_plan(replace(goal, spec=spec), file_checks=written)


def _begun(goal: Goal, brief: Brief, event: events.Advanced) -> Goal:
    plan, task = goal.plan, goal.plan and goal.plan.task(brief.key)
    assert plan and task
    goal = _briefed(goal, brief, (*brief.criteria, *task.subgoals))
    passed = {check.command: check for check in plan.passed}
    known = bool(plan.passed) and passed.keys() >= set(goal.spec.checks)
    current = Current(
        brief.key,
        goal.turn_count + 1,
        goal.usage,
        goal.time_used,
        event.head,
        brief.limits,
        brief.criteria,
        brief.own_checks,
        restore=task.was_set_aside,
        model=brief.model,
    )
    goal = replace(
        goal,
        plan=replace(goal.plan or plan, current=current, base=event.base, turns=goal.turn_count).with_task(
            task.key, messages=()
        ),
        messages=(*goal.messages, *task.messages),
        baseline=tuple(passed[command] for command in goal.spec.checks) if known else None,
        last_turn=None,
        changed=None,
        before_rollback=None,
        assessment=None,
        failed_tree=None,
        turns_used=0,
        streaks=Streaks(),
        watches=(),
        earlier=(),
        seen=(),
        scores=(),
        handover=Handover(messages=goal.handover.messages),
        held=tuple(asked for asked in goal.held if asked.task != brief.key),
        notes=task.notes,
    )
    return set_pending(move(goal, "go_on"), briefing=True, wrap_up=True)


def task_restored(goal: Goal, event: events.TaskRestored) -> Goal:
    plan, task = goal.plan, goal.plan and goal.plan.current_task
    assert plan and plan.current and task
    current = replace(plan.current, restore=False)
    goal = replace(
        goal,
        work=None,
        plan=replace(plan.with_task(task.key, patch=None, was_set_aside=False), current=current),
    )
    goal = replace(
        goal, last_turn=event.turn and replace(event.turn, accepted=task.accepted and not event.left)
    )
    if event.left:
        fact = f"Other work has changed {listed(event.left)} since, so those changes could not be put back."
        goal = add_note(
            warned(goal, f"Task {task.id}: {fact} They are in {task.patch}."), f"{fact} Make them again."
        )
    return reassessed(goal) if task.accepted and event.turn and not event.left else goal


def _ended(goal: Goal, event: events.Advanced) -> Goal:
    plan = goal.plan
    assert plan
    goal = _briefed(goal, Brief(0, plan.title, checks=event.checks), ())
    if not isinstance(goal.status, Active):
        return goal
    goal = with_plan(replace(goal, changed=event.net), ended=True, passed=(), base=event.base)
    left = [task for task in plan.tasks if task.status not in ("done", "skipped")]
    if not left and event.failing:
        fact = f"{_tally(plan)} But the plan's {describe_failure(event.failing)}."
        return move(goal, "block", f"{fact} Mend that, or add a task that does. Then resume.")
    if not left:
        unread = (*goal.messages, *(text for task in plan.tasks for text in task.messages))
        late = (f"Your message came after the last task: {one_line(text, 300)}" for text in unread)
        goal = warned(replace(goal, messages=()), *late)
        goal = replace(goal, assessment=Assessment((), event.tree), questions=(), held=())
        return move(goal, "finish", _tally(plan))
    in_review = {task.key for task in left if task.status == "review"}
    goal = replace(goal, questions=(*goal.questions, *(each for each in goal.held if each.task in in_review)))
    first = next((task for task in left if task.status != "pending"), left[0])
    text = f"{_tally(plan)} Task {first.id}, {one_line(first.title, 60)}: {first.reason}"
    reason = Message(text, first.remedies if first.status in SET_ASIDE else ())
    if first.status == "paused":
        return move(goal, "halt", reason, cause=cast(Cause, first.cause))
    return move(goal, "review" if first.status == "review" else "block", reason)


def _tally(plan: PlanRun) -> str:
    statuses = [task.status for task in plan.tasks]
    done, skipped, total = statuses.count("done"), statuses.count("skipped"), len(statuses)
    if done == total:
        return f"All {total:,} tasks are done." if total > 1 else "Its task is done."
    why = "not picked" if plan.only else "optional"
    rest = f", and {skipped:,} {'is' if skipped == 1 else 'are'} {why}" if skipped else ""
    return f"{done:,} of {counted(total, 'task')} {'is' if done == 1 else 'are'} done{rest}."


def answered_aside(goal: Goal, answered: list[Question], choice: str) -> Goal:
    """Questions about tasks that are set aside. One that has none left, or is sent back, runs again."""
    plan = goal.plan
    assert plan
    goal = replace(goal, held=tuple(asked for asked in goal.held if asked not in answered))
    still_asked = {asked.task for asked in goal.questions}
    keys = {asked.task for asked in answered if choice == "reject" or asked.task not in still_asked}
    if not keys:
        return goal

    def again(task: TaskState) -> TaskState:
        return replace(task, status="pending", reason="", accepted=choice == "accept")

    tasks = tuple(again(task) if task.key in keys else task for task in plan.tasks)
    goal = replace(goal, questions=tuple(asked for asked in goal.questions if asked.task is None))
    goal = with_plan(goal, tasks=tasks, ended=False, resumed=True)
    crossed = any(asked.kind in OVERSTEPS for asked in goal.questions)
    return goal if crossed else move(goal, "resume")


def answered_while_set_aside(goal: Goal, choice: str) -> Goal:
    """The task's changes are being undone already. It is taken up again, as if the answer had come later."""
    current = goal.plan and goal.plan.current
    if not (current and current.ending and current.ending.status == "review"):
        return goal
    if choice != "reject" and _is_asked_about(goal):
        return goal
    return with_plan(
        goal, current=replace(current, ending=Ending("pending", "", accepted=choice == "accept"))
    )


def _is_asked_about(goal: Goal) -> bool:
    return any(asked.kind in _ABOUT_THE_WORK for asked in goal.questions)


def warned_of_delivery(goal: Goal, task: TaskState | None, texts: tuple[str, ...]) -> Goal:
    """About what was left out of a commit, or could not be set aside."""
    lead = f"Task {task.id}: " if task else ""
    return warned(goal, *(Message(lead + text, topic="delivery") for text in texts))


def warned(goal: Goal, *texts: str | Message) -> Goal:
    for text in texts:
        goal = add_warning(goal, text)
    return replace(goal, warnings=goal.warnings[-MAX_WARNINGS:])
