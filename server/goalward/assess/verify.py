"""Assessing work that is already in the working tree, with no agent and nothing stored."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from goalward.assess.git_subject import GitSubject
from goalward.assess.review import Reviewer
from goalward.assess.stages import Inquiry, assess, reading_of
from goalward.config.settings import GoalSettings
from goalward.goal.assessment import Terms, conclude
from goalward.goal.evidence import CheckResult
from goalward.goal.proof import Proof
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Assessment
from goalward.goal.text import listed
from goalward.ports import Model
from goalward.processes.copies import sweep_in_background
from goalward.workspace.paths.boundary import Boundary


@dataclass(frozen=True)
class Report:
    outcome: Literal["passed", "failed", "review"]
    reason: str
    assessment: Assessment
    proof: Proof | None  # in view of the open findings. None while a check fails
    warnings: tuple[str, ...]  # about changes that were not assessed


async def verify(
    folder: Path,
    base: str,
    spec: GoalSpec,
    settings: GoalSettings,
    judge: Model | None,
    secrets: Sequence[str],
    *,
    static: bool,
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
        has_reviewer=reviewer is not None,
    )
    sweep_in_background()
    subject = GitSubject(folder, base)
    await asyncio.to_thread(subject.note_before_checks)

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
    proof = assessment.proof and assessment.proof.in_view_of(terms.open(assessment.findings))
    report = Report("passed", "All is well.", assessment, proof, warnings)
    conclusion = conclude(terms, assessment)
    # Nobody is there to accept work that nothing proves, so that passes unless proof is required.
    if conclusion.outcome not in ("done", "review", "unproven") or (
        conclusion.outcome == "unproven" and must_prove
    ):
        return replace(report, outcome="failed", reason=conclusion.reason)
    if outside:
        return replace(
            report, outcome="review", reason=f"Changed outside the goal's boundaries: {listed(outside, 20)}."
        )
    return (
        replace(report, outcome="review", reason=conclusion.reason)
        if conclusion.outcome == "review"
        else report
    )


def _outside(folder: Path, spec: GoalSpec, subject: GitSubject) -> list[str]:
    """What a check writes is held only to the exclusions."""
    whole = Boundary(folder, spec.enforced)
    excluded = Boundary(folder, [pattern for pattern in spec.enforced if pattern.startswith("!")])
    authors = subject.authors
    return [path for path in authors if not (excluded if authors[path] == "check" else whole).permits(path)]


def _left_out(subject: GitSubject) -> tuple[str, ...]:
    places = {"in submodules": subject.unassessed(), "outside this folder": subject.changed_outside()}
    return tuple(
        f"Changes {where} were not assessed: {listed(paths)}." for where, paths in places.items() if paths
    )
