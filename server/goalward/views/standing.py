"""Where each part of a goal stands. The goal page, the lenses and the diagnostics all say this."""

from collections.abc import Sequence

from msgspec import Struct

from goalward.goal.evidence import CheckResult, Undone
from goalward.goal.progress import failures_text
from goalward.goal.quantities import format_duration
from goalward.goal.state import Done, Goal, Turn
from goalward.goal.text import counted
from goalward.plans.run import plan_of
from goalward.views.headline import result


class LastResult(Struct, frozen=True):
    check: CheckResult
    turn: int  # 0 is the baseline
    doubt: str = ""  # why a pass cannot be trusted

    def __str__(self) -> str:
        when = f"after turn {self.turn}" if self.turn else "at the start"
        if self.doubt and self.check.outcome == "passed":
            return f"○ passed {when}, but {self.doubt}"
        return f"{check_mark(self.check)} {check_outcome(self.check)} {when}{check_figures(self.check)}"


Results = dict[str, LastResult]  # by command


def last_results(goal: Goal, turns: Sequence[Turn]) -> Results:
    """The results of the latest turn that ran the checks and was not undone, or else of the baseline."""
    stale = {each.turn for each in goal.undone}
    if goal.before_rollback:  # a rollback also changes the files that the later turns' checks ran on
        moved = {each.turn for each in set(goal.undone) ^ set(goal.before_rollback.undone)}
        stale.update(range(min(moved, default=goal.turn_count), goal.turn_count + 1))
    else:  # the last turn's checks ran after any revert, so they still hold
        stale.discard(goal.turn_count)
    # an earlier task's turns count only if it was done, since its work is otherwise set aside
    ended = goal.part.turns_before
    standing = (turn for turn in reversed(turns) if turn.number > ended or turn.outcome == "done")
    turn = next(
        (turn for turn in standing if turn.checks and not (turn.number in stale or turn.taken_back)), None
    )
    checks = turn.checks if turn else goal.baseline or ()
    return {
        check.command: LastResult(check, turn.number if turn else 0, _doubt(goal) if turn else "")
        for check in checks
        if check.command in goal.spec.checks
    }


def _doubt(goal: Goal) -> str:
    if any(question.weakens for question in goal.questions):
        return "a change weakens the checks"
    if (found := result(goal)) == "out of date":
        return "the workspace has changed since"
    return "that does not prove the work" if found == "not proven" and not plan_of(goal) else ""


def check_mark(check: CheckResult) -> str:
    return {"passed": "✓", "skipped": "○"}.get(check.outcome, "✗")


def check_outcome(check: CheckResult) -> str:
    words = {"timed_out": "timed out", "not_started": "could not start", "skipped": "slow, so not run"}
    count = failures_text([check])
    return words.get(check.outcome, check.outcome) + (f" with {count}" if count else "")


def check_figures(check: CheckResult) -> str:
    figures = []
    if check.outcome == "failed" and check.exit_code is not None:
        figures.append(f"exit code {check.exit_code}")
    if check.tests_run is not None:
        figures.append(counted(check.tests_run, "test"))
    if check.seconds >= 1:
        figures.append(format_duration(check.seconds))
    return f" ({', '.join(figures)})" if figures else ""


def criteria_met(goal: Goal) -> dict[str, bool]:
    """The criteria that the judge has ruled on. One that it merely did not list as unmet is left out."""
    verdict = goal.standing_turn.verdict if goal.standing_turn else None
    if verdict is None:
        return {}
    criteria = goal.spec.criteria()
    if isinstance(goal.status, Done):
        return dict.fromkeys(criteria, True)
    return {name: False for name in criteria if name in verdict.unmet}


def other_unmet(goal: Goal) -> list[str]:
    """What the judge found missing, where it used its own words and not a criterion's name."""
    verdict = goal.standing_turn.verdict if goal.standing_turn and not goal.finished else None
    criteria = goal.spec.criteria()
    return [words for words in verdict.unmet if words not in criteria] if verdict else []


def undoing(goal: Goal, turn: Turn) -> Undone | None:
    return next((each for each in goal.undone if each.turn == turn.number), None)


def is_undone(goal: Goal, turn: Turn) -> bool:
    """Whether the whole turn was undone.

    A turn that met the goal does not count, even if all that it changed was reverted.
    """
    undone = undoing(goal, turn)
    met = turn.number == goal.turn_count and goal.status.kind in ("done", "review")
    return undone is not None and not undone.paths and not met
