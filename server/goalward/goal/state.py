"""A goal as it is stored. Only `rules.apply` makes a new one. Times are seconds since the epoch."""

from typing import Literal

from msgspec import Struct

from goalward.goal.capabilities import DEFAULT_MODEL, Capabilities, capabilities_of
from goalward.goal.closing import Offer
from goalward.goal.denials import Denial
from goalward.goal.dispute import Dispute
from goalward.goal.evidence import (
    CheckResult,
    Commit,
    FileChange,
    Finding,
    NetChanges,
    Origin,
    ProcessId,
    ToolCall,
    Undone,
    Usage,
    Verdict,
    Watch,
)
from goalward.goal.handover import Handover
from goalward.goal.measure.climb import Climb
from goalward.goal.measure.figures import Measurement
from goalward.goal.messages import Message, Remedy
from goalward.goal.objections import Round
from goalward.goal.part import Part
from goalward.goal.progress import Score
from goalward.goal.proof import Proof
from goalward.goal.roster import Member, Roster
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
    "reviewer",
    "agent",
    "branch",
    "interrupted",
]
Phase = Literal["starting", "working", "diffing", "checking", "judging", "reviewing"]
QuestionKind = Literal[
    "permission", "check", "trust", "paths", "violation", "taken", "finding", "result", "dispute"
]
# These pause the goal, and keep it from resuming until they are answered.
OVERSTEPS: tuple[QuestionKind, ...] = ("violation", "taken")

Stage = Literal[
    "checks",
    "measure",
    "proof",
    "judge",
    "slow_checks",
    "expectations",
    "retest",
    "review",
    "objections",
    "confirm",
    "place",
    "deliver",
]
# The proof needs every check to have passed, so with slow checks it comes after the judge.
# `retest` runs the tests of earlier reviews, `objections` those of a new one, and `place` hands them over.
# `deliver` is added once the work is found done, if it is to be committed or handed over.
STAGES: tuple[Stage, ...] = (
    "checks",
    "measure",
    "proof",
    "judge",
    "slow_checks",
    "proof",
    "expectations",
    "retest",
    "review",
    "objections",
    "confirm",
    "place",
)

# The choices for each kind of question, with the labels that menus show.
CHOICES: dict[QuestionKind, dict[str, str]] = {
    "permission": {"allow": "Allow once", "always": "Allow for this goal", "deny": "Deny"},
    "check": {"yes": "Run it as a check", "always": "Always in this folder", "no": "Do not run it"},
    "trust": {"yes": "Trust it", "no": "Not now"},
    "paths": {"yes": "Enforce these paths", "no": "Do not enforce them"},
    "violation": {
        "revert": "Revert these changes",
        "allow": "Allow these changes",
        "mine": "These changes are mine",
    },
    "taken": {"restore": "Restore my work", "leave": "Leave it as it is"},
    "finding": {"accept": "Accept this change", "reject": "Send the agent back"},
    "result": {"accept": "Accept as done", "reject": "Send the agent back"},
    "dispute": {"change": "The goal is right: change the test", "keep": "The test is right: keep it"},
}


class Wait(Struct, frozen=True):
    """Ends at `until` at the latest. A timer has no process or command; a watch comes with its process."""

    until: float
    process: ProcessId | None = None
    watch: Watch | None = None
    command: str | None = None  # polled until it succeeds
    capped: bool = False  # `until` is `max_wait`, not the time that was asked for
    asked_by: Literal["judge", "user", "retry"] = "user"

    @property
    def on_agent(self) -> bool:
        """Whether it waits on one of the agent's own processes."""
        return self.asked_by == "judge" and self.process is not None


class _Status(Struct, frozen=True, tag_field="kind", tag=str.lower):
    """Each is stored and shown by its class's name, in lower case."""

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class Active(_Status, frozen=True):
    reason: str = ""


class Waiting(_Status, frozen=True):
    wait: Wait
    reason: str


class Paused(_Status, frozen=True):
    cause: Cause
    reason: str
    remedies: tuple[Remedy, ...] = ()


class Blocked(_Status, frozen=True):
    reason: str
    remedies: tuple[Remedy, ...] = ()


class Review(_Status, frozen=True):
    reason: str


class Done(_Status, frozen=True):
    reason: str
    moved_on: bool = False  # whether the workspace has changed since; computed on reading, never stored


class Cleared(_Status, frozen=True):
    reason: str = ""
    replaced: bool = False  # it was replaced while unfinished, so `back` can return to it


Status = Active | Waiting | Paused | Blocked | Review | Done | Cleared


