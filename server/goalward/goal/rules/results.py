"""The steps of an assessment coming back, and where they leave the goal."""

from dataclasses import replace

from goalward.goal import events
from goalward.goal.assessment import Conclusion, conclude, describe_failure, only_slow_checks_remain
from goalward.goal.evidence import CheckResult, Finding, ProcessId
from goalward.goal.quantities import format_duration
from goalward.goal.rules.controls import violation_text
from goalward.goal.rules.edits import (
    add_question,
    add_warning,
    reassessed,
    set_pending,
    with_streaks,
    with_turn,
    without_assessment,
    without_questions,
)
from goalward.goal.rules.limits import spent_limit
from goalward.goal.rules.turns import remembered
from goalward.goal.rules.waits import judges_wait
from goalward.goal.state import Active, Blocked, Cleared, Done, Goal, Paused, Review, Turn, Waiting
from goalward.goal.text import counted, one_line

MAX_JUDGE_FAILURES = 3
MAX_DENIED_TURNS = 2
MAX_EARLIER = 5
MAX_OPEN_FINDINGS = 200


def prepared(goal: Goal, event: events.Prepared) -> Goal:
    slow = tuple(check.command for check in event.baseline if check.outcome == "skipped")
    goal = replace(goal, work=None, baseline=event.baseline, slow_checks=slow)
    for check in event.baseline:
        name = f"The check `{one_line(check.command, 80)}`"
        if check.outcome == "passed":
            goal = add_warning(goal, f"{name} already passes, so alone it cannot prove the goal.")
        elif check.outcome == "not_started":
            goal = add_warning(goal, f"{name} cannot start: {one_line(check.output)}")
        elif check.outcome == "skipped":
            limit = format_duration(goal.policy.slow_check)
            goal = add_warning(
                goal, f"{name} takes over {limit}, so it runs only when the work looks finished."
            )
    return goal


def diffed(goal: Goal, event: events.Diffed) -> Goal:
    if goal.work and goal.work.step_id == event.step_id:
        goal = set_pending(replace(goal, work=None), diff=None)
    if event.audited == goal.spec.paths:
        goal = set_pending(goal, audit=False)
    changes, turn = event.changes, goal.last_turn
    if turn and turn.number == event.turn:
        nothing_new = not changes.files or changes.after in goal.seen
        goal = with_turn(
            goal, files=event.turn_files, idle=turn.low_activity and nothing_new, state=changes.after
        )
    goal = replace(goal, seen=remembered(goal, changes.before, changes.after))
    if not event.violations or isinstance(goal.status, Cleared):
        return goal
    earlier = [path for asked in goal.questions if asked.kind == "violation" for path in asked.subject]
    paths = tuple(dict.fromkeys([*earlier, *event.violations]))
    goal = add_question(
        without_questions(goal, "violation"), "violation", violation_text(paths), paths, paths[0]
    )
    if isinstance(goal.status, Review):
        goal = reassessed(without_questions(goal, "result"))
    if isinstance(goal.status, Active | Waiting | Review):
        return replace(goal, status=Paused("boundary", violation_text(paths)))
    return goal


def checked(goal: Goal, event: events.Checked) -> Goal:
    findings = tuple(found for found in event.findings if found.key not in goal.consent.findings)
    ran = {check.command: check.seconds for check in event.checks if check.outcome != "skipped"}
    slow = [command for command in goal.slow_checks if command not in ran]
    slow += [command for command, seconds in ran.items() if seconds > goal.policy.slow_check]
    goal = _ask_about(replace(goal, work=None, slow_checks=tuple(slow)), findings[:MAX_OPEN_FINDINGS])
    goal = with_turn(goal, checks=event.checks, findings=findings[:MAX_OPEN_FINDINGS])
    if goal.pending.slow_checks:
        return _assessed(goal)
    goal = with_turn(goal, verdict=None)
    return set_pending(goal, verdict=True) if goal.policy.judged else _assessed(goal)


def judged(goal: Goal, event: events.Judged) -> Goal:
    goal = with_streaks(with_turn(replace(goal, work=None), verdict=event.verdict), judge_failures=0)
    if event.edited:
        # Like slow checks, they now run after the verdict, and once: a log may never stop changing.
        goal = with_turn(goal, checks=tuple(CheckResult(command, "skipped") for command in goal.spec.checks))
    return _assessed(goal, event.processes)


def judge_failed(goal: Goal, event: events.JudgeFailed) -> Goal:
    turn, failures = _turn(goal), goal.streaks.judge_failures + 1
    failure = next((f" The {describe_failure(check)}." for check in turn.checks if check.failed), "")
    reason = f"The judge failed: {one_line(event.error, 1000)}"
    goal = with_streaks(replace(goal, work=None), judge_failures=failures)
    goal = _recorded(goal, Conclusion("continue", reason + failure))
    nothing_to_say = {check.outcome for check in turn.checks} == {"passed"}
    if not goal.messages and (event.permanent or nothing_to_say or failures >= MAX_JUDGE_FAILURES):
        return replace(goal, status=Paused("judge", ("The checks pass. " if nothing_to_say else "") + reason))
    return _yielding_to_user(replace(goal, status=Active(reason)), turn)


