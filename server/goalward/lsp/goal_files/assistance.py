"""Help while typing in a goal file."""

import asyncio

from lsprotocol import types

from goalward.lsp.client import Client
from goalward.lsp.documents import Documents
from goalward.lsp.goal_files.completion import completions
from goalward.lsp.goal_files.goal_file import GoalFile
from goalward.lsp.goal_files.hover import hover
from goalward.lsp.goal_files.open_files import GoalFiles


class Assistance:
    def __init__(self, client: Client, documents: Documents, goal_files: GoalFiles) -> None:
        self._documents = documents
        self._goal_files = goal_files
        formats = client.can("text_document.hover.content_format") or ()
        self._in_markdown = types.MarkupKind.Markdown in formats
        client.on(types.TEXT_DOCUMENT_COMPLETION, self._complete)
        client.on(types.TEXT_DOCUMENT_HOVER, self._hover)

    async def _complete(self, params: types.CompletionParams) -> types.CompletionList | None:
        file = await self._file(params.text_document.uri)
        return await asyncio.to_thread(completions, file, params.position) if file else None

    async def _hover(self, params: types.HoverParams) -> types.Hover | None:
        file = await self._file(params.text_document.uri)
        return await asyncio.to_thread(hover, file, params.position, self._in_markdown) if file else None

    async def _file(self, uri: str) -> GoalFile | None:
        document = self._documents.get(uri)
        return await self._goal_files.current(document) if document and document.is_goal_file else None
