"""The commands that would give a new worktree the project's packages. Blocking. It runs only git."""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from goalward.workspace.git.as_user import names
from goalward.workspace.git.command import GitError
from goalward.workspace.git.repository import Repository
from goalward.workspace.packages import ENVIRONMENTS
from goalward.workspace.project_files import read_project_file

# For each folder of packages, the lock files in order of preference. None of these commands rewrites one.
_INSTALLS = {
    "node_modules": {
        "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
        "yarn.lock": "yarn install --frozen-lockfile",
        "bun.lock": "bun install --frozen-lockfile",
        "bun.lockb": "bun install --frozen-lockfile",
        "package-lock.json": "npm ci",
        "npm-shrinkwrap.json": "npm ci",
    },
    ".venv": {
        "uv.lock": "uv sync --frozen",
        "poetry.lock": "poetry install",
        "pdm.lock": "pdm sync",
        "Pipfile.lock": "pipenv sync --dev",
    },
    "vendor": {"composer.lock": "composer install"},
    "deps": {"mix.lock": "mix deps.get"},
}
_LOCK_FILES = {name for installs in _INSTALLS.values() for name in installs}
# These install into the environment that is active, which is the user's own.
_INTO_THE_ACTIVE = ("poetry.lock", "pdm.lock", "Pipfile.lock")
_TEST_EXTRAS = ("dev", "test", "tests", "testing")
_EXTRAS = re.compile(r"^\[project\.optional-dependencies\]\s*$(.*?)(?=^\[|\Z)", re.M | re.S)


class ImpliedSetup(Struct, frozen=True):
    commands: tuple[str, ...]
    lacking: tuple[str, ...]  # the folders of packages that the user has, and a new worktree has not

    @property
    def subject(self) -> str:
        """The key under which the user's answer to this offer is remembered."""
        return "\n".join(self.commands)

    @property
    def quoted(self) -> str:
        return " and ".join(f"`{command}`" for command in self.commands)

    def question(self) -> str:
        return f"A new worktree has no packages. Set it up with {self.quoted}?"


def implied_setup(workspace: Path) -> ImpliedSetup | None:
    """From the committed lock files. Packages that have no lock file are copied from the workspace."""
    repository, committed = Repository.around(workspace), set[Path]()
    if repository is None:
        return None
    with suppress(GitError):  # there is no commit yet, which is reported when the worktree is made
        listed = names(repository.top, "ls-tree", "-r", "--name-only", "HEAD")
        committed = {repository.top / path for path in listed if path.rpartition("/")[2] in _LOCK_FILES}
    commands, lacking = [], []
    for kind in _INSTALLS:
        found = list(_installs(workspace, kind, committed))
        for folder, command in found:
            way = Path(os.path.relpath(folder, workspace)).as_posix()
            commands.append(command if folder == workspace else f"cd {shlex.quote(way)} && {command}")
            lacking += [os.path.relpath(each, workspace) for each in _installed(folder, kind)]
        if kind in ("node_modules", ".venv") and not any(workspace.is_relative_to(at) for at, _ in found):
            for folder in _installed(workspace, kind) if sys.platform != "win32" else ():
                commands.append(
                    f"test -e {folder.name} || cp -a {shlex.quote(str(folder.resolve()))} {folder.name}"
                )
                lacking.append(folder.name)
    return ImpliedSetup(tuple(commands), tuple(lacking)) if commands else None


def _installs(workspace: Path, kind: str, committed: set[Path]) -> Iterator[tuple[Path, str]]:
    """The lock file at or nearest above the workspace, and those below it that the user has installed."""
    locks = [name for name in _INSTALLS[kind] if not (name in _INTO_THE_ACTIVE and _active_environments())]
    folders = {file.parent for file in committed if file.name in locks}
    nearest = [folder for folder in (workspace, *workspace.parents) if folder in folders][:1]
    below = (each for each in sorted(folders) if workspace in each.parents and _installed(each, kind))
    for folder in (*nearest, *below):
        lock = next(name for name in locks if folder / name in committed)
        yield folder, _command(folder, lock, _INSTALLS[kind][lock])


def _command(folder: Path, lock: str, usual: str) -> str:
    if lock == "yarn.lock" and "__metadata:" in read_project_file(folder / lock):  # Yarn 2 or later
        return "yarn install --immutable"
    if lock == "uv.lock" and (extras := _EXTRAS.search(read_project_file(folder / "pyproject.toml"))):
        wanted = (name for name in _TEST_EXTRAS if re.search(rf"^{name}\s*=", extras[1], re.M))
        return " --extra ".join([usual, *wanted])
    return usual


def _installed(folder: Path, kind: str) -> list[Path]:
    """The folders of installed packages, except committed ones and an active environment, which a worktree
    has anyway.
    """
    there = (folder / name for name in (ENVIRONMENTS if kind == ".venv" else (kind,)))
    return [
        each
        for each in there
        if each.is_dir()
        and each.resolve() not in _active_environments()
        and not names(folder, "ls-files", "--", each.name)
    ]


def _active_environments() -> list[Path]:
    return [
        Path(path).resolve() for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if (path := os.environ.get(name))
    ]
