"""Comparing a turn with the best tree: it becomes the best, or it is a setback."""

from collections.abc import Sequence
from typing import Any

from goalward.goal import progress
from goalward.goal.assessment import describe_failure, open_findings
from goalward.goal.evidence import MEASURE_CHANGED, Attempt, CheckResult
from goalward.goal.measure.climb import Climb, Mark, Point, Setback
from goalward.goal.measure.figures import Figure, gain
from goalward.goal.measure.target import parse_target
from goalward.goal.measured import best_of
from goalward.goal.records import replace
from goalward.goal.rules.edits import without_warnings
from goalward.goal.state import Assessment, Blocked, Goal, Paused, Turn, Work

MAX_POINTS = 50


def with_climb(goal: Goal, **changes: Any) -> Goal:
    return replace(goal, climb=replace(goal.climb, **changes))


def after_work(goal: Goal, work: Work, attempt: Attempt) -> Goal:
    """Called at the end of any attempt. A turn that the user asked for is never undone."""
    if not goal.spec.measure or (work.asks_claim and work.origin != "user"):
        return goal
    owed = goal.climb.unassessed or (attempt.outcome == "ended" and not work.wrap_up)
    if work.origin == "user":
        return with_climb(taken_over(goal), unassessed=owed)
    return with_climb(goal, setback=None, loose=goal.climb.aside is None, unassessed=owed)


def taken_over(goal: Goal) -> Goal:
    """Forgets the best tree, because the user has chosen the tree that the work goes on from."""
    climb = goal.climb
    kept = Climb(climb.command, climb.start, points=climb.points, gained=climb.gained)
    return without_warnings(replace(goal, climb=kept), "set_aside")


def has_ended_short(goal: Goal) -> bool:
    """Whether the goal stopped at a limit, a stall, a block or `stop`.

    After a pause or a fault, the work goes on from where it is instead.
    """
    status = goal.status
    if isinstance(status, Paused):
        at_a_limit = status.cause in ("turns", "tokens", "time", "cost", "stalled")
        return at_a_limit or (goal.climb.stopped and status.cause != "branch")
    return isinstance(status, Blocked)


def after_checks(goal: Goal, assessment: Assessment) -> Goal:
    best = _to_go_back_to(goal, assessment)
    if best and (check := broken(assessment.checks, best.checks)):
        return with_climb(goal, setback=Setback(f"The {describe_failure(check)}.", None, best.step))
    return goal


def after_measure(goal: Goal, assessment: Assessment, step: int) -> Goal:
    assert assessment.measurement
    now, best = assessment.measurement.now, best_of(goal)
    change = gain_of(goal, now, best.figure) if best else 0
    goal = with_point(goal, now)
    if change < 0 and (back := _to_go_back_to(goal, assessment)):
        is_the_price = assessment.measurement.met or back.sent_back or mends(assessment.checks, back.checks)
        if now.problem or not is_the_price:
            worse = now.problem or f"got worse, from {back.figure.number} to {now.number}"
            return with_climb(goal, setback=Setback(f"The measure {worse}.", now, back.step))
    # Do not make this tree the best. If the measure was changed, an honest turn would look worse than it.
    if assessment.dispute or any(found.rule == MEASURE_CHANGED for found in open_findings(goal)):
        return goal
    figure = best.figure if best and not change else now
    turn = best.turn if best and best.tree == assessment.tree else goal.turn_count
    mark = Mark(turn, assessment.tree, step, figure, in_brief(assessment.checks))
    gained = goal.turn_count if change > 0 and turn == goal.turn_count else goal.climb.gained
    return with_climb(goal, best=mark, gained=gained, loose=False)


def after_assessment(goal: Goal, turn: Turn) -> Goal:
    best = best_of(goal)
    if best and not (goal.climb.loose or goal.climb.setback):
        sent_back = _is_sent_back(goal, turn)
        goal = with_climb(goal, best=replace(best, checks=in_brief(turn.checks), sent_back=sent_back))
    return with_climb(goal, unassessed=False) if goal.climb.unassessed else goal


def is_short_of_target(turn: Turn) -> bool:
    return turn.taken_back or (turn.measurement is not None and not turn.measurement.met)


def measured_standstill(goal: Goal, turn: Turn, by_checks: float) -> float:
    """The new count of turns without progress.

    A better number resets it. While the target is missed, the only other thing that resets it is fewer
    failures.
    """
    if goal.spec.measure and goal.climb.gained == turn.number:
        return 0
    if not is_short_of_target(turn):
        return by_checks
    now, before = (None, None, *goal.scores)[:-3:-1]
    mended = now and before and now.turn == turn.number and now.failures < before.failures
    return 0 if mended else goal.streaks.still + 1


def with_point(goal: Goal, figure: Figure | None, *, undone: bool = False) -> Goal:
    point = Point(goal.turn_count, figure.value if figure and figure.samples else None, undone)
    earlier = (each for each in goal.climb.points if each.turn != point.turn)
    return with_climb(goal, points=(*earlier, point)[-MAX_POINTS:])


def gain_of(goal: Goal, now: Figure, best: Figure) -> int:
    return gain(now, best, goal.climb.start, parse_target(goal.spec.target or "").direction)


def broken(checks: Sequence[CheckResult], before: Sequence[CheckResult]) -> CheckResult | None:
    """The first check that passed before and fails now, or that fails in more ways than it did."""
    earlier = {check.command: check for check in before}
    pairs = ((earlier[now.command], now) for now in checks if now.failed and now.command in earlier)
    for was, now in pairs:
        if was.outcome == "passed" or progress.setback([progress.score(0, [was]), progress.score(1, [now])]):
            return now
    return None


def mends(checks: Sequence[CheckResult], before: Sequence[CheckResult]) -> bool:
    return broken(before, checks) is not None


def in_brief(checks: Sequence[CheckResult]) -> tuple[CheckResult, ...]:
    return tuple(replace(check, output="", problems=()) for check in checks)


def _to_go_back_to(goal: Goal, assessment: Assessment) -> Mark | None:
    """The best tree, or None if there is no work to undo or the user must first decide on a disputed test."""
    best = best_of(goal) if goal.climb.loose and not assessment.dispute else None
    return best if best and best.tree != assessment.tree else None


def _is_sent_back(goal: Goal, turn: Turn) -> bool:
    """Whether the turn was rejected for a reason other than its number or a fast check."""
    verdict = turn.verdict if turn.verdict and turn.verdict.verdict != "done" else None
    unmet = {name for name in (verdict.unmet if verdict else ()) if not name.startswith("subgoal")}
    failing = {check.command for check in turn.checks if check.holds_up}
    if open_findings(goal) or unmet & {"constraints", "boundaries"} or failing & {*goal.slow_checks}:
        return True
    met = turn.measurement is not None and turn.measurement.met and not failing
    return met and turn.outcome != "done" and (verdict is None or bool(unmet))
