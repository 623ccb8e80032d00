"""Turns failures into problems on the workspace's own lines."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from goalward.assess.output.failure import Failure, Place
from goalward.assess.output.sources import Sources
from goalward.goal.evidence import Problem
from goalward.goal.text import one_line

MOST_PROBLEMS = 100

_LONGEST_MESSAGE = 300


def problems(failures: Sequence[Failure], folder: Path, command: str) -> tuple[Problem, ...]:
    return tuple(islice(_distinct(failures, Sources(folder, command)), MOST_PROBLEMS))


def _distinct(failures: Sequence[Failure], sources: Sources) -> Iterator[Problem]:
    explained: set[tuple[str, int]] = set()
    seen: set[Problem] = set()
    for failure in sorted(failures, key=lambda failure: failure.generic):
        found = [(path, place) for place in failure.places if place.line and (path := sources.find(place))]
        if failure.generic:
            found = [(path, place) for path, place in found if (path, place.line) not in explained]
        else:
            explained.update((path, place.line) for path, place in found)
        said = ": ".join(filter(None, (failure.test, failure.message)))
        message = one_line(said, _LONGEST_MESSAGE) or "The check failed here."
        # Report both ends of a stack trace: the test, and where the workspace's code went wrong.
        for path, place in found[:1] + found[-1:]:
            problem = Problem(path, place.line, _column(place, sources.line(path, place.line)), message)
            if problem not in seen:
                seen.add(problem)
                yield problem


def _column(place: Place, line: str | None) -> int | None:
    """In characters. None, which marks the whole line, where the tool's unit matters and is not known."""
    if not place.column or line is None or place.unit == "characters":
        return place.column or None
    before = place.column - 1
    if line[:before].isascii() and (place.unit != "unknown" or "\t" not in line[:before]):
        return place.column
    if place.unit == "bytes":
        return len(line.encode()[:before].decode(errors="ignore")) + 1
    if place.unit == "utf16":
        return len(line.encode("utf-16-le")[: 2 * before].decode("utf-16-le", errors="ignore")) + 1
    return None
