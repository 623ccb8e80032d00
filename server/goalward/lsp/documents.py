"""The files that the editor has open, and which of them have unsaved changes."""

import codecs
import time
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types

from goalward.lsp.folders import path_of
from goalward.lsp.text import Text
from goalward.ports import BufferEdit

MAX_FILE_BYTES = 10_000_000
# An editor may report its last change only after it has written the file, which then looks like a reload.
SAVE_SECONDS = 1.0


class Document:
    def __init__(self, item: types.TextDocumentItem, path: Path, encoding: types.PositionEncodingKind):
        self.uri = item.uri
        self.path = path
        self.version = item.version
        self.text = Text.of(item.text, encoding)
        self._modified_at = self._modification()
        # A buffer may already be unsaved when it is opened, as after a restart of the server.
        self._saved = _fingerprint(self._on_disk() or self.text)
        self._base = _read(path)  # the content that the user's next save is compared with
        self._stale = False  # the file has changed, and the buffer has not caught up
        # when the buffer was last reloaded, and the base before that
        self._reloaded: tuple[float, bytes | None] | None = None

    @property
    def is_goal_file(self) -> bool:
        name = Path(self.uri).name.lower()
        return name == "goal.md" or name.endswith(".goal.md")

    @property
    def unsaved(self) -> bool:
        """A buffer that is only out of date, because the agent wrote the file, holds nothing to lose."""
        held = _fingerprint(self.text)
        return held != self._saved and not ((disk := self._on_disk()) and held == _fingerprint(disk))

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        self.version = params.text_document.version
        for change in params.content_changes:
            self.text.edit(change)
        # An editor that reloads a file reports that as a change too.
        if (modified_at := self._modification()) != self._modified_at:
            self._modified_at = modified_at
            if disk := self._on_disk():
                self._saved = _fingerprint(disk)
            self._stale = True
        if self._stale and _fingerprint(self.text) == self._saved:
            self._reloaded, self._stale = (time.monotonic(), self._base), False
            self._base = _read(self.path)

    def save(self) -> bytes | None:
        """Returns the content from before the save, or None if the file does not hold this buffer's text."""
        self._modified_at = self._modification()
        self._saved = _fingerprint(self.text)
        reloaded_at, earlier = self._reloaded or (0.0, None)
        base = earlier if self._reloaded and time.monotonic() - reloaded_at < SAVE_SECONDS else self._base
        self._base, self._reloaded, self._stale = _read(self.path), None, False
        return base if (disk := self._on_disk()) and _fingerprint(disk) == self._saved else None

    def unsaved_edit(self) -> BufferEdit:
        mark = codecs.BOM_UTF8 if (self._base or b"").startswith(codecs.BOM_UTF8) else b""
        return BufferEdit(
            self.path, self._base, mark + str(self.text).removeprefix("\ufeff").encode(errors="replace")
        )

    def _on_disk(self) -> Text | None:
        return read_text(self.path, self.text.encoding)

    def _modification(self) -> int | None:
        try:
            return self.path.stat().st_mtime_ns
        except OSError:
            return None


def read_text(path: Path, encoding: types.PositionEncodingKind) -> Text | None:
    """None unless it is a regular UTF-8 file of moderate size."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            return None
        return Text.of(path.read_text(encoding="utf-8-sig"), encoding)
    except (OSError, ValueError):
        return None


def saved_edit(path: Path, base: bytes | None) -> BufferEdit | None:
    return None if (text := _read(path)) is None else BufferEdit(path, base, text)


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES else None
    except (OSError, ValueError):
        return None


def _fingerprint(text: Text) -> int:
    """Editors add a final line end, and keep or drop a byte order mark, without calling it a change."""
    return hash(str(text).removeprefix("\ufeff").removesuffix("\n"))


class Documents:
    def __init__(self, encoding: types.PositionEncodingKind) -> None:
        self.encoding = encoding
        self.latest: Document | None = None  # the one that the user seems to be in
        self._by_uri: dict[str, Document] = {}

    def __iter__(self) -> Iterator[Document]:
        return iter(list(self._by_uri.values()))

    def get(self, uri: str) -> Document | None:
        return self._by_uri.get(uri)

    def at(self, path: Path) -> Document | None:
        return next((document for document in self if document.path == path), None)

    def open(self, item: types.TextDocumentItem) -> Document | None:
        path = path_of(item.uri)
        if path is None:
            return None
        self.latest = self._by_uri[item.uri] = Document(item, path, self.encoding)
        return self.latest

    def close(self, uri: str) -> Document | None:
        document = self._by_uri.pop(uri, None)
        if document is self.latest:
            self.latest = None
        return document

    def unsaved_files(self) -> frozenset[Path]:
        return frozenset(document.path for document in self if document.unsaved)
