"""What a task's goal is given of the plan around it. Its size does not grow with the plan's."""

from collections.abc import Collection

from goalward.goal.part import Part
from goalward.goal.records import replace
from goalward.goal.text import fenced, one_line
from goalward.plans.run import SET_ASIDE, Job, PlanRun

_MOST_TASKS = 8
_MOST_TASKS_FOR_JUDGE = 50

_BESIDE_OTHERS = (
    "Other tasks are being done at the same time, each in a worktree of its own. Goalward brings their work "
    "and yours together, so do not merge, rebase or switch branches."
)


def part_for(plan: PlanRun, job: Job) -> Part:
    spec = job.goal.spec
    told = [
        f"This is task {job.id} of the plan in {plan.name}. Do this task only: the others get their own "
        "turns. Leave that file alone: Goalward ticks a task once it is done, and undoes your edits to it.",
        _BESIDE_OTHERS * plan.in_worktrees,
        f"What the plan says around it:\n{fenced(spec.context)}" if spec.context else "",
    ]
    # In a plan of one task, there is no other to leave a failure to.
    shared = [check for check in spec.checks if check not in job.own_checks and len(plan.tasks) > 1]
    return replace(
        job.goal.part,
        name=f"Task {job.id} of {plan.name}",
        key=job.key,
        apart=plan.name,
        told=tuple(filter(None, told)),
        told_first=tuple(_so_far(plan)),
        done_before=tuple(_latest(plan, ("done",), _MOST_TASKS_FOR_JUDGE)),
        guarded=tuple(check.command for check in plan.proven),
        shared=tuple(shared),
    )


def _so_far(plan: PlanRun) -> list[str]:
    parts = []
    groups = {"Done so far": ("done",), "Set aside, with their changes undone": SET_ASIDE}
    for heading, statuses in groups.items():
        lines = _latest(plan, statuses, _MOST_TASKS)
        parts += [f"{heading}:\n" + fenced("\n".join(lines))] if lines else []
    if plan.last_words:
        parts.append(f"The last task that was finished ended with these words:\n{fenced(plan.last_words)}")
    return parts


def _latest(plan: PlanRun, statuses: Collection[str], most: int) -> list[str]:
    tasks = [task for task in plan.tasks if task.status in statuses]
    earlier = [f"({len(tasks) - most:,} earlier)"] if len(tasks) > most else []
    return [*earlier, *(f"{task.id}: {one_line(task.title, 120)}" for task in tasks[-most:])]
