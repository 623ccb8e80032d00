"""A plan's tasks in a terminal: each as it begins and ends, and all of them at the end."""

from goalward.cli.output import Output
from goalward.goal.state import Goal
from goalward.goal.text import one_line
from goalward.plans.run import PlanRun, TaskState, plan_of, tasks_of
from goalward.views.tasks import task_line, task_object, task_status

MOST_LISTED = 20


def tell_tasks(output: Output, before: Goal | None, goal: Goal) -> None:
    plan, was = plan_of(goal), plan_of(before)
    if plan is None or (was and was.tasks is plan.tasks and _in_hand(was) == _in_hand(plan)):
        return
    turns = {task.key: (task.turns, task.commit or task.proof) for task in was.tasks} if was else {}
    for task in plan.tasks if was else ():
        if task.status != "pending" and (task.turns, task.commit or task.proof) != turns.get(
            task.key, ((), None)
        ):
            _tell(output, goal, task)
            output.record({"type": "task", **task_object(goal, task)})
    for key in _in_hand(plan):
        if not (was and was.job(key)) and (place := plan.place(key)) is not None:
            title = one_line(plan.tasks[place].title, 200)
            output.line(f"Task {place + 1} of {len(plan.tasks)}: {title}", bold=True)


def _in_hand(plan: PlanRun) -> list[int]:
    return [job.key for job in plan.jobs]


def list_tasks(output: Output, goal: Goal | None) -> None:
    """Lists the tasks. For a long plan, it lists only the first ones that are not done."""
    if goal is None:
        return
    tasks = list(tasks_of(goal))
    if len(tasks) > MOST_LISTED:
        tasks = [task for task in tasks if task.status not in ("done", "skipped")]
    for task in tasks[:MOST_LISTED]:
        _tell(output, goal, task)
    if len(tasks) > MOST_LISTED:
        output.line(f"  and {len(tasks) - MOST_LISTED:,} more", dim=True)


def _tell(output: Output, goal: Goal, task: TaskState) -> None:
    output.line(f"  {task_line(goal, task)}")
    if task.patch and task_status(goal, task) != "done":
        output.line(f"    Its changes are set aside until it runs again: {task.patch}")
