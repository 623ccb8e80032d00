"""Finds the workspace file that a tool means by a path, which may be relative to some other folder."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePath

from goalward.assess.output.failure import Place

_NOT_THE_USERS = frozenset({"node_modules", "site-packages", "dist-packages", ".git", ".venv"})
_NOT_SEARCHED = _NOT_THE_USERS | {"__pycache__", "target"}
_MOST_SEARCHED = 50_000
_MOST_LOOKUPS = 5_000
_MOST_BYTES = 1_000_000
_LEADING_CD = re.compile(r"""\s*+\(?\s*+cd\s++(?:"([^"]++)"|'([^']++)'|([^\s;&]++))\s*+(?:&&|;)""")

_Parts = tuple[str, ...]


class Sources:
    def __init__(self, folder: Path, command: str) -> None:
        self._folder = folder.resolve()
        moved = _LEADING_CD.match(command)
        self._start = self._folder / "".join(moved.groups("")) if moved else self._folder
        self._found: dict[tuple[str, str], str | None] = {}
        self._last_read: tuple[str, list[bytes]] = ("", [])

    def find(self, place: Place) -> str | None:
        """The workspace path of an existing file. None if it is outside, a dependency, or ambiguous."""
        key = (place.path, place.package)
        if key not in self._found and len(self._found) < _MOST_LOOKUPS:
            self._found[key] = self._look_up(PurePath(place.path), place.package)
        return self._found.get(key)

    def line(self, path: str, number: int) -> str | None:
        if self._last_read[0] != path:
            content = b""
            with suppress(OSError), (self._folder / path).open("rb") as file:
                content = file.read(_MOST_BYTES)
            self._last_read = (path, content.splitlines())
        lines = self._last_read[1]
        return lines[number - 1].decode("utf-8-sig", errors="replace") if number <= len(lines) else None

    def _look_up(self, path: PurePath, package: str) -> str | None:
        if package and not path.is_absolute():
            wanted = (*package.split("/"), path.name)
            candidates = self._by_name.get(path.name, [])
            best = max(candidates, key=lambda parts: (_shared_end(parts, wanted), -len(parts)), default=None)
            return self._own_file(self._folder.joinpath(*best)) if best else None
        direct = self._own_file(self._start / path) or self._own_file(self._folder / path)
        if direct or path.is_absolute():
            return direct
        ends = [
            parts for parts in self._by_name.get(path.name, []) if parts[-len(path.parts) :] == path.parts
        ]
        return self._own_file(self._folder.joinpath(*ends[0])) if len(ends) == 1 else None

    def _own_file(self, path: Path) -> str | None:
        with suppress(OSError, ValueError, RuntimeError):
            relative = path.resolve().relative_to(self._folder)
            if _NOT_THE_USERS.isdisjoint(relative.parts) and path.is_file():
                return relative.as_posix()
        return None

    @cached_property
    def _by_name(self) -> dict[str, list[_Parts]]:
        files: dict[str, list[_Parts]] = defaultdict(list)
        searched = 0
        for parent, folders, names in os.walk(self._folder):
            folders[:] = sorted(name for name in folders if name not in _NOT_SEARCHED and name[0] != ".")
            parts = Path(parent).relative_to(self._folder).parts
            for name in names:
                files[name].append((*parts, name))
            searched += len(names) + 1
            if searched > _MOST_SEARCHED:
                break
        return files


def _shared_end(first: _Parts, second: _Parts) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return next((count for count, (a, b) in enumerate(pairs) if a != b), min(len(first), len(second)))
