"""A goal's state as the status object and as single lines. The lines are not yet escaped."""

import time
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from goalward.goal import progress
from goalward.goal.evidence import CheckResult
from goalward.goal.messages import Message, Remedy
from goalward.goal.progress import failure_count, failures_text
from goalward.goal.proof import Proof
from goalward.goal.quantities import format_count
from goalward.goal.spec import GoalSpec
from goalward.goal.state import (
    OVERSTEPS,
    Active,
    Cleared,
    Done,
    Goal,
    Paused,
    Question,
    Turn,
    Waiting,
    why,
)
from goalward.goal.text import counted, one_line
from goalward.plans.run import plan_of
from goalward.views.agents import agent_objects, stand_in
from goalward.views.findings import finding_object
from goalward.views.headline import doing, final_proof, headline, level_words, mark, meaning, result
from goalward.views.measure import measure_object, measure_trend, measurement_object
from goalward.views.objections import objection_objects
from goalward.views.standing import is_undone, undoing
from goalward.views.tasks import position, task_objects
from goalward.views.trend import failure_trend, trend_text

NO_GOAL = "No goal is set."
LINE_TREND_TURNS = 4

# The commands that suit each status, best first.
NEXT_STEPS = {
    "none": ("set", "draft"),
    "active": ("pause", "stop", "show"),
    "waiting": ("unwait", "pause", "show"),
    "paused": ("resume", "show", "clear"),
    "blocked": ("say", "resume", "show", "clear"),
    "review": ("answer", "diff", "show"),
    "done": ("show", "diff", "set"),
    "cleared": ("set", "history"),
}
MARKS = {
    "active": "↻",
    "waiting": "◷",
    "paused": "‖",
    "blocked": "✗",
    "review": "?",
    "done": "✓",
    "cleared": "–",
}
OUTCOME_STATUS = {"continue": "active", "wait": "waiting", "unassessed": "cleared"}


def status_object(goal: Goal | None, folder: Path) -> dict[str, Any]:
    if goal is None:
        return _no_goal(folder)
    status, limits, tokens, turn = goal.status, goal.spec.limits, goal.usage.generated, goal.standing_turn
    return {
        "id": goal.id,
        "objective": goal.title,
        "status": status.kind,
        "headline": headline(goal),
        "result": result(goal),
        "meaning": meaning(goal),
        "cause": status.cause if isinstance(status, Paused) else None,
        "reason": str(reason(goal)),
        "remedies": [_remedy_object(remedy) for remedy in reason(goal).remedies],
        "moved_on": isinstance(status, Done) and status.moved_on,
        "proof": proof.level if (proof := _latest_proof(goal)) else None,
        "proof_facts": list(proof.facts) if proof else [],
        "contract": to_builtins(goal.spec.contract),
        "checks": list(goal.spec.checks),
        "subgoals": list(goal.spec.subgoals),
        "paths": list(goal.spec.enforced),
        "prove": goal.must_prove,
        "tests_may_change": list(goal.spec.tests_may_change),
        "measure": measure_object(goal),
        "tasks": task_objects(goal),
        "commits": [commit.id for commit in goal.commits],
        "questions": [_question_object(question) for question in goal.questions],
        "denied": [{"request": each.request, "flags": each.flags} for each in goal.denials],
        "turns_used": goal.turns_used,
        "max_turns": goal.max_turns,
        "tokens_used": tokens,
        "token_budget": limits.tokens,
        "remaining_tokens": max(0, limits.tokens - tokens) if limits.tokens else None,
        "time_used_seconds": round(goal.time_used_at(time.time())),
        "max_time_seconds": limits.max_time,
        "cost": goal.usage.cost,
        "max_cost": limits.max_cost,
        "tokens_estimated": goal.usage.estimated,
        "input_tokens": goal.usage.input,
        "folder": goal.folder,
        "agent": goal.agent,
        "model": goal.working_model,
        "agents": agent_objects(goal),
        "reviewer": goal.reviewer,
        "objections": objection_objects(goal.reviews, goal.consent.overruling),
        "fresh_every": limits.fresh_every,
        "failures": failure_count(_standing_checks(goal)),
        "failure_trend": failure_trend(goal),
        "best_turn": best.turn if (best := progress.best(goal.scores)) else None,
        "phase": goal.work.phase if goal.work else None,
        "turn": goal.turns_used + _is_in_a_turn(goal),
        "turn_number": goal.turn_count + _is_in_a_turn(goal),
        "turn_limit": goal.turn_limit,
        "turn_text": turn_text(goal, brief=True),
        "waiting_until": status.wait.until if isinstance(status, Waiting) else None,
        "last_verdict": (turn.reason or None) if turn else None,
        "warnings": list(map(str, goal.warnings)),
        "line": status_line(goal),
        "next": next_steps(goal),
    }


