"""Everything that can happen to a goal."""

from dataclasses import dataclass

from goalward.goal.denials import Denial
from goalward.goal.dispute import Dispute
from goalward.goal.evidence import (
    Attempt,
    Changes,
    CheckResult,
    Commit,
    Drift,
    FileChange,
    Finding,
    NetChanges,
    Origin,
    ProcessId,
    TakenWork,
    Undone,
    Usage,
    Verdict,
    Watch,
)
from goalward.goal.measure.figures import Figure, Measurement
from goalward.goal.messages import Message
from goalward.goal.objections import Round
from goalward.goal.proof import Proof
from goalward.goal.roster import Member
from goalward.goal.spec import GoalSpec, Limits
from goalward.goal.state import Cause, Consent, Policy, Wait


class Event:
    pass


# From the user.


@dataclass(frozen=True)
class Specified(Event):
    """The goal is set or its criteria change. The checks and paths here are only offers."""

    spec: GoalSpec
    checks: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    as_written: GoalSpec | None = None  # the goal file's contents, if the goal comes from one


@dataclass(frozen=True)
class Pause(Event):
    pass


@dataclass(frozen=True)
class Stop(Event):
    """Also how time limits, silent turns and branch switches end the work in flight."""

    cause: Cause = "user"
    reason: str | Message = "Stopped by you."
    left_for: str | None = None  # the branch that the agent switched to
    # Another command is about to run, so a goal with a measure is not taken back to its best tree.
    keeps_files: bool = False


@dataclass(frozen=True)
class Clear(Event):
    replaced: bool = False  # by another goal


@dataclass(frozen=True)
class BroughtBack(Event):
    """The user has gone back to this goal after replacing it with another."""


@dataclass(frozen=True)
class Resume(Event):
    limits: Limits = Limits()
    consent: Consent = Consent()
    fresh: bool = False
    agent: str | None = None
    model: str | None = None
    unasked: bool = False  # Resumed automatically after a window reload, so the turn count is not reset.
    members: tuple[Member, ...] | None = None  # the first agent and its fallbacks, if those change
    reviewer: str | None = None  # The new reviewer, if it changes. An empty string removes the reviewer.

    @property
    def switches(self) -> bool:
        return bool(self.fresh or self.agent or self.model)


@dataclass(frozen=True)
class WaitFor(Event):
    reason: str
    process: ProcessId | None = None
    command: str | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class Unwait(Event):
    pass


@dataclass(frozen=True)
class Say(Event):
    text: str
    conversation: str | None = None  # the conversation that it was typed in


@dataclass(frozen=True)
class Answer(Event):
    choice: str
    questions: tuple[str, ...]
    drift: Drift | None = None  # what changed in the workspace while the goal was in review
    halt: Message | None = None  # set if the loop cannot start, in case this answer would start it


@dataclass(frozen=True)
class RolledBack(Event):
    """A rollback, or the undoing of one. The fields after `paths` are how things stand after it."""

    paths: tuple[str, ...]
    undone: tuple[Undone, ...] = ()
    changed: NetChanges | None = None


@dataclass(frozen=True)
class Reverted(RolledBack):
    """Files outside the boundaries were put back."""


# From the agent.


@dataclass(frozen=True)
class ConversationOpened(Event):
    conversation: str


@dataclass(frozen=True)
class TurnStarted(Event):
    origin: Origin


@dataclass(frozen=True)
class NeedsUser(Event):
    reason: str | None


@dataclass(frozen=True)
class PermissionAsked(Event):
    text: str
    key: str


@dataclass(frozen=True)
class PermissionWithdrawn(Event):
    """It was answered in the agent's own interface, or is no longer asked."""

    question: str


@dataclass(frozen=True)
class PermissionDenied(Event):
    note: str
    unanswered: Denial | None = None  # if nobody was there to say yes or no


@dataclass(frozen=True)
class Claimed(Event):
    evidence: str


@dataclass(frozen=True)
class LateWords(Event):
    """More of the last turn's reply, which came just after its end."""

    text: str


@dataclass(frozen=True)
class GaveUp(Event):
    blocker: str


@dataclass(frozen=True)
class WatchAdded(Event):
    watch: Watch


@dataclass(frozen=True)
class TurnEnded(Event):
    attempt: Attempt


# From the runner.


@dataclass(frozen=True)
class Result(Event):
    """The outcome of one step. It is dropped unless that step is still the work in flight."""

    step_id: int


@dataclass(frozen=True)
class Drafted(Result):
    draft: GoalSpec | None
    error: str = ""


@dataclass(frozen=True)
class Prepared(Result):
    baseline: tuple[CheckResult, ...]
    tree: str | None = None


@dataclass(frozen=True)
class Checked(Result):
    checks: tuple[CheckResult, ...]
    findings: tuple[Finding, ...] = ()
    drift: Drift = Drift()
    changed: bool = True  # whether the work has changed since a check last failed
    tests_changed: bool = False  # whether a test has changed since the start
    has_jobs: bool = False  # the agent has left a process running
    dispute: Dispute | None = None


