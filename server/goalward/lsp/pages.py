"""Keeps each folder's goal page current, on disk and in the editor."""

import contextlib
import logging
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from goalward.app import App
from goalward.goal.state import Goal, Turn
from goalward.lsp.client import Client
from goalward.lsp.documents import Document, Documents
from goalward.lsp.layout import Layout
from goalward.lsp.text import Text
from goalward.store.pages import page_file, write_page
from goalward.views.page import Page, goal_page
from goalward.views.standing import Results, last_results

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class KeptPage:
    goal: Goal
    turns: list[Turn]
    results: Results
    file: Path
    layout: Layout


class Pages:
    def __init__(self, client: Client, documents: Documents, app: App, state: Path) -> None:
        self._client = client
        self._documents = documents
        self._app = app
        self._state = state.resolve()
        self._kept: dict[Path, KeptPage] = {}
        self._due: dict[Path, str] = {}  # the text that each buffer is being brought to
        self._sent: WeakKeyDictionary[Document, str] = WeakKeyDictionary()

    def of(self, folder: Path) -> KeptPage | None:
        return self._kept.get(folder)

    def folder_of(self, file: Path) -> Path | None:
        return next((folder for folder, page in self._kept.items() if page.file == file), None)

    def follow(self, folder: Path, goal: Goal | None) -> None:
        kept = self._kept.pop(folder, None)
        if kept and not (goal and goal.id == kept.goal.id):
            if left := self._app.goal(kept.goal.id):
                self._write(folder, left, self._app.turns(left.id))
            kept = None
        if goal is None:
            return
        if kept and goal.last_turn and goal.turn_count == len(kept.turns):
            turns = [*kept.turns[:-1], goal.last_turn]
        else:
            turns = self._app.turns(goal.id)
        self._kept[folder] = self._write(folder, goal, turns)

    def _write(self, folder: Path, goal: Goal, turns: list[Turn]) -> KeptPage:
        page, file = goal_page(goal, turns), page_file(self._state, folder, goal.id)
        try:
            write_page(file, page.text)
        except OSError as error:
            log.warning("Could not write the goal page: %s", error)
        document = self._documents.at(file)
        if document and self._needs_edits:
            if file not in self._due:
                self._client.spawn(self._edit(document))
            self._due[file] = page.text
        return KeptPage(goal, turns, last_results(goal, turns), file, self._layout(page))

    def _layout(self, page: Page) -> Layout:
        text = Text(page.lines, self._documents.encoding)

        def ranges(lines: dict[str, int]) -> dict[str, types.Range]:
            return {name: text.line_range(line, len("- ")) for name, line in lines.items()}

        objective = text.line_range(page.objective, len("# "))
        return Layout(objective, ranges(page.criteria), ranges(page.checks), ranges(page.questions))

    @property
    def _needs_edits(self) -> bool:
        """An edit leaves the buffer marked as modified, so it is only for editors that do not reload."""
        options = self._client.options
        reloads = options.get("reloadsFiles") or "vscode" in options
        return bool(self._client.can("workspace.apply_edit")) and not reloads

    async def _edit(self, document: Document) -> None:
        """One edit at a time. The editor may answer before it reports the buffer's new text."""
        held = self._sent.get(document, str(document.text))
        with contextlib.suppress(JsonRpcException):
            while (text := self._due[document.path]) != held and self._documents.get(document.uri):
                whole = Text.of(held, self._documents.encoding).whole_range()
                edit = types.WorkspaceEdit({document.uri: [types.TextEdit(whole, text)]})
                await self._client.request(types.WORKSPACE_APPLY_EDIT, types.ApplyWorkspaceEditParams(edit))
                held = self._sent[document] = text
        del self._due[document.path]
