"""A tool call, put together from the actions that share its id."""

import hashlib
import os
import shlex
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from goalward.agents.ahp.inputs import (
    FOLDER_KEYS,
    arguments_of,
    named_paths,
    patched_paths,
    question_in,
    shell_arguments_of,
)
from goalward.agents.call_endings import CallEnding, exit_code_in, refused
from goalward.agents.call_times import CallTimes, asks_for_background
from goalward.agents.fields import field, items, text
from goalward.goal.evidence import ToolCall, ToolKind
from goalward.goal.records import replace
from goalward.goal.text import cut, one_line

_KINDS: dict[str, ToolKind] = {"terminal": "execute", "read": "read", "search": "read"}
# The host marks no tool as one that edits. These are the Copilot, Claude and Codex harnesses' own.
_EDITORS = {"apply_patch", "create", "edit", "insert", "str_replace", "git_apply_patch"}
_EDITORS |= {"write", "multiedit", "notebookedit", "file_edit"}
_ASKERS = {"ask_user", "askuserquestion", "request_user_input"}
_RECORDED_COMMAND_CHARS = 2000


def path_of(uri: str) -> str | None:
    parts = urlsplit(uri)
    share = f"//{parts.netloc}" if parts.netloc else ""
    return url2pathname(share + parts.path) if parts.scheme == "file" else None


class Call:
    """Holds a digest of the input, not the input, which may be whole files."""

    def __init__(self, started: object, folder: Path) -> None:
        self.name = text(started, "toolName")
        # the client that runs the tool, if the host does not
        self.client = text(started, "contributor", "clientId")
        self.refused = False
        self.shown = False
        self.times = CallTimes()
        self.ending = CallEnding(reads_a_file=text(started, "_meta", "toolKind") == "read")
        if not field(started, "replayed"):
            self.times.begin()
        self._folder = folder
        self._label = text(started, "displayName") or self.name
        self._own = not field(started, "contributor")
        self._kind: ToolKind = "edit" if self._own and self.name.lower() in _EDITORS else "other"
        self._command = ""
        self._elsewhere = ""  # the folder that the command runs in, unless that is the goal's
        self._machine = ""  # Codex can run a command in an environment other than this machine
        self._leaves_job = False
        self._subject = ""
        self._paths: dict[str, None] = {}
        self._digest = ""
        self.merge(started)

    def merge(self, action: object) -> None:
        if self._own:
            self._kind = _KINDS.get(text(action, "_meta", "toolKind"), self._kind)
        written, unread = text(action, "toolInput"), text(action, "toolInput", "uri")
        asked = question_in(arguments_of(action)) if self._own and self.name.lower() in _ASKERS else ""
        self._subject = one_line(asked or written or unread, 2000) or self._subject
        # Only the first counts: a permission request restates the input in other terms.
        self._digest = self._digest or ((written or unread) and _hash(f"{self.name} {written or unread}"))
        if self._kind == "execute":
            self._merge_command(action)
        else:
            self._merge_paths(action)

    def request(self) -> ToolCall:
        """The call as it is put up for approval. Its command is uncut, and says where it runs."""
        command, paths = self._command, tuple(self._paths)
        if command and self._elsewhere:
            command = f"cd {shlex.quote(self._elsewhere)} && {command}"
        if self._machine:
            title = one_line(f"{self._label} in {self._machine}: {command}", 2000)
            return ToolCall("other", title, digest=_hash(title))
        title = one_line(command or f"{self._label} {', '.join(paths) or self._subject}", 300)
        return ToolCall(
            self._kind, title, paths, command or None, _hash(command) if command else self._digest
        )

    def record(self) -> ToolCall:
        """The call as evidence. A refused call counts as having read, edited and run nothing."""
        call = self.request()
        if self.refused:
            return refused(call)
        command = call.command and cut(call.command, _RECORDED_COMMAND_CHARS)
        call = replace(call, command=command, leaves_job=self._leaves_job)
        return self.ending.put_on(self.times.put_on(call))

    def complete(self, result: object) -> None:
        parts, ending = items(result, "content"), self.ending
        ending.outcome = "failed" if field(result, "success") is False else "completed"
        ending.exit_code = exit_code_in(*(field(part, "result") for part in parts))
        said = "\n".join(filter(None, (text(part, "text") for part in parts)))
        previews = "\n".join(filter(None, (text(part, "result", "preview") for part in parts)))
        ending.printed_in_all(said or previews or text(result, "error", "message"))
        self.times.end()

    def _merge_command(self, action: object) -> None:
        given = shell_arguments_of(action)
        # an unreadable input clears the command, so that the earlier one is not approved in its place
        if field(action, "toolInput"):
            self._command = text(given, "command")
        self._leaves_job = self._leaves_job or asks_for_background(given)
        self._machine = text(action, "_meta", "vscode.terminalEnvironment") or self._machine
        told = text(action, "_meta", "vscode.terminalWorkingDirectory")
        for place in filter(None, (*(text(given, key) for key in FOLDER_KEYS), told)):
            folder = path_of(place) or place
            is_goals = os.path.realpath(self._folder / folder) == os.path.realpath(self._folder)
            self._elsewhere = "" if is_goals else folder.removeprefix(f"{self._folder}{os.sep}")

    def _merge_paths(self, action: object) -> None:
        given, results = arguments_of(action), items(action, "result", "content")
        paths = named_paths(given) if self._kind != "other" else []
        if self._kind == "edit":
            paths += patched_paths(given)
            # Codex's input names only the files, so two edits of one file differ only in their results.
            if self.name == "file_edit" and results:
                self._digest = _hash(self._digest + text(results[0], "text"))
        done = [part for part in results if text(part, "type") == "fileEdit"]
        for edit in (*items(action, "edits", "items"), *done):
            self._kind = "edit"
            paths += [path_of(text(edit, side, "uri")) or "" for side in ("before", "after")]
        self._paths |= dict.fromkeys(filter(None, paths))


def _hash(written: str) -> str:
    return hashlib.sha256(written.encode()).hexdigest()[:16]
