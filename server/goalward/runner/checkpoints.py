"""A goal's ledger, kept off the event loop. Calls run one at a time, in the order they were made."""

import asyncio
import time
from collections.abc import Callable, Collection, Coroutine, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from goalward.checkpoints.commits.tasks import TaskLedger
from goalward.checkpoints.labelling.period import Kind, Period
from goalward.checkpoints.labelling.windows import Writers
from goalward.checkpoints.ledger import Ledger
from goalward.goal.errors import GoalwardError
from goalward.goal.events import Diffed
from goalward.goal.evidence import Attempt, Changes, FileChange
from goalward.goal.records import replace
from goalward.goal.state import Active, Goal, Waiting
from goalward.runner.approvals import boundary_of
from goalward.runner.turn_watch import TurnWatch
from goalward.runner.writers import writers_of
from goalward.workspace.paths.boundary import Boundary
from goalward.worktrees.records import worktree_at

T = TypeVar("T")

FRESH_SECONDS = 0.05
MOST_CALLS = 2000  # an adapter forgets the oldest beyond this


def violations(goal: Goal, ledger: TaskLedger) -> tuple[str, ...]:
    """The files changed outside the boundaries since the start.

    Anything that may be the agent's counts. What a check wrote counts only in a `!` path.
    """
    if not goal.spec.enforced:
        return ()
    files = ledger.files()
    by_checks = [file for file in files if file.author == "check" and is_protected(goal, file.path)]
    written = ledger.written_by_checks() if by_checks else ()
    held = (file for file in files if is_work(goal, file) or (file in by_checks and file.path in written))
    return boundary_of(goal).violations(held)


def is_protected(goal: Goal, path: str) -> bool:
    excluded = tuple(pattern for pattern in goal.spec.enforced if pattern.startswith("!"))
    return (
        bool(excluded)
        and path != goal.part.apart
        and not _boundary(goal.folder, excluded, goal.consent.paths).permits(path)
    )


@lru_cache(maxsize=8)
def _boundary(folder: str, patterns: tuple[str, ...], allowed: tuple[str, ...]) -> Boundary:
    return Boundary(Path(folder), patterns, allowed)


def is_work(goal: Goal, file: FileChange) -> bool:
    """Whether a change counts as work. What a check wrote does not, and nor does a tick in the plan."""
    return file.author != "check" and file.path != goal.part.apart


