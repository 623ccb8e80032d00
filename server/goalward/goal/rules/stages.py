"""Handlers for the results of an assessment's stages. All stages must have seen the same tree."""

from collections.abc import Callable
from functools import partial
from typing import Any

from goalward.goal import events
from goalward.goal.assessment import (
    Conclusion,
    Terms,
    describe_failure,
    evident_proof,
    stages_left,
)
from goalward.goal.evidence import Drift
from goalward.goal.measured import best_of
from goalward.goal.messages import Message
from goalward.goal.objections import with_each
from goalward.goal.records import replace
from goalward.goal.rules.at_work import is_plainly_at_work
from goalward.goal.rules.disputes import is_open
from goalward.goal.rules.edits import (
    add_note,
    add_warning,
    reassessed,
    set_pending,
    with_streaks,
    with_turn,
    without_assessment,
)
from goalward.goal.rules.fallbacks import given_up
from goalward.goal.rules.findings import ask_about_findings, with_standing_proof
from goalward.goal.rules.measures import after_checks, after_measure, taken_over
from goalward.goal.rules.outcomes import assessed, going_on, recorded, yielding_to_user
from goalward.goal.rules.results import held_to_boundaries
from goalward.goal.rules.reviews import was_stopped
from goalward.goal.state import Active, Assessment, Goal, Kept, Stage
from goalward.goal.text import listed
from goalward.goal.transitions import move

MAX_JUDGE_FAILURES = 3
MAX_RESTARTS = 3
MAX_OUTPUTS = 1000


def checked(goal: Goal, event: events.Checked) -> Goal:
    ran = {check.command: check.seconds for check in event.checks if check.outcome != "skipped"}
    slow = [command for command in goal.slow_checks if command not in ran]
    slow += [command for command, seconds in ran.items() if seconds > goal.policy.slow_check]
    goal = replace(goal, slow_checks=tuple(slow))
    results = {"changed": event.changed, "tests_changed": event.tests_changed}
    goal = replace(goal, assessment=Terms.of(goal).sorted_into(_assessment(goal), event.findings))
    goal = _with_results(goal, checks=event.checks, findings=_assessment(goal).findings, **results)
    goal = _with_results(goal, proof=evident_proof(Terms.of(goal), _assessment(goal)))
    dispute = event.dispute if event.dispute and is_open(goal, event.dispute) else None
    fails = any(check.holds_up for check in event.checks)
    unjudged = bool(dispute) or (fails and is_plainly_at_work(goal, has_jobs=event.has_jobs))
    goal = _with_results(goal, dispute=dispute, unjudged=unjudged)
    return _after_stage(ask_about_findings(goal), event.drift, after_checks)


def measured(goal: Goal, event: events.Measured) -> Goal:
    goal = _with_results(goal, measurement=event.measurement)
    goal = _with_results(goal, proof=evident_proof(Terms.of(goal), _assessment(goal)))
    if not event.measurement.met and is_plainly_at_work(goal, has_jobs=event.has_jobs):
        goal = _with_results(goal, unjudged=True)
    return _after_stage(goal, event.drift, partial(after_measure, step=event.step))


def proved(goal: Goal, event: events.Proved) -> Goal:
    goal = _keeping(_with_results(goal, proof=event.proof, findings=event.findings), "proof", event.key)
    return _next_or_assessed(ask_about_findings(goal))


def weighed(goal: Goal, event: events.Weighed) -> Goal:
    goal = _keeping(_with_results(goal, findings=event.findings), "expectations", event.key)
    return _next_or_assessed(ask_about_findings(goal))


def judged(goal: Goal, event: events.Judged) -> Goal:
    goal = _keeping(_with_results(goal, verdict=event.verdict, processes=event.processes), "judge", event.key)
    return _next_or_assessed(with_streaks(goal, judge_failures=0, limits=0))


def reviewed(goal: Goal, event: events.Reviewed) -> Goal:
    """A pause lets a review finish, as it does a turn, since it is being paid for."""
    stopped = was_stopped(goal)
    goal = with_streaks(_with_results(replace(goal, reviews=event.reviews), reviewed=event.current), limits=0)
    return reassessed(goal) if stopped else _next_or_assessed(goal)


def objections_tried(goal: Goal, event: events.ObjectionsTried) -> Goal:
    goal = _with_results(replace(goal, reviews=event.reviews), findings=event.findings)
    return _next_or_assessed(ask_about_findings(goal))


def tests_placed(goal: Goal, event: events.TestsPlaced) -> Goal:
    # Forget the best tree, since going back to it would remove the reviewer's tests.
    if goal.spec.measure and event.keys:
        goal = taken_over(goal)
    reviews = with_each(
        goal.reviews, lambda each: replace(each, placed=each.placed or each.key in event.keys)
    )
    return _next_or_assessed(
        _with_results(replace(goal, reviews=reviews, changed=event.changed or goal.changed))
    )


