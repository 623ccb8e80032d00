"""Turning a copy into one tree after another, which is much quicker than making a copy for each."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from goalward.assess.copy import Overlay
from goalward.workspace.links import LinkTarget

_Stamp = tuple[int, ...]


class CleanCopy:
    """Remembers a copy in which nothing has run yet. Blocking."""

    def __init__(self, copy: Path) -> None:
        self._stamps: dict[str, _Stamp] = {}
        self._contents: dict[str, bytes] = {}
        self._laid: set[Path] = set()
        self._root = str(copy)
        for path, stamp in self._walk():
            self._stamps[path] = stamp

    def holds(self, name: str) -> bool:
        ending = os.sep + name
        return any(path.endswith(ending) for path in self._stamps)

    def files_in(self, folder: Path) -> Iterator[str]:
        """The files in that folder, except those in `node_modules`."""
        prefix = f"{folder}{os.sep}"
        inside = (path.removeprefix(prefix) for path in self._stamps if path.startswith(prefix))
        return (path.replace(os.sep, "/") for path in inside if "node_modules" not in path)

    def lay(self, folder: Path, overlay: Overlay) -> None:
        """Writes another tree over `folder`, which must be a clean part of the copy."""
        for file in (folder / path for path in overlay):
            if (stamp := self._stamps.get(str(file))) and stat.S_ISREG(stamp[0]):
                self._contents[str(file)] = file.read_bytes()
            self._laid.add(file)
        write_over(folder, overlay)
        # Cargo's build is kept between runs and goes by times, so touch every file that has ever been laid.
        for file in self._laid:
            with suppress(OSError):
                if file.resolve() == file:
                    os.utime(file)

    def restore(self) -> bool:
        """False if a check has changed more than can be put back."""
        with suppress(OSError):
            now = dict(self._walk())
            changed = sorted(path for path, stamp in self._stamps.items() if now.get(path) != stamp)
            folders = {path for path in changed if stat.S_ISDIR(self._stamps[path][0]) and path not in now}
            if not all(path in folders or path in self._contents for path in changed):
                return False
            for path in now.keys() - self._stamps.keys():
                (shutil.rmtree if stat.S_ISDIR(now[path][0]) else os.unlink)(path)
            for path in changed:
                self._put_back(Path(path), self._stamps[path][0])
            return True
        return False

    def _put_back(self, path: Path, mode: int) -> None:
        if stat.S_ISDIR(mode):
            path.mkdir()
        else:
            path.unlink(missing_ok=True)  # it may be a link by now
            path.write_bytes(self._contents[str(path)])
        path.chmod(stat.S_IMODE(mode))
        self._stamps[str(path)] = _stamp(path.lstat())

    def _walk(self) -> Iterator[tuple[str, _Stamp]]:
        """Enters only the folders that it knows, so nothing that a check has made can lead it outside."""
        yield self._root, _stamp(os.lstat(self._root))
        pending = [self._root]
        while pending:
            with os.scandir(pending.pop()) as listing:
                # Even `git status` writes in .git, and nothing there tells one tree from another.
                for entry in (entry for entry in listing if entry.name != ".git"):
                    yield entry.path, (stamp := _stamp(os.lstat(entry.path)))
                    if stat.S_ISDIR(stamp[0]) and self._stamps.get(entry.path) == stamp:
                        pending.append(entry.path)


def _stamp(found: os.stat_result) -> _Stamp:
    if stat.S_ISDIR(found.st_mode):
        return found.st_mode, found.st_ino
    return found.st_mode, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def write_over(folder: Path, overlay: Overlay) -> None:
    for path, content in sorted(overlay.items(), key=lambda entry: entry[1] is not None):
        if (file := folder / path).parent.resolve() == file.parent:  # a link may lead out of the folder
            _write(file, content, folder)


def _write(file: Path, content: bytes | None, copy: Path) -> None:
    if isinstance(content, LinkTarget):
        # A link out of the copy would be broken or lead to the user's files, so it is not made.
        if (leads_to := (file.parent / os.fsdecode(content)).resolve()).is_relative_to(copy):
            file.unlink(missing_ok=True)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.symlink_to(os.fsdecode(content), target_is_directory=leads_to.is_dir())
        return
    if file.is_dir() and not file.is_symlink():
        return  # a folder has taken the file's place, and this tree keeps it
    if file.is_symlink() or content is None:
        file.unlink(missing_ok=True)
    if content is None:
        with suppress(OSError):
            os.removedirs(file.parent)  # remove empty parents, which Python would import as packages
        return
    is_new = not file.exists()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    if is_new and content.startswith(b"#!"):
        file.chmod(0o755)
