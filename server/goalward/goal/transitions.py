"""Every way in which a goal's status changes. The manual's diagram is made from this table."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from goalward.goal.messages import Message
from goalward.goal.records import replace
from goalward.goal.state import (
    Active,
    Blocked,
    Cause,
    Cleared,
    Done,
    Goal,
    Paused,
    Review,
    Status,
    Wait,
    Waiting,
)

Move = Literal[
    "go_on",
    "wait",
    "wake",
    "halt",
    "pause",
    "block",
    "review",
    "finish",
    "resume",
    "reassess",
    "overstep",
    "roll_back",
    "back_to_done",
    "back_to_review",
    "back_to_blocked",
    "clear",
    "bring_back",
]


class Transition(NamedTuple):
    sources: tuple[str, ...]
    target: str
    when: str


TRANSITIONS: dict[Move, Transition] = {
    "go_on": Transition(("active",), "active", "not met yet"),
    "wait": Transition(("active", "waiting"), "waiting", "a job, a timer or a limit"),
    "wake": Transition(("waiting",), "active", "the wait ends, or a message"),
    "halt": Transition(("active", "waiting"), "paused", "stop, a limit or a failure"),
    "pause": Transition(("active", "waiting", "paused"), "paused", "pause"),
    "block": Transition(("active",), "blocked", "it needs a person"),
    "review": Transition(("active", "review"), "review", "met, but a question is open"),
    "finish": Transition(("active", "review"), "done", "goal met"),
    "resume": Transition(("active", "waiting", "paused", "blocked", "review", "done"), "active", "resume"),
    "reassess": Transition(("review", "done"), "active", "files or criteria changed"),
    "overstep": Transition(("active", "waiting", "review"), "paused", "a boundary is crossed"),
    "roll_back": Transition(
        ("active", "waiting", "paused", "blocked", "review", "done"), "paused", "rollback"
    ),
    "back_to_done": Transition(("paused",), "done", "rollback undo"),
    "back_to_review": Transition(("paused",), "review", "rollback undo"),
    "back_to_blocked": Transition(("paused",), "blocked", "rollback undo"),
    "clear": Transition(("active", "waiting", "paused", "blocked", "review", "done"), "cleared", "clear"),
    "bring_back": Transition(("cleared",), "paused", "back, if it was replaced"),
}

_BY_REASON: dict[str, Callable[[str], Status]] = {
    "active": Active,
    "review": Review,
    "done": Done,
}


class IllegalMoveError(Exception):
    """The rules tried a move that the table lacks. This is a bug, and never the user's mistake."""


def can_move(goal: Goal, name: Move) -> bool:
    return goal.status.kind in TRANSITIONS[name].sources


def move(
    goal: Goal,
    name: Move,
    reason: str | Message = "",
    *,
    cause: Cause = "user",
    wait: Wait | None = None,
    replaced: bool = False,
) -> Goal:
    """Raises IllegalMoveError if the table has no such way out of the goal's status."""
    if not can_move(goal, name):
        raise IllegalMoveError(f"`{name}` is no move for a goal that is {goal.status.kind}")
    said = Message.of(reason)
    status: Status
    match TRANSITIONS[name].target:
        case "waiting":
            assert wait
            status = Waiting(wait, said.text)
        case "paused":
            status = Paused(cause, said.text, remedies=said.remedies)
        case "blocked":
            status = Blocked(said.text, remedies=said.remedies)
        case "cleared":
            status = Cleared(said.text, replaced=replaced)
        case target:
            status = _BY_REASON[target](said.text)
    return replace(goal, status=status)
