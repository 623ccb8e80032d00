"""Turns what an agent reports into events, and answers its permission requests."""

import asyncio
from contextlib import suppress

from goalward.checkpoints.ledger import Ledger
from goalward.goal import events
from goalward.goal.chats import works_in
from goalward.goal.evidence import Attempt, Origin, ToolCall
from goalward.goal.rules.turns import grants_permissions
from goalward.goal.state import Cause
from goalward.ports import FAILED_CALL, Activity
from goalward.processes.redaction import scrubbed
from goalward.runner import approvals
from goalward.runner.context import RunContext
from goalward.runner.interruptions import Interruptions


class Listener:
    def __init__(self, runner: RunContext, interruptions: Interruptions) -> None:
        self._runner = runner
        self._interruptions = interruptions
        self._ended = Attempt("ended")

    def take_attempt(self) -> Attempt:
        """The attempt that has just ended. Each attempt is returned only once."""
        ended, self._ended = self._ended, Attempt("ended")
        return ended

    def conversation_opened(self, conversation: str) -> None:
        if conversation != self._runner.goal.conversation:
            self._runner.post(events.ConversationOpened(conversation))

    async def turn_started(self, origin: Origin, text: str) -> None:
        self._interruptions.heard()
        self._runner.post(events.TurnStarted(origin))
        if self._runner.goal.in_turn:
            if text:
                self._runner.logbook.prompt(text, origin)
            await self._runner.begin_attempt(announced=False)
            await self._runner.until(lambda goal: goal.pending.preparing is None or not goal.in_turn)

    def activity(self, activity: Activity) -> None:
        self._interruptions.heard()
        if activity.is_late:
            self._runner.logbook.late_words(activity.text)
            self._runner.post(events.LateWords(activity.text))
        if activity.kind == "tool":
            self._interruptions.agent_runs(activity.text)
            self._runner.checkpoints.watch.glance()
        if activity.text:
            self._runner.show(activity)

    def needs_user(self, reason: str | None) -> None:
        self._interruptions.heard()
        work, reason = self._runner.goal.work, scrubbed(reason, self._runner.secrets)
        if work and work.needs_user != reason:
            self._runner.post(events.NeedsUser(reason))

    async def permission(self, call: ToolCall) -> bool:
        runner = self._runner
        runner.look_outside()  # a stop that another process has stored counts too
        if not grants_permissions(runner.goal):
            return False
        if self.boundary_denial(call):
            return False
        goal, settings, on_disk = runner.goal, runner.resources.settings, runner.checkpoints.use
        if approvals.passes(goal, settings.agent, call):
            return True
        scope = await on_disk(Ledger.scope)
        if await on_disk(lambda _: approvals.passes(goal, settings.agent, call, scope)):
            return grants_permissions(runner.goal)
        # If one request in this turn went unanswered, do not wait for the user again.
        if runner.host.is_attended() and not (runner.goal.work and runner.goal.work.denied):
            question = await on_disk(lambda _: approvals.question(goal, settings.agent, call, scope))
            with suppress(TimeoutError):
                async with asyncio.timeout(settings.goals.answer_timeout):
                    return await self._ask(*scrubbed(question, runner.secrets))
        self._interruptions.heard()
        denial = await on_disk(lambda _: approvals.denial(goal, settings.agent, call, scope))
        if not grants_permissions(runner.goal):
            return False
        runner.post(events.PermissionDenied(denial.fact, denial))
        return False

    async def _ask(self, text: str, key: str) -> bool:
        runner = self._runner
        asked_before = runner.goal.asked
        runner.post(events.PermissionAsked(text, key))
        if runner.goal.asked == asked_before:  # the goal has just stopped, so there is no question
            return False
        asked = f"q{runner.goal.asked}"
        try:
            await runner.until(
                lambda goal: (asked, "permission") not in ((q.id, q.kind) for q in goal.questions)
            )
        except asyncio.CancelledError:
            runner.post(events.PermissionWithdrawn(asked))
            raise
        self._interruptions.heard()
        work = runner.goal.work
        allowed = work is not None and asked in work.permitted
        return allowed and grants_permissions(runner.goal)

    def boundary_denial(self, call: ToolCall) -> str | None:
        self._interruptions.heard()
        self._interruptions.agent_runs(call.command or "")
        if denial := approvals.boundary_denial(self._runner.goal, call):
            self._runner.post(events.PermissionDenied(denial))
            self.activity(Activity("tool", f"{FAILED_CALL} {denial}"))
        else:
            self._runner.edits.call_made(self._runner.goal, call)
        return denial

    def turn_ended(self, attempt: Attempt) -> None:
        self._ended = attempt
        self._interruptions.heard()
        self._interruptions.follow_branch()
        before, own = self._runner.logbook, self._runner.own_goal
        self._runner.post(events.TurnEnded(attempt))
        if own.work and own.in_turn:
            count = self._runner.logbook.goal.turn_count
            turn = count if count > before.goal.turn_count else None
            before.attempt(attempt, turn, aside=own.work.asks_claim and turn is None)

    def halted(self, cause: Cause, reason: str) -> None:
        self._runner.post(events.Stop(cause, reason))

    def stopped_by_user(self) -> None:
        goal = self._runner.goal
        # Goalward itself stops a message in an earlier task's chat, to pass it on. That must not stop the
        # goal.
        if goal.in_turn or works_in(goal, goal.conversation):
            self._runner.post(events.Stop())
