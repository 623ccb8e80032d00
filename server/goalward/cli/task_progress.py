"""A plan's tasks in a terminal: each as it begins and ends, and all of them at the end."""

from goalward.cli.output import Output
from goalward.goal.plans.run import TaskState
from goalward.goal.state import Goal
from goalward.goal.text import one_line
from goalward.views.tasks import position, task_line, task_object, task_status

MOST_LISTED = 20


def tell_tasks(output: Output, before: Goal | None, goal: Goal) -> None:
    if goal.plan is None:
        return
    was, now = before.plan if before else None, goal.plan.current_task
    if was and (was.current and was.current.key, was.turns) == (now and now.key, goal.plan.turns):
        return
    turns = {task.key: (task.turns, task.commit or task.proof) for task in was.tasks} if was else {}
    for task in goal.plan.tasks if was else ():
        if task.status != "pending" and (task.turns, task.commit or task.proof) != turns.get(
            task.key, ((), None)
        ):
            _tell(output, goal, task)
            output.record({"type": "task", **task_object(goal, task)})
    if now:
        output.line(f"{position(goal.plan).capitalize()}: {one_line(now.title, 200)}", bold=True)


def list_tasks(output: Output, goal: Goal | None) -> None:
    """Of a long plan, only the first that are not done."""
    if goal is None or goal.plan is None:
        return
    tasks = list(goal.plan.tasks)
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
