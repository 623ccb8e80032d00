"""Splitting a goal's text into lines and fences, and leaving out its comments."""

import re
from collections import deque
from itertools import islice

from goalward.goal.syntax.fields import read_label
from goalward.goal.syntax.markdown import LINE_END, Block, Fence, Line, without_code
from goalward.goal.syntax.reading import Mistake

_FENCE = re.compile(r"\s*(?:(`{3,})[^`]*|(~{3,})[^~]*)")
_QUOTES_MARKDOWN = re.compile(r"\s*`{3,}\s*(?:markdown|md)\s*")
_LONGEST_QUOTE = 500  # lines
_COMMENT = re.compile(r"(?<!\S)<!--")
_LEADING_COMMENTS = re.compile(r"(?:\s*<!--.*?-->)+\s*")


def read_blocks(text: str, mistakes: list[Mistake]) -> list[Block]:
    lines = deque(Line(number, 0, line) for number, line in enumerate(LINE_END.split(text)))
    lines[0] = lines[0].part(len(lines[0].text) - len(lines[0].text.lstrip("\ufeff")))
    last_comment_end = max((line.number for line in lines if "-->" in line.text), default=-1)
    blocks: list[Block] = []
    while lines:
        line = lines.popleft()
        if comments := _LEADING_COMMENTS.match(line.text):
            line = line.part(comments.end())
            if not line.text:
                continue
        label = read_label(line, paired=True)
        if label and label.field and _FENCE.fullmatch(label.value.text):
            blocks.append(line.part(0, label.value.column - line.column))
            line = label.value
        if opening := _FENCE.fullmatch(line.text):
            blocks.append(_read_fence(line, opening[1] or opening[2], lines, mistakes))
        elif (start := _open_comment(line.text)) is None:
            blocks.append(line)
        elif line.number < last_comment_end:
            if line.text[:start].strip():
                blocks.append(line.part(0, start))
            _skip_comment(lines)
        else:
            message = "This comment is never closed, so it is read as part of the goal. End it with -->."
            mistakes.append(Mistake("warning", "unclosed", message, line.part(start, start + 4).span))
            blocks.append(line)
    return blocks


def _open_comment(text: str) -> int | None:
    """Where a comment starts that does not end on this line."""
    if "<!--" not in text:
        return None
    prose = without_code(text)
    match = _COMMENT.search(prose, max(prose.rfind("-->"), 0))
    return match.start() if match else None


def _skip_comment(lines: deque[Line]) -> None:
    while "-->" not in (line := lines.popleft()).text:
        pass
    if (rest := line.part(line.text.index("-->") + 3).stripped()).text:
        lines.appendleft(rest)


def _closes(line: Line, marker: str) -> bool:
    return line.text.strip().startswith(marker) and not line.text.strip().strip(marker[0])


def _quoted_lines(marker: str, lines: deque[Line]) -> int:
    """People quote a document that has code blocks in a fence just like those. 0 if they do not pair up."""
    is_inside = False
    for at, line in enumerate(islice(lines, _LONGEST_QUOTE)):
        if _closes(line, marker) and not is_inside:
            return at
        if line.text.lstrip().startswith(marker):
            if is_inside and not _closes(line, marker):
                break
            is_inside = not is_inside
    return 0


def _read_fence(opening: Line, marker: str, lines: deque[Line], mistakes: list[Mistake]) -> Fence:
    inner = _quoted_lines(marker, lines) if _QUOTES_MARKDOWN.fullmatch(opening.text) else 0
    body = [lines.popleft() for _ in range(inner)]
    while lines:
        line = lines.popleft()
        if _closes(line, marker):
            return Fence(opening, tuple(body), line)
        body.append(line)
    message = f"This code block is never closed, so no field below it counts. End it with {marker[:9]}."
    mistakes.append(Mistake("warning", "unclosed", message, opening.stripped().span))
    return Fence(opening, tuple(body), None)
