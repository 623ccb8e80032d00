"""How many tests failed, how many other errors there are, and whether a check fails as it did before."""

import hashlib
import re
from collections.abc import Sequence
from itertools import pairwise

from goalward.assess.output.counts import tests_failed
from goalward.assess.output.failure import Failure
from goalward.goal.evidence import Tally

_SUMMARY = re.compile(
    r"Found (\d{1,9}) errors?\b"  # ruff, mypy, tsc, biome
    r"|✖ \d++ problems? \((\d{1,9}) errors?"  # eslint
    r"|error: could not compile .* due to (\d{1,9}) previous errors?"
    r"|(?:=++ )?(?:\d++ [a-z ]+, )*(\d{1,9}) errors? in \d++\.\d++s"  # pytest, outside the tests
    r"|(?:\[INFO\] )?(\d{1,9}) errors?(?:$|, \d++ warnings?| generated)"  # javac, pyright, clang
    r"|(\d{1,9}) files? would be reformatted"
)
# A script's own total, such as "lint: 31 problems" or "Errors: 31".
_TROUBLE = r"(?:errors?|problems?|issues?|violations?|offen[cs]es?|failures?|failed|failing)"
_OWN_TOTAL = re.compile(
    rf"\W*+(?:[a-z]++:? ){{0,3}}(?:(\d{{1,9}}) (?:[a-z]++ )?{_TROUBLE}\b|{_TROUBLE}: ?(\d{{1,9}})$)",
    re.IGNORECASE,
)
_OWN_ERROR = re.compile(r"(?:error|fail|failed|not ok)\b", re.IGNORECASE)
_FAILING_TEST = re.compile(
    r"(?:FAILED|ERROR) (\S+\.py(?:::.+?)?)(?: - |$)"  # pytest
    r"|(?:FAIL|ERROR): (\w++ \([\w.]++\))"  # unittest
    r"|\s*+--- FAIL: (\S++)"  # Go
    r"|---- (\S++) stdout ----$"  # cargo
    r"|\s*+not ok \d++ - (.+)|\s*+✖ (.+) \([\d.]++ms\)$"  # node --test
)
_MOST_NAMES = 500
_REPEATED = re.compile(r"\[… ([\d,]{1,12}) more of that line …\]")
# What differs between two runs that fail in the same way.
_NOISE = re.compile(
    r"\b\d[\d.]*+ ?(?:[mµn]?s|secs?|seconds?)\b|\b\d{4}-\d\d-\d\d|\d\d?:\d\d:\d\d[\d.]*+|\b0x[0-9a-f]++"
    r"|\b[0-9a-f][0-9a-f-]{15,}+|(?<=\w):\d++(?::\d++)?|\(\d++,\d++\)|\b(?:line|pid|seed|duration_ms)\W{1,3}[\d.]++"
    r"|/(?:tmp|var/folders)/\S++",
    re.IGNORECASE,
)


def tally(lines: Sequence[str], failures: Sequence[Failure], *, whole: bool) -> Tally:
    """For a check that failed. Where part of the output was dropped, only totals that it states count."""
    tests = tests_failed(lines, whole=whole)
    errors = sum(_stated(found) for found in map(_SUMMARY.match, lines) if found)
    if not tests and not errors:
        totals = (_stated(found) for found in map(_OWN_TOTAL.match, reversed(lines[-5:])) if found)
        errors = next(totals, 0) or (_listed(lines, failures) if whole else 0)
    return Tally(tests, errors, _fingerprint(lines, failures), _names(lines, failures) if whole else ())


def _names(lines: Sequence[str], failures: Sequence[Failure]) -> tuple[str, ...]:
    """A digest for each failing test, or else for each error's file and message.

    Empty if there are too many.
    """
    names = [next(filter(None, found.groups())) for found in map(_FAILING_TEST.match, lines) if found]
    names = names or [failure.test for failure in failures if failure.test]
    names = names or [f"{each.places[-1].path} {each.message}" for each in failures if each.places]
    steady = (_NOISE.sub("", name).encode(errors="replace") for name in names[: _MOST_NAMES + 1])
    digests = tuple(hashlib.sha256(name).hexdigest()[:8] for name in steady)
    return digests if len(digests) <= _MOST_NAMES else ()


def _stated(found: re.Match[str]) -> int:
    return int(next(filter(None, found.groups())))


def _listed(lines: Sequence[str], failures: Sequence[Failure]) -> int:
    """Counts distinct errors, since some tools print a message twice, and two readers may find
    the same one.
    """
    places = {
        (failure.places[-1].path, failure.places[-1].line, failure.places[-1].column, failure.message)
        for failure in failures
        if failure.places
    }
    return len(places) or sum(
        _times(after) for line, after in pairwise([*lines, ""]) if _OWN_ERROR.match(line)
    )


def _times(after: str) -> int:
    repeated = _REPEATED.match(after)
    return 1 + (int(repeated[1].replace(",", "")) if repeated else 0)


def _fingerprint(lines: Sequence[str], failures: Sequence[Failure]) -> str:
    """Order is left out, because tests run in parallel and at random."""
    said = [f"{failure.test} {failure.message}" for failure in failures if failure.message] or lines
    steady = sorted(_NOISE.sub("", line).strip("=_ ") for line in said)
    return hashlib.sha256("\n".join(steady).encode(errors="replace")).hexdigest()[:16]
