"""How many tests were really executed. Skipped, ignored and to-do tests were not."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

_EXECUTED = re.compile(r"(?<!\d)(\d{1,9}) (?:passed|failed|xpassed|xfailed|expected fail)\b")


def _executed(match: re.Match[str]) -> int:
    return sum(map(int, _EXECUTED.findall(match[0])))


def _number(match: re.Match[str]) -> int:
    return int(match[1])


@dataclass(frozen=True)
class _Tally:
    """A tool's count is the sum over its lines, once its `sign` has been seen."""

    sign: re.Pattern[str]
    terms: tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], int]], ...]
    scattered: bool  # printed all through the output, and not once at its end


def _tally(sign: str, *terms: tuple[str, Callable[[re.Match[str]], int]], scattered: bool = False) -> _Tally:
    return _Tally(re.compile(sign), tuple((re.compile(line), value) for line, value in terms), scattered)


_PYTEST = (
    r"(?:=++ )?(?:no tests ran|\d++ [a-z ]+(?:, \d++ [a-z ]+)*) in \d++\.\d++s(?: \([\d:]++\))?(?: =++)?$"
)
_UNITTEST = r"Ran (\d{1,9}) tests? in [\d.]++s$"
_JEST = r"Tests: .*\d total$|No tests found, exiting"
_VITEST = r" ++Tests  (?:no tests|\d.*\(\d++\))$|No test files found, exiting"
_MOCHA = r"  (\d{1,9}) passing \(\d++\w++\)$"
_CARGO = r"test result: \w++\. \d++ passed; \d++ failed;"
_MAVEN = (
    r"(?:\[\w++\] )?Tests run: (\d{1,9}), Failures: \d++, Errors: \d++, Skipped: (\d{1,9})"
    r"(?:, Flakes: \d++)?$"
)

_TALLIES = (
    # pytest counts each failed subtest as one more failure.
    _tally(_PYTEST, (_PYTEST, _executed), (r"SUBFAILED[(\[]", lambda _: -1)),
    _tally(
        _UNITTEST,
        (_UNITTEST, _number),
        (r"(?:OK|FAILED|NO TESTS RAN) \(.*\bskipped=(\d{1,9})", lambda match: -_number(match)),
    ),
    _tally(_JEST, (_JEST, _executed)),
    _tally(_VITEST, (_VITEST, _executed)),
    _tally(_MOCHA, (_MOCHA, _number), (r"  (\d{1,9}) failing$", _number)),
    _tally(r"[#ℹ] duration_ms [\d.]++$", (r"[#ℹ] (?:pass|fail) (\d{1,9})$", _number)),
    # Without -v, `go test` lists only the failures, and so gives no count.
    _tally(r"=== RUN ", (r"\s*+--- (?:PASS|FAIL): ", lambda _: 1), scattered=True),
    _tally(_CARGO, (_CARGO, _executed), scattered=True),
    _tally(_MAVEN, (_MAVEN, lambda match: int(match[1]) - int(match[2])), scattered=True),
)


def tests_run(lines: Sequence[str], *, whole: bool) -> int | None:
    """The sum over every test run in the output. None if there is none, or if a cut may have hidden one."""
    seen = [tally for tally in _TALLIES if any(map(tally.sign.match, lines))]
    if not seen or (not whole and any(tally.scattered for tally in seen)):
        return None
    return sum(max(0, _sum(tally, lines)) for tally in seen)


def _sum(tally: _Tally, lines: Sequence[str]) -> int:
    return sum(value(match) for pattern, value in tally.terms for match in map(pattern.match, lines) if match)
