"""What a check is run with in a copy: it must test the copy, name its tests, and install nothing."""

import os
import re
import shlex
from collections.abc import Iterable, Set
from pathlib import Path

from goalward.assess.redirect import HOOKS

# pip, npm and `uv run` are told to change nothing. These cannot be, and their packages are the user's.
_INSTALLER = re.compile(
    r"\b(uv (sync|add|pip (install|sync))|(poetry|pdm|pipenv|pixi|conda|mamba) (install|sync|update)"
    r"|(yarn|pnpm|bun) (install|i|add)\b|yarn *($|[;&|]|--)"
    r"|npm rebuild|(maturin|setup\.py) (develop|install))",
    re.MULTILINE,
)
_OWN_ENVIRONMENTS = frozenset({"tox", "nox", "hatch"})  # which they make anew, in the copy or beside it


def installer(commands: Iterable[str]) -> str | None:
    return next(
        (match[0].strip(" ;&|-") for command in commands if (match := _INSTALLER.search(command))), None
    )


def command_for(command: str, folder: Path, copy: Path) -> str:
    """The user's check, with the copy for the workspace, and every test reported."""
    command = re.sub(rf"(?<![\w./-]){re.escape(str(folder))}(?![\w.-])", lambda _: str(copy), command)
    return re.sub(r"\bcargo\b[^;&|\n]*?\btest\b[^;&|\n]*", _every_cargo_test, command)


def _every_cargo_test(match: re.Match[str]) -> str:
    command = re.sub(r" (-q|--quiet|--no-fail-fast)(?!\S)", "", match[0])
    return re.sub(r"^(cargo( \+\S+)? test)\b", r"\1 --no-fail-fast", command)


def environment(copy: Path, reports: Path, words: Set[str]) -> dict[str, str]:
    """`words` are those of the commands that the check reaches."""
    scratch = reports.parent
    junit = shlex.quote(f"--junitxml={reports.as_posix()}/${{GOALWARD_PID}}.xml")  # pytest expands it
    added = {
        "GOALWARD_REPORTS": str(reports),
        "PWD": str(copy),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTEST_ADDOPTS": _with("PYTEST_ADDOPTS", f"{junit} --continue-on-collection-errors"),
        "NODE_OPTIONS": _with("NODE_OPTIONS", f'--require "{(HOOKS / "report.cjs").as_posix()}"'),
        "GOFLAGS": _with("GOFLAGS", "-v"),
        "CARGO_TARGET_DIR": str(scratch / "cargo"),  # a shared one could be stale, for us or for the user
        "MAVEN_OPTS": _with("MAVEN_OPTS", "-Dmaven.install.skip=true -Dmaven.deploy.skip=true"),
        "UV_NO_SYNC": "1",
        "npm_config_dry_run": "true",
        "pnpm_config_verify_deps_before_run": "false",
        "POETRY_VIRTUALENVS_CREATE": "false",
        "HATCH_DATA_DIR": str(scratch / "hatch"),
        "WORKON_HOME": str(scratch / "pipenv"),
    }
    if words.isdisjoint(_OWN_ENVIRONMENTS) or "pip" in words:
        added["PIP_DRY_RUN"] = "1"
    return added


def _with(name: str, value: str) -> str:
    return " ".join(filter(None, [value, os.environ.get(name)]))
