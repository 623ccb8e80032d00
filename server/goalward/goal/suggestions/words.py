"""Taking a value out of a sentence."""

import re
from collections.abc import Iterator

from goalward.goal.syntax.slips import mid_line_fields


def mid_line_values(line: str, wanted: str) -> Iterator[tuple[str, str]]:
    """The text before each such field in mid-line, and its value."""
    fields = list(mid_line_fields(line))
    ends = [*(match.start() for _, match in fields[1:]), len(line)]
    for (field, match), end in zip(fields, ends, strict=False):
        if field == wanted:
            before = line[max(match.start() - 20, 0) : match.start("name")]
            yield before, without_punctuation(line[match.end() : end].strip(" |"))


def without_punctuation(word: str) -> str:
    word = word[:-1] if re.search(r"[^.\s]\.$", word) else word
    return word.rstrip(",;:!?" if "(" in word else ",;:!?)")
