"""What the guards find in the changes since the start. Blocking."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from goalward.assess import guards
from goalward.assess.guards.change import Versions
from goalward.assess.guards.paths import may_hold_tests
from goalward.checkpoints.ledger import Ledger
from goalward.goal.evidence import CheckResult, Finding
from goalward.goal.state import Goal

MOST_EARLIER_TURNS = 20
MAX_READ_BYTES = 2 * 1024 * 1024


def inspect(goal: Goal, ledger: Ledger) -> tuple[Finding, ...]:
    """The user's and pulled changes raise a finding only in a test that failed at the start."""
    checks = goal.spec.checks

    def read(path: str) -> bytes | None:
        content = ledger.read([path]).get(path)
        return content if content is not None and len(content) <= MAX_READ_BYTES else None

    def versions(everyone: bool) -> dict[str, tuple[bytes | None, bytes | None]]:
        paths = [file.path for file in ledger.files(everyone=everyone) if guards.concerns(file.path, checks)]
        return ledger.versions(paths, everyone=everyone) if paths else {}

    own = versions(everyone=False)
    earlier = since_turns(goal, ledger)
    findings = guards.inspect_changes(own, checks, read, ledger.paths, earlier) if own or earlier else ()
    failing = [check for check in goal.baseline or () if check.failed or check.outcome == "skipped"]
    if (
        not failing
        or ledger.files(everyone=True) == ledger.files()
        or (whole := versions(everyone=True)) == own
    ):
        return findings
    known = {(found.path, found.rule, found.test, found.message) for found in findings}
    others = (
        found
        for found in guards.inspect_changes(whole, checks, read)
        if (found.path, found.rule, found.test, found.message) not in known
        and failed_at_start(found, failing)
    )
    return tuple(sorted((*findings, *others), key=lambda found: found.severity != "weakens"))


def since_turns(goal: Goal, ledger: Ledger) -> Mapping[int, Versions]:
    """What has become of the tests that earlier turns wrote."""
    return ledger.versions_since_turns(
        may_hold_tests, lambda path: guards.concerns(path, goal.spec.checks), MOST_EARLIER_TURNS
    )


def tests_changed(ledger: Ledger) -> bool:
    return any(may_hold_tests(file.path) for file in ledger.files(everyone=True))


def failed_at_start(finding: Finding, failing: Sequence[CheckResult]) -> bool:
    """In doubt, it did: a check's output may be cut, or name nothing."""
    if finding.path is None:
        return True
    name = finding.test[-1] if finding.test else PurePosixPath(finding.path).stem
    return any(
        not check.problems
        or name in check.output
        or any(name in problem.message for problem in check.problems)
        or (finding.path in check.output and not check.tests_run)
        or "characters cut" in check.output
        for check in failing
    )
