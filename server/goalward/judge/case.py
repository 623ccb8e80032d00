"""Everything that the judge is shown about one turn."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from goalward.goal.evidence import BackgroundProcess, CheckResult, FileChange, Finding, ToolCall, Watch
from goalward.goal.measure.figures import Measurement
from goalward.goal.spec import GoalSpec


@dataclass(frozen=True)
class Case:
    spec: GoalSpec
    checks: tuple[CheckResult, ...] = ()
    findings: tuple[Finding, ...] = ()
    files: tuple[FileChange, ...] = ()  # since the start
    turn_files: tuple[FileChange, ...] = ()
    diff: str = ""  # since the start
    tool_calls: tuple[ToolCall, ...] = ()
    reply: str = ""
    evidence: str | None = None  # given with the agent's claim that it has finished
    earlier: tuple[str, ...] = ()  # verdicts in brief, oldest first
    processes: tuple[BackgroundProcess, ...] = ()
    watches: tuple[Watch, ...] = ()
    now: float = 0.0
    accepted: int = 0  # how many findings the user has accepted; they are not in `findings`
    proof: tuple[str, ...] = ()  # what running the tests on the old and the new source showed, a fact each
    named: Mapping[str, str] = field(default_factory=dict)  # the text of the files that the goal names
    requested: Mapping[str, str | None] = field(default_factory=dict)  # by the judge; None cannot be had
    may_read: bool = False
    listed: Mapping[str, str] = field(default_factory=dict)  # what is in each folder that the judge asked for
    searched: Mapping[str, str] = field(default_factory=dict)  # the lines with each text that it asked for
    baseline: tuple[CheckResult, ...] = ()
    measurement: Measurement | None = None
    wrong_tests: tuple[str, ...] = ()  # by the user's word, where the agent disputed them
    right_tests: tuple[str, ...] = ()
    tasks_done: tuple[str, ...] = ()  # of the plan that the goal is a task of
