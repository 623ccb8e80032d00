"""A tool call, put together from the actions that share its id."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit
from urllib.request import url2pathname

from goalward.agents.call_times import CallTimes
from goalward.agents.fields import field, items, text
from goalward.goal.evidence import ToolCall, ToolKind
from goalward.goal.text import cut, one_line

_KINDS: dict[str, ToolKind] = {"terminal": "execute", "read": "read", "search": "read"}
# The host marks no tool as one that edits. These are the Copilot, Claude and Codex harnesses' own.
_EDITORS = {"apply_patch", "create", "edit", "insert", "str_replace", "git_apply_patch"}
_EDITORS |= {"write", "multiedit", "notebookedit", "file_edit"}
_PATH_KEYS = ("path", "file_path", "filePath", "notebook_path")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.+?)\s*$", re.MULTILINE)
_RECORDED_COMMAND_CHARS = 2000


def path_of(uri: str) -> str | None:
    parts = urlsplit(uri)
    share = f"//{parts.netloc}" if parts.netloc else ""
    return url2pathname(share + parts.path) if parts.scheme == "file" else None


class Call:
    """Holds a digest of the input, not the input, which may be whole files."""

    def __init__(self, started: object) -> None:
        self.name = text(started, "toolName")
        self.client = text(started, "contributor", "clientId")  # which runs it, if the host does not
        self.refused = False
        self.shown = False
        self.times = CallTimes()
        if not field(started, "replayed"):
            self.times.begin()
        self._label = text(started, "displayName") or self.name
        self._own = not field(started, "contributor")
        self._kind: ToolKind = "edit" if self._own and self.name.lower() in _EDITORS else "other"
        self._command = ""
        self._subject = ""
        self._paths: dict[str, None] = {}
        self._digest = ""
        self.merge(started)

    def merge(self, action: object) -> None:
        written = text(action, "toolInput")
        given: object = written
        with suppress(ValueError, RecursionError):
            given = json.loads(written)
        if self._own:
            self._kind = _KINDS.get(text(action, "_meta", "toolKind"), self._kind)
        if written and not self._digest:  # a permission request restates the input in other terms
            self._digest = hashlib.sha256(f"{self.name} {written}".encode()).hexdigest()[:16]
        if self._kind == "execute":
            self._command = written or self._command
            return
        self._subject = one_line(written, 2000) or self._subject
        paths = [text(given, key) for key in _PATH_KEYS] if self._kind != "other" else []
        if self._kind == "edit":
            paths += _PATCHED_FILE.findall(text(given) or text(given, "input"))
        done = [part for part in items(action, "result", "content") if text(part, "type") == "fileEdit"]
        for edit in (*items(action, "edits", "items"), *done):
            self._kind = "edit"
            paths += [path_of(text(edit, side, "uri")) or "" for side in ("before", "after")]
        self._paths |= dict.fromkeys(filter(None, paths))

    def request(self) -> ToolCall:
        """The call to approve. Its command is whole."""
        paths = tuple(self._paths)
        title = one_line(self._command or f"{self._label} {', '.join(paths) or self._subject}", 300)
        return ToolCall(self._kind, title, paths, self._command or None, self._digest)

    def record(self) -> ToolCall:
        """The call as evidence. A refused one read, edited and ran nothing."""
        call = self.request()
        if self.refused:
            return ToolCall("other", f"Refused: {call.title}", digest=call.digest)
        command = call.command and cut(call.command, _RECORDED_COMMAND_CHARS)
        return self.times.put_on(replace(call, command=command))