def confirmed(goal: Goal, event: events.Confirmed) -> Goal:
    return _after_stage(_with_results(goal), event.drift)


def judge_failed(goal: Goal, event: events.JudgeFailed) -> Goal:
    if event.permanent and event.member:  # the verdict stays owed, and the next agent is asked for it
        return given_up(replace(goal, work=None), event.error, event.member)
    if event.absent and goal.spec.checks:  # until the next resume
        warning = Message.of(event.error).in_brief(500).after("There is no judge, so the checks decide. ")
        goal = replace(goal, work=None, policy=replace(goal.policy, judged=False))
        return reassessed(add_warning(goal, replace(warning, topic="no_judge")))
    checks, failures = _assessment(goal).checks, goal.streaks.judge_failures + 1
    failure = next((f" The {describe_failure(check)}." for check in checks if check.failed), "")
    failed = Message.of(event.error).in_brief(1000).after("The judge failed: ")
    reason = failed.text
    goal = with_streaks(replace(goal, work=None), judge_failures=failures)
    goal = recorded(goal, Conclusion("continue", reason + failure))
    nothing_to_say = {check.outcome for check in checks} == {"passed"}
    if not goal.messages and (event.permanent or nothing_to_say or failures >= MAX_JUDGE_FAILURES):
        return move(goal, "halt", failed.after("The checks pass. " * nothing_to_say), cause="judge")
    return yielding_to_user(move(goal, "go_on", reason))


def _with_results(goal: Goal, **results: Any) -> Goal:
    """Adds a stage's results to the assessment, and copies them into the turn's record."""
    assessment = replace(_assessment(goal), **results)
    goal = replace(goal, work=None, assessment=assessment)
    raised, standing = goal.last_turn.findings if goal.last_turn else (), set(assessment.findings)
    accepted = (found for found in raised if found.key in goal.consent.findings and found not in standing)
    findings = (*assessment.findings, *accepted)
    goal = with_turn(goal, checks=assessment.checks, findings=findings, verdict=assessment.verdict)
    return with_standing_proof(with_turn(goal, measurement=assessment.measurement, reviews=goal.reviews))


def _after_stage(goal: Goal, drift: Drift, compare: Callable[[Goal, Assessment], Goal] | None = None) -> Goal:
    """Starts the assessment again if files changed during the stage, and otherwise goes on.

    For a goal with a measure, `compare` compares the tree with the best one.
    """
    assessment = _assessment(goal)
    goal = replace(goal, outputs=tuple(dict.fromkeys((*drift.outputs, *goal.outputs)))[:MAX_OUTPUTS])
    goal = replace(goal, changed=drift.changed or goal.changed)
    if drift.violations:
        goal = held_to_boundaries(goal, drift.violations)
    failing = any(check.holds_up for check in assessment.checks)
    if not isinstance(goal.status, Active) or (drift.moved and assessment.restarts < MAX_RESTARTS):
        thorough = assessment.thorough or assessment.stages[0] != "checks"
        again = Assessment(thorough=thorough, restarts=assessment.restarts + 1, rewritten=drift.rewritten)
        return with_turn(replace(goal, assessment=again), verdict=None, proof=None)
    if drift.moved and not failing:
        return _unsettled(goal, drift)
    goal = replace(goal, assessment=replace(assessment, tree=drift.tree, rewritten=drift.rewritten))
    goal = compare(goal, _assessment(goal)) if compare else goal
    if goal.climb.setback and best_of(goal):
        return without_assessment(goal)
    return _next_or_assessed(replace(goal, failed_tree=drift.tree) if failing else goal)


def _unsettled(goal: Goal, drift: Drift) -> Goal:
    reason = f"Files kept changing while the work was assessed, so nothing is proven: {listed(drift.moved)}."
    goal = recorded(goal, Conclusion("continue", reason))
    if drift.by_user:
        return move(goal, "halt", f"{reason} Resume when you have finished with them.")
    return going_on(add_note(goal, f"{reason} Stop whatever of yours writes them."), reason)


def _next_or_assessed(goal: Goal) -> Goal:
    assessment = _assessment(goal)
    left = stages_left(Terms.of(goal), assessment)
    goal = replace(goal, assessment=replace(assessment, stages=left))
    # if the goal stops from here on, a resume reassesses it without a turn
    if left and left[0] in ("retest", "review"):
        goal = set_pending(goal, delivery=True)
    return goal if left else assessed(ask_about_findings(goal), _assessment(goal))


def _keeping(goal: Goal, stage: Stage, key: str) -> Goal:
    """Caches the result of a slow or paid stage, so that a pause does not cause it to run again."""
    found = _assessment(goal)
    kept = Kept(stage, key, found.proof, found.findings, found.verdict)
    return replace(goal, kept=(*(each for each in goal.kept if each.stage != stage), kept)) if key else goal


def _assessment(goal: Goal) -> Assessment:
    assert goal.assessment, "a stage's result is stale once its assessment is dropped"
    return goal.assessment
