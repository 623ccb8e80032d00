"""What happens during a turn, and how its end is counted."""

from contextlib import suppress

from goalward.goal import events
from goalward.goal.chats import with_chat_noted, works_in
from goalward.goal.denials import WAY_ON, with_denial
from goalward.goal.dispute import raised_in
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Attempt, ToolCall
from goalward.goal.log import MAX_REPLY_CHARS
from goalward.goal.offers import offer_after
from goalward.goal.progress import digest
from goalward.goal.records import replace
from goalward.goal.rules.claims import claim_ended
from goalward.goal.rules.controls import reopened
from goalward.goal.rules.conversations import after_attempt
from goalward.goal.rules.edits import (
    add_note,
    add_question,
    add_warning,
    assessing,
    during_turn,
    reassessed,
    set_pending,
    with_streaks,
    with_turn,
    without_assessment,
    without_questions,
)
from goalward.goal.rules.fallbacks import present
from goalward.goal.rules.measures import after_work
from goalward.goal.rules.next_step import begin
from goalward.goal.rules.retries import agent_failed
from goalward.goal.state import STAGES, Active, Blocked, Goal, Paused, Turn, Waiting, Work
from goalward.goal.text import cut, last_of, one_line
from goalward.goal.transitions import move

MAX_SEEN = 200
MAX_TOOL_CALLS = 200
MAX_OUTPUT_CHARS = 15_000
MAX_CALL_OUTPUT_CHARS, LEAST_CALL_OUTPUT_CHARS = 1000, 120

NO_COST_FIGURES = "The agent reports no cost, so the cost limit cannot hold. Use --tokens or --max-time."


def started(goal: Goal, event: events.TurnStarted) -> Goal:
    """Handles a turn that Goalward did not ask for.

    It interrupts an assessment or a wait, and counts even while the goal is paused.
    """
    if goal.in_turn:
        return during_turn(goal, origin="user") if event.origin == "user" else goal
    if goal.finished or not works_in(goal, goal.conversation):
        return goal
    if isinstance(goal.status, Waiting) and (event.origin == "user" or goal.status.wait.asked_by != "user"):
        goal = move(goal, "wake")
    # After the agent's failure, the user's own turn, such as the chat's "Try Again", is their way to go on.
    failed = isinstance(goal.status, Paused) and goal.status.cause == "agent"
    if (failed or isinstance(goal.status, Blocked)) and event.origin == "user":
        with suppress(GoalwardError):
            goal = reopened(goal)
    return begin(set_pending(without_assessment(goal), reply=False), "working", origin=event.origin)


def needs_user(goal: Goal, event: events.NeedsUser) -> Goal:
    return during_turn(goal, needs_user=event.reason)


def grants_permissions(goal: Goal) -> bool:
    """False once the turn is cancelled, and in a turn that the agent began after the goal had stopped."""
    if goal.work is None or not goal.in_turn or goal.work.cancelling:
        return False
    return goal.work.origin != "agent" or isinstance(goal.status, Active | Waiting)


def permission_asked(goal: Goal, event: events.PermissionAsked) -> Goal:
    return add_question(goal, "permission", event.text, (event.key,)) if grants_permissions(goal) else goal


def permission_withdrawn(goal: Goal, event: events.PermissionWithdrawn) -> Goal:
    kept = (asked for asked in goal.questions if (asked.id, asked.kind) != (event.question, "permission"))
    return replace(goal, questions=tuple(kept))


def permission_denied(goal: Goal, event: events.PermissionDenied) -> Goal:
    goal = add_note(goal, event.note)
    if event.unanswered is None:
        return goal
    goal = add_note(goal, WAY_ON)
    goal = replace(goal, denials=with_denial(goal.denials, event.unanswered, goal.turn_count + 1))
    return during_turn(goal, denied=event.unanswered.for_the_user())


def claimed(goal: Goal, event: events.Claimed) -> Goal:
    _require_turn(goal)
    return during_turn(goal, claim=cut(event.evidence, MAX_REPLY_CHARS))


def gave_up(goal: Goal, event: events.GaveUp) -> Goal:
    _require_turn(goal)
    unread = goal.messages[goal.work.messages_sent if goal.work else 0 :]
    if unread or not isinstance(goal.status, Active):  # what the user has said or done since comes first
        return goal
    if objection := raised_in(event.blocker):  # the assessment will ask the user about the disputed test
        return during_turn(goal, objection=objection)
    return move(goal, "block", one_line(event.blocker, 2000))


