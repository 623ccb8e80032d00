"""Fields written as XML tags, as in prompts: `<constraints>…</constraints>`."""

import re
from collections import defaultdict
from collections.abc import Sequence

from goalward.goal.spelling import squeezed
from goalward.goal.syntax.fields import PAIRED, Label, field_named
from goalward.goal.syntax.markdown import Block, Line

_OPENING = re.compile(r"\s*<(?P<name>[^\W\d][\w-]{0,40})(?:\s[^<>]{0,200})?(?<!/)>")
_CLOSING = re.compile(r"</(?P<name>[^\W\d][\w-]{0,40})>\s*$")
_WRAPPERS = ("goal", "prompt")
_ALSO_IN_DATA = ("scope", "files", "check", "checks", "allowed", "done", "blocked")  # as in a pasted pom.xml

Tagged = tuple[Label, list[Block]]


def split_tags(blocks: Sequence[Block]) -> tuple[list[Block], list[Tagged]]:
    """The blocks outside any field's tags, and each such field. A tag inside another is text."""
    outside, tagged = _split(blocks, unwrap=True)
    is_prompt = any(squeezed(label.name.text) not in _ALSO_IN_DATA for label, _ in tagged)
    return (outside, tagged) if is_prompt else (list(blocks), [])


def _split(blocks: Sequence[Block], unwrap: bool) -> tuple[list[Block], list[Tagged]]:
    outside: list[Block] = []
    tagged: list[Tagged] = []
    ends, index = _ends(blocks), 0
    while index < len(blocks):
        line, region = blocks[index], blocks[index : ends.get(index, index) + 1]
        opening = _OPENING.match(line.text) if index in ends else None
        index += len(region)
        if not opening or not isinstance(line, Line):
            outside += region
            continue
        name = line.part(*opening.span("name"))
        field = "objective" if name.text.lower() in ("task", "prompt") else field_named(name.text)
        if field in (None, "prove", *PAIRED):
            outside += region
            continue
        inner = _inside(region, opening.end())
        if unwrap and name.text.lower() in _WRAPPERS:
            inner, children = _split(inner, unwrap=False)
            tagged += children
        if any(block.text.strip() for block in inner):
            tagged.append((Label(field, name, line.part(0, 0), line.indent, False, 2), inner))
    return outside, tagged


def _ends(blocks: Sequence[Block]) -> dict[int, int]:
    """For each line that opens a tag, the line that closes it."""
    ends: dict[int, int] = {}
    opened: dict[str, list[int]] = defaultdict(list)
    for index, block in enumerate(blocks):
        if isinstance(block, Line) and "<" in block.text:
            if opening := _OPENING.match(block.text):
                opened[opening["name"]].append(index)
            closing = _CLOSING.match(block.text, max(block.text.rfind("</"), 0))
            if closing and opened[closing["name"]]:
                ends[opened[closing["name"]].pop()] = index
    return ends


def _inside(region: Sequence[Block], start: int) -> list[Block]:
    inner = list(region)
    if isinstance(last := inner[-1], Line):
        inner[-1] = last.part(0, last.text.rfind("</"))
    if isinstance(first := inner[0], Line):
        inner[0] = first.part(start).stripped()
    return inner
