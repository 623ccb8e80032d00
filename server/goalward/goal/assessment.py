"""What a turn's evidence means, apart from what the goal then does about it."""

from dataclasses import dataclass
from typing import Literal

from goalward.goal.evidence import CheckResult
from goalward.goal.state import Goal, Turn
from goalward.goal.text import counted, listed, one_line

NOT_JUDGED = "It was not judged."


@dataclass(frozen=True)
class Conclusion:
    """`unproven` is a review in which the result itself is the question."""

    outcome: Literal["done", "continue", "wait", "blocked", "review", "unproven"]
    reason: str


def conclude(goal: Goal, turn: Turn) -> Conclusion:
    """For a turn that has its verdict, or needs none because there is no judge."""
    verdict = turn.verdict
    if verdict and verdict.verdict != "done":
        return Conclusion(verdict.verdict, verdict.reason)
    if unproven := [check for check in turn.checks if check.outcome != "passed"]:
        failure = describe_failure(next((check for check in unproven if check.failed), unproven[0]))
        lead = "The judge said done, but the" if verdict else "The"
        return Conclusion("continue", f"{lead} {failure}." + ("" if verdict else f" {NOT_JUDGED}"))
    if verdict and verdict.unmet:
        return Conclusion("continue", f"Not met yet: {listed(verdict.unmet)}. {verdict.reason}")
    if doubts := open_doubts(goal):
        return Conclusion("review", f"It would be done, but {doubts} you. {proof(turn)}")
    if verdict or any(check.failed and check.command in goal.spec.checks for check in goal.baseline or ()):
        return Conclusion("done", proof(turn))
    if turn.accepted:
        return Conclusion("done", f"Accepted by you. {proof(turn)}")
    return Conclusion("unproven", f"No check was failing at the start. {proof(turn)}")


def only_slow_checks_remain(turn: Turn) -> bool:
    said_done = turn.verdict is None or (turn.verdict.verdict == "done" and not turn.verdict.unmet)
    outcomes = {check.outcome for check in turn.checks}
    return said_done and outcomes - {"passed"} == {"skipped"}


def open_doubts(goal: Goal) -> str:
    """The open questions that stand between a goal and `done`, or an empty text."""
    nouns = {"finding": "guard finding", "check": "proposed check"}
    kinds = [question.kind for question in goal.questions if question.kind in nouns]
    parts = [counted(kinds.count(kind), nouns[kind]) for kind in dict.fromkeys(kinds)]
    return " and ".join(parts) + (" needs" if len(kinds) == 1 else " need") if kinds else ""


def proof(turn: Turn) -> str:
    if turn.verdict:
        return turn.verdict.reason
    passing = {0: "There is no check", 1: "The check passes"}.get(len(turn.checks), "All checks pass")
    return f"{passing}. {NOT_JUDGED}"


def describe_failure(check: CheckResult) -> str:
    how = {
        "failed": f"fails (exit code {check.exit_code})",
        "timed_out": "ran out of time",
        "not_started": "cannot start",
        "skipped": "has not run",
    }
    return f"check `{one_line(check.command, 80)}` {how[check.outcome]}"
