"""The agent's three tools. None changes what the goal asks for, and none runs a command."""

import asyncio
from pathlib import Path
from typing import Any, TypeVar

from goalward.goal import events
from goalward.goal.errors import GoalwardError
from goalward.processes.waits import make_watch
from goalward.runner.context import RunContext
from goalward.views.status import status_object

T = TypeVar("T")


async def call_tool(runner: RunContext, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    if name == "update_goal":
        return _update_goal(runner, arguments)
    if name == "watch_process":
        return await _watch_process(runner, arguments)
    if name == "get_goal":
        goal = runner.goal  # in a plan, this shows the current task
        return status_object(goal, Path(goal.folder)) | {"objective": goal.spec.objective}
    raise GoalwardError(f"There is no goal tool named {name}.")


def _update_goal(runner: RunContext, arguments: dict[str, Any]) -> dict[str, Any]:
    match arguments.get("status"):
        case "complete":
            runner.post(events.Claimed(_required(arguments, "evidence", str)))
            return {
                "message": "Noted. End your turn: the goal is done only if the checks and the judge agree."
            }
        case "unmet":
            runner.post(events.GaveUp(_required(arguments, "blocker", str)))
            return {"message": "Noted. End your turn, and tell the user what is in the way."}
    raise GoalwardError('`status` must be "complete", with `evidence`, or "unmet", with `blocker`.')


async def _watch_process(runner: RunContext, arguments: dict[str, Any]) -> dict[str, Any]:
    pid, log_file = _required(arguments, "pid", int), arguments.get("log_file") or None
    patterns = arguments.get("patterns") or []
    texts = [log_file or "", *patterns] if isinstance(patterns, list) else [patterns, None]
    if not all(isinstance(text, str) for text in texts):
        raise GoalwardError("`log_file` must be a path, and `patterns` a list of texts.")
    own = {
        background.process.pid: background.process for background in await runner.resources.agent.processes()
    }
    if pid not in own:
        yours = f"Yours are: {', '.join(map(str, own))}." if own else "None of yours is running."
        raise GoalwardError(f"Process {pid} is not a live process that you started. {yours}")
    folder = Path(runner.goal.folder)
    watch = await asyncio.to_thread(make_watch, f"w{pid}", own[pid], log_file, patterns, folder)
    runner.post(events.WatchAdded(watch))
    return {"watch_id": watch.id, "message": "Watching. If you must wait for it, say so and end your turn."}


def _required(arguments: dict[str, Any], name: str, kind: type[T]) -> T:
    value = arguments.get(name)
    if not isinstance(value, kind) or not str(value).strip():
        raise GoalwardError(f"`{name}` is required, as {'a number' if kind is int else 'text'}.")
    return value
