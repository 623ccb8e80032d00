"""A goal as it is stored. Only `rules.apply` makes a new one. Times are seconds since the epoch."""

from dataclasses import dataclass
from typing import Literal

from goalward.goal.evidence import (
    CheckResult,
    FileChange,
    Finding,
    Origin,
    ProcessId,
    Usage,
    Verdict,
    Watch,
)
from goalward.goal.spec import GoalSpec

Cause = Literal[
    "user",
    "turns",
    "tokens",
    "time",
    "cost",
    "stalled",
    "boundary",
    "judge",
    "agent",
    "branch",
    "interrupted",
]
Phase = Literal["starting", "working", "diffing", "checking", "judging"]
QuestionKind = Literal["permission", "check", "paths", "violation", "finding", "result"]

CHAT_AGENT = "chat"

# The choices for each kind of question, with the labels that menus show.
CHOICES: dict[QuestionKind, dict[str, str]] = {
    "permission": {"allow": "Allow once", "always": "Allow for this goal", "deny": "Deny"},
    "check": {"yes": "Run it as a check", "no": "Do not run it"},
    "paths": {"yes": "Enforce these paths", "no": "Do not enforce them"},
    "violation": {"revert": "Revert these changes", "allow": "Allow these changes"},
    "finding": {"accept": "Accept this change", "reject": "Send the agent back"},
    "result": {"accept": "Accept as done", "reject": "Send the agent back"},
}


@dataclass(frozen=True)
class Wait:
    """Ends at `until` at the latest. With no process, watch or command, it is a timer."""

    until: float
    process: ProcessId | None = None
    watch: Watch | None = None
    command: str | None = None  # polled until it succeeds
    capped: bool = False  # `until` is `max_wait`, not the time that was asked for
    retry: bool = False  # a back-off after the agent failed


@dataclass(frozen=True)
class Active:
    reason: str = ""
    kind: Literal["active"] = "active"


@dataclass(frozen=True)
class Waiting:
    wait: Wait
    reason: str
    kind: Literal["waiting"] = "waiting"


@dataclass(frozen=True)
class Paused:
    cause: Cause
    reason: str
    kind: Literal["paused"] = "paused"


@dataclass(frozen=True)
class Blocked:
    reason: str
    kind: Literal["blocked"] = "blocked"


@dataclass(frozen=True)
class Review:
    reason: str
    kind: Literal["review"] = "review"


@dataclass(frozen=True)
class Done:
    reason: str
    kind: Literal["done"] = "done"


@dataclass(frozen=True)
class Cleared:
    reason: str = ""
    kind: Literal["cleared"] = "cleared"


Status = Active | Waiting | Paused | Blocked | Review | Done | Cleared


@dataclass(frozen=True)
class Question:
    """`subject` is what a yes applies to: a command, paths, a permission's key or a finding's key."""

    id: str
    kind: QuestionKind
    text: str
    subject: tuple[str, ...] = ()
    path: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Turn:
    """One finished turn. `number` counts from 1 over the goal's whole life."""

    number: int
    origin: Origin
    started_at: float
    ended_at: float
    reply: str = ""
    tool_calls: tuple[str, ...] = ()
    usage: Usage = Usage()  # the agent's and the judge's
    files: tuple[FileChange, ...] = ()
    checks: tuple[CheckResult, ...] = ()
    findings: tuple[Finding, ...] = ()
    verdict: Verdict | None = None  # the judge's own answer
    outcome: str = "unassessed"  # Goalward's: done, continue, wait, blocked, review or unassessed
    reason: str = ""


@dataclass(frozen=True)
class Policy:
    """The settings that the rules read."""

    max_turns: int = 20
    stall_turns: int = 2
    min_progress_tokens: int = 50
    max_wait: float = 3600.0
    on_user_message: Literal["continue", "pause"] = "continue"
    judged: bool = True


@dataclass(frozen=True)
class Work:
    """The one step in flight. A result that names another `run` is stale."""

    run: int
    phase: Phase
    started_at: float
    origin: Origin = "goalward"


@dataclass(frozen=True)
class Goal:
    id: str
    folder: str
    spec: GoalSpec
    created_at: float
    agent: str  # CHAT_AGENT, or an ACP command line
    policy: Policy = Policy()
    branch: str | None = None
    source: str | None = None  # the goal file that it was set from
    conversation: str | None = None
    status: Status = Active()
    work: Work | None = None
    questions: tuple[Question, ...] = ()
    warnings: tuple[str, ...] = ()
    baseline: tuple[CheckResult, ...] | None = None
    last_turn: Turn | None = None
    turns_used: int = 0  # since the last resume
    usage: Usage = Usage()
    time_used: float = 0.0  # up to `updated_at`
    updated_at: float = 0.0

    @property
    def max_turns(self) -> int:
        return self.spec.limits.max_turns or self.policy.max_turns

    @property
    def running(self) -> bool:
        """Whether it needs an owner."""
        return isinstance(self.status, Active | Waiting) or self.work is not None

    @property
    def finished(self) -> bool:
        return isinstance(self.status, Done | Cleared)
