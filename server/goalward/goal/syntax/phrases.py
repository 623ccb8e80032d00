"""Limits that are said in words."""

import re
from collections.abc import Iterator, Sequence

from goalward.goal.syntax.flags import LIMIT_FLAGS, read_value
from goalward.goal.syntax.markdown import Block, Line, without_code
from goalward.goal.syntax.reading import Entry, Mistake

_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {word: str(number) for number, word in enumerate(_WORDS, 1)} | {
    "a": "1",
    "an": "1",
    "twenty": "20",
}
_AMOUNT = rf"(?P<amount>\$?[0-9][0-9,.]{{0,11}}[km]?|{'|'.join(_NUMBERS)})"
_TURNS = "turns?|iterations?"
_STOP = r"(?:stop|give up|quit|abort|halt|bail(?: out)?)(?: when:?| if not done)? after"
_PHRASES = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"\b(?P<alternative>or )?{_STOP} (?:at most )?{_AMOUNT} ?"
        rf"(?P<unit>{_TURNS}|attempts|tries|rounds|loops|tokens|minutes?|mins?|hours?|h)\b",
        rf"\b(?:at most|max(?:imum)?(?: of)?|no more than|within|up to|limit(?:ed)?(?: it| this| yourself)?"
        rf" to|budget(?: of|:)?|stop when:) {_AMOUNT} (?P<unit>{_TURNS})\b",
        rf"(?<![\w.,]){_AMOUNT}[ -](?P<unit>{_TURNS}) (?:max(?:imum)?|at most|limit)\b",
        rf"(?:--|\bmax[-_ ]?)(?P<unit>{_TURNS})(?: ?= ?|(?<=iterations) ){_AMOUNT}\b",
    )
]
_FLAGS = {"to": "--tokens", "mi": "--max-time", "ho": "--max-time", "h": "--max-time"}


def read_phrases(blocks: Sequence[Block], already_set: set[str], mistakes: list[Mistake]) -> Iterator[Entry]:
    """Only "…, or stop after 3 turns" is surely about the goal. The others may be about the program."""
    seen = set(already_set)
    for line in blocks:
        if not isinstance(line, Line) or len(line.text) < len("1 turn max"):
            continue
        prose = without_code(line.text)
        for match in filter(None, (phrase.search(prose) for phrase in _PHRASES)):
            flag = _FLAGS.get(match["unit"][:2].lower(), "--max-turns")
            limit, span = LIMIT_FLAGS[flag], line.part(*match.span()).span
            value = _NUMBERS.get(match["amount"].lower(), match["amount"])
            value += match["unit"][0].lower() if flag == "--max-time" else ""
            if limit.field in seen or not read_value(value, 0, limit):
                continue
            seen.add(limit.field)
            if match.groupdict().get("alternative") and re.fullmatch(_TURNS, match["unit"], re.I):
                yield Entry(limit.field, value, span)
            else:
                message = f'"{match[0]}" is read as text. To make it the goal\'s limit, write {flag} {value}.'
                mistakes.append(Mistake("warning", "misplaced-limit", message, span))
