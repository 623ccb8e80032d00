"""Handlers for a measured goal's steps outside the assessment: the start, undoing, and putting back."""

from goalward.goal import events
from goalward.goal.assessment import Conclusion
from goalward.goal.errors import GoalwardError
from goalward.goal.measure.climb import Climb, Mark, Setback
from goalward.goal.measure.figures import Figure
from goalward.goal.measure.target import parse_target
from goalward.goal.messages import Message
from goalward.goal.records import replace
from goalward.goal.rules.edits import add_note, add_warning, with_turn, without_warnings
from goalward.goal.rules.measures import broken, gain_of, in_brief, with_climb, with_point
from goalward.goal.rules.outcomes import going_on, recorded
from goalward.goal.state import Goal
from goalward.goal.text import listed, one_line
from goalward.goal.transitions import move

_SAID_CHARS = 300


def start_measured(goal: Goal, event: events.StartMeasured) -> Goal:
    goal, start = replace(goal, work=None), event.figure
    if event.command != goal.spec.measure:
        return goal
    name = f"The measure `{one_line(event.command, 80)}`"
    if refusal := _refusal(name, start, goal.spec.target or ""):
        return move(goal, "block", f"{refusal} Mend that and resume, or set the goal again.")
    mark = Mark(goal.turn_count, event.tree, event.step, start, in_brief(goal.baseline or ()))
    climb = Climb(event.command, start, None if start.in_copy else mark, unassessed=goal.climb.unassessed)
    goal = replace(goal, climb=climb)
    bound = parse_target(goal.spec.target or "").bound_for(start.number) if start.samples else None
    if bound and any(map(bound.is_met_by, start.samples)):
        met = f"{name} is {start.in_full}, which already meets the target, so it cannot prove the goal."
        return add_warning(goal, Message(met, topic="measure"))
    return without_warnings(goal, "measure")


def _refusal(name: str, start: Figure, target: str) -> str:
    """Why the goal cannot start with this measure, or an empty string.

    An absolute target needs no start value, so work under way goes on even if the old source cannot be
    measured.
    """
    wanted = parse_target(target)
    if start.problem:
        said = f" It said: {one_line(start.output[-_SAID_CHARS:], _SAID_CHARS)}" * bool(start.output.strip())
        where = " in a copy of the old source" * start.in_copy
        fact = f"{name} {start.problem}{where}.{said}".removesuffix(".") + "."
        return fact if wanted.relative or not start.in_copy else ""
    try:
        wanted.bound_for(start.number)
    except GoalwardError as error:
        return str(error)
    return ""


def taken_back(goal: Goal, event: events.TakenBack) -> Goal:
    goal, best, setback = _as_restored(goal, event), goal.climb.best, goal.climb.setback
    if goal.climb.aside is not None and best:
        fact = (
            f"The workspace is back at the best tree, {best}. Later changes to "
            f"{listed(event.paths)} may be worse, so they are set aside until the goal goes on."
        )
        return add_warning(goal, Message(fact, topic="set_aside")) if event.paths else goal
    if not (best and setback):
        return goal
    if not event.paths:  # none of it was the agent's work, so the tree stands and is measured afresh
        return with_climb(goal, best=None, setback=None, loose=False)
    setback = replace(setback, paths=event.paths, others_changed=event.tree != best.tree, next="compare")
    goal = add_note(goal, _note(goal, setback))
    goal = with_climb(
        goal, best=replace(best, tree=event.tree, step=event.step), setback=setback, loose=False
    )
    may_be_noise = setback.figure and setback.figure.samples and (best.figure.varies or setback.figure.varies)
    return goal if setback.others_changed or may_be_noise else _undone(goal, setback, best)


def marked(goal: Goal, event: events.Marked) -> Goal:
    """Records a tree's figure.

    After an undo, the turn is put back if the tree does no better without it, as when the user has edited it
    or the machine has slowed down.
    """
    goal, best, setback = replace(goal, work=None), goal.climb.best, goal.climb.setback
    checks = best.checks if best and event.checks is None else in_brief(event.checks or ())
    mark = Mark(goal.turn_count, event.tree, event.step, event.figure, checks)
    if not (best and setback and goal.last_turn):
        return with_climb(goal, best=mark, loose=False)
    mark = replace(mark, turn=best.turn, sent_back=best.sent_back)
    goal = with_climb(goal, best=mark)
    is_worse = setback.figure is not None and gain_of(goal, setback.figure, mark.figure) < 0
    if is_worse or broken(goal.last_turn.checks if goal.last_turn else (), checks):
        return _undone(goal, setback, mark)
    return with_climb(goal, setback=replace(setback, next="put_back"))


def put_back(goal: Goal, event: events.BroughtForward) -> Goal:
    goal, setback = _as_restored(goal, event), goal.climb.setback
    if setback is None:
        return with_climb(without_warnings(goal, "set_aside"), aside=None, loose=True)
    goal = replace(goal, notes=tuple(note for note in goal.notes if note != _note(goal, setback)))
    # The turn is assessed again, and this time does not count as a setback.
    return with_climb(goal, setback=None, loose=False)


def _as_restored(goal: Goal, event: events.TakenBack | events.BroughtForward) -> Goal:
    goal = replace(goal, work=None, undone=event.undone, changed=event.changed or goal.changed)
    if not event.left:
        return goal
    how = "undone" if isinstance(event, events.TakenBack) else "put back"
    return add_warning(goal, f"These changes were not {how}: {listed(event.left)}.")


def _undone(goal: Goal, setback: Setback, best: Mark) -> Goal:
    number = goal.turn_count
    reason = f"{setback.reason} Turn {number} is undone, back to the best tree, {best}."
    goal = with_point(with_turn(goal, proof=None, taken_back=True), setback.figure, undone=True)
    questions = (
        asked for asked in goal.questions if asked.kind != "finding" or asked.path not in setback.paths
    )
    goal = recorded(replace(goal, questions=tuple(questions)), Conclusion("continue", reason))
    goal = replace(goal, scores=tuple(score for score in goal.scores if score.turn != number))
    return going_on(with_climb(goal, setback=None), reason)


def _note(goal: Goal, setback: Setback) -> str:
    return (
        f"Goalward took back what turn {goal.turn_count} did to {listed(setback.paths, 20)}. "
        "Read those files again before you edit."
    )
