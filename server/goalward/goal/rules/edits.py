"""Small edits to a goal that the handlers share."""

from typing import Any

from goalward.goal.messages import Message, Topic
from goalward.goal.records import replace
from goalward.goal.state import Assessment, Goal, Question, QuestionKind

MAX_NOTES = 20


def set_pending(goal: Goal, **changes: Any) -> Goal:
    return replace(goal, pending=replace(goal.pending, **changes))


def with_streaks(goal: Goal, **changes: Any) -> Goal:
    return replace(goal, streaks=replace(goal.streaks, **changes))


def with_turn(goal: Goal, **changes: Any) -> Goal:
    return replace(goal, last_turn=replace(goal.last_turn, **changes)) if goal.last_turn else goal


def during_turn(goal: Goal, **changes: Any) -> Goal:
    return replace(goal, work=replace(goal.work, **changes)) if goal.work and goal.in_turn else goal


def add_note(goal: Goal, note: str) -> Goal:
    """Tell the agent in its next prompt."""
    unsent = goal.notes[goal.work.notes_sent if goal.work else 0 :]
    if note in unsent or len(unsent) >= MAX_NOTES:
        return goal
    return replace(goal, notes=(*goal.notes, note))


def add_warning(goal: Goal, said: str | Message) -> Goal:
    warning = Message.of(said)
    return goal if warning in goal.warnings else replace(goal, warnings=(*goal.warnings, warning))


def without_warnings(goal: Goal, *topics: Topic) -> Goal:
    return replace(goal, warnings=tuple(each for each in goal.warnings if each.topic not in topics))


def add_question(
    goal: Goal,
    kind: QuestionKind,
    text: str,
    subject: tuple[str, ...] = (),
    path: str | None = None,
    line: int | None = None,
    known_as: str | None = None,
    *,
    only_changes: bool = False,
) -> Goal:
    asked = goal.asked + (0 if known_as else 1)
    question = Question(known_as or f"q{asked}", kind, text, subject, path, line, only_changes=only_changes)
    return replace(goal, questions=(*goal.questions, question), asked=asked)


def without_questions(goal: Goal, *kinds: QuestionKind) -> Goal:
    return replace(goal, questions=tuple(asked for asked in goal.questions if asked.kind not in kinds))


def assessing(goal: Goal) -> bool:
    return goal.work is not None and goal.work.phase in ("checking", "judging", "reviewing")


def with_review_called_off(goal: Goal) -> Goal:
    """Cancels a running review. The step stays in flight until the reviewer has reported what it spent."""
    return (
        replace(goal, work=replace(goal.work, cancelling=True)) if goal.work and goal.with_reviewer else goal
    )


def without_assessment(goal: Goal) -> Goal:
    """Drop the assessment that is owed or in flight; its results will be stale."""
    return replace(goal, assessment=None, work=None if assessing(goal) else goal.work)


def reassessed(goal: Goal) -> Goal:
    claimed = goal.last_turn is not None and goal.last_turn.claim is not None
    return replace(without_assessment(goal), assessment=Assessment(thorough=claimed))


def without_preparation(goal: Goal) -> Goal:
    """Drop the draft or the baseline in flight. Once a turn has begun, it is too late for another."""
    if goal.baseline is None and (goal.in_turn or goal.last_turn):
        goal = replace(goal, baseline=())
    starting = goal.work is not None and goal.work.phase == "starting"
    return set_pending(replace(goal, work=None) if starting else goal, preparing=None)
