"""A tool call, put together from the announcement, updates and permission request that share its id."""

import hashlib
import json
import os
import re
import shlex
from pathlib import Path

from goalward.agents.call_endings import CallEnding, exit_code_in, refused
from goalward.agents.call_times import CallTimes, asks_for_background
from goalward.agents.fields import field, items, text
from goalward.goal.evidence import ToolCall, ToolKind
from goalward.goal.records import replace
from goalward.goal.text import cut, estimate_tokens, one_line

TOOL_SERVER = "goalward"

_KINDS: dict[str, ToolKind] = {
    "read": "read",
    "search": "read",
    "edit": "edit",
    "delete": "edit",
    "move": "edit",
    "execute": "execute",
}
_PATH_KEYS = ("path", "filePath", "filepath", "file_path")
_FOLDER_KEYS = ("workdir", "cwd", "directory")
_STREAMED_OUTPUT = ("terminal_output", "terminal_output_delta")
_OUTPUT_KEYS = ("output", "formatted_output", "aggregated_output", "stdout", "stderr", "error")
_RECORDED_COMMAND_CHARS = 2000


class Call:
    """Holds digests of the input, not the input, which may be whole files."""

    def __init__(self, call_id: str, folder: Path) -> None:
        self.id = call_id
        self._folder = folder
        self._kind: ToolKind = "other"
        self._title = ""
        self._command = ""
        self._elsewhere = ""
        self._paths: dict[str, None] = {}
        self._inputs: dict[str, tuple[str, int]] = {}  # digest and size, by where the input was found
        self._server = self._tool = ""  # for a tool that comes from an MCP server
        self._gave_input = False
        self._leaves_job = False
        self.times = CallTimes()
        self.status = "pending"
        self.refused = False
        self.shown = False
        self.ending_shown = False
        self.ending = CallEnding()

    def merge(self, update: object, *, asking: bool) -> None:
        given = field(update, "rawInput")
        self.status = text(update, "status") or self.status
        if self.finished:
            self.times.end()
        elif self.times.began is None:
            self.times.begin()
        self._leaves_job = self._leaves_job or asks_for_background(given)
        self._merge_ending(update)
        # "other" does not overrule a known kind: opencode uses it to ask about a path outside the workspace.
        self._kind = _KINDS.get(text(update, "kind"), self._kind)
        self._title = one_line(text(update, "title")) or self._title
        self._server, self._tool = _mcp_tool(update) or (self._server, self._tool)
        diffs = [part for part in items(update, "content") if text(part, "type") == "diff"]
        paths = [text(place, "path") for place in (*items(update, "locations"), *diffs)]
        self._paths |= dict.fromkeys(filter(None, paths or [text(given, key) for key in _PATH_KEYS]))
        self._gave_input = self._gave_input or given is not None
        self._command = _command(field(given, "command")) or self._command
        if not self._gave_input and self._kind == "execute":
            # Gemini CLI gives the command only in the title
            self._command = text(update, "title") or self._command
        for folder in filter(None, (text(given, key) for key in _FOLDER_KEYS)):
            if Path(os.path.normpath(self._folder / folder)) != self._folder:
                self._elsewhere = folder.removeprefix(f"{self._folder}{os.sep}")
        self._note_input("request" if asking else "update", given)
        self._note_input("diff", [text(diff, "newText") for diff in diffs])

    @property
    def tokens(self) -> int:
        """An estimate of what the model wrote to make the call."""
        return self._input()[1]

    @property
    def is_goal_tool(self) -> bool:
        return self._server == TOOL_SERVER

    @property
    def finished(self) -> bool:
        return self.refused or self.status in ("completed", "failed")

    @property
    def described(self) -> bool:
        """Agents announce a call before the model has written its arguments."""
        return self.status != "pending" or bool(self._command)

    def request(self) -> ToolCall:
        """The call as it is put up for approval, with its command uncut."""
        kind = "other" if self._server else self._kind
        command = self._command if kind == "execute" else ""
        if command and self._elsewhere:
            command = f"cd {shlex.quote(self._elsewhere)} && {command}"
        paths = () if kind == "execute" else tuple(self._paths)
        title = one_line(command) or self._headline(kind, paths)
        identity = json.dumps([kind, paths, command, self._input()[0] or title])
        return ToolCall(kind, title, paths, command or None, _hash(identity))

    def record(self) -> ToolCall:
        """The call as evidence. A refused call counts as having read, edited and run nothing."""
        call = self.request()
        if self.refused:
            return refused(call)
        command = call.command and cut(call.command, _RECORDED_COMMAND_CHARS)
        call = replace(call, command=command, leaves_job=self._leaves_job)
        return self.ending.put_on(self.times.put_on(call))

    def _merge_ending(self, update: object) -> None:
        ending, output = self.ending, field(update, "rawOutput")
        code = exit_code_in(output, field(output, "metadata"), field(update, "_meta", "terminal_exit"))
        ending.exit_code = ending.exit_code or (ending.exit_code if code is None else code)
        ending.reads_a_file = ending.reads_a_file or text(update, "kind") == "read"
        for key in _STREAMED_OUTPUT:
            ending.printed(text(update, "_meta", key, "data"))
        if self.status in ("completed", "failed"):  # until then, the content may only describe the call
            ending.outcome = "failed" if self.status == "failed" else "completed"
            ending.printed_in_all(_output(update))

    def _headline(self, kind: ToolKind, paths: tuple[str, ...]) -> str:
        if self._server:
            return one_line(f"{self._server}: {self._tool}")
        names = ", ".join(path.removeprefix(f"{self._folder}{os.sep}") for path in paths)
        if kind == "edit" and paths:
            return one_line(f"Edit {names}")
        title = self._title or "A tool call"
        # Some agents give only their tool's name.
        return title if all(Path(path).name in title for path in paths) else one_line(f"{title} {names}")

    def _note_input(self, source: str, value: object) -> None:
        if value:
            written = json.dumps(value, sort_keys=True, ensure_ascii=False)
            self._inputs[source] = (_hash(written), estimate_tokens(written))

    def _input(self) -> tuple[str, int]:
        """A permission request may restate the input in other terms, so it is used only if no update gave the
        input.
        """
        known = (self._inputs[source] for source in ("update", "request", "diff") if source in self._inputs)
        return next(known, ("", 0))


