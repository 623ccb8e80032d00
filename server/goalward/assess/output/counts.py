"""How many tests were really executed, and how many failed. Skipped, ignored and to-do tests were not."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

_EXECUTED = re.compile(r"(?<!\d)(\d{1,9}) (?:passed|failed|xpassed|xfailed|expected fail)\b")


def _executed(match: re.Match[str]) -> int:
    return sum(map(int, _EXECUTED.findall(match[0])))


def _number(match: re.Match[str]) -> int:
    return int(match[1])


class _Count(Struct, frozen=True):
    """A tool's count is the sum over its lines, once its `sign` has been seen."""

    sign: re.Pattern[str]
    terms: tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], int]], ...]
    scattered: bool  # printed all through the output, and not once at its end


def _count(sign: str, *terms: tuple[str, Callable[[re.Match[str]], int]], scattered: bool = False) -> _Count:
    return _Count(re.compile(sign), tuple((re.compile(line), value) for line, value in terms), scattered)


_PYTEST = (
    r"(?:=++ )?(?:no tests ran|\d++ [a-z ]+(?:, \d++ [a-z ]+)*) in \d++\.\d++s(?: \([\d:]++\))?(?: =++)?$"
)
_UNITTEST = r"Ran (\d{1,9}) tests? in [\d.]++s$"
_JEST = r"Tests: .*\d total$|No tests found, exiting"
_VITEST = r" ++Tests  (?:no tests|\d.*\(\d++\))$|No test files found, exiting"
_MOCHA = r"  (\d{1,9}) passing \(\d++\w++\)$"
_CARGO = r"test result: \w++\. \d++ passed; \d++ failed;"
_NEXTEST = r" ++Summary \[ *+[\d.]++s\] [\d/]++ tests? run: .*"
_MAVEN = (
    r"(?:\[\w++\] )?Tests run: (\d{1,9}), Failures: \d++, Errors: \d++, Skipped: (\d{1,9})"
    r"(?:, Flakes: \d++)?$"
)

_RUN_COUNTS = (
    # pytest counts each failed subtest as one more failure.
    _count(_PYTEST, (_PYTEST, _executed), (r"SUBFAILED[(\[]", lambda _: -1)),
    _count(
        _UNITTEST,
        (_UNITTEST, _number),
        (r"(?:OK|FAILED|NO TESTS RAN) \(.*\bskipped=(\d{1,9})", lambda match: -_number(match)),
    ),
    _count(_JEST, (_JEST, _executed)),
    _count(_VITEST, (_VITEST, _executed)),
    _count(_MOCHA, (_MOCHA, _number), (r"  (\d{1,9}) failing$", _number)),
    _count(r"[#ℹ] duration_ms [\d.]++$", (r"[#ℹ] (?:pass|fail) (\d{1,9})$", _number)),
    # Without -v, `go test` lists only the failures, and so gives no count.
    _count(r"=== RUN ", (r"\s*+--- (?:PASS|FAIL): ", lambda _: 1), scattered=True),
    _count(_CARGO, (_CARGO, _executed), scattered=True),
    _count(_NEXTEST, (_NEXTEST, _executed)),
    _count(_MAVEN, (_MAVEN, lambda match: int(match[1]) - int(match[2])), scattered=True),
)


_FAILED = re.compile(r"(?<!\d)(\d{1,9}) failed\b")


def _failed(match: re.Match[str]) -> int:
    return sum(map(int, _FAILED.findall(match.string)))


def _failures_and_errors(match: re.Match[str]) -> int:
    return sum(map(int, re.findall(r"(?:[(,] ?)(?:[Ff]ailures|[Ee]rrors)(?:=|: )(\d{1,9})", match.string)))


_FAILURE_COUNTS = (
    _count(_PYTEST, (_PYTEST, _failed), (r"SUBFAILED[(\[]", lambda _: -1)),
    _count(_UNITTEST, (r"FAILED \(", _failures_and_errors)),
    _count(_JEST, (_JEST, _failed)),
    _count(_VITEST, (_VITEST, _failed)),
    _count(_MOCHA, (r"  (\d{1,9}) failing$", _number)),
    _count(r"[#ℹ] duration_ms [\d.]++$", (r"[#ℹ] fail (\d{1,9})$", _number)),
    _count(r"--- FAIL: ", (r"--- FAIL: ", lambda _: 1), scattered=True),
    _count(_CARGO, (_CARGO, _failed), scattered=True),
    _count(_NEXTEST, (_NEXTEST, _failed)),
    _count(_MAVEN, (_MAVEN, _failures_and_errors), scattered=True),
)


def tests_failed(lines: Sequence[str], *, whole: bool) -> int:
    return _total(_FAILURE_COUNTS, lines, whole) or 0


def tests_run(lines: Sequence[str], *, whole: bool) -> int | None:
    """The sum over every test run in the output. None if there is none, or if a cut may have hidden one."""
    return _total(_RUN_COUNTS, lines, whole)


def _total(counts: Sequence[_Count], lines: Sequence[str], whole: bool) -> int | None:
    seen = [count for count in counts if any(map(count.sign.match, lines))]
    if not seen or (not whole and any(count.scattered for count in seen)):
        return None
    return sum(max(0, _sum(count, lines)) for count in seen)


def _sum(count: _Count, lines: Sequence[str]) -> int:
    return sum(value(match) for pattern, value in count.terms for match in map(pattern.match, lines) if match)
