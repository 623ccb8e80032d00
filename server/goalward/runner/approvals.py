"""Which of an agent's requests pass without a question."""

import re
from pathlib import Path

from goalward.config.settings import AgentSettings
from goalward.goal.evidence import ToolCall
from goalward.goal.state import Goal
from goalward.goal.text import cut, listed
from goalward.runner.checkpoints import boundary_of
from goalward.workspace.paths.boundary import relative_path

NOBODY_TO_ASK = (
    "Nobody is here to answer permission requests, so those that need a question will be denied. "
    "Use --allow COMMAND or --approve all to let them through."
)

# Anything that lets a command line chain, redirect or substitute, in POSIX shells and on Windows.
_COMPOUND = re.compile(r"[;&|<>`$(){}\n\r]")


def boundary_denial(goal: Goal, call: ToolCall) -> str | None:
    if call.kind != "edit":
        return None
    boundary, folder = boundary_of(goal), Path(goal.folder)
    outside = [relative_path(folder, path) or path for path in call.paths if not boundary.permits(path)]
    if not outside:
        return None
    return (
        f"The edit to {listed(outside)} was denied: it is outside the goal's boundaries "
        f"({', '.join(goal.spec.paths)}). If the goal cannot be met without it, say so."
    )


def approval_mode(goal: Goal, settings: AgentSettings) -> str:
    return goal.consent.approve or settings.approve


def passes(goal: Goal, settings: AgentSettings, call: ToolCall) -> bool:
    mode = approval_mode(goal, settings)
    if mode == "all" or consent_key(call) in goal.consent.calls:
        return True
    if mode == "ask":
        return False
    if call.kind == "execute":
        return _allowed_command(call.command or "", goal.spec.checks, settings.allow + goal.consent.commands)
    paths = [relative_path(Path(goal.folder), path) for path in call.paths]
    inside = [path for path in paths if path is not None]
    if not inside or len(inside) < len(paths):
        return False
    return call.kind == "read" or (call.kind == "edit" and not any(map(_in_git_folder, inside)))


def consent_key(call: ToolCall) -> str:
    """What "allow for this goal" covers: this very command, these very files, or this tool."""
    return f"{call.kind}: {call.command or ', '.join(call.paths) or call.title}"


def describe(call: ToolCall) -> str:
    if call.command:
        return f"run `{cut(call.command, 2000)}`"
    if call.paths and call.kind in ("read", "edit"):
        return f"{call.kind} {listed(call.paths)}"
    return f"use {cut(call.title, 300)}"


def _allowed_command(command: str, checks: tuple[str, ...], allowed: tuple[str, ...]) -> bool:
    if command.strip() in checks:
        return True
    words = command.split()
    prefixes = (entry.split() for entry in allowed)
    return not _COMPOUND.search(command) and any(
        prefix and words[: len(prefix)] == prefix for prefix in prefixes
    )


def _in_git_folder(path: str) -> bool:
    return ".git" in path.lower().split("/")
