"""Where the work on one of a plan's tasks is found: its changes and its chat."""

from typing import NamedTuple

from goalward.goal.errors import GoalwardError
from goalward.goal.plans.run import TaskState
from goalward.goal.state import Goal
from goalward.goal.text import listed


class Work(NamedTuple):
    """Some turns in a goal's checkpoints. None is all that it changed."""

    goal_id: str
    turns: tuple[int, ...] | None


def named_task(goal: Goal, name: str) -> TaskState:
    if goal.plan is None:
        raise GoalwardError("This goal is not a plan, so it has no tasks.")
    tasks = {task.id.casefold(): task for task in goal.plan.tasks}
    if task := tasks.get(name.casefold()) or tasks.get(name.strip("#").casefold()):
        return task
    known = listed([task.id for task in goal.plan.tasks], 20)
    raise GoalwardError(f"{goal.plan.name} has no task {name}. Its tasks are {known}.")


def work_of(goal: Goal, turn: int | None = None, task: str | None = None) -> Work:
    """That of one turn, of one task, or with neither, of the whole goal."""
    if task is None:
        return Work(goal.id, (turn,) if turn else None)
    state, current = named_task(goal, task), goal.plan and goal.plan.current
    # The turn after the last holds what a cancelled or failed attempt changed.
    latest = range(current.first_turn, goal.turn_count + 2) if current and current.key == state.key else ()
    return Work(goal.id, (*state.turns, *latest))


def chat_of(goal: Goal, task: str | None = None) -> str | None:
    """The latest session on VS Code's Agent Host that the goal, or that task, worked in."""
    state = named_task(goal, task) if task else None
    in_hand = state is None or (goal.plan and state is goal.plan.current_task)
    chats = [chat.conversation for chat in goal.chats if state and chat.task == state.key]
    if in_hand and goal.conversation and goal.capabilities.adapter == "ahp":
        chats.append(goal.conversation)
    return chats[-1].partition(" ")[0] if chats else None
