"""Guards: did the changes weaken what the checks test? No model is asked, and nothing is run."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from goalward.assess.guards import paths
from goalward.assess.guards.change import Change, Versions
from goalward.assess.guards.counts import inspect_counts
from goalward.assess.guards.definitions import changed_definitions, changed_measure, may_define_check
from goalward.assess.guards.examples import changed_examples
from goalward.assess.guards.expected import rewritten_expectations
from goalward.assess.guards.flag import Flag, gravest_first, to_findings
from goalward.assess.guards.source import sources_that_know_tests
from goalward.assess.guards.weakening import weakened_tests
from goalward.goal.evidence import Finding
from goalward.goal.records import replace

__all__ = ["concerns", "gravest_first", "inspect_changes", "inspect_counts"]


def concerns(path: str, checks: Sequence[str]) -> bool:
    """Whether a changed file is worth reading, going by its name alone."""
    return bool(paths.language_of(path)) or paths.holds_expectations(path) or may_define_check(path, checks)


def inspect_changes(
    versions: Versions,
    checks: Sequence[str],
    read: Callable[[str], bytes | None],
    listing: Callable[[], Iterable[str]] = tuple,
    since_turns: Mapping[int, Versions] | None = None,
    measure: str | None = None,
) -> tuple[Finding, ...]:
    """Compare files at the start and now. `read` gives any other file, and `listing` all paths. Blocking.

    `since_turns` compares the end of earlier turns with now, which guards the tests that those turns wrote.
    The `measure` is among the `checks` too, and a change to what it runs is reported as its own.
    """
    changes = _changes(versions, checks)
    flags = [
        *weakened_tests(changes, checks),
        *rewritten_expectations(changes),
        *changed_examples(changes, checks, read),
        *sources_that_know_tests(changes, read, listing),
        *changed_definitions(changes, checks, read),
    ]
    if measure and (own := list(changed_measure(changes, measure, read))):
        told = {flag.path for flag in own}
        flags = [*own, *(flag for flag in flags if flag.rule != "check-changed" or flag.path not in told)]
    for turn, later in sorted((since_turns or {}).items()):
        flags += _since_turn(turn, versions, later, checks, flags)
    return to_findings(flags)


def _changes(versions: Versions, checks: Sequence[str]) -> list[Change]:
    every = (Change.of(path, *versions[path]) for path in sorted(versions) if concerns(path, checks))
    return [change for change in every if change.before != change.after]


def _since_turn(
    turn: int, versions: Versions, later: Versions, checks: Sequence[str], known: list[Flag]
) -> list[Flag]:
    """What has weakened in the tests that an earlier turn wrote.

    It leaves out what is reported already, and changes that merely undo an earlier finding.
    """
    raised = {(flag.path, flag.rule, flag.identity) for flag in known}
    places = {(flag.path, flag.line, flag.test, flag.severity) for flag in known}
    flags = [
        replace(flag, since=turn)
        for flag in _in_tests(later, checks)
        if (flag.path, flag.rule, flag.identity) not in raised
        and (flag.path, flag.line, flag.test, flag.severity) not in places
    ]
    if not flags:
        return []
    until = {path: (versions.get(path, (now,))[0], then) for path, (then, now) in later.items()}
    undone = {(flag.path, flag.test) for flag in _in_tests(until, checks)}
    undone -= {(flag.path, flag.test) for flag in known}
    return [flag for flag in flags if (flag.path, flag.test) not in undone]


def _in_tests(versions: Versions, checks: Sequence[str]) -> list[Flag]:
    changes = _changes(versions, checks)
    return [*weakened_tests(changes, checks), *rewritten_expectations(changes)]
