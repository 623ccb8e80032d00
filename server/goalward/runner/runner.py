"""Runs one goal: applies each event, stores the new goal, and only then starts the effects."""

import asyncio
import functools
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from goalward.checkpoints.commits.hooks import mend_after_hooks
from goalward.goal import effects, events
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Attempt, ProcessId, ToolCall
from goalward.goal.messages import Message, Remedy
from goalward.goal.records import replace
from goalward.goal.rules import apply
from goalward.goal.state import Active, Goal, Question, Wait, Waiting
from goalward.goal.transitions import IllegalMoveError, can_move, move
from goalward.link.endpoint import Endpoint
from goalward.plans.run import TaskState
from goalward.ports import Activity, RateLimited
from goalward.processes.reaper import Reaper
from goalward.processes.redaction import scrubbed
from goalward.processes.tree import sweep
from goalward.processes.waits import wait_out
from goalward.runner.approvals import approval_mode
from goalward.runner.authorship import Authorship
from goalward.runner.checkpoints import Checkpoints
from goalward.runner.committing import Commit
from goalward.runner.editor_edits import EditorEdits
from goalward.runner.elsewhere import changed_elsewhere
from goalward.runner.host import Host
from goalward.runner.interruptions import Interruptions
from goalward.runner.listener import Listener
from goalward.runner.logbook import Logbook
from goalward.runner.measuring import restore
from goalward.runner.resources import RunResources, policy_from
from goalward.runner.review_steps import perform_review
from goalward.runner.steps import StepInputs, perform
from goalward.runner.tools import call_tool
from goalward.views.notes import NOBODY_TO_ASK
from goalward.workspace.git.branch import current_branch

PRUNED = "The checkpoints of earlier turns were pruned, so diffs and guards compare with the last resume."

log = logging.getLogger(__name__)


class Ownership(Protocol):
    """What a runner needs from the owner of its folder."""

    @property
    def death_stamp(self) -> Path: ...

    def changed(self, runner: "Runner") -> None:
        """Told of each new goal before its effects start, and stores it. Raises GoalwardError."""

    def verify(self, runner: "Runner") -> None:
        """Raises GoalwardError if the stored state is gone."""

    def requests(self, goal: Goal) -> Iterator[events.Event]:
        """The pause or stop that another process has stored.

        Each is deleted once the caller has handled it.
        """


