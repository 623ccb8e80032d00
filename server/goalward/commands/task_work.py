"""Where the work on one of a plan's tasks is found: its changes and its chat."""

from pathlib import Path
from typing import NamedTuple

from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.goal.text import listed
from goalward.plans.run import Job, TaskState, plan_of


class Work(NamedTuple):
    """Some turns in a goal's checkpoints. None is all that it changed."""

    goal_id: str
    turns: tuple[int, ...] | None


def named_task(goal: Goal, name: str) -> TaskState:
    if (plan := plan_of(goal)) is None:
        raise GoalwardError("This goal is not a plan, so it has no tasks.")
    tasks = {task.id.casefold(): task for task in plan.tasks}
    if task := tasks.get(name.casefold()) or tasks.get(name.strip("#").casefold()):
        return task
    known = listed([task.id for task in plan.tasks], 20)
    raise GoalwardError(f"{plan.name} has no task {name}. Its tasks are {known}.")


def work_of(goal: Goal, turn: int | None = None, task: str | None = None) -> Work:
    """The work of one turn, of one task, or with neither, of the whole goal."""
    if task is None:
        return Work(goal.id, (turn,) if turn else None)
    state, job = named_task(goal, task), _job_of(goal, task)
    # The turn after the last holds what a cancelled or failed attempt changed.
    latest = (*job.turns, goal.turn_count + 1) if job else ()
    return Work(goal.id, (*state.turns, *latest))


def working_apart(goal: Goal, task: str) -> Goal | None:
    """The task's goal while it has a worktree. It has changed nothing in the plan's folder until it lands."""
    job = _job_of(goal, task)
    return job.goal if job and job.goal.id != goal.id else None


def patch_of(goal: Goal, task: str) -> str | None:
    """The patch of a task that was set aside in a worktree, which is all that is kept of it. Blocking."""
    state = named_task(goal, task)
    if not (state.patch and state.patch_base):
        return None
    try:
        return Path(state.patch).read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        raise GoalwardError(f"Cannot read its changes, in {state.patch}: {error.strerror}.") from None


def chat_of(goal: Goal, task: str | None = None) -> str | None:
    """The latest session on VS Code's Agent Host that the goal, or that task, worked in."""
    key, job = (named_task(goal, task).key, _job_of(goal, task)) if task else (None, None)
    chats = [chat.conversation for chat in goal.chats if task and chat.task == key]
    working = job.goal if job else None if task else goal
    if working and working.conversation and working.capabilities.adapter == "ahp":
        chats.append(working.conversation)
    return chats[-1].partition(" ")[0] if chats else None


def _job_of(goal: Goal, task: str) -> Job | None:
    return plan.job(named_task(goal, task).key) if (plan := plan_of(goal)) else None
