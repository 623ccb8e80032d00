"""Asking a model until its answer can be read."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from goalward.goal.evidence import Usage
from goalward.goal.text import one_line
from goalward.judge.answers import Unreadable, clean
from goalward.ports import Completion, Model, ModelError, RateLimited, Schema, TooLong

T = TypeVar("T")

TRIES = 3
_FIRST_ROOM = 2_048  # tokens; a reasoning model spends most of them before it answers
_MORE_ROOM = 4
_MOST_FITTINGS = 4
_LEAST_EVIDENCE = 500  # characters; a verdict on less would be a guess


@dataclass
class Query:
    """`question` is given the characters of evidence that it may hold. `ask` lowers `room` to what fits."""

    instructions: str
    question: Callable[[int], str]
    room: int
    schema: Schema | None = None
    asked: str = ""  # the question as it was last put


async def ask(
    model: Model,
    query: Query,
    read: Callable[[str], T],
    *,
    retry_delay: float,
    spend: Callable[[Usage], None],
) -> T:
    """Raises ModelError with each different thing that went wrong. Every answer is paid for, read or not."""
    max_tokens, reminder = _FIRST_ROOM, ""
    failures: list[str] = []
    for number in range(1, TRIES + 1):
        try:
            completion = await _fitted(model, query, reminder, max_tokens, spend)
        except ModelError as error:
            if error.permanent or isinstance(error, RateLimited):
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
            max_tokens *= _MORE_ROOM
            reminder = f"\n\nYour last answer could not be read: {problem}. Give one short JSON object."
            excerpt = one_line(clean(completion.text), 120)
            said = f'It began: "{excerpt}"' if excerpt else "It was empty."
            failures.append(f"The model's answer could not be read: {problem}. {said}")
    raise ModelError(" Before that: ".join(dict.fromkeys(reversed(failures))))


async def _fitted(
    model: Model, query: Query, reminder: str, max_tokens: int, spend: Callable[[Usage], None]
) -> Completion:
    """Cuts the evidence until the model takes the whole question. The goal's own words are never cut."""
    fittings = 0
    while True:
        query.asked = query.question(query.room)
        try:
            return await model.complete(query.instructions, query.asked + reminder, max_tokens, query.schema)
        except TooLong as error:
            if error.usage:
                spend(error.usage)
            whole = len(query.instructions) + len(query.asked) + len(reminder)
            evidence = min(len(query.asked) - len(query.question(0)), query.room)
            room = evidence - round(whole * (1 - error.share)) if error.share else evidence // 3
            if room < _LEAST_EVIDENCE or (fittings := fittings + 1) > _MOST_FITTINGS:
                raise
            query.room = room
