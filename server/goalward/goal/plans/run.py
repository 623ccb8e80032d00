"""The run of a plan, as it is stored with its goal. The goal's own fields are the current task's."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from goalward.goal.evidence import CheckResult, Usage
from goalward.goal.messages import Remedy
from goalward.goal.proof import Level
from goalward.goal.spec import Limits

TaskStatus = Literal["pending", "done", "blocked", "review", "paused", "skipped"]
SET_ASIDE: tuple[TaskStatus, ...] = ("blocked", "review", "paused")


@dataclass(frozen=True)
class TaskState:
    """`key` stays the same however the file is edited. The current task is still `pending` here."""

    key: int
    id: str
    title: str
    status: TaskStatus = "pending"
    reason: str = ""
    cause: str = ""  # why it is paused
    turns: tuple[int, ...] = ()
    usage: Usage = Usage()
    seconds: float = 0.0
    proof: Level | None = None  # None unless Goalward found it done
    commit: str | None = None
    reopened: bool = False  # since the last resume, because later work broke its check
    was_set_aside: bool = False  # and has not been brought back
    patch: str | None = None  # the file with the changes that are set aside
    subgoals: tuple[str, ...] = ()  # that the user added
    notes: tuple[str, ...] = ()  # for the agent, when it is taken up again
    messages: tuple[str, ...] = ()  # from the user, for this task alone
    accepted: bool = False  # the user has accepted all that it was in review for
    remedies: tuple[Remedy, ...] = ()  # for its reason, while it is set aside


@dataclass(frozen=True)
class Ending:
    """How the current task ended, until its changes are set aside."""

    status: TaskStatus
    reason: str
    cause: str = ""
    accepted: bool = False  # its questions were answered meanwhile, so it is `pending` again
    remedies: tuple[Remedy, ...] = ()


@dataclass(frozen=True)
class Current:
    """The task in hand, and where the goal stood when it began."""

    key: int
    first_turn: int
    usage: Usage = Usage()
    time_used: float = 0.0
    head: str | None = None
    limits: Limits = Limits()
    criteria: tuple[str, ...] = ()  # the subgoals that come from the file
    own_checks: tuple[str, ...] = ()
    restore: bool = False  # it was set aside, and is yet to be brought back
    ending: Ending | None = None
    model: str | None = None  # from its line of flags


@dataclass(frozen=True)
class PlanRun:
    name: str  # the file's, for people
    title: str
    tasks: tuple[TaskState, ...]  # in the file's order
    only: tuple[int, ...] = ()  # the tasks that the user picked
    current: Current | None = None
    base: int = 0  # the step in the checkpoints that the current task's changes are measured from
    turns: int = 0  # taken by the tasks before
    file_checks: tuple[str, ...] = ()  # those of the goal's checks that come from the file
    passed: tuple[CheckResult, ...] = ()  # on the tree that the last task left
    proven: tuple[
        CheckResult, ...
    ] = ()  # the done tasks' own checks, with how many tests each must still run
    last_words: str = ""  # the agent's, on the last task that it finished
    stale: bool = False  # the file must be read again before anything else
    resumed: bool = False  # and the user has had it to themselves
    ended: bool = False  # nothing was left to run

    def place(self, key: int) -> int | None:
        if 0 < key <= len(self.tasks) and self.tasks[key - 1].key == key:  # so it is until the file is edited
            return key - 1
        return next((at for at, task in enumerate(self.tasks) if task.key == key), None)

    def task(self, key: int) -> TaskState | None:
        return None if (at := self.place(key)) is None else self.tasks[at]

    @property
    def current_task(self) -> TaskState | None:
        return self.task(self.current.key) if self.current else None

    @property
    def ending(self) -> Ending | None:
        return self.current.ending if self.current else None

    def with_task(self, key: int, **changes: Any) -> "PlanRun":
        tasks = (replace(task, **changes) if task.key == key else task for task in self.tasks)
        return replace(self, tasks=tuple(tasks))


@dataclass(frozen=True)
class Brief:
    """What the file asks of one task."""

    key: int
    objective: str
    context: str = ""
    criteria: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()  # the plan's, then its own
    limits: Limits = Limits()
    own_checks: tuple[str, ...] = ()
    model: str | None = None