def _hash(value: str) -> str:
    return hashlib.sha256(value.encode(errors="replace")).hexdigest()[:16]


def _output(update: object) -> str:
    """The call's output.

    The protocol puts it in the content, but agents also use the raw output, each in its own way.
    """
    raw = field(update, "rawOutput")
    places = (
        [text(part, "content", "text") for part in items(update, "content")],
        [text(raw), *(text(part, "text") for part in items(raw))],
        [text(raw, key) for key in _OUTPUT_KEYS],
    )
    return next(("\n".join(dict.fromkeys(filter(None, texts))) for texts in places if any(texts)), "")


def _command(given: object) -> str:
    if not isinstance(given, list):
        return text(given)
    words = [text(word) for word in given]
    is_shell = len(words) == 3 and words[1] in ("-c", "-lc") and Path(words[0]).name in ("sh", "bash", "zsh")
    return words[2] if is_shell else shlex.join(words)


def _mcp_tool(update: object) -> tuple[str, str] | None:
    """The tool's MCP server and name. Both are empty for the agent's own tools, and None means that this
    update does not say.

    Only fields that the agent's program fills in are trusted, since a model can choose a title.
    """
    meta = field(update, "_meta")
    if field(meta, "is_mcp_tool_call") and field(update, "rawInput"):  # Codex
        return text(update, "rawInput", "server"), text(update, "rawInput", "tool")
    if gemini := field(meta, "gemini-cli", "mcp"):
        return text(gemini, "server_name"), text(gemini, "tool_name")
    name = (
        text(update, "name")
        or text(meta, "toolName")  # Qwen Code
        or text(meta, "tool_name")  # Mistral Vibe
        or text(meta, "claudeCode", "toolName")
    )
    if not name:
        return None
    found = re.fullmatch(r"mcp__(.+)__(.+)", name[:200]) or re.fullmatch(r"mcp_(.+)\.(.+)", name[:200])
    return (found[1], found[2]) if found else ("", "")