def late_words(goal: Goal, event: events.LateWords) -> Goal:
    """Adds words that arrived after the turn's end.

    If the judge was asked without them, it is asked again.
    """
    turn, assessment = goal.last_turn, goal.assessment
    if turn is None or goal.in_turn or goal.pending.claim:
        return goal
    reply = turn.reply + event.text
    goal = with_turn(goal, reply=cut(reply, MAX_REPLY_CHARS), offer=turn.offer.after(turn.number, reply))
    is_judged = assessment and (assessment.verdict or assessment.stages[:1] == ("judge",))
    if not (assessment and is_judged and assessing(goal)) or assessment.met:
        return goal
    again = replace(assessment, verdict=None, stages=STAGES[STAGES.index("judge") :])
    return with_turn(replace(goal, work=None, assessment=again), verdict=None)


def ended(goal: Goal, event: events.TurnEnded) -> Goal:
    work, attempt = goal.work, event.attempt
    if work is None or work.phase != "working":
        return set_pending(goal, reply=True)
    goal = without_questions(replace(goal, work=None, usage=goal.usage + attempt.usage), "permission")
    goal = replace(goal, conversation_cost=goal.conversation_cost + (attempt.usage.cost or 0.0))
    goal = set_pending(with_chat_noted(goal), reply=True, diff=goal.turn_count + 1)
    if work.asks_claim and work.origin != "user":  # a message from the user makes it a turn
        goal = claim_ended(goal, attempt)
        if attempt.outcome == "ended":
            return goal
    goal = after_work(goal, work, attempt)
    if attempt.outcome == "ended":
        return after_attempt(_counted(present(goal), work, attempt), attempt)
    if goal.roster.has_fallback:
        goal = replace(goal, handover=goal.handover.after_broken_attempt(attempt))
    if work.cancelling or work.wrap_up or not isinstance(goal.status, Active):
        return goal
    if attempt.outcome == "cancelled":
        return move(goal, "halt", "The turn was cancelled.")
    goal = after_attempt(goal, attempt)
    return agent_failed(goal, attempt) if isinstance(goal.status, Active) else goal


def _counted(goal: Goal, work: Work, attempt: Attempt) -> Goal:
    calls = attempt.tool_calls
    fingerprint = digest(sorted({repr(call.request) for call in calls}))
    acted = any(call.kind in ("edit", "execute") for call in calls)
    terse = attempt.usage.generated < goal.policy.min_progress_tokens
    obstacle = goal.status if isinstance(goal.status, Blocked) else None
    reply = f"{attempt.reply}\n\n{work.objection}".strip() if work.objection else attempt.reply
    turn = Turn(
        number=goal.turn_count + 1,
        origin=work.origin,
        started_at=work.started_at,
        ended_at=goal.updated_at,
        reply=cut(reply, MAX_REPLY_CHARS),
        tool_calls=_in_brief(calls[-MAX_TOOL_CALLS:]),
        usage=attempt.usage,
        outcome="blocked" if obstacle else "unassessed",
        reason=obstacle.reason if obstacle else "The agent wrapped up." if work.wrap_up else "",
        claim=work.claim,
        low_activity=not calls or fingerprint in goal.seen or (terse and not acted),
        denied=work.denied,
        offer=offer_after(goal, attempt.reply),
    )
    goal = replace(
        goal,
        last_turn=turn,
        before_rollback=None,
        turns_used=goal.turns_used + 1,
        conversation_turns=goal.conversation_turns + 1,
        handover=goal.handover.after_turn(turn.number, turn.reply, goal.messages[: work.messages_sent]),
        seen=remembered(goal, fingerprint),
        messages=goal.messages[work.messages_sent :],
        notes=goal.notes[work.notes_sent :],
    )
    if goal.spec.limits.max_cost and attempt.usage.cost is None:
        goal = add_warning(goal, NO_COST_FIGURES)
    goal = set_pending(with_streaks(goal, agent_failures=0, limits=0), briefing=False)
    return goal if work.wrap_up else reassessed(goal)


def _in_brief(calls: tuple[ToolCall, ...]) -> tuple[ToolCall, ...]:
    """The latest calls keep the most of their output."""
    brief, room = [], MAX_OUTPUT_CHARS
    for call in reversed(calls):
        output = last_of(call.output, MAX_CALL_OUTPUT_CHARS if room > 0 else LEAST_CALL_OUTPUT_CHARS)
        room -= len(output)
        named = ToolCall(
            call.kind, one_line(call.title), call.paths[:10], call.command and cut(call.command, 500)
        )
        brief.append(replace(named, outcome=call.outcome, exit_code=call.exit_code, output=output))
    return tuple(reversed(brief))


def remembered(goal: Goal, *marks: str) -> tuple[str, ...]:
    return (*(mark for mark in goal.seen if mark not in marks), *marks)[-MAX_SEEN:]


def _require_turn(goal: Goal) -> None:
    if not goal.in_turn:
        raise GoalwardError(f"No turn of this goal is running: it is {goal.status.kind}.")
