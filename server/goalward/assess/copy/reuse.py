"""Putting a copy of the workspace back as it was, which is much quicker than making another."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_Stamp = tuple[int, ...]


class CleanCopy:
    """Remembers a copy in which nothing has run yet. Blocking."""

    def __init__(self, copy: Path) -> None:
        self._stamps: dict[str, _Stamp] = {}
        self._contents: dict[str, bytes] = {}
        self._root = str(copy)
        for path, stamp in self._walk():
            self._stamps[path] = stamp

    def holds(self, name: str) -> bool:
        ending = os.sep + name
        return any(path.endswith(ending) for path in self._stamps)

    def keep(self, paths: Iterable[str]) -> None:
        """Call it before these files are changed on purpose."""
        for path in paths:
            file = Path(self._root, path)
            if (stamp := self._stamps.get(str(file))) and stat.S_ISREG(stamp[0]):
                self._contents[str(file)] = file.read_bytes()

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
                for entry in listing:
                    yield entry.path, (stamp := _stamp(os.lstat(entry.path)))
                    if stat.S_ISDIR(stamp[0]) and self._stamps.get(entry.path) == stamp:
                        pending.append(entry.path)


def _stamp(found: os.stat_result) -> _Stamp:
    if stat.S_ISDIR(found.st_mode):
        return found.st_mode, found.st_ino
    return found.st_mode, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
