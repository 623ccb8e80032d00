"""One editor window: passes what the editor reports to the app, and what the app reports to the editor."""

from pathlib import Path
from typing import Any

from lsprotocol import types
from msgspec import to_builtins

from goalward.app import App
from goalward.app.host_chats import HostChats
from goalward.commands.request import Request
from goalward.config.home import Home
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.lsp.client import Client, PlainJson
from goalward.lsp.commands import Commands
from goalward.lsp.diagnostics import Diagnostics, Notice
from goalward.lsp.documents import Document, Documents, saved_edit
from goalward.lsp.editor import LspEditor
from goalward.lsp.folders import Folders, first_folders, path_of
from goalward.lsp.goal_files.assistance import Assistance
from goalward.lsp.goal_files.open_files import GoalFiles
from goalward.lsp.menus import Menus
from goalward.lsp.messages import ChatAnswers, show_message
from goalward.lsp.plan_files import looks_like_a_plan
from goalward.lsp.plan_notices import PlanNotices
from goalward.lsp.settings import EditorSettings
from goalward.lsp.status.goal_notices import goal_notices
from goalward.lsp.status.pages import KeptPage, Pages
from goalward.lsp.status.progress import Progress
from goalward.lsp.status.prompts import Prompts
from goalward.lsp.status.source_notices import SourceNotices
from goalward.lsp.vscode.goal_list import GoalList
from goalward.lsp.wording import worded_status
from goalward.ports import Activity
from goalward.views.status import status_object, turn_object


