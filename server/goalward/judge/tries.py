"""Asking a model until its answer can be read."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from goalward.goal.evidence import Usage
from goalward.goal.text import one_line
from goalward.judge.answers import Unreadable, clean
from goalward.ports import Model, ModelError

T = TypeVar("T")

TRIES = 3
_FIRST_ROOM = 2_048  # tokens; a reasoning model spends most of them before it answers
_MORE_ROOM = 4


async def ask(
    model: Model,
    instructions: str,
    question: str,
    read: Callable[[str], T],
    *,
    retry_delay: float,
    spend: Callable[[Usage], None],
) -> T:
    """Raises ModelError with each different thing that went wrong. Every answer is paid for, read or not."""
    room, reminder = _FIRST_ROOM, ""
    failures: list[str] = []
    for number in range(1, TRIES + 1):
        try:
            completion = await model.complete(instructions, question + reminder, room)
        except ModelError as error:
            if error.permanent:
                raise
            failures.append(str(error))
            if number < TRIES:
                await asyncio.sleep(retry_delay * number)
            continue
        spend(completion.usage)
        try:
            if completion.truncated:
                raise Unreadable("it was cut off by the output limit")
            return read(completion.text)
        except Unreadable as problem:
            # Not every model reports a cut, so any unreadable answer gets more room.
            room *= _MORE_ROOM
            reminder = f"\n\nYour last answer could not be read: {problem}. Give one short JSON object."
            excerpt = one_line(clean(completion.text), 120)
            said = f'It began: "{excerpt}"' if excerpt else "It was empty."
            failures.append(f"The model's answer could not be read: {problem}. {said}")
    raise ModelError(" Before that: ".join(dict.fromkeys(reversed(failures))))