def turn_object(goal: Goal, turn: Turn) -> dict[str, Any]:
    undone = undoing(goal, turn)
    return {
        "number": turn.number,
        "origin": turn.origin,
        "outcome": turn.outcome,
        "reason": turn.reason,
        "files": [to_builtins(file) for file in turn.files],
        "checks": [
            {name: getattr(check, name) for name in ("command", "outcome", "exit_code", "output")}
            | {
                "failing_tests": check.tally and check.tally.tests,
                "errors": check.tally and check.tally.errors,
            }
            for check in turn.checks
        ],
        "findings": [
            finding_object(found) | {"accepted": found.key in goal.consent.findings}
            for found in turn.findings
        ],
        "proof": turn.proof.level if turn.proof else None,
        "failures": failure_count(turn.checks),
        "measurement": measurement_object(turn.measurement),
        "tokens": turn.usage.generated,
        "undone": is_undone(goal, turn),
        "undone_files": list(undone.paths or (file.path for file in turn.files)) if undone else [],
    }


def status_line(goal: Goal | None) -> str:
    return str(status_message(goal))


def status_message(goal: Goal | None) -> Message:
    if goal is None:
        return Message(NO_GOAL)
    status, because = goal.status, reason(goal)
    state = status.kind + (f" ({status.cause})" if isinstance(status, Paused) else "")
    proof = final_proof(goal)
    parts = [
        f"{mark(goal)} {state}",
        one_line(goal.title, 60),
        progress_text(goal, brief=True),
    ]
    parts += [
        _failures(goal),
        measure_trend(goal, LINE_TREND_TURNS),
        tokens_text(goal),
        stand_in(goal),
        "out of date" if result(goal) == "out of date" else level_words(proof.level) if proof else "",
        one_line(because.text, 500),
    ]
    return Message(" · ".join(part for part in parts if part), because.remedies)


def _latest_proof(goal: Goal) -> Proof | None:
    if (plan := plan_of(goal)) and not plan.in_folder:
        return final_proof(goal)
    return goal.standing_turn.proof if goal.standing_turn else None


def progress_text(goal: Goal, *, brief: bool = False) -> str:
    plan = plan_of(goal)
    parts = (position(plan) if plan else "", turn_text(goal, brief=brief), _doing(goal, brief))
    return ", ".join(filter(None, parts))


def turn_text(goal: Goal, *, brief: bool = False) -> str:
    """Turns are numbered over the goal's whole life, but the limit counts from the last resume or task.

    So the two make a fraction only while they count from the same place.
    """
    number = goal.turn_count + _is_in_a_turn(goal)
    if (plan := plan_of(goal)) and not plan.in_folder:
        return counted(goal.turn_count, "turn")
    if number == 0 and not isinstance(goal.status, Active):
        return "no turn finished"
    if goal.turn_limit == goal.max_turns:
        return f"turn {number or 1}{'/' if brief else ' of '}{goal.turn_limit}"
    return f"turn {number}" + (f" ({max(0, goal.turn_limit - number)} left)" if goal.running else "")


def turn_line(goal: Goal, turn: Turn) -> str:
    sign = MARKS[OUTCOME_STATUS.get(turn.outcome, turn.outcome)]
    limit = f"/{goal.turn_limit}" if goal.turn_limit == goal.max_turns else ""
    return f"{sign} {turn.number}{limit}{of_task(goal, turn)}: {one_line(turn.reason, 500)}"


