"""Judging a command line: it passes when each of its parts would."""

import contextlib
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct

from goalward.goal.records import replace
from goalward.runner.approvals.files import Editable, changes_files, is_file_command
from goalward.runner.approvals.place import Place
from goalward.runner.approvals.readers import only_reads
from goalward.runner.approvals.runners import runs_tests_of
from goalward.runner.approvals.shell import Command, NotUnderstood, parse
from goalward.runner.approvals.tools import runs_installed_tool

_MOST_PLACES = 16
_HARMLESS_VARIABLE = re.compile(
    r"(CI|NO_COLOR|FORCE_COLOR|TERM|COLUMNS|LANG|LC_[A-Z]+|TZ|NODE_ENV|RUST_BACKTRACE|RUST_LOG|CGO_ENABLED"
    r"|PYTHON(DONTWRITEBYTECODE|UNBUFFERED|HASHSEED|UTF8))=.*|(GIT_)?PAGER=(cat)?"
)
_HAS_SUBCOMMANDS = re.compile(
    r"git|gh|npm|pnpm|yarn|bun|deno|cargo|go|pip3?|uv|poetry|pdm|hatch|conda|bundle|gem|composer|make|just|mix"
    r"|mvnw?|gradlew?|dotnet|swift|ruff|docker|podman|kubectl|helm|terraform|apt|apt-get|brew|systemctl"
)
_RUNS_ITS_OPERAND = re.compile(r"python[\d.]*|py|node|ruby|perl|php|(ba|z|da|fi)?sh|npx|bunx|uvx")
_RUNS_ANYTHING = re.compile(
    r"sudo|doas|su|env|xargs|eval|exec|source|\.|command|builtin|nohup|nice|time|timeout|watch|ssh|setsid|stdbuf"
    r"|cd|pushd|export|alias|trap|pwsh|powershell|cmd"
)


class Allowances(Struct, frozen=True):
    folder: Path
    checks: Sequence[str] = ()
    allowed: Sequence[str] = ()  # command prefixes that pass, whatever arguments follow
    granted: Sequence[str] = ()  # command prefixes that pass only with arguments inside the workspace
    reads: bool = True
    editable: Editable | None = None  # without it, no file command and none of the project's tools pass


def missing_grants(line: str, allowances: Allowances) -> list[str] | None:
    """The programs or subcommands that must be granted for `line` to pass.

    Empty if it passes already, and None if no grant would make it pass.
    """
    if line.strip() in allowances.checks:
        return []
    checks = [parts for check in allowances.checks if (parts := _understood(check))]
    try:
        missing = [
            _grant(command, place)
            for command, place in _placed(parse(line), allowances.folder)
            if not _passes(command, place, allowances, checks)
        ]
    except NotUnderstood:
        return None
    return list(dict.fromkeys(missing))


def missing_allows(line: str, allowances: Allowances) -> list[str] | None:
    """The `--allow` entries that would let `line` pass, or None if none would.

    An entry lets any argument through, so a command that is risky for its arguments is given whole.
    """
    checks, entries = [parts for check in allowances.checks if (parts := _understood(check))], []
    try:
        for command, place in _placed(parse(line), allowances.folder):
            whole = " ".join([*map(_assignment, command.variables), shlex.join(command.texts)])
            try:
                if not _passes(command, place, allowances, checks):
                    entries.append(
                        whole if is_file_command(_unwrapped(command.texts)) else _grant(command, place)
                    )
            except NotUnderstood:
                entries.append(whole)
    except NotUnderstood:
        return None
    widened = replace(allowances, allowed=(*allowances.allowed, *entries))
    return list(dict.fromkeys(entries)) if missing_grants(line, widened) == [] else None


def _assignment(variable: str) -> str:
    name, _, value = variable.partition("=")
    return f"{name}={shlex.quote(value)}"


def _placed(commands: Sequence[Command], folder: Path) -> Iterator[tuple[Command, Place]]:
    """Each command but `cd`, with each folder that it may run in. A `cd` can fail, or be skipped."""
    here = {Place(folder, folder)}
    visited = set(here)
    for command, following in zip(commands, [*commands[1:], None], strict=True):
        if command.after not in ("&&", "|", "|&", "&&("):
            here = set(visited)
        if command.texts[0] != "cd":
            yield from ((command, place) for place in here)
            continue
        target = command.words[-1]
        if len(command.words) != 2 or target.pattern or target.text.startswith("-"):
            raise NotUnderstood
        if command.variables or command.inputs:
            raise NotUnderstood
        entered = {place.entered(target.text) for place in here}
        certain = "|" not in command.after and following is not None and "|" not in following.after
        here = entered if certain else here | entered
        visited |= entered
        if len(visited) > _MOST_PLACES:
            raise NotUnderstood


