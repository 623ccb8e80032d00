"""Which stages an assessment needs and what its evidence means, apart from what is then done about it."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from goalward.goal import objections
from goalward.goal.accepting import means
from goalward.goal.evidence import CheckResult, Finding
from goalward.goal.measure.figures import Figure
from goalward.goal.objections import Objection, Round
from goalward.goal.part import has_improved
from goalward.goal.progress import failures_text
from goalward.goal.proof import Proof, from_checks
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Assessment, Goal, Stage
from goalward.goal.text import counted, listed, one_line

NOT_PROVEN = "It is not proven yet."
NOT_JUDGED = "It was not judged."
_ONLY_WORDS = "No check ran, and the agent changed no file."


class Conclusion(Struct, frozen=True):
    """The outcome `unproven` is a review in which the user is asked whether the goal is met at all."""

    outcome: Literal["done", "continue", "wait", "blocked", "review", "unproven"]
    reason: str


class Terms(Struct, frozen=True):
    """Everything that an assessment depends on, apart from the two trees."""

    spec: GoalSpec
    must_prove: bool = False
    judged: bool = False
    strict: bool = False  # only the user can clear a finding
    runs_checks: bool = True
    baseline: tuple[CheckResult, ...] = ()
    start: Figure | None = None  # the measure's value at the start, if it is known
    best: Figure | None = None
    also_guarded: tuple[str, ...] = ()  # checks that are not run, and must not be weakened either
    shared: tuple[str, ...] = ()  # checks that may go on failing as they did at the start
    outputs: tuple[str, ...] = ()  # files that the checks rewrite on every run
    accepted: tuple[str, ...] = ()  # the keys of the findings that the user has accepted
    accepts: tuple[str, ...] = ()  # ids and paths that the user accepted in advance
    wrong_tests: tuple[str, ...] = ()  # the user has said that these contradict the goal
    questions: tuple[str, ...] = ()  # the kinds of the questions that are open
    result_accepted: bool = False
    changed_nothing: bool = False
    overtaken: bool = False  # a message of the user's is waiting, so nothing can end the goal
    has_reviewer: bool = False
    last_reply: str = ""  # the agent's reply, which may dispute a reviewer's test
    reviews: tuple[Round, ...] = ()  # the review rounds so far

    @classmethod
    def of(cls, goal: Goal) -> "Terms":
        return cls(
            goal.spec,
            goal.must_prove,
            goal.policy.judged,
            goal.policy.review == "strict",
            baseline=goal.baseline or (),
            start=goal.climb.start if goal.climb.command == goal.spec.measure else None,
            best=goal.climb.best.figure if goal.climb.best else None,
            also_guarded=goal.part.guarded,
            shared=goal.part.shared,
            outputs=goal.outputs,
            accepted=goal.consent.findings,
            wrong_tests=goal.consent.wrong_tests,
            questions=tuple(question.kind for question in goal.questions),
            result_accepted=bool(goal.last_turn and goal.last_turn.accepted),
            changed_nothing=goal.changed is not None and not goal.changed.files,
            overtaken=bool(goal.messages),
            last_reply=goal.last_turn.reply if goal.last_turn else "",
            has_reviewer=goal.reviewer is not None,
            reviews=goal.reviews if goal.reviewer else (),
        )

    @property
    def checks(self) -> tuple[str, ...]:
        """The checks that this assessment runs."""
        return self.spec.checks if self.runs_checks else ()

    @property
    def measure(self) -> str | None:
        """The measure, if this assessment runs it."""
        return self.spec.measure if self.runs_checks else None

    def unaccepted(self, findings: Sequence[Finding]) -> tuple[Finding, ...]:
        accepted = set(self.accepted)
        return tuple(
            found
            for found in findings
            if found.key not in accepted and not any(means(word, found) for word in self.accepts)
        )

    def sorted_into(self, assessment: Assessment, raised: Sequence[Finding]) -> Assessment:
        """`assessment` with the guards' findings, and with those that the user has accepted set apart."""
        findings = self.unaccepted(raised)
        keys = {found.key for found in findings}
        accepted = tuple(found for found in raised if found.key not in keys)
        return replace(assessment, findings=findings, accepted=accepted)

    def open(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings that need the user's decision, whether or not the user has been asked yet."""
        return [found for found in self.unaccepted(findings) if not found.cleared]

    @property
    def overruling(self) -> tuple[str, ...]:
        return (*self.accepted, *self.wrong_tests)

    def rounds(self, assessment: Assessment) -> tuple[Round, ...]:
        return assessment.reviews or self.reviews

    def standing(self, assessment: Assessment) -> list[Objection]:
        return objections.standing(self.rounds(assessment), self.overruling)

    def doubts(self, findings: Sequence[Finding]) -> str:
        """What stands between the work and `done` until the user has answered, or an empty text."""
        counts = {
            "guard finding": len(self.open(findings)),
            "proposed check": self.questions.count("check"),
            "untrusted team file": self.questions.count("trust"),
        }
        parts = [counted(count, noun) for noun, count in counts.items() if count]
        return " and ".join(parts) + (" needs" if sum(counts.values()) == 1 else " need") if parts else ""


def stages_left(terms: Terms, assessment: Assessment) -> tuple[Stage, ...]:
    """The stages that remain after the current one, starting with the next that is needed."""
    left = assessment.stages[1:]
    while left and not _is_needed(terms, assessment, left[0]):
        left = left[1:]
    return left


def _is_needed(terms: Terms, assessment: Assessment, stage: Stage) -> bool:
    if stage == "measure":
        return terms.measure is not None
    if stage == "judge":
        return terms.judged and not assessment.unjudged
    if not looks_finished(assessment) or terms.overtaken:
        return False
    skipped = any(check.outcome == "skipped" for check in assessment.checks)
    if stage == "proof":
        return assessment.proof is None and not skipped
    if stage == "expectations":
        changes = any(found.severity == "changes" for found in terms.open(assessment.findings))
        return changes and terms.judged and not terms.strict
    if stage in ("retest", "review", "objections", "place"):
        return terms.has_reviewer and _is_needed_for_review(terms, assessment, stage)
    return stage != "slow_checks" or skipped


def _is_needed_for_review(terms: Terms, assessment: Assessment, stage: Stage) -> bool:
    standing = terms.standing(assessment)
    # A review runs even if a question is open, since the user's answer can end the goal with no further
    # stage.
    if stage == "review":
        would_end = conclude(terms, assessment).outcome in ("done", "review", "unproven")
        return would_end and bool(terms.checks) and not standing
    if stage == "place":
        return not all(each.placed for each in standing)
    return any(is_to_be_tried(terms, each, stage) for each in objections.every(terms.rounds(assessment)))


def is_to_be_tried(terms: Terms, objection: Objection, stage: Stage) -> bool:
    """A retest also runs tests that have since passed, because the workspace may not contain them."""
    again = stage == "retest" and objection.was_shown and not objection.is_among(terms.overruling)
    return again or objection.state == "untried"


def conclude(terms: Terms, assessment: Assessment) -> Conclusion:
    """What the evidence means. Call it only once the assessment has no stage left."""
    verdict, shown, grounds = (
        assessment.verdict,
        assessment.proof,
        _grounds(terms, assessment) + _about_review(terms, assessment),
    )
    if verdict and verdict.verdict != "done":
        return Conclusion(verdict.verdict, verdict.reason)
    if unproven := [check for check in assessment.checks if not check.is_settled]:
        failure = describe_failure(next((check for check in unproven if check.failed), unproven[0]))
        lead = "The judge said done, but the" if verdict else "The"
        told = verdict or assessment.unjudged
        return Conclusion("continue", f"{lead} {failure}." + ("" if told else _not_judged(terms)))
    measured = assessment.measurement
    if terms.measure and not (measured and measured.met):
        return Conclusion("continue", str(measured or "The measure has not run."))
    if verdict and verdict.unmet:
        return Conclusion("continue", f"Not met yet: {listed(verdict.unmet)}. {verdict.reason}")
    lacking = shown if terms.must_prove and shown and shown.level != "proven" else None
    if lacking and not lacking.obstructed:
        return Conclusion("continue", f"{NOT_PROVEN} {lacking.facts[0]}")
    put_to_the_user = {found.key for found in assessment.findings}
    if failing := [each.path for each in terms.standing(assessment) if each.key not in put_to_the_user]:
        return Conclusion("continue", f"The reviewer has written a test that fails, in {listed(failing)}.")
    if doubts := terms.doubts(assessment.findings):
        return Conclusion("review", f"It would be done, but {doubts} you. {grounds}")
    excused = [check for check in assessment.checks if check.excused]
    left = {check.command for check in excused if not has_improved(check, terms.baseline)}
    failed_before = any(check.failed and check.command in {*terms.checks} - left for check in terms.baseline)
    flaky = shown if shown and shown.flaky else None
    if measured and measured.turned and not lacking:
        if measured.worked:
            return Conclusion("done", grounds)
        if not terms.result_accepted:
            return Conclusion("unproven", measured.fact)
    if not lacking and (verdict or terms.must_prove or (failed_before and assessment.changed and not flaky)):
        return Conclusion("done", grounds)
    if terms.result_accepted:
        return Conclusion("done", f"Accepted by you. {grounds}")
    if lacking:
        return Conclusion("unproven", f"Proof is required, but Goalward has none. {lacking.facts[0]}")
    if measured and not failed_before:
        return Conclusion("unproven", measured.fact)
    if left and not failed_before:
        failure = f"The {describe_failure(excused[0])}, as it did at the start.{_not_judged(terms)}"
        return Conclusion("unproven" if assessment.changed else "continue", failure)
    if failed_before and not assessment.changed:
        return Conclusion(
            "unproven", f"Nothing has changed since a check failed, so it may be flaky. {grounds}"
        )
    return Conclusion(
        "unproven", f"{flaky.facts[0] if flaky else 'No check was failing at the start.'} {grounds}"
    )


def looks_finished(assessment: Assessment) -> bool:
    """Whether nothing so far speaks against the goal being met."""
    verdict = assessment.verdict
    said_done = verdict is None or (verdict.verdict == "done" and not verdict.unmet)
    return said_done and not falls_short(assessment)


def falls_short(assessment: Assessment) -> bool:
    """Whether a check or the measure decides already that the goal is not met."""
    missed = assessment.measurement is not None and not assessment.measurement.met
    return missed or any(check.holds_up for check in assessment.checks)


def evident_proof(terms: Terms, assessment: Assessment) -> Proof | None:
    """The proof level, where it is clear without running other trees.

    None while a check fails or the target is missed, and where running other trees may show more.
    """
    if terms.measure and not (assessment.measurement and assessment.measurement.met):
        return None
    shown = _evident_from_checks(terms, assessment)
    return shown and with_measure(shown, assessment)


def with_measure(shown: Proof, assessment: Assessment) -> Proof:
    """What the checks show, with what a met target adds."""
    if (measured := assessment.measurement) is None:
        return shown
    facts = shown.facts if assessment.checks else ()
    if measured.turned and measured.worked:
        return Proof("proven", (measured.fact, *facts))
    if shown.level == "proven":
        return replace(shown, facts=(*facts, measured.fact))
    return replace(shown, level="checked", facts=(measured.fact, *facts))


def _evident_from_checks(terms: Terms, assessment: Assessment) -> Proof | None:
    checks = assessment.checks
    if not all(check.is_settled for check in checks):
        return None
    if excused := [check for check in checks if check.excused]:
        facts = (_left_failing(check, terms.baseline) for check in excused)
        return Proof("checked", tuple(facts), obstructed=True) if len(excused) == len(checks) else None
    if not checks and terms.changed_nothing:
        return Proof("judged", (_ONLY_WORDS,), obstructed=True)
    were_green = {check.command for check in terms.baseline if check.outcome == "passed"} >= set(terms.checks)
    changes = any(found.severity == "changes" for found in assessment.findings)
    if checks and (assessment.tests_changed or changes or not were_green):
        return None
    return from_checks(checks, terms.baseline)


def open_findings(goal: Goal) -> list[Finding]:
    return Terms.of(goal).open(goal.last_turn.findings if goal.last_turn else ())


def open_doubts(goal: Goal) -> str:
    return Terms.of(goal).doubts(goal.last_turn.findings if goal.last_turn else ())


def _grounds(terms: Terms, assessment: Assessment) -> str:
    if assessment.verdict:
        return assessment.verdict.reason
    if assessment.measurement:
        return str(assessment.measurement)
    if excused := next((check for check in assessment.checks if check.excused), None):
        return f"{_left_failing(excused, terms.baseline)}{_not_judged(terms)}"
    passing = {0: "No check ran" if terms.spec.checks else "There is no check", 1: "The check passes"}
    return f"{passing.get(len(assessment.checks), 'All checks pass')}.{_not_judged(terms)}"


def _about_review(terms: Terms, assessment: Assessment) -> str:
    if rounds := terms.rounds(assessment):
        return f" {objections.summary(rounds, terms.overruling, current=assessment.reviewed)}"
    why = "nothing has changed" if terms.checks else "no check could run a reviewer's test"
    return f" It was not reviewed: {why}." if terms.has_reviewer else ""


def _left_failing(check: CheckResult, baseline: Sequence[CheckResult]) -> str:
    before = failures_text([each for each in baseline if each.command == check.command])
    fewer = f", down from {before}" if has_improved(check, baseline) else ""
    return f"The {describe_failure(check)}{fewer}, and has no new failure."


def _not_judged(terms: Terms) -> str:
    """`verify` may be given checks and no goal, and then there is nothing to judge."""
    return f" {NOT_JUDGED}" if terms.spec.objective else ""


def describe_failure(check: CheckResult) -> str:
    return f"check `{one_line(check.command, 80)}` {how_it_fails(check)}"


def how_it_fails(check: CheckResult) -> str:
    count = failures_text([check])
    how = {
        "failed": f"fails (exit code {check.exit_code})" + (f" with {count}" if count else ""),
        "timed_out": "ran out of time",
        "not_started": "cannot start",
        "skipped": "has not run",
    }
    return how[check.outcome]
