"""What a reviewer found, as lines and as objects."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from goalward.goal.objections import Objection, Round, every
from goalward.goal.state import Goal, Turn
from goalward.goal.text import one_line
from goalward.plans.run import tasks_of
from goalward.views.escape import code_span, with_code

_LABELS = {
    "untried": "Not tried yet",
    "open": "Its test fails",
    "mended": "Mended",
    "overruled": "Overruled by the user",
    "opinion": "Opinion",
}


def objection_objects(rounds: Sequence[Round], wrong: Collection[str]) -> list[dict[str, Any]]:
    return [
        {"state": _state(each, wrong), "claim": each.claim}
        | {"path": each.path or None, "quote": each.quote or None, "why": each.why}
        for each in every(rounds)
    ]


def objection_line(objection: Objection, wrong: Collection[str] = ()) -> str:
    place = f" ({objection.path})" if objection.path else ""
    return f"{_LABELS[_state(objection, wrong)]}{place}: {_account(objection)}"


def review_items(goal: Goal, turns: Sequence[Turn]) -> Iterator[str]:
    """The reviews as a Markdown list.

    A finished task has no goal any more, so its reviews come from its last turn.
    """
    by_number = {turn.number: turn for turn in turns}
    lasts = ((task, by_number.get(task.turns[-1])) for task in tasks_of(goal) if task.turns)
    reviews = [(f"Task {_text(task.id)}: ", turn.reviews) for task, turn in lasts if turn]
    for lead, rounds in (*reviews, ("", goal.reviews)):
        if rounds and not any(every(rounds)):
            yield f"- {lead}The reviewer showed no fault."
        for each in every(rounds):
            place = f" ({code_span(each.path)})" if each.path else ""
            label = _LABELS[_state(each, goal.consent.overruling)]
            yield f"- {lead}**{label}**{place}: {_text(_account(each))}"


def _state(objection: Objection, wrong: Collection[str]) -> str:
    return "overruled" if objection.was_shown and objection.is_among(wrong) else objection.state


def _account(objection: Objection) -> str:
    return f"{objection.claim} {objection.grounds if objection.was_shown else objection.why}".rstrip()


def _text(text: str) -> str:
    return with_code(one_line(text, 3000))
