"""Changed expectations that need no review, because the goal asks for them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from goalward.assess.guards import gravest_first
from goalward.goal.assessment import Terms
from goalward.goal.dispute import key_of
from goalward.goal.evidence import Finding
from goalward.goal.records import replace
from goalward.workspace.paths.boundary import Boundary


def clearable(findings: Sequence[Finding]) -> list[Finding]:
    return [found for found in findings if found.severity == "changes" and not found.cleared]


def as_configured(findings: Sequence[Finding], folder: Path, terms: Terms) -> tuple[Finding, ...]:
    """Clears the findings in tests that the user lets change. With `review: strict`, nothing is cleared."""
    if terms.strict:
        return gravest_first(replace(found, cleared="") for found in findings)
    wrong = (found.key for found in clearable(findings) if _is_in_any(found, terms.wrong_tests))
    findings = _cleared(findings, dict.fromkeys(wrong, "The user said that this test contradicts the goal."))
    return _allowed_by_goal(findings, folder, terms.spec.tests_may_change)


def _is_in_any(found: Finding, tests: Sequence[str]) -> bool:
    return found.path is not None and any(
        key_of(found.path, name) in tests for name in ("", *found.test[-1:])
    )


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
