"""What was read from a goal's text, and where."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from goalward.goal.spec import GoalSpec

Exists = Callable[[str], bool]  # is there such a path, relative to the workspace folder?


class Span(Struct, frozen=True, order=True):
    """Lines count from 0 and columns are code points of the original text. The end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int

    def through(self, last: "Span") -> "Span":
        return Span(self.line, self.column, last.end_line, last.end_column)


class Entry(Struct, frozen=True):
    """`field` is a key of `FIELDS`, `path`, or a field of `Limits`. A field may have several entries."""

    field: str
    value: str
    span: Span
    name_span: Span | None = None


class Mistake(Struct, frozen=True):
    """An error refuses the goal. A warning marks text that may not do what was meant.

    `replacement` is the text to put in place of `span`.
    """

    severity: Literal["error", "warning", "hint"]
    code: str
    message: str
    span: Span
    replacement: str | None = None


class Reading(Struct, frozen=True):
    spec: GoalSpec
    entries: tuple[Entry, ...] = ()
    mistakes: tuple[Mistake, ...] = ()
