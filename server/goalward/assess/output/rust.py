"""Panics, which is how Rust's tests fail. The compiler's messages are read in `compilers`."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from goalward.assess.output.failure import Failure, Place

_PANIC = re.compile(r" {0,4}thread '([^']*+)'(?: \(\d++\))? panicked at (.+):(\d{1,9}):(\d{1,9}):$")


def panics(lines: Sequence[str]) -> Iterator[Failure]:
    for row, line in enumerate(lines):
        if panic := _PANIC.match(line):
            said = list(takewhile(_is_message, map(str.strip, lines[row + 1 : row + 4])))
            place = Place(panic[2], int(panic[3]), int(panic[4]))
            yield Failure(list(range(row, row + len(said) + 1)), " ".join(said), [place], panic[1])


def _is_message(line: str) -> bool:
    return bool(line) and not line.startswith(("note: ", "stack backtrace:"))
