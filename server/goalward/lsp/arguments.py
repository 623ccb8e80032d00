"""Reads a workspace command's arguments: words, or one object."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from goalward.goal.errors import GoalwardError

KEYS = {
    "text": str,
    "folder": str,
    "source": str,
    "literal": bool,
    "chat": str,
    "goal": str,
    "detach": bool,
    "worktree": bool,
    "commit": bool,
    "confirm": bool,
}


class Arguments(Struct, frozen=True):
    text: str | None = None
    folder: str | None = None  # a URI
    source: str | None = None  # the URI of the goal file; it supplies the text if there is none
    literal: bool = False  # the text is an objective, with no fields or flags
    chat: str | None = None  # the session on VS Code's Agent Host that a new goal is to continue
    goal: str | None = None  # an id
    detach: bool = False
    worktree: bool = False  # it implies `detach`: the editor shows only its own folders' goals in full
    commit: bool = False
    confirm: bool = False  # ask first, if the command would end a goal


def read_arguments(given: Sequence[Any] | None) -> Arguments:
    # An empty Lua table arrives as an empty list.
    values = [value for value in given or () if value not in (None, [])]
    if all(type(value) in (str, int, float) for value in values):
        return Arguments(" ".join(str(value) for value in values) if values else None)
    if len(values) > 1 or not isinstance(values[0], dict):
        raise GoalwardError('A command takes strings, or one object such as {"text": "…", "folder": URI}.')
    named = {key: value for key, value in values[0].items() if value is not None}
    for key, value in named.items():
        if key not in KEYS:
            raise GoalwardError(f"A command's argument has no key {key!r}. Its keys are {', '.join(KEYS)}.")
        if not isinstance(value, KEYS[key]):
            expected = "true or false" if KEYS[key] is bool else "a string"
            raise GoalwardError(f"{key!r} in a command's argument must be {expected}.")
    return Arguments(**named)
