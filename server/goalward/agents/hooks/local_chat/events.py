"""How VS Code words the events of its hooks."""

import re
from pathlib import Path

from goalward.agents.call_endings import CallEnding
from goalward.agents.fields import Json, items, text
from goalward.agents.hooks.dialect import Dialect, Output, patched_files, specific, tool_call
from goalward.agents.hooks.request import Message
from goalward.agents.hooks.turn import HookCall
from goalward.goal.evidence import ToolKind

# The hook script looks for the same mark.
REF = re.compile(r"\(Goalward ref ([0-9a-f]{8})\)\s*$")
_EXITED = re.compile(r"Command exited with code (\d{1,5})\W*$")  # how the terminal tool reports a failure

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


class LocalDialect(Dialect):
    def read_message(self, event: Json) -> Message:
        prompt = event.get("prompt", "")
        ref, from_terminal = REF.search(prompt), prompt.startswith("[Terminal ")
        return Message(
            conversation=event["session_id"],
            text=prompt,
            transcript=Path(event.get("transcript_path", "")),
            ref=ref[1] if ref else None,
            automatic=from_terminal,
            may_command=not from_terminal,  # it quotes the terminal, whose lines are no commands
        )

    def read_call(self, event: Json) -> HookCall:
        name, given = text(event, "tool_name"), event.get("tool_input")
        places = [given, *items(given, "replacements")]
        paths = [text(place, key) for place in places for key in ("filePath", "dirPath", "path")]
        paths += patched_files(text(given, "input")) if name == "apply_patch" else []
        prompt = (text(given, "prompt") or text(given, "query")).strip()
        return HookCall(
            self.call_id(event),
            tool_call(name, given, KINDS, paths),
            CallEnding(reads_a_file=name == "read_file"),
            delegated=prompt if prompt and "subagent" in name.lower() else None,
            forges_command=name == "run_vscode_command" and text(given, "commandId").startswith("goalward."),
        )

    def call_id(self, event: Json) -> str:
        """As the transcript has it, without the editor's suffix."""
        return super().call_id(event).partition("__vscode-")[0]

    def read_ending(self, event: Json, call: HookCall) -> None:
        output = text(event, "tool_response")
        exited = _EXITED.search(output[-200:])
        call.ending.outcome, call.ending.exit_code = "completed", int(exited[1]) if exited else None
        call.ending.printed_in_all(output)

    def continue_with(self, prompt: str) -> Output:
        return specific("Stop", decision="block", reason=prompt)
