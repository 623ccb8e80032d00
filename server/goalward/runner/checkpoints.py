"""A goal's ledger, kept off the event loop. Calls run one at a time, in the order they were made."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from goalward.checkpoints.ledger import Ledger
from goalward.goal.events import Diffed
from goalward.goal.evidence import ToolCall
from goalward.goal.state import Active, Goal
from goalward.workspace.paths.boundary import Boundary, relative_path

T = TypeVar("T")

FRESH_SECONDS = 0.05


def boundary_of(goal: Goal) -> Boundary:
    return Boundary(Path(goal.folder), goal.spec.paths, goal.consent.paths)


class Checkpoints:
    def __init__(self, state: Path, goal: Goal) -> None:
        self._folder = Path(goal.folder)
        self._ledger = Ledger(state, self._folder, goal.id)
        self._thread = ThreadPoolExecutor(1, "checkpoints")
        self._started_with: tuple[str, ...] | None = None
        self._saved: set[str] | None = None  # None between attempts
        self._fresh: tuple[int, float] | None = None  # the run that may begin from the last diff, and by when

    def use(self, job: Callable[[Ledger], T]) -> "asyncio.Future[T]":
        return asyncio.get_running_loop().run_in_executor(self._thread, job, self._ledger)

    def start(self, goal: Goal) -> "asyncio.Future[None]":
        return self.use(lambda _: self._start(goal))

    def begin(self, goal: Goal) -> "asyncio.Future[None]":
        if self._saved is None:
            self._saved = set()

        def job(ledger: Ledger) -> None:
            self._start(goal)
            ledger.begin_attempt(just_seen=self._just_diffed(goal))

        return self.use(job)

    def end(
        self, goal: Goal, step_id: int, turn: int, calls: Sequence[ToolCall], ended_at: float | None
    ) -> "asyncio.Future[Diffed]":
        saved, self._saved = self._saved or set(), None

        def job(ledger: Ledger) -> Diffed:
            self._start(goal)
            changes = ledger.end_attempt(
                turn, saved=saved, named=self._named(calls, saved), ended_at=ended_at
            )
            if isinstance(goal.status, Active):
                self._fresh = step_id + 1, time.monotonic() + FRESH_SECONDS
            violations = boundary_of(goal).violations(ledger.files() if goal.pending.audit else changes.files)
            audited = goal.spec.paths if goal.pending.audit else None
            return Diffed(step_id, turn, changes, ledger.files(turn), violations, audited)

        return self.use(job)

    def user_saved(self, file: Path) -> None:
        if self._saved is not None and (path := relative_path(self._folder, str(file))):
            self._saved.add(path)

    async def close(self) -> None:
        await asyncio.to_thread(self._thread.shutdown)

    def _start(self, goal: Goal) -> None:
        if self._started_with != goal.spec.paths:
            self._ledger.start(goal.spec.paths)
            self._started_with = goal.spec.paths

    def _just_diffed(self, goal: Goal) -> bool:
        """When a wait ends, the prompt follows its diff at once, and one snapshot serves both."""
        if self._fresh is None or goal.work is None:
            return False
        step_id, deadline = self._fresh
        return goal.work.step_id == step_id and time.monotonic() < deadline

    def _named(self, calls: Sequence[ToolCall], saved: set[str]) -> set[str]:
        """Which saved files the agent may have written too. Reading one does not make it the agent's."""
        edited = {
            relative_path(self._folder, path) for call in calls if call.kind == "edit" for path in call.paths
        }
        commands = "\n".join(call.command for call in calls if call.command)
        return {path for path in saved if path in edited or path in commands}
