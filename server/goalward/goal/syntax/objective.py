"""Putting the objective together, so that it starts with what the goal is about."""

import re
from collections.abc import Iterator, Sequence

from goalward.goal.spelling import squeezed
from goalward.goal.syntax.markdown import HEADING, RULE, Block, Line, joined, span_of, trimmed
from goalward.goal.syntax.reading import Entry
from goalward.goal.syntax.sections import Section

_ASIDE = re.compile(r"\s*(?:#{2,6}\s|<\w|[*_]{0,2}\w[\w ]{0,30}[*_]{0,2}:)")


def read_objective(
    loose: Sequence[Block], front_matter_end: int, sections: Sequence[Section], fields: Sequence[Entry]
) -> tuple[str, list[Entry]]:
    """The whole objective, and the entries for the text that is in no field."""
    body = trimmed([block for block in loose if block.span.line > front_matter_end])
    own = list(_entry(body))
    front_matter = list(_entry([block for block in loose if block.span.line <= front_matter_end]))
    named = [entry for entry in fields if entry.field == "objective"]
    title = _titled_goal(sections, fields, body)
    if title or (body and _ASIDE.match(body[0].text)):
        ordered = [*title, *named, *own]
    else:
        ordered = sorted([*named, *own], key=lambda entry: entry.span)
    outcomes = [entry for entry in fields if entry.field == "outcome"]
    texts = (entry.value for entry in (*(ordered or outcomes), *front_matter))
    return "\n".join(texts), [*own, *front_matter]


def _titled_goal(sections: Sequence[Section], fields: Sequence[Entry], body: Sequence[Block]) -> list[Entry]:
    """The text of a `# Goal: …` or `<goal>` that other text only follows."""
    for label in (section.label for section in sections if section.label.level):
        is_first = not body or label.name.number < body[0].span.line
        if squeezed(label.name.text) in ("goal", "цель") and is_first:
            entries = [entry for entry in fields if entry.name_span == label.name.span]
            return entries if body or any(entry.field == "objective" for entry in fields) else []
    return []


def _entry(loose: Sequence[Block]) -> Iterator[Entry]:
    blocks = list(trimmed(loose))
    if blocks and isinstance(title := blocks[0], Line):
        blocks[0] = title.without(HEADING) if HEADING.match(title.text) or title.column else title
        if len(blocks) > 1 and RULE.fullmatch(blocks[1].text):
            del blocks[1]
    if not (blocks := list(trimmed(blocks))):
        return
    # The span ends where the first field interrupts the text.
    end = 1
    while end < len(blocks) and blocks[end].span.line == blocks[end - 1].span.end_line + 1:
        end += 1
    yield Entry("objective", joined(blocks), span_of(trimmed(blocks[:end])))
