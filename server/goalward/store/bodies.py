"""A goal as the text that is stored. A plan's tasks are saved at every step, and few of them change."""

from dataclasses import replace

from goalward.goal.plans.run import TaskState
from goalward.goal.state import Goal
from goalward.store.codec import encode

_NO_TASKS = '"tasks":[]'  # within a string, its quotes would be escaped
_DEFAULTS = {name: value for name, value in vars(TaskState(0, "", "")).items() if hasattr(TaskState, name)}


class Bodies:
    def __init__(self) -> None:
        self._tasks: tuple[TaskState, ...] = ()  # keeping them keeps their ids their own
        self._texts: dict[int, str] = {}
        self._joined = _NO_TASKS

    def of(self, goal: Goal) -> str:
        if goal.plan is None:
            return encode(goal)
        if (tasks := goal.plan.tasks) is not self._tasks:
            self._texts = {id(task): self._texts.get(id(task)) or _encoded(task) for task in tasks}
            self._tasks, self._joined = tasks, f'"tasks":[{",".join(self._texts.values())}]'
        return encode(replace(goal, plan=replace(goal.plan, tasks=()))).replace(_NO_TASKS, self._joined, 1)


def _encoded(task: TaskState) -> str:
    fields = vars(task).items()
    return encode(
        {name: value for name, value in fields if name not in _DEFAULTS or value != _DEFAULTS[name]}
    )
