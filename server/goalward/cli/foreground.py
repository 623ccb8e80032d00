"""A changing command in a shell. If it leaves a goal running here, the shell stays with it to the end."""

import asyncio
import signal
from contextlib import suppress
from pathlib import Path

from goalward.app import App
from goalward.app.host_chats import HostChats
from goalward.cli.keyboard import listen_for_answers
from goalward.cli.output import BAD_USAGE, Output, exit_code
from goalward.cli.progress import Progress
from goalward.cli.signals import on_signals
from goalward.cli.terminal import reads_a_terminal
from goalward.commands.request import Reply, Request
from goalward.config.home import Home
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.ports import Activity
from goalward.views.remedies import for_a_shell

FOLLOWING = ("set", "draft", "resume")
RECHECK_SECONDS = 2


def run_command(home: Home, request: Request, output: Output) -> int:
    return asyncio.run(Foreground(home, request.folder, output, reads_a_terminal()).run(request))


class Foreground:
    def __init__(self, home: Home, folder: Path, output: Output, interactive: bool) -> None:
        self._folder = folder
        self._output = output
        self._interactive = interactive
        self._app = App(home, self, can_ask=interactive)
        self._host_chats = HostChats(self._app, self, every_chat=False)
        self._progress = Progress(output, self._app.current(folder), home.state)
        self._changed = asyncio.Event()
        self._typed: list[tuple[str, str]] = []
        self._listening = False
        self._leaving = False
        self._followed: str | None = None

    async def run(self, request: Request) -> int:
        try:
            self._output.tick("starting the agent..." if request.name in FOLLOWING else "")
            reply = await self._app.execute(request, self._output.step)
            self._folder = Path(reply.status["folder"])
            stays = request.name in FOLLOWING and not request.options.detach
            if not (stays or self._app.runs_here(self._folder)):
                self._output.reply(request.name, reply)
                if request.options.detach:
                    self._progress.left_running(reply)
                return 0 if reply.ok else BAD_USAGE
            if reply.text != reply.status["line"]:
                self._output.line(for_a_shell(reply.lines))
                self._output.record({"type": "message", "text": reply.text})
            self._followed = reply.status["id"]
            await self._follow()
        finally:
            await self._host_chats.close()
            await self._app.close()
        goal = self._goal()
        self._progress.finish(self._folder, goal)
        return exit_code(goal)

    def goal_changed(self, folder: Path, goal: Goal | None) -> None:
        self._changed.set()
        self._host_chats.follow(folder, goal if goal and goal.running else None)
        self._progress.goal_changed(folder, goal)
        if goal and goal.running and goal.questions and self._interactive and not self._listening:
            self._listening = True
            listen_for_answers(self._output, lambda text: self._enter("answer", text))

    def activity(self, folder: Path, activity: Activity) -> None:
        self._progress.activity(folder, activity)

    def show_answer(self, request: Request, reply: Reply) -> None:
        self._output.line(reply.text)

    def show_refusal(self, error: GoalwardError) -> None:
        self._output.error(error.message)

    def _goal(self) -> Goal | None:
        """The goal that was run, even if it was replaced, or a branch switch now shows another."""
        current = self._app.current(self._folder)
        return current if current and current.id == self._followed else self._app.goal(self._followed or "")

    async def _follow(self) -> None:
        on_signals(("SIGINT", "SIGTERM", "SIGHUP"), self._signalled)
        self._app.watch(self._folder)
        while not self._leaving:
            self._changed.clear()
            while self._typed:
                await self._obey(*self._typed.pop(0))
            if await self._stopped():
                return
            # Look again after a while, since no event comes when another process stops a goal on another
            # branch.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), RECHECK_SECONDS)

    async def _stopped(self) -> bool:
        # Waits for any command in progress first, since one from another process may restart or replace the
        # goal.
        await self._app.idle(self._folder)
        return not any(goal and goal.running for goal in (self._app.current(self._folder), self._goal()))

    async def _obey(self, name: str, text: str) -> None:
        try:
            await self._app.execute(Request(name, text, self._folder))
        except GoalwardError as error:
            self._output.error(error.message)

    def _signalled(self, number: int) -> None:
        if number == signal.SIGINT:
            self._enter("stop", "")
        else:
            self._leaving = True
            self._changed.set()

    def _enter(self, name: str, text: str) -> None:
        self._typed.append((name, text))
        self._changed.set()
