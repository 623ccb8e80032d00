"""Where each of a plan's tasks stands."""

from collections import Counter
from typing import get_args

from goalward.goal.proof import Level, Proof
from goalward.goal.state import Done, Goal
from goalward.goal.text import listed, one_line
from goalward.plans.run import PlanRun, TaskState, plan_of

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
    """A task in hand has the status of its goal."""
    job = plan.job(task.key) if (plan := plan_of(goal)) else None
    if job is None:
        return task.status
    if job.ending:
        return job.ending.status
    return "pending" if goal.finished else job.goal.status.kind


def task_objects(goal: Goal) -> list[dict[str, str]]:
    if (plan := plan_of(goal)) is None:
        return []
    objects = [{"id": task.id, "title": task.title, "status": task.status} for task in plan.tasks]
    for place in _places_in_hand(plan):
        objects[place] = task_object(goal, plan.tasks[place])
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
    """The position of the tasks in hand, as in "task 3 of 8"."""
    numbers = [str(place + 1) for place in _places_in_hand(plan)]
    return f"task{'s' * (len(numbers) > 1)} {listed(numbers, 8)} of {len(plan.tasks)}" if numbers else ""


def _places_in_hand(plan: PlanRun) -> list[int]:
    return sorted(place for job in plan.jobs if (place := plan.place(job.key)) is not None)


def place_of_current(plan: PlanRun) -> int:
    """The index of the first task in hand, or between tasks, of the first pending one."""
    if places := _places_in_hand(plan):
        return places[0]
    return next((at for at, task in enumerate(plan.tasks) if task.status == "pending"), 0)


def weakest_proof(plan: PlanRun) -> Proof | None:
    """The weakest proof among the tasks that Goalward found done."""
    counts = Counter(task.proof for task in plan.tasks if task.status == "done")
    levels = [level for level in get_args(Level) if counts[level]]
    tally = f"{counts['proven']:,} of {sum(counts[level] for level in levels):,}"
    return Proof(levels[-1], (f"Tasks that ran and are proven: {tally}.",)) if levels else None
