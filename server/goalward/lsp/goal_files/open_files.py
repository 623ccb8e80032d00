"""Reads the open goal files as they change, off the event loop."""

import asyncio
from collections.abc import Callable, Iterator
from pathlib import Path

from goalward.lsp.client import Client
from goalward.lsp.diagnostics import Diagnostics
from goalward.lsp.documents import Document
from goalward.lsp.folders import Folders
from goalward.lsp.goal_files.file_notices import file_notices
from goalward.lsp.goal_files.goal_file import GoalFile
from goalward.lsp.text import Text

TYPING_PAUSE = 0.2


class GoalFiles:
    def __init__(
        self, client: Client, folders: Folders, diagnostics: Diagnostics, on_read: Callable[[], None]
    ) -> None:
        self._client = client
        self._folders = folders
        self._diagnostics = diagnostics
        self._on_read = on_read
        self._latest: dict[Document, GoalFile] = {}
        # the reading of each document's present text
        self._readings: dict[Document, asyncio.Task[GoalFile]] = {}
        self._reviews: dict[Document, asyncio.Task[None]] = {}

    def __iter__(self) -> Iterator[GoalFile]:
        """The open goal files, as they were when last reviewed."""
        return iter(self._latest.values())

    async def current(self, document: Document) -> GoalFile:
        if document not in self._readings:
            text = Text(list(document.text.lines), document.text.encoding)
            reading = asyncio.to_thread(
                GoalFile.read, document.uri, document.path, self._folder(document), text
            )
            self._readings[document] = self._client.spawn(reading)
        return await asyncio.shield(self._readings[document])

    def changed(self, document: Document, typing: bool) -> None:
        self._readings.pop(document, None)
        self._review_soon(document, TYPING_PAUSE * typing)

    def workspace_changed(self) -> None:
        """What a boundary means depends on which paths exist."""
        for document in list(self._reviews):
            self._review_soon(document, TYPING_PAUSE)

    def closed(self, document: Document) -> None:
        if review := self._reviews.pop(document, None):
            review.cancel()
        self._readings.pop(document, None)
        self._latest.pop(document, None)
        self._diagnostics.replace(document, {})

    def _folder(self, document: Document) -> Path | None:
        folders = list(self._folders)
        return self._folders.containing(document.path) or (folders[0] if len(folders) == 1 else None)

    def _review_soon(self, document: Document, delay: float) -> None:
        if review := self._reviews.get(document):
            review.cancel()
        self._reviews[document] = self._client.spawn(self._review(document, delay))

    async def _review(self, document: Document, delay: float) -> None:
        await asyncio.sleep(delay)
        file = await self.current(document)
        if not await asyncio.to_thread(file.holds_in, self._folder(document)):
            del self._readings[document]
            file = await self.current(document)
        self._latest[document] = file
        self._on_read()
        self._diagnostics.replace(document, {document.path: await asyncio.to_thread(file_notices, file)})
