"""Stack traces from jest, vitest, mocha and Node, and eslint's default format."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from goalward.assess.output.failure import Failure, Place

# jest, vitest, Node's two reporters, mocha.
_HEADING = re.compile(r"\s*+(?:● | ?FAIL  |✖ |not ok \d++ - |\d++\) )(?P<test>.+?)(?: \([\d.]++ms\))?$")
_CONSOLE = re.compile(r"\s*+(?:● Console$|console\.\w++$|std(?:out|err) \| )")
_POSITION = re.compile(r":(\d{1,9}):(\d{1,9})(\)?)(?: \{)?$")
_ERROR = re.compile(r"\s*+(?:\w*Error(?: \[\w++\])?: |error: (?!test failed))")
_TAP_FIELD = re.compile(r"\s*+(?:---|(?:duration_ms|type|location|failureType): )")
_COMPARED = re.compile(r"\s*+(?:Expected|Received)[\w ]*+: ")
_ESLINT = re.compile(r"\s++(\d{1,9}):(\d{1,9})\s++(error|warning)\s++(.+)")


def stack_traces(lines: Sequence[str]) -> Iterator[Failure]:
    failure = None
    logging = False  # a test's own logging comes with stack frames too
    for row, line in enumerate(lines):
        heading = _HEADING.match(line)
        console = _CONSOLE.match(line)
        if heading or console or (not logging and _ERROR.match(line) and (not failure or failure.places)):
            if failure and failure.places:
                yield failure
            logging = bool(console)
            failure = None if console else Failure([row], test=heading["test"] if heading else "")
        if failure and not heading:
            if place := _frame(line):
                if not failure.places:
                    failure.rows.append(row)
                failure.places.append(place)
            elif not failure.places:
                _explain(failure, row, line)
    if failure and failure.places:
        yield failure


def _explain(failure: Failure, row: int, line: str) -> None:
    text = line.strip()
    if not text or _TAP_FIELD.match(line):
        return
    if not failure.message or (_ERROR.match(line) and not _ERROR.match(failure.message)):
        if text.startswith("error: "):
            text = text.removeprefix("error: ").removeprefix("|-").strip("\"'")
        failure.message = text
        failure.rows[1:] = [row]
    elif len(failure.rows) < 5 and (failure.message.endswith(":") or _COMPARED.match(line)):
        failure.message += f" {text}"
        failure.rows.append(row)


def _frame(line: str) -> Place | None:
    if not line.startswith(" ") or not (position := _POSITION.search(line)):
        return None
    path = line[: position.start()].strip()
    if position[3]:
        path = path.partition(" (")[2]
    elif path.startswith("❯ "):
        path = path.rpartition(" ")[2]
    else:
        path = path.removeprefix("at ").removeprefix("async ")
    if path.startswith("file://"):
        path = unquote(re.sub(r"^file://(?:/(?=[A-Za-z]:))?", "", path))
    return Place(path, int(position[1]), int(position[2]), "utf16")


def eslint_messages(lines: Sequence[str]) -> Iterator[Failure]:
    file_row = 0
    for row, line in enumerate(lines):
        if message := _ESLINT.match(line):
            place = Place(lines[file_row], int(message[1]), int(message[2]), "utf16")
            yield Failure([file_row, row], message[4], [place], warning=message[3] == "warning")
        elif line[:1].strip():
            file_row = row
