"""Finding the JSON objects in a model's answer. Nothing is repaired: a repaired answer is a guess."""

import json
import re
from typing import Any

from msgspec import Struct

_THOUGHT = "think|thinking|thought|reasoning"
_TOKEN = re.compile(
    rf"[<\[](?P<opens>{_THOUGHT})[>\]]"
    rf"|(?P<closes>^[<\[]/(?:{_THOUGHT})[>\]]|[<\[]/(?:{_THOUGHT})[>\]][ \t\r]*$)"
    r"|\{\s*\"",
    re.I | re.M,
)
_MOST_BROKEN = 20


class Unreadable(Exception):
    """Says what is wrong with an answer, to the user and, on the next try, to the model."""


class Found(Struct, frozen=True):
    value: dict[str, Any]
    source: str
    rest_of_line: str


class Answer(Struct, frozen=True):
    objects: tuple[Found, ...]
    prose: str  # all that is neither an object nor thinking


def read_answer(text: str) -> Answer:
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_without_repeats)
    objects: list[Found] = []
    prose: list[str] = []
    position = broken = 0
    while token := _TOKEN.search(text, position):
        prose.append(text[position : token.start()])
        position = token.end()
        if token["opens"]:
            end = re.compile(rf"[<\[]/{token['opens']}[>\]]", re.I).search(text, position)
            if not end:
                raise Unreadable("it ends before its thinking does")
            position = end.end()
        elif token["closes"]:  # some servers leave out the opening tag
            objects, prose = [], []
        else:
            try:
                value, position = decoder.raw_decode(text, token.start())
            except (ValueError, RecursionError):
                prose.append(token[0])
                if (broken := broken + 1) > _MOST_BROKEN:
                    raise Unreadable("its JSON is broken") from None
            else:
                rest = text[position : position + 200].partition("\n")[0]
                objects.append(Found(value, text[token.start() : position], rest))
    return Answer(tuple(objects), "".join(prose) + text[position:])


def clean(text: str) -> str:
    """Drops the characters that JSON can spell but that cannot be stored or printed."""
    return text.encode(errors="replace").decode().replace("\0", "").strip()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value: dict[str, Any] = {}
    for key, member in pairs:
        if key.lower() in value and value[key.lower()] != member:
            raise ValueError(f"two values for {key}")
        value[key.lower()] = member
    return value
