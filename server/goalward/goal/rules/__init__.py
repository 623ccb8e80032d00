"""The one place where a goal changes: a pure function from (goal, event) to (goal, effects).

A handler records what an event means. `next_step` then starts whatever comes next, which is why an active
goal always has work in flight.
"""

from collections.abc import Callable
from typing import Any

from goalward.goal import events
from goalward.goal.effects import CancelTurn, Effect, Sleep
from goalward.goal.records import replace
from goalward.goal.rules import (
    answers,
    claims,
    controls,
    conversations,
    criteria,
    delivery,
    results,
    retries,
    reviews,
    rollbacks,
    setbacks,
    stages,
    turns,
    waits,
)
from goalward.goal.rules.next_step import next_step
from goalward.goal.state import Goal, Waiting

HANDLERS: dict[type[events.Event], Callable[[Goal, Any], Goal]] = {
    events.Specified: criteria.specified,
    events.Drafted: criteria.drafted,
    events.Pause: controls.pause,
    events.Stop: controls.stop,
    events.Clear: controls.clear,
    events.BroughtBack: controls.brought_back,
    events.Resume: controls.resume,
    events.Say: controls.say,
    events.RolledBack: rollbacks.rolled_back,
    events.Reverted: rollbacks.reverted,
    events.Recovered: controls.recovered,
    events.Answer: answers.answer,
    events.WaitFor: waits.wait_for,
    events.Unwait: waits.unwait,
    events.Woke: waits.woke,
    events.WatchAdded: waits.watch_added,
    events.TurnStarted: turns.started,
    events.NeedsUser: turns.needs_user,
    events.PermissionAsked: turns.permission_asked,
    events.PermissionWithdrawn: turns.permission_withdrawn,
    events.PermissionDenied: turns.permission_denied,
    events.Claimed: turns.claimed,
    events.GaveUp: turns.gave_up,
    events.TurnEnded: turns.ended,
    events.LateWords: turns.late_words,
    events.Prepared: results.prepared,
    events.Diffed: results.diffed,
    events.Checked: stages.checked,
    events.StartMeasured: setbacks.start_measured,
    events.Measured: stages.measured,
    events.Marked: setbacks.marked,
    events.TakenBack: setbacks.taken_back,
    events.BroughtForward: setbacks.put_back,
    events.Proved: stages.proved,
    events.Weighed: stages.weighed,
    events.Judged: stages.judged,
    events.JudgeFailed: stages.judge_failed,
    events.Reviewed: stages.reviewed,
    events.ObjectionsTried: stages.objections_tried,
    events.TestsPlaced: stages.tests_placed,
    events.ReviewFailed: reviews.review_failed,
    events.Confirmed: stages.confirmed,
    events.ClaimNeeded: claims.claim_needed,
    events.Delivered: delivery.delivered,
    events.CommitRefused: delivery.commit_refused,
    events.CommitBroken: delivery.commit_broken,
    events.HookRewrote: delivery.hook_rewrote,
    events.JudgeLimited: retries.judge_limited,
    events.StepFailed: results.step_failed,
    events.Spent: results.spent,
    events.ConversationOpened: conversations.opened,
    events.Warned: results.warned,
    events.PolicyChanged: results.policy_changed,
    events.BranchChanged: lambda goal, event: replace(goal, branch=event.branch),
}


def apply(goal: Goal, event: events.Event, now: float) -> tuple[Goal, list[Effect]]:
    """Raises GoalwardError if the event is a command that makes no sense for this goal."""
    if isinstance(event, events.Result) and not goal.awaits(event.step_id):
        return goal, []
    after, effects = next_step(HANDLERS[type(event)](timed(goal, event, now), event))
    return after, effects + alarms(goal, after, event)


def timed(goal: Goal, event: events.Event, now: float) -> Goal:
    """The goal with its clock advanced to the event. Time during which no process owned it does not count."""
    ran_until = (event.ended_at or goal.updated_at) if isinstance(event, events.Recovered) else now
    return replace(goal, time_used=goal.time_used_at(ran_until), updated_at=now)


def alarms(before: Goal, after: Goal, event: events.Event) -> list[Effect]:
    """The effects that are not steps: cancelling a turn, and sleeping through a wait."""
    effects: list[Effect] = []
    if (
        after.in_turn
        and after.work
        and after.work.cancelling
        and not (before.work and before.work.cancelling)
    ):
        effects.append(CancelTurn())
    if isinstance(after.status, Waiting) and (
        after.status != before.status or isinstance(event, events.Recovered)
    ):
        effects.append(Sleep(after.status.wait))
    return effects
