"""A copy of the workspace in which a check can run without writing to the user's folder."""

import os
import shutil
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from goalward.assess.copy import Overlay
from goalward.workspace.links import LinkTarget
from goalward.workspace.paths.caches import VERSION_CONTROL, holds_cache

_DEPENDENCIES = frozenset({"node_modules", "bower_components", "__pypackages__", ".pixi", ".venv"})
_PROGRAMS = frozenset({"bin", "Scripts", ".bin"})
# Stale in a copy, or written to by a run.
_LEFT_OUT = VERSION_CONTROL | (
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".gradle"}
    | {".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".turbo", ".next", ".parcel-cache"}
)
_MOST_BYTES = 256 * 1024 * 1024
_MOST_FILES = 20_000


def complete(copy: Path, folder: Path) -> None:
    """Adds to an exported tree the ignored files that its checks may need.

    Installed packages are linked one by one, so that a tool's new files land in the copy. The rest is copied,
    the shallowest first, up to a limit.
    """
    pending: deque[tuple[Path, bool]] = deque([(Path(), False)])  # and whether it holds installed packages
    room, files = _MOST_BYTES, _MOST_FILES
    while pending:
        parent, installed = pending.popleft()
        present = {entry.name: entry for entry in _entries(copy / parent)}
        for entry in _entries(folder / parent):
            exported = present.get(entry.name)
            if exported and entry.is_file(follow_symlinks=False):
                _copy_times(entry, exported)
                continue
            path = parent / entry.name
            real, target = folder / path, copy / path
            if not exported and (entry.name in _LEFT_OUT or _is_build_output(real)):
                continue
            with suppress(OSError):  # unreadable, or gone since it was listed
                if _is_environment(real) and not installed and (target.is_symlink() or not exported):
                    target.unlink(missing_ok=True)
                    target.mkdir()
                    pending.append((path, True))
                elif entry.is_symlink():
                    _relink(real, target, folder, copy)
                elif entry.is_dir() and installed and not _groups_packages(entry.name):
                    target.symlink_to(real, target_is_directory=True)
                elif entry.is_dir() and (exported or installed or files > 0):
                    target.mkdir(exist_ok=True)
                    pending.append((path, installed))
                elif exported:
                    continue
                elif installed and entry.stat().st_size > 1024 * 1024:
                    target.symlink_to(real)
                elif entry.is_file() and (installed or (files > 0 and entry.stat().st_size <= room)):
                    room, files = room - entry.stat().st_size, files - 1
                    shutil.copy2(real, target)


def link_packages_above(copy: Path, folder: Path) -> None:
    """Node also looks above a package of a monorepo. The nearest of a name wins, as it does there."""
    for packages in (parent / "node_modules" for parent in folder.parents):
        for package in _packages(packages):
            target = copy.parent / "node_modules" / package.relative_to(packages)
            if package.name in _LEFT_OUT or os.path.lexists(target):
                continue
            with suppress(OSError):
                target.parent.mkdir(parents=True, exist_ok=True)
                if package.is_symlink():
                    _relink(package, target, folder, copy)
                else:
                    target.symlink_to(package, target_is_directory=package.is_dir())


def lay_over(copy: Path, overlay: Overlay) -> None:
    for path, content in sorted(overlay.items(), key=lambda entry: entry[1] is not None):
        file = copy / path
        if file.parent.resolve() != file.parent:
            continue  # a link may lead out of the copy
        if isinstance(content, LinkTarget):
            _lay_link(file, os.fsdecode(content), copy)
            continue
        if file.is_symlink():
            file.unlink()
        if content is None:
            file.unlink(missing_ok=True)
            with suppress(OSError):
                os.removedirs(file.parent)  # Python would import an empty folder
            continue
        is_new = not file.exists()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        if is_new and content.startswith(b"#!"):
            file.chmod(0o755)


def _lay_link(file: Path, target: str, copy: Path) -> None:
    """One that leaves the copy would be broken, or lead to the user's files. What is there now stays."""
    if (leads_to := (file.parent / target).resolve()).is_relative_to(copy):
        file.unlink(missing_ok=True)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.symlink_to(target, target_is_directory=leads_to.is_dir())


def _copy_times(real: os.DirEntry[str], exported: os.DirEntry[str]) -> None:
    """To make, a newer file is a reason to build again, and perhaps to install."""
    if not exported.is_symlink():
        with suppress(OSError):
            os.utime(exported, ns=(real.stat().st_atime_ns, real.stat().st_mtime_ns))


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return list(listing)
    except OSError:
        return []


def _packages(node_modules: Path) -> Iterator[Path]:
    for entry in _entries(node_modules):
        yield from map(Path, _entries(Path(entry)) if _groups_packages(entry.name) else [entry])


def _groups_packages(name: str) -> bool:
    return name[0] == "@" or name in _PROGRAMS


def _is_environment(folder: Path) -> bool:
    return folder.is_dir() and (folder.name in _DEPENDENCIES or (folder / "pyvenv.cfg").is_file())


def _is_build_output(folder: Path) -> bool:
    return folder.name == "target" and holds_cache(folder.as_posix())


def _relink(link: Path, target: Path, folder: Path, copy: Path) -> None:
    """A link into the workspace, such as a package of an npm workspace, must lead into the copy."""
    leads_to = Path(os.path.normpath(link.parent.resolve() / link.readlink()))
    if leads_to.is_relative_to(folder):
        leads_to = copy / leads_to.relative_to(folder)
    target.unlink(missing_ok=True)
    target.symlink_to(leads_to, target_is_directory=link.is_dir())
