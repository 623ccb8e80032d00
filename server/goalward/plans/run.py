"""The run of a plan, as it is stored: where each task stands, and an ordinary goal for each one in hand."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict

from goalward.goal.evidence import CheckResult, Usage
from goalward.goal.measure.figures import Measurement
from goalward.goal.messages import Remedy
from goalward.goal.proof import Level
from goalward.goal.records import replace
from goalward.goal.spec import Limits
from goalward.goal.state import Goal, Question

TaskStatus = Literal["pending", "done", "blocked", "review", "paused", "skipped"]
SET_ASIDE: tuple[TaskStatus, ...] = ("blocked", "review", "paused")
MAX_JOBS = 32


class TaskState(Struct, frozen=True, omit_defaults=True):
    """`key` stays the same however the file is edited. A task in hand is still `pending` here."""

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
    measured: Measurement | None = None  # the measure's result when the task was done
    is_undone: bool = False  # later work undid it, so its target still counts from the start in `measured`
    reopened: bool = False  # it has run again since the last resume, because later work broke its check
    was_set_aside: bool = False  # its changes are set aside, and have not been brought back
    patch: str | None = None  # the file with the changes that are set aside
    patch_base: str | None = None  # the commit that they were made on, if that was in a worktree
    subgoals: tuple[str, ...] = ()  # the subgoals that the user added
    notes: tuple[str, ...] = ()  # for the agent, when it is taken up again
    messages: tuple[str, ...] = ()  # from the user, for this task alone
    questions: tuple[Question, ...] = ()  # What it is in review for. These are asked once no task can run.
    accepted: bool = False  # the user has accepted all that it was in review for
    # The user's answers to its disputes, which hold for no other task.
    wrong_tests: tuple[str, ...] = ()
    right_tests: tuple[str, ...] = ()
    remedies: tuple[Remedy, ...] = ()  # the next steps to offer with `reason`


class Ending(Struct, frozen=True):
    """How a task ended, until its changes are set aside."""

    status: TaskStatus
    reason: str
    cause: str = ""
    accepted: bool = False  # its questions were answered meanwhile, so it is `pending` again
    remedies: tuple[Remedy, ...] = ()


class Job(Struct, frozen=True):
    """A task in hand. Its goal runs in the plan's folder, or in a worktree of its own."""

    key: int
    id: str  # the task's id, kept here since the task may have left the plan
    goal: Goal
    limits: Limits = Limits()  # the limits that the task sets for itself
    criteria: tuple[str, ...] = ()  # the subgoals that come from the file
    own_checks: tuple[str, ...] = ()
    turns: tuple[int, ...] = ()  # the task's turns since it was taken up, as the plan numbers them
    # What must happen before its goal goes on: its worktree is made, or moved to the plan's last commit,
    # and then its earlier changes are put back.
    needs: Literal["worktree", "new_base", "changes"] | None = None
    patch: str | None = None  # those changes, for a worktree
    patch_base: str | None = None
    ending: Ending | None = None


class BeforeRollback(Struct, frozen=True):
    """What an undo of the rollback brings back."""

    tasks: tuple[TaskState, ...]
    jobs: tuple[Job, ...] = ()


