"""Everything that can happen to a goal."""

from msgspec import Struct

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


class Event(Struct, frozen=True):
    pass


# From the user.


class Specified(Event, frozen=True):
    """The goal is set or its criteria change. The checks and paths here are only offers."""

    spec: GoalSpec
    checks: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    as_written: GoalSpec | None = None  # the goal file's contents, if the goal comes from one


class Pause(Event, frozen=True):
    pass


class Stop(Event, frozen=True):
    """Also how time limits, silent turns and branch switches end the work in flight."""

    cause: Cause = "user"
    reason: str | Message = "Stopped by you."
    left_for: str | None = None  # the branch that the agent switched to
    # Another command is about to run, so a goal with a measure is not taken back to its best tree.
    keeps_files: bool = False


class Clear(Event, frozen=True):
    replaced: bool = False  # by another goal


class BroughtBack(Event, frozen=True):
    """The user has gone back to this goal after replacing it with another."""


class Resume(Event, frozen=True):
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


class WaitFor(Event, frozen=True):
    reason: str
    process: ProcessId | None = None
    command: str | None = None
    seconds: float | None = None


class Unwait(Event, frozen=True):
    pass


class Say(Event, frozen=True):
    text: str
    conversation: str | None = None  # the conversation that it was typed in


class Answer(Event, frozen=True):
    choice: str
    questions: tuple[str, ...]
    drift: Drift | None = None  # what changed in the workspace while the goal was in review
    halt: Message | None = None  # set if the loop cannot start, in case this answer would start it


class RolledBack(Event, frozen=True):
    """A rollback, or the undoing of one. The fields after `paths` are how things stand after it."""

    paths: tuple[str, ...]
    undone: tuple[Undone, ...] = ()
    changed: NetChanges | None = None


class Reverted(RolledBack, frozen=True):
    """Files outside the boundaries were put back."""


# From the agent.


class ConversationOpened(Event, frozen=True):
    conversation: str


class TurnStarted(Event, frozen=True):
    origin: Origin


class NeedsUser(Event, frozen=True):
    reason: str | None


class PermissionAsked(Event, frozen=True):
    text: str
    key: str


class PermissionWithdrawn(Event, frozen=True):
    """It was answered in the agent's own interface, or is no longer asked."""

    question: str


class PermissionDenied(Event, frozen=True):
    note: str
    unanswered: Denial | None = None  # if nobody was there to say yes or no


class Claimed(Event, frozen=True):
    evidence: str


class LateWords(Event, frozen=True):
    """More of the last turn's reply, which came just after its end."""

    text: str


class GaveUp(Event, frozen=True):
    blocker: str


class WatchAdded(Event, frozen=True):
    watch: Watch


class TurnEnded(Event, frozen=True):
    attempt: Attempt


# From the runner.


class Result(Event, frozen=True):
    """The outcome of one step. It is dropped unless that step is still the work in flight."""

    step_id: int


class Drafted(Result, frozen=True):
    draft: GoalSpec | None
    error: str = ""


class Prepared(Result, frozen=True):
    baseline: tuple[CheckResult, ...]
    tree: str | None = None


class Checked(Result, frozen=True):
    checks: tuple[CheckResult, ...]
    findings: tuple[Finding, ...] = ()
    drift: Drift = Drift()
    changed: bool = True  # whether the work has changed since a check last failed
    tests_changed: bool = False  # whether a test has changed since the start
    has_jobs: bool = False  # the agent has left a process running
    dispute: Dispute | None = None


class StartMeasured(Result, frozen=True):
    command: str
    figure: Figure
    tree: str = ""
    step: int = 0  # the last step in the checkpoints' journal


class Measured(Result, frozen=True):
    measurement: Measurement
    drift: Drift = Drift()
    step: int = 0
    has_jobs: bool = False


class Marked(Result, frozen=True):
    figure: Figure
    checks: tuple[CheckResult, ...] | None = None  # if they were run
    tree: str = ""
    step: int = 0


class TakenBack(Result, frozen=True):
    """The agent's work was undone. The fields after `left` describe the workspace afterwards."""

    paths: tuple[str, ...] = ()
    left: tuple[str, ...] = ()  # files that were left alone, each with the reason
    undone: tuple[Undone, ...] = ()
    changed: NetChanges | None = None
    tree: str = ""
    step: int = 0


class BroughtForward(Result, frozen=True):
    left: tuple[str, ...] = ()
    undone: tuple[Undone, ...] = ()
    changed: NetChanges | None = None


class Proved(Result, frozen=True):
    proof: Proof
    # The assessment's findings, updated with how the old tests did on the new source.
    findings: tuple[Finding, ...]
    key: str = ""  # the result is cached under this key


class Weighed(Result, frozen=True):
    findings: tuple[Finding, ...]  # cleared where the judge says that the goal calls for them
    key: str = ""


class Judged(Result, frozen=True):
    verdict: Verdict
    processes: tuple[ProcessId, ...] = ()  # the agent's processes that were still alive after the verdict
    key: str = ""


class Reviewed(Result, frozen=True):
    reviews: tuple[Round, ...]
    current: bool  # whether the last round reviewed the work as it is now


class ObjectionsTried(Result, frozen=True):
    reviews: tuple[Round, ...]
    findings: tuple[Finding, ...] = ()  # the assessment's findings, plus those about the reviewer's tests


class TestsPlaced(Result, frozen=True):
    keys: tuple[str, ...]  # the keys of the objections whose tests were placed
    changed: NetChanges | None = None


class ReviewFailed(Result, frozen=True):
    error: str
    limited: bool = False
    retry_after: float | None = None


class Confirmed(Result, frozen=True):
    drift: Drift = Drift()


class Delivered(Result, frozen=True):
    commit: Commit | None = None
    tree: str = ""  # the tree after the commit, since a hook may have changed it
    warnings: tuple[str, ...] = ()


class ClaimNeeded(Result, frozen=True):
    """Nothing was committed or set aside yet, because the agent must first say which changes are its own."""

    question: str
    through: int  # the ledger's last step


class CommitRefused(Result, frozen=True):
    output: str


class CommitBroken(Result, frozen=True):
    """The check would fail in a clone, for want of files that the commit would leave out."""

    check: CheckResult
    lacking: tuple[str, ...]
    ignored: bool  # whether git ignores all those files, which the agent can fix


class HookRewrote(Result, frozen=True):
    """What would be committed is no longer what was assessed."""


class JudgeFailed(Result, frozen=True):
    error: str | Message
    permanent: bool = False
    member: Member | None = None  # the agent that was the judge, if it has fallbacks
    absent: bool = False  # no judge was configured, and the default one cannot be had


class JudgeLimited(Result, frozen=True):
    error: str
    retry_after: float | None = None
    member: Member | None = None  # the agent that was the judge, if it has fallbacks


class StepFailed(Result, frozen=True):
    error: str | Message


class Diffed(Event, frozen=True):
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


class Spent(Event, frozen=True):
    usage: Usage


class Woke(Event, frozen=True):
    wait: Wait
    timed_out: bool
    account: str


class Warned(Event, frozen=True):
    warning: str | Message
    holds: bool = True  # False withdraws those of its topic, however an earlier release worded them


class PolicyChanged(Event, frozen=True):
    policy: Policy


class BranchChanged(Event, frozen=True):
    """The goal moves to another branch, because that branch is new or because its own is gone."""

    branch: str | None


class Recovered(Event, frozen=True):
    """The previous owner has died. If a wait is not continued, `account` says how it ended."""

    ended_at: float | None = None
    keep_wait: bool = False
    account: str = ""
