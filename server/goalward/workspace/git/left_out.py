"""The files of a checkout that a commit leaves out. Blocking.

Paths are relative to the checkout's top, and a folder's path ends in `/`.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from goalward.workspace.git.as_user import as_user, names
from goalward.workspace.git.checkout import changed, untracked
from goalward.workspace.git.command import GitError
from goalward.workspace.paths.caches import holds_cache, is_cache, is_cache_name

# Unlike caches, these names stand for installed or built files only where git ignores them.
_REMADE = {".cache", "Pods", "_build", "build", "coverage", "deps", "dist", "htmlcov", "obj", "vendor"}
# A clone gets these folders from the package manager whose file lies beside them.
_PACKAGES = {
    "vendor": ("go.mod", "composer.json", "Gemfile", "Cargo.toml"),
    "deps": ("mix.exs",),
    "Pods": ("Podfile",),
}


def ignored(top: Path) -> list[str]:
    rows = names(top, "status", "--porcelain", "--no-renames", "--untracked-files=all", "--ignored=matching")
    return [row[3:] for row in rows if row.startswith("!! ")]


def is_remade(top: Path, path: str) -> bool:
    """Whether an ignored path holds only what a tool would make again."""
    if is_cache(top, path) or not _REMADE.isdisjoint(PurePosixPath(path).parts[: path.count("/")]):
        return True
    if not path.endswith("/"):
        return False
    for place, folders, files in os.walk(top / path):
        if is_cache_name(Path(place).name, True) or holds_cache(Path(place).as_posix()):
            folders.clear()
        elif not all(is_cache_name(name, False) for name in files):
            return False
    return True


def is_installed(path: Path, folder: Path) -> bool:
    """Whether a fresh clone would have the file too, once its packages and submodules are installed."""
    in_submodule = any((folder / parent / ".git").is_file() for parent in path.parents[:-1])
    manifests = (
        folder / parent.parent / name for parent in path.parents for name in _PACKAGES.get(parent.name, ())
    )
    return in_submodule or is_cache(folder, path.as_posix()) or any(map(Path.is_file, manifests))


def built_files(top: Path) -> Iterator[str]:
    """The files in ignored build folders, where a user may keep files too.

    Packages and caches are skipped.
    """
    for path in ignored(top):
        if not _is_built(top, path) or any(is_cache_name(name, True) for name in PurePosixPath(path).parts):
            continue
        if not path.endswith("/"):
            yield path
        for place, folders, files in os.walk(top / path) if path.endswith("/") else ():
            if Path(place).name != "target" and holds_cache(Path(place).as_posix()):
                folders.clear()
                continue
            folders[:] = [name for name in folders if not is_cache_name(name, True)]
            inside = Path(place).relative_to(top)
            yield from ((inside / name).as_posix() for name in files if not is_cache_name(name, False))


def _is_built(top: Path, path: str) -> bool:
    folders = PurePosixPath(path).parts[: path.count("/")]
    return not _REMADE.isdisjoint(folders) or ("target" in folders and is_remade(top, path))


def nested_repositories(top: Path, base: str) -> list[str]:
    """The nested repositories whose work a commit would lose, since it holds at most a link to each.

    A submodule whose work is all pushed is safe.
    """
    found = [path for path in untracked(top) if path.endswith("/") and not is_cache(top, path)]
    links = [row.partition("\t")[2] for row in names(top, "ls-files", "--stage") if row.startswith("160000")]
    moved = set(changed(top, "--ignore-submodules=none", base)) if links else set()
    filled = (path for path in links if path in moved and any((top / path).glob("*")))
    return sorted([*found, *(f"{path}/" for path in filled if not _is_pushed_submodule(top, path))])


def _is_pushed_submodule(top: Path, path: str) -> bool:
    with suppress(GitError):  # .gitmodules does not have it
        as_user(top, "--literal-pathspecs", "submodule", "status", "--", path)
        unpushed = as_user(top / path, "rev-list", "-1", "HEAD", "--not", "--remotes", "--")
        return not (unpushed or as_user(top / path, "status", "--porcelain"))
    return False
