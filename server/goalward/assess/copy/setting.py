"""What a check is run with in a copy: it must test the copy, name its tests, and install nothing."""

import os
import re
import subprocess
from collections.abc import Iterable, Set
from contextlib import suppress
from pathlib import Path

from goalward.assess.redirect import HOOKS

# pip, npm and `uv run` can be told to change nothing. These cannot, and may reach packages outside the copy.
_INSTALLER = re.compile(
    r"\b(uv (sync|add|pip (install|sync))|(poetry|pdm|pipenv|pixi|conda|mamba) (install|sync|update)"
    r"|(yarn|pnpm|bun) (install|i|add)\b|yarn *($|[;&|]|--)"
    r"|npm rebuild|(maturin|setup\.py) (develop|install))",
    re.MULTILINE,
)
# these make their own environments, in the copy or beside it
_OWN_ENVIRONMENTS = frozenset({"tox", "nox", "hatch"})
# These are set if a git hook started Goalward, and would point git at the user's repository.
LOCATING_GIT = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


def installer(commands: Iterable[str]) -> str | None:
    return next(
        (match[0].strip(" ;&|-") for command in commands if (match := _INSTALLER.search(command))), None
    )


def command_for(command: str, top: Path, copy: Path) -> str:
    """The user's check, pointed at the copy and changed so that every test is reported."""
    command = re.sub(r"\bnextest run\b(?![^;&|\n]*fail)", r"\g<0> --no-fail-fast", command)
    return re.sub(r"\bcargo\b[^;&|\n]*?\btest\b[^;&|\n]*", _every_cargo_test, moved(command, top, copy))


def moved(text: str, top: Path, copy: Path) -> str:
    return re.sub(rf"(?<![\w./-]){re.escape(str(top))}(?![\w.-])", lambda _: str(copy), text)


def _every_cargo_test(match: re.Match[str]) -> str:
    command = re.sub(r" (-q|--quiet|--no-fail-fast)(?!\S)", "", match[0])
    return re.sub(r"^(cargo( \+\S+)? test)\b", r"\1 --no-fail-fast", command)


def relocated(top: Path, copy: Path, scratch: Path) -> dict[str, str]:
    """What any program in the copy needs, so that it works there and not in the user's folder."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("GOALWARD_")}
    return {
        # PATH and VIRTUAL_ENV may name the project's environment, and a build may be told where to write.
        **{name: moved(value, top, copy) for name, value in own.items() if str(top) in value},
        "TMPDIR": str(scratch / "tmp"),
        "PYTHONDONTWRITEBYTECODE": "1",
        "CARGO_TARGET_DIR": str(scratch / "cargo"),  # a shared one could be stale, for us or for the user
        "UV_NO_SYNC": "1",
    }


def environment(top: Path, copy: Path, reports: Path, words: Set[str]) -> dict[str, str | None]:
    """`words` are those of the commands that the check reaches. Blocking."""
    scratch = reports.parent
    added: dict[str, str | None] = {
        **relocated(top, copy, scratch),
        **dict.fromkeys(LOCATING_GIT),
        "GOALWARD_REPORTS": str(reports),
        "PYTEST_ADDOPTS": _with("PYTEST_ADDOPTS", "-rfEp --continue-on-collection-errors"),
        "NODE_OPTIONS": _with("NODE_OPTIONS", f'--require "{(HOOKS / "report.cjs").as_posix()}"'),
        "GOFLAGS": f"{_go_flags(copy) if 'go' in words else os.getenv('GOFLAGS', '')} -v -count=1".strip(),
        "MAVEN_OPTS": _with("MAVEN_OPTS", "-Dmaven.install.skip=true -Dmaven.deploy.skip=true"),
        "npm_config_dry_run": "true",
        "pnpm_config_verify_deps_before_run": "false",
        "POETRY_VIRTUALENVS_CREATE": "false",
        "HATCH_DATA_DIR": str(scratch / "hatch"),
        "WORKON_HOME": str(scratch / "pipenv"),
    }
    if words.isdisjoint(_OWN_ENVIRONMENTS) or "pip" in words:
        added["PIP_DRY_RUN"] = "1"
    return added


def _go_flags(folder: Path) -> str:
    """Setting GOFLAGS hides the flags that `go env -w` has stored, so ask Go for them first."""
    with suppress(OSError):
        return subprocess.run(
            ["go", "env", "GOFLAGS"], cwd=folder, capture_output=True, text=True
        ).stdout.strip()
    return os.getenv("GOFLAGS", "")


def _with(name: str, value: str) -> str:
    return " ".join(filter(None, [value, os.environ.get(name)]))
