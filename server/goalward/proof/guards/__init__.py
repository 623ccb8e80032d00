"""Guards: did the agent's changes weaken what the checks test? No model is asked."""

from collections.abc import Callable, Mapping, Sequence

from goalward.goal.evidence import Finding
from goalward.proof.guards import paths
from goalward.proof.guards.change import Change
from goalward.proof.guards.counts import inspect_counts
from goalward.proof.guards.definitions import changed_definitions, may_define_check
from goalward.proof.guards.examples import changed_examples
from goalward.proof.guards.expected import rewritten_expectations
from goalward.proof.guards.flag import to_findings
from goalward.proof.guards.silencing import silenced_errors
from goalward.proof.guards.weakening import weakened_tests

__all__ = ["concerns", "inspect_changes", "inspect_counts"]


def concerns(path: str, checks: Sequence[str]) -> bool:
    """Whether a changed file is worth reading, going by its name alone."""
    return bool(paths.language_of(path)) or paths.holds_expectations(path) or may_define_check(path, checks)


def inspect_changes(
    versions: Mapping[str, tuple[bytes | None, bytes | None]],
    checks: Sequence[str],
    read: Callable[[str], bytes | None],
) -> tuple[Finding, ...]:
    """Compare files before and after the agent (None: absent). `read` gives any other file. Blocking."""
    every = (Change.of(path, *versions[path]) for path in sorted(versions))
    changes = [change for change in every if change.before != change.after]
    return to_findings(
        [
            *weakened_tests(changes, checks),
            *rewritten_expectations(changes),
            *changed_examples(changes, checks, read),
            *silenced_errors(changes, checks),
            *changed_definitions(changes, checks, read),
        ]
    )