def step_failed(goal: Goal, event: events.StepFailed) -> Goal:
    goal = without_assessment(set_pending(replace(goal, work=None), diff=None, audit=False))
    if isinstance(goal.status, Active | Waiting):
        return replace(goal, status=Paused("interrupted", event.error))
    return add_warning(goal, event.error)


def spent(goal: Goal, event: events.Spent) -> Goal:
    goal = replace(goal, usage=goal.usage + event.usage)
    return with_turn(goal, usage=goal.last_turn.usage + event.usage) if goal.last_turn else goal


def warned(goal: Goal, event: events.Warned) -> Goal:
    if event.holds:
        return add_warning(goal, event.text)
    return replace(goal, warnings=tuple(text for text in goal.warnings if text != event.text))


def finish(goal: Goal, outcome: str, reason: str) -> Goal:
    """The goal would be done: either it is, or the user has the last word."""
    if outcome == "done":
        return replace(with_turn(goal, outcome="done", reason=reason), status=Done(reason), questions=())
    if outcome == "unproven":
        goal = add_question(goal, "result", f"{reason} Is the goal met?")
    return replace(with_turn(goal, outcome="review", reason=reason), status=Review(reason))


def _assessed(goal: Goal, processes: tuple[ProcessId, ...] = ()) -> Goal:
    turn = _turn(goal)
    if only_slow_checks_remain(turn) and not goal.pending.slow_checks and not goal.messages:
        return set_pending(goal, slow_checks=True)
    conclusion = conclude(goal, turn)
    outcome, reason = conclusion.outcome, conclusion.reason
    wait = judges_wait(goal, turn.verdict, processes) if turn.verdict and outcome == "wait" else None
    if goal.messages:
        return replace(_recorded(goal, Conclusion("continue", reason)), status=Active(reason))
    if outcome in ("done", "review", "unproven"):
        return finish(_recorded(goal, conclusion), outcome, reason)
    if outcome == "blocked":
        return replace(_recorded(goal, conclusion), status=Blocked(reason))
    if wait and not spent_limit(goal):
        goal = set_pending(_recorded(goal, conclusion), diff=turn.number + 1 if wait.on_agent else None)
        return _yielding_to_user(replace(goal, status=Waiting(wait, reason)), turn)
    return _going_on(_recorded(goal, Conclusion("continue", reason)), turn, reason)


def _going_on(goal: Goal, turn: Turn, reason: str) -> Goal:
    streaks = goal.streaks
    if turn.origin != "user":
        goal = with_streaks(goal, idle=streaks.idle + 1 if turn.idle else 0)
    goal = with_streaks(goal, denied=streaks.denied + 1 if turn.denied else 0)
    if goal.streaks.denied >= MAX_DENIED_TURNS:
        remedy = "Resume with --allow COMMAND or --approve all, or where you can be asked."
        return replace(goal, status=Blocked(f"{turn.denied} {remedy}"))
    if turn.idle and goal.streaks.idle >= goal.policy.stall_turns:
        idle = counted(goal.streaks.idle, "turn")
        return replace(goal, status=Paused("stalled", f"No progress in {idle}. {reason}"))
    return _yielding_to_user(replace(goal, status=Active(reason)), turn)


def _yielding_to_user(goal: Goal, turn: Turn) -> Goal:
    if turn.origin == "user" and goal.policy.on_user_message == "pause" and not goal.messages:
        return replace(goal, status=Paused("user", f"Paused after your message. {goal.status.reason}"))
    return goal


def _recorded(goal: Goal, conclusion: Conclusion) -> Goal:
    brief = f"turn {goal.turn_count}: {conclusion.outcome}: {one_line(conclusion.reason, 300)}"
    goal = with_turn(without_assessment(goal), outcome=conclusion.outcome, reason=conclusion.reason)
    return replace(goal, earlier=(*goal.earlier, brief)[-MAX_EARLIER:])


def _ask_about(goal: Goal, findings: tuple[Finding, ...]) -> Goal:
    """One question for each finding. It keeps its id while the finding stands."""
    open_ids = {asked.subject[0]: asked.id for asked in goal.questions if asked.kind == "finding"}
    goal = without_questions(goal, "finding")
    for found in findings:
        place = f"{found.path}:{found.line}: " if found.line else f"{found.path}: " if found.path else ""
        goal = add_question(
            goal,
            "finding",
            place + found.message,
            (found.key,),
            found.path,
            found.line,
            open_ids.get(found.key),
        )
    return goal


def _turn(goal: Goal) -> Turn:
    assert goal.last_turn is not None, "only a finished turn is assessed"
    return goal.last_turn
