"""Runs a plan. A task in the plan's folder uses this runner's agent and checkpoints; others get a lane."""

import asyncio
import logging
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from goalward.checkpoints.commits.tasks import TaskLedger
from goalward.goal import effects, events
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import ToolCall
from goalward.goal.state import Goal, Question
from goalward.plans import events as plan_events
from goalward.plans.rules import apply
from goalward.plans.run import PlanRun, TaskState, plan_of
from goalward.runner.host import Host
from goalward.runner.plans.file import PlanFile
from goalward.runner.plans.lane import Lane
from goalward.runner.plans.steps import PlanSteps
from goalward.runner.runner import Ownership, Runner
from goalward.worktrees import tasks as task_worktrees

log = logging.getLogger(__name__)


def runner_for(host: Host, goal: Goal, ownership: Ownership) -> Runner:
    return (PlanRunner if plan_of(goal) else Runner)(host, goal, ownership)


class PlanRunner(Runner):
    def __init__(self, host: Host, goal: Goal, ownership: Ownership) -> None:
        super().__init__(host, goal, ownership)
        self.file = PlanFile(self.plan)
        self._lanes: dict[str, Lane] = {}  # by the ids of their goals
        self._leaving: set[asyncio.Task[None]] = set()
        self._follow_jobs()

    @property
    def plan(self) -> PlanRun:
        plan = plan_of(self.goal)
        assert plan
        return plan

    @property
    def own_goal(self) -> Goal:
        return self.plan.in_folder.goal if self.plan.in_folder else self.plan.whole

    @property
    def _whole(self) -> Goal:
        return self.plan.whole

    def asking(self, question: Question) -> Runner:
        return next((lane for lane in self._lanes.values() if question in lane.goal.questions), self)

    def steps(self) -> PlanSteps:
        return PlanSteps(self.plan, self.resources, self.checkpoints, self.host, self.file, self._warn)

    async def guard_processes(self) -> None:
        await asyncio.gather(
            super().guard_processes(), *(lane.guard_processes() for lane in self._lanes.values())
        )

    async def start_agent(self, planned: Goal | None = None) -> None:
        await super().start_agent(planned)
        if self.plan.in_worktrees and not self.goal.capabilities.lives_in_editor:
            self._spawn(self._dismiss_agent())

    async def begin_attempt(self, *, announced: bool) -> None:
        noted = [self.checkpoints.use(self.file.turn_begins)] if self.own_goal.in_turn else []
        await asyncio.gather(super().begin_attempt(announced=announced), *noted)

    async def tidy_plan(self) -> tuple[TaskState, ...]:
        plan, ran = self.plan, self.agent_started
        with suppress(GoalwardError):  # it is reported when the plan goes on
            if self.checkpoints.used:
                await self.checkpoints.look(self.own_goal)
                return await self.checkpoints.use(lambda ledger: self.file.tidy(ledger, plan, just_ran=ran))
        return ()

    async def notice_edits(self, goal: Goal, calls: Sequence[ToolCall]) -> None:
        """Looks for edits to the plan after a turn, so that a changed or removed task gets no
        further turn.
        """

        def look(ledger: TaskLedger) -> bool:
            self.file.turn_ended(ledger, goal, calls)
            return self.file.reads_differently()

        if await self.checkpoints.use(look):
            self.post(plan_events.FileEdited())

    async def close(self) -> None:
        """A paused task keeps its worktree. A cleared one leaves a patch."""
        if self.goal.finished:
            await asyncio.gather(*(lane.give_up() for lane in self._lanes.values()))
        lanes = list(self._lanes.values())
        await asyncio.gather(*(lane.outwait_hooks() for lane in lanes))
        await asyncio.gather(super().close(), *(lane.close() for lane in lanes))
        await self._sweep_worktrees()

    def _next(self, event: events.Event, now: float) -> tuple[Goal, Sequence[Any]]:
        return apply(self.goal, event, now)

    def _act(self, todo: Sequence[plan_events.PlanEffect]) -> None:
        self._follow_jobs()
        away = [effect for effect in todo if isinstance(effect, plan_events.InWorktree)]
        for lane in self._lanes.values():
            lane.follow([each.effect for each in away if each.key == lane.key])
        super()._act([effect for effect in todo if effect not in away])

    async def _perform(self, step: Any, goal: Goal) -> events.Result:
        if not isinstance(step, plan_events.PlanStep | effects.Deliver):
            return await super()._perform(step, goal)
        if isinstance(step, plan_events.Advance) and not self.plan.jobs:
            await self._sweep_worktrees()
        return await self.steps().perform(step)

    async def _diffed(self, diffing: Awaitable[events.Diffed], calls: tuple[ToolCall, ...]) -> events.Diffed:
        diffed = await super()._diffed(diffing, calls)
        await self.notice_edits(self.own_goal, calls)
        return diffed

    async def _dismiss_agent(self) -> None:
        """Closes the plan's own agent.

        It was started only to check that it starts, since each task has its own.
        """
        await self.resources.connected()
        await self.resources.agent.close()

    def _follow_jobs(self) -> None:
        jobs = {job.goal.id: job for job in self.plan.jobs if self.plan.in_worktrees}
        for goal_id in self._lanes.keys() - jobs.keys():
            leaving = asyncio.create_task(self._lanes.pop(goal_id).leave())
            self._leaving.add(leaving)
            leaving.add_done_callback(self._leaving.discard)
        for goal_id in jobs.keys() - self._lanes.keys():
            self._lanes[goal_id] = Lane(self, jobs[goal_id], self._ownership)

    async def _sweep_worktrees(self) -> None:
        """Removes the worktrees of tasks that have ended, including those that a killed owner left."""
        if self._leaving:
            await asyncio.wait(self._leaving)
        plan = self.plan
        kept = {Path(job.goal.folder) for job in plan.jobs}
        if plan.in_worktrees and not self.failure:
            try:
                await asyncio.to_thread(task_worktrees.sweep, self.host.store.state, plan.whole.id, kept)
            except (GoalwardError, OSError) as error:
                log.warning("A task's worktree was not removed: %s", error)
