"""Objectives found in source files: `GOAL:` comments, and other tools' diagnostics.

Anyone may have written these, so they are always set with `literal`.
"""

import re
from collections.abc import Iterator, Sequence

from lsprotocol import types
from msgspec import Struct

from goalward.goal.text import cut

TAG = "GOAL:"
MESSAGE_CHARS = 4000
MOST_LINES = 40

OPENING = re.compile(
    r"""(?<!\S)(#{1,6}|//[/!]?|--|;{1,4}|%{1,2}|\*|\{?/\*{1,2}|<!--|\(\*|\{[-#])[ \t]*GOAL:"""
)
CLOSING = re.compile(r"\*/|-->|\*\)|[-#]\}")
ANOTHER_TAG = re.compile(r"[A-Z]{3,12}[:(]")


class GoalComment(Struct, frozen=True):
    line: int
    last_line: int
    start: int
    text: str


def goal_comments(lines: Sequence[str]) -> Iterator[GoalComment]:
    for number, line in enumerate(lines):
        if TAG in line and (opening := OPENING.search(line)):
            parts = list(_parts(lines, number, opening))
            if text := " ".join(parts).strip():
                yield GoalComment(number, number + len(parts) - 1, opening.end() - len(TAG), text)


def _parts(lines: Sequence[str], number: int, opening: re.Match[str]) -> Iterator[str]:
    """A comment that has its line to itself runs on until an empty comment line or another tag."""
    marker, rest = opening[1], lines[number][opening.end() :]
    in_block = marker.lstrip("{").startswith(("*", "/*", "<", "(")) or marker.startswith("{")
    leader = "*" if in_block else marker
    alone = not lines[number][: opening.start()].strip()
    for following in (*lines[number + 1 : number + MOST_LINES], ""):
        part, *closed = CLOSING.split(rest, maxsplit=1) if in_block else (rest,)
        yield part.strip()
        following = following.strip()
        if closed or not alone or not following.startswith(leader) or (in_block and CLOSING.match(following)):
            return
        rest = following.removeprefix(leader).strip()
        if not rest or ANOTHER_TAG.match(rest):
            return


def comment_objective(comment: GoalComment, path: str) -> str:
    return f"{comment.text}\n(from the GOAL comment at {path}:{comment.line + 1})"


def is_source_of(comment: GoalComment, path: str, objective: str) -> bool:
    """The comment may have moved to another line since."""
    return objective.rpartition(":")[0] == comment_objective(comment, path).rpartition(":")[0]


def diagnostic_objective(diagnostic: types.Diagnostic, path: str) -> str:
    tool = " ".join(str(part) for part in (diagnostic.source, diagnostic.code) if part is not None)
    place = f"{path}:{diagnostic.range.start.line + 1}"
    return (
        f"Fix this {tool + ' ' if tool else ''}problem at {place}: {cut(diagnostic.message, MESSAGE_CHARS)}"
    )