class Session:
    def __init__(self, client: Client) -> None:
        home = Home.find()
        self._client = client
        self._goals: dict[Path, Goal | None] = {}
        self._finished_earlier: set[str] = set()
        self._folders = folders = Folders()
        self._documents = documents = Documents(client.encoding)
        settings = EditorSettings(client, lambda: self._app.settings_changed())
        self._editor = LspEditor(client, folders, documents, settings)
        self._app = app = App(home, self, self._editor)
        bridge = self._editor.bridge
        answers = bridge.window if bridge else ChatAnswers(client)
        self._host_chats = HostChats(app, answers, every_chat=bridge is not None)
        self._diagnostics = diagnostics = Diagnostics(client, folders, documents)
        self._plan_notices = PlanNotices(client, diagnostics)
        self._goal_files = goal_files = GoalFiles(client, folders, diagnostics, self._mark_goal_documents)
        self._pages = pages = Pages(client, documents, app, home.state)
        self._sources = SourceNotices(client, folders, diagnostics, app)
        self._menus = Menus(client, folders, documents, goal_files, pages, diagnostics)
        self._commands = Commands(client, folders, documents, pages, app, self._editor)
        self._prompts = Prompts(client, self._commands.submit)
        self._progress = Progress(client)
        Assistance(client, documents, goal_files)

    def start(self) -> None:
        client = self._client
        client.on(types.TEXT_DOCUMENT_DID_OPEN, self._opened)
        client.on(types.TEXT_DOCUMENT_DID_CHANGE, self._changed)
        client.on(types.TEXT_DOCUMENT_DID_SAVE, self._saved)
        client.on(types.TEXT_DOCUMENT_DID_CLOSE, self._closed)
        client.on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._folders_changed)
        client.on(types.WINDOW_WORK_DONE_PROGRESS_CANCEL, self._progress_cancelled)
        client.on("goalward/goal", self._goal)
        if self._editor.bridge:
            self._editor.bridge.start(self._app)
        for uri in first_folders(client.hello):
            self._add_folder(uri)
        if self._editor.bridge:
            client.spawn(GoalList(client, self._folders, self._pages, self._app.store.state).watch())

    async def close(self) -> None:
        await self._host_chats.close()
        if self._editor.bridge:
            self._editor.bridge.closing()
        await self._app.close()
        if self._editor.bridge:
            await self._editor.bridge.close()

    # From the app

    def goal_changed(self, folder: Path, goal: Goal | None) -> None:
        if self._editor.bridge:
            self._editor.bridge.goal_changed(folder, goal)
        if folder not in self._goals:
            return
        before = self._goals[folder]
        if goal != before:
            self._show(folder, goal)
            self._prompts.follow(folder, before, goal)
        if goal and before and goal.turn_count != before.turn_count:
            self._goal_files.workspace_changed()

    def activity(self, folder: Path, activity: Activity) -> None:
        if self._client.options.get("activity") and activity.text and folder in self._goals:
            params = {"folder": str(folder), "kind": activity.kind, "text": activity.text}
            self._client.notify("goalward/activity", params)

    def _show(self, folder: Path, goal: Goal | None) -> None:
        self._goals[folder] = goal
        self._host_chats.follow(folder, goal)
        self._pages.follow(folder, goal)
        self._sources.follow(folder, self._pages.of(folder))
        self._mark_goal_documents()
        self._progress.follow(folder, goal)
        self._client.notify("goalward/status", PlainJson(self._status(goal, folder)))
        self._menus.refresh()

    def _status(self, goal: Goal | None, folder: Path) -> dict[str, Any]:
        status = status_object(goal, folder)
        return worded_status(status, goal) if self._client.is_vscode else status

    def _mark_goal_documents(self) -> None:
        for folder in self._goals:
            page = self._pages.of(folder)
            self._diagnostics.replace(("goal", folder), self._goal_notices(folder, page) if page else {})

    def _goal_notices(self, folder: Path, page: KeptPage) -> dict[Path, list[Notice]]:
        """The goal's diagnostics, by file.

        The page gets them if it is open, or if no open goal file can show them.
        """
        goal, uri = page.goal, self._folders.uri(folder)
        layouts = {file.path: file.layout(goal.spec) for file in self._goal_files if file.is_source_of(goal)}
        # VS Code lists every file's diagnostics together, and has the Goal view for the rest.
        once = goal.finished or self._client.is_vscode
        unasked = not (self._client.is_vscode or (goal.finished and goal.id in self._finished_earlier))
        is_open = self._documents.at(page.file) is not None
        if (is_open and not (layouts and once)) or (unasked and not layouts):
            layouts[page.file] = page.layout
        return {path: list(goal_notices(goal, page.results, layout, uri)) for path, layout in layouts.items()}

    # From the editor

    def _goal(self, params: Any) -> dict[str, Any]:
        uri = params.get("folder") if isinstance(params, dict) else None
        if not isinstance(uri, str):
            raise GoalwardError('goalward/goal takes {"folder": URI}.')
        folder = self._folders.named(uri)
        goal = self._app.current(folder)
        self.goal_changed(folder, goal)
        page = self._pages.of(folder)
        return {
            "status": self._status(goal, folder),
            "turns": [turn_object(page.goal, turn) for turn in page.turns] if page else [],
            "changes": to_builtins(goal.changed) if goal and goal.changed else None,
            "page": page.file.as_uri() if page else None,
        }

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        if earlier := self._documents.get(params.text_document.uri):
            self._goal_files.closed(earlier)
            self._plan_notices.closed(earlier)
        if document := self._documents.open(params.text_document):
            self._pages.opened(document)
            self._diagnostics.publish(document.path)
            self._text_changed(document, typing=False)

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self._documents.get(params.text_document.uri):
            document.change(params)
            self._text_changed(document, typing=True)

    def _text_changed(self, document: Document, typing: bool) -> None:
        if document.is_goal_file:
            self._goal_files.changed(document, typing)
        elif self._pages.folder_of(document.path):
            self._mark_goal_documents()
            self._diagnostics.publish(document.path)
        elif looks_like_a_plan(document.path) and self._folders.containing(document.path):
            self._plan_notices.changed(document, typing)

    def _saved(self, params: types.DidSaveTextDocumentParams) -> None:
        base = None
        if document := self._documents.get(params.text_document.uri):
            base = document.save()
            self._documents.latest = document
        if path := path_of(params.text_document.uri):
            if edit := saved_edit(path, base):
                self._app.file_saved(edit)
            self._goal_files.workspace_changed()
            if folder := self._folders.containing(path):
                self._sources.refresh(folder)

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        if document := self._documents.close(params.text_document.uri):
            self._goal_files.closed(document)
            self._plan_notices.closed(document)
            self._mark_goal_documents()

    def _folders_changed(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        for removed in params.event.removed:
            if folder := self._folders.remove(removed.uri):
                self._app.unwatch(folder)
                self._prompts.follow(folder, None, None)
                self._show(folder, None)
                self._host_chats.forget(folder)
                del self._goals[folder]
        for added in params.event.added:
            self._add_folder(added.uri)
        self._goal_files.workspace_changed()

    def _add_folder(self, uri: str) -> None:
        if not (folder := self._folders.add(uri)):
            return
        self._goals[folder] = None
        try:
            goal = self._app.current(folder)
            if goal and goal.finished:
                self._finished_earlier.add(goal.id)
            self._show(folder, goal)
            self._app.watch(folder)
        except GoalwardError as error:
            show_message(self._client, str(error), types.MessageType.Error)

    def _progress_cancelled(self, params: types.WorkDoneProgressCancelParams) -> None:
        if folder := self._progress.cancelled_folder(params.token):
            self._commands.submit(Request("stop", "", folder))
