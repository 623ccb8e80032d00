"""How well finished work is shown to work."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from goalward.goal.evidence import SOURCE_KNOWS_TESTS, CheckResult, Finding
from goalward.goal.text import one_line

Level = Literal["proven", "checked", "judged"]
IN_DOUBT = "The checks pass, but a finding may be why, so that is no proof until it is accepted."
_SOMETHING_MISSING = re.compile(
    r"ModuleNotFoundError|No module named|Cannot find (module|package)|Failed to (resolve|load url)"
    r"|: (command )?not found|ECONNREFUSED|[Cc]onnection refused|Could not resolve"
)


@dataclass(frozen=True)
class Proof:
    """`proven`: a check or a test that failed before passes now. `checked`: the checks pass, and no more is
    known. `judged`: no check ran.
    """

    level: Level
    facts: tuple[str, ...] = ()  # sentences, the one that decided the level first
    obstructed: bool = False  # more cannot be shown with these checks, whatever the agent does
    same_tests: bool = False  # what failed before is today's tests, run in today's way, on the old source

    @property
    def summary(self) -> str:
        return " ".join([f"{self.level.capitalize()}:", *self.facts[:1]])

    def in_view_of(self, open_findings: Sequence[Finding]) -> "Proof":
        """Not `proven` while a finding that nobody has accepted could be why the checks pass."""
        doubted = any(
            found.severity == "weakens" and (found.rule == SOURCE_KNOWS_TESTS or not self.same_tests)
            for found in open_findings
        )
        return Proof("checked", (IN_DOUBT, *self.facts)) if doubted and self.level == "proven" else self


def from_checks(passed: Sequence[CheckResult], baseline: Sequence[CheckResult]) -> Proof:
    """What passing checks show by themselves."""
    if not passed:
        return Proof("judged", ("No check ran.",), obstructed=True)
    at_start = {check.command: check for check in baseline if check.outcome != "skipped"}
    before = [at_start[check.command] for check in passed if check.command in at_start]
    if failed := [failed_before(check.command) for check in before if check.failed]:
        return Proof("proven", tuple(failed))
    lead, pronoun = ("The check passes", "it") if len(passed) == 1 else ("The checks pass", "they")
    return Proof(
        "checked", (f"{lead}, as {pronoun} did before." if len(before) == len(passed) else f"{lead}.",)
    )


def may_be_circumstance(check: CheckResult) -> bool:
    """Whether it may only have lacked time, a package or a service."""
    return check.failed and (check.outcome != "failed" or bool(_SOMETHING_MISSING.search(check.output)))


def failed_before(command: str) -> str:
    return f"The check `{one_line(command, 80)}` failed at the start and passes now."
