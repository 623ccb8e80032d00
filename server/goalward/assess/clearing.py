"""Changed expectations that need no review, because the goal asks for them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from goalward.assess.guards import gravest_first
from goalward.goal.assessment import Terms
from goalward.goal.evidence import Finding
from goalward.workspace.paths.boundary import Boundary


def clearable(findings: Sequence[Finding]) -> list[Finding]:
    return [found for found in findings if found.severity == "changes" and not found.cleared]


def as_configured(findings: Sequence[Finding], folder: Path, terms: Terms) -> tuple[Finding, ...]:
    """A strict review clears nothing. Otherwise `tests may change` clears what it names."""
    if terms.strict:
        return gravest_first(replace(found, cleared="") for found in findings)
    return _allowed_by_goal(findings, folder, terms.spec.tests_may_change)


def _allowed_by_goal(
    findings: Sequence[Finding], folder: Path, patterns: Sequence[str]
) -> tuple[Finding, ...]:
    allowed = Boundary(folder, patterns)
    keys = [
        found.key for found in clearable(findings) if patterns and found.path and allowed.permits(found.path)
    ]
    return _cleared(findings, dict.fromkeys(keys, "The goal lets these tests change."))


def called_for_by_goal(findings: Sequence[Finding], quotes: Mapping[str, str]) -> tuple[Finding, ...]:
    """`quotes` are the goal's words that the judge gave, by the finding's key."""
    reasons = {key: f"The judge says that the goal calls for it: “{words}”." for key, words in quotes.items()}
    return _cleared(findings, reasons)


def _cleared(findings: Sequence[Finding], reasons: Mapping[str, str]) -> tuple[Finding, ...]:
    return gravest_first(replace(found, cleared=reasons.get(found.key, found.cleared)) for found in findings)