def why(status: Status) -> Message:
    return Message(status.reason, status.remedies if isinstance(status, Paused | Blocked) else ())


class Question(Struct, frozen=True):
    """`subject` is what a yes applies to: a command, paths, a permission's key or a finding's key."""

    id: str
    kind: QuestionKind
    text: str
    subject: tuple[str, ...] = ()
    path: str | None = None
    line: int | None = None
    only_changes: bool = False  # the finding alters an expectation, which a goal may well ask for

    @property
    def weakens(self) -> bool:
        return self.kind == "finding" and not self.only_changes

    @property
    def choices(self) -> dict[str, str]:
        """With their labels. Accepting a weaker check must not read like accepting any other change."""
        return CHOICES[self.kind] | ({"accept": "Accept the weaker check"} if self.weakens else {})


class Turn(Struct, frozen=True):
    """One finished turn. `number` counts from 1 over the goal's whole life."""

    number: int
    origin: Origin
    started_at: float
    ended_at: float
    reply: str = ""  # the log has it whole
    tool_calls: tuple[ToolCall, ...] = ()  # the latest calls, shortened
    usage: Usage = Usage()  # the agent's and the judge's
    files: tuple[FileChange, ...] = ()
    checks: tuple[CheckResult, ...] = ()
    findings: tuple[Finding, ...] = ()
    verdict: Verdict | None = None  # the judge's own answer
    outcome: str = "unassessed"  # Goalward's: done, continue, wait, blocked, review or unassessed
    reason: str = ""
    claim: str | None = None  # the evidence that the agent gave through `update_goal`
    low_activity: bool = False  # little happened, so the turn is idle unless it changed a file
    idle: bool = False
    state: str = ""  # the tree that it left
    proof: Proof | None = None  # once the work looks finished
    measurement: Measurement | None = None
    taken_back: bool = False  # Goalward undid it, because it was a setback for the measure
    accepted: bool = False  # the user accepted the result, where nothing could prove it
    reviews: tuple[Round, ...] = ()  # all of the goal's review rounds, as of this turn
    denied: str | None = None  # a request that was denied because nobody could be asked
    offer: Offer = Offer()  # the agent's commit message and caveats, from this turn or an earlier one


class Policy(Struct, frozen=True):
    """The settings that the rules read."""

    max_turns: int = 20
    stall_turns: int = 2
    min_progress_tokens: int = 50
    max_wait: float = 3600.0
    retry_delay: float = 5.0
    slow_check: float = 60.0
    on_user_message: Literal["continue", "pause"] = "continue"
    judged: bool = True
    approve: Literal["ask", "edits", "all"] = "edits"
    allow: tuple[str, ...] = ()
    prove: bool = False
    review: Literal["normal", "strict"] = "normal"


class Work(Struct, frozen=True):
    """The one step in flight. A result that names another `step_id` is stale."""

    step_id: int
    phase: Phase
    started_at: float
    origin: Origin = "goalward"
    # The rest describes a running turn.
    messages_sent: int = 0
    notes_sent: int = 0
    wrap_up: bool = False
    asks_claim: bool = False  # the prompt only asks which changes are the agent's
    cancelling: bool = False
    needs_user: str | None = None
    claim: str | None = None
    denied: str | None = None
    objection: str = ""  # the agent's dispute of a test, made through `update_goal`
    permitted: tuple[str, ...] = ()  # permission questions that were allowed


class Streaks(Struct, frozen=True):
    """How many turns or attempts in a row went this way."""

    idle: int = 0
    denied: int = 0
    judge_failures: int = 0
    agent_failures: int = 0
    limits: int = 0  # rate limits, whether the agent's or the judge's
    refusals: int = 0
    doubted: int = 0  # the judge said blocked, but the agent named no obstacle
    still: float = 0  # the goal came no closer; see `progress.standstill`


class Claim(Struct, frozen=True):
    """The question, asked after `turn`, of which changes up to the ledger's `step` are the agent's own."""

    turn: int
    step: int
    question: str
    reply: str | None = None


class Pending(Struct, frozen=True):
    """What must happen before the next turn, or before the owner lets go."""

    draft: bool = False
    diff: int | None = None  # a diff is owed, and its changes belong to this turn
    audit: bool = False  # the boundaries changed, so all changes so far must be checked again
    put_off: bool = False  # the diff or the audit failed, and waits until the goal is active
    # The step that runs the baseline. A turn of the user's may start while it runs.
    preparing: int | None = None
    reply: bool = False  # the last turn's end has not yet been answered with a prompt or a release
    wrap_up: bool = True
    briefing: bool = True  # this conversation has not been told the goal
    fresh: bool = False  # this conversation cannot go on
    delivery: bool = False  # the work was found done, so it is assessed again before any turn
    hooked: int | None = None  # the turn whose work a commit hook has already rewritten once
    claim: Claim | None = None


