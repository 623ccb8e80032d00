"""The project's own test, lint and format tools, where running one installs nothing."""

import re
from collections.abc import Sequence
from pathlib import Path

from goalward.goal.records import replace
from goalward.runner.approvals.files import Editable, direct_path, require_plain_patterns
from goalward.runner.approvals.place import Place
from goalward.runner.approvals.runners import PROJECT_PROGRAMS, Call, call_of, harmless_arguments
from goalward.runner.approvals.shell import Word, parse
from goalward.workspace.packages import ENVIRONMENTS, uv_has_nothing_to_install
from goalward.workspace.project_files import read_project_file, scripts

_MOST_NESTED_SCRIPTS = 4
_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_PYTHON_TOOLS = ("pytest", "mypy", "flake8", "pylint", "ruff", "black", "isort")
_PYTHON_FILES = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
# These come with the language, so the project needs only to be written in it.
_BUILT_IN = {
    "node --test": ("package.json",),
    "unittest": _PYTHON_FILES,
    "manage.py test": ("manage.py",),
    "gofmt": ("go.mod",),
    "cargo fmt": ("Cargo.toml",),
}
# These launchers only run what is installed. The lock file says whether the project has the tool.
_LOCKS = {"poetry": "poetry.lock", "pdm": "pdm.lock", "pipenv": "Pipfile.lock", "bundle": "Gemfile.lock"}
_FROM_NODE_MODULES = ("npx", "bunx", *_MANAGERS)
_WILDCARD = re.compile(r"[^/]*[*?\[{(].*", re.DOTALL)


def runs_installed_tool(words: Sequence[Word], place: Place, editable: Editable, depth: int = 0) -> bool:
    """Whether this runs an installed tool of the project, harmlessly. May raise NotUnderstood or OSError."""
    texts = [word.text for word in words]
    if script := _package_script(texts, place):
        home, lines, given = script
        commands = [each for line in lines for each in parse(line)]
        commands[-1].words += words[len(words) - given :]
        return depth < _MOST_NESTED_SCRIPTS and all(
            not (each.variables or each.is_fed)
            and runs_installed_tool(each.words, replace(place, folder=home), editable, depth + 1)
            for each in commands
        )
    # `yarn X` means `yarn exec X`, unless a script is named X
    if texts[0] in ("yarn", "pnpm") and texts[1:2] != ["exec"]:
        if not _scripts(place).keys().isdisjoint(texts[1:2]):
            return False
        words = [words[0], Word("exec"), *words[1:]]
    call = call_of(place.expanded(words))
    if call is None or call.builds or not _is_installed(call, place):
        return False
    arguments = harmless_arguments(call, place)
    if not (suffixes := call.rewrites(arguments)):
        return True
    require_plain_patterns(words)
    if any(".." in operand and _WILDCARD.search(operand) for operand in arguments.operands):
        return False
    # A tool expands a quoted pattern by itself, anywhere below the names that come before the wildcard.
    named = [_WILDCARD.sub("", operand) or "." for operand in arguments.operands]
    whole = [str(place.workspace)] if call.runner == "cargo fmt" else []
    return all(editable.may_rewrite(direct_path(place, path), suffixes) for path in [*named, *whole] or ["."])


def _package_script(words: list[str], place: Place) -> tuple[Path, list[str], int] | None:
    """Where a script of package.json runs, its lines, and how many of the last words are passed on to it."""
    manager, *rest = words
    if manager not in _MANAGERS or not (home := _nearest(place, "package.json")):
        return None
    if rest[:1] == ["run"]:
        rest = rest[1:]
    elif rest[:1] not in (["test"], ["lint"], ["format"], ["typecheck"]) or manager == "bun":
        return None
    declared = _scripts(place)
    if not rest or rest[0] not in declared:
        return None
    name, *given = rest
    if given[:1] == ["--"]:
        given = given[1:]
    elif any(word.startswith("-") for word in given):  # the manager may take it for one of its own
        return None
    if given and f"post{name}" in declared:
        return None
    lines = [declared[each] for each in (f"pre{name}", name, f"post{name}") if each in declared]
    return home, lines, len(given)


def _scripts(place: Place) -> dict[str, str]:
    home = _nearest(place, "package.json")
    return scripts(read_project_file(home / "package.json")) if home else {}


def _is_installed(call: Call, place: Place) -> bool:
    tool, (launcher, *flags) = call.runner.split()[0], call.launcher.split() or [""]
    if "/" in call.program:
        return not launcher and bool(PROJECT_PROGRAMS.fullmatch(call.program)) and _is_known(call, place)
    if launcher in _FROM_NODE_MODULES:
        return call.program == tool and _in_node_modules(tool, place)
    if launcher in _LOCKS:
        home = _nearest(place, _LOCKS[launcher])
        if home is None or tool not in (*_PYTHON_TOOLS, "rspec", "rubocop"):
            return home is not None and _is_built_in(call, place)
        return _in_environment(tool, place) or _names(tool, home / _LOCKS[launcher])
    if launcher == "uv":
        home = _nearest(place, ".venv")
        synced = home is not None and ("--no-sync" in flags or uv_has_nothing_to_install(home))
        return synced and (_is_built_in(call, place) or _in_environment(tool, place))
    return not launcher and _is_known(call, place)


def _is_known(call: Call, place: Place) -> bool:
    """Whether the project has or declares a tool that is called without a launcher."""
    tool = call.runner.split()[0]
    if tool in _MANAGERS:
        return False
    if tool in _PYTHON_TOOLS:
        declared = (_names(tool, home / name) for home in _upwards(place) for name in _PYTHON_FILES)
        return _in_environment(tool, place) or any(declared)
    return _is_built_in(call, place) or _in_node_modules(tool, place)


def _is_built_in(call: Call, place: Place) -> bool:
    return any(_nearest(place, name) for name in _BUILT_IN.get(call.runner, ()))


def _in_node_modules(tool: str, place: Place) -> bool:
    return tool not in _MANAGERS and bool(_nearest(place, f"node_modules/.bin/{tool}"))


def _in_environment(tool: str, place: Place) -> bool:
    programs = (f"{name}/{each}" for name in ENVIRONMENTS for each in (f"bin/{tool}", f"Scripts/{tool}.exe"))
    return tool in _PYTHON_TOOLS and any(_nearest(place, program) for program in programs)


def _names(tool: str, file: Path) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(tool)}\b", read_project_file(file)))


def _nearest(place: Place, name: str) -> Path | None:
    return next((folder for folder in _upwards(place) if (folder / name).exists()), None)


def _upwards(place: Place) -> list[Path]:
    return [each for each in (place.folder, *place.folder.parents) if each.is_relative_to(place.workspace)]