def of_task(goal: Goal, turn: Turn) -> str:
    """Names the turn's task when tasks run at once, since nothing else shows it then."""
    if not ((plan := plan_of(goal)) and plan.in_worktrees):
        return ""
    ids = [job.id for job in plan.jobs if turn.number in job.turns]
    ids += [task.id for task in plan.tasks if turn.number in task.turns]
    return f" (task {ids[0]})" if ids else ""


def tokens_text(goal: Goal) -> str:
    usage, budget = goal.usage, goal.spec.limits.tokens
    used = ("~" if usage.estimated else "") + format_count(usage.generated)
    cost = f", ${usage.cost:.2f}" if usage.cost else ""
    return f"{used}{f'/{format_count(budget)}' if budget else ''} tokens{cost}"


def reason(goal: Goal) -> Message:
    """Why the goal is as it is. What a running turn needs from the user comes first."""
    if isinstance(goal.status, Done) and goal.status.moved_on:
        return Message(f"{meaning(goal)} {goal.status.reason}")
    if isinstance(goal.status, Active) and goal.work:
        asked = next((question.text for question in goal.questions if question.kind == "permission"), None)
        return Message(goal.work.needs_user or asked or goal.status.reason)
    return why(goal.status)


def next_steps(goal: Goal) -> list[str]:
    steps = NEXT_STEPS[goal.status.kind]
    if any(question.kind in OVERSTEPS for question in goal.questions):
        steps = ("diff", *(step for step in steps if step != "resume"))
    return list(dict.fromkeys((*(("answer",) if goal.questions else ()), *steps)))


def _standing_checks(goal: Goal) -> tuple[CheckResult, ...]:
    """The latest turn's results, unless files have been rolled back since."""
    if goal.last_turn and goal.last_turn.taken_back:
        return goal.climb.best.checks if goal.climb.best else ()
    return goal.last_turn.checks if goal.last_turn and goal.scores else ()


def _failures(goal: Goal) -> str:
    count, trend = failures_text(_standing_checks(goal)), trend_text(goal, LINE_TREND_TURNS)
    return f"{count or 'failures'} ({trend})" if trend else count


def _moment(when: float) -> str:
    """The time, with its day unless that is today."""
    today = time.localtime(when)[:3] == time.localtime()[:3]
    return time.strftime("%H:%M:%S" if today else "%a %d %b %H:%M", time.localtime(when))


def _doing(goal: Goal, brief: bool) -> str:
    if goal.work is None or (isinstance(goal.status, Waiting) and not goal.in_turn):
        waiting = isinstance(goal.status, Waiting) and goal.status.wait
        until = f"until {_moment(waiting.until)}" if waiting else ""
        latest = " at the latest" if waiting and (waiting.process or waiting.command) else ""
        return f"{'' if brief else 'waiting '}{until}{latest}" if waiting else ""
    return doing(goal)


def _is_in_a_turn(goal: Goal) -> bool:
    """Whether a turn is under way that `turn_count` does not include yet."""
    return goal.work is not None and goal.work.phase in ("starting", "working")


def _remedy_object(remedy: Remedy) -> dict[str, str]:
    return {"kind": remedy.kind, "argument": remedy.argument, "text": remedy.sentence()}


def _question_object(question: Question) -> dict[str, Any]:
    choices = question.choices
    described = {name: getattr(question, name) for name in ("id", "kind", "text", "path", "line", "weakens")}
    return {**described, "choices": list(choices), "labels": list(choices.values())}


def _no_goal(folder: Path) -> dict[str, Any]:
    """The same keys as for a goal, so that scripts need no special case."""
    blank = status_object(Goal("", str(folder), GoalSpec(""), 0.0, "", status=Cleared()), folder)
    unset = dict.fromkeys(("id", "objective", "reason", "agent", "max_turns", "turn_limit"))
    words = {"status": "none", "headline": "none", "turn_text": "", "line": NO_GOAL}
    return {**blank, **unset, **words, "next": list(NEXT_STEPS["none"])}
