"""Which of an agent's requests pass without a question."""

from pathlib import Path

from goalward.config.settings import AgentSettings
from goalward.goal.denials import Denial
from goalward.goal.evidence import ToolCall
from goalward.goal.state import Goal
from goalward.goal.text import cut, listed
from goalward.runner.approvals.commands import Allowances, missing_allows, missing_grants
from goalward.runner.approvals.files import Editable
from goalward.workspace.paths.boundary import Boundary, relative_path
from goalward.workspace.scope import Scope

_PROGRAMS = "programs: "
_REQUEST_CHARS = 2000


def boundary_of(goal: Goal) -> Boundary:
    return Boundary(Path(goal.folder), goal.spec.enforced, goal.consent.paths)


def boundary_denial(goal: Goal, call: ToolCall) -> str | None:
    if call.kind != "edit":
        return None
    boundary, folder = boundary_of(goal), Path(goal.folder)
    outside = [relative_path(folder, path) or path for path in call.paths if not boundary.permits(path)]
    if not outside:
        return None
    return (
        f"The edit to {listed(outside)} was denied: it is outside the goal's boundaries "
        f"({', '.join(goal.spec.enforced)}). If the goal cannot be met without it, say so."
    )


def approval_mode(goal: Goal, settings: AgentSettings) -> str:
    return goal.consent.approve or settings.approve


def passes(goal: Goal, settings: AgentSettings, call: ToolCall, scope: Scope | None = None) -> bool:
    """Whether a request passes without a question.

    `scope` is what the checkpoints watch. With it, commands that change files can pass too, but the call then
    blocks on the disk.
    """
    mode = approval_mode(goal, settings)
    if mode == "all" or _exact_key(call) in goal.consent.calls:
        return True
    if call.kind == "execute":
        return _missing_grants(goal, settings, call, scope) == []
    if mode == "ask":
        return False
    paths = [relative_path(Path(goal.folder), path) for path in call.paths]
    inside = [path for path in paths if path is not None]
    if not inside or len(inside) < len(paths):
        return False
    return call.kind == "read" or (call.kind == "edit" and not any(map(_in_git_folder, inside)))


def question(goal: Goal, settings: AgentSettings, call: ToolCall, scope: Scope | None) -> tuple[str, str]:
    """The question's text, and the key of what the answer `always` would cover."""
    text = f"The agent asks to {describe(call)}."
    if not (grants := _missing_grants(goal, settings, call, scope)):
        return text, _exact_key(call)
    names = ", ".join(f"`{grant}`" for grant in grants)
    return f"{text} Allowing it for this goal covers {names}.", _PROGRAMS + "\n".join(grants)


def denial(goal: Goal, settings: AgentSettings, call: ToolCall, scope: Scope | None) -> Denial:
    request = cut(describe(call), _REQUEST_CHARS)
    if call.kind != "execute" or not call.command or approval_mode(goal, settings) == "ask":
        return Denial(request)
    entries = missing_allows(call.command, _allowances(goal, settings, scope)) or []
    # An entry that is cut short would let more through, and one of several lines cannot be pasted.
    usable = all(len(entry) <= _REQUEST_CHARS and entry.isprintable() for entry in entries)
    return Denial(request, tuple(entries) if usable else ())


def describe(call: ToolCall) -> str:
    """A command is given whole: what is cut from a question would be allowed unseen."""
    if call.command:
        return f"run `{call.command}`"
    if call.paths and call.kind in ("read", "edit"):
        return f"{call.kind} {listed(call.paths, len(call.paths))}"
    return f"use {cut(call.title, 300)}"


def _exact_key(call: ToolCall) -> str:
    """This very command, these very files, or this tool."""
    return f"{call.kind}: {call.command or ', '.join(call.paths) or call.title}"


def _missing_grants(
    goal: Goal, settings: AgentSettings, call: ToolCall, scope: Scope | None
) -> list[str] | None:
    if call.kind != "execute" or not call.command:
        return None
    return missing_grants(call.command, _allowances(goal, settings, scope))


def _allowances(goal: Goal, settings: AgentSettings, scope: Scope | None) -> Allowances:
    keys = (key.removeprefix(_PROGRAMS) for key in goal.consent.calls if key.startswith(_PROGRAMS))
    folder, granted = Path(goal.folder), [grant for key in keys for grant in key.split("\n")]
    if approval_mode(goal, settings) == "ask":
        return Allowances(folder, granted=granted, reads=False)
    editable = Editable(boundary_of(goal), scope) if scope else None
    allowed = settings.allow + goal.consent.commands
    return Allowances(folder, goal.spec.commands, allowed, granted, editable=editable)


def _in_git_folder(path: str) -> bool:
    return ".git" in path.lower().split("/")
