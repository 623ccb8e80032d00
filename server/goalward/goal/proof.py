"""How well finished work is shown to work."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from goalward.goal.evidence import CheckResult, Finding
from goalward.goal.text import one_line

Level = Literal["proven", "checked", "judged"]
IN_DOUBT = "The checks pass, but a finding may be why. That is no proof until you accept the finding."


class Proof(Struct, frozen=True):
    """`proven`: the work turned a test or a check from red to green. `checked`: the checks pass, and no more
    is known. `judged`: no check ran.
    """

    level: Level
    facts: tuple[str, ...] = ()  # sentences, the one that decided the level first
    obstructed: bool = False  # more cannot be shown with these checks, whatever the agent does
    flaky: bool = False  # a test failed and passed on the same files

    @property
    def summary(self) -> str:
        return " ".join([f"{self.level.capitalize()}:", *self.facts[:1]])

    def in_view_of(self, open_findings: Sequence[Finding]) -> "Proof":
        """Not `proven` while a finding that nobody has accepted could be why the checks pass."""
        doubted = any(found.severity == "weakens" for found in open_findings)
        return Proof("checked", (IN_DOUBT, *self.facts)) if doubted and self.level == "proven" else self


def from_checks(passed: Sequence[CheckResult], baseline: Sequence[CheckResult]) -> Proof:
    """What passing checks show by themselves."""
    if not passed:
        return Proof("judged", ("No check ran.",), obstructed=True)
    before = {check.command for check in baseline if check.outcome == "passed"}
    lead, pronoun = ("The check passes", "it") if len(passed) == 1 else ("The checks pass", "they")
    return Proof(
        "checked",
        (
            f"{lead}, as {pronoun} did before."
            if before >= {check.command for check in passed}
            else f"{lead}.",
        ),
    )


def failed_before(command: str) -> str:
    return f"The check `{one_line(command, 80)}` failed at the start and passes now."
