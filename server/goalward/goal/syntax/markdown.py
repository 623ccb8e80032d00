"""The little Markdown that goals need: lines, fences, comments, code spans and list markers."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from goalward.goal.syntax.reading import Span

VERBATIM = "verbatim"  # a fence in this language is one value, taken as it stands
BULLET = re.compile(r"\s*(?:[-*+•◦▪·–—]|[0-9]{1,3}[.)]|\([0-9]{1,3}\))(?:\s+|$)(?:\[[ xX]\](?:\s+|$))?")
CHECKBOX = re.compile(r"\s*(?:[-*+•◦▪·–—]|[0-9]{1,3}[.)]|\([0-9]{1,3}\))\s+\[[ xX]\]")
HEADING = re.compile(r"\s*(#{1,6}(?=\s)|#{2,6}(?!#))\s*")
RULE = re.compile(r"\s*(?:-{3,}|={3,}|\*{3,}|_{3,})\s*")
LINE_END = re.compile(r"\r\n|\r|\n")


class Line(Struct, frozen=True):
    """A source line, or part of one. `removed` counts characters taken out of its middle."""

    number: int
    column: int
    text: str
    removed: int = 0

    @property
    def span(self) -> Span:
        return Span(self.number, self.column, self.number, self.column + len(self.text) + self.removed)

    @property
    def indent(self) -> int:
        return len(self.text[: len(self.text) - len(self.text.lstrip())].expandtabs(4))

    def part(self, start: int, end: int | None = None) -> "Line":
        removed = self.removed if end is None or end >= len(self.text.rstrip()) else 0
        return Line(self.number, self.column + start, self.text[start:end], removed)

    def stripped(self) -> "Line":
        end = len(self.text.rstrip())
        return self.part(end - len(self.text.strip()), end)

    def without(self, marker: re.Pattern[str]) -> "Line":
        """Stripped of white space, and of `marker` if it starts with one."""
        match = marker.match(self.text)
        return self.part(match.end() if match else 0).stripped()

    def without_comment(self) -> "Line":
        """Stripped of an HTML comment at its end."""
        start = self.text.rfind(" <!--")
        return self.part(0, start).stripped() if start > 0 and self.text.rstrip().endswith("-->") else self


class Fence(Struct, frozen=True, dict=True):
    opening: Line
    body: tuple[Line, ...]
    closing: Line | None

    @property
    def language(self) -> str:
        return self.opening.text.strip().lstrip("`~").strip().lower()

    @property
    def span(self) -> Span:
        return self.opening.stripped().span.through((self.closing or (self.opening, *self.body)[-1]).span)

    @property
    def indent(self) -> int:
        return self.opening.indent

    @cached_property
    def text(self) -> str:
        if self.language == VERBATIM:
            return "\n".join(line.text for line in self.body)
        return "\n".join(line.text for line in (self.opening, *self.body, self.closing) if line)


Block = Line | Fence


def code_spans(text: str) -> Iterator[tuple[int, int, int]]:
    """The start, the end and the number of backticks of each code span."""
    runs = [match.span() for match in re.finditer("`+", text)]
    closers: dict[int, int] = {}
    latest: dict[int, int] = {}
    for index, (start, end) in enumerate(runs):
        if end - start in latest:
            closers[latest[end - start]] = index
        latest[end - start] = index
    index = 0
    while index < len(runs):
        if index in closers:
            start, end = runs[index]
            index = closers[index]
            yield start, runs[index][1], end - start
        index += 1


def without_code(text: str) -> str:
    """The same length as `text`, with each code span filled with backticks."""
    if "`" not in text:
        return text
    characters = list(text)
    for start, end, _ in code_spans(text):
        characters[start:end] = "`" * (end - start)
    return "".join(characters)


def joined(blocks: Sequence[Block]) -> str:
    """The blocks as one text, without the indentation that they share."""
    if len(blocks) == 1 and isinstance(blocks[0], Fence) and blocks[0].language == VERBATIM:
        return blocks[0].text.strip()
    return textwrap.dedent("\n".join(block.text.rstrip() for block in blocks)).strip()


def trimmed(blocks: Sequence[Block]) -> Sequence[Block]:
    """Without blank lines and rules at either end."""
    solid = [
        index
        for index, block in enumerate(blocks)
        if block.text.strip() and not (isinstance(block, Line) and RULE.fullmatch(block.text))
    ]
    return blocks[solid[0] : solid[-1] + 1] if solid else ()


def span_of(blocks: Sequence[Block]) -> Span:
    first, last = (
        block.stripped() if isinstance(block, Line) else block for block in (blocks[0], blocks[-1])
    )
    return first.span.through(last.span)
