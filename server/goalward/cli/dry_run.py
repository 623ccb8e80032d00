"""`run --dry-run`: how a goal is read. It needs no agent and stores nothing."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import asdict

from goalward.cli.output import Output
from goalward.commands.lineup import NO_AGENT
from goalward.commands.planning import Planned
from goalward.commands.request import Request
from goalward.commands.starting import plan_start
from goalward.config.home import Home
from goalward.config.load import load_settings
from goalward.goal.quantities import format_duration
from goalward.goal.records import replace
from goalward.goal.state import Goal, Paused, Policy
from goalward.goal.text import listed, one_line
from goalward.plans.file.model import Item
from goalward.plans.rules import apply
from goalward.plans.run import plan_of
from goalward.views.status import status_object


def dry_run(home: Home, request: Request, output: Output) -> None:
    settings = load_settings(home, {})
    policy = Policy(max_turns=settings.goals.max_turns, prove=settings.goals.prove)
    reviewer = request.options.reviewer or settings.agent.reviewer or NO_AGENT
    start = plan_start(request, home.state, policy.max_turns, can_ask=True)
    specified, warnings = start.specified, start.warnings
    unset = Goal(
        "", str(request.folder), specified.spec, 0.0, "", policy, status=Paused("user", ""), warnings=warnings
    )
    unset = replace(unset, reviewer=None if reviewer.strip().lower() == NO_AGENT else reviewer)
    goal, _ = apply(start.begun(unset), specified, 0.0)
    nothing_set = status_object(None, request.folder)
    unchanged = {
        key: nothing_set[key] for key in ("id", "status", "cause", "reason", "agent", "line", "next")
    }
    tasks = list(_tasks(start.planned, set(specified.spec.checks))) if start.planned else []
    for record in tasks:
        output.record({"type": "task", **record})
    left_out = start.planned.followed.plan.left_out if start.planned else ()
    for part in left_out:
        output.record({"type": "not_a_task", "line": part.line + 1, "title": part.title, "holds": part.holds})
    output.record(status_object(goal, request.folder) | unchanged)
    rows = [*_rows(goal), *(_task_rows(tasks, start.planned.followed.plan.items) if start.planned else ())]
    for label, text in (*rows, *(("not a task", str(part)) for part in left_out)):
        output.line(f"{label:<13}" + text.replace("\n", "\n" + " " * 13))


def _rows(goal: Goal) -> list[tuple[str, str]]:
    spec, limits, plan = goal.spec, goal.spec.limits, plan_of(goal)
    rows = [
        ("plan" if plan else "objective", spec.objective),
        *((name.replace("_", " "), text) for name, text in asdict(spec.contract).items()),
    ]
    rows += [("enforced", ", ".join(spec.enforced))]
    rows += [("setup", command) for command in spec.setup]
    rows += [("check", command + "  (for all tasks)" * bool(plan)) for command in spec.checks]
    rows += [("measure", spec.measure or ""), ("target", spec.target or "")]
    rows += [("prove", "yes" if goal.must_prove else ""), ("may change", ", ".join(spec.tests_may_change))]
    rows += [(f"subgoal {number}", text) for number, text in enumerate(spec.subgoals, 1)]
    rows += [
        ("max turns", f"{goal.max_turns}{' for each task' * bool(plan)}"),
        ("tokens", f"{limits.tokens:,}" if limits.tokens else ""),
        ("max time", format_duration(limits.max_time) if limits.max_time else ""),
        ("max cost", f"${limits.max_cost:.2f}" if limits.max_cost else ""),
        ("fresh every", str(limits.fresh_every or "")),
        ("jobs", str(plan.at_once) if plan and plan.in_worktrees else ""),
        ("commit", "yes" if goal.commit else ""),
        ("model", goal.model or ""),
        ("reviewer", goal.reviewer or ""),
    ]
    rows += [("would ask", question.text) for question in goal.questions]
    rows += [("warning", str(warning)) for warning in goal.warnings]
    return [(label, text) for label, text in rows if text]


def _tasks(planned: Planned, shared_checks: set[str]) -> Iterator[dict[str, Any]]:
    briefs, tasks = {brief.key: brief for brief in planned.briefs}, planned.followed.tasks()
    for state in planned.run.tasks:
        brief = briefs.get(state.key)
        yield {
            "id": state.id,
            "title": state.title,
            "status": state.status,
            "needs": list(tasks[state.key].needs),
            "criteria": list(tasks[state.key].criteria),
            "checks": [check for check in brief.checks if check not in shared_checks] if brief else [],
            "limits": {name: value for name, value in asdict(brief.limits).items() if value} if brief else {},
            "measure": brief.measure if brief else None,
            "target": brief.target if brief else None,
            "model": brief.model if brief else None,
        }


def _task_rows(tasks: list[dict[str, Any]], items: Sequence[Item]) -> Iterator[tuple[str, str]]:
    """Their headings show where a list was taken for work that is none, such as things not to do."""
    headings, last = {item.task.id: item.heading for item in items}, ""
    are_several = len(set(headings.values())) > 1
    for task in tasks:
        if are_several and (heading := headings.get(task["id"])) and heading != last:
            yield "under", one_line(last := heading)
        yield f"task {task['id']} ", _described(task)


def _described(task: dict[str, Any]) -> str:
    if task["status"] != "pending":
        return f"{task['title']} ({task['status']})"
    lines = [f"after: {listed(task['needs'], 12)}"] if task["needs"] else []
    lines += [f"check: {command}" for command in task["checks"]]
    lines += [f"{name.replace('_', ' ')}: {value:,g}" for name, value in task["limits"].items()]
    lines += [f"{name}: {task[name]}" for name in ("measure", "target", "model") if task[name]]
    lines += [f"- {one_line(text)}" for text in task["criteria"]]
    return "\n  ".join([task["title"], *lines])
