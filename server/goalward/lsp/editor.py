"""The editor as the app sees it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from goalward.lsp.client import Client
from goalward.lsp.confirming import Confirmation
from goalward.lsp.documents import Documents
from goalward.lsp.folders import Folders
from goalward.lsp.messages import plain
from goalward.lsp.settings import EditorSettings
from goalward.ports import Agent, AgentListener, AgentSetup, BufferEdit, Model

if TYPE_CHECKING:
    from goalward.lsp.vscode.bridge import VsCodeBridge


class LspEditor:
    def __init__(
        self, client: Client, folders: Folders, documents: Documents, settings: EditorSettings
    ) -> None:
        self._client = client
        self._documents = documents
        self._settings = settings
        self.bridge: VsCodeBridge | None = None
        if client.is_vscode:
            from goalward.lsp.vscode import bridge

            self.bridge = bridge.VsCodeBridge(client, folders, client.options["vscode"])

    def settings(self, folder: Path) -> Mapping[str, object]:
        return self._settings.values

    def unsaved_files(self) -> frozenset[Path]:
        return self._documents.unsaved_files()

    def unsaved_edits(self) -> list[BufferEdit]:
        return [document.unsaved_edit() for document in self._documents if document.unsaved]

    async def choose(self, question: str, options: Sequence[str]) -> str | None:
        if self._client.can("window.show_message") is None:
            return options[0]
        actions = [types.MessageActionItem(title) for title in options]
        params = types.ShowMessageRequestParams(types.MessageType.Warning, plain(question), actions)
        with suppress(JsonRpcException):
            picked = await self._client.request(types.WINDOW_SHOW_MESSAGE_REQUEST, params)
            return str(picked.title) if picked else None
        return None

    async def confirm(self, asking: Confirmation) -> bool:
        if self.bridge:
            return await self.bridge.window.confirm(asking)
        return await self.choose(f"{asking.question} {asking.detail}", (asking.yes, "Cancel")) == asking.yes

    def judge_key(self) -> str | None:
        return self.bridge.judge_key() if self.bridge else None

    def has_chat(self) -> bool:
        return self.bridge is not None and self.bridge.has_local_chat

    def chat_agent(self, setup: AgentSetup, listener: AgentListener) -> Agent | None:
        return self.bridge.chat_agent(setup, listener) if self.bridge else None

    def model(self, timeout: float) -> Model | None:
        return self.bridge.model(timeout) if self.bridge else None
