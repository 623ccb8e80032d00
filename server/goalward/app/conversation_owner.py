"""The process that runs the goal of one conversation in Claude Code or Codex.

A hook starts it, or a command that would start the goal again. It outlives the hook, which Esc kills, and
ends once nothing runs.
"""

import asyncio
import contextlib
import gc
import json
import logging
import os
import secrets
import signal
import sys
import time
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from goalward.agents.hooks.plugin.clients import CLIENTS
from goalward.agents.hooks.plugin.conversation import Conversation
from goalward.agents.hooks.plugin.hook import ENDPOINT, folder_of
from goalward.agents.hooks.plugin.words import wake_up_call
from goalward.app.conversation_hooks import ConversationApp, ConversationHooks
from goalward.commands.request import Request
from goalward.config.home import Home
from goalward.goal.attention import calls_for_attention
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.link.refusals import refusal_of
from goalward.ports import Activity
from goalward.store.codec import decode
from goalward.store.gate import file_lock

TICK_SECONDS = 0.2
FIRST_CALL_SECONDS = 10
# How long it stays after the last hook: with a goal that has stopped, and while it denies a stopped agent.
IDLE_SECONDS, HALTED_SECONDS = 20, 600
NEWS_SECONDS = 2  # for a Stop hook to come and show that the goal has stopped
NEWS = "The goal has stopped. Do no more work on it"

log = logging.getLogger(__name__)


class ConversationOwner:
    def __init__(self, home: Home, place: Conversation) -> None:
        self._place = place
        self._app = ConversationApp(home, self, place)
        self._hooks = ConversationHooks(self._app)
        self._calls = 0  # that are being answered
        self._last_call = time.monotonic() + FIRST_CALL_SECONDS
        self._stopped_at: float | None = None  # other than by the user

    async def run(self) -> None:
        work, loop = asyncio.create_task(self._work()), asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(work.cancel))
        try:
            with contextlib.suppress(asyncio.CancelledError):
                await work
        finally:
            (self._place.folder / ENDPOINT).unlink(missing_ok=True)
            self._place.forget_others({goal.conversation for goal in self._app.store.unfinished()})
            await self._app.close()
            if not self._place.is_marked:
                self._place.forget()

    def goal_changed(self, folder: Path, goal: Goal | None) -> None:
        if folder == self._app.workspace:
            before = self._place.goal
            self._app.note_goal(goal)
            if (goal := self._place.goal) and not goal.running and calls_for_attention(before, goal):
                self._stopped_at = time.monotonic()

    def activity(self, folder: Path, activity: Activity) -> None:
        """The user sees the turn in the client."""

    async def _work(self) -> None:
        endpoint, draft = await self._app.link.grant(self._serve), self._place.folder / f"{ENDPOINT}.new"
        draft.touch(mode=0o600)
        draft.write_text(json.dumps({**asdict(endpoint), "pid": os.getpid()}))
        draft.replace(self._place.folder / ENDPOINT)
        _let_caller_go()
        while await self._is_needed():  # noqa: ASYNC110 (the client's end and a time are no events)
            await asyncio.sleep(TICK_SECONDS)
        self._app.link.revoke(endpoint)

    async def _is_needed(self) -> bool:
        app, place = self._app, self._place
        app.look()
        if place.record.process and not place.is_open:
            self._hooks.left(f"{place.client.title} has ended.")
        runs = app.runs_here(app.workspace)
        if self._stopped_at and not self._calls and time.monotonic() > self._stopped_at + NEWS_SECONDS:
            await self._bring_news()
        stay = HALTED_SECONDS if app.chats.halted else IDLE_SECONDS * (place.is_marked and place.is_open)
        owes_news = self._stopped_at is not None and not self._hooks.has_told
        if runs or self._calls or owes_news or time.monotonic() < self._last_call + stay:
            return True
        await app.idle(app.workspace)
        return bool(self._calls) or app.runs_here(app.workspace)

    async def _bring_news(self) -> None:
        """No hook was there to show it. The hook of a wake-up call does, and keeps it from the model."""
        self._stopped_at, place = None, self._place
        if not self._hooks.has_told and place.can_wake:
            self._last_call = time.monotonic() + NEWS_SECONDS
            try:
                await place.wake(wake_up_call(NEWS, secrets.token_hex(4)))
            except OSError as error:
                log.info("The conversation was not told that the goal has stopped: %s", error)

    async def _serve(self, body: dict[str, Any]) -> dict[str, Any]:
        self._calls += 1
        try:
            if "request" in body:
                return await asyncio.shield(self._obey(decode(body["request"], Request)))
            return await self._hooks.answer(body["event"], body["pid"], body["project"] or "")
        finally:
            self._calls -= 1
            self._last_call = time.monotonic()

    async def _obey(self, request: Request) -> dict[str, Any]:
        try:
            return (await self._app.execute(request)).as_json()
        except (GoalwardError, OSError) as error:
            return refusal_of(error)


def _let_caller_go() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def main() -> None:
    gc.set_threshold(10_000)
    # Leave the hook's process tree, all of which the client ends at Esc.
    if sys.platform != "win32" and os.fork():
        os._exit(0)
    logging.basicConfig(format="%(asctime)s %(message)s")
    client, conversation, config_file, state = sys.argv[1:]
    home = Home(Path(config_file), Path(state))

    folder = Path(folder_of(state, conversation))
    lock = file_lock(folder / "owner.lock", TICK_SECONDS)
    while not lock.is_locked:
        try:
            lock.acquire()
        except TimeoutError:  # another owner is starting or ending, unless it listens
            if (folder / ENDPOINT).exists():
                return

    async def run() -> None:
        await ConversationOwner(home, Conversation(CLIENTS[client], home.state, conversation)).run()

    asyncio.run(run())


if __name__ == "__main__":
    main()
