"""What the guards find in the changes since the start. Blocking."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from goalward.assess import guards
from goalward.assess.guards.paths import may_hold_tests
from goalward.assess.proof.support import may_support_tests
from goalward.assess.subject import Subject
from goalward.goal.evidence import CheckResult, Finding

MAX_READ_BYTES = 2 * 1024 * 1024


def inspect(
    subject: Subject, checks: Sequence[str], baseline: Sequence[CheckResult], measure: str | None = None
) -> tuple[Finding, ...]:
    """The user's and pulled changes raise a finding only in a test that failed at the start."""

    def read(path: str) -> bytes | None:
        content = subject.read([path]).get(path)
        return content if content is not None and len(content) <= MAX_READ_BYTES else None

    def concerns(path: str) -> bool:
        return guards.concerns(path, checks)

    own, earlier = subject.versions("suspect", concerns), subject.since_turns(may_hold_tests, concerns)
    findings = (
        guards.inspect_changes(own, checks, read, subject.paths, earlier, measure) if own or earlier else ()
    )
    failing = [check for check in baseline if check.failed or check.outcome == "skipped"]
    if not failing or (whole := subject.versions("all", concerns)) == own:
        return findings
    known = {(found.path, found.rule, found.test, found.message) for found in findings}
    others = (
        found
        for found in guards.inspect_changes(whole, checks, read)
        if (found.path, found.rule, found.test, found.message) not in known
        and failed_at_start(found, failing)
    )
    return tuple(sorted((*findings, *others), key=lambda found: found.severity != "weakens"))


def tests_changed(subject: Subject) -> bool:
    """Whether any test may have changed, going by the files' names."""
    return any(
        may_hold_tests(file.path) or (file.change != "added" and may_support_tests(file.path))
        for file in subject.files()
    )


def failed_at_start(finding: Finding, failing: Sequence[CheckResult]) -> bool:
    """Whether the finding's test failed at the start.

    If unsure, assume that it did: a check's output may be cut, or name nothing.
    """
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
