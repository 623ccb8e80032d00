"""The JSON that VS Code gives its hooks, and the JSON that it takes back."""

import hashlib
import json
import re
import time
from pathlib import Path
from typing import Any

from goalward.agents.call_endings import CallEnding
from goalward.agents.call_times import asks_for_background
from goalward.agents.hooks.local_chat.request import Message
from goalward.goal.evidence import ToolCall, ToolKind
from goalward.goal.text import one_line

Output = dict[str, Any]

# The hook script looks for the same mark.
REF = re.compile(r"\(Goalward ref ([0-9a-f]{8})\)\s*$")
PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.+)$", re.MULTILINE)

KINDS: dict[ToolKind, tuple[str, ...]] = {
    "edit": (
        "apply_patch",
        "create_directory",
        "create_file",
        "edit_notebook_file",
        "insert_edit_into_file",
        "multi_replace_string_in_file",
        "replace_string_in_file",
    ),
    "execute": (
        "create_and_run_task",
        "run_in_terminal",
        "run_notebook_cell",
        "run_task",
        "runTests",
        "send_to_terminal",
    ),
    "read": ("file_search", "get_errors", "grep_search", "list_dir", "read_file", "semantic_search"),
}


def wake_up_call(objective: str, ref: str) -> str:
    return f"Goal: {objective}\n\nWork on it as instructed (Goalward ref {ref})"


def read_message(event: dict[str, Any]) -> Message:
    text = event.get("prompt", "")
    ref = REF.search(text)
    return Message(
        conversation=event["session_id"],
        text=text,
        transcript=Path(event.get("transcript_path", "")),
        ref=ref[1] if ref else None,
        from_editor=text.startswith("[Terminal "),
    )


def read_tool_call(name: str, given: object) -> ToolCall:
    kind: ToolKind = next((kind for kind, names in KINDS.items() if name in names), "other")
    paths = _paths(name, given)
    command = _text(given, "command") if kind == "execute" else None
    subject = command or ", ".join(paths) or _text(given, "query") or ""
    digest = hashlib.sha256(json.dumps([name, given], sort_keys=True).encode()).hexdigest()
    title = one_line(f"{name} {subject}")
    return ToolCall(kind, title, paths, command, digest, time.time(), leaves_job=asks_for_background(given))


def call_id(event: dict[str, Any]) -> str:
    """As the transcript has it, without the editor's suffix."""
    return str(event.get("tool_use_id", "")).partition("__vscode-")[0]


def awaited_ending(name: str) -> CallEnding:
    return CallEnding(reads_a_file=name == "read_file")


def subagent_prompt(name: str, given: object) -> str | None:
    return _text(given, "prompt") or _text(given, "query") if "subagent" in name.lower() else None


def runs_goal_command(name: str, given: object) -> bool:
    return name == "run_vscode_command" and (_text(given, "commandId") or "").startswith("goalward.")


def _paths(name: str, given: object) -> tuple[str, ...]:
    replacements = given.get("replacements") if isinstance(given, dict) else None
    places = [given, *replacements] if isinstance(replacements, list) else [given]
    paths = [_text(place, key) for place in places for key in ("filePath", "dirPath", "path")]
    if name == "apply_patch":
        paths += [path.strip() for path in PATCHED_FILE.findall(_text(given, "input") or "")]
    return tuple(dict.fromkeys(path for path in paths if path))


def _text(given: object, key: str) -> str | None:
    """A model wrote these arguments, so they may have any shape."""
    value = given.get(key) if isinstance(given, dict) else None
    return value if isinstance(value, str) else None


def with_context(text: str | None) -> Output:
    return _specific("UserPromptSubmit", additionalContext=text) if text else {}


def block_message(reason: str) -> Output:
    return {"decision": "block", "reason": reason}


def deny_tool(reason: str | None) -> Output:
    return (
        _specific("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason) if reason else {}
    )


def continue_with(prompt: str | None) -> Output:
    return _specific("Stop", decision="block", reason=prompt) if prompt else {}


def _specific(event: str, **fields: str) -> Output:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}