class PlanRun(Struct, frozen=True):
    """`whole` is the plan as one goal, which never prompts. It holds the status, the spend and its limits,
    the checks for all tasks, and whatever passes from one task to the next.
    """

    whole: Goal
    name: str  # the file's, for people
    tasks: tuple[TaskState, ...]  # in the file's order
    only: tuple[int, ...] = ()  # the tasks that the user picked
    at_once: int = 1  # above 1, each task has a worktree
    # The setup was offered for the tasks' worktrees, so it does not run in the user's folder.
    setup_is_for_tasks: bool = False
    jobs: tuple[Job, ...] = ()
    landing: int | None = None  # the job whose turn it is to hand over its work
    file_checks: tuple[str, ...] = ()  # those of the whole's checks that come from the file
    latest: tuple[CheckResult, ...] = ()  # the checks' results on the tree that the last task left
    proven: tuple[CheckResult, ...] = ()  # the done tasks' own checks, with how many tests each must run
    last_words: str = ""  # how the agent's reply ended for the last finished task
    stale: bool = True  # the file must be read again
    resumed: bool = True  # the plan was stopped, so the user may have changed anything
    ended: bool = False  # nothing was left to run
    before_rollback: BeforeRollback | None = None

    @property
    def in_worktrees(self) -> bool:
        return self.at_once > 1

    @property
    def in_folder(self) -> Job | None:
        """The job that works in the plan's own folder, with its checkpoints and its agent."""
        return self.jobs[0] if self.jobs and not self.in_worktrees else None

    def place(self, key: int) -> int | None:
        # a shortcut that holds until the file is edited
        if 0 < key <= len(self.tasks) and self.tasks[key - 1].key == key:
            return key - 1
        return next((at for at, task in enumerate(self.tasks) if task.key == key), None)

    def task(self, key: int) -> TaskState | None:
        return None if (at := self.place(key)) is None else self.tasks[at]

    def job(self, key: int | None) -> Job | None:
        return next((job for job in self.jobs if job.key == key), None)

    def with_task(self, key: int, **changes: Any) -> "PlanRun":
        tasks = (replace(task, **changes) if task.key == key else task for task in self.tasks)
        return replace(self, tasks=tuple(tasks))

    def with_job(self, key: int, **changes: Any) -> "PlanRun":
        jobs = (replace(job, **changes) if job.key == key else job for job in self.jobs)
        return replace(self, jobs=tuple(jobs))

    def with_whole(self, **changes: Any) -> "PlanRun":
        return replace(self, whole=replace(self.whole, **changes))


class Brief(Struct, frozen=True):
    """What the file asks of one task."""

    key: int
    objective: str
    context: str = ""
    criteria: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()  # the plan's, then its own
    limits: Limits = Limits()
    own_checks: tuple[str, ...] = ()
    model: str | None = None
    measure: str | None = None
    target: str | None = None


class PlanGoal(Goal, frozen=True, kw_only=True):
    """A plan as commands and views see it: the work in hand, with the status and the spend of the whole.

    Only `as_goal` makes one. Its fields are never stored, and no rule changes them.
    """

    plan: PlanRun

    @property
    def title(self) -> str:
        return self.plan.whole.spec.objective

    def awaits(self, step_id: int) -> bool:
        return any(goal.awaits(step_id) for goal in (self.plan.whole, *(job.goal for job in self.plan.jobs)))


def plan_of(goal: Goal | None) -> PlanRun | None:
    return goal.plan if isinstance(goal, PlanGoal) else None


def tasks_of(goal: Goal | None) -> tuple[TaskState, ...]:
    return goal.plan.tasks if isinstance(goal, PlanGoal) else ()


def with_its_jobs(goal: Goal) -> tuple[Goal, ...]:
    """The goal, and those that work for it at this moment."""
    jobs = goal.plan.jobs if isinstance(goal, PlanGoal) and goal.running else ()
    return goal, *(job.goal for job in jobs)


def as_goal(plan: PlanRun) -> PlanGoal:
    whole, children = plan.whole, [job.goal for job in plan.jobs]
    front = plan.in_folder.goal if plan.in_folder else whole
    works = [goal.work for goal in (*children, whole) if goal.work]
    questions = {asked.id: asked for goal in (whole, *children) for asked in goal.questions}
    if plan.ended and not whole.finished:
        in_review = (task for task in plan.tasks if task.status == "review")
        questions |= {asked.id: asked for task in in_review for asked in task.questions}
    limits = replace(whole.spec.limits, max_turns=front.spec.limits.max_turns)
    of_the_whole: dict[str, Any] = {
        "spec": replace(front.spec, limits=limits),
        "source": whole.source,
        "status": whole.status,
        "usage": whole.usage,
        "denials": whole.denials,
        "time_used": whole.time_used,
        "updated_at": whole.updated_at,
        "work": min(works, key=lambda work: (work.phase != "working", not work.needs_user), default=None),
        "questions": tuple(questions.values()),
    }
    return PlanGoal(**(asdict(front) | of_the_whole), plan=plan)


def job_id(plan_id: str, tag: str) -> str:
    """The id of a task's goal in a worktree. It needs its own, since processes are marked by goal id."""
    return f"{plan_id}-{tag}"


def stored_id(goal_id: str) -> str:
    """The id that a goal is stored under. A task's goal is stored with its plan."""
    return goal_id.partition("-")[0]
