"""The steps that a plan adds to those of its goals, and what can happen to it beside their events."""

from msgspec import Struct

from goalward.goal.effects import Effect
from goalward.goal.events import Event, Result, RolledBack
from goalward.goal.evidence import CheckResult, NetChanges
from goalward.goal.state import Turn
from goalward.plans.run import Brief, TaskState


class Advance(Struct, frozen=True):
    """Read the plan's file, set its boxes, and find the tasks to work on."""

    step_id: int


class CheckOut(Struct, frozen=True):
    """Give a task's worktree the plan's last commit, and none of the task's changes."""

    step_id: int


class SetAside(Struct, frozen=True):
    step_id: int


class BringBack(Struct, frozen=True):
    """Redo the changes of a task that was set aside, or that has moved to a new base."""

    step_id: int


PlanStep = Advance | CheckOut | SetAside | BringBack


class InWorktree(Struct, frozen=True):
    """An effect of the goal that runs that task in a worktree."""

    key: int
    effect: Effect | PlanStep


PlanEffect = Effect | PlanStep | InWorktree


class FromWorktree(Event, frozen=True):
    """An event of the goal that runs that task in a worktree."""

    key: int
    event: Event


class FileEdited(Event, frozen=True):
    pass


class GivenUp(Event, frozen=True):
    """The plan was cleared, and this task's worktree is about to be removed."""

    key: int
    patch: str | None
    base: str | None


class Restored(Event, frozen=True):
    """A rollback, with the tasks as their boxes stand after it."""

    event: RolledBack
    tasks: tuple[TaskState, ...]


class Place(Struct, frozen=True):
    """The worktree that is named for a task."""

    goal_id: str
    folder: str
    branch: str


class Advanced(Result, frozen=True):
    """The plan's file as it now reads. With no brief and no job, no task is left that can run."""

    changed: tuple[TaskState, ...]
    order: tuple[int, ...] | None  # the keys of all tasks, unless they are as before
    title: str
    briefs: tuple[Brief, ...] = ()  # for the running tasks that are still wanted, and for the tasks to begin
    places: tuple[tuple[int, Place], ...] = ()  # the worktree for each task, by its key
    checks: tuple[str, ...] = ()  # those for all tasks
    moved_to: tuple[str, str] | None = None  # the file's full path, and its name for people
    base: int = 0
    head: str | None = None
    warnings: tuple[str, ...] = ()
    # The rest is given once no task is left.
    tree: str = ""
    net: NetChanges | None = None
    broken: tuple[tuple[int, str], ...] = ()  # the keys of done tasks, and what is wrong with their checks
    failing: CheckResult | None = None  # one of the checks for all tasks


class TaskEdited(Result, frozen=True):
    """The plan no longer asks for what was assessed."""


class Outdated(Result, frozen=True):
    """Other work has landed since the task began. The task's work is in the patch, to be put on top."""

    patch: str | None
    base: str


class NotLanded(Result, frozen=True):
    """The task's work could not land. `needs_user` says whether only the user can fix that."""

    reason: str
    needs_user: bool


class CheckedOut(Result, frozen=True):
    head: str
    step: int  # the last step in the worktree's checkpoints


class TaskSetAside(Result, frozen=True):
    patch: str | None
    warnings: tuple[str, ...] = ()
    base: str | None = None  # the commit that the patch is for, if it was made in a worktree


class TaskRestored(Result, frozen=True):
    turn: Turn | None  # the task's last turn
    left: tuple[str, ...] = ()  # files that could not be put back, or in a worktree, that conflict
