"""What is known about a turn. Workspace paths are relative and use `/`; lines count from 1."""

from typing import Literal

from msgspec import Struct

from goalward.goal.messages import Remedy

Origin = Literal["goalward", "user", "agent"]
ToolKind = Literal["read", "edit", "execute", "other"]
# Empty where the agent did not say. A command that `completed` may have failed, if it has no exit code.
CallOutcome = Literal["", "completed", "failed", "denied"]
Author = Literal["agent", "user", "check", "pulled", "unknown"]
# Why a conversation cannot go on: its context is full, or the model refuses it.
DeadEnd = Literal["overflow", "refusal"]
Severity = Literal["weakens", "changes"]

SOURCE_KNOWS_TESTS = "source-knows-tests"
MEASURE_CHANGED = "measure-changed"
# Findings for a linter's or a compiler's exemption that hides nothing which was checked before.
EXEMPTIONS = frozenset({"warning-silenced", "line-exempted"})
# Findings that a goal may well ask for: a test expects something else, or was removed with its code.
ALTERED_EXPECTATIONS = EXEMPTIONS.union(
    {"assertion-changed", "case-changed", "expectation-changed", "example-changed", "test-obsolete"}
)


class Usage(Struct, frozen=True):
    generated: int = 0  # output and reasoning tokens
    input: int = 0
    cost: float | None = None  # None where no figure was reported
    estimated: bool = False

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            self.generated + other.generated,
            self.input + other.input,
            sum(costs) if costs else None,
            self.estimated or other.estimated,
        )


class ToolCall(Struct, frozen=True):
    kind: ToolKind
    title: str
    paths: tuple[str, ...] = ()  # as the agent gave them: absolute, or relative to the workspace
    command: str | None = None
    digest: str = ""  # of the whole input, so that equal calls can be told from different ones
    # A time that is not known is None.
    began: float | None = None
    ended: float | None = None
    leaves_job: bool = False
    outcome: CallOutcome = ""
    exit_code: int | None = None
    # the end of the output, as the agent reported it
    output: str = ""

    @property
    def request(self) -> tuple[object, ...]:
        """What the agent asked for. It is the same each time that the call is made."""
        return self.kind, self.title, self.paths, self.command, self.digest


class Attempt(Struct, frozen=True):
    """How one prompt to the agent ended. Only `ended` counts as a turn.

    `failed` is worth retrying. `unusable` (not installed, not logged in, no hooks) is not, and its
    `error` names the fix. `cancelled` means that the user or Goalward stopped it.
    """

    outcome: Literal["ended", "cancelled", "failed", "rate_limited", "unusable"]
    reply: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    usage: Usage = Usage()  # of this attempt alone
    error: str = ""
    retry_after: float | None = None  # seconds, where a rate limit says
    dead_end: DeadEnd | None = None
    # Calls made by other conversations in the same folder, where the adapter can see them.
    other_calls: tuple[ToolCall, ...] = ()
    remedies: tuple[Remedy, ...] = ()  # for the error


class FileChange(Struct, frozen=True):
    path: str
    change: Literal["added", "modified", "deleted"]
    added: int = 0  # lines; both are 0 for a binary or unstored file
    removed: int = 0
    author: Author = "agent"  # if there were several, the one that counts most against the agent
    reason: str = ""  # how the author is known


class NetChanges(Struct, frozen=True):
    """The net changes since the start, without the user's or pulled ones. `more` counts unlisted files."""

    files: tuple[FileChange, ...] = ()
    more: int = 0


class Undone(Struct, frozen=True):
    """A turn whose changes to `paths` were undone. With no paths, the whole turn was undone."""

    turn: int
    paths: tuple[str, ...] = ()


class Changes(Struct, frozen=True):
    """What a snapshot found, less the user's and pulled changes."""

    files: tuple[FileChange, ...] = ()
    before: str = ""  # a tree's id; equal trees have equal ids
    after: str = ""
    touched: tuple[str, ...] = ()  # files that were written, even if their contents are the same


