"""The plan's steps for a task in a worktree. After a kill, each can be taken again from its start.

The task commits in its worktree, on top of the plan's last commit. The plan's folder only fast-forwards.
"""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from goalward.checkpoints.commits.tasks import TaskLedger
from goalward.goal import effects, events
from goalward.goal.evidence import Commit as Made
from goalward.goal.records import replace
from goalward.goal.state import Goal
from goalward.goal.text import listed
from goalward.plans import events as plan_events
from goalward.plans.run import Job, PlanRun
from goalward.runner.checkpoints import Checkpoints
from goalward.runner.committing import Commit
from goalward.runner.host import Host
from goalward.runner.plans.file import PlanFile
from goalward.runner.plans.steps import PlanSteps, last_turn_of
from goalward.runner.resources import RunResources
from goalward.workspace.git.checkout import changed, contains, head
from goalward.workspace.git.command import GitError
from goalward.workspace.git.commits import Committer
from goalward.worktrees import tasks as task_worktrees
from goalward.worktrees.records import Worktree
from goalward.worktrees.work import fast_forward


class Parent(Protocol):
    """The plan's runner."""

    host: Host
    checkpoints: Checkpoints
    file: PlanFile

    @property
    def plan(self) -> PlanRun: ...

    def steps(self) -> PlanSteps: ...

    async def until(self, condition: Callable[[Goal], bool]) -> None: ...


