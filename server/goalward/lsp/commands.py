"""`workspace/executeCommand`: makes a request of the app, and brings its answer to the user."""

import contextlib
import re
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from goalward.app import App
from goalward.commands.chat import read_chat
from goalward.commands.request import Reply, Request, RunOptions
from goalward.commands.table import COMMANDS, DOCUMENTS
from goalward.goal.capabilities import AGENT_HOST
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Remedy
from goalward.goal.records import replace
from goalward.goal.text import one_line
from goalward.lsp.arguments import Arguments, read_arguments
from goalward.lsp.client import Client
from goalward.lsp.confirming import SETTING, confirmation
from goalward.lsp.documents import Documents, read_text
from goalward.lsp.editor import LspEditor
from goalward.lsp.folders import Folders, path_of
from goalward.lsp.messages import show_message
from goalward.lsp.status.pages import Pages
from goalward.lsp.vscode.agent_offer import with_agents_offered
from goalward.lsp.wording import worded
from goalward.store.pages import write_report
from goalward.views.escape import terminal
from goalward.views.status import status_object

# These commands answer with lists, of which a status line would show only one row.
LISTINGS = ("history", "list", "merge", "help", "doctor", "subgoal", "rollback")


class Commands:
    def __init__(
        self,
        client: Client,
        folders: Folders,
        documents: Documents,
        pages: Pages,
        app: App,
        editor: LspEditor,
    ) -> None:
        self._client = client
        self._folders = folders
        self._documents = documents
        self._pages = pages
        self._app = app
        self._editor = editor
        self._state = app.store.state
        client.on(types.WORKSPACE_EXECUTE_COMMAND, self._execute_command)

    def submit(self, request: Request) -> None:
        """For a command that no editor request is waiting for."""

        async def run() -> None:
            try:
                await self._run(request)
            except GoalwardError as error:
                show_message(self._client, str(error), types.MessageType.Error)

        self._client.spawn(run())

    async def _execute_command(self, params: types.ExecuteCommandParams) -> dict[str, Any]:
        request = None
        try:
            arguments = read_arguments(params.arguments)
            request = self._request(params.command, arguments)
            if arguments.confirm and not await self._is_meant(request):
                status = status_object(self._app.current(request.folder), request.folder)
                return {**status, "message": "Nothing has changed.", "declined": True}
            reply = await self._run(request)
        except GoalwardError as error:
            if self._client.is_vscode:
                remedies = tuple(each for each in error.message.remedies if not self._is_at_hand(each))
                error.message = replace(error.message, remedies=remedies)
                if request and request.name in SETTING and not request.options.agent:
                    error.message = with_agents_offered(error.message)
            if self._client.is_helix:
                show_message(self._client, str(error), types.MessageType.Error)
            raise
        files = {"files": reply.records} if params.command == "goalward.rollback" else {}
        in_words = self._client.is_vscode and request.name not in DOCUMENTS
        return {**reply.status, **(worded(*reply.lines) if in_words else {"message": reply.text}), **files}

    async def _is_meant(self, request: Request) -> bool:
        goal = self._app.current(request.folder)
        if not (goal and (asking := confirmation(request, goal))):
            return True
        if not await self._editor.confirm(asking):
            return False
        if (now := self._app.current(request.folder)) is None or now.id != goal.id:
            raise GoalwardError("Another goal has taken its place meanwhile, so nothing has changed.")
        return True

    def _is_at_hand(self, remedy: Remedy) -> bool:
        """Whether the remedy's button would only open a worktree that this window has open already."""
        goal = self._app.goal(remedy.goal) if remedy.kind == "merge_by_hand" else None
        return goal is not None and Path(goal.folder) in self._folders

    async def _run(self, request: Request) -> Reply:
        try:
            reply = await self._app.execute(request, self._step)
            self._present(request, reply)
        except OSError as error:
            raise GoalwardError(f"Could not run {request.name}: {error}") from error
        return reply

    def _step(self, text: str) -> None:
        if self._client.is_vscode:
            self._client.notify("goalward/vscode/step", {"text": text})

    def _request(self, command: str, arguments: Arguments) -> Request:
        name, text = command.removeprefix("goalward."), arguments.text
        if name == "goal":
            name, text = read_chat(f"/goal {text or ''}") or ("status", "")
        if name not in COMMANDS:
            raise GoalwardError(f"There is no command {command}. goalward.help lists them.")
        source = path_of(arguments.source) if arguments.source else None
        if text is None and arguments.source and name != "plan":
            text = self._goal_file_text(arguments.source, source)
        return Request(
            name,
            text or "",
            self._folder(name, arguments, source),
            conversation=arguments.chat,
            options=RunOptions(
                agent=AGENT_HOST if arguments.chat else None,
                detach=name in (*SETTING, "resume") and (arguments.detach or arguments.worktree),
                worktree=name in SETTING and arguments.worktree,
                commit=arguments.commit,
            ),
            source=str(source) if source else None,
            literal=arguments.literal,
            goal=arguments.goal,
        )

    def _goal_file_text(self, uri: str, source: Path | None) -> str:
        document = self._documents.at(source) if source else None
        text = document.text if document else source and read_text(source, self._documents.encoding)
        if text is None:
            raise GoalwardError(f"Could not read {source or uri} as UTF-8 text. Open it in the editor first.")
        return str(text)

    def _folder(self, name: str, arguments: Arguments, source: Path | None) -> Path:
        if arguments.folder:
            return self._folders.named(arguments.folder)
        folders = list(self._folders)
        if name in ("help", "list") or arguments.goal:
            return folders[0] if folders else self._state
        if not folders:
            raise GoalwardError("A goal works on a folder. Open one in the editor first.")
        if len(folders) == 1:
            return folders[0]
        for path in (source, self._documents.latest and self._documents.latest.path):
            if path and (folder := self._pages.folder_of(path) or self._folders.containing(path)):
                return folder
        busy = [folder for folder in folders if (goal := self._app.current(folder)) and not goal.finished]
        if len(busy) == 1 and name not in SETTING:
            return busy[0]
        raise GoalwardError("Several folders are open. Open a file in the one you mean, or pass `folder`.")

    def _present(self, request: Request, reply: Reply) -> None:
        own_prompts = self._client.options.get("ownPrompts")
        listing = request.name in LISTINGS and "\n" in reply.text.strip()
        if request.name in ("show", "draft"):
            page, goal = self._pages.of(request.folder), self._app.goal(reply.status["id"] or "")
            if goal and not (page and page.goal.id == goal.id):
                self._open(self._pages.write_once(goal), "The goal page")
            elif page:
                self._open(page.file, "The goal page")
            elif not own_prompts:
                show_message(self._client, reply.status["line"])
        elif request.name == "diff" and not reply.text:
            show_message(self._client, "The agent has changed nothing.")
        elif request.name == "diff":
            # An editor's tab shows only the file's name, and several goals' diffs may be open.
            words = re.findall(r"\w+", one_line(reply.status["objective"], 40).lower())
            self._open_report(request.folder, f"{'-'.join(words) or 'changes'}.diff", reply.text, "The diff")
        elif request.name in ("report", "log"):
            self._open_report(request.folder, f"{request.name}.md", reply.text, f"The {request.name}")
        elif listing and self._shows_documents and not own_prompts:
            self._open_report(request.folder, f"{request.name}.txt", terminal(reply.text), "The answer")
        elif not own_prompts and not self._progress_says_it(request, reply):
            show_message(self._client, reply.text)

    def _progress_says_it(self, request: Request, reply: Reply) -> bool:
        only_status = request.name != "status" and reply.text == reply.status["line"]
        shown = self._client.can("window.work_done_progress") and reply.status["status"] == "active"
        return bool(only_status and shown)

    @property
    def _shows_documents(self) -> bool:
        return bool(self._client.can("window.show_document.support")) or self._client.is_helix

    def _open_report(self, folder: Path, name: str, text: str, what: str) -> None:
        self._open(write_report(self._state, folder, name, text.removesuffix("\n") + "\n"), what)

    def _open(self, file: Path, what: str) -> None:
        async def show() -> None:
            with contextlib.suppress(JsonRpcException):
                params = types.ShowDocumentParams(file.as_uri(), take_focus=True)
                if self._shows_documents:
                    result = await self._client.request(types.WINDOW_SHOW_DOCUMENT, params)
                    if result and result.success:
                        return
            show_message(self._client, f"{what} is in {file}")

        self._client.spawn(show())
