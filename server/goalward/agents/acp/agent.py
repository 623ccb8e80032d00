"""An ACP agent behind the `Agent` port: each turn, however it goes, ends in one `turn_ended`."""

import asyncio
import logging
import time

from goalward.agents.acp.run import Run
from goalward.agents.acp.session import Session
from goalward.agents.acp.turn import Turn
from goalward.agents.acp.usage import Meter
from goalward.agents.failures import AgentFailure, read_error, read_reply, seconds_until
from goalward.agents.fields import count, field, text
from goalward.goal.evidence import Attempt, BackgroundProcess
from goalward.goal.records import replace
from goalward.goal.text import one_line
from goalward.ports import Activity, AgentListener, AgentSetup

log = logging.getLogger(__name__)

# Some agents answer a prompt before they have sent all of their reply.
LATE_SECONDS = 2.0


class AcpAgent:
    def __init__(self, command: str, setup: AgentSetup, listener: AgentListener) -> None:
        self._command, self._setup, self._listener = command, setup, listener
        self._conversation = setup.conversation
        self._meter = Meter(setup.cost)
        self._session = Session(command, setup, self)
        self._open = False  # until the conversation is open, updates only replay its history
        self._connecting = asyncio.Lock()
        self._opening: asyncio.Task[None] | None = None
        self._run: Run | None = None
        self._ended: tuple[Turn, float] | None = None  # the last turn, if it finished, and when
        self._task: asyncio.Task[None] | None = None
        self._cancelling: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        async with self._connecting:
            if self._open and self._session.running:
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

    async def begin_again(self) -> bool:
        async with self._connecting:
            if self._run or not (self._open and self._session.has_room):
                return False
            self._open = False
            try:
                await self._session.begin_again()
            except (AgentFailure, TimeoutError):
                return False
            self._meter, self._open, self._conversation = Meter(0), True, self._session.conversation
            self._listener.conversation_opened(self._conversation)
            return True

    async def prompt(self, text: str) -> None:
        if self._run is None:
            self._begin(text)
        else:  # the agent has just begun by itself, and the two count as one turn
            self._run.prompt = text
            self._run.stirred.set()

    async def release(self) -> None:
        """Does nothing, since an ACP agent does not wait for Goalward at the end of a turn."""

    async def cancel(self) -> None:
        if self._run and not self._run.cancelled:
            self._run.cancel()
            if self._run.working:
                await self._session.cancel()

    async def user_is_next(self) -> bool:
        return False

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
        # Between turns, text is only a notice, unless it ends the last reply. A new tool call is work.
        if self._open and (self._run or text(update, "sessionUpdate") == "tool_call"):
            run = self._run or self._begin(None)
            run.turn.apply(update)
            run.stirred.set()
        elif self._open and self._ended and time.monotonic() < self._ended[1] + LATE_SECONDS:
            self._ended[0].apply_late(update)

    def stuck(self, failure: AgentFailure) -> None:
        if self._run and not self._run.cancelled and not self._run.stuck_on:
            self._run.stuck_on = failure
            self._cancelling = asyncio.create_task(self.cancel())

    async def permitted(self, request: object) -> str | None:
        return await (self._run or self._begin(None)).answer(request) if self._open else None

    def _begin(self, prompt: str | None) -> Run:
        run = self._run = Run(Turn(self._setup.folder, self._listener.activity), prompt, self._listener)
        self._task = asyncio.create_task(self._take(run))
        return run

    async def _take(self, run: Run) -> None:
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
            run.withdraw_questions()
            self._run = None
            attempt = self._attempt(run, answer, failure)
            self._ended = (run.turn, time.monotonic()) if attempt.outcome == "ended" else None
            self._listener.turn_ended(attempt)

    async def _converse(self, run: Run) -> object:
        if run.working:
            await self._listener.turn_started("agent", "")
        run.admitted.set()
        await run.sit_out(lambda: self._session.running)
        if run.prompt is None or run.cancelled:
            return None
        await self.connect()
        run.working = True
        return await self._session.prompt(run.prompt)

    def _attempt(self, run: Run, answer: object, failure: AgentFailure | None) -> Attempt:
        turn, reported = run.turn, field(answer, "usage")
        usage = self._meter.take(self._session.profile, reported, *turn.estimates())
        attempt = Attempt("ended", turn.reply.text(), turn.tool_calls(), usage)
        if run.cancelled and not run.stuck_on:
            return replace(attempt, outcome="cancelled")
        failure = run.stuck_on or failure or self._unstated_failure(run, answer, attempt)
        if failure is None:
            return attempt
        if failure.outcome == "rate_limited":
            failure.retry_after = seconds_until(turn.limit_resets_at) or failure.retry_after
        if attempt.reply and text(answer, "stopReason") in ("max_tokens", "refusal"):
            return replace(failure.applied_to(attempt), outcome="ended")  # what it said may be all there is
        return failure.applied_to(attempt)

    def _unstated_failure(self, run: Run, answer: object, attempt: Attempt) -> AgentFailure | None:
        """The failure, if any, of a turn that ended with no protocol error."""
        turn, login, stop = run.turn, self._session.login, text(answer, "stopReason")
        if turn.error is not None:
            return read_error(turn.error or "The agent's provider failed.", login)
        if stop == "max_tokens":
            return AgentFailure("The model reached its token limit.", dead_end="overflow")
        if stop == "refusal":
            said = f" It said: {one_line(turn.last_message)}" if turn.last_message.strip() else ""
            return AgentFailure(f"The model refused to go on.{said}", dead_end="refusal")
        # Codex answers a denied request by ending the turn as cancelled.
        if stop == "cancelled" and not run.refused:
            return AgentFailure("The agent cancelled its own turn.")
        answered = attempt.usage.generated > 0 and (
            not attempt.usage.estimated or count(answer, "usage", "outputTokens") > 0
        )
        return read_reply(turn.last_message, login, answered=answered, worked=bool(attempt.tool_calls))

    async def _disconnect(self) -> None:
        self._open = False
        await self._session.close(with_work=True)