class Runner:
    def __init__(self, host: Host, goal: Goal, ownership: Ownership) -> None:
        self.host = host
        self.goal = goal
        self.checkpoints = Checkpoints(host.store.state, goal, ownership.death_stamp)
        self.edits = EditorEdits(host, self.checkpoints)
        self.interruptions = Interruptions(self)
        self.listener = Listener(self, self.interruptions)
        self.not_being_replaced = asyncio.Event()  # cleared while a new goal is about to replace this one
        self.not_being_replaced.set()
        self.failure: GoalwardError | None = None  # why the goal could not be stored
        self._ownership = ownership
        self._turn_began = time.time()
        self._resources: RunResources | None = None
        self._tools: Endpoint | None = None
        self._reaper: Reaper | None = None
        self._committing: asyncio.Task[Any] | None = None
        self._closed = False
        self._moved = asyncio.Event()
        # Each task, with the condition under which its result is still wanted.
        self._tasks: dict[asyncio.Task[None], Callable[[Goal], bool]] = {}

    @property
    def resources(self) -> RunResources:
        assert self._resources, "only a goal whose agent has started becomes active"
        return self._resources

    @property
    def own_goal(self) -> Goal:
        """The goal that this runner's agent works on. For a plan, that is the current task's goal."""
        return self.goal

    @property
    def logbook(self) -> Logbook:
        own = self.own_goal
        return Logbook(self.host.store.state, self._whole, own.part.key, self.secrets)

    @property
    def _whole(self) -> Goal:
        """The goal that numbers the turns."""
        return self.goal

    def asking(self, question: Question) -> "Runner":
        """The runner with the checkpoints that the question is about."""
        return self

    @property
    def agent_started(self) -> bool:
        return self._resources is not None

    @property
    def secrets(self) -> tuple[str, ...]:
        if self._resources:
            return self._resources.secrets
        try:
            return self.host.secrets(self.host.settings(Path(self.goal.folder)))
        except GoalwardError:  # a broken configuration must not keep the user from pausing or clearing
            return ()

    def post(self, event: events.Event) -> None:
        self.look_outside()
        self._apply(event)

    def look_outside(self) -> None:
        if self._closed:
            return
        try:
            self._ownership.verify(self)
        except GoalwardError as error:
            self._abandon(self.goal, error)
            return
        for request in self._ownership.requests(self.goal):
            with suppress(GoalwardError):  # the goal ended first
                self._apply(request)

    def still_here(self) -> None:
        self.checkpoints.pulse()

    def show(self, activity: Activity) -> None:
        self.host.activity(Path(self.goal.folder), scrubbed(activity, self.secrets))

    def _apply(self, event: events.Event) -> None:
        if self._closed:
            return
        before = self.goal
        try:
            self.goal, todo = self._next(scrubbed(event, self.secrets), time.time())
        except IllegalMoveError as error:  # the event is lost, so stop rather than stay active with no work
            self._abandon(before, GoalwardError(_explain(error)))
            return
        if self.goal is before:
            return
        try:
            self._ownership.changed(self)
        except GoalwardError as error:
            self._abandon(before, error)
            return
        self._act(todo)

    def _next(self, event: events.Event, now: float) -> tuple[Goal, Sequence[Any]]:
        return apply(self.goal, event, now)

    def _act(self, todo: Sequence[Any]) -> None:
        """Cancels work that is no longer wanted and starts the effects. The new goal is stored already."""
        self._moved.set()
        self._moved.clear()
        if self._reaper:
            self._reaper.spare(self._awaited())
        for task, wanted in list(self._tasks.items()):
            if not wanted(self.goal) and task is not asyncio.current_task() and not task.cancelling():
                task.cancel()
        for effect in todo:
            self._start(effect)

    async def until(self, condition: Callable[[Goal], bool]) -> None:
        while not (condition(self.goal) or self._closed):
            await self._moved.wait()

    async def wind_down(self) -> None:
        """Waits for a turn that is being cancelled or diffed."""
        await self.until(
            lambda goal: not (goal.work and (goal.work.cancelling or goal.work.phase == "diffing"))
        )

    async def between_turns(self) -> None:
        """Waits for a turn that is ending, and refuses one that is running."""
        await self.wind_down()
        if self.goal.in_turn:
            raise GoalwardError("A turn is running.", Remedy("stop_first"))

    async def guard_processes(self) -> None:
        """From here on, the goal's processes end with this one. Any that a dead owner left end now."""
        if self._reaper is None:
            self._reaper = Reaper(self.goal.id, self._ownership.death_stamp)
            self._reaper.spare(self._awaited())
            await self._reaper.start()
            await asyncio.to_thread(sweep, self.goal.id, self._awaited())

    async def mend_commit(self) -> None:
        """Restores the user's work if the last owner died while commit hooks ran.

        Call it before any snapshot.
        """
        checkpoints, folder = self.checkpoints, Path(self.goal.folder)
        with suppress(GoalwardError, OSError):  # it must not keep the user from pausing or clearing
            if self.goal.commit and await checkpoints.use(lambda ledger: ledger.has_open_commit()):
                await self.guard_processes()
                for text in await checkpoints.use(
                    lambda ledger: mend_after_hooks(ledger, folder, checkpoints.swept_at())
                ):
                    self._warn(text)

    async def start_agent(self, planned: Goal | None = None) -> None:
        """Get ready to run, or raise GoalwardError and leave the goal as it is.

        `planned` is the goal with the agent, model and conversation that the user has just chosen.
        """
        self._tools = self._tools or await self.host.link.grant(self.answer_tool)
        resources = RunResources(self.host, planned or self.goal, self.listener, self._tools, self.goal)
        self._resources = resources
        try:
            await asyncio.gather(self.guard_processes(), self.interruptions.note_branches())
            await self._connect(resources, chosen=planned is not None)
        except BaseException:
            self._resources = None
            await resources.close()
            raise
        self._spawn(self.interruptions.keep_watch())
        if self.goal.last_turn and not await self.checkpoints.use(lambda ledger: ledger.started()):
            self.post(events.Warned(PRUNED))

    async def _connect(self, resources: RunResources, *, chosen: bool) -> None:
        """With a fallback, an agent that cannot start fails its first prompt, which passes the work on."""
        try:
            await resources.connect()
        except GoalwardError:
            if chosen or not self.goal.roster.has_fallback:
                raise

    def follow_settings(self) -> None:
        self.resources.reload_settings()
        if (policy := policy_from(self.resources.settings)) != self.goal.policy:
            self.post(events.PolicyChanged(policy))

    def warn_if_unattended(self) -> None:
        """Adds or withdraws the warning that nobody can be asked, which depends on where the goal runs."""
        asks = approval_mode(self.goal, self.resources.settings.agent) != "all"
        unattended = asks and not self.host.is_attended()
        if unattended != any(each.topic == NOBODY_TO_ASK.topic for each in self.goal.warnings):
            self.post(events.Warned(NOBODY_TO_ASK, unattended))

    async def begin_attempt(self, *, announced: bool) -> None:
        if (goal := self.own_goal).work and goal.in_turn:
            self._turn_began = goal.work.started_at
            snapshot = self.checkpoints.begin_turn(goal, announced=announced)
            await asyncio.gather(snapshot, self.interruptions.note_branches())

    async def tidy_plan(self) -> tuple[TaskState, ...]:
        """For a plan that has stopped, ticks exactly the tasks that are done, and returns its tasks."""
        return ()

    async def close(self) -> None:
        """Ends everything but an awaited process, so that the next owner can take up the wait."""
        await self.outwait_hooks()
        self._closed = True
        self._moved.set()
        await asyncio.sleep(0)  # lets a release that was just asked for go out
        for task in self._tasks:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._tools:
            self.host.link.revoke(self._tools)
        if self._resources:
            await self._resources.close()
        if self._reaper:
            await asyncio.to_thread(sweep, self.goal.id, self._awaited())
            await self._reaper.close()
        if not self.failure and current_branch(Path(self.goal.folder)) == self.goal.branch:
            await self.tidy_plan()
        await self.checkpoints.close(self.goal, job_goes_on=self._awaited() is not None)

    async def outwait_hooks(self) -> None:
        """Waits for a cancelled commit's hooks to clean up, since a hook may have stashed the user's work."""
        if (task := self._committing) and task.cancelling() and not task.done():
            await asyncio.wait([task])

    def _warn(self, text: str) -> None:
        self.post(events.Warned(text))

    def _abandon(self, stored: Goal, error: GoalwardError) -> None:
        """Ends the run without storing anything more. The next owner recovers the goal as after a crash."""
        log.error("The goal is interrupted. %s", error)
        self.failure, self._closed = error, True
        self.goal = replace(stored, work=None)
        if can_move(stored, "halt"):
            self.goal = move(self.goal, "halt", error.message, cause="interrupted")
        self._moved.set()
        self._ownership.changed(self)

    def _start(self, effect: effects.Effect) -> None:
        match effect:
            case effects.Prompt():
                self._spawn(self._prompt(effect))
            case effects.Diff(step_id, turn):
                attempt = self.listener.take_attempt()
                diffing = self.checkpoints.end_turn(self.goal, step_id, turn, attempt, self._has_jobs())
                self._spawn(self._step(step_id, lambda: self._diffed(diffing, attempt.tool_calls)))
            case effects.Sleep(wait):
                self._spawn(self._sleep(wait), lambda goal: _wait_of(goal) == wait)
            case effects.CancelTurn():
                if self._resources:
                    self._spawn(self._resources.agent.cancel())
            case effects.Release():
                if self._resources:
                    self._spawn(self._resources.agent.release())
            case _:
                work = self._step(effect.step_id, functools.partial(self._after_hooks, effect, self.goal))
                self._spawn(work, lambda goal: goal.awaits(effect.step_id))

    async def _after_hooks(self, step: Any, goal: Goal) -> events.Result:
        await self.outwait_hooks()
        if goal.commit and isinstance(step, effects.Deliver):
            self._committing = asyncio.current_task()
        if isinstance(step, effects.SetWorkAside | effects.PutBack):  # these need no agent
            return await restore(step, goal, self.checkpoints, self._unsaved())
        return await self._perform(step, goal)

    async def _perform(
        self, step: effects.Step | effects.ReviewStep | effects.Deliver | effects.TakeBack, goal: Goal
    ) -> events.Result:
        resources, checkpoints = self.resources, self.checkpoints
        if isinstance(step, effects.Deliver):
            return await Commit(step.step_id, goal, resources, checkpoints, self._warn, None).make()
        if isinstance(step, effects.TakeBack):
            asking = await Authorship.during(goal, checkpoints, resources).settle_work(
                step.step_id, goal.part.apart
            )
            return asking or await restore(step, goal, checkpoints, self._unsaved())
        if isinstance(step, effects.ReviewStep):
            return await perform_review(step, goal, self)
        given = StepInputs(goal, resources, checkpoints, lambda usage: self.post(events.Spent(usage)))
        return await perform(step, given)

    def _unsaved(self) -> set[str]:
        return set(map(str, self.host.unsaved_files()))

    async def _has_jobs(self) -> bool:
        return bool(await self._resources.agent.processes()) if self._resources else self.checkpoints.jobs

    async def _diffed(self, diffing: Awaitable[events.Diffed], calls: tuple[ToolCall, ...]) -> events.Diffed:
        folder, saved = Path(self.goal.folder), self.edits.turn_ended()
        diffed = await diffing
        if not calls:
            return diffed
        others = self.host.other_folders(folder)
        found = await asyncio.to_thread(changed_elsewhere, folder, calls, others, self._turn_began, saved)
        return replace(diffed, elsewhere=found)

    async def _step(self, step_id: int, result_of: Callable[[], Awaitable[events.Event]]) -> None:
        judge = None
        try:
            judge = self._resources.ready_to_judge(self.goal) if self._resources else None
            result = await result_of()
        except RateLimited as limit:
            result = events.JudgeLimited(step_id, str(limit), limit.retry_after)
        except Exception as error:
            result = events.StepFailed(step_id, _explain(error))
        if isinstance(result, events.JudgeLimited | events.JudgeFailed):
            result = replace(result, member=judge)
        await self.not_being_replaced.wait()
        self.interruptions.follow_branch()
        self.logbook.result(result)
        self.post(result)

    async def _prompt(self, prompt: effects.Prompt) -> None:
        self.interruptions.heard()
        try:
            await self.outwait_hooks()
            await self.resources.connected()
            await self.resources.ready_for(self.goal, fresh=prompt.fresh)
            await self.begin_attempt(announced=True)
            self.look_outside()
            work, own = self.goal.work, self.own_goal.work
            if work is None or work.step_id != prompt.step_id:
                return
            if isinstance(self.goal.status, Active) and not work.cancelling:
                self.interruptions.heard()
                self.logbook.prompt(prompt.text, aside=bool(own and own.asks_claim))
                await self.resources.agent.prompt(scrubbed(prompt.text, self.secrets))
            else:
                self.post(events.TurnEnded(Attempt("cancelled")))
        except Exception as error:
            self._could_not_prompt(error)

    def _could_not_prompt(self, error: Exception) -> None:
        said = _explain(error)
        attempt = Attempt("unusable", error=said.text, remedies=said.remedies)
        self.logbook.attempt(attempt, None)
        self.post(events.TurnEnded(attempt))

    async def _sleep(self, wait: Wait) -> None:
        try:
            if wait.on_agent:
                await self.checkpoints.wait_on_job(self.goal)
            end = await wait_out(wait, Path(self.goal.folder), self.resources.env, self.secrets)
        except Exception as error:
            self.post(events.Stop("interrupted", _explain(error)))
        else:
            await self.not_being_replaced.wait()
            self.post(events.Woke(wait, end.timed_out, end.account))

    async def answer_tool(self, body: dict[str, Any]) -> dict[str, Any]:
        self.interruptions.heard()
        return await call_tool(self, body["name"], body["arguments"])

    def _awaited(self) -> ProcessId | None:
        wait = _wait_of(self.goal)
        return wait.process if wait else None

    def _spawn(self, job: Coroutine[Any, Any, None], wanted: Callable[[Goal], bool] = lambda _: True) -> None:
        task = asyncio.create_task(job)
        self._tasks[task] = wanted
        task.add_done_callback(self._forget)

    def _forget(self, task: "asyncio.Task[None]") -> None:
        del self._tasks[task]
        if not task.cancelled() and (error := task.exception()):
            log.error("A task of goal %s failed", self.goal.id, exc_info=error)


def _wait_of(goal: Goal) -> Wait | None:
    return goal.status.wait if isinstance(goal.status, Waiting) else None


def _explain(error: Exception) -> Message:
    if isinstance(error, GoalwardError):
        return error.message
    log.error("A step failed", exc_info=error)
    return Message(f"Goalward failed unexpectedly: {error!r}")