class Assessment(Struct, frozen=True):
    """The evidence about one tree. If the workspace leaves that tree, the assessment starts again."""

    stages: tuple[Stage, ...] = STAGES  # the stages that are left
    tree: str = ""  # empty until the first stage has run
    checks: tuple[CheckResult, ...] = ()
    findings: tuple[Finding, ...] = ()
    accepted: tuple[Finding, ...] = ()  # kept from the judge, but they still explain why fewer tests run
    verdict: Verdict | None = None
    processes: tuple[ProcessId, ...] = ()  # the agent's processes that were alive after the verdict
    changed: bool = True  # whether anyone but the checks has changed a file since a check last failed
    tests_changed: bool = False
    measurement: Measurement | None = None
    proof: Proof | None = None
    unjudged: bool = False  # the judge is skipped, because no verdict could matter
    dispute: Dispute | None = None
    thorough: bool = False  # slow checks run with the rest
    restarts: int = 0
    rewritten: tuple[str, ...] = ()  # files that the last run wrote; if written again, they count as output
    reviews: tuple[Round, ...] = ()  # the review rounds after a stage, which the loop then moves to the goal
    reviewed: bool = False  # whether the last round reviewed this very work
    met: str = ""  # why the work is done, while it is being delivered


class Kept(Struct, frozen=True):
    """The cached result of a slow or paid stage.

    `key` is a digest of the tree and the stage's other inputs.
    """

    stage: Stage
    key: str
    proof: Proof | None = None
    findings: tuple[Finding, ...] = ()
    verdict: Verdict | None = None


class Consent(Struct, frozen=True):
    """What the user has let through for this goal."""

    approve: Literal["ask", "edits", "all"] | None = None  # overrides the setting
    commands: tuple[str, ...] = ()  # adds to the `allow` setting
    calls: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    findings: tuple[str, ...] = ()
    # By the key of a `Dispute`: the tests that the user has called wrong, and those that they have upheld.
    wrong_tests: tuple[str, ...] = ()
    right_tests: tuple[str, ...] = ()

    @property
    def overruling(self) -> tuple[str, ...]:
        """The keys by which the user may have called a reviewer's test wrong."""
        return (*self.findings, *self.wrong_tests)


class Chat(Struct, frozen=True):
    conversation: str
    task: int | None = None  # the key of the plan's task that the chat was for


class BeforeRollback(Struct, frozen=True):
    """What `rollback undo` restores. The first three fields show whether anything else has happened since."""

    steps_begun: int
    spec: GoalSpec
    consent: Consent
    status: Status
    assessment: Assessment | None
    questions: tuple[Question, ...]
    scores: tuple[Score, ...]
    handover: Handover
    undone: tuple[Undone, ...]


