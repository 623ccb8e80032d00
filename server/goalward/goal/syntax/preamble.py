"""What stands before a goal's real text: front matter, and lines such as "Status: draft" under its title."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from goalward.goal.syntax.flags import LIMIT_FLAGS, meant_flag, read_value
from goalward.goal.syntax.markdown import HEADING, Block, Line
from goalward.goal.syntax.reading import Entry, Mistake

_KEY = re.compile(r"[\s>*_-]{0,8}(?P<key>[^\W\d][\w -]{0,30}?)[*_]{0,2}:[*_]{0,2}(?:\s+|$)")
_MORE_YAML = re.compile(r"\s|-\s|#|$")
_BOOKKEEPING = re.compile(
    r"status|state|date|(?:last.)?(?:created|updated|modified|started)(?:.at|.on)?|author|owner|статус|дата",
    re.I,
)
_LONGEST_NOTE = 60  # characters; more is part of the goal


@dataclass
class Preamble:
    blocks: list[Block]  # the blocks that remain
    limits: list[Entry] = field(default_factory=list)
    front_matter_end: int = -1  # the number of its closing line


def read_preamble(blocks: Sequence[Block], mistakes: list[Mistake]) -> Preamble:
    preamble = Preamble([], front_matter_end=_front_matter_end(blocks))
    titled = False
    for index, block in enumerate(blocks):
        in_front_matter = block.span.line <= preamble.front_matter_end
        key = _KEY.match(block.text)
        if isinstance(block, Line) and key and (in_front_matter or titled):
            if in_front_matter and (limit := _limit(block, key)):
                preamble.limits.append(limit)
                continue
            if _BOOKKEEPING.fullmatch(key["key"]) and 0 < len(block.text) - key.end() <= _LONGEST_NOTE:
                message = "This line is about the file, so it is left out of the goal."
                mistakes.append(Mistake("hint", "left-out", message, block.stripped().span))
                continue
        elif HEADING.match(block.text) and not titled and not in_front_matter:
            titled = True
        elif block.text.strip() and not in_front_matter and not (titled and block.indent):
            preamble.blocks += blocks[index:]
            break
        preamble.blocks.append(block)
    return preamble


def _front_matter_end(blocks: Sequence[Block]) -> int:
    start = next((index for index, block in enumerate(blocks) if block.text.strip()), None)
    if start is None or blocks[start].text.strip() != "---":
        return -1
    for block in blocks[start + 1 :]:
        if block.text.rstrip() == "---":
            return block.span.line
        if not (_KEY.match(block.text) or _MORE_YAML.match(block.text)):
            break
    return -1


def _limit(line: Line, key: re.Match[str]) -> Entry | None:
    if not (flag := meant_flag(key["key"])) or not (
        found := read_value(line.text, key.end(), LIMIT_FLAGS[flag])
    ):
        return None
    value, end = found
    return Entry(
        LIMIT_FLAGS[flag].field, value, line.part(key.end(), end).span, line.part(*key.span("key")).span
    )
