"""Hover in goal files: what a field is for, and what a boundary matches. Call it in a thread."""

from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types

from goalward.goal.syntax import FIELDS, LIMIT_FLAGS, Entry, Span
from goalward.goal.text import counted
from goalward.lsp.goal_files.goal_file import GoalFile
from goalward.views.escape import code_span, terminal
from goalward.workspace.paths.boundary import matching_files

MOST_FILES = 15
MOST_PATTERNS = 5
LIMITS = {limit.field: limit.summary for limit in LIMIT_FLAGS.values()}


def hover(file: GoalFile, position: types.Position, in_markdown: bool) -> types.Hover | None:
    at = file.text.locate(position)

    def under(span: Span | None) -> bool:
        return span is not None and (span.line, span.column) <= at <= (span.end_line, span.end_column)

    def answer(text: str, span: Span) -> types.Hover:
        kind = types.MarkupKind.Markdown if in_markdown else types.MarkupKind.PlainText
        return types.Hover(types.MarkupContent(kind, text), file.range(span))

    entries = file.reading.entries
    paths = [entry for entry in entries if entry.field == "path" and under(entry.span)]
    if paths and file.folder:
        blocks = (_matches(file.folder, entry, in_markdown) for entry in paths[:MOST_PATTERNS])
        return answer("\n\n".join("\n".join(lines) for lines in blocks), paths[0].span)
    for entry in entries:
        if entry.field in LIMITS and (under(entry.span) or under(entry.name_span)):
            return answer(LIMITS[entry.field], entry.span)
        if entry.field in FIELDS and entry.name_span and under(entry.name_span):
            return answer(FIELDS[entry.field].summary, entry.name_span)
        if entry.field in ("check", "measure") and under(entry.span):
            return answer(f"Runs after every turn: {_name(entry.value, in_markdown)}", entry.span)
    return None


def _matches(folder: Path, entry: Entry, in_markdown: bool) -> Iterator[str]:
    pattern = entry.value.removeprefix("!")
    files, more = matching_files(folder, pattern, MOST_FILES)
    count = f"at least {counted(len(files), 'file')}" if more else counted(len(files), "file")
    right = "may edit" if pattern == entry.value else "must not edit"
    yield f"The agent {right} {_name(pattern, in_markdown)}, which matches {count}{':' if files else '.'}"
    yield from (f"- {_name(name, in_markdown)}" for name in files)


def _name(text: str, in_markdown: bool) -> str:
    return code_span(text) if in_markdown else terminal(text)
