"""The checks, the guards, the proof and the judge, once."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path
from typing import Literal

from goalward.assess import clearing, guards
from goalward.assess.checks import run_check
from goalward.assess.copy.bench import Work
from goalward.assess.proof import ONLY_TESTS_CHANGED, prove
from goalward.config.settings import GoalSettings
from goalward.goal.assessment import describe_failure
from goalward.goal.evidence import CheckResult, Finding, Verdict
from goalward.goal.proof import Proof
from goalward.goal.spec import GoalSpec
from goalward.goal.text import counted, listed
from goalward.verify.judging import Judge
from goalward.verify.revisions import Difference
from goalward.workspace.paths.boundary import Boundary

# The proof sees no submodule, which may be where the source changed.
_WITH_SUBMODULES = {ONLY_TESTS_CHANGED: "Tests changed, and so did a submodule, which was not assessed."}


@dataclass(frozen=True)
class Report:
    checks: tuple[CheckResult, ...]
    findings: tuple[Finding, ...]
    proof: Proof | None = None  # None while a check fails
    verdict: Verdict | None = None
    must_prove: bool = False
    outside: tuple[str, ...] = ()  # changed files that the goal's boundaries do not permit
    warnings: tuple[str, ...] = ()  # about changes that were not assessed

    @property
    def standing_proof(self) -> Proof | None:
        return self.proof and self.proof.in_view_of([found for found in self.findings if not found.cleared])

    @property
    def conclusion(self) -> tuple[Literal["passed", "failed", "review"], str]:
        if failing := [check for check in self.checks if check.failed]:
            return "failed", f"The {describe_failure(failing[0])}."
        if self.verdict and (self.verdict.verdict != "done" or self.verdict.unmet):
            unmet = f"Not met: {listed(self.verdict.unmet)}. " if self.verdict.unmet else ""
            return "failed", f"The judge does not say done. {unmet}{self.verdict.reason}"
        if self.must_prove and not (self.proof and self.proof.level == "proven"):
            return "failed", "Proof is required, and no check or test is shown to have failed before."
        if self.outside:
            return "review", f"Changed outside the goal's boundaries: {listed(self.outside, 20)}."
        if count := sum(not found.cleared for found in self.findings):
            return "review", f"{counted(count, 'finding')} {'needs' if count == 1 else 'need'} a review."
        return "passed", "All is well."


async def assess(
    folder: Path,
    base: str,
    spec: GoalSpec,
    settings: GoalSettings,
    judge: Judge | None,
    *,
    static: bool,
    tell: Callable[[str], None],
) -> Report:
    """`tell` is given what is being done."""
    checks = []
    secrets = judge.secrets if judge else ()
    for command in () if static else spec.checks:
        tell(f"Running {command}")
        checks.append(
            await run_check(command, folder, timeout=settings.check_timeout, env={}, secrets=secrets)
        )
    work = Difference(folder, base)  # read after the checks, which may write
    findings = await asyncio.to_thread(
        lambda: guards.inspect_changes(work.versions, spec.checks, work.read, lambda: work.paths)
    )
    must_prove = settings.prove and not static if spec.prove is None else spec.prove
    outside = tuple(filterfalse(Boundary(folder, spec.paths).permits, work.versions))
    submodules = await asyncio.to_thread(work.changed_submodules)
    left_out = {
        "in submodules": submodules,
        "outside this folder": await asyncio.to_thread(work.changed_outside),
    }
    warnings = tuple(
        f"Changes {where} were not assessed: {listed(paths)}." for where, paths in left_out.items() if paths
    )
    report = Report(tuple(checks), findings, must_prove=must_prove, outside=outside, warnings=warnings)
    passing = not any(check.failed for check in checks)
    if passing:
        tell("Running the tests on the old and the new source")
        trial = Work(
            folder,
            work.restorable,
            lambda to: asyncio.to_thread(work.export, to),
            settings.check_timeout,
            secrets=secrets,
        )
        proof, findings = await prove(trial, checks, (), findings)
        if submodules:
            proof = replace(proof, facts=tuple(_WITH_SUBMODULES.get(fact, fact) for fact in proof.facts))
        report = replace(report, proof=proof)
    findings = clearing.as_configured(findings, folder, spec, settings.review)
    if judge and report.proof:
        tell("Asking the judge")
        if settings.review != "strict":
            quotes = await judge.called_for(spec, work, clearing.clearable(findings))
            findings = clearing.called_for_by_goal(findings, quotes)
        report = replace(
            report, verdict=await judge.verdict(spec, work, report.checks, findings, report.proof)
        )
    return replace(report, findings=findings)
