"""What a model needs to know about a workspace to draft a contract. Blocking.

It gives only names: of files, tools, scripts and targets. An ignored file is neither named nor read.
"""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from goalward.goal.text import counted, listed
from goalward.workspace.git.command import GitError, git
from goalward.workspace.project_files import read_project_file, scripts, targets

_MOST_NAMES = 40
_MOST_BELOW = 12
_PYTHON_TOOL = re.compile(r"^\[(?:tool[.:])?(pytest|ruff|mypy|pyright|flake8|tox|poetry|uv)\b", re.M)
_USUAL_COMMANDS = {
    "pytest.ini": "pytest",
    "conftest.py": "pytest",
    "manage.py": "python manage.py test",
    "tsconfig.json": "npx tsc --noEmit",
    "go.mod": "go test ./...",
    "Cargo.toml": "cargo test",
    "pom.xml": "mvn test",
    "gradlew": "./gradlew test",
}


def workspace_facts(folder: Path) -> str:
    paths = _unignored_files(folder)
    if not paths:
        return "No files were found."
    top = {path for path in paths if "/" not in path}
    commands = list(_commands(folder, top)) or ["None found."]
    return "\n".join(["Layout:", *_layout(paths), "", "Ways to test:", *commands])


def _unignored_files(folder: Path) -> list[str]:
    """Lists against an empty index, where every file is untracked, so that tracked but ignored files are left
    out too.
    """
    with tempfile.TemporaryDirectory(prefix="goalward-") as scratch:
        env = {"GIT_INDEX_FILE": str(Path(scratch, "no-index"))}
        listing = ("ls-files", "-z", "--others", "--exclude-standard")
        try:
            names = git(folder, *listing, env=env)
        except GitError:  # not a repository
            git(Path(scratch), "init", "--quiet", "--bare")
            names = git(folder, f"--git-dir={scratch}", "--work-tree=.", *listing, env=env)
    return [path for path in names.decode(errors="replace").split("\0") if path]


def _layout(paths: Sequence[str]) -> Iterator[str]:
    folders: dict[str, Counter[str]] = {}
    for path in paths:
        top, slash, rest = path.partition("/")
        if slash:
            folders.setdefault(top, Counter())["".join(rest.partition("/")[:2])] += 1
    for top in sorted(folders, key=lambda top: -folders[top].total())[:_MOST_NAMES]:
        names = [name for name, _ in folders[top].most_common() if name]
        yield f"{top}/ ({counted(folders[top].total(), 'file')}): {listed(names, _MOST_BELOW)}"
    if files := [path for path in paths if "/" not in path]:
        yield f"At the top: {listed(files, _MOST_NAMES)}"


def _commands(folder: Path, top: set[str]) -> Iterator[str]:
    def read(name: str) -> str:
        return read_project_file(folder / name) if name in top else ""

    found = {
        "make targets": targets(read("Makefile")),
        "just recipes": targets(read("justfile")),
        "package.json scripts": list(scripts(read("package.json"))),
        "Python tools": _PYTHON_TOOL.findall(
            "\n".join(map(read, ("pyproject.toml", "setup.cfg", "tox.ini")))
        ),
        "Usual for this kind of project": [
            command for name, command in _USUAL_COMMANDS.items() if name in top
        ],
    }
    for kind, names in found.items():
        if names:
            yield f"{kind}: {listed(list(dict.fromkeys(names)), _MOST_NAMES)}"
