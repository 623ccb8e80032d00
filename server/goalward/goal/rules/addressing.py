"""Which of a plan's tasks a message from the user is for."""

import re
from dataclasses import replace

from goalward.goal import events
from goalward.goal.chats import task_of
from goalward.goal.plans.run import SET_ASIDE, TaskState
from goalward.goal.rules.edits import add_note
from goalward.goal.state import Goal
from goalward.goal.text import listed


def addressed(goal: Goal, event: events.Say) -> tuple[TaskState, ...]:
    """The tasks that wait for this message. None, if it is for the task in hand.

    A message that names no task, while some are blocked, is taken for the answer that they wait for.
    """
    plan = goal.plan
    if plan is None:
        return ()
    in_hand = plan.current.key if plan.current else None
    waiting = [task for task in plan.tasks if task.key != in_hand and task.status in (*SET_ASIDE, "pending")]
    if own := _task_of_chat(goal, event):
        return (own,) if own in waiting else ()
    named = {task.key for task in plan.tasks if _names(event.text, task)}
    if named:
        return () if in_hand in named else tuple(task for task in waiting if task.key in named)
    if event.conversation and event.conversation == goal.conversation:
        return ()
    return tuple(task for task in waiting if task.status == "blocked")


def handed_to(goal: Goal, tasks: tuple[TaskState, ...], text: str) -> Goal:
    """They run again, with the message. The task in hand reads it too, but takes no turn for it."""
    plan = goal.plan
    assert plan
    for task in tasks:
        plan = plan.with_task(task.key, status="pending", reason="", messages=(*task.messages, text))
    goal = replace(goal, plan=plan)
    lead = f"The user said this for task {listed([task.id for task in tasks])}, which runs after yours"
    return (
        add_note(goal, f"{lead}. Heed it only where it bears on your task: {text}") if plan.current else goal
    )


def with_its_chat(goal: Goal, event: events.Say) -> str:
    """The message for the task in hand, which does not know what was on the user's screen."""
    task = _task_of_chat(goal, event)
    if task and task.status == "done":
        return f"{event.text}\n\n(Written in the chat of task {task.id}, which is done: {task.title})"
    return event.text


def _task_of_chat(goal: Goal, event: events.Say) -> TaskState | None:
    key = task_of(goal, event.conversation)
    return goal.plan.task(key) if goal.plan and key is not None else None


def _names(text: str, task: TaskState) -> bool:
    """Any task can be named at the message's start, and one that waits for an answer anywhere in it."""
    if task.id.casefold() not in text.casefold() and task.status not in SET_ASIDE:
        return False
    name = rf"{re.escape(task.id)}(?![\w-]|\.\d)"
    if re.match(rf"\s*(task\s+#?{name}|{name}:)", text, re.IGNORECASE):
        return True
    # A bare number is too common a word.
    lead = r"\btask\s+#?" if re.fullmatch(r"[\d.]+", task.id) else r"(?<![\w.-])"
    mentioned = re.search(lead + name, text, re.IGNORECASE) or task.title.casefold() in text.casefold()
    return task.status in SET_ASIDE and bool(mentioned)
