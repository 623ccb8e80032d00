"""A goal's state as diagnostics on source files: check failures, findings and violations."""

import asyncio
import functools
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from lsprotocol import types
from lsprotocol.types import DiagnosticSeverity as Severity

from goalward.app import App
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Question
from goalward.goal.text import one_line
from goalward.lsp.client import Client
from goalward.lsp.diagnostics import Diagnostics, Notice
from goalward.lsp.documents import read_text
from goalward.lsp.folders import Folders
from goalward.lsp.status.goal_notices import question_notice
from goalward.lsp.status.pages import KeptPage
from goalward.lsp.text import Text
from goalward.views.standing import LastResult

MOST_VIOLATIONS = 20


@dataclass(frozen=True)
class Facts:
    failures: tuple[LastResult, ...] = ()
    questions: tuple[Question, ...] = ()
    # A file that was modified after this time may no longer have the problems that the checks found.
    checked_by: float = field(default=0.0, compare=False)


class SourceNotices:
    """Ranges come from the files on disk, which are what the checks and the guards saw."""

    def __init__(self, client: Client, folders: Folders, diagnostics: Diagnostics, app: App) -> None:
        self._client = client
        self._folders = folders
        self._diagnostics = diagnostics
        self._app = app
        self._facts: dict[Path, Facts] = {}
        self._publishing: dict[Path, asyncio.Task[None]] = {}

    def follow(self, folder: Path, page: KeptPage | None) -> None:
        known, facts = self._facts.get(folder, Facts()), Facts()
        if page and not page.goal.finished:
            failures = tuple(result for result in page.results.values() if result.check.failed)
            questions = tuple(question for question in page.goal.questions if _paths(question))
            checked_by = known.checked_by if failures == known.failures else page.goal.updated_at
            facts = Facts(failures, questions, checked_by)
        self._facts[folder] = facts
        # While no turn runs, a change of the goal may be a rollback.
        if facts != known or (page and not page.goal.running):
            self.refresh(folder)

    def refresh(self, folder: Path) -> None:
        if outdated := self._publishing.pop(folder, None):
            outdated.cancel()
        if (facts := self._facts[folder]) == Facts():
            self._diagnostics.replace(("sources", folder), {})
        else:
            self._publishing[folder] = self._client.spawn(self._publish(folder, facts))

    async def _publish(self, folder: Path, facts: Facts) -> None:
        changed_lines = {
            path: await self._first_changed_line(folder, path)
            for question in facts.questions
            if question.kind == "violation"
            for path in _paths(question)
        }
        read = functools.cache(functools.partial(read_text, encoding=self._client.encoding))
        notices = await asyncio.to_thread(
            _notices, facts, changed_lines, folder, self._folders.uri(folder), read
        )
        self._diagnostics.replace(("sources", folder), notices)

    async def _first_changed_line(self, folder: Path, path: str) -> int:
        try:
            before, after = await self._app.file_versions(folder, None, path)
        except GoalwardError:
            return 1
        old, new = (before or b"").splitlines(), (after or b"").splitlines()
        differing = (number for number, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
        return next(differing, min(len(old), len(new))) + 1


def _paths(question: Question) -> tuple[str, ...]:
    if question.kind == "violation":
        return question.subject[:MOST_VIOLATIONS]
    return (question.path,) if question.path and question.kind == "finding" else ()


def _notices(
    facts: Facts,
    changed_lines: dict[str, int],
    folder: Path,
    folder_uri: str,
    read: Callable[[Path], Text | None],
) -> dict[Path, list[Notice]]:
    notices: dict[Path, list[Notice]] = defaultdict(list)

    def where(file: Path, line: int, column: int | None = None) -> types.Range:
        if text := read(file):
            return text.line_range(line - 1, column and column - 1)
        return types.Range(types.Position(max(line - 1, 0), 0), types.Position(max(line, 1), 0))

    for check in (failure.check for failure in facts.failures):
        for problem in check.problems:
            file = (folder / problem.path).resolve()
            if file.is_file() and not facts.checked_by < file.stat().st_mtime <= time.time():
                span = where(file, problem.line, problem.column)
                message = f"{problem.message} ({one_line(check.command, 40)})"
                notices[file].append(Notice(span, Severity.Error, "check", message))
    for question in facts.questions:
        for path in _paths(question):
            if (file := (folder / path).resolve()).is_file():
                span = where(
                    file, changed_lines[path] if question.kind == "violation" else question.line or 1
                )
                notices[file].append(question_notice(question, span, question.kind, folder_uri))
    return notices
