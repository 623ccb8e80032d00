"""Starting and stopping the loop."""

from collections.abc import Collection

from goalward.goal import events
from goalward.goal.errors import GoalwardError, NoHeadroomError
from goalward.goal.messages import Remedy
from goalward.goal.records import replace
from goalward.goal.rules import fallbacks
from goalward.goal.rules.conversations import switched
from goalward.goal.rules.edits import (
    add_note,
    assessing,
    during_turn,
    reassessed,
    set_pending,
    with_review_called_off,
    without_assessment,
    without_preparation,
    without_questions,
)
from goalward.goal.rules.limits import spent_limit
from goalward.goal.rules.measures import with_climb
from goalward.goal.state import (
    OVERSTEPS,
    Active,
    Blocked,
    Cleared,
    Done,
    Goal,
    Paused,
    Review,
    Streaks,
    Waiting,
)
from goalward.goal.transitions import can_move, move

INTERRUPTED = "The process that ran this goal ended."


def require_goal(goal: Goal) -> None:
    if isinstance(goal.status, Cleared):
        raise GoalwardError("The goal was cleared. Set a new one.")


def pause(goal: Goal, _: events.Pause) -> Goal:
    if goal.finished:
        raise GoalwardError(f"There is nothing to pause: the goal is {goal.status.kind}.")
    # These pauses would end by themselves, when a boundary question is answered or a message follows a
    # failure. Making the user the cause prevents that.
    held = isinstance(goal.status, Paused) and goal.status.cause in ("boundary", "agent")
    looping = held or isinstance(goal.status, Active | Waiting)
    return move(goal, "pause", "Paused by you.") if looping else goal


def stop(goal: Goal, event: events.Stop) -> Goal:
    """A goal that has already stopped keeps its reason, and only its turn is cancelled."""
    if event.cause == "agent" and isinstance(goal.status, Active):  # the turn has gone silent
        goal = fallbacks.given_up(goal, event.reason)
    elif can_move(goal, "halt"):
        goal = move(replace(goal, left_for=event.left_for), "halt", event.reason, cause=event.cause)
    if goal.spec.measure and event.cause == "user":
        goal = with_climb(goal, stopped=not event.keeps_files)
    return without_questions(with_review_called_off(during_turn(goal, cancelling=True)), "permission")


def clear(goal: Goal, event: events.Clear) -> Goal:
    if isinstance(goal.status, Cleared):
        return goal
    reason = "Replaced by a new goal." if event.replaced else "Cleared by you."
    was_done = isinstance(goal.status, Done)
    replaced = event.replaced and not was_done
    # Keep the questions in case the goal comes back, except those about an assessment, which would be stale.
    if replaced:
        kinds = ("check", "trust", "paths", *OVERSTEPS)
        goal = replace(goal, unanswered=tuple(asked for asked in goal.questions if asked.kind in kinds))
    goal = without_questions(goal, "check", "trust", "paths", *OVERSTEPS, "finding", "result", "dispute")
    return move(goal, "clear", reason + " It was done." * was_done, replaced=replaced)


def brought_back(goal: Goal, _: events.BroughtBack) -> Goal:
    goal = replace(without_assessment(goal), questions=goal.unanswered, unanswered=())
    goal = add_note(goal, "Another goal was worked on meanwhile. Read the files again before you edit.")
    crossed = any(question.kind in OVERSTEPS for question in goal.questions)
    return move(goal, "bring_back", "You went back to this goal.", cause="boundary" if crossed else "user")


def resume(goal: Goal, event: events.Resume) -> Goal:
    require_goal(goal)
    consent = replace(
        goal.consent,
        approve=event.consent.approve or goal.consent.approve,
        commands=tuple(dict.fromkeys((*goal.consent.commands, *event.consent.commands))),
    )
    spec = replace(goal.spec, limits=goal.spec.limits.overridden_by(event.limits))
    if event.reviewer is not None and (event.reviewer or None) != goal.reviewer:
        goal = replace(reassessed(goal) if assessing(goal) else goal, reviewer=event.reviewer or None)
    resumed = reopened(replace(fallbacks.resumed(switched(goal, event), event), spec=spec, consent=consent))
    return replace(resumed, turns_used=goal.turns_used, streaks=goal.streaks) if event.unasked else resumed


def reopened(goal: Goal) -> Goal:
    """Makes the goal active again, or raises GoalwardError with what is in the way."""
    if any(question.kind == "violation" for question in goal.questions):
        raise GoalwardError("Files changed outside the boundaries.", Remedy("answer_first"))
    if taken := next((question for question in goal.questions if question.kind == "taken"), None):
        raise GoalwardError(taken.text, Remedy("answer_taken"))
    if isinstance(goal.status, Done):
        goal = add_note(goal, "The user reopened the goal. Check that all of it is met.")
    goal = with_fresh_counters(goal)
    if limit := spent_limit(goal):
        raise NoHeadroomError(limit.reason)
    return goal


def with_fresh_counters(goal: Goal) -> Goal:
    """Active, with a turn next. A turn or an assessment that is in flight goes on."""
    goal = set_pending(replace(move(goal, "resume"), turns_used=0, streaks=Streaks()), wrap_up=True)
    return without_questions(goal if goal.work else without_assessment(goal), "result", "dispute")


def say(goal: Goal, event: events.Say) -> Goal:
    require_goal(goal)
    if isinstance(goal.status, Done):
        raise GoalwardError("The goal is done. Add a subgoal to ask for more, or set a new goal.")
    if isinstance(goal.status, Blocked | Review):
        goal = reopened(goal)
    if isinstance(goal.status, Waiting):
        goal = move(goal, "wake")
    if goal.work is None or assessing(goal):
        goal = without_assessment(goal)
    return replace(goal, messages=(*goal.messages, event.text))


def recovered(goal: Goal, event: events.Recovered) -> Goal:
    goal = without_preparation(goal)
    if goal.in_turn:
        goal = set_pending(goal, diff=goal.turn_count + 1)
    goal = without_questions(set_pending(replace(goal, work=None), reply=False), "permission")
    goal = add_note(goal, event.account) if event.account else goal
    owes_verdict = (
        event.keep_wait and isinstance(goal.status, Waiting) and goal.status.wait.asked_by == "retry"
    )
    if isinstance(goal.status, Active | Waiting) and not owes_verdict:
        goal = without_assessment(goal)
    if isinstance(goal.status, Active) or (isinstance(goal.status, Waiting) and not event.keep_wait):
        return move(goal, "halt", INTERRUPTED, cause="interrupted")
    return goal


def as_interrupted(goal: Goal) -> Goal:
    """How a running goal is shown when no process owns it. Nothing is stored until one takes it over."""
    return recovered(goal, events.Recovered())


def as_requested(goal: Goal, commands: Collection[str]) -> Goal:
    """How a goal is shown while a stored `pause` or `stop` waits for its owner to apply it."""
    if "stop" in commands:
        return stop(goal, events.Stop())
    return pause(goal, events.Pause()) if commands and not goal.finished else goal