class TakenWork(Struct, frozen=True):
    """The files in which an agent's command discarded, stashed or committed the user's uncommitted work."""

    discarded: tuple[str, ...] = ()
    committed: tuple[str, ...] = ()


class Drift(Struct, frozen=True):
    """How the workspace changed while a stage of an assessment ran."""

    tree: str = ""
    moved: tuple[str, ...] = ()  # changed files that void the evidence
    by_user: bool = False
    # files that a check wrote, which count as outputs if it writes them again
    rewritten: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    violations: tuple[str, ...] = ()  # since the start
    changed: NetChanges | None = None


class Problem(Struct, frozen=True):
    """A source line that a check's output names. `column` counts characters from 1."""

    path: str
    line: int
    column: int | None
    message: str


class Tally(Struct, frozen=True):
    """What a failing check's output counts. Both numbers are 0 where it gives none."""

    tests: int = 0  # that failed
    errors: int = 0  # outside tests: a compiler's, a linter's
    fingerprint: str = ""  # equal for runs that fail in the same way
    # A digest of each failure's name, which stays the same while its message or its line changes.
    failing: tuple[str, ...] = ()


class CheckResult(Struct, frozen=True):
    """`skipped` is a slow check that has not been run for this turn."""

    command: str
    outcome: Literal["passed", "failed", "timed_out", "not_started", "skipped"]
    exit_code: int | None = None
    seconds: float = 0.0
    output: str = ""  # the failing parts and the end, bounded
    problems: tuple[Problem, ...] = ()
    tests_run: int | None = None
    tally: Tally | None = None
    excused: bool = False  # It fails only as it did at the start, and another task is expected to fix that.

    @property
    def failed(self) -> bool:
        return self.outcome not in ("passed", "skipped")

    @property
    def holds_up(self) -> bool:
        """Whether it keeps the goal from being done."""
        return self.failed and not self.excused

    @property
    def is_settled(self) -> bool:
        return self.outcome == "passed" or self.excused


class Finding(Struct, frozen=True):
    """A change that may have weakened a check. `key` stays the same while the change stands.

    One that `weakens` is always put to the user. One that `changes` an expectation is, unless it is cleared.
    """

    key: str
    rule: str
    message: str
    path: str | None = None
    line: int | None = None
    severity: Severity = "weakens"
    test: tuple[str, ...] = ()  # the groups around the test, then its name
    cleared: str = ""  # why it needs no decision from the user, if it is cleared
    lost: int = 0  # how many tests or cases no longer run because of it
    since: int = 0  # the turn whose tests it is compared with; 0 is the start


class Ruling(Struct, frozen=True):
    """The judge's word on one criterion."""

    name: str  # from `GoalSpec.criteria`, or the judge's own words
    met: bool
    evidence: str = ""


class Verdict(Struct, frozen=True):
    verdict: Literal["done", "continue", "wait", "blocked"]
    reason: str
    unmet: tuple[str, ...] = ()  # names from `GoalSpec.criteria`, or the judge's own words
    wait_on_pid: int | None = None
    wait_on_session: str | None = None
    wait_for_seconds: float | None = None
    criteria: tuple[Ruling, ...] = ()
    unrelated: tuple[str, ...] = ()  # changes that serve no criterion
    closer: bool | None = None  # whether the turn brought the goal closer, if the judge says


class ProcessId(Struct, frozen=True):
    """A pid alone may be reused; with its start time it names one process."""

    pid: int
    started: float


class BackgroundProcess(Struct, frozen=True):
    process: ProcessId
    command: str
    output: str | None = None  # its latest output, where that can be read


class Watch(Struct, frozen=True):
    """Releases when the process exits, or when output past `offset` matches a pattern."""

    id: str
    process: ProcessId
    log_file: str | None = None
    patterns: tuple[str, ...] = ()
    offset: int = 0


class Commit(Struct, frozen=True):
    id: str
    subject: str
