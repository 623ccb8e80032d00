"""Reading the fields that list paths: `boundaries` and `tests may change`."""

import re
from collections.abc import Iterator

from goalward.goal.syntax.markdown import joined, span_of, trimmed
from goalward.goal.syntax.paths import Item, climbs_out, file_name, read_items
from goalward.goal.syntax.reading import Entry, Exists, Mistake, Span
from goalward.goal.syntax.sections import Section
from goalward.goal.text import one_line

_FILE_NAME = re.compile(r"[\w-]*(?:\.[\w-]+)+")


def read_paths(section: Section, whole: Entry, exists: Exists, mistakes: list[Mistake]) -> list[Entry]:
    """The paths to enforce: all of the field, or nothing if any of it is prose."""
    items = list(read_items(section.value, exists))
    if prose := [item for item in items if not item.pattern]:
        mistakes.append(_not_enforced(whole, prose))
        return []
    return list(_path_entries("path", items, whole.name_span, mistakes))


def _path_entries(
    field: str, items: list[Item], name: Span | None, mistakes: list[Mistake]
) -> Iterator[Entry]:
    for item in items:
        pattern = str(item.pattern)
        if climbs_out(pattern):
            message = (
                f'The path "{one_line(item.source.text, 80)}" is outside the workspace. '
                "Give paths inside the workspace folder, relative to it."
            )
            mistakes.append(Mistake("error", "outside-workspace", message, item.source.span))
        yield Entry(field, pattern, item.source.span, name)


def _not_enforced(whole: Entry, prose: list[Item]) -> Mistake:
    word = prose[0].source
    name = one_line(word.text, 80)
    if (
        len(prose) == 1
        and name.isprintable()
        and (_FILE_NAME.fullmatch(name) or _is_listed(word.text, whole))
    ):
        message = (
            f'This boundary is not enforced, because "{name}" does not exist. '
            f"If it is a path still to be made, write ./{name}."
        )
        return Mistake("warning", "not-enforced", message, word.span, f"./{word.text}")
    message = (
        "This boundary is prose, so it is not enforced: only the judge weighs it. List paths to enforce it."
    )
    return Mistake("hint", "not-enforced", message, whole.span)


def _is_listed(word: str, whole: Entry) -> bool:
    """Whether the word stands alone among other members of a list."""
    members = [member.strip(" -") for member in re.split(r"[,\n]", whole.value)]
    return len(members) > 1 and word in members and word.isidentifier()


def read_changeable(section: Section, exists: Exists, mistakes: list[Mistake]) -> Iterator[Entry]:
    """Prose allows nothing by itself. It is kept as a constraint, for the judge."""
    name = section.label.name
    if not (blocks := trimmed(section.value)):
        return
    items = list(read_items(section.value, lambda path: exists(path) or file_name(path) == path))
    if all(item.pattern for item in items):
        yield from _path_entries("tests_may_change", items, name.span, mistakes)
        return
    message = "This is not a list of paths, so only the judge weighs it. List the test files, or ** for all."
    mistakes.append(Mistake("warning", "not-paths", message, span_of(blocks)))
    yield Entry("constraints", f"{name.text}: {joined(blocks)}", span_of(blocks), name.span)
