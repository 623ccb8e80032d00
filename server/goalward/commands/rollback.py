"""Putting files back: `rollback`, `answer revert` and `answer restore`."""

import asyncio

from goalward.checkpoints.access import MISSING
from goalward.checkpoints.labelling.period import Period
from goalward.checkpoints.ledger import Ledger
from goalward.checkpoints.restoring.rollback import NOTHING_TO_UNDO, Report
from goalward.commands import arguments
from goalward.commands.reading import require_turn
from goalward.commands.request import Reply, Request
from goalward.goal import events
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Message, Remedy
from goalward.goal.text import counted, listed, on_one_line
from goalward.ownership.owner import Owner
from goalward.plans.events import Restored
from goalward.plans.run import plan_of
from goalward.runner.authorship import Authorship
from goalward.runner.resources import environment_of
from goalward.runner.runner import Runner
from goalward.worktrees.records import worktree_at

MAX_LISTED = 50
HEADINGS = {
    "restore": ("Restored", "Would restore"),
    "delete": ("Deleted", "Would delete"),
    "leave": ("Left alone", "Would leave alone"),
}


async def rollback(owner: Owner, request: Request) -> Reply:
    runner, asked = owner.require_runner(), arguments.rollback(request.text)
    target, unsaved = asked.target, _unsaved(owner, request)
    if target != "undo":
        require_turn(runner.goal, target)
        if not await runner.checkpoints.use(Ledger.started):
            raise GoalwardError(MISSING)
    await _between_turns(owner, runner)

    def restore(ledger: Ledger, dry_run: bool) -> Report:
        if target == "undo":
            return ledger.undo_restore(unsaved=unsaved, keep=asked.keep, dry_run=dry_run)
        return ledger.rollback(target, unsaved=unsaved, keep=asked.keep, dry_run=dry_run, before=asked.before)

    earlier = await _earlier_ledger(owner, runner) if target == "undo" else None
    if not asked.dry_run:
        runner.post(events.Stop("user", "Stopped for a rollback.", keeps_files=True))
        await runner.until(lambda goal: not goal.running)
    await runner.checkpoints.look(runner.goal)
    if target != "undo" and await runner.checkpoints.use(lambda ledger: ledger.has_unsettled_checks()):
        env, settings = environment_of(owner.host.store.state, runner.goal), owner.host.settings(owner.folder)
        await Authorship(
            runner.goal, runner.checkpoints, env, settings.goals.check_timeout
        ).settle_for_rollback()
        await runner.checkpoints.look(runner.goal)
    report = await runner.checkpoints.use(lambda ledger: restore(earlier or ledger, asked.dry_run))
    if not asked.dry_run:
        if earlier:  # The current goal must see the restored files as the user's change.
            await runner.checkpoints.look(runner.goal)
        await _record(runner, events.RolledBack, report)
    lines = _told(report, dry_run=asked.dry_run, undoable=target != "undo")
    if (plan := plan_of(runner.goal)) and plan.in_worktrees and plan.jobs:
        tasks = listed([job.id for job in plan.jobs])
        lines += (Message(f"The work on task {tasks} has not landed, and stays. `clear` sets it aside."),)
    if (worktree := worktree_at(owner.host.store.state, owner.folder)) and worktree.merged_at:
        merged = f"A rollback acts only on the worktree. What was merged stays in {worktree.repository}."
        lines += (Message(merged),)
    return Reply({}, lines, [{"type": "file", **row} for row in _rows(report)])


async def revert(owner: Owner, runner: Runner, request: Request, paths: tuple[str, ...]) -> Reply:
    unsaved = _unsaved(owner, request)
    await _between_turns(owner, runner)
    await runner.checkpoints.look(runner.goal)
    report = await runner.checkpoints.use(lambda ledger: ledger.revert(paths, unsaved=unsaved))
    await _record(runner, events.Reverted, report)
    if report.left:
        told = "\n".join(line.text for line in _told(report))
        raise GoalwardError(f"{told}\nPut that right and answer again.", Remedy("answer_otherwise"))
    return Reply({}, _told(report))


