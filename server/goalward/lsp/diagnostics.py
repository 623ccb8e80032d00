"""Diagnostics, kept by where they come from and merged for each file when published."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

from lsprotocol import types
from msgspec import Struct

from goalward.goal.text import cut
from goalward.lsp.actions import Action
from goalward.lsp.client import Client
from goalward.lsp.documents import Documents
from goalward.lsp.folders import Folders
from goalward.views.escape import terminal

SOURCE = "goalward"
MESSAGE_CHARS = 2000


class Notice(Struct, frozen=True):
    """A diagnostic with its quick fixes."""

    range: types.Range
    severity: types.DiagnosticSeverity
    code: str
    message: str
    fixes: Sequence[Action] = ()

    @property
    def diagnostic(self) -> types.Diagnostic:
        message = terminal(cut(self.message, MESSAGE_CHARS))
        return types.Diagnostic(self.range, message, self.severity, self.code, source=SOURCE)


class Diagnostics:
    def __init__(self, client: Client, folders: Folders, documents: Documents) -> None:
        self._client = client
        self._folders = folders
        self._documents = documents
        self._by_origin: dict[Hashable, dict[Path, Sequence[Notice]]] = {}
        self._published_at: dict[Path, str] = {}

    def at(self, path: Path) -> list[Notice]:
        return [notice for files in self._by_origin.values() for notice in files.get(path, ())]

    def replace(self, origin: Hashable, notices: Mapping[Path, Sequence[Notice]]) -> None:
        """Replaces all the notices that came from `origin`."""
        before = self._by_origin.get(origin, {})
        after = self._by_origin[origin] = {path: found for path, found in notices.items() if found}
        if not after:
            del self._by_origin[origin]
        for path in before.keys() | after.keys():
            if before.get(path) != after.get(path):
                self.publish(path)

    def publish(self, path: Path) -> None:
        """Also needed when the editor has reloaded a file, and so moved or dropped its diagnostics."""
        document = self._documents.at(path)
        uri = document.uri if document else self._folders.uri(path)
        notices = self.at(path)
        earlier = self._published_at.pop(path, None)
        if earlier and (earlier != uri or not notices):
            self._send(earlier, [])
        if notices:
            self._published_at[path] = uri
            self._send(uri, [notice.diagnostic for notice in notices])

    def _send(self, uri: str, diagnostics: list[types.Diagnostic]) -> None:
        params = types.PublishDiagnosticsParams(uri, diagnostics)
        self._client.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
