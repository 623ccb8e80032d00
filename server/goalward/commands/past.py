"""A changing command for a goal that is not its folder's current one."""

from collections.abc import Awaitable, Callable

from goalward.commands import replacing
from goalward.commands.request import Reply, Request, Said
from goalward.goal import events
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Remedy
from goalward.goal.state import Cleared, Goal
from goalward.ownership.current import current_goal
from goalward.ownership.owner import Owner

Handler = Callable[[Owner, Request], Awaitable[Said]]


async def on_past_goal(owner: Owner, request: Request, goal: Goal, handler: Handler) -> Said:
    """`resume` and `subgoal` make it the current goal again. `rollback` and `clear` leave that one alone."""
    if request.name != "clear":
        owner.require_branch(goal)
    if request.name not in ("resume", "subgoal", "rollback", "clear"):
        raise GoalwardError(
            f"That goal is {goal.status.kind}, and a later one has taken its place.",
            Remedy("return_to_goal", goal=goal.id),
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
        # A rollback reopens a done goal. Clear it again, since a branch may have only one unfinished goal.
        if owner.runner and goal.finished and not owner.runner.goal.finished:
            owner.runner.post(events.Clear(replaced=True))
        owner.host.goal_changed(owner.folder, current_goal(owner.host.store, owner.folder))


async def _return_to(owner: Owner, request: Request, goal: Goal, handler: Handler) -> Said:
    if isinstance(goal.status, Cleared) and not goal.was_replaced:
        raise GoalwardError("The goal was cleared. Set a new one.")
    notice = replacing.notice(owner)
    await owner.bring_back(goal)
    said = await handler(owner, request)
    reply = Reply.of(said)
    return reply.saying(notice, *reply.lines) if notice else said
