"""Keeps each folder's goal page current, on disk and in the editor."""

import contextlib
import logging
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from msgspec import Struct
from pygls.exceptions import JsonRpcException

from goalward.app import App
from goalward.checkpoints.records.log_file import LogFile
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal, Turn
from goalward.lsp.client import Client
from goalward.lsp.documents import Document, Documents
from goalward.lsp.layout import Layout
from goalward.lsp.text import Text
from goalward.plans.run import plan_of
from goalward.store.pages import page_file, write_page
from goalward.views.page import Page, goal_page
from goalward.views.standing import Results, last_results

# An editor may answer an edit before it reports the new text, so the buffer's length is never certain.
EVERYTHING = types.Range(types.Position(0, 0), types.Position(10_000_000, 0))

log = logging.getLogger(__name__)


class KeptPage(Struct, frozen=True):
    goal: Goal
    turns: list[Turn]
    results: Results
    file: Path
    text: str
    layout: Layout


class Pages:
    def __init__(self, client: Client, documents: Documents, app: App, state: Path) -> None:
        self._client = client
        self._documents = documents
        self._app = app
        self._state = state.resolve()
        self._kept: dict[Path, KeptPage] = {}
        self._asked_for: set[str] = set()
        # the text that each buffer should have once its pending edit is applied
        self._due: dict[Document, str] = {}

    def of(self, folder: Path) -> KeptPage | None:
        return self._kept.get(folder)

    def folder_of(self, file: Path) -> Path | None:
        return next((folder for folder, page in self._kept.items() if page.file == file), None)

    def opened(self, document: Document) -> None:
        """The goal may have moved on since the editor read the file."""
        for page in self._kept.values():
            if page.file == document.path:
                self._bring_up_to(document, page.text)

    def follow(self, folder: Path, goal: Goal | None) -> None:
        kept = self._kept.pop(folder, None)
        if kept and not (goal and goal.id == kept.goal.id):
            if left := self._app.goal(kept.goal.id):
                self._write(folder, left, self._app.turns(left.id))
            kept = None
        if goal is None:
            return
        self._kept[folder] = self._write(folder, goal, self._turns(goal, kept.turns if kept else []))

    def write_once(self, goal: Goal) -> Path:
        """Writes the page of a goal that no open folder shows."""
        self._asked_for.add(goal.id)
        return self._write(Path(goal.folder), goal, self._app.turns(goal.id)).file

    def keep_up(self, goal: Goal) -> None:
        """Updates a page from `write_once`, if the user has asked for it."""
        if goal.id in self._asked_for:
            self.write_once(goal)

    def _turns(self, goal: Goal, known: list[Turn]) -> list[Turn]:
        """A running goal's turns are read again only if this window may have missed how one ended."""
        earlier = known[: goal.turn_count - 1]
        complete = len(earlier) == goal.turn_count - 1
        missed = earlier and len(known) < goal.turn_count and earlier[-1].outcome == "unassessed"
        latest = goal.last_turn if goal.last_turn and goal.last_turn.number == goal.turn_count else None
        side_by_side = (plan := plan_of(goal)) and plan.in_worktrees  # an earlier turn may end later
        if goal.running and latest and complete and not (missed or side_by_side):
            return [*earlier, latest]
        if goal.running and goal.part.name and not goal.last_turn and len(known) == goal.turn_count:
            return known  # a task has begun
        return self._app.turns(goal.id)

    def _write(self, folder: Path, goal: Goal, turns: list[Turn]) -> KeptPage:
        whole = turns
        if not goal.running:  # only then does the page show a reply whole
            with suppress(GoalwardError):
                whole = list(LogFile(self._state, goal).with_whole_replies(turns))
        page, file = goal_page(goal, whole), page_file(self._state, folder, goal.id)
        text = page.text
        try:
            write_page(file, text)
        except OSError as error:
            log.warning("Could not write the goal page: %s", error)
        if document := self._documents.at(file):
            self._bring_up_to(document, text)
        return KeptPage(goal, turns, last_results(goal, turns), file, text, self._layout(page))

    def _layout(self, page: Page) -> Layout:
        text = Text(page.lines, self._documents.encoding)

        def ranges(lines: dict[str, int]) -> dict[str, types.Range]:
            return {name: text.line_range(line, len("- ")) for name, line in lines.items()}

        objective = text.line_range(page.objective, len("# "))
        return Layout(objective, ranges(page.criteria), ranges(page.checks), ranges(page.questions))

    def _bring_up_to(self, document: Document, text: str) -> None:
        """Edits the open buffer, but only in editors that do not reload files, since an edit marks it as
        modified.
        """
        options = self._client.options
        if self._client.can("workspace.apply_edit") and not (
            options.get("reloadsFiles") or self._client.is_vscode
        ):
            if document not in self._due:
                self._client.spawn(self._edit(document))
            self._due[document] = text

    async def _edit(self, document: Document) -> None:
        held = str(document.text)
        with contextlib.suppress(JsonRpcException):
            while self._due[document] != held and self._documents.get(document.uri) is document:
                held = self._due[document]
                edit = types.WorkspaceEdit({document.uri: [types.TextEdit(EVERYTHING, held)]})
                await self._client.request(types.WORKSPACE_APPLY_EDIT, types.ApplyWorkspaceEditParams(edit))
        del self._due[document]