def _passes(command: Command, place: Place, allowances: Allowances, checks: list[list[Command]]) -> bool:
    if not place.holds(place.expanded(command.inputs)):
        raise NotUnderstood
    if _starts_with_any([*command.variables, *command.texts], allowances.allowed):
        return True
    own = [variable for parts in checks for part in parts for variable in part.variables]
    if not all(variable in own or _harmless(variable, place) for variable in command.variables):
        raise NotUnderstood
    if _starts_with_any(_unwrapped(command.texts), allowances.allowed):
        return True
    words = _unwrapped(place.expanded(command.words))
    if _starts_with_any(words, allowances.granted) and _stays_inside(words, place):
        return True
    with contextlib.suppress(NotUnderstood):
        if allowances.reads and only_reads(words, place):
            return True
    if any(_runs_check(parts, command, words, place) for parts in checks):
        return True
    written = command.words[len(command.words) - len(_unwrapped(command.texts)) :]
    if editable := allowances.editable:
        with contextlib.suppress(NotUnderstood, OSError):
            return changes_files(written, place, editable) or (
                not command.is_fed and runs_installed_tool(written, place, editable)
            )
    return False


def _runs_check(check: list[Command], command: Command, words: list[str], place: Place) -> bool:
    if command.is_fed:
        return False
    if len(check) == 1 and check[0].texts == _unwrapped(command.texts) and place.folder == place.workspace:
        return True
    for part in check:
        with contextlib.suppress(NotUnderstood):
            if runs_tests_of(_unwrapped(part.texts), words, place):
                return True
    return False


def _grant(command: Command, place: Place) -> str:
    """Raises NotUnderstood where the program's name would say nothing about what it may then do."""
    words = _unwrapped(place.expanded(command.words))
    grant = shlex.join(_beginning(words))
    if "\n" in grant or not _stays_inside(words, place):
        raise NotUnderstood
    return grant


def _beginning(words: list[str]) -> list[str]:
    name = PurePosixPath(words[0]).name if words else ""
    if not words or words[0].startswith("-") or _RUNS_ANYTHING.fullmatch(name or "."):
        raise NotUnderstood
    if not (_HAS_SUBCOMMANDS.fullmatch(name) or _RUNS_ITS_OPERAND.fullmatch(name)):
        return words[:1]
    second = words[1] if len(words) > 1 else "-"
    if second in ("-m", "run", "exec") or name in ("npx", "bunx", "uvx"):
        taken = 1 if name.endswith("x") else 2
        return words[:taken] + _beginning(words[taken:])
    if second.startswith("-"):
        raise NotUnderstood
    return words[:2]


def _stays_inside(words: Sequence[str], place: Place) -> bool:
    """Of an unknown program, any argument may be a path, also after `=` or a one-letter option."""
    paths = [
        path for word in words[1:] for path in (word, word.partition("=")[2], re.sub(r"^-\w+", "", word))
    ]
    in_git_folder = any(".git" in path.lower().split("/") for path in paths)
    return place.holds(paths) and not in_git_folder


def _unwrapped(words: list[str]) -> list[str]:
    if words[0] == "timeout" and len(words) > 2 and re.fullmatch(r"[\d.]+[smh]?", words[1]):
        return words[2:]
    return words[1:] if words[0] == "time" and len(words) > 1 else words


def _harmless(variable: str, place: Place) -> bool:
    name, _, value = variable.partition("=")
    return (
        place.holds(value.split(":"))
        if name == "PYTHONPATH"
        else bool(_HARMLESS_VARIABLE.fullmatch(variable))
    )


def _starts_with_any(words: list[str], beginnings: Sequence[str]) -> bool:
    entries = (parts[0] for beginning in beginnings if len(parts := _understood(beginning)) == 1)
    return any(words[: len(start)] == start for start in ([*each.variables, *each.texts] for each in entries))


def _understood(line: str) -> list[Command]:
    try:
        return parse(line)
    except NotUnderstood:
        return []