class LaneSteps(Struct, frozen=True):
    parent: Parent
    job: Job  # as it was when the step began
    worktree: Worktree
    checkpoints: Checkpoints
    warn: Callable[[str], None]

    async def perform(
        self, step: plan_events.PlanStep | effects.Deliver, resources: RunResources | None
    ) -> events.Result:
        match step:
            case plan_events.CheckOut():
                return await self._check_out(step.step_id)
            case plan_events.BringBack():
                return await self._bring_back(step.step_id)
            case plan_events.SetAside():
                patch, base = await self.packed(step.step_id)
                return plan_events.TaskSetAside(step.step_id, patch, base=base)
            case _:
                assert resources, "a task is committed with its agent started"
                await self.parent.until(lambda _: self.parent.plan.landing == self.job.key)
                return await self._land(step.step_id, resources)

    async def packed(self, step_id: int, since: str | None = None) -> tuple[str | None, str | None]:
        """A patch of the task's work, if it has any, and the commit that this applies to."""
        goal, base = self.job.goal, since or self.job.goal.base_commit
        if self.job.needs or base is None:
            return self.job.patch, self.job.patch_base
        await self.checkpoints.look(goal)
        file = self.parent.checkpoints.patch_file(f"{goal.id}-{step_id}")

        def pack(ledger: TaskLedger) -> bool:
            work = {change.path for change in ledger.own_work(None).changes}
            # What the setup wrote before the last move is no change since the base, and no work either.
            others = {*ledger.paths(), *ledger.changed_paths()} - work | {self.parent.file.path or ""}
            return task_worktrees.pack(self.worktree, base, others, file)

        return str(file) if await self.checkpoints.use(pack) else None, base

    async def _check_out(self, step_id: int) -> plan_events.CheckedOut:
        job, state = self.job, self.parent.host.store.state
        target = await asyncio.to_thread(head, Path(self.worktree.repository))

        def check_out(_: TaskLedger) -> None:
            if job.needs == "worktree":
                task_worktrees.make(self.worktree, target)
            else:
                task_worktrees.move(state, self.worktree, target, job.patch, job.patch_base)

        def begin_here(ledger: TaskLedger) -> int:
            ledger.measure_from(ledger.last_step())
            return ledger.base

        # On the checkpoints' thread, so that it has ended before any step that follows a pause.
        await self.checkpoints.use(check_out)
        await self.checkpoints.look(job.goal)
        return plan_events.CheckedOut(step_id, target, await self.checkpoints.use(begin_here))

    async def _bring_back(self, step_id: int) -> plan_events.TaskRestored:
        job, conflicts, paths = self.job, list[str](), list[str]()
        if (patch := job.patch) and (base := job.patch_base):
            paths, conflicts = await self.checkpoints.use(
                lambda _: task_worktrees.unpack(self.worktree, patch, base)
            )
        await self.checkpoints.look(job.goal)
        await self.checkpoints.use(lambda ledger: ledger.adopt(paths, job.goal.turn_count, after=ledger.base))
        turn = last_turn_of(self.parent.host.store, self.parent.plan, job.key)
        return plan_events.TaskRestored(step_id, turn, tuple(conflicts))

    async def _land(self, step_id: int, resources: RunResources) -> events.Result:
        goal, checkout, top = self.job.goal, Path(self.worktree.repository), self.worktree.top
        target, tip = await asyncio.to_thread(lambda: (head(checkout), head(top)))
        if tip != goal.base_commit and await asyncio.to_thread(contains, checkout, target, tip):
            return await self._landed_before(step_id, tip)
        if not await self.parent.steps().still_stands(self.job):
            return plan_events.TaskEdited(step_id)
        # the plan's branch has moved, or the agent has made commits of its own
        if not target == tip == goal.base_commit:
            return await self._outdated(step_id)
        paths = await self.checkpoints.use(lambda ledger: ledger.changed_paths())
        if marked := await asyncio.to_thread(task_worktrees.still_conflicting, self.worktree, paths):
            reason = f"Conflicts are still marked in {listed(marked, 20)}. Resolve them."
            return plan_events.NotLanded(step_id, reason, needs_user=False)
        await asyncio.to_thread(Committer(checkout).require_nothing_unfinished)
        file = self.parent.file
        tick = (file.path, file.tick_of(self.job.key), ()) if file.path else None
        made = await Commit(step_id, goal, resources, self.checkpoints, self.warn, tick).make()
        if not (isinstance(made, events.Delivered) and made.commit):
            return made
        return await self._forwarded(made, made.commit, target)

    async def _forwarded(self, made: events.Delivered, commit: Made, target: str) -> events.Result:
        checkout, parent = Path(self.worktree.repository), self.parent
        unsaved = set(map(str, parent.host.unsaved_files()))
        incoming = await asyncio.to_thread(changed, checkout, target, commit.id)
        spared, blocking = await asyncio.to_thread(
            task_worktrees.room_for, self.worktree, incoming, parent.file.path, unsaved
        )
        if blocking:
            reason = f"It is done, but your uncommitted work in {listed(blocking, 20)} is in its way."
            return plan_events.NotLanded(made.step_id, f"{reason} Commit or move that.", needs_user=True)
        await parent.checkpoints.look(parent.plan.whole)
        try:
            await self._taking_in(incoming, lambda: fast_forward(checkout, commit.id, spared))
        except GitError:
            if await asyncio.to_thread(head, checkout) == target:
                raise
            return await self._outdated(made.step_id)  # the user has committed meanwhile
        return made

    async def _landed_before(self, step_id: int, tip: str) -> events.Result:
        """The commit landed, but the run ended before that was stored. The agent may have done more since."""
        base, folder = self.job.goal.base_commit or tip, self.worktree.folder
        incoming = await asyncio.to_thread(changed, self.worktree.top, base, tip)
        # A file that the user has edited since stays theirs, so that no rollback takes their lines.
        edited = set(await asyncio.to_thread(changed, Path(self.worktree.repository), tip))
        await self._taking_in([path for path in incoming if path not in edited], lambda: None)
        patch, _ = await self.packed(step_id, since=tip)
        if patch:
            return plan_events.Outdated(step_id, patch, tip)
        return events.Delivered(step_id, await asyncio.to_thread(Committer(folder).latest, base))

    def _taking_in(self, incoming: list[str], move: Callable[[], None]) -> "asyncio.Future[None]":
        """Runs `move`, and files the incoming changes under the task's last turn, for `diff`
        and `rollback`.
        """
        plan, state = self.parent.plan, self.parent.host.store.state
        task = plan.task(self.job.key)
        turn = (*(task.turns if task else (0,)), *self.job.turns)[-1]
        paths = [path for path in task_worktrees.in_folder(self.worktree, incoming) if path != plan.name]

        def act() -> None:
            move()
            task_worktrees.note_incoming(state, self.worktree.workspace, incoming)

        return self.parent.checkpoints.take_in(replace(plan.whole, work=None), act, paths, turn)

    async def _outdated(self, step_id: int) -> plan_events.Outdated:
        patch, base = await self.packed(step_id)
        assert base
        return plan_events.Outdated(step_id, patch, base)
