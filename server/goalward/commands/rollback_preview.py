"""Showing a rollback's plan first, in an editor."""

import shlex
from collections.abc import Awaitable, Callable, Iterable

from goalward.checkpoints.records.labels import LABELS
from goalward.commands.request import Reply, Request
from goalward.commands.table import COMMANDS
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.text import counted, listed
from goalward.ports import Editor

CANCELLED = "Nothing was rolled back."
EVERYTHING, ONLY_NAMED = "Roll back all", "Leave those out"


def needs_preview(request: Request) -> bool:
    if request.name != "rollback":
        return False
    asked = COMMANDS["rollback"].read(request.text)
    return not (asked.dry_run or asked.confirmed or asked.target == "undo")


def as_dry_run(request: Request) -> Request:
    return replace(request, text=f"{request.text} --dry-run")


def confirmed(request: Request, keep: Iterable[str]) -> Request:
    return replace(
        request, text=" ".join([request.text, "--yes", *(shlex.quote(f"--keep={p}") for p in keep)])
    )


async def previewed(
    editor: Editor, execute: Callable[[Request], Awaitable[Reply]], request: Request
) -> Request:
    """Asks before a rollback only if it may take something of the user's, since a message cannot list every
    file.
    """
    plan = [row for row in (await execute(as_dry_run(request))).records if row["action"] != "leave"]
    doubtful = [row for row in plan if _may_be_the_users(row["action"], row["reason"])]
    if not doubtful:
        return confirmed(request, ())
    names = listed([f"{row['action']} {row['path']}" for row in doubtful], 10)
    count = counted(len(plan), "file")
    question = f"This changes {count}. No tool call edited these, so they may be yours: {names}."
    if (choice := await editor.choose(question, (EVERYTHING, ONLY_NAMED))) is None:
        raise GoalwardError(CANCELLED)
    return confirmed(request, [row["path"] for row in doubtful] if choice == ONLY_NAMED else ())


def _may_be_the_users(action: str, reason: str) -> bool:
    if action == "delete":
        return not reason.startswith(LABELS["named"].text)
    return reason.startswith(LABELS["in_turn"].text)
