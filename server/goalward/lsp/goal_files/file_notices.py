"""Mistakes in a goal file as it is typed, with their quick fixes. Reads the disk, so call it in a thread."""

import difflib
import functools
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types
from lsprotocol.types import DiagnosticSeverity as Severity

from goalward.goal.errors import GoalwardError
from goalward.goal.suggestions import suggested_checks, suggested_paths
from goalward.goal.syntax import LIMIT_FLAGS, Entry, Mistake
from goalward.goal.text import one_line
from goalward.lsp.actions import replacement
from goalward.lsp.diagnostics import Notice
from goalward.lsp.goal_files.goal_file import GoalFile, exists
from goalward.workspace.own_tests import find_own_tests
from goalward.workspace.paths.boundary import check_boundary, matching_files
from goalward.workspace.prose_commands import is_command_here

MOST_MISTAKES = 100
MOST_PATHS = 50
MOST_NAMES = 2000
SEVERITIES = {"error": Severity.Error, "warning": Severity.Warning, "hint": Severity.Information}


def file_notices(file: GoalFile) -> list[Notice]:
    if not any(line.strip() for line in file.text.lines):
        return []
    mistakes = sorted(file.reading.mistakes, key=lambda mistake: mistake.severity != "error")
    notices = [_mistake(file, mistake) for mistake in mistakes[:MOST_MISTAKES]]
    if file.folder:
        notices += _path_notices(file, file.folder)
    if file.reading.spec.objective and not file.reading.spec.commands:
        notices.append(_no_check(file))
    return notices


def _mistake(file: GoalFile, mistake: Mistake) -> Notice:
    where = file.range(mistake.span)
    fixes = [_change(file, where, text) for text in _corrections(file, mistake)]
    if where.start == where.end:
        where = file.text.line_range(where.start.line)
    return Notice(where, SEVERITIES[mistake.severity], mistake.code, mistake.message, fixes)


def _corrections(file: GoalFile, mistake: Mistake) -> Iterator[str]:
    span = mistake.span
    if mistake.replacement is not None:
        yield mistake.replacement
    elif mistake.code == "not-enforced":
        if paths := suggested_paths(file.reading.spec, functools.partial(exists, file.folder)):
            yield ", ".join(f"`{path}`" if " " in path else path for path in paths)
    elif mistake.code == "bad-limit":
        typed = file.text.lines[span.line][span.column : span.end_column]
        yield from (
            f"{flag} {limit.example}" for flag, limit in LIMIT_FLAGS.items() if typed.startswith(flag)
        )


def _change(file: GoalFile, where: types.Range, text: str) -> types.CodeAction:
    title = "Move it to a line of its own" if text.startswith("\n") else f'Change to "{text}"'
    return replacement(title, file.uri, where, text)


def _path_notices(file: GoalFile, folder: Path) -> Iterator[Notice]:
    refused = {mistake.span for mistake in file.reading.mistakes if mistake.severity == "error"}
    paths = [
        entry
        for entry in file.reading.entries
        if entry.field in ("path", "tests_may_change") and entry.span not in refused
    ]
    # `*.{js,ts}` is several patterns in one place, and it is enough that one of them matches.
    for span, group in itertools.groupby(paths[:MOST_PATHS], key=lambda entry: entry.span):
        entries = list(group)
        try:
            check_boundary(folder, [entry.value for entry in entries])
        except GoalwardError as error:
            yield Notice(file.range(span), Severity.Error, "outside-workspace", str(error))
            continue
        if not any(_matches(folder, entry.value.removeprefix("!")) for entry in entries):
            yield _matches_nothing(file, folder, entries[0])


def _matches(folder: Path, pattern: str) -> bool:
    if exists(folder, pattern):
        return True
    files, more = matching_files(folder, pattern, 1)
    return bool(files) or more


def _matches_nothing(file: GoalFile, folder: Path, entry: Entry) -> Notice:
    pattern, where = entry.value.removeprefix("!"), file.range(entry.span)
    sign = entry.value.removesuffix(pattern)
    meant = _similar_path(folder, pattern)
    advice = f'Did you mean "{meant}"?' if meant else "That is fine if it is still to be made."
    fixes = [_change(file, where, sign + meant)] if meant else []
    message = f'"{one_line(pattern, 80)}" matches nothing in the workspace. {advice}'
    return Notice(where, Severity.Warning, "no-match", message, fixes)


def _similar_path(folder: Path, pattern: str) -> str | None:
    """`pattern` with each name before its first wildcard replaced by the nearest one that exists."""
    parts = pattern.split("/")
    for index, part in enumerate(parts):
        if not part or re.search(r"[*?\[]", part):
            break
        try:
            with os.scandir(folder.joinpath(*parts[:index])) as entries:
                names = {entry.name.lower(): entry.name for entry in itertools.islice(entries, MOST_NAMES)}
        except (OSError, ValueError):
            return None
        if part not in names.values():
            if not (close := difflib.get_close_matches(part.lower(), names, n=1, cutoff=0.7)):
                return None
            parts[index] = names[close[0]]
    similar = "/".join(parts)
    return similar if similar != pattern else None


def _no_check(file: GoalFile) -> Notice:
    end = file.text.whole_range().end
    start = "\n" if file.text.lines[-1] else ""
    checks = suggested_checks(
        file.reading.spec,
        functools.partial(exists, file.folder),
        lambda words: file.folder is None or is_command_here(file.folder, words),
    )
    if not checks and file.folder and (tests := find_own_tests(file.folder)):
        checks = (tests.command,)
    additions = {f'Add "check: {check}"': check for check in checks} or {"Add a check": ""}
    fixes = [
        replacement(title, file.uri, types.Range(end, end), f"{start}check: {check}\n")
        for title, check in additions.items()
    ]
    message = "This goal has no check, so only the judge can say that it is done."
    return Notice(file.objective, Severity.Information, "no-check", message, fixes)