async def give_back(owner: Owner, runner: Runner, request: Request) -> Reply:
    """The user's uncommitted work that the agent's commands threw away or committed."""
    unsaved = _unsaved(owner, request)
    await _between_turns(owner, runner)
    await runner.checkpoints.look(runner.goal)
    report, complete = await runner.checkpoints.use(lambda ledger: ledger.give_back(unsaved))
    lines = _told(report, undoable=False) if report.changed or report.left else ()
    try:
        if not complete:
            raise GoalwardError("Put that right and answer again.")
        uncommitted = await runner.checkpoints.use(lambda ledger: ledger.take_commits_back())
    except GoalwardError as error:
        told = "\n".join((*(line.text for line in lines), str(error)))
        raise GoalwardError(told, Remedy("leave_taken")) from None
    if uncommitted:
        fact = f"Took the agent's commit back, so your work is uncommitted again: {listed(uncommitted)}."
        lines += (Message(fact),)
    return Reply({}, lines or "Your work is there already.")


async def _record(runner: Runner, kind: type[events.RolledBack], report: Report) -> None:
    turns = runner.goal.turn_count
    tasks = await runner.tidy_plan()
    standing = await runner.checkpoints.use(lambda ledger: (ledger.undone(turns), ledger.whole_changes()))
    event = kind(report.changed, *standing)
    runner.post(Restored(event, tasks) if plan_of(runner.goal) else event)


async def _earlier_ledger(owner: Owner, runner: Runner) -> Ledger | None:
    """If this goal has no rollback to undo: the checkpoints of the folder's latest goal that has."""
    if await runner.checkpoints.use(Ledger.can_undo):
        return None
    store = owner.host.store
    for goal in store.history(owner.folder):
        ledger = Ledger(store.state, owner.folder, goal.id)
        same_branch = goal.branch in (None, runner.goal.branch)
        if goal.id != runner.goal.id and same_branch and await asyncio.to_thread(ledger.can_undo):
            await asyncio.to_thread(
                ledger.snapshot, Period("idle", goal.turn_count + 1, goal.capabilities.lives_in_editor)
            )
            return ledger
    raise GoalwardError(NOTHING_TO_UNDO)


async def _between_turns(owner: Owner, runner: Runner) -> None:
    owner.require_branch(owner.require_runner().goal)
    await runner.between_turns()


def _unsaved(owner: Owner, request: Request) -> set[str]:
    return {*request.unsaved, *map(str, owner.host.unsaved_files())}


def _rows(report: Report) -> list[dict[str, str]]:
    groups = {"restore": report.restored, "delete": report.deleted, "leave": report.left}
    return [
        {"action": action, "path": path, "reason": reason}
        for action, files in groups.items()
        for path, reason in files.items()
    ]


def _told(report: Report, *, dry_run: bool = False, undoable: bool = True) -> tuple[Message, ...]:
    """Every deletion is named. Of the rest, the first few are."""
    counts = {"restored": len(report.restored), "deleted": len(report.deleted)}
    done = " and ".join(f"{verb} {counted(count, 'file')}" for verb, count in counts.items() if count)
    lines: list[str | Message] = []
    if not done:
        lines.append("No file would change." if dry_run else "No file was restored.")
    elif not dry_run:
        lines.append(Message(f"{done.capitalize()}.", (Remedy("undo_rollback"),) if undoable else ()))
    for action, headings in HEADINGS.items():
        rows = [row for row in _rows(report) if row["action"] == action]
        shown = rows if action == "delete" else rows[:MAX_LISTED]
        lines += [f"{headings[dry_run]}: {on_one_line(row['path'])} ({row['reason']})" for row in shown]
        if more := len(rows) - len(shown):
            lines.append(f"{headings[dry_run]}: {counted(more, 'more file')}")
    return tuple(map(Message.of, lines))
