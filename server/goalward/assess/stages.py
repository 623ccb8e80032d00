"""The stages of an assessment. Each takes the evidence so far, and adds to it.

The loop runs them one at a time, with an event for each, so that it can pause between two. Everything else
calls `assess`. Which stage comes next, and what the evidence means, is decided in `goal/assessment.py`.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from goalward.assess import clearing, guards
from goalward.assess.checks import run_check
from goalward.assess.copy.bench import Original
from goalward.assess.ignored_output import without_ignored
from goalward.assess.inspection import inspect, tests_changed
from goalward.assess.measuring import Meter
from goalward.assess.proof import prove
from goalward.assess.review import Reviewer, briefing, key_of, review, trial
from goalward.assess.subject import Reading, Subject
from goalward.config.settings import GoalSettings
from goalward.goal.assessment import (
    Terms,
    evident_proof,
    falls_short,
    is_to_be_tried,
    stages_left,
    with_measure,
)
from goalward.goal.dispute import raised_in
from goalward.goal.evidence import CheckResult, Usage
from goalward.goal.objections import MOST_ROUNDS, Objection, Round
from goalward.goal.part import adds_no_failure
from goalward.goal.records import replace
from goalward.goal.state import Assessment, Stage
from goalward.judge.ask import judge
from goalward.judge.case import Case
from goalward.judge.expectations import called_for
from goalward.judge.files import Reader
from goalward.judge.lookup import Snapshot
from goalward.ports import Model
from goalward.processes.redaction import scrubbed
from goalward.workspace.paths.boundary import relative_path


class Inquiry(Struct, frozen=True):
    """What is assessed, by which terms, and with what means."""

    folder: Path
    reading: Reading
    terms: Terms
    settings: GoalSettings
    env: Mapping[str, str] = {}
    secrets: Sequence[str] = ()
    judge: Model | None = None
    spend: Callable[[Usage], None] = lambda _: None
    reviewer: Reviewer | None = None
    turn: Case | None = None  # what the judge is told of the agent's last turn
    skip: Sequence[str] = ()  # checks whose results stand, or that are slow and can wait
    takes: Callable[[Path], bool] = lambda _: True  # the ignored files that a copy gets
    # Runs the checks elsewhere than in `folder`, or with something before and after.
    run_checks: Callable[[Sequence[str]], Awaitable[Sequence[CheckResult]]] | None = None

    @property
    def original(self) -> Original:
        def export(destination: Path) -> Awaitable[None]:
            return self.reading(lambda subject: subject.export(destination))

        return Original(self.folder, export, self.settings.check_timeout, self.env, self.secrets, self.takes)

    @property
    def meter(self) -> Meter:
        spec = self.terms.spec
        assert spec.measure and spec.target, "only a goal with a measure is measured"
        return Meter(spec.measure, spec.target, self.check, self.original, self.reading)

    async def check(self, command: str, seconds: float | None = None) -> CheckResult:
        """Runs a command in the folder."""
        limit = seconds or self.settings.check_timeout
        return await run_check(command, self.folder, timeout=limit, env=self.env, secrets=self.secrets)

    async def in_folder(self, commands: Sequence[str]) -> Sequence[CheckResult]:
        return [await self.check(command) for command in commands]


def reading_of(subject: Subject) -> Reading:
    """For a subject that any thread may read."""
    return lambda job: asyncio.to_thread(job, subject)


async def checks(inquiry: Inquiry, assessment: Assessment) -> Assessment:
    """The checks, and then the guards, which read what the checks left."""
    terms = inquiry.terms
    commands = [command for command in terms.checks if command not in inquiry.skip]
    ran = await (inquiry.run_checks or inquiry.in_folder)(commands)
    known = {check.command: check for check in assessment.checks}
    for check in ran:
        excused = check.command in terms.shared and adds_no_failure(check, terms.baseline)
        known[check.command] = replace(check, excused=excused)
    results = tuple(known.get(command) or CheckResult(command, "skipped") for command in terms.checks)

    def inspected(subject: Subject) -> Assessment:
        guarded = (*terms.spec.commands, *terms.also_guarded)
        findings = inspect(subject, guarded, terms.baseline, terms.spec.measure)
        findings += guards.inspect_counts(terms.baseline, results, findings)
        findings = trial.without_settled(findings, subject, terms.reviews, terms.overruling)
        findings = clearing.as_configured(findings, inquiry.folder, terms)
        # only the proof needs to know whether tests changed
        matters = not any(check.holds_up for check in results)
        changed = matters and tests_changed(subject)
        return replace(assessment, checks=results, findings=findings, tests_changed=changed)

    return await inquiry.reading(inspected)


async def measure(inquiry: Inquiry, assessment: Assessment) -> Assessment:
    meter, terms = inquiry.meter, inquiry.terms
    return replace(
        assessment, measurement=await meter.measure(terms.start or await meter.start(), terms.best)
    )


async def proof(inquiry: Inquiry, assessment: Assessment) -> Assessment:
    terms, checks = inquiry.terms, [check for check in assessment.checks if not check.excused]
    original = _with_patience(inquiry, checks)
    shown = await prove(
        original,
        inquiry.reading,
        checks,
        terms.baseline,
        assessment.findings,
        assessment.accepted,
        terms.outputs,
    )
    found, findings = scrubbed(shown, inquiry.secrets)
    found = with_measure(found, assessment)
    return replace(assessment, proof=found, findings=clearing.as_configured(findings, inquiry.folder, terms))


async def verdict(inquiry: Inquiry, assessment: Assessment) -> Assessment:
    """Raises ModelError."""
    assert inquiry.judge, "this stage is needed only with a judge"
    terms, limit = inquiry.terms, inquiry.settings.evidence_chars
    files, diff = await inquiry.reading(lambda subject: (subject.files(), subject.diff(limit)))
    turn = inquiry.turn or Case(terms.spec, turn_files=files)
    calls = await inquiry.reading(lambda subject: without_ignored(turn.tool_calls, inquiry.folder, subject))
    case = replace(
        turn,
        tool_calls=calls,
        baseline=terms.baseline,
        measurement=assessment.measurement,
        checks=assessment.checks,
        findings=assessment.findings,
        files=files,
        diff=diff,
        accepted=len(terms.accepted),
        proof=assessment.proof.facts if assessment.proof and assessment.checks else (),
    )
    answer = await judge(
        inquiry.judge,
        scrubbed(case, inquiry.secrets),
        snapshot=Snapshot(
            _reader(inquiry, old=False), lambda: inquiry.reading(lambda subject: subject.paths())
        ),
        evidence_chars=limit,
        retry_delay=inquiry.settings.retry_delay,
        spend=inquiry.spend,
    )
    return replace(assessment, verdict=answer)


async def expectations(inquiry: Inquiry, assessment: Assessment) -> Assessment:
    """Asks the judge whether the goal calls for the expectations that changed."""
    assert inquiry.judge, "this stage is needed only with a judge"
    terms, limit = inquiry.terms, inquiry.settings.evidence_chars
    quotes = await called_for(
        inquiry.judge,
        terms.spec,
        scrubbed(tuple(clearing.clearable(terms.open(assessment.findings))), inquiry.secrets),
        scrubbed(await inquiry.reading(lambda subject: subject.diff(limit)), inquiry.secrets),
        evidence_chars=limit,
        retry_delay=inquiry.settings.retry_delay,
        spend=inquiry.spend,
        read=_reader(inquiry, old=True),
    )
    return replace(assessment, findings=clearing.called_for_by_goal(assessment.findings, quotes))


async def second_opinion(inquiry: Inquiry, assessment: Assessment) -> Assessment:
    """Asks the reviewer, unless it has seen this very work or has had its rounds. Raises ReviewError."""
    assert inquiry.reviewer, "this stage is needed only with a reviewer"
    terms, rounds = inquiry.terms, inquiry.terms.rounds(assessment)
    key = await inquiry.reading(lambda subject: key_of(subject, terms.spec, terms.outputs))
    if key and len(rounds) < MOST_ROUNDS and all(each.key != key for each in rounds):
        diff = await inquiry.reading(lambda subject: subject.diff(inquiry.settings.evidence_chars))
        question = scrubbed(briefing.question(terms.spec, diff, rounds, terms.overruling), inquiry.secrets)
        found = await review(inquiry.reviewer, inquiry.original, inquiry.reading, terms.spec, question)
        rounds = (*rounds, Round(key, tuple(_without_keys(each, inquiry.secrets) for each in found)))
    return replace(assessment, reviews=rounds, reviewed=any(each.key == key for each in rounds))


async def objections(inquiry: Inquiry, assessment: Assessment) -> Assessment:
    """Runs the reviewer's tests. Raises ReviewError."""
    terms, stage = inquiry.terms, assessment.stages[0]
    rounds = await trial.tried(
        _with_patience(inquiry, assessment.checks),
        inquiry.reading,
        terms.checks,
        terms.rounds(assessment),
        lambda each: is_to_be_tried(terms, each, stage),
        [check.command for check in assessment.checks if check.excused],
    )
    after = replace(assessment, reviews=rounds)
    known = stage == "retest"  # the agent cannot have disputed a test that it has not seen
    disputing = raised_in(terms.last_reply) if known else ""
    return replace(after, findings=trial.with_doubts(after.findings, terms.standing(after), disputing))


