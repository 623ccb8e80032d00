"""Everything that the judge is shown about one turn."""

from collections.abc import Mapping

from msgspec import Struct

from goalward.goal.evidence import BackgroundProcess, CheckResult, FileChange, Finding, ToolCall, Watch
from goalward.goal.measure.figures import Measurement
from goalward.goal.spec import GoalSpec


class Case(Struct, frozen=True):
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
    # what running the tests on the old and the new source showed, one fact in each string
    proof: tuple[str, ...] = ()
    named: Mapping[str, str] = {}  # the text of the files that the goal names
    # the files that the judge asked for; None if one cannot be read
    requested: Mapping[str, str | None] = {}
    may_read: bool = False
    listed: Mapping[str, str] = {}  # what is in each folder that the judge asked for
    # for each text that it searched for, the lines that contain it
    searched: Mapping[str, str] = {}
    baseline: tuple[CheckResult, ...] = ()
    measurement: Measurement | None = None
    wrong_tests: tuple[str, ...] = ()  # disputed tests that the user has ruled wrong
    right_tests: tuple[str, ...] = ()
    tasks_done: tuple[str, ...] = ()  # the finished tasks of the plan, if the goal is a task
