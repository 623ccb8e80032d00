"""The one parser for the palette, the chat, the command line and goal files."""

from goalward.goal.syntax.fields import FIELDS
from goalward.goal.syntax.flags import LIMIT_FLAGS
from goalward.goal.syntax.reader import MAX_GOAL_BYTES, field_at, parse_goal, parse_limits, read_goal
from goalward.goal.syntax.reading import Entry, Mistake, Reading, Span
from goalward.goal.syntax.strict import failing_with_any_line
from goalward.goal.syntax.writer import literal_goal, write_goal, write_limits

__all__ = [
    "FIELDS",
    "LIMIT_FLAGS",
    "MAX_GOAL_BYTES",
    "Entry",
    "Mistake",
    "Reading",
    "Span",
    "failing_with_any_line",
    "field_at",
    "literal_goal",
    "parse_goal",
    "parse_limits",
    "read_goal",
    "write_goal",
    "write_limits",
]
