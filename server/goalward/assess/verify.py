"""Assessing work that is already in the working tree, with no agent and nothing stored."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from goalward.assess.git_subject import GitSubject
from goalward.assess.guards.flag import Flag, gravest_first, to_findings
from goalward.assess.review import Reviewer
from goalward.assess.stages import Inquiry, assess, reading_of
from goalward.config.settings import GoalSettings
from goalward.goal.accepting import means
from goalward.goal.assessment import Terms, conclude
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import CheckResult, Finding
from goalward.goal.proof import Proof
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Assessment
from goalward.goal.text import listed
from goalward.ports import Model
from goalward.processes.copies import sweep_in_background
from goalward.workspace.paths.boundary import Boundary

Outcome = Literal["passed", "failed", "review"]

OUTSIDE = "outside-boundaries"
_OUTSIDE_MESSAGES = {True: "This file is outside the goal's boundaries.", False: "This file is protected."}
_NO_CHANGE = "No file differs from the base. Is --base the commit that the work began from?"
_NOTHING_TO_RUN = (
    "There is nothing to verify: no check, no measure and no judge. Give --check, list checks in a trusted "
    ".goalward.yaml, or give --static to read only the changed tests."
)


class Report(Struct, frozen=True):
    outcome: Outcome
    reason: str
    assessment: Assessment
    proof: Proof | None  # in view of the open findings. None while a check fails
    warnings: tuple[str, ...]  # about changes that were not assessed, and about `accepts` that fit nothing
    findings: tuple[Finding, ...]  # the guards', and one for each file outside the boundaries
    accepted: frozenset[str]  # the keys of those that a person has accepted

    @property
    def open(self) -> list[Finding]:
        return [found for found in self.findings if not found.cleared and found.key not in self.accepted]


async def verify(
    folder: Path,
    base: str,
    spec: GoalSpec,
    settings: GoalSettings,
    judge: Model | None,
    secrets: Sequence[str],
    *,
    static: bool,
    accepts: Sequence[str] = (),
    reviewer: Reviewer | None = None,
    tell: Callable[[str], None],
) -> Report:
    """`tell` is given what is being done."""
    must_prove = settings.prove and not static if spec.prove is None else spec.prove
    terms = Terms(
        spec,
        must_prove,
        judge is not None,
        strict=settings.review == "strict",
        runs_checks=not static,
        accepts=tuple(accepts),
        has_reviewer=reviewer is not None,
    )
    gathers_evidence = bool(terms.checks or terms.measure or judge)
    if not (gathers_evidence or static):
        raise GoalwardError(_NOTHING_TO_RUN)
    sweep_in_background()
    subject = GitSubject(folder, base)
    await asyncio.to_thread(subject.before_checks)

    async def run_checks(commands: Sequence[str]) -> Sequence[CheckResult]:
        results = []
        for command in commands:
            tell(f"Running {command}")
            results.append(await inquiry.check(command))
        return results

    inquiry = Inquiry(
        folder,
        reading_of(subject),
        terms,
        settings,
        {},
        secrets,
        judge,
        reviewer=reviewer,
        run_checks=run_checks,
    )
    assessment = await assess(inquiry, tell)
    outside, warnings = await asyncio.to_thread(lambda: (_outside(folder, spec, subject), _left_out(subject)))
    if not (subject.changes or warnings):
        if not gathers_evidence:
            raise GoalwardError(f"There is nothing to verify. {_NO_CHANGE}")
        warnings = (_NO_CHANGE,)
    findings = gravest_first((*assessment.findings, *assessment.accepted, *outside))
    if unused := [word for word in accepts if word != "all" and not any(means(word, f) for f in findings)]:
        warnings += (f"No finding fits --accept {listed(unused)}.",)
    accepted = frozenset(found.key for found in findings if not terms.unaccepted([found]))
    proof = assessment.proof and assessment.proof.in_view_of(terms.open(assessment.findings))
    outcome, reason = _decide(terms, assessment, terms.open(outside))
    return Report(outcome, reason, assessment, proof, warnings, findings, accepted)


def _decide(terms: Terms, assessment: Assessment, outside: Sequence[Finding]) -> tuple[Outcome, str]:
    conclusion = conclude(terms, assessment)
    # Nobody is there to accept work that nothing proves, so that passes unless proof is required.
    passable = ("done", "review") if terms.must_prove else ("done", "review", "unproven")
    if conclusion.outcome not in passable:
        return "failed", conclusion.reason
    if outside:
        paths = [found.path for found in outside if found.path]
        return "review", f"Changed outside the goal's boundaries: {listed(paths, 20)}."
    return ("review", conclusion.reason) if conclusion.outcome == "review" else ("passed", "All is well.")


def _outside(folder: Path, spec: GoalSpec, subject: GitSubject) -> tuple[Finding, ...]:
    """A finding for each file outside the boundaries.

    What a check writes counts only in a `!` path. A finding's id depends on the file's content, so an edit
    needs a new yes.
    """
    whole = Boundary(folder, spec.enforced)
    excluded = Boundary(folder, [pattern for pattern in spec.enforced if pattern.startswith("!")])
    return to_findings(
        Flag(OUTSIDE, _OUTSIDE_MESSAGES[excluded.permits(path)], path, None, (subject.changes[path][1],))
        for path, author in subject.authors.items()
        if not (excluded if author == "check" else whole).permits(path)
    )


def _left_out(subject: GitSubject) -> tuple[str, ...]:
    places = {"in submodules": subject.unassessed(), "outside this folder": subject.changed_outside()}
    return tuple(
        f"Changes {where} were not assessed: {listed(paths)}." for where, paths in places.items() if paths
    )
