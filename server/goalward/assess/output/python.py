"""pytest's reports, and Python's own tracebacks, which unittest prints."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from goalward.assess.output.failure import Failure, Place

_HEADING = re.compile(r"_++ (?!_ )(?P<test>.+) _++$|=++ |-++ Captured ")
_PYTEST_FRAME = re.compile(r"(?P<path>\S.*?\.py):(?P<line>\d{1,9}):(?: |$)")
_FRAME = re.compile(r'E?\s++File "(?P<path>[^"]++)", line (?P<line>\d{1,9})')
_UNITTEST_HEADING = re.compile(r"(?:FAIL|ERROR): (\S++) \(")


def pytest_failures(lines: Sequence[str]) -> Iterator[Failure]:
    headings = [(row, match["test"]) for row, line in enumerate(lines) if (match := _HEADING.match(line))]
    for (start, test), (end, _) in pairwise([*headings, (len(lines), None)]):
        if test:
            yield _pytest_section(lines, range(start, end), test)


def _pytest_section(lines: Sequence[str], rows: range, test: str) -> Failure:
    failure = Failure([rows.start], test=test)
    explanation: list[int] = []  # the last run of `E` lines: earlier ones are an exception's causes
    last_frame: list[int] = []
    for row in rows:
        if frame := _FRAME.match(lines[row]) or _PYTEST_FRAME.match(lines[row]):
            failure.places.append(Place(frame["path"], int(frame["line"])))
            last_frame = [row]
        elif lines[row].startswith("E "):
            if explanation and explanation[-1] != row - 1:
                explanation = []
            explanation.append(row)
    if said := [row for row in explanation if lines[row][1:].strip()]:
        row = min(said, key=lambda row: len(lines[row]) - len(lines[row][1:].lstrip()))
        failure.message = lines[row][1:].strip()
        failure.rows.append(row)
    failure.rows += last_frame
    return failure


def tracebacks(lines: Sequence[str]) -> Iterator[Failure]:
    failure = None
    for row, line in enumerate(lines):
        if heading := _UNITTEST_HEADING.match(line):
            failure = Failure([row], test=heading[1])
        elif line.startswith(" ") and (frame := _FRAME.match(line)):
            failure = failure or Failure([row])
            failure.places.append(Place(frame["path"], int(frame["line"])))
        elif failure and failure.places and not line.startswith(" "):
            failure.message = line
            failure.rows.append(row)
            yield failure
            failure = None
