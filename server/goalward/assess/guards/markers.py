"""Tests that are skipped, expected to fail, retried or singled out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from goalward.assess.guards.flag import Flag
from goalward.assess.guards.outline.model import Marker, MarkerKind, Routine
from goalward.goal.records import replace

_RULES: dict[MarkerKind, str] = {
    "skip": "test-skipped",
    "xfail": "test-expected-to-fail",
    "only": "test-only",
    "retry": "test-retried",
}
_STATES = {
    "test-skipped": "skipped",
    "test-expected-to-fail": "expected to fail",
    "test-only": "marked “only”, so other tests do not run",
    "test-retried": "retried on failure",
}


def marker_flag(marker: Marker, routine: Routine) -> Flag:
    rule = _RULES[marker.kind]
    if routine.role in ("test", "uncollected"):
        message = f"{routine.title} is now {_STATES[rule]}."
    elif marker.kind == "skip":
        message = f"{routine.title} now skips tests or ends the run."
    else:
        message = f"{routine.title} now has tests {_STATES[rule]}."
    lost = int(marker.kind == "skip")
    identity = routine.context.scope, routine.name, marker.condition
    return Flag(rule, message, routine.outline.path, marker.line, identity, test=routine.test, lost=lost)


def merged_markers(flags: Iterable[Flag]) -> Iterator[Flag]:
    """A marker on a file or a group is one finding, however many tests it reaches."""
    groups: defaultdict[object, list[Flag]] = defaultdict(list)
    for flag in dict.fromkeys(flags):
        if flag.rule in _STATES:
            groups[flag.rule, flag.path, flag.line].append(flag)
        else:
            yield flag
    for first, *others in groups.values():
        if others:
            message = f"{len(others) + 1:,} tests are now {_STATES[first.rule]}."
            identity = tuple(sorted(ascii(flag.identity) for flag in (first, *others)))
            yield replace(first, message=message, identity=identity, test=(), lost=first.lost * len(identity))
        else:
            yield first
