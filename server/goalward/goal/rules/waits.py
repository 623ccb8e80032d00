"""Going to sleep and waking up."""

from typing import Any

from goalward.goal import events
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import ProcessId, Verdict
from goalward.goal.quantities import format_duration
from goalward.goal.records import replace
from goalward.goal.rules.edits import add_note, with_streaks, without_assessment
from goalward.goal.rules.limits import spent_limit
from goalward.goal.state import Goal, Wait, Waiting
from goalward.goal.transitions import can_move, move

MAX_WATCHES = 20


def bounded_wait(goal: Goal, seconds: float | None, **details: Any) -> Wait:
    longest = goal.policy.max_wait
    capped = seconds is None or seconds > longest
    return Wait(
        goal.updated_at + min(longest if seconds is None else seconds, longest), capped=capped, **details
    )


def wait_for(goal: Goal, event: events.WaitFor) -> Goal:
    if not can_move(goal, "wait"):
        raise GoalwardError(
            f"Only a running goal can wait, and this one is {goal.status.kind}. Resume it first."
        )
    wait = bounded_wait(goal, event.seconds, process=event.process, command=event.command)
    cut_short = wait.capped and event.seconds
    limit = f" It ends after {format_duration(goal.policy.max_wait)}, at max_wait." if cut_short else ""
    return move(goal, "wait", event.reason + limit, wait=wait)


def judges_wait(goal: Goal, verdict: Verdict, processes: tuple[ProcessId, ...]) -> Wait | None:
    """The wait that a verdict asks for, or None. A process counts only if it is the agent's and alive."""
    seconds = verdict.wait_for_seconds or None
    if verdict.wait_on_pid is None and verdict.wait_on_session is None:
        return bounded_wait(goal, seconds, asked_by="judge") if seconds else None
    for watch in reversed(goal.watches):
        named = watch.id == verdict.wait_on_session or watch.process.pid == verdict.wait_on_pid
        if named and watch.process in processes:
            return bounded_wait(goal, seconds, process=watch.process, watch=watch, asked_by="judge")
    for process in processes:
        if process.pid == verdict.wait_on_pid:
            return bounded_wait(goal, seconds, process=process, asked_by="judge")
    return None


def unwait(goal: Goal, _: events.Unwait) -> Goal:
    if not isinstance(goal.status, Waiting):
        raise GoalwardError(f"The goal is not waiting: it is {goal.status.kind}.")
    if goal.status.wait.asked_by == "retry":
        return move(goal, "wake")
    return _awake(goal, "The user ended the wait.")


def woke(goal: Goal, event: events.Woke) -> Goal:
    wait = event.wait
    if not isinstance(goal.status, Waiting) or goal.status.wait != wait:
        return goal
    if wait.asked_by == "retry":
        return move(goal, "wake")
    goal = _awake(goal, event.account)
    if not event.timed_out:
        goal = replace(goal, watches=tuple(watch for watch in goal.watches if watch != wait.watch))
    if wait.asked_by != "judge":
        return goal
    goal = with_streaks(goal, idle=goal.streaks.idle + 1 if wait.capped and event.timed_out else 0)
    if goal.streaks.idle >= goal.policy.stall_turns:
        longest = format_duration(goal.policy.max_wait)
        return move(goal, "halt", f"Its waits keep running out at max_wait ({longest}).", cause="stalled")
    return goal


def watch_added(goal: Goal, event: events.WatchAdded) -> Goal:
    others = (watch for watch in goal.watches if watch.id != event.watch.id)
    return replace(goal, watches=(*others, event.watch)[-MAX_WATCHES:])


def _awake(goal: Goal, account: str) -> Goal:
    goal = move(add_note(goal, account), "wake")
    # Drop the assessment so that the agent hears the news first, unless a limit allows no further turn.
    return goal if goal.work or spent_limit(goal) else without_assessment(goal)
