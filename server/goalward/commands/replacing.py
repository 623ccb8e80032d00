"""Asking or saying that a goal replaces an unfinished one, and taking that back."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from goalward.commands.chat import PLAIN, SYNONYMS
from goalward.commands.request import Request
from goalward.goal import events
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Message, Remedy
from goalward.goal.records import replace
from goalward.goal.state import Goal
from goalward.goal.text import listed, one_line
from goalward.ownership.owner import Owner
from goalward.store.codec import decode, encode


class _Offer(Struct, frozen=True):
    """A goal that was typed in a chat, until the user says that it is to replace `goal`."""

    goal: str
    request: Request


def needs_yes(owner: Owner, request: Request) -> bool:
    """In a chat, "/goalward stop that, it is wrong" reads as a new goal.

    So replacing a goal there always needs a yes.
    """
    return request.options.typed_in_chat and owner.runner is not None and not owner.runner.goal.finished


def require_yes(owner: Owner, request: Request, new: Goal) -> None:
    if not needs_yes(owner, request):
        return
    old = owner.require_runner().goal
    _offer_file(owner).write_text(encode(_Offer(old.id, request)), encoding="utf-8")
    first = request.text.split(maxsplit=1)[0].strip(",.!?").lower() if request.text.strip() else ""
    meant = SYNONYMS.get(first, first)
    hint = f" If you meant the command, type `/goalward {meant}` alone." if meant in (*PLAIN, "clear") else ""
    raise GoalwardError(
        f"Nothing was changed, because the goal {_named(old)} is not finished.{hint} "
        f"Should {_named(new)} replace it?",
        Remedy("replace_goal"),
    )


def confirmed(owner: Owner) -> Request:
    """The request that `require_yes` held back. Each is given once."""
    file, offer = _offer_file(owner), None
    with suppress(FileNotFoundError):
        offer = decode(file.read_text(encoding="utf-8"), _Offer)
        file.unlink()
    if offer is None or offer.goal != owner.require_runner().goal.id:
        raise GoalwardError("There is no new goal to replace this one with. Type it first.")
    return replace(offer.request, options=replace(offer.request.options, typed_in_chat=False))


def drop_offer(owner: Owner) -> None:
    _offer_file(owner).unlink(missing_ok=True)


def _offer_file(owner: Owner) -> Path:
    return owner.lock.file_for("offer")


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
    current.post(events.Stop(keeps_files=True))
    await owner.between_turns()
    changed: list[str] = []
    with suppress(GoalwardError):  # it has no checkpoints yet
        changed = [file.path for file in await current.checkpoints.use(lambda ledger: ledger.files())]
    await owner.bring_back(old)
    report = f"The goal is {_named(old)} again, and is paused."
    return f"{report} What {_named(current.goal)} changed stays: {listed(changed)}." if changed else report


def _named(goal: Goal) -> str:
    return f"“{one_line(goal.title, 80)}”"
