"""Which of a plan's tasks a message from the user is for."""

import re

from goalward.goal import events
from goalward.goal.chats import task_of
from goalward.goal.records import replace
from goalward.goal.rules import controls
from goalward.goal.rules.edits import add_note
from goalward.goal.state import Blocked, Review
from goalward.goal.text import listed
from goalward.plans.rules.jobs import changed, to_be_read
from goalward.plans.run import SET_ASIDE, Job, PlanRun, TaskState


def addressed(plan: PlanRun, event: events.Say) -> tuple[tuple[TaskState, ...], tuple[Job, ...]]:
    """The tasks that were waiting for this message, or else the running jobs that get it.

    If a message names no task while some are blocked, it is taken as the answer that they wait for.
    """
    waiting = [
        task for task in plan.tasks if task.status in (*SET_ASIDE, "pending") and not plan.job(task.key)
    ]
    own = _task_of_chat(plan, event)
    named = {own.key} if own else {task.key for task in plan.tasks if _names(event.text, task)}
    typed_in = {
        job.key for job in plan.jobs if event.conversation and job.goal.conversation == event.conversation
    }
    if jobs := tuple(job for job in plan.jobs if job.key in (named or typed_in)):
        return (), jobs
    tasks = tuple(task for task in waiting if (task.key in named if named else task.status == "blocked"))
    return tasks, () if tasks else plan.jobs


def say(plan: PlanRun, event: events.Say) -> PlanRun:
    controls.require_goal(plan.whole)
    tasks, jobs = addressed(plan, event)
    if tasks:
        return _handed_to(plan, tasks, event.text)
    task = _task_of_chat(plan, event)
    if task and task.status == "done":  # the agent does not know what was on the user's screen
        event = events.Say(
            f"{event.text}\n\n(Written in the chat of task {task.id}, which is done: {task.title})"
        )
    for job in jobs:
        plan = changed(plan, job.key, lambda goal: controls.say(goal, event))
    return plan if jobs else replace(plan, whole=controls.say(plan.whole, event))


def _handed_to(plan: PlanRun, tasks: tuple[TaskState, ...], text: str) -> PlanRun:
    """Makes these tasks run again, with the message.

    The current task is told too, but takes no turn for it.
    """
    for task in tasks:
        plan = plan.with_task(task.key, status="pending", reason="", messages=(*task.messages, text))
    if plan.in_folder:
        lead = f"The user said this for task {listed([task.id for task in tasks])}, which runs after yours"
        note = f"{lead}. Heed it only where it bears on your task: {text}"
        plan = changed(plan, plan.in_folder.key, lambda goal: add_note(goal, note))
    elif not plan.jobs and isinstance(plan.whole.status, Blocked | Review):
        plan = replace(plan, whole=controls.reopened(plan.whole))
    return to_be_read(plan)


def _task_of_chat(plan: PlanRun, event: events.Say) -> TaskState | None:
    key = task_of(plan.whole, event.conversation)
    return None if key is None else plan.task(key)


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
