"""Adding to an exported tree what its checks need and no snapshot holds: packages and other ignored files."""

import os
import shutil
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from reflink_copy import reflink_or_copy

from goalward.assess.copy import ObstructedError
from goalward.workspace.paths.caches import VERSION_CONTROL, holds_cache

_DEPENDENCIES = frozenset({"node_modules", "bower_components", "__pypackages__", ".pixi", ".venv"})
_PROGRAMS = frozenset({"bin", "Scripts", ".bin"})
# These would be stale in a copy, or written to by a run.
_LEFT_OUT = VERSION_CONTROL | (
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".gradle"}
    | {".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".turbo", ".next", ".parcel-cache"}
)
_MEGABYTE = 1024 * 1024
_TOO_MANY_PACKAGES = "the installed packages are too large to copy (over 2 GB or 200,000 files)"

# The workspace's own files, installed packages, or the rest of the repository around the workspace.
_Region = Literal["workspace", "packages", "around"]


@dataclass
class _Room:
    size: int
    files: int

    def takes(self, size: int) -> bool:
        fits = self.files > 0 and size <= self.size
        if fits:
            self.size, self.files = self.size - size, self.files - 1
        return fits


@dataclass
class Filling:
    """Fills `copy` from `top`, the repository's top. Blocking.

    With `linking`, packages, large files and the folders around the workspace are links to the real ones,
    which is safe only for a run that cannot write through them. Otherwise the only link out of the copy is to
    an environment's interpreter.

    `takes` says which of the workspace's unexported files come along. `takes_around`, if given, says the same
    of the files around the workspace.
    """

    copy: Path
    top: Path
    workspace: Path
    linking: bool
    takes: Callable[[Path], bool]
    takes_around: Callable[[Path], bool] | None = None
    led_to: set[Path] = field(default_factory=set)  # places outside `top` that links lead to
    has_links: bool = False

    def fill(self) -> None:
        """Ignored files are taken up to a limit, the shallowest first. Raises ObstructedError."""
        self._room = _Room(256 * _MEGABYTE, 20_000)
        self._package_room = _Room(2048 * _MEGABYTE, 200_000)
        inside = self.workspace.relative_to(self.top)
        self._folder(self.workspace, self.copy / inside, "workspace")
        for parent in inside.parents:
            self._folder(self.top / parent, self.copy / parent, "around")
        # Node also looks for packages above the repository.
        above = (parent / "node_modules" for parent in self.top.parents)
        if packages := next(filter(Path.is_dir, above), None):
            self.led_to.add(packages.resolve())
            (self.copy.parent / "node_modules").mkdir(exist_ok=True)
            self._folder(packages, self.copy.parent / "node_modules", "packages")

    def _folder(self, real: Path, copy: Path, region: _Region) -> None:
        self._pending = deque([(real, copy, region)])
        while self._pending:
            real, copy, region = self._pending.popleft()
            present = {entry.name: entry for entry in _entries(copy)}
            for entry in _entries(real):
                exported = present.get(entry.name)
                if exported and entry.is_file(follow_symlinks=False):
                    _copy_times(entry, exported)
                elif region == "workspace" if exported else not _is_left_out(entry, region):
                    with suppress(OSError):  # unreadable, or gone since it was listed
                        self._entry(real / entry.name, copy / entry.name, region, exported is not None)

    def _entry(self, real: Path, copy: Path, region: _Region, exported: bool) -> None:
        is_environment = region != "packages" and _is_environment(real)
        if is_environment and (copy.is_symlink() or not exported):
            copy.unlink(missing_ok=True)
            self.led_to.add(real.resolve())
            self._enter(real.resolve(), copy, "packages")
        elif exported and not copy.is_symlink():
            if copy.is_dir() and not real.is_symlink():
                self._enter(real, copy, region)
        elif real.is_symlink():
            if exported or self._takes(real, region):
                self._link(real, copy, region)
        elif exported:
            return
        elif real.is_dir():
            self._subfolder(real, copy, region)
        elif real.is_file() and self._takes(real, region):
            self._file(real, copy, region)

    def _sieve(self, region: _Region) -> Callable[[Path], bool] | None:
        return {"workspace": self.takes, "around": self.takes_around}.get(region)

    def _takes(self, real: Path, region: _Region) -> bool:
        return (sieve := self._sieve(region)) is None or sieve(real)

    def _subfolder(self, real: Path, copy: Path, region: _Region) -> None:
        is_whole = self._sieve(region) is None
        if self.linking and is_whole and not _groups_packages(real.name):
            self._lead_out(real, copy)
        elif region == "packages" or self._room.files > 0:
            # Python would import an empty folder as a package, so make a folder only if something goes into
            # it.
            if is_whole or (not _entries(real) and self._takes(real, region)):
                copy.mkdir(parents=True)
            self._pending.append((real, copy, region))

    def _enter(self, real: Path, copy: Path, region: _Region) -> None:
        copy.mkdir(parents=True, exist_ok=True)
        self._pending.append((real, copy, region))

    def _file(self, real: Path, copy: Path, region: _Region) -> None:
        size = real.stat().st_size
        if self.linking and size > _MEGABYTE:
            self._lead_out(real, copy)
        elif (self._package_room if region == "packages" else self._room).takes(size):
            copy.parent.mkdir(parents=True, exist_ok=True)
            reflink_or_copy(real, copy)
            if region == "packages" and real.parent.name in _PROGRAMS and size < _MEGABYTE:
                self._point_at_copy(copy)
            shutil.copystat(real, copy)
        elif region == "packages":
            raise ObstructedError(_TOO_MANY_PACKAGES)

    def _point_at_copy(self, program: Path) -> None:
        """Rewrites a script that names its environment by its full path, so that it names the copy's."""
        text, top = program.read_bytes(), os.fsencode(self.top) + os.sep.encode()
        if top in text and b"\0" not in text:
            program.write_bytes(text.replace(top, os.fsencode(self.copy) + os.sep.encode()))

    def _link(self, link: Path, copy: Path, region: _Region) -> None:
        """A link into the repository, such as a package of an npm workspace, must lead into the copy."""
        leads_to = Path(os.path.normpath(link.parent.resolve() / link.readlink()))
        if copy.is_symlink() and copy.readlink() != link.readlink():
            return  # the exported tree has another link here
        copy.unlink(missing_ok=True)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not leads_to.is_relative_to(self.top):
            leads_to = Path(os.path.realpath(leads_to))
        if leads_to.is_relative_to(self.top):
            copy.symlink_to(self.copy / leads_to.relative_to(self.top), target_is_directory=link.is_dir())
            return
        self.led_to.add(leads_to)
        if self.linking or (region == "packages" and link.parent.name in _PROGRAMS):
            self._lead_out(leads_to, copy)
        elif leads_to.is_file():
            self._file(leads_to, copy, region)
        elif (
            leads_to.is_dir() and not self.top.is_relative_to(leads_to) and not link.is_relative_to(leads_to)
        ):
            self._enter(leads_to, copy, "packages" if region == "packages" else "around")

    def _lead_out(self, real: Path, copy: Path) -> None:
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.symlink_to(real, target_is_directory=real.is_dir())
        self.has_links = self.linking


def _copy_times(real: os.DirEntry[str], exported: os.DirEntry[str]) -> None:
    """Keeps the real file's times. `make` would rebuild, and perhaps install, if a file looked newer."""
    if not exported.is_symlink():
        with suppress(OSError):
            os.utime(exported, ns=(real.stat().st_atime_ns, real.stat().st_mtime_ns))


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return list(listing)
    except OSError:
        return []


def _is_left_out(entry: os.DirEntry[str], region: _Region) -> bool:
    if entry.name == "__pycache__" and region == "packages":
        return False  # compiling every package again would slow each run
    return entry.name in _LEFT_OUT or (entry.name == "target" and holds_cache(Path(entry).as_posix()))


def _groups_packages(name: str) -> bool:
    return name[0] == "@" or name in _PROGRAMS


def _is_environment(folder: Path) -> bool:
    return folder.is_dir() and (folder.name in _DEPENDENCIES or (folder / "pyvenv.cfg").is_file())
