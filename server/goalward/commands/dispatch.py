"""Runs a changing command here if the folder's lock is free, and forwards it to the holder if not."""

import asyncio
import functools
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from goalward.commands.changing import HANDLERS
from goalward.commands.past import on_past_goal
from goalward.commands.request import Reply, Request
from goalward.commands.supervised import ONLY_THE_USER, refuse_its_agent
from goalward.commands.table import COMMANDS
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.link.endpoint import Endpoint
from goalward.link.refusals import error_from, refusal_of
from goalward.ownership import requests
from goalward.ownership.current import current_goal, stored_goal
from goalward.ownership.owner import OwnedElsewhereError, Owner
from goalward.plans.run import stored_id
from goalward.processes.tree import enclosing_goals, inherits
from goalward.runner.host import Host
from goalward.store.codec import decode, encode
from goalward.views.status import status_message, status_object
from goalward.worktrees import making
from goalward.worktrees.records import worktree_at

HANDOVER_SECONDS = 60
PING_SECONDS = 15
NUDGE_SECONDS = 1
RETRY_SECONDS = 0.05

# The variables that the Agent Host and the Local agent set on the processes that they start.
CHAT_MARKERS = {"AI_AGENT": "github_copilot_vscode_agent", "COPILOT_AGENT": "1"}

NO_ANSWER = "The process that runs this goal does not answer. If it is suspended, continue it or end it."
STORED = "The process that is starting a goal here does not answer. It will honour this first."


class Dispatcher:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.owners: dict[Path, Owner] = {}

    def owner(self, folder: Path) -> Owner:
        if folder not in self.owners:
            self.owners[folder] = Owner(self._host, folder, functools.partial(self._serve, folder))
        return self.owners[folder]

    async def execute(self, request: Request, *, forwarded: bool = False) -> Reply:
        if not (request.name == "apply" and request.source):
            COMMANDS[request.name].read(request.text)
        await self.refuse_the_supervised(request.folder)
        owner, deadline = self.owner(request.folder), time.monotonic() + HANDOVER_SECONDS
        if (
            request.name in requests.NAMES
            and owner.busy
            and (reply := await self._stored_at_once(owner, request))
        ):
            return reply
        if forwarded:
            return await self._run(owner, request, take_lock=False)
        while time.monotonic() < deadline:
            with suppress(OwnedElsewhereError):
                return await self._run(owner, request)
            if request.name in requests.NAMES and (reply := await self._stored_at_once(owner, request)):
                return reply
            # The holder may be taking the lock, or giving it up, and not be listening.
            with suppress(OSError, OwnedElsewhereError):
                return await self._forward(owner, request)
            await asyncio.sleep(RETRY_SECONDS)
        raise GoalwardError(NO_ANSWER)

    async def recover(self, folder: Path) -> None:
        """Diff the turn that a dead owner left open, or that could not be diffed."""
        with suppress(OwnedElsewhereError):
            async with (owner := self.owner(folder)).holding():
                if owner.runner and owner.runner.goal.pending.put_off:
                    await owner.runner.checkpoints.look(owner.runner.goal)

    async def _stored_at_once(self, owner: Owner, request: Request) -> Reply | None:
        """Stores a pause or a stop without waiting for the owner.

        None if no goal runs and the owner is responsive.
        """
        store = self._host.store
        goal = stored_goal(store, owner.folder)
        if goal and request.goal not in (None, goal.id):
            return None
        runs = goal is not None and goal.running and not goal.finished
        if not runs and await self._nudge(owner):
            return None
        requests.store_request(owner.lock, request.name)
        if runs:
            await self._nudge(owner)
        goal = current_goal(store, owner.folder)
        self._host.goal_changed(owner.folder, goal)
        return Reply(status_object(goal, owner.folder), (status_message(goal),) if runs else STORED)

    async def _nudge(self, owner: Owner) -> bool:
        """Has the owner look for stored requests. False if it is there, but does not answer."""
        if owner.runner:
            owner.runner.look_outside()
        elif not owner.lock.mine:
            try:
                await asyncio.to_thread(Endpoint.read(owner.lock.endpoint_file).call, {}, NUDGE_SECONDS)
            except OSError as error:
                return not isinstance(error, TimeoutError)
        return True

    async def _run(self, owner: Owner, request: Request, *, take_lock: bool = True) -> Reply:
        async with owner.holding(take_lock=take_lock):
            mended = await _mend_worktree(owner, request)
            handler, current = HANDLERS[request.name], owner.runner.goal.id if owner.runner else None
            if past := request.goal not in (None, current) and self._host.store.goal(request.goal or ""):
                said = await on_past_goal(owner, request, past, handler)
            else:
                said = await handler(owner, request)
            goal = owner.runner.goal if owner.runner else None
        reply = Reply.of(said or status_message(goal))
        return replace(reply.saying(mended, *reply.lines), status=status_object(goal, owner.folder))

    async def _forward(self, owner: Owner, request: Request) -> Reply:
        unsaved = tuple(map(str, self._host.unsaved_files()))
        body = {"request": encode(replace(request, unsaved=unsaved))}
        holder = Endpoint.read(owner.lock.endpoint_file)
        try:
            await asyncio.to_thread(holder.call, {}, PING_SECONDS)
        except TimeoutError:
            raise GoalwardError(NO_ANSWER) from None
        answer = await asyncio.to_thread(holder.call, body, None)
        if "let_go" in answer:
            raise OwnedElsewhereError
        if "refusal" in answer:
            raise error_from(answer)
        return Reply.from_json(answer)

    async def _serve(self, folder: Path, body: dict[str, Any]) -> dict[str, Any]:
        if "request" in body:
            # Shielded, so that a caller who hangs up cannot leave a command half done.
            return await asyncio.shield(
                self._answer(replace(decode(body["request"], Request), folder=folder))
            )
        if runner := self.owner(folder).runner:
            runner.look_outside()
        return {}

    async def _answer(self, request: Request) -> dict[str, Any]:
        try:
            return (await self.execute(request, forwarded=True)).as_json()
        # Do not take the lock here: this process may be exiting, and would take the goal with it.
        except OwnedElsewhereError:
            return {"let_go": True}
        except GoalwardError as error:
            return refusal_of(error)

    async def refuse_the_supervised(self, folder: Path) -> None:
        store = self._host.store
        goals = (store.goal(stored_id(goal_id)) for goal_id in await asyncio.to_thread(_enclosing_goals))
        in_a_chat = await asyncio.to_thread(_started_by_a_chat)
        chat_goal = in_a_chat and (goal := current_goal(store, folder)) and goal.capabilities.lives_in_editor
        if chat_goal or any(goals):
            raise GoalwardError(ONLY_THE_USER)
        await asyncio.to_thread(refuse_its_agent, current_goal(store, folder))


async def _mend_worktree(owner: Owner, request: Request) -> str:
    state, goal = owner.host.store.state, owner.runner.goal if owner.runner else None
    worktree = worktree_at(state, owner.folder, removed=True)
    if worktree is None or request.name in ("clear", "pause", "stop") or (goal and goal.running):
        return ""
    return await asyncio.to_thread(making.mend, state, worktree, goal)


@functools.cache
def _started_by_a_chat() -> bool:
    """An editor starts its agents' shells, so they have its markers and not the goal's."""
    return any(inherits(name, value) for name, value in CHAT_MARKERS.items())


_enclosing_goals = functools.cache(enclosing_goals)
