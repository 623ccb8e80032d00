"""Keeping ignored files from the judge, where the agent's own calls have printed them.

It goes by the files that a call or its output names. A program that prints one unasked is not noticed.
"""

# Any word may be tried as a path, and pathlib raises on one that is too long or names no user.
# ruff: noqa: PTH111, PTH113, PTH118, PTH207

import glob
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from goalward.assess.subject import Subject
from goalward.goal.evidence import ToolCall
from goalward.workspace.paths.pattern import relative_path

WITHHELD = "(Withheld: it may hold an ignored file, a file from elsewhere or the environment.)"

_SEPARATOR = re.compile(r"[;&|\n`]|\$\(")
_WORD = re.compile(r"""[^\s'"<>()=,]+""")
_QUOTED = re.compile(r"""'([^']+)'|"([^"]+)\"""")
_PRINTS_ENVIRONMENT = re.compile(r"\s*(?:printenv\b.*|env|set|export(?: -p)?)\s*")
_MATCH = re.compile(r"(?:\./)?([^\s:][^:]{0,300}?)(?::|-\d+-)")  # a line of `grep -r`
_PROGRAM_FOLDERS = ("bin", ".bin", "Scripts")
_MOST_MATCHES = 200  # for one wildcard


def without_ignored(calls: Sequence[ToolCall], folder: Path, subject: Subject) -> tuple[ToolCall, ...]:
    """Blocks."""
    named = [set(_named_files(call, folder)) if call.output else set() for call in calls]
    quoted = {line: _quoted_file(line, folder) for call in calls for line in call.output.split("\n")}
    files = {file: relative_path(folder, file) for file in set(filter(None, quoted.values())).union(*named)}
    watched = subject.read([*filter(None, files.values())]) if files else {}
    scratch = Path(tempfile.gettempdir()).resolve()
    private = {
        file
        for file, name in files.items()
        if (name not in watched if name else not Path(file).resolve().is_relative_to(scratch))
    }

    def shown(call: ToolCall, its_files: set[str]) -> str:
        commands = _SEPARATOR.split(call.command or "")
        if its_files & private or any(map(_PRINTS_ENVIRONMENT.fullmatch, commands)):
            return WITHHELD
        lines = call.output.split("\n")
        kept = [line for line in lines if quoted[line] not in private]
        return "\n".join(kept + ["(Lines from ignored files are withheld.)"] * (len(kept) < len(lines)))

    return tuple(
        replace(call, output=shown(call, its_files)) if call.output else call
        for call, its_files in zip(calls, named, strict=True)
    )


def _named_files(call: ToolCall, folder: Path) -> Iterator[str]:
    """The files that a call names, except the programs that it runs.

    Those are often ignored, as `.venv/bin/pytest` is.
    """
    places, arguments = [str(folder)], [*call.paths]
    for command in _SEPARATOR.split(call.command or ""):
        words = _WORD.findall(command)
        quoted = ["".join(each) for each in _QUOTED.findall(command)]
        arguments += [*words[not command.lstrip().startswith("<") :], *quoted]
        if len(words) > 1 and words[0] in ("cd", "pushd"):
            places.append(os.path.join(places[-1], _expanded((quoted or words)[-1])))
    for argument in dict.fromkeys(map(_expanded, arguments)):
        for place in places:
            wild = glob.iglob(argument, root_dir=place) if argument.count("*") in (1, 2) else ()
            for file in (os.path.join(place, each) for each in (argument, *islice(wild, _MOST_MATCHES))):
                if os.path.isfile(file) and Path(file).parent.name not in _PROGRAM_FOLDERS:
                    yield file


def _expanded(word: str) -> str:
    return os.path.expanduser(os.path.expandvars(word.replace("\0", "")))


def _quoted_file(line: str, folder: Path) -> str | None:
    file = str(folder / found[1]) if (found := _MATCH.match(line)) else None
    return file if file and os.path.isfile(file) else None
