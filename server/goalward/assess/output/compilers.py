"""The three shapes in which compilers, type checkers and linters name a line."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from goalward.assess.output.failure import Failure, Place, Unit

_ARROW = re.compile(r"\s*+--> (.+):(\d{1,9}):(\d{1,9})$")
_TSC = re.compile(r"(\S.*?)\((\d{1,9}),(\d{1,9})\): (error TS.*)")
_MAVEN = re.compile(r"\[(?:ERROR|(WARNING))\] (\S.*?):\[(\d{1,9}),(\d{1,9})\] (.*)")
_GCC = re.compile(
    r"(?:vet: )?(?P<path>(?:[A-Za-z]:)?[^\s:][^:]*+):(?P<line>\d{1,9})(?::(?P<column>\d{1,9}))?"
    r"(?::| - )\s*+(?P<message>.+)"
)
# Tells a file's name from the start of a timestamp.
_FILE_NAME = re.compile(r"(?:\.[A-Za-z][A-Za-z0-9+]{0,9}|file)$")
_MAKE_FOLDER = re.compile(r"g?make(?:\[\d++\])?: (?:Entering directory [`'](.+)'|Leaving directory)")
_ASIDE = re.compile(r"(?:note|help): |in \S++$")
_WARNING = re.compile(r"\w*[Ww]arning\b")
_RUFF_CODE = re.compile(r"[A-Z]++\d++ ")
_UTF16_SOURCE = re.compile(r"\.[cm]?[jt]sx?$")


def arrow_messages(lines: Sequence[str]) -> Iterator[Failure]:
    """A message, and under it `--> path:line:column`: rustc and ruff."""
    for row, line in enumerate(lines):
        if row and (arrow := _ARROW.match(line)) and not _ASIDE.match(message := lines[row - 1]):
            place = Place(arrow[1], int(arrow[2]), int(arrow[3]), "characters")
            yield Failure([row - 1, row], message, [place], warning=bool(_WARNING.match(message)))


def bracket_messages(lines: Sequence[str]) -> Iterator[Failure]:
    """tsc's `path(line,column)` and Maven's `path:[line,column]`."""
    for row, line in enumerate(lines):
        if "): error TS" in line and (tsc := _TSC.match(line)):
            yield Failure([row], tsc[4], [Place(tsc[1], int(tsc[2]), int(tsc[3]), "utf16")])
        elif maven := _MAVEN.match(line):
            place = Place(maven[2], int(maven[3]), int(maven[4]))
            yield Failure([row], maven[5], [place], warning=bool(maven[1]))


def gcc_messages(lines: Sequence[str]) -> Iterator[Failure]:
    """`path:line[:column]: message`: gcc, javac, mypy, go, `grep -n` and many more."""
    folders = [""]  # the folders that make has entered
    for row, line in enumerate(lines):
        if ":" not in line:
            continue
        if moved := _MAKE_FOLDER.match(line):
            if moved[1]:
                folders.append(moved[1])
            elif len(folders) > 1:
                folders.pop()
        elif (found := _GCC.match(line)) and _FILE_NAME.search(found["path"]):
            path, message = found["path"], found["message"]
            if not _ASIDE.match(message):
                column = int(found["column"]) if found["column"] else None
                place = Place(
                    posixpath.join(folders[-1], path), int(found["line"]), column, _unit(path, message)
                )
                yield Failure([row], message, [place], warning=bool(_WARNING.match(message)), generic=True)


def _unit(path: str, message: str) -> Unit:
    if path.endswith(".go"):
        return "bytes"
    if _UTF16_SOURCE.search(path):
        return "utf16"
    return "characters" if _RUFF_CODE.match(message) else "unknown"
