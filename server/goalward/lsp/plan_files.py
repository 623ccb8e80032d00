"""The lenses of a plan's file: run it, run one task, and where each task stands."""

import asyncio
import functools
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path

from goalward.goal.errors import GoalwardError
from goalward.goal.state import Cleared, Goal
from goalward.goal.text import counted, one_line
from goalward.lsp.actions import command
from goalward.lsp.controls import Control, goal_controls
from goalward.lsp.documents import Document
from goalward.plans.file.model import Plan
from goalward.plans.file.reading import read_plan
from goalward.plans.run import TaskState, plan_of, tasks_of
from goalward.plans.schedule import MAX_TITLE_CHARS
from goalward.views.status import progress_text
from goalward.views.tasks import task_standing
from goalward.workspace.git.repository import Repository

_NAME = re.compile(
    r"(?:.*[\W_])?(?:plan|tasks|todo|backlog)(?:[\W_].*)?\.md"
    r"|(?:prd|plan|tasks|features|feature[_-]list)\.jsonl?|issues\.jsonl|(?:prd|plan)\.ya?ml",
    re.I,
)
_EDITORS_OWN = (".vscode", ".zed")  # their tasks.json is another thing


def is_run_from(path: Path, goal: Goal | None) -> bool:
    return bool(goal and plan_of(goal) and goal.source == str(path) and not isinstance(goal.status, Cleared))


def looks_like_a_plan(path: Path) -> bool:
    """Any checklist can be run, but a README's should not grow lenses."""
    if path.parent.name in _EDITORS_OWN:
        return False
    return bool(_NAME.fullmatch(path.name)) or (path.suffix == ".md" and path.parent.name == "plans")


async def plan_controls(document: Document, goal: Goal | None, folder_uri: str) -> list[Control]:
    plan = await asyncio.to_thread(_read, str(document.text), document.path.name)
    return list(_controls(plan, document, goal, folder_uri)) if plan else []


@functools.lru_cache(8)
def _read(text: str, name: str) -> Plan | None:
    try:
        return read_plan(text.encode(errors="replace"), name)
    except GoalwardError:
        return None


def _controls(plan: Plan, document: Document, goal: Goal | None, folder_uri: str) -> Iterator[Control]:
    own = goal if is_run_from(document.path, goal) else None
    other = goal if goal and not own and not goal.finished else None
    can_run = not (goal and goal.work) and not (own and not own.finished)
    instead, source = " instead" if other else "", document.uri
    left = sum(not (item.ticked or item.task.optional) for item in plan.items)
    in_git = Repository.around(document.path.parent) is not None

    def running(title: str, **how: bool) -> Control:
        return Control(0, command(title, "plan", folder_uri, source=source, **how))

    if left and can_run:
        yield running(f"Run plan{instead} ({counted(left, 'task')})")
        if in_git:
            yield running(f"Run and commit{instead}", commit=True)
        yield running(f"Run in the background{instead}", detach=True)
    if left and in_git and not (own and not own.finished):  # another goal may go on beside it
        yield running("Run in a worktree", worktree=True)
    if own:
        yield from goal_controls(own, 0, folder_uri)
        yield Control(0, command("Report", "report", folder_uri))
    elif other:
        yield Control(0, command(f"Another goal is {other.status.kind}: {other.title}", "show", folder_uri))
    states = _by_title(own)
    for item in plan.items:
        if can_run and not item.ticked:
            text = f"--task {item.task.id}"
            run = command(f"Run this task{instead}", "plan", folder_uri, source=source, text=text)
            yield Control(item.line, run, item.line)
        twins = states[one_line(item.task.title, MAX_TITLE_CHARS)]
        if own and twins and (title := _state(own, task := twins.popleft(), ticked=item.ticked)):
            diff = command(title, "diff", folder_uri, text=f"--task {task.id}")
            yield Control(item.line, diff if task.proof else command(title, "show", folder_uri), item.line)


def _by_title(goal: Goal | None) -> dict[str, deque[TaskState]]:
    """The buffer may be ahead of the run, so a line that has been edited gets no state."""
    states: dict[str, deque[TaskState]] = defaultdict(deque)
    for task in tasks_of(goal):
        states[task.title].append(task)
    return states


def _state(goal: Goal, task: TaskState, *, ticked: bool) -> str:
    if task.status == "skipped" or (task.status == "done" and not (task.proof and (ticked or goal.running))):
        return ""
    if goal.running and (run := plan_of(goal)) and run.in_folder and run.job(task.key):
        return f"{task_standing(goal, task)} · {progress_text(goal, brief=True).partition(', ')[2]}"
    return task_standing(goal, task)
