"""The paths that a turn's tool calls named."""

import re
from collections.abc import Collection, Iterable
from itertools import dropwhile
from pathlib import Path

from goalward.goal.evidence import ToolCall
from goalward.workspace.paths.pattern import lexical_path, relative_path

_WORD = re.compile(r"""[^\s'"`;&|<>()=,]+""")
_SEPARATOR = re.compile(r"[;&\n]")
_QUOTED = re.compile(r"""'([^']+)'|"([^"]+)\"""")


def workspace_paths(folder: Path, given: Iterable[str]) -> frozenset[str]:
    """Those inside the folder, both as they are spelled and with links resolved."""
    readings = (read(folder, path) for path in given for read in (lexical_path, relative_path))
    return frozenset(filter(None, readings))


class Mentions:
    """The paths that calls edited, and those that commands named.

    Reads are left out, as they change nothing.
    """

    def __init__(self, folder: Path, calls: Iterable[ToolCall]) -> None:
        calls = list(calls)
        self.edited = workspace_paths(
            folder, {p for call in calls if call.kind == "edit" for p in call.paths}
        )
        self._prefix = f"{folder.as_posix()}/"
        self._commands = "\n".join(call.command for call in calls if call.command)
        quoted = map("".join, _QUOTED.findall(self._commands))
        self.commanded = frozenset(map(self._path, (*_WORD.findall(self._commands), *quoted)))

    def after(self, sources: Collection[str]) -> set[str]:
        """What a command names after one of these, as `cp` names its target."""
        found: set[str] = set()
        for command in _SEPARATOR.split(self._commands):
            words = map(self._path, _WORD.findall(command))
            found.update(dropwhile(lambda word: word.rstrip("/") not in sources, words))
        return found

    def _path(self, word: str) -> str:
        return word.removeprefix("./").removeprefix(self._prefix)
