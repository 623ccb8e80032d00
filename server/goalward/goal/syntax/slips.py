"""Lines that were read as plain text, but look as if a field or a limit was meant."""

import re
from collections.abc import Iterator

from goalward.goal.spelling import nearest, squeezed
from goalward.goal.syntax.fields import FIELDS, NAMES, PAIRED, Label, read_label
from goalward.goal.syntax.flags import LIMIT_FLAGS, meant_flag, read_flags, read_value
from goalward.goal.syntax.markdown import BULLET, HEADING, Line, without_code
from goalward.goal.syntax.reading import Mistake

# Short names are one letter away from too many ordinary words.
_OFTEN_MISSPELT = [
    name for name in NAMES if len(name) > 7 or name in ("check", "checks", "verify", "outcome")
]
_OFTEN_MISSPELT += ["subgoal", "границы"]
_GUESSES = {"stopif": "stop when", "stop": "stop when", "acceptance": "acceptance criteria", "paths": "scope"}
_MID_LINE = re.compile(
    r"(?:(?<=[.,;|])\s|\\n\s?"
    r"|\s(?=(?:check|verify|boundaries|constraints|subgoal|stop when|measure|target):))"
    rf"(?P<name>(?i:{'|'.join(sorted(NAMES, key=len, reverse=True))}))[:：]\s"
)
_NO_COLON = re.compile(
    rf"\**(?P<name>{'|'.join(name for name in NAMES if name not in PAIRED)})"
    r"(?:(?P<sign>\s?=|\s[-–—](?=\s))|\s?\([^()]{1,60}\)(?P<colon>\**:)?)",
    re.I,
)
_TARGET_FOLLOWS = re.compile(r"target[:：]\s[<>≤≥+-]=? ?\d", re.I)


def mid_line_fields(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each field name that follows other text on its line, as in a goal typed on one line."""
    for match in _MID_LINE.finditer(without_code(text)):
        field = NAMES.get(match["name"].lower())
        if field and (field not in PAIRED or _TARGET_FOLLOWS.search(text, match.start())):
            yield field, match


def find_slips(line: Line, may_hold_limits: bool) -> Iterator[Mistake]:
    label = read_label(line)
    if label and not label.field:
        yield from _unknown_name(label)
    if not label:
        yield from _without_colon(line)
    start = label.name.span.end_column - line.column if label else 0
    for field, match in mid_line_fields(line.text):
        if match.start() > start and re.search(
            r"[^\W\d]", line.text[max(match.start() - 9, 0) : match.start()]
        ):
            message = f'"{match["name"]}:" counts only at the start of a line, so here it is read as text.'
            message += ' On one line, write --check "COMMAND".' if field == "check" else ""
            message += ' On one line, write --measure "COMMAND" --target "<= 50".' * (field in PAIRED)
            span = line.part(match.start(), match.end("name")).span
            yield Mistake("warning", "field-in-mid-line", message, span, f"\n{match['name']}")
    if not may_hold_limits:
        for flag in read_flags(line):
            is_near_miss = flag.mistake and flag.mistake.code == "near-miss-flag"
            if is_near_miss or (flag.entry and flag.entry.field != "check"):
                message = "This is read as text. A flag counts on the first line, or on a line of its own."
                yield Mistake("warning", "misplaced-limit", message, line.part(flag.start, flag.end).span)


def _without_colon(line: Line) -> Iterator[Mistake]:
    """`check = make`, or `## Checks (all of them)`."""
    rest = line.without(HEADING).without(BULLET)
    match = _NO_COLON.match(rest.text)
    if match and (match["sign"] or match["colon"] or HEADING.match(line.text)):
        message = (
            f'This is read as text. For a field, put a colon straight after its name: "{match["name"]}:".'
        )
        span = rest.part(match.end("name"), match.end()).span
        yield Mistake("warning", "not-a-field", message, span, ":" if match["sign"] else None)


def _unknown_name(label: Label) -> Iterator[Mistake]:
    typed = label.name.text
    flag = meant_flag(typed)
    if squeezed(typed) == "prove":
        message = 'This is read as text. To require proof by a test that failed before, write "prove: yes".'
        yield Mistake("warning", "not-a-field", message, label.name.span)
    elif flag and (found := read_value(label.value.text, 0, LIMIT_FLAGS[flag])):
        written = f"{flag} {found[0]}"
        message = f"This is read as text. To set a limit, write {written}."
        yield Mistake(
            "warning", "misplaced-limit", message, label.name.span.through(label.value.span), written
        )
    elif meant := _GUESSES.get(squeezed(typed)) or nearest(typed, _OFTEN_MISSPELT, 1 + (len(typed) > 7)):
        summary = FIELDS[NAMES[meant]].summary
        message = f'"{typed}" is not a field, so this is read as text. Did you mean "{meant}"? {summary}'
        replacement = meant.capitalize() if typed[0].isupper() else meant
        yield Mistake("warning", "misspelt-field", message, label.name.span, replacement)
