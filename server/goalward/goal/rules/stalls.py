"""Keeping score of the turns, and noticing that they get nowhere."""

from goalward.goal import progress
from goalward.goal.messages import Message, Remedy
from goalward.goal.records import replace
from goalward.goal.rules.edits import add_note, with_streaks
from goalward.goal.rules.measures import is_short_of_target, measured_standstill
from goalward.goal.state import Goal, Turn
from goalward.goal.text import counted

# Turns that change files get this many times the patience of idle ones.
STANDSTILL_FACTOR = 2

_STILL_FAILING = "Turns change files, but the checks' results have stopped improving."
_STILL_SHORT = "Turns change files, but the measure has stopped improving."
_STILL_MISSING = "Turns go by, but the judge finds that they bring the goal no closer."


def scored(goal: Goal, turn: Turn) -> Goal:
    """Records the turn's score and result. Called whenever an assessment ends, in whatever way."""
    count = progress.failures_text(turn.checks)
    result = turn.reason if count in turn.reason else f"{count}. {turn.reason}"
    handover = goal.handover.with_result(turn.number, [file.path for file in turn.files], result)
    return replace(goal, scores=_scores(goal, turn), handover=handover)


def _scores(goal: Goal, turn: Turn) -> tuple[progress.Score, ...]:
    before, start = goal.part.turns_before, goal.scores
    if not start and goal.baseline and turn.number == before + 1:
        start = (progress.score(before, goal.baseline, len(goal.spec.criteria())),)
    return progress.with_score(
        start, progress.as_judged(progress.score(turn.number, turn.checks), turn.verdict)
    )


def would_stall(goal: Goal, turn: Turn) -> bool:
    """Whether the goal would stall, going by what is known so far of the turn that is being assessed."""
    return progress.standstill(goal.streaks.still, _scores(goal, turn), turn.files) >= _patience(goal)


def counted_toward_stall(goal: Goal, turn: Turn) -> Goal:
    """Updates the stall counters. A turn that the user asked for never counts."""
    if turn.origin == "user":
        return goal
    still = progress.standstill(goal.streaks.still, goal.scores, turn.files)
    still = measured_standstill(goal, turn, still)
    goal = with_streaks(goal, idle=goal.streaks.idle + 1 if turn.idle else 0, still=still)
    if goal.policy.stall_turns <= still < _patience(goal):
        return add_note(goal, "Your latest turns have brought the goal no closer. Try another approach.")
    return goal


def stall(goal: Goal, turn: Turn, reason: str) -> Message | None:
    """Why the goal is stalled, if it is."""
    if turn.idle and goal.streaks.idle >= goal.policy.stall_turns:
        found = f"No progress in {counted(goal.streaks.idle, 'turn')}."
    elif turn.origin != "user" and goal.streaks.still >= _patience(goal):
        found = _STILL_FAILING if any(check.failed for check in turn.checks) else _STILL_MISSING
        found = _STILL_SHORT if is_short_of_target(turn) else found
    else:
        return None
    return with_way_back(goal, Message(found), reason)


def with_way_back(goal: Goal, fact: Message, last_verdict: str) -> Message:
    """Why a goal has stopped short, with the turn to go back to if an earlier one was better."""
    message, best = replace(fact, text=f"{fact.text} {last_verdict}".rstrip()), progress.best(goal.scores)
    if best is None:
        return message
    name = f"Turn {best.turn}" if best.turn else "The start"
    way_back = Remedy("go_to_best_turn", str(best.turn), detail=f"{name} was the best, with {best}")
    return Message.of(message, way_back)


def _patience(goal: Goal) -> int:
    return goal.policy.stall_turns * STANDSTILL_FACTOR
