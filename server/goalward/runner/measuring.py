"""The steps of a goal with a measure, other than the stage: its start, and undoing or putting back work."""

from collections.abc import Awaitable, Callable, Collection
from pathlib import Path
from typing import TypeVar

from goalward.assess.stages import Inquiry
from goalward.checkpoints.commits.tasks import TaskLedger
from goalward.checkpoints.restoring.rollback import Report
from goalward.goal import effects, events
from goalward.goal.state import Goal
from goalward.runner.checkpoints import Checkpoints
from goalward.workspace.git.branch import current_branch

T = TypeVar("T")


async def as_a_check(
    goal: Goal, checkpoints: Checkpoints, commands: tuple[str, ...], run: Callable[[], Awaitable[T]]
) -> tuple[T, str]:
    """Runs `run`, and labels what it writes as those commands' output. Also returns the tree before it."""
    try:
        began_with = await checkpoints.begin_checks(goal, commands)
        result = await run()
        await checkpoints.end_checks(goal, look=True)
    finally:
        checkpoints.end_checks(goal, look=False).add_done_callback(
            lambda done: done.cancelled() or done.exception()
        )
    return result, began_with


async def measure_start(
    step_id: int, goal: Goal, checkpoints: Checkpoints, inquiry: Inquiry
) -> events.StartMeasured:
    meter = inquiry.meter
    figure, _ = await as_a_check(goal, checkpoints, (meter.command,), meter.start)
    return events.StartMeasured(step_id, meter.command, figure, *await checkpoints.use(_place))


async def mark(
    step: effects.MarkTree, goal: Goal, checkpoints: Checkpoints, inquiry: Inquiry
) -> events.Marked:
    commands = tuple(check for check in goal.spec.checks if step.checks and check not in goal.slow_checks)
    meter = inquiry.meter

    async def run() -> events.Marked:
        tree, last_step = await checkpoints.use(_place)
        checks = tuple(await inquiry.in_folder(commands)) if step.checks else None
        return events.Marked(step.step_id, await meter.again(goal.climb.start), checks, tree, last_step)

    return (await as_a_check(goal, checkpoints, (*commands, meter.command), run))[0]


async def restore(
    step: effects.TakeBack | effects.PutBack, goal: Goal, checkpoints: Checkpoints, unsaved: Collection[str]
) -> events.Result:
    """Undoes work or puts it back, without the agent. No work is set aside if the branch was switched."""

    def job(ledger: TaskLedger) -> events.Result:
        if isinstance(step, effects.PutBack):
            left = _left(ledger.redo_since(step.since, unsaved))
            return events.BroughtForward(step.step_id, left, ledger.undone(turns), ledger.net_changes())
        paths, report = ledger.undo_since(step.since, goal.part.apart, unsaved)
        standing = ledger.undone(turns), ledger.net_changes()
        return events.TakenBack(step.step_id, paths, _left(report), *standing, *_place(ledger))

    turns = goal.turn_count
    if isinstance(step, effects.SetWorkAside) and current_branch(Path(goal.folder)) != goal.branch:
        return events.TakenBack(step.step_id, undone=goal.undone)
    await checkpoints.look(goal)
    return await checkpoints.use(job)


def _place(ledger: TaskLedger) -> tuple[str, int]:
    return ledger.tree(), ledger.last_step()


def _left(report: Report) -> tuple[str, ...]:
    return tuple(f"{path} ({why})" for path, why in report.left.items())