class Checkpoints:
    """Tells the ledger who could be writing at each moment.

    The time of the file `stamp` says when a dead owner's processes were ended.
    """

    def __init__(self, state: Path, goal: Goal, stamp: Path) -> None:
        self._ledger = TaskLedger(state, Path(goal.folder), goal.id)
        self._ledger.measure_from(goal.part.step)
        self._ledger.in_worktree = worktree_at(state, Path(goal.folder)) is not None
        self._stamp = stamp
        self._thread = ThreadPoolExecutor(1, "checkpoints")
        self._kind: Kind | None = None  # the current period's kind; None until this runner has looked
        self._checking = 0  # the step whose checks began last
        self._commands: Sequence[str] = ()
        self.watch = TurnWatch(self.use)
        # The fields below are changed only on the ledger's thread.
        # whether a background process of the agent's may be running
        self.jobs = isinstance(goal.status, Waiting) and goal.status.wait.on_agent
        self._started_with: tuple[str, ...] | None = None
        # the step that may reuse the last snapshot, and until when
        self._fresh: tuple[int, float] | None = None
        self._reports_calls = goal.capabilities.lives_in_editor or bool(
            goal.last_turn and goal.last_turn.tool_calls
        )

    def use(self, job: Callable[[TaskLedger], T]) -> "asyncio.Future[T]":
        """Runs a job on the ledger's thread. It cannot be cancelled, because later jobs rely on it."""
        return asyncio.shield(asyncio.get_running_loop().run_in_executor(self._thread, job, self._ledger))

    def swept_at(self) -> int | None:
        return self._stamp.stat().st_mtime_ns if self._stamp.exists() else None

    def pulse(self) -> None:
        self._ledger.pulse()

    def begin_turn(self, goal: Goal, *, announced: bool) -> "asyncio.Future[None]":
        """Opens the turn's period. If a turn is open already, no new snapshot is taken."""
        kind, self._kind = self._kind, "turn"
        period = Period("turn", goal.turn_count + 1, goal.capabilities.lives_in_editor)
        if not self._ledger.in_worktree:
            self.watch.begin()

        def job(ledger: Ledger) -> None:
            if kind != "turn" and announced:
                self._begin(goal, period)
            elif kind != "turn" and not self._start(goal, period):
                ledger.begin_unannounced(period)

        return self.use(job)

    def end_turn(
        self, goal: Goal, step_id: int, turn: int, attempt: Attempt, jobs: Coroutine[Any, Any, bool]
    ) -> "asyncio.Future[Diffed]":
        """Takes the snapshot that ends a turn.

        `jobs` tells whether a process of the agent's still runs. It is awaited first, so that no process can
        write after the snapshot and then end unseen.
        """
        # After a crash, the turn's calls are lost.
        heard_all = self._kind == "turn" and len(attempt.tool_calls) < MOST_CALLS
        self._kind, calls = "idle", self.watch.end(attempt.tool_calls)
        asked: Future[bool] = asyncio.run_coroutine_threadsafe(jobs, asyncio.get_running_loop())

        def job(ledger: TaskLedger) -> Diffed:
            had_jobs, self.jobs = self.jobs, True
            with suppress(Exception):
                self.jobs = asked.result()
            self._reports_calls = self._reports_calls or bool(calls)
            unreported = had_jobs or ledger.in_worktree or not (heard_all and self._reports_calls)
            writers = writers_of(goal, calls, attempt.other_calls, all_along=unreported, left_jobs=self.jobs)
            mark = ledger.mark() if ledger.started() else (0, None)
            changes = self._snapshot(goal, self._at_rest(goal), writers)
            taken = ledger.look_for_taken(mark, writers.windows)
            files, outside, changed = ledger.files(turn), violations(goal, ledger), ledger.net_changes()
            return Diffed(
                step_id, turn, changes, files, outside, goal.spec.enforced, changed=changed, taken=taken
            )

        return self.use(job)

    def begin_checks(self, goal: Goal, commands: Sequence[str] | None = None) -> "asyncio.Future[str]":
        """Opens the checks' period and returns the tree that they run on.

        If a turn has begun, it stays open.
        """
        kind, self._kind = self._kind, "turn" if self._kind == "turn" else "checks"
        self._checking = goal.steps_begun
        self._commands = goal.spec.checks if commands is None else commands

        def job(ledger: Ledger) -> str:
            period = Period("checks", goal.turn_count, goal.capabilities.lives_in_editor, self._commands)
            if kind != "turn":
                self._begin(goal, replace(self._at_rest(goal), turn=period.turn) if self.jobs else period)
            return ledger.tree()

        return self.use(job)

    def end_checks(self, goal: Goal, *, look: bool) -> "asyncio.Future[Changes | None]":
        """Without a `look`, the next snapshot tells by the files' times what the checks wrote."""
        if self._kind != "checks" or self._checking != goal.steps_begun:
            return self.use(lambda _: None)
        self._kind = "idle"
        if look:
            return self.use(lambda _: self._snapshot(goal, self._at_rest(goal)))

        def job(ledger: Ledger) -> None:
            if goal.spec.commands:
                self._fresh = None
            ledger.hand_over(self._at_rest(goal))

        return self.use(job)

    def look(self, goal: Goal) -> "asyncio.Future[Changes]":
        """A snapshot between turns, which leaves running checks as they are."""
        kind = self._kind = self._kind or "idle"

        def job(_: Ledger) -> Changes:
            running = kind == "turn" or (kind == "checks" and not self.jobs)
            period = Period(
                kind, goal.turn_count + (kind == "turn"), goal.capabilities.lives_in_editor, self._commands
            )
            return self._snapshot(goal, period if running else self._at_rest(goal))

        return self.use(job)

    def take_in(
        self, goal: Goal, act: Callable[[], None], paths: Collection[str], turn: int
    ) -> "asyncio.Future[None]":
        """Runs `act`, which brings in files from elsewhere, and records them as the agent's work.

        It is one job, so no other snapshot can come between the two.
        """

        def job(ledger: TaskLedger) -> None:
            act()
            self._snapshot(goal, self._at_rest(goal))
            # After a kill, the files were seen on resuming, which may be before the base.
            ledger.adopt(paths, turn, after=0)

        return self.use(job)

    def patch_file(self, name: str) -> Path:
        return self._ledger.patch_file(name)

    @property
    def used(self) -> bool:
        """Whether this runner has looked at the workspace."""
        return self._kind is not None

    def jobs_ended(self, goal: Goal) -> "asyncio.Future[Changes]":
        def job(_: Ledger) -> Changes:
            self.jobs = False
            return self._snapshot(goal, self._at_rest(goal))

        return self.use(job)

    def wait_on_job(self, goal: Goal) -> "asyncio.Future[None]":
        """Marks the period as a background job's. The job keeps running even if this process ends."""

        def job(ledger: Ledger) -> None:
            self.jobs = True
            period = replace(self._at_rest(goal), outlives=True)
            if not self._start(goal, period):
                ledger.begin_at_last_snapshot(period)

        self._kind = "idle"
        return self.use(job)

    async def close(self, goal: Goal, *, job_goes_on: bool) -> None:
        """Call it once the goal's processes have ended: from then on, changes are the user's."""

        def job(ledger: Ledger) -> None:
            ledger.pulse()
            if self._kind and not job_goes_on and (self._kind != "idle" or self.jobs) and ledger.started():
                self.jobs = False
                self._snapshot(goal, self._at_rest(goal))

        self.watch.end(())
        with suppress(GoalwardError):  # if this fails, the next snapshot uses the time of the last pulse
            await self.use(job)
        await self.use(Ledger.close)
        await asyncio.to_thread(self._thread.shutdown)

    def _at_rest(self, goal: Goal) -> Period:
        return Period(
            "background" if self.jobs else "idle", goal.turn_count + 1, goal.capabilities.lives_in_editor
        )

    def _start(self, goal: Goal, first: Period) -> bool:
        """True if this took the goal's first snapshot."""
        if self._started_with == goal.spec.enforced:
            return False
        new = self._ledger.start(goal.spec.enforced, first)
        self._started_with = goal.spec.enforced
        if new:
            self._ledger.drop_stale_bytecode()
            self._serve_next_step(goal)
        return new

    def _begin(self, goal: Goal, period: Period) -> None:
        """Where one step follows another at once, one snapshot serves both."""
        step_id, deadline = self._fresh or (0, 0.0)
        self._fresh = None
        if self._start(goal, period):
            return
        if goal.work and goal.work.step_id == step_id and time.monotonic() < deadline:
            self._ledger.begin_at_last_snapshot(period)
        else:
            self._snapshot(goal, period)
            self._fresh = None

    def _snapshot(self, goal: Goal, then: Period, writers: Writers | None = None) -> Changes:
        if self._start(goal, then):
            return Changes((), self._ledger.tree(), self._ledger.tree())
        changes = self._ledger.snapshot(then, writers, self.swept_at())
        self._serve_next_step(goal)
        return changes

    def _serve_next_step(self, goal: Goal) -> None:
        follows = goal.work and isinstance(goal.status, Active)
        self._fresh = (goal.steps_begun + 1, time.monotonic() + FRESH_SECONDS) if follows else None
