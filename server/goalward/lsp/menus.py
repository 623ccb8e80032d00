"""Code lenses and code actions."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from goalward.lsp.actions import Action, answers, command
from goalward.lsp.client import Client
from goalward.lsp.comments import diagnostic_objective
from goalward.lsp.controls import Control, comment_controls, file_controls, page_controls
from goalward.lsp.diagnostics import SOURCE, Diagnostics
from goalward.lsp.documents import Document, Documents
from goalward.lsp.folders import Folders
from goalward.lsp.goal_files.goal_file import GoalFile
from goalward.lsp.goal_files.open_files import GoalFiles
from goalward.lsp.plan_files import is_run_from, looks_like_a_plan, plan_controls
from goalward.lsp.status.pages import Pages

MOST_FIXES = 5
QUICK_FIX = types.CodeActionKind.QuickFix


class Menus:
    def __init__(
        self,
        client: Client,
        folders: Folders,
        documents: Documents,
        goal_files: GoalFiles,
        pages: Pages,
        diagnostics: Diagnostics,
    ) -> None:
        self._client = client
        self._folders = folders
        self._documents = documents
        self._goal_files = goal_files
        self._pages = pages
        self._diagnostics = diagnostics
        self._stale = False
        self._refreshing = False
        client.on(types.TEXT_DOCUMENT_CODE_LENS, self._lenses)
        client.on(types.TEXT_DOCUMENT_CODE_ACTION, self._actions)

    def refresh(self) -> None:
        """Have the editor ask for its lenses again. Changes that come meanwhile share the next request."""
        self._stale = True
        if self._client.can("workspace.code_lens.refresh_support") and not self._refreshing:
            self._refreshing = True
            self._client.spawn(self._refresh())

    async def _refresh(self) -> None:
        with contextlib.suppress(JsonRpcException):
            while self._stale:
                self._stale = False
                await self._client.request(types.WORKSPACE_CODE_LENS_REFRESH)
        self._refreshing = False

    async def _lenses(self, params: types.CodeLensParams) -> list[types.CodeLens]:
        document = self._documents.get(params.text_document.uri)
        lenses = []
        on_line: Counter[int] = Counter()
        controls = await self._controls(document) if document else []
        for control in sorted(controls, key=lambda control: (control.line, not control.leads)):
            # Editors sort a line's lenses by column, and not all of them stably.
            position = types.Position(control.line, on_line[control.line])
            on_line[control.line] += 1
            lenses.append(types.CodeLens(types.Range(position, position), _asking_first(control.command)))
        return lenses

    async def _controls(self, document: Document) -> list[Control]:
        folder = self._folders.containing(document.path)
        goal = kept.goal if folder and (kept := self._pages.of(folder)) else None
        is_plan = is_run_from(document.path, goal) or (
            looks_like_a_plan(document.path) and not document.is_goal_file
        )
        if (
            folder
            and is_plan
            and (controls := await plan_controls(document, goal, self._folders.uri(folder)))
        ):
            return controls
        if document.is_goal_file:
            return list(self._file_controls(await self._goal_files.current(document), folder))
        if (shown := self._pages.folder_of(document.path)) and (page := self._pages.of(shown)):
            on_page = page_controls(page.goal, page.results, page.layout, self._folders.uri(shown))
            return [control for control in on_page if control.line < len(document.text.lines)]
        if folder:
            path = document.path.relative_to(folder).as_posix()
            return list(comment_controls(document.text.lines, path, goal, self._folders.uri(folder)))
        return []

    def _file_controls(self, file: GoalFile, folder: Path | None) -> Iterator[Control]:
        """A goal file from outside the workspace can be run in any of its folders."""
        targets = [folder] if folder else list(self._folders)
        for target in targets:
            place = "" if folder else f" in {target.name}"
            yield from file_controls(file, self._pages.of(target), self._folders.uri(target), place)
        if not targets:
            yield from file_controls(file, None, None, "")

    async def _actions(self, params: types.CodeActionParams) -> list[Action]:
        document = self._documents.get(params.text_document.uri)
        if document is None:
            return []
        if params.context.trigger_kind != types.CodeActionTriggerKind.Automatic:
            self._documents.latest = document
        first, last = params.range.start.line, params.range.end.line
        if last > first and params.range.end.character == 0:
            last -= 1
        fixes = [
            _as_code_action(fix, QUICK_FIX, notice.diagnostic)
            for notice in self._diagnostics.at(document.path)
            if notice.range.start.line <= last and first <= notice.range.end.line
            for fix in notice.fixes
        ]
        offered = [fix.command for fix in fixes]
        fixes += [_as_code_action(each, QUICK_FIX) for each in self._answers(document) if each not in offered]
        controls = [
            _as_code_action(control.command, None)
            for control in await self._controls(document)
            if control.last_line is None or (control.line <= last and first <= control.last_line)
        ]
        actions = [*fixes, *controls, *self._fixes_as_goals(document, params.context)]
        if params.context.only:
            actions = [action for action in actions if action.kind in params.context.only]
        if self._client.can("text_document.code_action.code_action_literal_support"):
            return list(actions)
        return [action.command for action in actions if action.command]

    def _answers(self, document: Document) -> Iterator[types.Command]:
        """Any goal document can answer any of its folder's questions, from any line."""
        is_own = document.is_goal_file or looks_like_a_plan(document.path)
        own = self._folders.containing(document.path) if is_own else None
        folder = own or self._pages.folder_of(document.path)
        if folder and (page := self._pages.of(folder)):
            for question in page.goal.questions:
                yield from answers(question, self._folders.uri(folder))

    def _fixes_as_goals(
        self, document: Document, context: types.CodeActionContext
    ) -> Iterator[types.CodeAction]:
        folder = self._folders.containing(document.path)
        if folder is None:
            return
        path, folder_uri = document.path.relative_to(folder).as_posix(), self._folders.uri(folder)
        others = [diagnostic for diagnostic in context.diagnostics if diagnostic.source != SOURCE]
        for diagnostic in others[:MOST_FIXES]:
            objective = diagnostic_objective(diagnostic, path)
            fix = command(
                f"Fix as a goal: {diagnostic.message}", "set", folder_uri, text=objective, literal=True
            )
            yield _as_code_action(fix, QUICK_FIX, diagnostic)


def _asking_first(clicked: types.Command) -> types.Command:
    """Makes a lens ask before it ends a goal.

    A code action need not, since a menu does not change while it is open.
    """
    arguments = [{**each, "confirm": True} for each in clicked.arguments or () if each]
    return types.Command(title=clicked.title, command=clicked.command, arguments=arguments)


def _as_code_action(
    action: Action, kind: types.CodeActionKind | None, resolves: types.Diagnostic | None = None
) -> types.CodeAction:
    diagnostics = [resolves] if resolves else None
    if isinstance(action, types.Command):
        return types.CodeAction(action.title, kind, diagnostics, command=action)
    return types.CodeAction(action.title, kind, diagnostics, edit=action.edit)
