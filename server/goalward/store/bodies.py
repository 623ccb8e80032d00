"""A goal as the text that is stored.

A plan is saved at every step, and few of its tasks change, so each task's text is cached.
"""

import json

from msgspec.structs import asdict

from goalward.goal.state import Goal
from goalward.plans.run import PlanRun, TaskState, as_goal, plan_of
from goalward.store.codec import encode, structured

_NO_TASKS = '"tasks":[]'  # cannot match inside a JSON string, where its quotes would be escaped


class Bodies:
    def __init__(self) -> None:
        # held so that no other object gets their ids, which key `_texts`
        self._tasks: tuple[TaskState, ...] = ()
        self._texts: dict[int, str] = {}
        self._joined = _NO_TASKS

    def of(self, goal: Goal) -> str:
        if (plan := plan_of(goal)) is None:
            return encode(goal)
        if (tasks := plan.tasks) is not self._tasks:
            self._texts = {id(task): self._texts.get(id(task)) or encode(task) for task in tasks}
            self._tasks, self._joined = tasks, f'"tasks":[{",".join(self._texts.values())}]'
        # Other records have a `tasks` field too, so the plan's must come first in the text to be the one
        # replaced.
        run = {"tasks": ()} | {
            name: each for name, each in asdict(plan).items() if name not in ("tasks", "whole")
        }
        return encode({"plan": run} | asdict(plan.whole)).replace(_NO_TASKS, self._joined, 1)


def goal_from(body: str) -> Goal:
    """A plan is stored as the goal `PlanRun.whole`, with the rest under `plan`, so that one query reads goals
    and plans alike.
    """
    record = json.loads(body)
    if (run := record.pop("plan", None)) is None:
        return structured(record, Goal)
    return as_goal(structured(run | {"whole": record}, PlanRun))
