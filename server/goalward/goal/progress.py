"""Whether the work gets closer to the goal from turn to turn, by the checks' results and the judge's."""

import hashlib
import re
from collections.abc import Sequence

from msgspec import Struct

from goalward.goal.evidence import CheckResult, FileChange, Tally, Verdict
from goalward.goal.records import replace
from goalward.goal.text import counted

_MAX_SCORES = 50
_REAL_WORK_LINES = 20
_PROSE = re.compile(r"\.(md|markdown|txt|rst|log)$|(^|/)[A-Z_]+$")


class Score(Struct, frozen=True):
    """One turn's check results, or as turn 0, those of the start."""

    turn: int
    checks: str  # A digest of the checks that ran. Scores are comparable only if it is equal.
    fingerprint: str
    failing_checks: int = 0
    failing_tests: int = 0
    errors: int = 0
    uncounted: int = 0  # failing checks whose output gives no number
    tests_run: int = 0
    failing: str = ""  # a digest of the failures' names, if every failing check gives them
    # The rest is the judge's, if it was asked.
    unmet: int | None = None
    missing: str = ""  # a digest of the names of the unmet criteria
    closer: bool | None = None

    @property
    def failures(self) -> int:
        return self.failing_tests + self.errors + self.uncounted

    @property
    def distance(self) -> int:
        """Lower is better.

        Passing tests count, so an error that stops all tests from running is not a gain.
        """
        return self.failures - self.tests_run

    def __str__(self) -> str:
        return count_text(self.failing_tests, self.errors, self.uncounted) or "no failing check"


def count_text(tests: int, errors: int, checks: int = 0) -> str:
    """As in "2 failing tests and 1 error". Empty if nothing is counted."""
    counts = ((tests, "failing test"), (errors, "error"), (checks, "failing check"))
    return " and ".join(counted(count, noun) for count, noun in counts if count)


def failures_text(checks: Sequence[CheckResult]) -> str:
    tallies = [check.tally for check in checks if check.tally]
    return count_text(sum(tally.tests for tally in tallies), sum(tally.errors for tally in tallies))


def failure_count(checks: Sequence[CheckResult]) -> int | None:
    """Failing tests and errors. None if no check ran, or checks fail and none gives a number."""
    ran = score(0, checks)
    known = any(check.outcome != "skipped" for check in checks)
    return ran.failing_tests + ran.errors or (0 if known and not ran.failing_checks else None)


def score(turn: int, checks: Sequence[CheckResult], unmet: int | None = None) -> Score:
    ran = [check for check in checks if check.outcome != "skipped"]
    tallies = [check.tally or Tally() for check in ran if check.failed]
    is_named = bool(tallies) and all(tally.failing for tally in tallies)
    return Score(
        turn,
        digest([check.command for check in ran]),
        digest([(check.outcome, check.exit_code, _way_of_failing(check.tally)) for check in ran]),
        failing_checks=len(tallies),
        failing_tests=sum(tally.tests for tally in tallies),
        errors=sum(tally.errors for tally in tallies),
        uncounted=sum(not (tally.tests or tally.errors) for tally in tallies),
        tests_run=sum(check.tests_run or 0 for check in ran),
        failing=digest([sorted(each.failing) for each in tallies]) if is_named else "",
        unmet=unmet,
    )


def as_judged(score: Score, verdict: Verdict | None) -> Score:
    if verdict is None:
        return score
    missing = digest(sorted(verdict.unmet)) if verdict.unmet else ""
    return replace(score, unmet=len(verdict.unmet), missing=missing, closer=verdict.closer)


def with_score(scores: Sequence[Score], new: Score) -> tuple[Score, ...]:
    """Adds a score, and keeps the latest scores and the best.

    A turn that is assessed again replaces its own.
    """
    every = [*(old for old in scores if old.turn != new.turn), new]
    kept = best(every)
    return tuple(each for each in every if each is kept or each in every[-_MAX_SCORES:])


def best(scores: Sequence[Score]) -> Score | None:
    """An earlier score that beats the latest. Of equals, the last, since going back to it loses least."""
    found = min(reversed(_earlier(scores)), key=lambda each: each.distance, default=None)
    return found if found and _is_worse(scores[-1], found) else None


def setback(scores: Sequence[Score]) -> str:
    """How the latest score is worse than the one before, if it is."""
    earlier = _earlier(scores)
    if not earlier or not _is_worse(scores[-1], earlier[-1]):
        return ""
    now, before = scores[-1], earlier[-1]
    fewer = (
        f", and {now.tests_run:,} of {before.tests_run:,} tests ran"
        if now.tests_run < before.tests_run
        else ""
    )
    return f"It got worse: from {before} to {now}{fewer}."


def standstill(turns: float, scores: Sequence[Score], files: Sequence[FileChange]) -> float:
    """For how many turns the goal has come no closer, given the count before the latest score.

    Real work often shows only later, so a turn that adds much code counts half. Where neither a check nor
    the judge says what is missing, nothing is held against a turn.
    """
    now, earlier = scores[-1] if scores else None, _earlier(scores)
    if now is None or now.closer or not (now.failing_checks or now.unmet or now.closer is False):
        return 0
    added = sum(file.added - file.removed for file in files if not _PROSE.search(file.path))
    weight = 0.5 if added >= _REAL_WORK_LINES else 1
    unmet = [each.unmet for each in earlier if each.unmet]
    if now.unmet and unmet and now.unmet < min(unmet):
        return 0
    if not earlier:
        return weight
    if now.distance < min(each.distance for each in earlier):
        return 0
    if (
        now.closer is False
        or now.distance > earlier[-1].distance
        or any(_is_alike(now, each) for each in earlier)
    ):
        return turns + weight
    if now.distance < earlier[-1].distance:  # it is recovering from a setback
        return 0
    # The same tests failing in a new way may have got further, so that counts half a turn. If the output
    # names no test, all that is known is that something changed, so the count starts again.
    return turns + 0.5 if now.failing and any(each.failing == now.failing for each in earlier) else weight


def _is_alike(now: Score, before: Score) -> bool:
    same_missing = now.missing == before.missing or (
        bool(now.failing_checks) and not (now.missing and before.missing)
    )
    return now.fingerprint == before.fingerprint and same_missing


def _is_worse(now: Score, before: Score) -> bool:
    """Fewer passing tests alone do not make a score worse, because tests may have been merged."""
    broken = now.failures > before.failures or (
        now.errors > before.errors and now.tests_run < before.tests_run
    )
    return broken and now.distance > before.distance


def _earlier(scores: Sequence[Score]) -> list[Score]:
    return [each for each in scores[:-1] if each.checks == scores[-1].checks]


def _way_of_failing(tally: Tally | None) -> tuple[int, int, str] | None:
    return (tally.tests, tally.errors, tally.fingerprint) if tally else None


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:16]
