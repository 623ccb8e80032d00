"""The editor as the app sees it."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from goalward.lsp.client import Client
from goalward.lsp.documents import Documents
from goalward.lsp.folders import Folders
from goalward.lsp.settings import EditorSettings
from goalward.ports import Agent, AgentListener, AgentSetup, Model

if TYPE_CHECKING:
    from goalward.lsp.vscode.bridge import VsCodeBridge


class LspEditor:
    def __init__(
        self, client: Client, folders: Folders, documents: Documents, settings: EditorSettings
    ) -> None:
        self._documents = documents
        self._settings = settings
        self.bridge: VsCodeBridge | None = None
        if "vscode" in client.options:
            from goalward.lsp.vscode import bridge

            self.bridge = bridge.VsCodeBridge(client, folders, client.options["vscode"])

    def settings(self, folder: Path) -> Mapping[str, object]:
        return self._settings.values

    def unsaved_files(self) -> frozenset[Path]:
        return self._documents.unsaved_files()

    def judge_key(self) -> str | None:
        return self.bridge.judge_key() if self.bridge else None

    def has_chat(self) -> bool:
        return self.bridge is not None and self.bridge.has_local_chat

    def chat_agent(self, setup: AgentSetup, listener: AgentListener) -> Agent | None:
        return self.bridge.chat_agent(setup, listener) if self.bridge else None

    def model(self, timeout: float) -> Model | None:
        return self.bridge.model(timeout) if self.bridge else None
