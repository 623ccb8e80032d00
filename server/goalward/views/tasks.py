"""Where each of a plan's tasks stands."""

from collections import Counter
from typing import get_args

from goalward.goal.plans.run import PlanRun, TaskState
from goalward.goal.proof import Level, Proof
from goalward.goal.state import Done, Goal
from goalward.goal.text import one_line

MARKS = {
    "active": "↻",
    "waiting": "◷",
    "paused": "‖",
    "blocked": "✗",
    "review": "?",
    "done": "✓",
    "pending": "○",
    "skipped": "–",
    # The results of work that is done. Only a proof that still stands gets a tick.
    "proven": "✓",
    "not proven": "△",
    "out of date": "↺",
}


def task_status(goal: Goal, task: TaskState) -> str:
    """The task in hand has the goal's."""
    current = goal.plan and goal.plan.current
    if not current or current.key != task.key:
        return task.status
    if current.ending:
        return current.ending.status
    return "pending" if goal.finished else goal.status.kind


def task_objects(goal: Goal) -> list[dict[str, str]]:
    if goal.plan is None:
        return []
    objects = [{"id": task.id, "title": task.title, "status": task.status} for task in goal.plan.tasks]
    if task := goal.plan.current_task:
        objects[place_of_current(goal.plan)] = task_object(goal, task)
    return objects


def task_object(goal: Goal, task: TaskState) -> dict[str, str]:
    return {"id": task.id, "title": task.title, "status": task_status(goal, task)}


def task_line(goal: Goal, task: TaskState) -> str:
    mark, _, facts = task_standing(goal, task).partition(" ")
    return f"{mark} {task.id} {one_line(task.title, 80)} · {facts}"


def task_standing(goal: Goal, task: TaskState) -> str:
    status = task_status(goal, task)
    if status == "done":
        status = _result(goal, task) if task.proof else status
        facts = [status if task.proof else "ticked", task.commit and f"commit {task.commit[:7]}"]
    else:
        facts = [status, one_line(task.reason, 200)]
    return f"{MARKS[status]} {' · '.join(filter(None, facts))}"


def _result(goal: Goal, task: TaskState) -> str:
    if isinstance(goal.status, Done) and goal.status.moved_on:
        return "out of date"
    return "proven" if task.proof == "proven" else "not proven"


def position(plan: PlanRun) -> str:
    """Of the task in hand, as in "task 3 of 8"."""
    return f"task {place_of_current(plan) + 1} of {len(plan.tasks)}" if plan.current else ""


def place_of_current(plan: PlanRun) -> int:
    """Between two tasks, that of the first that is left."""
    if plan.current:
        return plan.place(plan.current.key) or 0
    return next((at for at, task in enumerate(plan.tasks) if task.status == "pending"), 0)


def weakest_proof(plan: PlanRun) -> Proof | None:
    """Of the tasks that Goalward found done."""
    counts = Counter(task.proof for task in plan.tasks if task.status == "done")
    levels = [level for level in get_args(Level) if counts[level]]
    tally = f"{counts['proven']:,} of {sum(counts[level] for level in levels):,}"
    return Proof(levels[-1], (f"Tasks that ran and are proven: {tally}.",)) if levels else None
