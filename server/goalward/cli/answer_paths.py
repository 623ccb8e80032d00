"""Reads a path in `answer` as relative to the shell's current folder."""

from contextlib import suppress
from pathlib import Path

from goalward.commands import arguments
from goalward.commands.picking import goal_for
from goalward.commands.request import Request
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.rules.answers import select
from goalward.store.goals import GoalStore


def from_current_folder(store: GoalStore, request: Request) -> Request:
    """If no finding is at that path, it is left as it is, and so is read from the goal's folder, as findings
    show it.
    """
    with suppress(GoalwardError, ValueError):
        choice, named = arguments.answer(request.text)
        goal = goal_for(store, request)
        if goal and named and named not in ("all", *(asked.id for asked in goal.questions)):
            path = f"./{Path(named).resolve().relative_to(goal.folder).as_posix()}"
            select(goal, choice, path)
            return replace(request, text=f'{choice} "{path}"')
    return request
