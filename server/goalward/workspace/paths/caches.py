"""The files that tools write for themselves.

They are never the agent's work, whatever the ignore rules say.
"""

import os
from pathlib import Path, PurePosixPath

CACHE_FOLDERS = frozenset(
    {
        ".angular",
        ".dart_tool",
        ".eggs",
        ".gradle",
        ".hypothesis",
        ".import_linter_cache",
        ".ipynb_checkpoints",
        ".mypy_cache",
        ".next",
        ".nox",
        ".nuxt",
        ".nyc_output",
        ".parcel-cache",
        ".pixi",
        ".pnpm-store",
        ".pytest_cache",
        ".pytype",
        ".ruff_cache",
        ".svelte-kit",
        ".terraform",
        ".tox",
        ".turbo",
        ".venv",
        "__pycache__",
        "__pypackages__",
        "bower_components",
        "node_modules",
    }
)
_CACHE_FILES = frozenset({".DS_Store", ".coverage", ".eslintcache", ".stylelintcache", "Thumbs.db"})
_CACHE_ENDINGS = (".pyc", ".tsbuildinfo", ".swp", ".swo")
_CACHE_NAMES = CACHE_FOLDERS | _CACHE_FILES
VERSION_CONTROL = frozenset({".git", ".hg", ".jj", ".svn"})


def is_cache(top: Path, path: str) -> bool:
    file = PurePosixPath(path)
    return is_cache_name(file.name, False) or any(
        is_cache_name(parent.name, True) or holds_cache((top / parent).as_posix())
        for parent in file.parents[:-1]
    )


def is_cache_name(name: str, is_folder: bool) -> bool:
    # A dependency folder is often a symbolic link, so those names count for any kind of entry.
    if name in CACHE_FOLDERS:
        return True
    return name.endswith(".egg-info") if is_folder else name in _CACHE_FILES or name.endswith(_CACHE_ENDINGS)


def may_hold_cache_name(names: list[str]) -> bool:
    text = "/".join(names)
    return not _CACHE_NAMES.isdisjoint(names) or any(ending in text for ending in _CACHE_ENDINGS)


def holds_cache(folder: str) -> bool:
    """Whether the folder is a virtual environment of any name, or the output of Cargo or Maven."""

    def has(*names: str) -> bool:
        return any(os.path.lexists(f"{folder}/{name}") for name in names)

    if folder.endswith("/target"):
        return has("../Cargo.toml", "../pom.xml", ".rustc_info.json")
    return has("pyvenv.cfg") and has("bin/python", "Scripts/python.exe")
