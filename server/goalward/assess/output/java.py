"""Java stack traces, which Maven's test runner prints. Compiler messages are read in `compilers`."""

import re
from collections.abc import Iterator, Sequence

from goalward.assess.output.failure import Failure, Place

_FRAME = re.compile(r"\s++at (?P<method>[^\s(]++)\((?:(?P<file>[\w$]++\.\w++):(?P<line>\d{1,9})|[\w .]++)\)")


def stack_traces(lines: Sequence[str]) -> Iterator[Failure]:
    failure = None
    for row, line in enumerate(lines):
        if frame := _FRAME.match(line):
            failure = failure or Failure([max(row - 1, 0), row], lines[row - 1] if row else "")
            if frame["file"]:
                package = frame["method"].rpartition("/")[2].split(".")[:-2]
                failure.places.append(Place("/".join([*package, frame["file"]]), int(frame["line"])))
        elif failure:
            if failure.places:
                yield failure
            failure = None
    if failure and failure.places:
        yield failure
