"""Telling Goalward's commands and wake-up calls from other prompts. The hook imports this, so it is small."""

import re

# Codex's extension puts the editor's context first, and writes a skill's name as a link.
_IN_CODEX = re.compile(
    r"(?:# Context from my IDE.*\n## My request for Codex:)?\s*"
    r"(?:\$goalward(?::goalward)?|\[\$goalward(?::goalward)?\]\([^)\n]*\))(?:\s+(.*))?",
    re.DOTALL,
)
_REF = re.compile(r"\(Goalward ref ([0-9a-f]{8})\)\s*(?:</system-reminder>\s*)?$")


def command_in(client: str, event: dict[str, object]) -> str | None:
    """The words after the command's name, if the event is the one that a typed command is taken from."""
    name = event.get("hook_event_name")
    if "agent_id" in event:
        return None
    if client == "claude":  # its model can reach UserPromptSubmit, by scheduling a prompt
        is_ours = name == "UserPromptExpansion" and event.get("command_name") == "goalward:goalward"
        return str(event.get("command_args") or "") if is_ours else None
    found = _IN_CODEX.fullmatch(str(event.get("prompt"))) if name == "UserPromptSubmit" else None
    return (found[1] or "") if found else None


def takes_one_prompt(arguments: list[str], unattended: bool = False) -> bool:
    """For Claude Code's command line."""
    prints = unattended or "-p" in arguments or "--print" in arguments
    return prints and not re.search(r"--input-format[ =]stream-json", " ".join(arguments))


def wake_up_call(words: str, ref: str) -> str:
    return f"{words} (Goalward ref {ref})"


def ref_in(prompt: str) -> str | None:
    found = _REF.search(prompt)
    return found[1] if found else None
