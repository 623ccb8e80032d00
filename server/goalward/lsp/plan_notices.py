"""Diagnostics in an open plan: why it cannot be read, and what looks like work but is no task."""

import asyncio

from lsprotocol import types

from goalward.goal.errors import GoalwardError
from goalward.lsp.client import Client
from goalward.lsp.diagnostics import Diagnostics, Notice
from goalward.lsp.documents import Document
from goalward.lsp.goal_files.open_files import TYPING_PAUSE
from goalward.plans.file.reading import NoTasksError, read_plan

MOST_NOTICES = 50


class PlanNotices:
    def __init__(self, client: Client, diagnostics: Diagnostics) -> None:
        self._client = client
        self._diagnostics = diagnostics
        self._reviews: dict[Document, asyncio.Task[None]] = {}

    def changed(self, document: Document, typing: bool) -> None:
        if review := self._reviews.get(document):
            review.cancel()
        self._reviews[document] = self._client.spawn(self._review(document, TYPING_PAUSE * typing))

    def closed(self, document: Document) -> None:
        if review := self._reviews.pop(document, None):
            review.cancel()
            self._diagnostics.replace(("plan", document), {})

    async def _review(self, document: Document, delay: float) -> None:
        await asyncio.sleep(delay)
        notices = await asyncio.to_thread(_notices, str(document.text), document.path.name)
        self._diagnostics.replace(("plan", document), {document.path: notices[:MOST_NOTICES]})


def _notices(text: str, name: str) -> list[Notice]:
    """The file may not be meant for Goalward at all, so nothing here is an error."""
    severity = types.DiagnosticSeverity
    try:
        plan = read_plan(text.encode(errors="replace"), name)
    except NoTasksError:
        return []
    except GoalwardError as error:
        return [Notice(_line(0), severity.Information, "plan", str(error))] if text.strip() else []
    return [
        *(Notice(_line(0), severity.Information, "plan", warning) for warning in plan.warnings),
        *(
            Notice(
                _line(part.line),
                severity.Information if part.has_open_boxes else severity.Hint,
                "not-a-task",
                f"When this plan is run, this part is not taken as tasks. It has {part.holds}.",
            )
            for part in plan.left_out
            if part.holds
        ),
    ]


def _line(number: int) -> types.Range:
    return types.Range(types.Position(number, 0), types.Position(number + 1, 0))
