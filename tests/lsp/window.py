"""An editor window on a real server process, and a project folder in it."""

import os
import sys
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path
from pytest_lsp import LanguageClient, client_capabilities
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

from goalward.lsp.client import plain_converter
from tests.support.waiting import eventually

SERVE = (sys.executable, "-m", "goalward", "serve")
CLIENTS = ("vscode", "neovim", "bare")


def capabilities_of(client):
    if client == "bare":
        return types.ClientCapabilities()
    return client_capabilities({"vscode": "visual-studio-code", "neovim": "neovim"}[client])


def _converter():
    """lsprotocol takes any code action that has a `command` for a bare command."""
    converter = plain_converter()

    def actions(response, kind):
        shapes = {False: types.CodeAction, True: types.Command}
        found = [converter.structure(each, shapes["arguments" in each]) for each in response["result"]]
        return kind(response["id"], found)

    converter.register_structure_hook(types.CodeActionResponse, actions)
    return converter


class Window:
    """`picks` holds the titles to choose when the server asks. With none, a prompt stays open."""

    def __init__(self, kind, home):
        self.kind = kind
        self.home = Path(home)
        self.lsp = LanguageClient(converter_factory=_converter)
        self.forget()
        register_lsp_features(
            self.lsp,
            DEFAULT_CLIENT_FEATURES
            | {
                "goalward/status": lambda params: self.statuses.append(params),
                "goalward/vscode/otherGoals": lambda params: setattr(self, "others", params["goals"]),
                "goalward/activity": lambda params: self.activities.append(params),
                types.WORKSPACE_CODE_LENS_REFRESH: lambda params: self.lens_refreshes.append(params),
                types.WORKSPACE_APPLY_EDIT: lambda params: self._edited(params),
                types.WINDOW_SHOW_MESSAGE_REQUEST: self._prompter(),
            },
        )

    def forget(self):
        self.statuses, self.activities, self.lens_refreshes = [], [], []
        self.prompts, self.picks, self.others = [], [], []
        self.buffers = {}
        for record in (self.lsp.messages, self.lsp.shown_documents, self.lsp.diagnostics):
            record.clear()
        self.earlier_progress = set(self.lsp.progress_reports)

    async def start(self, *folders, options=None, name=None):
        await self.lsp.start_io(*SERVE, env={**os.environ, "GOALWARD_HOME": str(self.home)})
        self.hello = await self.lsp.initialize_session(
            types.InitializeParams(
                capabilities_of(self.kind),
                client_info=name and types.ClientInfo(name),
                initialization_options=options,
                workspace_folders=[_folder(folder) for folder in folders],
            )
        )
        return self

    @property
    def process(self):
        return self.lsp._server

    async def close(self):
        if self.process.returncode is None:
            await self.lsp.shutdown_session()
        await self.lsp.stop()

    def change_folders(self, added=(), removed=()):
        event = types.WorkspaceFoldersChangeEvent([*map(_folder, added)], [*map(_folder, removed)])
        self.lsp.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))

    def configure(self, settings):
        self.lsp.workspace_did_change_configuration(
            types.DidChangeConfigurationParams({"goalward": settings})
        )

    async def command(self, name, *arguments):
        params = types.ExecuteCommandParams(f"goalward.{name}", list(arguments) or None)
        return await self.lsp.workspace_execute_command_async(params)

    async def refusal(self, name, *arguments):
        with pytest.raises(JsonRpcException) as refused:
            await self.command(name, *arguments)
        assert refused.value.code == types.LSPErrorCodes.RequestFailed
        return refused.value

    async def goal(self, folder):
        return await self.lsp.protocol.send_request_async("goalward/goal", {"folder": folder.as_uri()})

    async def reaches(self, status, folder=None, **more):
        """The latest status, once it has these values."""
        wanted = {"status": status, **more}

        def reached():
            latest = [each for each in self.statuses if folder is None or each["folder"] == str(folder)][-1:]
            return latest and wanted.items() <= latest[0].items() and latest[0]

        try:
            return await eventually(reached, wanted)
        except AssertionError as error:
            raise AssertionError(f"{error}; the last status was {self.statuses[-1:]}") from None

    async def asked(self):
        return await eventually(lambda: self.statuses and self.statuses[-1]["questions"], "a question")

    async def told(self, words):
        return await eventually(
            lambda: next((each.message for each in self.lsp.messages if words in each.message), None), words
        )

    async def shown(self):
        """The next document that the server opens, or names to an editor that cannot open one."""
        if self.kind == "bare":
            message = await self.told(" is in ")
            self.lsp.messages.clear()
            return Path(message.partition(" is in ")[2])
        await eventually(lambda: self.lsp.shown_documents, "a document")
        return path_of(self.lsp.shown_documents.pop().uri)

    @property
    def progress(self):
        reports = self.lsp.progress_reports
        return {token: reports[token] for token in reports if token not in self.earlier_progress}

    def open(self, path, text=None):
        """`text` is written to the file first."""
        if text is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        self.buffers[path] = path.read_bytes().decode()
        item = types.TextDocumentItem(path.as_uri(), "plaintext", 1, self.buffers[path])
        self.lsp.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return path

    def shut(self, path):
        del self.buffers[path]
        self.lsp.text_document_did_close(types.DidCloseTextDocumentParams(_named(path)))

    def retype(self, path, text):
        self.buffers[path] = text
        self._report(path, types.TextDocumentContentChangeWholeDocument(text))

    def edit(self, path, where, text):
        held = self.buffers[path]
        self.buffers[path] = (
            held[: self._offset(held, where.start)] + text + held[self._offset(held, where.end) :]
        )
        self._report(path, types.TextDocumentContentChangePartial(where, text))

    def save(self, path):
        path.write_bytes(self.buffers[path].encode())
        self.lsp.text_document_did_save(types.DidSaveTextDocumentParams(_named(path)))

    def text_in(self, path, where):
        held = self.buffers.get(path) or path.read_bytes().decode()
        return held[self._offset(held, where.start) : self._offset(held, where.end)]

    def position_after(self, path, words):
        held = self.buffers[path]
        before = held[: held.index(words) + len(words)]
        return types.Position(before.count("\n"), self._units(before.rpartition("\n")[2]))

    def diagnostics(self, path, code=None):
        return [each for each in self.lsp.diagnostics.get(path.as_uri(), ()) if code in (None, each.code)]

    async def diagnosed(self, path, code):
        return await eventually(lambda: self.diagnostics(path, code), f"a {code} diagnostic on {path.name}")

    async def cleared(self, path, code=None):
        await eventually(lambda: not self.diagnostics(path, code), f"{path.name} to be clear")

    async def lenses(self, path):
        return list(await self.lsp.text_document_code_lens_async(types.CodeLensParams(_named(path))))

    async def lens_titles(self, path, line=0):
        return [lens.command.title for lens in await self.lenses(path) if lens.range.start.line == line]

    async def actions(self, path, line=0, diagnostics=()):
        at = types.Position(line, 0)
        context = types.CodeActionContext(list(diagnostics))
        params = types.CodeActionParams(_named(path), types.Range(at, at), context)
        return list(await self.lsp.text_document_code_action_async(params))

    async def act(self, path, title, line=0, diagnostics=()):
        """Pick the first code action whose title starts with `title`."""
        actions = await self.actions(path, line, diagnostics)
        matching = [action for action in actions if action.title.startswith(title)]
        assert matching, [action.title for action in actions]
        action = matching[0]
        if isinstance(action, types.CodeAction) and action.edit:
            return self._edited(action)
        command = action if isinstance(action, types.Command) else action.command
        return await self.command(command.command.removeprefix("goalward."), *command.arguments)

    async def complete(self, path, after):
        params = types.CompletionParams(_named(path), self.position_after(path, after))
        answer = await self.lsp.text_document_completion_async(params)
        return {item.label: item for item in answer.items} if answer else None

    async def hover(self, path, after):
        params = types.HoverParams(_named(path), self.position_after(path, after))
        return await self.lsp.text_document_hover_async(params)

    def _report(self, path, change):
        document = types.VersionedTextDocumentIdentifier(2, path.as_uri())
        self.lsp.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def _edited(self, params):
        for uri, (edit,) in params.edit.changes.items():
            if path_of(uri) in self.buffers:
                self.edit(path_of(uri), edit.range, edit.new_text)
        return types.ApplyWorkspaceEditResult(True)

    def _prompter(self):
        async def prompt(params):
            self.prompts.append(params)
            await eventually(lambda: self.picks, "a pick")
            return types.MessageActionItem(self.picks.pop(0))

        return prompt

    def _units(self, text):
        if self.hello.capabilities.position_encoding == "utf-8":
            return len(text.encode())
        return len(text.encode("utf-16-le")) // 2

    def _offset(self, text, position):
        lines = text.split("\n")
        if position.line >= len(lines):
            return len(text)
        line = lines[position.line]
        columns = [self._units(line[:column]) for column in range(len(line) + 1)]
        return sum(len(each) + 1 for each in lines[: position.line]) + columns.index(position.character)


def path_of(uri):
    return Path(to_fs_path(uri))


def _named(path):
    return types.TextDocumentIdentifier(path.as_uri())


def _folder(path):
    return types.WorkspaceFolder(path.as_uri(), path.name)
