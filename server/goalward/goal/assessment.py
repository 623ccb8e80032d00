"""What a turn's evidence means, apart from what the goal then does about it."""

from dataclasses import dataclass
from typing import Literal

from goalward.goal.evidence import CheckResult, Finding
from goalward.goal.progress import failures_text
from goalward.goal.proof import Proof, from_checks, may_be_circumstance
from goalward.goal.state import Assessment, Goal
from goalward.goal.text import counted, listed, one_line

NOT_PROVEN = "It is not proven yet."
NOT_JUDGED = "It was not judged."
_ONLY_WORDS = "No check ran, and the agent changed no file."


@dataclass(frozen=True)
class Conclusion:
    """`unproven` is a review in which the result itself is the question."""

    outcome: Literal["done", "continue", "wait", "blocked", "review", "unproven"]
    reason: str


def conclude(goal: Goal, assessment: Assessment) -> Conclusion:
    """For one that has its verdict, or needs none because there is no judge."""
    verdict = assessment.verdict
    if verdict and verdict.verdict != "done":
        return Conclusion(verdict.verdict, verdict.reason)
    if unproven := [check for check in assessment.checks if check.outcome != "passed"]:
        failure = describe_failure(next((check for check in unproven if check.failed), unproven[0]))
        lead = "The judge said done, but the" if verdict else "The"
        return Conclusion("continue", f"{lead} {failure}." + ("" if verdict else f" {NOT_JUDGED}"))
    if verdict and verdict.unmet:
        return Conclusion("continue", f"Not met yet: {listed(verdict.unmet)}. {verdict.reason}")
    shown = assessment.proof
    lacking = shown if goal.must_prove and shown and shown.level != "proven" else None
    if lacking and not lacking.obstructed:
        return Conclusion("continue", f"{NOT_PROVEN} {lacking.facts[0]}")
    if doubts := open_doubts(goal):
        return Conclusion("review", f"It would be done, but {doubts} you. {_grounds(assessment)}")
    failed_before = any(check.failed and check.command in goal.spec.checks for check in goal.baseline or ())
    if not lacking and (verdict or goal.must_prove or (failed_before and assessment.changed)):
        return Conclusion("done", _grounds(assessment))
    if goal.last_turn and goal.last_turn.accepted:
        return Conclusion("done", f"Accepted by you. {_grounds(assessment)}")
    if lacking:
        return Conclusion("unproven", f"Proof is required, and cannot be had. {lacking.facts[0]}")
    doubt = (
        "Nothing has changed since a check failed, so it may be flaky."
        if failed_before
        else "No check was failing at the start."
    )
    return Conclusion("unproven", f"{doubt} {_grounds(assessment)}")


def looks_finished(assessment: Assessment) -> bool:
    """Whether nothing so far speaks against the goal being met."""
    verdict = assessment.verdict
    said_done = verdict is None or (verdict.verdict == "done" and not verdict.unmet)
    return said_done and not any(check.failed for check in assessment.checks)


def proof_without_trials(goal: Goal, assessment: Assessment) -> Proof | None:
    """None until every check has passed, and where running them on other trees may tell more."""
    checks = assessment.checks
    if any(check.outcome != "passed" for check in checks):
        return None
    if not checks and goal.changed and not goal.changed.files:
        return Proof("judged", (_ONLY_WORDS,), obstructed=True)
    baseline = [check for check in goal.baseline or () if assessment.changed or not check.failed]
    proof = from_checks(checks, baseline)
    known = {check.command for check in goal.baseline or () if check.outcome != "skipped"}
    needs_start = goal.must_prove and proof.level == "checked" and not known.issuperset(goal.spec.checks)
    needs_start |= any(map(may_be_circumstance, baseline))
    changes = any(found.severity == "changes" for found in assessment.findings)
    return None if checks and (assessment.tests_changed or changes or needs_start) else proof


def open_findings(goal: Goal) -> list[Finding]:
    """All that need the user, whether or not they have been asked about yet."""
    findings, accepted = goal.last_turn.findings if goal.last_turn else (), set(goal.consent.findings)
    return [found for found in findings if not found.cleared and found.key not in accepted]


def open_doubts(goal: Goal) -> str:
    """What stands between a goal and `done` until the user has answered, or an empty text."""
    counts = {
        "guard finding": len(open_findings(goal)),
        "proposed check": sum(question.kind == "check" for question in goal.questions),
        "untrusted team file": sum(question.kind == "trust" for question in goal.questions),
    }
    parts = [counted(count, noun) for noun, count in counts.items() if count]
    return " and ".join(parts) + (" needs" if sum(counts.values()) == 1 else " need") if parts else ""


def _grounds(assessment: Assessment) -> str:
    if assessment.verdict:
        return assessment.verdict.reason
    passing = {0: "There is no check", 1: "The check passes"}.get(len(assessment.checks), "All checks pass")
    return f"{passing}. {NOT_JUDGED}"


def describe_failure(check: CheckResult) -> str:
    count = failures_text([check])
    how = {
        "failed": f"fails (exit code {check.exit_code})" + (f" with {count}" if count else ""),
        "timed_out": "ran out of time",
        "not_started": "cannot start",
        "skipped": "has not run",
    }
    return f"check `{one_line(check.command, 80)}` {how[check.outcome]}"
