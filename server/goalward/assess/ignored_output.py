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
from itertools import islice
from pathlib import Path

from goalward.assess.subject import Subject
from goalward.goal.evidence import ToolCall
from goalward.goal.records import replace
from goalward.workspace.paths.pattern import relative_path

WITHHELD = "(Withheld: it may hold an ignored file, a file from elsewhere or the environment.)"

_SEPARATOR = re.compile(r"[;&|\n`]|\$\(")
_WORD = re.compile(r"""[^\s'"<>()=,]+""")
_QUOTED = re.compile(r"""'([^']+)'|"([^"]+)\"""")
_PRINTS_ENVIRONMENT = re.compile(r"\s*(?:printenv\b.*|env|set|export(?: -p)?)\s*")
_MATCH = re.compile(r"(?:\./)?([^\s:][^:]{0,300}?)(?::|-\d+-)")  # a line of `grep -r`
_SEARCHES_UNNAMED = re.compile(  # it leaves out the names by which its lines could be told apart
    r"\s*[ef]?grep(?=.* (?:-[a-zA-Z]*[rR]|--recursive))(?=.* (?:-[a-zA-Z]*h|--no-filename))"
)
_PROGRAM_FOLDERS = ("bin", ".bin", "Scripts")
_MOST_MATCHES = 200  # for one wildcard


def without_ignored(calls: Sequence[ToolCall], folder: Path, subject: Subject) -> tuple[ToolCall, ...]:
    """Blocks."""
    named = [set(_named_files(call, folder)) if call.output else set() for call in calls]
    quoted = [_quoted_files(call, folder) for call in calls]
    sources = (files for lines in quoted for files in lines.values())
    files = {file: relative_path(folder, file) for file in set[str]().union(*named, *sources)}
    watched = subject.read([*filter(None, files.values())]) if files else {}
    scratch = Path(tempfile.gettempdir()).resolve()
    private = {
        file
        for file, name in files.items()
        if (name not in watched if name else not Path(file).resolve().is_relative_to(scratch))
    }

    def shown(call: ToolCall, its_files: set[str], its_lines: dict[str, set[str]]) -> str:
        commands = _SEPARATOR.split(call.command or "")
        if its_files & private or any(map(_PRINTS_ENVIRONMENT.fullmatch, commands)):
            return WITHHELD
        if any(map(_SEARCHES_UNNAMED.match, commands)):
            return WITHHELD
        lines = call.output.split("\n")
        kept = [line for line in lines if private.isdisjoint(its_lines[line])]
        return "\n".join(kept + ["(Lines from ignored files are withheld.)"] * (len(kept) < len(lines)))

    return tuple(
        replace(call, output=shown(call, its_files, its_lines)) if call.output else call
        for call, its_files, its_lines in zip(calls, named, quoted, strict=True)
    )


def _named_files(call: ToolCall, folder: Path) -> Iterator[str]:
    """The files that a call names, except the programs that it runs.

    Those are often ignored, as `.venv/bin/pytest` is.
    """
    places, arguments = _places(call, folder), [*call.paths]
    for command in _SEPARATOR.split(call.command or ""):
        words = _WORD.findall(command)
        quoted = ["".join(each) for each in _QUOTED.findall(command)]
        arguments += [*words[not command.lstrip().startswith("<") :], *quoted]
    for argument in dict.fromkeys(map(_expanded, arguments)):
        for place in places:
            wild = glob.iglob(argument, root_dir=place) if argument.count("*") in (1, 2) else ()
            for file in (os.path.join(place, each) for each in (argument, *islice(wild, _MOST_MATCHES))):
                is_program = Path(file).parent.name in _PROGRAM_FOLDERS and os.access(file, os.X_OK)
                if os.path.isfile(file) and not is_program:
                    yield file


def _places(call: ToolCall, folder: Path) -> list[str]:
    """The folders that its commands may have run in."""
    places = [str(folder)]
    for command in _SEPARATOR.split(call.command or ""):
        words = _WORD.findall(command)
        if len(words) > 1 and words[0] in ("cd", "pushd"):
            quoted = ["".join(each) for each in _QUOTED.findall(command)]
            places.append(os.path.join(places[-1], _expanded((quoted or words)[-1])))
    return places


def _expanded(word: str) -> str:
    return os.path.expanduser(os.path.expandvars(word.replace("\0", "")))


def _quoted_files(call: ToolCall, folder: Path) -> dict[str, set[str]]:
    """For each line of its output, the files that it may be quoted from."""
    places = _places(call, folder)

    def sources(line: str) -> set[str]:
        found = _MATCH.match(line)
        return set(filter(os.path.isfile, (os.path.join(place, found[1]) for place in places if found)))

    return {line: sources(line) for line in call.output.split("\n")}
