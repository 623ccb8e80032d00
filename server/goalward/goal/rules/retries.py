"""Asking again after the agent or the judge has failed, and waiting out their limits."""

from typing import Literal

from goalward.goal import events
from goalward.goal.evidence import Attempt
from goalward.goal.messages import Message, Remedy
from goalward.goal.records import replace
from goalward.goal.roster import Absence, Member
from goalward.goal.rules import fallbacks
from goalward.goal.rules.edits import with_streaks
from goalward.goal.rules.waits import bounded_wait
from goalward.goal.state import Goal, Wait
from goalward.goal.text import one_line
from goalward.goal.transitions import move

MAX_AGENT_FAILURES = 3
MAX_UNDATED_LIMITS = 10  # with the default delay, these outlast a limit of five hours
TRUSTED_RESETS = 4  # after so many in a row, a stated reset is no longer taken at its word
LIMIT_FACTOR = 4
LONGEST_BACK_OFF = 3600.0
FARTHEST_RESET = 366 * 86400.0


def agent_failed(goal: Goal, attempt: Attempt) -> Goal:
    error = one_line(attempt.error, 1000)
    if attempt.outcome == "unusable":
        return fallbacks.given_up(goal, Message(error, attempt.remedies))
    if attempt.outcome == "rate_limited":
        goal = fallbacks.present(with_streaks(goal, limits=0)) if attempt.tool_calls else goal
        return limited(goal, "agent", error, attempt.retry_after, goal.working_member)
    failures = goal.streaks.agent_failures + 1
    goal = with_streaks(goal, agent_failures=failures)
    if attempt.dead_end == "overflow" and failures >= MAX_AGENT_FAILURES:
        reason = f"The agent's context keeps overflowing: {error} Shorten the goal."
        return fallbacks.given_up(goal, Message.of(reason, Remedy("resume_with_model", detail="a larger")))
    if failures >= MAX_AGENT_FAILURES:
        reason = f"The agent failed {failures} times in a row: {error}"
        return fallbacks.given_up(goal, Message(reason, attempt.remedies))
    if attempt.dead_end and goal.capabilities.opens_conversations:
        return move(goal, "go_on", f"The conversation cannot go on, so a new one begins: {error}")
    wait = bounded_wait(goal, goal.policy.retry_delay * 2 ** (failures - 1), asked_by="retry")
    return move(goal, "wait", f"The agent failed, and will be asked again: {error}", wait=wait)


def judge_limited(goal: Goal, event: events.JudgeLimited) -> Goal:
    """Whatever step asked the judge is still owed, and so is taken again when the wait ends."""
    error = one_line(event.error, 1000)
    return limited(replace(goal, work=None), "judge", error, event.retry_after, event.member)


def limited(
    goal: Goal,
    who: Literal["agent", "judge", "reviewer"],
    error: str,
    reset: float | None,
    member: Member | None,
) -> Goal:
    member = member if goal.roster.has_fallback else None
    limits = fallbacks.times_absent(member) if member else goal.streaks.limits + 1
    retry_at = _retry_at(goal, limits, reset)
    last_straw = f"The {who} was rate limited {limits} times in a row: {error}"
    if member:
        trusted = reset is not None and limits <= TRUSTED_RESETS
        back_at = max(retry_at or 0, 0 if trusted else fallbacks.rest_until(goal, limits))
        absence = Absence(error, True, back_at, retry_at, dated=reset is not None, times=limits)
        return fallbacks.without(goal, member, absence, last_straw)
    goal = with_streaks(goal, limits=limits)
    if retry_at is None:
        return move(goal, "halt", last_straw, cause=who)
    wait = Wait(retry_at, asked_by="retry")
    when = "" if reset is None else " when the limit resets"
    return move(
        goal, "wait", f"The {who} was rate limited, and will be asked again{when}: {error}", wait=wait
    )


def _retry_at(goal: Goal, limits: int, reset: float | None) -> float | None:
    """When to try again, or None to give up. A stated reset is waited for even beyond `max_wait`."""
    delay = goal.policy.retry_delay
    # With no delay between them, more tries would only be more load.
    if reset is None and limits >= (MAX_UNDATED_LIMITS if delay else MAX_AGENT_FAILURES):
        return None
    steps = limits if reset is None else limits - TRUSTED_RESETS
    back_off: float = min(delay * LIMIT_FACTOR ** min(steps, 20), LONGEST_BACK_OFF) if steps > 0 else 0
    return goal.updated_at + max(min(reset or 0, FARTHEST_RESET), back_off)
