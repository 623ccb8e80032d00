"""A changing command for a goal that is not its folder's current one."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from goalward.commands import replacing
from goalward.commands.request import Reply, Request
from goalward.goal import events
from goalward.goal.errors import GoalwardError
from goalward.goal.rules.controls import REPLACED
from goalward.goal.state import Cleared, Done, Goal
from goalward.ownership.current import current_goal
from goalward.ownership.owner import Owner

Handler = Callable[[Owner, Request], Awaitable[Reply | str | None]]


async def on_past_goal(owner: Owner, request: Request, goal: Goal, handler: Handler) -> Reply | str | None:
    """`resume` and `subgoal` make it the current goal again. `rollback` and `clear` leave that one alone."""
    if request.name != "clear":
        owner.require_branch(goal)
    if request.name not in ("resume", "subgoal", "rollback", "clear"):
        raise GoalwardError(
            f"That goal is {goal.status.kind}, and a later one has taken its place. "
            f"`goalward resume --goal {goal.id}` returns to it."
        )
    await owner.wind_down()
    if owner.runner and (current := owner.runner.goal).running:
        raise GoalwardError(f"Another goal, {current.id}, is running in {owner.folder}. Stop it first.")
    if request.name in ("resume", "subgoal"):
        return await _return_to(owner, request, goal, handler)
    await owner.turn_to(goal)
    try:
        return await handler(owner, request)
    finally:
        # A rollback reopens a done goal, and a branch has only one that is unfinished.
        if owner.runner and goal.finished and not owner.runner.goal.finished:
            owner.runner.post(events.Clear(REPLACED))
        owner.host.goal_changed(owner.folder, current_goal(owner.host.store, owner.folder))


async def _return_to(owner: Owner, request: Request, goal: Goal, handler: Handler) -> Reply | str | None:
    if not isinstance(goal.status, Done) and goal.finished and goal.status != Cleared(REPLACED):
        raise GoalwardError("The goal was cleared. Set a new one.")
    notice = replacing.notice(owner)
    await owner.bring_back(goal)
    said = await handler(owner, request)
    if isinstance(said, Reply):
        return replace(said, text="\n".join(filter(None, (notice, said.text))))
    return "\n".join(filter(None, (notice, said))) or None
