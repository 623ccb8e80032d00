"""Changed expectations that need no review, because the goal asks for them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from goalward.goal.evidence import Finding
from goalward.proof.guards import gravest_first
from goalward.workspace.paths.boundary import Boundary


def clearable(findings: Sequence[Finding]) -> list[Finding]:
    return [found for found in findings if found.severity == "changes" and not found.cleared]


def allowed_by_goal(
    findings: Sequence[Finding], folder: Path, patterns: Sequence[str]
) -> tuple[Finding, ...]:
    """`patterns` are those of `tests may change`."""
    allowed = Boundary(folder, patterns)
    keys = [
        found.key for found in clearable(findings) if patterns and found.path and allowed.permits(found.path)
    ]
    return _cleared(findings, dict.fromkeys(keys, "The goal lets these tests change."))


def called_for_by_goal(findings: Sequence[Finding], quotes: Mapping[str, str]) -> tuple[Finding, ...]:
    """`quotes` are the goal's words that the judge gave, by the finding's key."""
    reasons = {key: f"The judge says that the goal calls for it: “{words}”." for key, words in quotes.items()}
    return _cleared(findings, reasons)


def uncleared(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    return gravest_first(replace(found, cleared="") for found in findings)


def _cleared(findings: Sequence[Finding], reasons: Mapping[str, str]) -> tuple[Finding, ...]:
    return gravest_first(replace(found, cleared=reasons.get(found.key, found.cleared)) for found in findings)
