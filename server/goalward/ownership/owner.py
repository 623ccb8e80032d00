"""A folder's goal in this process. The lock is held only during a command, or while the goal runs."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

from goalward.goal import events
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Remedy
from goalward.goal.records import replace
from goalward.goal.rules.controls import INTERRUPTED
from goalward.goal.rules.conversations import leaves_conversation, switched
from goalward.goal.state import Active, Goal, Waiting
from goalward.link.endpoint import Endpoint
from goalward.link.server import Handler
from goalward.ownership.current import no_goal, refuse_overlap, stored_goal
from goalward.ownership.locks import FolderLock
from goalward.ownership.pruning import prune_checkpoints
from goalward.ownership.recovery import recover
from goalward.ownership.requests import drop_requests, take_requests
from goalward.plans.rules import apply
from goalward.runner.host import Host
from goalward.runner.plans.runner import runner_for
from goalward.runner.runner import Runner
from goalward.workspace.git.branch import branches, current_branch

SHUTDOWN_SECONDS = 2.5  # an editor kills its server about four seconds after asking it to stop

log = logging.getLogger(__name__)


class OwnedElsewhereError(Exception):
    pass


class Owner:
    """`serve` answers the requests that other processes forward while this one holds the lock."""

    def __init__(self, host: Host, folder: Path, serve: Handler) -> None:
        self.host = host
        self.folder = folder
        self.lock = FolderLock(host.store.state, folder)
        self.runner: Runner | None = None
        self._serve = serve
        self._endpoint: Endpoint | None = None
        self._one_at_a_time = asyncio.Lock()
        self._letting_go: set[asyncio.Task[None]] = set()

    @property
    def busy(self) -> bool:
        """Whether a command would have to wait for another."""
        return self._one_at_a_time.locked()

    @asynccontextmanager
    async def holding(self, *, take_lock: bool = True) -> AsyncIterator[None]:
        """Inside, `runner` has the folder's current goal, if there is one. Raises OwnedElsewhereError."""
        async with self._one_at_a_time:
            if not (self.lock.take() if take_lock else self.lock.mine):
                raise OwnedElsewhereError
            try:
                await self._load()
                yield
                if self.runner and self.runner.failure:
                    raise self.runner.failure
            finally:
                self._let_go_soon()

    @asynccontextmanager
    async def attached(self) -> AsyncIterator[None]:
        try:
            async with self.holding():
                runner = self.require_runner()
                if runner.goal.finished:
                    raise GoalwardError(f"The goal is {runner.goal.status.kind}.")
                await self.start_agent(runner)
                yield
        except OwnedElsewhereError:
            raise GoalwardError("Another process runs this goal.") from None

    async def command(self, event: events.Event) -> None:
        """Apply a user's command. If it would start the loop, first make sure that the loop can run."""
        runner = self.require_runner()
        if not _would_run(runner.goal, event):
            runner.post(event)
            return
        if isinstance(event, events.Resume) and event.switches:
            await self._switch_agent(runner, event)
        await self.start_agent(runner)
        runner.follow_settings()
        runner.post(event)
        runner.warn_if_unattended()

    async def start_agent(self, runner: Runner, planned: Goal | None = None) -> None:
        self.require_branch(runner.goal)
        if runner.agent_started:
            return
        if not self.folder.is_dir():
            raise GoalwardError(f"This goal's folder, {self.folder}, is gone.")
        refuse_overlap(self.host.store, self.folder)
        if self._endpoint is None:
            self._endpoint = await self.host.link.grant(self._serve)
            self._endpoint.write(self.lock.endpoint_file)
        await runner.start_agent(planned)
        refuse_overlap(self.host.store, self.folder)

    async def _switch_agent(self, runner: Runner, event: events.Resume) -> None:
        """Does not start the old agent, since its failure may be the reason for the switch."""
        await self.between_turns()
        planned = switched(runner.goal, event)
        if leaves_conversation(runner.goal, event):
            planned = replace(planned, conversation=None)
        if runner.agent_started:
            await runner.resources.switch(planned, runner.goal)
        else:
            await self.start_agent(runner, planned)

    async def replace_goal(self, goal: Goal, specified: events.Specified) -> None:
        """`goal` is new and paused. Nothing is stored, and the old goal stays, unless the new one can run."""
        old, new = await self.between_turns(), self._runner_for(goal)
        try:
            if old:
                old.not_being_replaced.clear()
            new.post(specified)
            await self.start_agent(new, new.goal)
            new.warn_if_unattended()
            if old and old.goal.in_turn:
                raise GoalwardError("A turn is running.", Remedy("stop_first"))
        except BaseException:
            await new.close()
            raise
        finally:
            if old:
                old.not_being_replaced.set()
        if old and not old.goal.finished:
            old.post(events.Clear(replaced=True))
        await self.drop_runner()
        self.runner = new
        new.post(events.Resume())

    async def bring_back(self, replaced: Goal) -> None:
        """Swaps the current goal with the one that it replaced, so that `back` can be undone with `back`."""
        if self.runner and not self.runner.goal.finished:
            self.runner.post(events.Clear(replaced=True))
        runner = await self.turn_to(replaced)
        if replaced.status.kind == "cleared":
            runner.post(events.BroughtBack())
        self.host.store.make_latest(replaced.id)

    async def turn_to(self, goal: Goal) -> Runner:
        """Until the command ends, `runner` has that goal instead of the current one."""
        await self.drop_runner()
        self.runner = self._runner_for(goal)
        return self.runner

    async def wind_down(self) -> None:
        if self.runner:
            await self.runner.wind_down()

    async def between_turns(self) -> Runner | None:
        if self.runner:
            await self.runner.between_turns()
        return self.runner

    def require_runner(self) -> Runner:
        if self.runner is None:
            raise no_goal(self.host.store, self.folder)
        return self.runner

    def require_branch(self, goal: Goal) -> None:
        if goal.branch not in (None, current_branch(self.folder)):
            raise GoalwardError(f"This goal belongs to the branch {goal.branch}. Switch to it first.")

    async def take_up_wait(self) -> None:
        """For an editor that opens: carry on with a stored wait that still holds."""
        async with self._one_at_a_time:
            if self.runner is None and self.lock.take():
                try:
                    await self._load(take_up_wait=True)
                finally:
                    self._let_go_soon()

    async def drop_runner(self) -> None:
        if runner := self.runner:
            await runner.until(lambda goal: not goal.running)
            await runner.close()
            self.runner = None
            if runner.agent_started and not runner.failure:
                await prune_checkpoints(self.host, self.folder)

    async def idle(self) -> None:
        """Returns once no command is in progress, and the lock of a stopped goal has been released."""
        while self._letting_go or self.busy:
            async with self._one_at_a_time:
                waiting = set(self._letting_go)
            if waiting:
                await asyncio.wait(waiting)

    async def close(self) -> None:
        """A waiting goal stays waiting, for the next owner to take up. An active one is interrupted."""
        if (runner := self.runner) and (runner.goal.work or isinstance(runner.goal.status, Active)):
            runner.post(events.Stop("interrupted", INTERRUPTED))
            stopped = asyncio.create_task(runner.until(lambda goal: not goal.running))
            await asyncio.wait([stopped], timeout=SHUTDOWN_SECONDS)
        if runner and runner.goal.running:
            await runner.close()
            self.runner = None
        self._let_go_soon()
        await self.idle()

    async def _load(self, *, take_up_wait: bool = False) -> None:
        if self.runner:
            self.runner.look_outside()
            self.runner.interruptions.follow_branch()
        goal = stored_goal(self.host.store, self.folder)
        if self.runner and (goal is None or goal.id != self.runner.goal.id or self.runner.failure):
            self.runner.post(events.Stop("branch", "The folder was switched to another branch."))
            await self.drop_runner()
        if self.runner is None and not (goal and goal.running):
            drop_requests(self.lock)  # they were for an owner that has ended
        if goal and self.runner is None:
            self.runner = self._runner_for(goal)
            if goal.running and not await recover(
                self.runner, self.lock, self.start_agent if take_up_wait else None
            ):
                await self.runner.close()
                self.runner = None
            else:
                await self.runner.mend_commit()
        if self.runner and not self.runner.goal.running:
            own, current = self.runner.goal.branch, current_branch(self.folder)
            if own not in (None, current) and own not in await asyncio.to_thread(branches, self.folder):
                self.runner.post(events.BranchChanged(current))

    def _runner_for(self, goal: Goal) -> Runner:
        return runner_for(self.host, goal, self)

    @property
    def death_stamp(self) -> Path:
        return self.lock.death_stamp

    def requests(self, goal: Goal) -> Iterator[events.Event]:
        """The stored pause or stop. One that arrives while a goal is starting is kept until the goal runs."""
        names = take_requests(self.lock) if goal.running else ()
        return (events.Stop() if name == "stop" else events.Pause() for name in names)

    def verify(self, runner: Runner) -> None:
        store = self.host.store
        if runner is self.runner and runner.goal.running and not store.has(runner.goal.id):
            raise GoalwardError(
                f"Goalward's state in {store.state} was deleted while the goal ran, so the run has ended. "
                "The workspace is as the agent left it. Set the goal again."
            )

    def changed(self, runner: Runner) -> None:
        if runner is self.runner:
            if not runner.failure:
                self.host.store.save(runner.goal)
            self.host.goal_changed(self.folder, runner.goal)
            if not runner.goal.running:
                self._let_go_soon()

    def _let_go_soon(self) -> None:
        task = asyncio.create_task(self._let_go())
        self._letting_go.add(task)
        task.add_done_callback(self._letting_go.discard)

    async def _let_go(self) -> None:
        async with self._one_at_a_time:
            if self.runner and self.runner.goal.running:
                return
            try:
                await self.drop_runner()
            finally:
                if self._endpoint:
                    self.host.link.revoke(self._endpoint)
                self.runner = self._endpoint = None
                self.lock.release()


def _would_run(goal: Goal, event: events.Event) -> bool:
    after, _ = apply(goal, event, time.time())
    starts = isinstance(after.status, Active) and not isinstance(goal.status, Active | Waiting)
    return starts or isinstance(event, events.Resume)
