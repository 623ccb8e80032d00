"""What the agent is told about the plan around its task. Its size does not grow with the plan's."""

from goalward.goal.plans.run import SET_ASIDE, PlanRun
from goalward.goal.state import Goal
from goalward.goal.text import fenced, one_line

_MOST_TASKS = 8


def place_in_plan(goal: Goal) -> list[str]:
    plan = goal.plan
    if plan is None or (task := plan.current_task) is None:
        return []
    parts = [
        f"This is task {task.id} of the plan in {plan.name}. Do this task only: the others get their own "
        "turns. Leave the plan's boxes alone: Goalward ticks a task once it is proven."
    ]
    if goal.spec.context:
        parts.append(f"What the plan says around it:\n{fenced(goal.spec.context)}")
    if goal.pending.briefing:
        parts += _so_far(plan)
    if goal.pending.briefing and goal.handover.messages and not goal.last_turn:
        said = "\n\n".join(goal.handover.messages)
        parts.append(f"What the user has said during earlier tasks:\n{fenced(said)}")
    return parts


def _so_far(plan: PlanRun) -> list[str]:
    parts = []
    groups = {"Done so far": ("done",), "Set aside, with their changes undone": SET_ASIDE}
    for heading, statuses in groups.items():
        tasks = [task for task in plan.tasks if task.status in statuses]
        lines = [f"{task.id}: {one_line(task.title, 120)}" for task in tasks[-_MOST_TASKS:]]
        earlier = [f"({len(tasks) - len(lines):,} earlier)"] if len(tasks) > len(lines) else []
        parts += [f"{heading}:\n" + fenced("\n".join([*earlier, *lines]))] if lines else []
    if plan.last_words:
        parts.append(f"The last task that was finished ended with these words:\n{fenced(plan.last_words)}")
    return parts
