"""Saying that a goal replaces an unfinished one, and taking that back."""

from contextlib import suppress

from goalward.commands.request import Request
from goalward.goal import events
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Message, Remedy
from goalward.goal.state import Goal
from goalward.goal.text import listed, one_line
from goalward.ownership.owner import Owner


def notice(owner: Owner) -> Message | None:
    old = owner.runner.goal if owner.runner else None
    if old is None or old.finished:
        return None
    return Message.of(f"Replacing the unfinished goal {_named(old)}.", Remedy("go_back"))


async def back(owner: Owner, _: Request) -> str:
    current = owner.require_runner()
    history = owner.host.store.history(owner.folder)
    replaced = (goal for goal in history if goal.was_replaced and goal.id != current.goal.id)
    if not (old := next((goal for goal in replaced if goal.branch == current.goal.branch), None)):
        raise GoalwardError("No unfinished goal was replaced here, so there is none to go back to.")
    current.post(events.Stop())
    await owner.between_turns()
    changed: list[str] = []
    with suppress(GoalwardError):  # it has no checkpoints yet
        changed = [file.path for file in await current.checkpoints.use(lambda ledger: ledger.files())]
    await owner.bring_back(old)
    report = f"The goal is {_named(old)} again, and is paused."
    return f"{report} What {_named(current.goal)} changed stays: {listed(changed)}." if changed else report


def _named(goal: Goal) -> str:
    return f"“{one_line(goal.title, 80)}”"
