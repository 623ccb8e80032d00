"""Runs the user's `notify` command when a goal of this process ends or needs someone."""

import asyncio
import json
import logging
import tempfile
from collections.abc import Callable
from pathlib import Path

from goalward.config.settings import Settings
from goalward.goal.attention import calls_for_attention
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.goal.text import one_line
from goalward.views.status import status_object

NOTIFY_SECONDS = 10
_KEPT_BYTES = 2000

log = logging.getLogger(__name__)


class Notifier:
    """The goal never waits for the command, and a failure is only logged."""

    def __init__(self, state: Path, settings: Callable[[Path], Settings]) -> None:
        self._state = state
        self._settings = settings
        self._known: dict[Path, Goal | None] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def know(self, folder: Path, goal: Goal | None) -> None:
        self._known[folder] = goal

    def follow(self, folder: Path, goal: Goal | None) -> None:
        before, self._known[folder] = self._known.get(folder), goal
        if goal and calls_for_attention(before, goal):
            task = asyncio.create_task(self._notify(folder, json.dumps(status_object(goal, folder))))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        await asyncio.gather(*self._tasks)

    async def _notify(self, folder: Path, status: str) -> None:
        from goalward.processes.shell import run_in_shell

        output = bytearray()

        def keep(data: bytes) -> None:
            output[:] = (output + data)[-_KEPT_BYTES:]

        try:
            if not (command := self._settings(folder).notify):
                return
            with tempfile.TemporaryFile() as stdin:
                stdin.write(f"{status}\n".encode())
                stdin.seek(0)
                # Not in the workspace, where the agent could have written what a relative path names.
                code = await run_in_shell(command, self._state, {}, keep, NOTIFY_SECONDS, stdin=stdin)
        except (GoalwardError, OSError, ValueError) as error:
            log.warning("The notify command could not run: %s", error)
            return
        if code != 0:
            how = (
                f"was ended after {NOTIFY_SECONDS} seconds"
                if code is None
                else f"failed with exit code {code}"
            )
            log.warning("The notify command %s. %s", how, one_line(output.decode(errors="replace"), 300))
