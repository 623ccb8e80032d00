"""A turn in progress: its open permission requests, its cancellation, and waiting for it to go quiet."""

import asyncio
import contextlib
from collections.abc import Callable

from goalward.agents.acp.calls import Call
from goalward.agents.acp.turn import Turn
from goalward.agents.failures import AgentFailure
from goalward.agents.fields import field, items, text
from goalward.ports import AgentListener

CANCEL_SECONDS = 4.0
QUIET_SECONDS = 2.0


class Run:
    def __init__(self, turn: Turn, prompt: str | None, listener: AgentListener) -> None:
        self.turn = turn
        self.prompt = prompt  # None while the agent acts unasked
        self.working = prompt is None  # the agent has something to cancel
        self.cancelled = False
        self.stuck_on: AgentFailure | None = None  # why it was cancelled, if not by the listener
        self.refused = False
        self.deadline = asyncio.timeout(None)
        self.stirred = asyncio.Event()
        self.admitted = asyncio.Event()  # set once the listener has been told of this turn
        self._listener = listener
        self._questions: set[asyncio.Task[bool]] = set()
        self._over = False

    async def answer(self, request: object) -> str | None:
        """The id of the option that answers a permission request, if any fits."""
        call = self.turn.call(field(request, "toolCall"), asking=True)
        allowed = await self._decide(call)
        # Never "always": the agent would stop asking, and might write that into the user's settings.
        wanted = "allow_once" if allowed else "reject_once"
        options = (
            text(each, "optionId") for each in items(request, "options") if text(each, "kind") == wanted
        )
        option = None if self._over else next(options, None)
        if allowed and option:
            self.turn.allow(call)
        else:
            self.refused = True
            self.turn.refuse(call)
        return option

    def cancel(self) -> None:
        self.cancelled = True
        self.withdraw_questions()
        grace = CANCEL_SECONDS if self.working else 0
        with contextlib.suppress(RuntimeError):  # its task has not begun, or is finishing
            self.deadline.reschedule(asyncio.get_running_loop().time() + grace)

    def withdraw_questions(self) -> None:
        self._over = True
        self.admitted.set()
        for question in self._questions:
            question.cancel()

    async def sit_out(self, alive: Callable[[], bool]) -> None:
        """The protocol marks no end to a turn that nobody asked for, so it ends when the agent goes quiet."""
        while self.prompt is None:
            self.stirred.clear()
            try:
                await asyncio.wait_for(self.stirred.wait(), QUIET_SECONDS)
            except TimeoutError:
                if not (alive() and self.turn.busy):
                    return

    async def _decide(self, call: Call) -> bool:
        await self.admitted.wait()
        if self._over or call.is_goal_tool:
            return not self._over
        question = asyncio.create_task(self._listener.permission(call.request()))
        self._questions.add(question)
        try:
            await asyncio.wait([question])
            return not question.cancelled() and question.result()
        finally:
            question.cancel()
            self._questions.discard(question)
