"""Which paths the agent may change."""

import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import FileChange
from goalward.workspace.paths.caches import CACHE_FOLDERS, VERSION_CONTROL
from goalward.workspace.paths.names import shown
from goalward.workspace.paths.pattern import (
    PathPattern,
    alternatives,
    leads_outside,
    read_pattern,
    relative_path,
)

__all__ = ["Boundary", "check_boundary", "matching_files", "relative_path"]

_MOST_VISITED = 20_000


class Boundary:
    """An exclusion always wins, and exclusions alone leave the rest of the workspace open.

    With no patterns nothing is enforced. `allowed` are exact paths that the user let through.
    """

    def __init__(self, folder: Path, patterns: Sequence[str], allowed: Collection[str] = ()) -> None:
        self._folder = folder
        self._enforced = bool(patterns)
        self._allowed = frozenset(allowed)
        included = [text for text in patterns if not text.startswith("!")] or ["."]
        self._included = [pattern for text in included for pattern in read_pattern(folder, text)]
        self._excluded = exclusions(folder, patterns)

    def permits(self, path: str) -> bool:
        """For a path as an agent gives it: absolute, or relative to the workspace."""
        return not self._enforced or self._covers(relative_path(self._folder, path))

    def violations(self, files: Iterable[FileChange]) -> tuple[str, ...]:
        if not self._enforced:
            return ()
        paths = (file.path for file in files if file.path not in self._allowed)
        return tuple(path for path in paths if not self._covers(path) or self._is_way_out(path))

    def _covers(self, path: str | None) -> bool:
        if path is None:
            return False
        if shown(path) in self._allowed:
            return True
        included = any(pattern.covers(path) for pattern in self._included)
        return included and not any(pattern.covers(path) for pattern in self._excluded)

    def _is_way_out(self, path: str) -> bool:
        """No diff shows a write through a link that leaves the workspace, so the link itself counts."""
        if not os.path.islink(self._folder / path):  # noqa: PTH114 (Path.is_symlink raises on long names)
            return False
        moves_boundary = any(pattern.passes_through(path) for pattern in self._included)
        return moves_boundary or not self.permits(path)


def exclusions(folder: Path, patterns: Sequence[str]) -> list[PathPattern]:
    return [pattern for text in patterns if text.startswith("!") for pattern in read_pattern(folder, text)]


def check_boundary(folder: Path, patterns: Sequence[str]) -> None:
    for text in patterns:
        if leads_outside(folder, text):
            raise GoalwardError(
                f"The boundary {text} leads outside the workspace {shown(str(folder))}. "
                "Name paths inside it, relative to it, or open a folder that holds both."
            )


def matching_files(folder: Path, pattern: str, most: int) -> tuple[list[str], bool]:
    """Up to `most` files, and whether there are more. A search that gives up says that there are."""
    patterns = read_pattern(folder, pattern)
    stems = dict.fromkeys(each.stem for each in patterns if relative_path(folder, each.stem) == each.stem)
    deep = any("**" in text for text in alternatives(pattern))
    visits = (path for stem in stems for path in _files_below(folder, stem, patterns, deep))
    found: dict[str, None] = {}
    for path in islice(visits, _MOST_VISITED):
        if path and any(each.covers(path) for each in patterns):
            found[shown(path)] = None
            if len(found) > most:
                return sorted(found)[:most], True
    return sorted(found), next(visits, None) is not None


def _files_below(folder: Path, stem: str, patterns: list[PathPattern], deep: bool) -> Iterator[str]:
    """Yields an empty name for each folder, so that the caller can count all the work."""
    depth = max(pattern.text.count("/") for pattern in patterns)
    queue = deque([stem])
    while queue:
        parent = queue.popleft()
        try:
            with os.scandir(folder / parent) as listing:
                entries = sorted(islice(listing, _MOST_VISITED + 1), key=lambda entry: entry.name)
        except NotADirectoryError:
            yield parent if os.path.lexists(folder / parent) else ""
            continue
        except OSError:
            continue
        for entry in entries:
            path = f"{parent}/{entry.name}" if parent else entry.name
            if entry.name in VERSION_CONTROL or entry.name in CACHE_FOLDERS:
                continue
            if not entry.is_dir(follow_symlinks=False):
                yield path
            elif deep or path.count("/") < depth or any(pattern.covers(path) for pattern in patterns):
                queue.append(path)
                yield ""
