"""Watching the workspace while a turn runs, so that each change can be placed in time."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from goalward.checkpoints.ledger import Ledger
from goalward.goal.evidence import ToolCall
from goalward.goal.records import replace

BEAT_SECONDS, BEATS_PER_GLANCE = 0.05, 4
# In a large workspace, spend at most a tenth of the time on scans.
SLOW_GLANCE_SECONDS, REST_AFTER_SLOW_GLANCE = 0.05, 10
SETTLE_SECONDS = 0.003  # after a file's first event, for the rest of that write


class TurnWatch:
    """`use` runs a job on the ledger's thread."""

    def __init__(self, use: Callable[[Callable[[Ledger], Any]], Awaitable[Any]]) -> None:
        self._use = use
        self._beating: asyncio.Task[None] | None = None
        self._listening: asyncio.Task[None] | None = None
        self._last_beat = 0.0
        self._stalls: list[tuple[float, float]] = []  # when this process was too busy to hear the agent
        self._owed = False
        self._next_glance = 0.0

    def begin(self) -> None:
        if self._beating is None:
            self._last_beat, self._stalls = time.time(), []
            self._beating = asyncio.create_task(self._keep_beating())

    def glance(self) -> None:
        """Notes what has changed so far. The scan is abandoned as soon as the turn ends."""
        if self._beating and not self._owed:
            self._owed = True
            self._use(self._look)

    def end(self, calls: Sequence[ToolCall]) -> list[ToolCall]:
        """Stops watching, and corrects the calls' start times.

        A call that was reported just after this process stalled may have begun at any time during the stall.
        """
        if self._beating:
            self._beating.cancel()
            if self._listening:
                self._listening.cancel()
            self._beating = self._listening = None
            self._beat()
        return [replace(call, began=self._earliest(call.began)) if call.began else call for call in calls]

    def _earliest(self, heard: float) -> float:
        return next((began for began, ended in self._stalls if began <= heard <= ended + BEAT_SECONDS), heard)

    def _look(self, ledger: Ledger) -> None:
        self._owed, began = False, time.monotonic()
        if self._beating and began >= self._next_glance:
            ledger.glance(lambda: self._beating is None)
            if (took := time.monotonic() - began) > SLOW_GLANCE_SECONDS:
                self._next_glance = began + took * REST_AFTER_SLOW_GLANCE

    async def _glance_at_events(self) -> None:
        """Two edits to a file stay apart only if it is seen between them, which may be a brief moment."""
        loop, stirred = asyncio.get_running_loop(), asyncio.Event()
        if (descriptor := await self._use(Ledger.events_descriptor)) is None:
            return
        signal = os.dup(descriptor)  # the ledger may close its own before this task has ended
        try:
            while True:
                loop.add_reader(signal, stirred.set)
                await stirred.wait()
                loop.remove_reader(signal)
                stirred.clear()
                await asyncio.sleep(SETTLE_SECONDS)
                began = time.monotonic()
                await self._use(self._look)
                rested = time.monotonic() + (time.monotonic() - began) * REST_AFTER_SLOW_GLANCE
                await asyncio.sleep(max(rested, self._next_glance) - time.monotonic())
        finally:
            loop.remove_reader(signal)
            os.close(signal)

    async def _keep_beating(self) -> None:
        while True:
            for _ in range(BEATS_PER_GLANCE):
                await asyncio.sleep(BEAT_SECONDS)
                self._beat()
            self.glance()
            # The first glance is what begins to follow the events.
            self._listening = self._listening or asyncio.create_task(self._glance_at_events())

    def _beat(self) -> None:
        before, self._last_beat = self._last_beat, time.time()
        if self._last_beat - before > 2 * BEAT_SECONDS:
            self._stalls.append((before, self._last_beat))
