"""The reviewer's conversation, and what it may do there with nobody to ask."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from goalward.assess.copy.bench import Loan
from goalward.assess.copy.confinement import all_but
from goalward.assess.review import ReviewerLimited, ReviewError
from goalward.assess.review.reply import FORM, Reply, read_reply
from goalward.goal.evidence import Attempt, ToolCall
from goalward.goal.quantities import format_duration
from goalward.goal.text import one_line
from goalward.judge.answers import Unreadable
from goalward.ports import Activity, Agent, AgentListener, AgentSetup, SilentListener
from goalward.processes import landlock
from goalward.processes.finishing import to_the_end
from goalward.processes.tree import MARKER, end_processes, marked
from goalward.runner.approvals.commands import Allowances, missing_grants
from goalward.workspace.paths.boundary import relative_path

_OWN_MARKER = "GOALWARD_REVIEW"  # tells its processes from the working agent's
_MOST_REFUSALS = 5
_REFUSED = "That request was refused, and nobody can approve it. Go on with the review without it."


async def _never() -> None:
    await asyncio.Event().wait()


class AgentReviewer(Struct, frozen=True):
    """`allowed` are the beginnings of commands that the user lets agents run, or None for any command."""

    command: str
    make_agent: Callable[[str, AgentSetup, AgentListener], Agent]
    checks: Sequence[str]
    allowed: Sequence[str] | None
    timeout: float  # for the whole conversation
    private: Sequence[Path] = ()  # Goalward's own files, which it must not change either
    env: Mapping[str, str] = {}
    show: Callable[[Activity], None] = lambda _: None
    asked: Callable[[str], None] = lambda _: None
    # called however the attempt ends, to record its spend
    answered: Callable[[Attempt], None] = lambda _: None
    called_off: Callable[[], Awaitable[None]] = _never

    async def __call__(self, loan: Loan, question: str) -> Reply:
        listener, mark = _Listener(self, loan), secrets.token_hex(6)
        env = {MARKER: mark, **self.env, **loan.env, _OWN_MARKER: mark}
        protected = {*loan.protected, *self.private}
        places = await asyncio.to_thread(all_but, protected) if landlock.available() else None
        setup = AgentSetup(loan.folder, env[MARKER], env=env, unset=loan.unset, writes_only_in=places)
        agent = self.make_agent(self.command, setup, listener)
        ending = asyncio.create_task(self._end_in_time(agent, listener))
        try:
            return await _converse(agent, listener, question, self.asked)
        finally:
            ending.cancel()
            await to_the_end(_close(agent, mark))

    async def _end_in_time(self, agent: Agent, listener: "_Listener") -> None:
        """Cancels the review on a timeout or a stop.

        After a cancel, the agent still reports what it spent.
        """
        try:
            await asyncio.wait_for(self.called_off(), self.timeout)
            listener.ended_by = "It was stopped."
        except TimeoutError:
            listener.ended_by = f"It gave no answer within {format_duration(self.timeout)}."
        await agent.cancel()


async def _converse(
    agent: Agent, listener: "_Listener", question: str, asked: Callable[[str], None]
) -> Reply:
    prompt, failures, slips, refusals = question, 0, 0, 0
    while not listener.ended_by:
        listener.refused = False
        asked(prompt)
        await agent.prompt(prompt)
        attempt = await listener.attempts.get()
        error = one_line(attempt.error, 1000)
        if attempt.outcome == "rate_limited":
            raise ReviewerLimited(error, attempt.retry_after)
        if attempt.outcome == "failed" and not (failures or attempt.dead_end):
            prompt, failures = question, 1  # ask the whole question again, as its conversation may be gone
            continue
        if attempt.outcome != "ended":
            raise ReviewError(listener.ended_by or error or "It was stopped.")
        try:
            return read_reply(attempt.reply)
        except Unreadable as why:
            # Some agents end their turn at a refusal.
            if listener.refused and refusals < _MOST_REFUSALS:
                prompt, refusals = _REFUSED, refusals + 1
            elif not slips:
                prompt, slips = f"Your answer cannot be read: {why}. End with this object:\n{FORM}", 1
            else:
                said = one_line(attempt.reply[-300:], 300) or "nothing"
                raise ReviewError(f"Its answer cannot be read: {why}. It said: {said}") from None
    raise ReviewError(listener.ended_by)


async def _close(agent: Agent, mark: str) -> None:
    await agent.close()
    await asyncio.to_thread(lambda: end_processes(marked(mark, _OWN_MARKER)))


class _Listener(SilentListener):
    def __init__(self, reviewer: AgentReviewer, loan: Loan) -> None:
        self._reviewer, self._loan = reviewer, loan
        self.attempts: asyncio.Queue[Attempt] = asyncio.Queue()
        self.ended_by = ""
        self.refused = False

    def activity(self, activity: Activity) -> None:
        if activity.kind == "tool" and activity.text:
            self._reviewer.show(Activity("tool", f"{activity.text} (reviewer)"))

    async def permission(self, call: ToolCall) -> bool:
        allowed = await asyncio.to_thread(self._permits, call)
        self.refused = self.refused or not allowed
        return allowed

    def turn_ended(self, attempt: Attempt) -> None:
        self._reviewer.answered(attempt)
        self.attempts.put_nowait(attempt)

    def _permits(self, call: ToolCall) -> bool:
        """Even when any command is allowed, the reviewer may not name the workspace, or read or edit files
        outside its copy.
        """
        reviewer, folder = self._reviewer, self._loan.folder
        if call.kind in ("read", "edit"):
            return bool(call.paths) and all(relative_path(folder, path) is not None for path in call.paths)
        if call.kind != "execute" or not call.command:
            return False
        if self._loan.moved(call.command) != call.command:
            return False
        checks = [*map(self._loan.moved, reviewer.checks)]
        allowances = Allowances(folder, checks, reviewer.allowed or ())
        return reviewer.allowed is None or missing_grants(call.command, allowances) == []