# Each stage that gathers evidence, and what a person who waits for it is told.
STAGES: dict[Stage, tuple[Callable[[Inquiry, Assessment], Awaitable[Assessment]], str]] = {
    "checks": (checks, "Running the checks"),
    "measure": (measure, "Running the measure"),
    "proof": (proof, "Running the tests on the old and the new source"),
    "judge": (verdict, "Asking the judge"),
    "expectations": (expectations, "Asking the judge about the changed tests"),
    "retest": (objections, "Running the reviewer's tests again"),
    "review": (second_opinion, "Asking the reviewer"),
    "objections": (objections, "Running the reviewer's tests"),
}


async def assess(inquiry: Inquiry, tell: Callable[[str], None] = lambda _: None) -> Assessment:
    """Runs all the stages in one go.

    It stops at a failing check or a missed target, since no agent needs advice.
    """
    terms, assessment = inquiry.terms, Assessment()
    while assessment.stages and not _has_failed(assessment):
        if (stage := assessment.stages[0]) in STAGES:
            perform, doing = STAGES[stage]
            tell(doing)
            assessment = await perform(inquiry, assessment)
        if stage == "checks":
            assessment = terms.sorted_into(assessment, assessment.findings)
        if stage in ("checks", "measure"):
            assessment = replace(assessment, proof=evident_proof(terms, assessment))
        assessment = replace(assessment, stages=stages_left(terms, assessment))
    return assessment


