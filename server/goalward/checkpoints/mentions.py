"""The paths that a turn's tool calls named."""

import re
from collections.abc import Iterable
from pathlib import Path

from goalward.goal.evidence import ToolCall
from goalward.workspace.paths.pattern import lexical_path, relative_path

_WORD = re.compile(r"""[^\s'"`;&|<>()=,]+""")
_QUOTED = re.compile(r"""'([^']+)'|"([^"]+)\"""")


def workspace_paths(folder: Path, given: Iterable[str]) -> frozenset[str]:
    """Those inside the folder, both as they are spelled and with links resolved."""
    readings = (read(folder, path) for path in given for read in (lexical_path, relative_path))
    return frozenset(filter(None, readings))


class Mentions:
    """Reading a file does not make it the agent's."""

    def __init__(self, folder: Path, calls: Iterable[ToolCall]) -> None:
        calls = list(calls)
        self.edited = workspace_paths(
            folder, {p for call in calls if call.kind == "edit" for p in call.paths}
        )
        commands = "\n".join(call.command for call in calls if call.command)
        words = {*_WORD.findall(commands), *map("".join, _QUOTED.findall(commands))}
        self._words = {word.removeprefix("./").removeprefix(f"{folder.as_posix()}/") for word in words}

    def __contains__(self, path: str) -> bool:
        return path in self.edited or path in self._words
