"""What a rollback, a revert and `rollback undo` do to a goal."""

from collections.abc import Collection

from goalward.goal import events
from goalward.goal.records import replace
from goalward.goal.rules.edits import add_note, set_pending, without_assessment
from goalward.goal.rules.measures import taken_over
from goalward.goal.state import OVERSTEPS, BeforeRollback, Cleared, Goal, Paused, Question, why
from goalward.goal.text import listed
from goalward.goal.transitions import Move, move

_WAYS_BACK: dict[str, Move] = {
    "done": "back_to_done",
    "review": "back_to_review",
    "blocked": "back_to_blocked",
}


def violation_text(paths: tuple[str, ...]) -> str:
    return f"Files changed outside the boundaries: {listed(paths)}."


def reverted(goal: Goal, event: events.Reverted) -> Goal:
    """The question stays open, for the files that are left, until it is answered."""
    goal = replace(goal, undone=event.undone, changed=event.changed)
    if not event.paths:
        return goal
    goal = add_note(
        goal, f"The user reverted your changes outside the boundaries: {listed(event.paths, 20)}."
    )
    left = _narrowed(goal.questions, set(event.paths))
    if not any(asked.kind == "violation" for asked in left):
        return goal
    goal = replace(goal, questions=left)
    return _paused(goal) if isinstance(goal.status, Paused) and goal.status.cause == "boundary" else goal


def rolled_back(goal: Goal, event: events.RolledBack) -> Goal:
    if not event.paths:
        return goal
    earlier = goal.before_rollback
    taken_back, is_undone = _is_taken_back(goal, event), leaves_no_trace(goal, event)
    remembered = None if taken_back else earlier or _remembered(goal)
    goal = replace(taken_over(goal), undone=event.undone, changed=event.changed, before_rollback=remembered)
    if isinstance(goal.status, Cleared):
        return goal
    note = f"The user restored other versions of {listed(event.paths, 20)}. Read them again before you edit."
    goal = add_note(replace(goal, seen=()), note)
    if earlier and taken_back:
        goal = replace(goal, scores=earlier.scores, handover=earlier.handover)
        if is_undone:
            return _as_it_was(goal, earlier)
    else:
        goal = replace(goal, scores=(), handover=goal.handover.after_rollback(event.paths))
    restored = set(event.paths)
    questions = (
        asked
        for asked in _narrowed(goal.questions, restored)
        if asked.kind == "violation" or (asked.kind != "result" and asked.path not in restored)
    )
    goal = set_pending(replace(goal, questions=tuple(questions)), delivery=False)
    return without_assessment(_paused(goal))


def _paused(goal: Goal) -> Goal:
    """Pauses after a rollback. An open boundary question stays the cause, so that answering it resumes."""
    crossed = next((asked.text for asked in goal.questions if asked.kind in OVERSTEPS), None)
    return move(
        goal, "roll_back", crossed or "Files were rolled back.", cause="boundary" if crossed else "user"
    )


def _narrowed(questions: tuple[Question, ...], restored: Collection[str]) -> tuple[Question, ...]:
    kept = []
    for asked in questions:
        if asked.kind != "violation":
            kept.append(asked)
        elif left := tuple(path for path in asked.subject if path not in restored):
            kept.append(replace(asked, subject=left, path=left[0], text=violation_text(left)))
    return tuple(kept)


def _remembered(goal: Goal) -> BeforeRollback:
    return BeforeRollback(
        goal.steps_begun,
        goal.spec,
        goal.consent,
        goal.status,
        goal.assessment,
        goal.questions,
        goal.scores,
        goal.handover,
        goal.undone,
    )


def _is_taken_back(goal: Goal, event: events.RolledBack) -> bool:
    return goal.before_rollback is not None and event.undone == goal.before_rollback.undone != goal.undone


def leaves_no_trace(goal: Goal, event: events.RolledBack) -> bool:
    """Whether this undoes the rollbacks, and nothing else has happened since the first of them."""
    if (earlier := goal.before_rollback) is None or not _is_taken_back(goal, event):
        return False
    same = (goal.steps_begun, goal.spec, goal.consent) == (earlier.steps_begun, earlier.spec, earlier.consent)
    return same and isinstance(goal.status, Paused) and not goal.messages


def _as_it_was(goal: Goal, earlier: BeforeRollback) -> Goal:
    """Restores the state from before the rollback. The user's edits since then are still noticed later."""
    goal = replace(goal, assessment=earlier.assessment, questions=earlier.questions)
    status = earlier.status
    cause = status.cause if isinstance(status, Paused) else "user"
    return move(goal, _WAYS_BACK.get(status.kind, "pause"), why(status), cause=cause)