def _has_failed(assessment: Assessment) -> bool:
    return falls_short(assessment) or any(check.failed for check in assessment.checks)


def _without_keys(objection: Objection, secrets: Sequence[str]) -> Objection:
    """Scrubs API keys.

    If that changes the test's file, it can no longer be written back, so it becomes an opinion.
    """
    safe = scrubbed(objection, secrets)
    return safe if safe.content == objection.content else safe.as_opinion("Its file holds a key of yours.")


def _with_patience(inquiry: Inquiry, checks: Sequence[CheckResult]) -> Original:
    least = inquiry.settings.slow_check
    patience = {check.command: max(least, 5 * (check.seconds + 1)) for check in checks}
    return replace(inquiry.original, patience=patience)


def _reader(inquiry: Inquiry, *, old: bool) -> Reader:
    """The subject's files, as text that a judge may be shown."""

    async def read(paths: Sequence[str]) -> dict[str, str]:
        names = {
            path: relative_path(inquiry.folder, path) if Path(path).is_absolute() else path for path in paths
        }
        contents = await inquiry.reading(
            lambda subject: subject.read([*filter(None, names.values())], old=old)
        )
        return {
            path: scrubbed(contents[name].decode("utf-8-sig", errors="replace"), inquiry.secrets)
            for path, name in names.items()
            if name and name in contents and b"\0" not in contents[name]
        }

    return read
