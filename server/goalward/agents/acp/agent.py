"""An ACP agent behind the `Agent` port: each turn, however it goes, ends in one `turn_ended`."""

import asyncio
import contextlib
import logging
from dataclasses import replace

from goalward.agents.acp.failures import AgentFailure, is_limit_notice
from goalward.agents.acp.fields import field, items, text
from goalward.agents.acp.session import Session
from goalward.agents.acp.turn import Turn
from goalward.agents.acp.usage import Meter
from goalward.goal.evidence import Attempt, BackgroundProcess
from goalward.ports import Activity, AgentListener, AgentSetup

CANCEL_SECONDS = 4.0
QUIET_SECONDS = 2.0

log = logging.getLogger(__name__)


class _Run:
    """A turn in progress."""

    def __init__(self, turn: Turn, prompt: str | None) -> None:
        self.turn = turn
        self.prompt = prompt  # None while the agent acts unasked
        self.stirred = asyncio.Event()
        self.admitted = asyncio.Event()  # the listener knows of the turn
        self.deadline = asyncio.timeout(None)
        self.cancelled = False
        self.sent = False
        self.questions: set[asyncio.Task[bool]] = set()


class AcpAgent:
    def __init__(self, command: str, setup: AgentSetup, listener: AgentListener) -> None:
        self._command, self._setup, self._listener = command, setup, listener
        self._conversation = setup.conversation
        self._meter = Meter(0)
        self._session = Session(command, setup, self)
        self._open = False  # until then, updates are replayed history
        self._connecting = asyncio.Lock()
        self._opening: asyncio.Task[None] | None = None
        self._run: _Run | None = None
        self._task: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        async with self._connecting:
            if self._open and self._session.process and self._session.process.running:
                return
            await self._disconnect()
            self._session = Session(self._command, self._setup, self)
            self._opening = asyncio.create_task(self._session.open(self._conversation))
            try:
                await self._opening
            except BaseException:
                await self._disconnect()
                raise
            if self._conversation and self._conversation != self._session.conversation:
                self._meter = Meter(0)
                note = "The agent could not reload the goal's conversation, so a new one begins.\n"
                self._listener.activity(Activity("thought", note))
            self._meter.forget()
            self._open, self._conversation = True, self._session.conversation
            self._listener.conversation_opened(self._conversation)

    async def prompt(self, text: str) -> None:
        if self._run is None:
            self._begin(text)
        else:  # the agent has just begun by itself, and the two count as one turn
            self._run.prompt = text
            self._run.stirred.set()

    async def release(self) -> None:
        """An ACP agent is never held."""

    async def cancel(self) -> None:
        run = self._run
        if run is None or run.cancelled:
            return
        run.cancelled = True
        with contextlib.suppress(RuntimeError):  # its task has not begun, or is finishing
            run.deadline.reschedule(asyncio.get_running_loop().time() + (CANCEL_SECONDS if run.sent else 0))
        for question in run.questions:
            question.cancel()
        if run.sent:
            await self._session.cancel()

    async def processes(self) -> list[BackgroundProcess]:
        if self._session.process is None:
            return []
        return await asyncio.to_thread(
            self._session.process.work, self._setup.goal_id, self._setup.tools_command
        )

    async def close(self) -> None:
        self._open = False
        if self._task:
            await asyncio.sleep(0)  # a task that is cancelled before it begins could not report its turn
            self._task.cancel()
            await asyncio.wait([self._task])
        if self._opening:
            self._opening.cancel()
            await asyncio.wait([self._opening])
        await self._session.close(with_work=False)

    def updated(self, update: object) -> None:
        self._meter.note(update)
        # Between turns, text and late output are only notices. A new tool call is work.
        if self._open and (self._run or text(update, "sessionUpdate") == "tool_call"):
            run = self._run or self._begin(None)
            run.turn.apply(update)
            run.stirred.set()

    async def permitted(self, request: object) -> str | None:
        if not self._open:
            return None
        run = self._run or self._begin(None)
        call = run.turn.call(field(request, "toolCall"), asking=True)
        await run.admitted.wait()
        if run.cancelled or run is not self._run:
            return None
        allowed = call.is_goal_tool
        if not allowed:
            question = asyncio.create_task(self._listener.permission(call.request()))
            run.questions.add(question)
            try:
                await asyncio.wait([question])
            finally:
                question.cancel()
                run.questions.discard(question)
            if question.cancelled():
                call.refused = True
                return None
            allowed = question.result()
        # Never "always": the agent would stop asking, and might write that into the user's settings.
        wanted = "allow_once" if allowed else "reject_once"
        options = (option for option in items(request, "options") if text(option, "kind") == wanted)
        option = text(next(options, None), "optionId")
        if not (allowed and option):
            call.refused = run.turn.refused = True
        return option or None

    def _begin(self, prompt: str | None) -> _Run:
        run = self._run = _Run(Turn(self._setup.folder, self._listener.activity), prompt)
        self._task = asyncio.create_task(self._take(run))
        return run

    async def _take(self, run: _Run) -> None:
        answer: object = None
        failure: AgentFailure | None = None
        try:
            async with run.deadline:
                answer = await self._converse(run)
        except AgentFailure as error:
            failure = error
        except TimeoutError:  # it did not obey the cancel
            await self._disconnect()
        except asyncio.CancelledError:
            run.cancelled = True
            await self._disconnect()
            raise
        except Exception as error:
            log.exception("A turn failed unexpectedly")
            failure = AgentFailure(f"Goalward failed unexpectedly: {error!r}")
        finally:
            for question in run.questions:
                question.cancel()
            self._run = None
            self._listener.turn_ended(self._attempt(run, answer, failure))

    async def _converse(self, run: _Run) -> object:
        if run.prompt is None and not run.cancelled:
            run.sent = True
            await self._listener.turn_started("agent", "")
        run.admitted.set()
        await self._sit_out(run)
        if run.prompt is None or run.cancelled:
            return None
        await self.connect()
        run.sent = True
        return await self._session.prompt(run.prompt)

    async def _sit_out(self, run: _Run) -> None:
        """The protocol marks no end to a turn that nobody asked for, so it ends when the agent goes quiet."""
        while run.prompt is None:
            run.stirred.clear()
            try:
                await asyncio.wait_for(run.stirred.wait(), QUIET_SECONDS)
            except TimeoutError:
                alive = self._session.process and self._session.process.running
                if not (alive and (run.turn.busy or run.questions)):
                    return

    def _attempt(self, run: _Run, answer: object, failure: AgentFailure | None) -> Attempt:
        turn, reported = run.turn, field(answer, "usage")
        usage = self._meter.take(self._session.profile, reported, *turn.estimates())
        attempt = Attempt("ended", turn.reply.text(), turn.tool_calls(), usage)
        if run.cancelled:
            return replace(attempt, outcome="cancelled")
        if failure is None and turn.error is not None:
            failure = self._session.failure(turn.error or "The agent's provider failed.")
        elif failure is None and not attempt.tool_calls and is_limit_notice(attempt.reply):
            failure = self._session.failure(attempt.reply)
        # Codex answers a refusal by ending the turn as cancelled. Any other stop reason is an ordinary end.
        elif failure is None and text(answer, "stopReason") == "cancelled" and not turn.refused:
            failure = AgentFailure("The agent cancelled its own turn.")
        if failure is None:
            return attempt
        return replace(attempt, outcome=failure.outcome, error=str(failure), retry_after=failure.retry_after)

    async def _disconnect(self) -> None:
        self._open = False
        await self._session.close(with_work=True)
