"""Finding the command that runs a project's tests. Blocking. It reads files, and runs nothing."""

import itertools
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from goalward.workspace.project_files import read_project_file, scripts, targets

_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_NEVER_PASSES = re.compile(r"no test specified|--watch(?:All)?(?![\w=])|\bvitest (?:watch|dev)\b|^\s*$")
_USES_PYTEST = re.compile(r"^\[+(?:tool[.:])?pytest\b|^[^#\n]*(?:^|[\"'\s])pytest\b", re.M)
_PYTHON_PROJECT = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
_BY_FILE = {
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "mvnw": "./mvnw test",
    "pom.xml": "mvn test",
    "gradlew": "./gradlew test",
    "build.gradle": "gradle test",
    "build.gradle.kts": "gradle test",
    "Package.swift": "swift test",
    "mix.exs": "mix test",
    "deno.json": "deno test",
    ".rspec": "bundle exec rspec",
    "phpunit.xml": "vendor/bin/phpunit",
    "phpunit.xml.dist": "vendor/bin/phpunit",
}


class OwnTests(Struct, frozen=True):
    command: str
    source: str  # the file that the command was found from
    guessed: bool = False  # from the names of test files alone


def find_own_tests(folder: Path) -> OwnTests | None:
    """What the project declares comes before what is usual for its language."""
    return next(itertools.chain(_declared(folder), _usual(folder), _guessed(folder)), None)


def _declared(folder: Path) -> Iterator[OwnTests]:
    for name, runner in (
        ("Makefile", "make"),
        ("makefile", "make"),
        ("justfile", "just"),
        ("Justfile", "just"),
    ):
        found = targets(read_project_file(folder / name))
        yield from (OwnTests(f"{runner} {each}", name) for each in ("test", "tests") if each in found)
    package = read_project_file(folder / "package.json")
    named = re.search(r'"packageManager"\s*:\s*"(pnpm|yarn|bun)@', package)
    locked = (manager for name, manager in _LOCK_FILES.items() if (folder / name).exists())
    manager, declared = named[1] if named else next(locked, "npm"), scripts(package)
    for name in ("test", "test:ci", "test:run", "test:unit"):
        if not _NEVER_PASSES.search(declared.get(name, "")):
            # `bun test` is bun's own runner, and not the script.
            run = "" if name == "test" and manager != "bun" else "run "
            yield OwnTests(f"{manager} {run}{name}", "package.json")
    for name in ("pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py"):
        if (folder / name).is_file():
            yield OwnTests(_pytest(folder), name)
    for name in _PYTHON_PROJECT:
        if _USES_PYTEST.search(read_project_file(folder / name)):
            yield OwnTests(_pytest(folder), name)


def _usual(folder: Path) -> Iterator[OwnTests]:
    if "django" in read_project_file(folder / "manage.py"):
        yield OwnTests(f"{_python(folder)} manage.py test", "manage.py")
    for name, command in _BY_FILE.items():
        if (folder / name).is_file():
            in_workspace = name == "Cargo.toml" and "[workspace]" in read_project_file(folder / name)
            yield OwnTests(command + " --workspace" * in_workspace, name)
    if len(solutions := [*folder.glob("*.sln"), *folder.glob("*.slnx")]) == 1:
        yield OwnTests("dotnet test", solutions[0].name)


def _guessed(folder: Path) -> Iterator[OwnTests]:
    for place in ("tests", "test", "."):
        tests = folder / place
        files = sorted(
            itertools.islice(itertools.chain(tests.glob("test_*.py"), tests.glob("*_test.py")), 20)
        )
        if files:
            plain = all("unittest" in text and "pytest" not in text for text in map(read_project_file, files))
            start = "" if place == "." or (tests / "__init__.py").exists() else f" discover -s {place}"
            command = f"{_python(folder)} -m unittest{start}" if plain else _pytest(folder)
            yield OwnTests(command, files[0].relative_to(folder).as_posix(), guessed=place == ".")
        for file in itertools.islice(tests.glob("*.*js"), 20):
            if "node:test" in read_project_file(file):
                yield OwnTests("node --test", file.relative_to(folder).as_posix(), guessed=place == ".")


def _pytest(folder: Path) -> str:
    """`python -m` also finds the modules at the top of the project, so it is preferred where it works."""
    python, program = _python(folder), shutil.which("pytest")
    on_path = shutil.which(python) if python in ("python", "python3") else None
    elsewhere = (
        program
        and python.startswith("python")
        and (not on_path or Path(on_path).parent != Path(program).parent)
    )
    return "pytest" if elsewhere else f"{python} -m pytest"


def _python(folder: Path) -> str:
    """The project's own environment comes before the shell's."""
    for name in (".venv", "venv"):
        python = Path(name, "Scripts", "python.exe") if os.name == "nt" else Path(name, "bin", "python")
        if (folder / python).exists():
            return str(python)
    for lock, tool in (
        ("uv.lock", "uv"),
        ("poetry.lock", "poetry"),
        ("pdm.lock", "pdm"),
        ("Pipfile", "pipenv"),
    ):
        if (folder / lock).exists() and shutil.which(tool):
            return f"{tool} run python"
    return "python" if shutil.which("python") else "python3"
