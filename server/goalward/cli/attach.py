"""`attach`: follows a goal that another process runs, and passes on answers. Leaving changes nothing."""

import asyncio
from contextlib import suppress
from pathlib import Path

from goalward.app import App
from goalward.cli.keyboard import listen_for_answers
from goalward.cli.output import LEFT, Output, exit_code
from goalward.cli.progress import Progress
from goalward.cli.terminal import reads_a_terminal
from goalward.commands.request import Request, RunOptions
from goalward.config.home import Home
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.state import Goal
from goalward.goal.text import one_line
from goalward.ownership.attendance import attend, leave
from goalward.ownership.detached import activity_file
from goalward.ports import Activity
from goalward.views.status import status_line, status_object

INTERVAL = 0.2


def attach(home: Home, goal: Goal, output: Output) -> int:
    attachment = Attachment(home, goal, output, reads_a_terminal())
    try:
        return asyncio.run(attachment.run())
    except KeyboardInterrupt:
        output.line(f"\nThe goal is as it was. To follow it again: goalward attach {goal.id}", dim=True)
        output.record(status_object(attachment.goal, Path(goal.folder)))
        return LEFT


class Attachment:
    def __init__(self, home: Home, goal: Goal, output: Output, interactive: bool) -> None:
        self.goal = goal
        self._folder = Path(goal.folder)
        self._output = output
        self._interactive = interactive
        self._app = App(home, self)
        self._progress = Progress(output, goal, home.state)
        self._activity = activity_file(home.state, self._folder)
        self._calls_told: list[str] = []
        self._typed: list[str] = []
        self._listening = False

    async def run(self) -> int:
        if self._interactive:
            attend(self._app.store.state, self._folder)
        try:
            await self._follow()
        finally:
            leave(self._app.store.state, self._folder)
            await self._app.close()
        return exit_code(self.goal)

    def goal_changed(self, folder: Path, goal: Goal | None) -> None:
        """The store is read instead: the folder may have another goal by now."""

    def activity(self, folder: Path, activity: Activity) -> None:
        """No goal runs in this process."""

    async def _follow(self) -> None:
        self._output.line(f"Goal: {one_line(self.goal.title, 300)}", bold=True)
        if self.goal.running:
            self._output.line(f"{status_line(self.goal)}\nCtrl-C leaves it running.", dim=True)
        self._progress.goal_changed(self._folder, self.goal)
        told = None
        while True:
            goal = self.goal
            if not goal.running and goal != told:
                self._progress.finish(self._folder, told := goal)
            answerable = self._interactive and bool(goal.questions) and not goal.finished
            if not (goal.running or answerable):
                return
            if answerable and not self._listening:
                self._listening = True
                listen_for_answers(self._output, self._typed.append)
            await asyncio.sleep(INTERVAL)
            while self._typed:
                await self._answer(self._typed.pop(0))
            self._look()

    async def _answer(self, text: str) -> None:
        """If the answer starts the loop again, it runs in the background, so that leaving `attach` is always
        safe.
        """
        options = RunOptions(detach=not self.goal.running)
        try:
            await self._app.execute(Request("answer", text, self._folder, options=options, goal=self.goal.id))
        except GoalwardError as error:
            self._output.error(error.message)

    def _look(self) -> None:
        before, goal = self.goal, self._app.goal(self.goal.id)
        if goal is None:
            raise GoalwardError("The goal was deleted.")
        if goal.turn_count > before.turn_count:  # several turns may have ended since the last look
            for turn in self._app.turns(goal.id)[max(0, before.turn_count - 1) : goal.turn_count - 1]:
                used = max(0, goal.turns_used - (goal.turn_count - turn.number))
                self._progress.tell_turn(replace(goal, last_turn=turn, turns_used=used))
        if goal != before:
            self.goal = goal
            self._progress.goal_changed(self._folder, goal)
        self._tell_calls()

    def _tell_calls(self) -> None:
        calls = []
        with suppress(OSError):
            calls = self._activity.read_text(encoding="utf-8", errors="replace").split("\n")[:-1]
        known = len(self._calls_told) if calls[: len(self._calls_told)] == self._calls_told else 0
        for call in calls[known:] if self.goal.in_turn else ():
            self._progress.activity(self._folder, Activity("tool", call))
        self._calls_told = calls if self.goal.in_turn else []
