"""Runs one task's goal in its worktree, with an agent and checkpoints of its own. The plan stores it."""

import asyncio
import logging
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from goalward.goal import effects, events
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import ToolCall
from goalward.goal.messages import Message
from goalward.goal.records import replace
from goalward.goal.state import Goal, Wait
from goalward.plans import events as plan_events
from goalward.plans.run import Job
from goalward.ports import Activity
from goalward.runner.plans.lane_steps import LaneSteps, Parent
from goalward.runner.runner import Ownership, Runner
from goalward.worktrees import tasks as task_worktrees
from goalward.worktrees.making import mend
from goalward.worktrees.records import Worktree, worktree_at

log = logging.getLogger(__name__)


class Owning(Parent, Protocol):
    def post(self, event: events.Event) -> None: ...

    def look_outside(self) -> None: ...

    def show(self, activity: Activity) -> None: ...

    async def notice_edits(self, goal: Goal, calls: Sequence[ToolCall]) -> None: ...


class Lane(Runner):
    def __init__(self, parent: Owning, job: Job, ownership: Ownership) -> None:
        super().__init__(parent.host, job.goal, ownership)
        self.key, self._job, self._parent = job.key, job, parent
        self._starting = asyncio.Lock()

    @property
    def _whole(self) -> Goal:
        return self._parent.plan.whole

    def follow(self, todo: Sequence[Any]) -> None:
        """Takes up this task's new state and effects, after the plan has been changed and stored."""
        job = self._parent.plan.job(self.key)
        assert job
        self._job, self.goal = job, job.goal
        self._act(todo)

    def look_outside(self) -> None:
        self._parent.look_outside()

    def show(self, activity: Activity) -> None:
        """Shows only tool calls, since several agents' words would run into one another."""
        if activity.kind == "tool":
            self._parent.show(replace(activity, text=f"{activity.text} (task {self._job.id})"))

    async def give_up(self) -> None:
        """Packs the task's work into a patch when the plan is cleared.

        If the plan comes back, the task gets a new worktree with these changes.
        """
        try:
            patch, base = await self._steps().packed(self.goal.steps_begun + 1)
        except GoalwardError as error:
            self._warn(f"The work on task {self._job.id} stays in {self.goal.folder}. {error}")
            return
        self._parent.post(plan_events.GivenUp(self.key, patch, base))
        if patch:
            told = f"The work on task {self._job.id} is set aside, in the patch {patch}."
            self._parent.post(events.Warned(Message(told, topic="delivery")))

    async def leave(self) -> None:
        """Removes the worktree of a task that has ended. If that fails, the plan removes it later."""
        task, patches = (
            self._parent.plan.task(self.key),
            self._parent.checkpoints.patch_file(f"{self.goal.id}-*"),
        )
        await self.close()
        try:
            await asyncio.to_thread(task_worktrees.remove, self.host.store.state, self._worktree())
            if task and task.commit:  # the work is committed, so its patches are no longer needed
                await asyncio.to_thread(_delete, patches)
        except (GoalwardError, OSError) as error:
            log.warning("A task's worktree was not removed: %s", error)

    def _apply(self, event: events.Event) -> None:
        if self._closed or self._parent.plan.job(self.key) is not self._job:
            return
        # The stop button in one task's chat stops them all, as `stop` does.
        for_all = isinstance(event, events.Stop) and event.cause == "user"
        self._parent.post(event if for_all else plan_events.FromWorktree(self.key, event))

    async def _perform(self, step: Any, goal: Goal) -> events.Result:
        if not isinstance(step, plan_events.CheckOut | plan_events.SetAside):
            await self._ready()
        if isinstance(step, plan_events.PlanStep | effects.Deliver):
            return await self._steps().perform(step, self.resources if self.agent_started else None)
        return await super()._perform(step, goal)

    async def _prompt(self, prompt: effects.Prompt) -> None:
        try:
            await self._ready()
        except GoalwardError as error:
            self._could_not_prompt(error)
        else:
            await super()._prompt(prompt)

    async def _sleep(self, wait: Wait) -> None:
        try:
            await self._ready()
        except GoalwardError as error:
            self.post(events.Stop("agent", error.message))
        else:
            await super()._sleep(wait)

    async def _diffed(self, diffing: Awaitable[events.Diffed], calls: tuple[ToolCall, ...]) -> events.Diffed:
        diffed = await super()._diffed(diffing, calls)
        await self._parent.notice_edits(self.goal, calls)
        return diffed

    async def _ready(self) -> None:
        """Starts the agent on first use, when its worktree exists."""
        async with self._starting:
            if not self.agent_started:
                if told := await asyncio.to_thread(mend, self.host.store.state, self._worktree(), self.goal):
                    self._warn(f"Task {self._job.id}: {told}")
                await self.start_agent()
                with suppress(GoalwardError):
                    await self.mend_commit()

    def _steps(self) -> LaneSteps:
        return LaneSteps(self._parent, self._job, self._worktree(), self.checkpoints, self._warn)

    def _worktree(self) -> Worktree:
        worktree = worktree_at(self.host.store.state, Path(self.goal.folder))
        if worktree is None:
            raise GoalwardError(f"The record of task {self._job.id}'s worktree is gone. Run the plan again.")
        return worktree


def _delete(pattern: Path) -> None:
    for file in pattern.parent.glob(pattern.name):
        file.unlink()