@dataclass(frozen=True)
class StartMeasured(Result):
    command: str
    figure: Figure
    tree: str = ""
    step: int = 0  # the last step in the checkpoints' journal


@dataclass(frozen=True)
class Measured(Result):
    measurement: Measurement
    drift: Drift = Drift()
    step: int = 0
    has_jobs: bool = False


@dataclass(frozen=True)
class Marked(Result):
    figure: Figure
    checks: tuple[CheckResult, ...] | None = None  # if they were run
    tree: str = ""
    step: int = 0


@dataclass(frozen=True)
class TakenBack(Result):
    """The agent's work was undone. The fields after `left` describe the workspace afterwards."""

    paths: tuple[str, ...] = ()
    left: tuple[str, ...] = ()  # files that were left alone, each with the reason
    undone: tuple[Undone, ...] = ()
    changed: NetChanges | None = None
    tree: str = ""
    step: int = 0


@dataclass(frozen=True)
class BroughtForward(Result):
    left: tuple[str, ...] = ()
    undone: tuple[Undone, ...] = ()
    changed: NetChanges | None = None


@dataclass(frozen=True)
class Proved(Result):
    proof: Proof
    # The assessment's findings, updated with how the old tests did on the new source.
    findings: tuple[Finding, ...]
    key: str = ""  # the result is cached under this key


@dataclass(frozen=True)
class Weighed(Result):
    findings: tuple[Finding, ...]  # cleared where the judge says that the goal calls for them
    key: str = ""


@dataclass(frozen=True)
class Judged(Result):
    verdict: Verdict
    processes: tuple[ProcessId, ...] = ()  # the agent's processes that were still alive after the verdict
    key: str = ""


@dataclass(frozen=True)
class Reviewed(Result):
    reviews: tuple[Round, ...]
    current: bool  # whether the last round reviewed the work as it is now


@dataclass(frozen=True)
class ObjectionsTried(Result):
    reviews: tuple[Round, ...]
    findings: tuple[Finding, ...] = ()  # the assessment's findings, plus those about the reviewer's tests


@dataclass(frozen=True)
class TestsPlaced(Result):
    keys: tuple[str, ...]  # the keys of the objections whose tests were placed
    changed: NetChanges | None = None


@dataclass(frozen=True)
class ReviewFailed(Result):
    error: str
    limited: bool = False
    retry_after: float | None = None


@dataclass(frozen=True)
class Confirmed(Result):
    drift: Drift = Drift()


@dataclass(frozen=True)
class Delivered(Result):
    commit: Commit | None = None
    tree: str = ""  # the tree after the commit, since a hook may have changed it
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class ClaimNeeded(Result):
    """Nothing was committed or set aside yet, because the agent must first say which changes are its own."""

    question: str
    through: int  # the ledger's last step


@dataclass(frozen=True)
class CommitRefused(Result):
    output: str


@dataclass(frozen=True)
class CommitBroken(Result):
    """The check would fail in a clone, for want of files that the commit would leave out."""

    check: CheckResult
    lacking: tuple[str, ...]
    ignored: bool  # whether git ignores all those files, which the agent can fix


@dataclass(frozen=True)
class HookRewrote(Result):
    """What would be committed is no longer what was assessed."""


@dataclass(frozen=True)
class JudgeFailed(Result):
    error: str | Message
    permanent: bool = False
    member: Member | None = None  # the agent that was the judge, if it has fallbacks
    absent: bool = False  # no judge was configured, and the default one cannot be had


@dataclass(frozen=True)
class JudgeLimited(Result):
    error: str
    retry_after: float | None = None
    member: Member | None = None  # the agent that was the judge, if it has fallbacks


@dataclass(frozen=True)
class StepFailed(Result):
    error: str | Message


@dataclass(frozen=True)
class Diffed(Event):
    """Recorded even if it comes late, because the files changed whatever has happened since."""

    step_id: int
    turn: int
    changes: Changes = Changes()
    turn_files: tuple[FileChange, ...] = ()  # all of the turn's changes, including those of earlier attempts
    violations: tuple[str, ...] = ()  # all files changed outside the boundaries since the start
    audited: tuple[str, ...] = ()  # the boundaries that `violations` was computed with
    elsewhere: tuple[str, ...] = ()  # changed outside the goal's folder
    changed: NetChanges | None = None
    taken: TakenWork | None = None


@dataclass(frozen=True)
class Spent(Event):
    usage: Usage


@dataclass(frozen=True)
class Woke(Event):
    wait: Wait
    timed_out: bool
    account: str


@dataclass(frozen=True)
class Warned(Event):
    warning: str | Message
    holds: bool = True  # False withdraws those of its topic, however an earlier release worded them


@dataclass(frozen=True)
class PolicyChanged(Event):
    policy: Policy


@dataclass(frozen=True)
class BranchChanged(Event):
    """The goal moves to another branch, because that branch is new or because its own is gone."""

    branch: str | None


@dataclass(frozen=True)
class Recovered(Event):
    """The previous owner has died. If a wait is not continued, `account` says how it ended."""

    ended_at: float | None = None
    keep_wait: bool = False
    account: str = ""
