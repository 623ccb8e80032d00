"""Where each task stands, given the file and the run so far, and which are next."""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice

from goalward.goal.records import replace
from goalward.goal.syntax.reading import Exists
from goalward.goal.text import cut, listed, one_line
from goalward.plans.file.fields import read_fields
from goalward.plans.file.model import Item, Task
from goalward.plans.file.task_model import take_model
from goalward.plans.following import Followed, Known
from goalward.plans.run import Brief, PlanRun, TaskState

MAX_CONTEXT_CHARS = 12_000
MAX_TASK_CHARS = 48_000
MAX_TITLE_CHARS = 300

TICKED = "It was ticked in the file."
OPTIONAL = "It is optional."
NOT_PICKED = "Another task was picked."


def standing(followed: Followed, run: PlanRun) -> tuple[TaskState, ...]:
    states, tasks = {state.key: state for state in run.tasks}, followed.tasks()
    items = dict(zip((known.key for known in followed.known), followed.plan.items, strict=True))
    found = []
    for known in (*followed.known, *followed.removed):
        task, item = tasks[known.key], items.get(known.key)
        task_id = (item.task if item else task).id
        state = states.get(known.key) or TaskState(known.key, "", "")
        if state.id != task_id or state.title != task.title:
            state = replace(state, id=task_id, title=one_line(task.title, MAX_TITLE_CHARS))
        found.append(_picked(_by_its_box(state, known, item, run.resumed) if item else state, task, run.only))
    return tuple(found)


def _by_its_box(state: TaskState, known: Known, item: Item, resumed: bool) -> TaskState:
    """Updates a task's state from its box.

    If a proven task's box opens in mid-run, the task stays done: an editor that had not seen the tick has
    saved over it.
    """
    if item.ticked and state.status != "done":
        if known.box_by == "rollback" and state.proof:
            return replace(state, status="done", reason="Its changes were put back.")
        if known.box_by == "user":
            return replace(state, status="done", reason=TICKED, proof=None)
    was_ticked = not state.proof or (item.boxes and known.ticked_for == state.turns[-1])
    if not item.ticked and state.status == "done" and was_ticked:
        by_user = known.box_by == "user" and (resumed or not state.proof)
        if known.box_by == "rollback" or by_user or (known.box_by == "unknown" and not state.proof):
            return replace(state, status="pending", reason="")
    return state


def _picked(state: TaskState, task: Task, only: Sequence[int]) -> TaskState:
    optional = f"Its status is {task.dropped}." if task.dropped else OPTIONAL
    why_not = NOT_PICKED * (state.key not in only) if only else optional * task.optional
    if why_not and state.status == "pending":
        return replace(state, status="skipped", reason=why_not)
    return replace(state, status="pending", reason="") if state.status == "skipped" and not why_not else state


def boxes_to_set(followed: Followed, states: Sequence[TaskState], *, stopping: bool) -> dict[int, list[bool]]:
    """The boxes to write, by each item's position.

    A tick that may be the user's stays until its task has had its turn, or the run stops.
    """
    by_key, wanted = {state.key: state for state in states}, {}
    for at, (known, item) in enumerate(zip(followed.known, followed.plan.items, strict=True)):
        state = by_key[known.key]
        if known.box_by == "goalward" and state.status == "done" and state.turns[-1:] == (known.ticked_for,):
            continue
        now = [box.ticked for box in item.boxes]
        if state.status == "done":
            right = now if item.ticked and not state.proof else [True] * len(now)
        elif known.box_by == "unknown" and state.status == "pending" and not stopping:
            right = now
        else:
            fits = len(known.boxes) == len(now) and not all(known.boxes)
            right = list(known.boxes) if fits else [False] * len(now)
        if right != now or (state.proof and state.status == "done" and _has_open_group(item)):
            wanted[at] = right
    return wanted


def _has_open_group(item: Item) -> bool:
    """The agent may have ticked the task, and not the one that it is part of."""
    return not all(group.ticked for group in item.groups)


def next_tasks(
    tasks: Mapping[int, Task], states: Sequence[TaskState], in_hand: Collection[int], most: int
) -> tuple[list[int], tuple[TaskState, ...]]:
    """The keys of the tasks to begin.

    If none can run and none is running, each pending task is given a reason that says what it waits for.
    """
    unmet = {tasks[state.key].id: state for state in states if state.status not in ("done", "skipped")}
    pending = [state for state in states if state.status == "pending" and state.key not in in_hand]
    pending.sort(key=lambda state: (not state.accepted, tasks[state.key].priority))
    ready = (state.key for state in pending if not any(name in unmet for name in tasks[state.key].needs))
    if (keys := list(islice(ready, most))) or in_hand:
        return keys, tuple(states)

    def waiting(state: TaskState) -> TaskState:
        names = [unmet[name].id for name in tasks[state.key].needs if name in unmet]
        return replace(state, reason=f"It waits for task {listed(names)}.")

    return [], tuple(waiting(state) if state.status == "pending" else state for state in states)


def brief_of(followed: Followed, key: int, exists: Exists) -> Brief:
    """Raises GoalwardError if its fields cannot be read."""
    task, (context, fields) = followed.tasks()[key], followed.context_and_fields
    model, own_fields = take_model(task.fields)
    own, shared = read_fields(own_fields, exists), read_fields(fields, exists).checks
    return Brief(
        key,
        cut("\n\n".join(filter(None, (task.title, task.details))), MAX_TASK_CHARS),
        "\n\n".join(filter(None, (cut(context, MAX_CONTEXT_CHARS), task.setting))),
        tuple(dict.fromkeys(task.criteria)),
        tuple(dict.fromkeys((*shared, *own.checks))),
        own.limits,
        tuple(check for check in own.checks if check not in shared),
        model or take_model(fields)[0],
        own.measure,
        own.target,
    )
