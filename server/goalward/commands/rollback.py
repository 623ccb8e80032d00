"""Putting files back: `rollback`, and `answer revert`."""

from collections.abc import Callable

from goalward.checkpoints.ledger import Ledger, Restored
from goalward.commands import arguments
from goalward.commands.reading import require_turn
from goalward.commands.request import Request
from goalward.goal import events
from goalward.goal.errors import GoalwardError
from goalward.goal.text import counted, listed
from goalward.ownership.owner import Owner
from goalward.workspace.paths.boundary import relative_path

MAX_LISTED = 20


async def rollback(owner: Owner, request: Request) -> str:
    runner, target = owner.require_runner(), arguments.turn_or_undo(request.text)
    if target != "undo":
        require_turn(runner.goal, target or 0)
    await _between_turns(owner)
    runner.post(events.Stop("user", "Stopped for a rollback."))
    await runner.until(lambda goal: not goal.running)
    if target == "undo":
        result = await _restore(owner, request, lambda ledger, keep: ledger.undo_restore(unsaved=keep))
    else:
        result = await _restore(
            owner, request, lambda ledger, keep: ledger.rollback(target or 0, unsaved=keep)
        )
    runner.post(events.RolledBack(result.restored))
    return _report(result, undoable=target != "undo")


async def revert(owner: Owner, request: Request, paths: tuple[str, ...]) -> str:
    await _between_turns(owner)
    result = await _restore(owner, request, lambda ledger, keep: ledger.revert(paths, unsaved=keep))
    if result.skipped:
        owner.require_runner().post(events.RolledBack(result.restored))
        raise GoalwardError(f"{_report(result)}\nPut that right and answer again, or answer allow.")
    return _report(result)


async def _between_turns(owner: Owner) -> None:
    owner.require_branch(owner.require_runner().goal)
    await owner.between_turns()


async def _restore(owner: Owner, request: Request, how: Callable[[Ledger, set[str]], Restored]) -> Restored:
    runner = owner.require_runner()
    files = {*request.unsaved, *map(str, owner.host.unsaved_files())}
    unsaved = {path for file in files if (path := relative_path(owner.folder, file))}
    return await runner.checkpoints.use(lambda ledger: how(ledger, unsaved))


def _report(result: Restored, *, undoable: bool = True) -> str:
    lines = ["No file was restored."]
    if result.restored:
        undo = " `rollback undo` takes that back." if undoable else ""
        lines = [
            f"Restored {counted(len(result.restored), 'file')}: {listed(result.restored, MAX_LISTED)}.{undo}"
        ]
    lines += [f"Left alone: {path} ({why})" for path, why in result.skipped.items()]
    return "\n".join(lines)
