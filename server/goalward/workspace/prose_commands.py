"""Telling a command from the same words in English, as in "make tests pass". Blocking."""

import os
import re
from pathlib import Path

from goalward.workspace.project_files import MAKEFILES, read_project_file, targets

_COMMAND = re.compile(r"(?:cd (?P<place>\S+) && )?(?:\w+=\S+ )*(?P<tool>\S+) (?P<task>\S+)")
_PROJECT_FILES = {
    "go": ("go.mod", "go.work"),
    "cargo": ("Cargo.toml",),
    "swift": ("Package.swift",),
    "mix": ("mix.exs",),
    "rake": ("Rakefile", "rakefile", "Rakefile.rb"),
    "dart": ("pubspec.yaml",),
    "flutter": ("pubspec.yaml",),
}


def is_command_here(folder: Path, words: str) -> bool:
    """A tool whose name is also an English word counts only if the project has that target, or is of that
    tool's kind.
    """
    if not (match := _COMMAND.match(words)):
        return True
    folder, tool = folder / (match["place"] or ""), match["tool"]
    if tool in MAKEFILES:
        return any(match["task"] in targets(read_project_file(folder / name)) for name in MAKEFILES[tool])
    return tool not in _PROJECT_FILES or any(
        os.path.isfile(above / name)  # noqa: PTH113 (Path raises for a name that is too long)
        for above in (folder, *folder.parents)
        for name in _PROJECT_FILES[tool]
    )
