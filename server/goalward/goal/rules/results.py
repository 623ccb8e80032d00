"""Handlers for the results of the steps around an assessment: the baseline, the diff, and any failure."""

from goalward.goal import events
from goalward.goal.evidence import CheckResult, TakenWork
from goalward.goal.messages import Message
from goalward.goal.quantities import format_duration
from goalward.goal.records import replace
from goalward.goal.rules.edits import (
    add_note,
    add_question,
    add_warning,
    reassessed,
    set_pending,
    with_turn,
    without_assessment,
    without_preparation,
    without_questions,
    without_warnings,
)
from goalward.goal.rules.rollbacks import violation_text
from goalward.goal.rules.turns import remembered
from goalward.goal.state import Goal, Review
from goalward.goal.text import listed, one_line
from goalward.goal.transitions import can_move, move

FAILS_FOR_ALL = "fails now. No task may add a failure to it, and it must pass when the last is done."


def prepared(goal: Goal, event: events.Prepared) -> Goal:
    longest = goal.policy.slow_check
    slow = tuple(
        each.command for each in event.baseline if each.outcome == "skipped" or each.seconds > longest
    )
    failed_tree = event.tree if any(check.failed for check in event.baseline) else None
    goal = replace(goal, baseline=event.baseline, slow_checks=slow, failed_tree=failed_tree)
    goal = set_pending(_ended(goal, event.step_id), preparing=None)
    for check in event.baseline:
        if warning := _baseline_warning(goal, check):
            goal = add_warning(goal, Message(warning, topic="baseline", check=check.command))
    return goal


def _baseline_warning(goal: Goal, check: CheckResult) -> str:
    name, limit = f"The check `{one_line(check.command, 80)}`", format_duration(goal.policy.slow_check)
    # A plan's check is meant to stay green from task to task, so passing at the start is no cause to warn.
    is_guard = bool(goal.part.name) and goal.policy.judged
    return {
        "passed": "" if is_guard else f"{name} already passes, so alone it cannot prove the goal.",
        "failed": f"{name} {FAILS_FOR_ALL}" if check.command in goal.part.shared else "",
        "not_started": f"{name} cannot start: {one_line(check.output)}",
        "skipped": f"{name} takes over {limit}, so it runs only when the work looks finished.",
    }.get(check.outcome, "")


def diffed(goal: Goal, event: events.Diffed) -> Goal:
    if goal.awaits(event.step_id):
        goal = set_pending(replace(goal, work=None), diff=None, put_off=False)
    changes, turn = event.changes, goal.last_turn
    if turn and turn.number == event.turn:
        nothing_new = not changes.files or changes.after in goal.seen
        goal = with_turn(
            goal, files=event.turn_files, idle=turn.low_activity and nothing_new, state=changes.after
        )
    goal = replace(
        goal, seen=remembered(goal, changes.before, changes.after), changed=event.changed or goal.changed
    )
    if event.elsewhere:
        fact = (
            f"During turn {event.turn}, files changed outside the goal's folder: {listed(event.elsewhere)}."
        )
        goal = add_warning(goal, f"{fact} They are in no diff, and no rollback undoes them.")
        goal = add_note(goal, f"{fact} Work only in {goal.folder}.")
    if event.taken and not goal.finished:
        text = taken_text(event.taken)
        paths = (*event.taken.discarded, *event.taken.committed)
        goal = _stopped_for(add_question(without_questions(goal, "taken"), "taken", text, paths), text)
    if event.audited != goal.spec.enforced:
        return goal  # the boundaries have changed again, so another audit is owed
    return held_to_boundaries(set_pending(goal, audit=False), event.violations)


def held_to_boundaries(goal: Goal, violations: tuple[str, ...]) -> Goal:
    """`violations` is the full list since the start, so it replaces that of an open question."""
    paths = tuple(path for path in violations if path not in goal.consent.paths)
    if goal.finished or any(asked.kind == "violation" and asked.subject == paths for asked in goal.questions):
        return goal
    goal = without_questions(goal, "violation")
    if not paths:
        return goal
    text = violation_text(paths)
    return _stopped_for(add_question(goal, "violation", text, paths, paths[0]), text)


def taken_text(taken: TakenWork) -> str:
    acts = {"threw away or stashed": taken.discarded, "committed": taken.committed}
    facts = (f"{act} your uncommitted work in {listed(paths)}" for act, paths in acts.items() if paths)
    return f"The agent's commands {', and '.join(facts)}."


def _stopped_for(goal: Goal, reason: str) -> Goal:
    if isinstance(goal.status, Review):
        goal = reassessed(without_questions(goal, "result"))
    if not can_move(goal, "overstep"):  # it has stopped already, and the question keeps it from resuming
        return goal
    return move(goal, "overstep", reason, cause="boundary")


def step_failed(goal: Goal, event: events.StepFailed) -> Goal:
    """Pauses the goal. A diff or an audit that failed is tried again when the goal is resumed."""
    goal = _ended(goal, event.step_id)
    if event.step_id == goal.pending.preparing:
        goal = without_preparation(goal)
    goal = set_pending(without_assessment(goal), put_off=bool(goal.pending.diff or goal.pending.audit))
    if can_move(goal, "halt"):
        return move(goal, "halt", event.error, cause="interrupted")
    return add_warning(goal, event.error)


def spent(goal: Goal, event: events.Spent) -> Goal:
    goal = replace(goal, usage=goal.usage + event.usage)
    return with_turn(goal, usage=goal.last_turn.usage + event.usage) if goal.last_turn else goal


def policy_changed(goal: Goal, event: events.PolicyChanged) -> Goal:
    """A judge that could not be had is tried again."""
    return without_warnings(replace(goal, policy=event.policy), "no_judge")


def warned(goal: Goal, event: events.Warned) -> Goal:
    if event.holds:
        return add_warning(goal, event.warning)
    topic = Message.of(event.warning).topic
    return without_warnings(goal, topic) if topic else goal


def _ended(goal: Goal, step_id: int) -> Goal:
    return replace(goal, work=None) if goal.work and goal.work.step_id == step_id else goal
