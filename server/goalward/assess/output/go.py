"""`go test`. The compiler and `go vet` print in gcc's style."""

import re
from collections.abc import Iterator, Sequence

from goalward.assess.output.failure import Failure, Place

_TEST = re.compile(r"\s*+(?:=== (?:RUN|CONT|NAME)|--- (?P<result>FAIL|PASS|SKIP):)\s++(?P<test>\S++)")
_LOG = re.compile(r"\s++(?P<path>[^\s:]+\.go):(?P<line>\d{1,9}):(?P<message>.*)")
_PACKAGE_END = re.compile(r"(?:FAIL|ok  )\t(\S++)")
_FRAME = re.compile(r"\t(?P<path>\S.*\.go):(?P<line>\d{1,9})(?: \+0x\w++)?$")


def test_logs(lines: Sequence[str]) -> Iterator[Failure]:
    """What failed tests logged. A log line names only a file; its package is printed afterwards."""
    test = ""
    logs: list[tuple[str, int, re.Match[str]]] = []
    failed: dict[str, int] = {}
    for row, line in enumerate(lines):
        if named := _TEST.match(line):
            test = named["test"]
            if named["result"] == "FAIL":
                failed[test] = row
        elif test and (log := _LOG.match(line)):
            logs.append((test, row, log))
        elif test and (end := _PACKAGE_END.match(line)):
            for name, log_row, log in logs:
                if name in failed:
                    place = Place(log["path"], int(log["line"]), package=end[1])
                    yield Failure([failed[name], log_row], log["message"].strip(), [place], name)
            test, logs, failed = "", [], {}


def panics(lines: Sequence[str]) -> Iterator[Failure]:
    failure = None
    for row, line in enumerate(lines):
        if line.startswith("panic: "):
            failure = Failure([row], line.partition(" [recovered")[0])
        elif failure and (frame := _FRAME.match(line)):
            failure.places.append(Place(frame["path"], int(frame["line"])))
        elif failure and line.startswith(("FAIL", "exit status")):
            yield failure
            failure = None
    if failure:
        yield failure
