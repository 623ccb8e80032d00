"""Reading a `tests may change` field."""

from collections.abc import Iterator

from goalward.goal.syntax.boundaries import path_entries
from goalward.goal.syntax.markdown import joined, span_of, trimmed
from goalward.goal.syntax.paths import file_name, read_items
from goalward.goal.syntax.reading import Entry, Exists, Mistake
from goalward.goal.syntax.sections import Section


def read_changeable(section: Section, exists: Exists, mistakes: list[Mistake]) -> Iterator[Entry]:
    """Prose allows nothing by itself. It is kept as a constraint, for the judge."""
    name = section.label.name
    if not (blocks := trimmed(section.value)):
        return
    items = list(read_items(section.value, lambda path: exists(path) or file_name(path) == path))
    if all(item.pattern for item in items):
        yield from path_entries("tests_may_change", items, name.span, mistakes)
        return
    message = "This is not a list of paths, so only the judge weighs it. List the test files, or ** for all."
    mistakes.append(Mistake("warning", "not-paths", message, span_of(blocks)))
    yield Entry("constraints", f"{name.text}: {joined(blocks)}", span_of(blocks), name.span)