class Goal(Struct, frozen=True):
    id: str
    folder: str
    spec: GoalSpec
    created_at: float
    agent: str  # see `capabilities_of`
    policy: Policy = Policy()
    folder_inode: int | None = None  # used to recognise the folder if it is renamed
    branch: str | None = None
    left_for: str | None = None  # the branch that the agent switched to, unasked
    source: str | None = None  # the goal file that it was set from
    source_spec: GoalSpec | None = None  # how that file read when it was last applied
    model: str | None = None  # as the user named it
    roster: Roster = Roster()  # With fallbacks, `agent` and `model` are those of the member that is working.
    reviewer: str | None = None  # an ACP agent's command line
    reviews: tuple[Round, ...] = ()
    conversation: str | None = None
    chats: tuple[Chat, ...] = ()  # the latest last
    conversation_turns: int = 0
    conversation_cost: float = 0.0  # some agents report a running total, also after a reload
    status: Status = Active()
    work: Work | None = None
    questions: tuple[Question, ...] = ()
    warnings: tuple[Message, ...] = ()
    baseline: tuple[CheckResult, ...] | None = None
    last_turn: Turn | None = None
    assessment: Assessment | None = None  # owed, in progress, in review, or what proved the goal
    kept: tuple[Kept, ...] = ()
    failed_tree: str | None = None  # the latest tree on which a check failed
    outputs: tuple[str, ...] = ()  # files that the checks, or a job, rewrite on every run
    turns_used: int = 0  # since the last resume
    usage: Usage = Usage()
    time_used: float = 0.0  # up to `updated_at`
    updated_at: float = 0.0
    streaks: Streaks = Streaks()
    pending: Pending = Pending()
    consent: Consent = Consent()
    denials: tuple[Denial, ...] = ()  # over the goal's whole life
    messages: tuple[str, ...] = ()  # from the user, not yet delivered
    notes: tuple[str, ...] = ()  # for the agent's next prompt
    watches: tuple[Watch, ...] = ()
    slow_checks: tuple[str, ...] = ()
    offered: tuple[str, ...] = ()  # checks and path lists already proposed, so that each is proposed once
    # questions that were open when it was replaced, for `back` to restore
    unanswered: tuple[Question, ...] = ()
    earlier: tuple[str, ...] = ()  # the latest verdicts in brief
    seen: tuple[str, ...] = ()  # the latest workspace states and sets of tool calls
    steps_begun: int = 0
    asked: int = 0
    scores: tuple[Score, ...] = ()  # the turns' scores since the last rollback
    climb: Climb = Climb()  # for a goal with a measure
    handover: Handover = Handover()
    changed: NetChanges | None = None  # None until a turn is diffed
    undone: tuple[Undone, ...] = ()
    before_rollback: BeforeRollback | None = None  # kept until the next turn ends
    part: Part = Part()
    commit: bool = False  # whether to commit the work once it is done
    is_to_merge: bool = False  # it has a worktree, whose work `merge` commits
    base_commit: str | None = None
    commits: tuple[Commit, ...] = ()

    @property
    def title(self) -> str:
        return self.spec.objective

    @property
    def max_turns(self) -> int:
        return self.spec.limits.max_turns or self.policy.max_turns

    @property
    def must_prove(self) -> bool:
        return self.policy.prove if self.spec.prove is None else self.spec.prove

    @property
    def gets_committed(self) -> bool:
        return self.commit or self.is_to_merge

    @property
    def turn_count(self) -> int:
        """The number of the last turn. Unlike `turns_used`, a resume does not reset it."""
        return max(self.last_turn.number if self.last_turn else 0, self.part.turns_before)

    @property
    def turn_limit(self) -> int:
        """The last turn that may run, counted like `turn_count`."""
        return max(0, self.turn_count - self.turns_used) + self.max_turns

    @property
    def standing_turn(self) -> Turn | None:
        """The last turn, or None if a rollback has made its evidence out of date."""
        return None if self.before_rollback else self.last_turn

    @property
    def capabilities(self) -> Capabilities:
        return capabilities_of(self.agent)

    @property
    def working_member(self) -> Member | None:
        return self.roster.find((self.agent, self.model))

    @property
    def working_model(self) -> str | None:
        """The model to use. A task's own model applies to the first agent only, and not to a fallback."""
        own = self.part.model
        if own is None or self.roster.members[:1] not in ((), (self.working_member,)):
            return self.model
        return None if own == DEFAULT_MODEL else own

    @property
    def judging_agent(self) -> tuple[str, str | None]:
        """The agent and model to ask where the judge is the agent: the working one, unless it is absent."""
        working = self.working_member
        if working is None or working.is_ready(self.updated_at):
            return self.agent, self.model
        return self.roster.best(self.updated_at).key

    @property
    def in_turn(self) -> bool:
        return self.work is not None and self.work.phase == "working"

    @property
    def with_reviewer(self) -> bool:
        """Whether the reviewer is at work."""
        return self.work is not None and self.work.phase == "reviewing"

    @property
    def waits_for_user(self) -> bool:
        """Whether a running turn is waiting for the user."""
        asking = any(question.kind == "permission" for question in self.questions)
        return self.work is not None and (asking or bool(self.work.needs_user))

    @property
    def running(self) -> bool:
        """Whether the goal needs a process to own it: it is active or waiting, or a step is in flight."""
        return isinstance(self.status, Active | Waiting) or self.work is not None

    @property
    def was_replaced(self) -> bool:
        return isinstance(self.status, Cleared) and self.status.replaced

    @property
    def finished(self) -> bool:
        return isinstance(self.status, Done | Cleared)

    def awaits(self, step_id: int) -> bool:
        """Whether that step's result is still wanted."""
        return step_id == self.pending.preparing or (self.work is not None and self.work.step_id == step_id)

    def can_follow_to(self, branch: str | None) -> bool:
        """Whether it is paused because its agent switched to that branch."""
        paused = isinstance(self.status, Paused) and self.status.cause == "branch"
        return paused and branch is not None and branch == self.left_for

    def time_used_at(self, now: float) -> float:
        """The clock runs while the goal is active or waiting."""
        return self.time_used + (max(0.0, now - self.updated_at) if self.running else 0.0)
