"""Commands that only read. They need no lock and no event loop."""

import time
from collections.abc import Callable
from pathlib import Path

from goalward.commands import arguments
from goalward.commands.request import Reply, Request
from goalward.commands.table import COMMANDS
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.runner.current import as_it_reads, current_goal
from goalward.store.goals import GoalStore
from goalward.views.status import NO_GOAL, status_line, status_object


def only_reads(request: Request) -> bool:
    return request.name in _READERS and not (request.name == "subgoal" and request.text.strip())


def read(store: GoalStore, request: Request) -> Reply:
    COMMANDS[request.name].read(request.text)
    goal = current_goal(store, request.folder)
    status = status_object(goal, request.folder)
    if request.name == "history":
        goals = [as_it_reads(store, past) for past in store.history(request.folder)]
        text = "\n".join(map(_history_line, goals)) or "No goal has been set here."
        return Reply(
            status, text, [{"type": "goal", **status_object(past, request.folder)} for past in goals]
        )
    return Reply(status, _READERS[request.name](store, goal, request.text))


def subgoal_list(goal: Goal) -> str:
    return (
        "\n".join(f"{number}. {text}" for number, text in enumerate(goal.spec.subgoals, 1)) or "No subgoals."
    )


def _history_line(goal: Goal) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(goal.created_at))
    return f"{when}  {status_line(goal)}" + (f" [{goal.branch}]" if goal.branch else "")


def _help(*_: object) -> str:
    return "\n".join(f"{f'{c.name} {c.usage}'.strip()}\n    {c.summary}" for c in COMMANDS.values())


def _show(store: GoalStore, goal: Goal | None, _: str) -> str:
    from goalward.views.page import goal_page

    return goal_page(goal, store.turns(goal.id)).text if goal else NO_GOAL


def _diff(store: GoalStore, goal: Goal | None, text: str) -> str:
    from goalward.workspace.ledger import Ledger

    goal, turn = _required(goal), arguments.turn(text)
    require_turn(goal, turn or 0)
    if goal.baseline is None and not goal.last_turn:
        return ""
    return Ledger(store.state, Path(goal.folder), goal.id).diff(turn or None, MAX_DIFF_CHARS)


def require_turn(goal: Goal, turn: int) -> None:
    if turn > goal.turn_count:
        raise GoalwardError(f"There is no turn {turn}. Choose from 0, the start, to {goal.turn_count}.")


def _required(goal: Goal | None) -> Goal:
    if goal is None:
        raise GoalwardError("No goal is set here. Set one first.")
    return goal


MAX_DIFF_CHARS = 20_000_000

_READERS: dict[str, Callable[[GoalStore, Goal | None, str], str]] = {
    "status": lambda _, goal, __: status_line(goal),
    "history": lambda *_: "",
    "help": _help,
    "show": _show,
    "diff": _diff,
    "subgoal": lambda _, goal, __: subgoal_list(_required(goal)),
}
