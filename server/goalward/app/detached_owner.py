"""The process behind `--detach`. See `detaching.py` for how it is spoken to."""

import asyncio
import gc
import json
import logging
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from goalward.app.app import App
from goalward.app.detaching import Order
from goalward.app.host_chats import HostChats
from goalward.commands.request import Reply, Request
from goalward.config.load import load_settings
from goalward.config.settings import Settings
from goalward.goal.capabilities import capabilities_of
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Remedy
from goalward.goal.state import Goal
from goalward.goal.text import one_line
from goalward.link.refusals import refusal_of
from goalward.ownership.attendance import is_attended
from goalward.ownership.detached import activity_file
from goalward.ports import Activity
from goalward.store.codec import decode
from goalward.worktrees.records import workspace_of

RECHECK_SECONDS = 2
NO_CHAT = "A goal in the background cannot use this window's Local chat."

log = logging.getLogger(__name__)


class DetachedApp(App):
    """It has the settings of the editor that started it, as they were then."""

    is_detached = True

    def __init__(self, order: Order, observer: "DetachedOwner") -> None:
        super().__init__(order.home, observer, can_ask=order.can_ask)
        self._order = order
        self.vscode_data = Path(order.vscode_data) if order.vscode_data else None

    def is_attended(self) -> bool:
        state, folder = self._order.home.state, self._order.request.folder
        return any(is_attended(state, each) for each in {folder, workspace_of(state, folder)})

    def settings(self, folder: Path) -> Settings:
        return load_settings(self._order.home, self._order.settings)

    def choose_agent(self, command: str | None) -> str:
        if self.vscode_data and not self._works_unwatched(command):
            raise GoalwardError(NO_CHAT, Remedy("choose_agent"))
        return super().choose_agent(command)

    def _works_unwatched(self, command: str | None) -> bool:
        if command is not None:
            return capabilities_of(command).opens_conversations
        finder = self.host_finder()
        return bool(finder.setting or finder.reachable())

    def _stored_key(self) -> str | None:
        return self._order.judge_key


class DetachedOwner:
    def __init__(self, order: Order) -> None:
        self._request, self._folder = order.request, order.request.folder
        self._state = order.home.state
        self._app = DetachedApp(order, self)
        self._host_chats = HostChats(self._app, self, every_chat=False)
        self._activity = activity_file(self._state, self._folder)
        self._changed = asyncio.Event()
        self._in_turn = False

    async def run(self) -> None:
        work, loop = asyncio.create_task(self._work()), asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(work.cancel))
        try:
            with suppress(asyncio.CancelledError):
                await work
        finally:
            await self._host_chats.close()
            await self._app.close()

    async def _work(self) -> None:
        try:
            reply = await self._app.execute(self._request)
        except (GoalwardError, OSError) as error:
            await self._app.idle(self._folder)
            _answer(refusal_of(error))
            return
        if not (here := self._app.runs_here(self._folder)):
            await self._app.idle(self._folder)
        _answer((reply if here else _elsewhere(reply, self._request)).as_json())
        self._app.watch(self._folder)
        while True:
            self._changed.clear()
            await self._app.idle(self._folder)
            if not self._app.runs_here(self._folder):
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), RECHECK_SECONDS)

    def goal_changed(self, folder: Path, goal: Goal | None) -> None:
        self._changed.set()
        self._host_chats.follow(folder, goal if goal and goal.running else None)
        was_in_turn, self._in_turn = (
            self._in_turn,
            bool(goal and goal.in_turn and self._app.runs_here(folder)),
        )
        if self._in_turn != was_in_turn:
            with suppress(OSError):
                self._activity.unlink(missing_ok=True)

    def activity(self, folder: Path, activity: Activity) -> None:
        if activity.kind == "tool":
            with suppress(OSError), self._activity.open("a", encoding="utf-8", errors="replace") as file:
                file.write(f"{one_line(activity.text, 160)}\n")

    def show_answer(self, request: Request, reply: Reply) -> None:
        pass

    def show_refusal(self, error: GoalwardError) -> None:
        log.warning("%s", error)


def _elsewhere(reply: Reply, request: Request) -> Reply:
    if reply.status["status"] in ("active", "waiting") and request.name in ("set", "draft", "resume"):
        return reply.saying(
            *reply.lines, "It runs in the process that already had this folder, and ends with it."
        )
    return reply


def _answer(answer: dict[str, Any]) -> None:
    _write(json.dumps(answer))


def _write(line: str) -> None:
    with suppress(OSError), open(1, "wb", closefd=False) as caller:  # it may have gone
        caller.write(f"{line}\n".encode())


def main() -> None:
    gc.set_threshold(10_000)
    # Leave the caller's process tree: editors end a server by killing the whole tree.
    if sys.platform != "win32" and os.fork():
        os._exit(0)
    logging.basicConfig(format="%(asctime)s %(message)s")
    order = decode(sys.stdin.buffer.read().decode(), Order)
    _write(str(os.getpid()))

    async def run() -> None:
        await DetachedOwner(order).run()

    asyncio.run(run())


if __name__ == "__main__":
    main()
