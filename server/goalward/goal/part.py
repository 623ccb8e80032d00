"""What a goal is given when it is one part of larger work, and which failures it may leave to the rest."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from goalward.goal.evidence import CheckResult, Tally


class Part(Struct, frozen=True):
    """The defaults are those of a goal that stands alone."""

    name: str = ""  # As in "Task T1 of PLAN.md". A goal with a name is delivered to its plan when it is done.
    key: int | None = None  # tells it from the other parts
    turns_before: int = 0  # its own turns are numbered on from here
    step: int = 0  # the step in the checkpoints' journal that its changes are measured from
    apart: str | None = None  # the plan's file, whose changes count neither as work nor against a boundary
    model: str | None = None  # overrides the goal's model, unless a fallback agent is working
    told: tuple[str, ...] = ()  # paragraphs for every prompt
    told_first: tuple[str, ...] = ()  # more paragraphs, only for the first prompt of a conversation
    done_before: tuple[str, ...] = ()  # the other parts, in brief, for the judge
    guarded: tuple[str, ...] = ()  # checks that are not run, and must not be weakened either
    shared: tuple[str, ...] = ()  # checks that may go on failing as they did at its start
    # results already known for its starting tree, which the baseline reuses
    known: tuple[CheckResult, ...] = ()


def adds_no_failure(now: CheckResult, baseline: Sequence[CheckResult]) -> bool:
    """Whether a check that fails did so at the start too, and in every way that it does now."""
    before = _at_the_start(now, baseline)
    if before is None or not (before.failed and now.failed) or "timed_out" in (before.outcome, now.outcome):
        return False
    if "not_started" in (before.outcome, now.outcome):
        return before.outcome == "not_started"
    was, is_now = before.tally or Tally(), now.tally or Tally()
    if now.tests_run and not before.tests_run:  # no test ran, so none that passed can have been broken
        return is_now.errors <= was.errors
    if (before.tests_run and not now.tests_run) or bool(_count(was)) != bool(_count(is_now)):
        return False
    if not _count(was):
        return now.exit_code == before.exit_code
    is_new = bool(was.failing) and bool(Counter(is_now.failing) - Counter(was.failing))
    return is_now.tests <= was.tests and is_now.errors <= was.errors and not is_new


def has_improved(now: CheckResult, baseline: Sequence[CheckResult]) -> bool:
    """Whether a check has fewer failures than at the start. Call it only if `adds_no_failure` holds."""
    before = _at_the_start(now, baseline)
    return before is not None and _count(now.tally or Tally()) < _count(before.tally or Tally())


def _at_the_start(check: CheckResult, baseline: Sequence[CheckResult]) -> CheckResult | None:
    return next((each for each in baseline if each.command == check.command), None)


def _count(tally: Tally) -> int:
    return tally.tests + tally.errors
