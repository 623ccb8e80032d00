"""`run --dry-run`: how a goal is read. It needs no agent and stores nothing."""

from goalward.cli.output import Output
from goalward.commands.request import Request
from goalward.commands.starting import plan_start
from goalward.config.home import Home
from goalward.config.load import load_settings
from goalward.goal.quantities import format_duration
from goalward.goal.rules import apply
from goalward.goal.state import Goal, Paused, Policy
from goalward.views.status import status_object


def dry_run(home: Home, request: Request, output: Output) -> None:
    settings = load_settings(home, {}).goals
    policy = Policy(max_turns=settings.max_turns, prove=settings.prove)
    start = plan_start(request, home.state, policy.max_turns, can_ask=True)
    specified, warnings = start.specified, start.warnings
    unset = Goal(
        "", str(request.folder), specified.spec, 0.0, "", policy, status=Paused("user", ""), warnings=warnings
    )
    goal, _ = apply(start.asking_trust(unset), specified, 0.0)
    nothing_set = status_object(None, request.folder)
    unchanged = {
        key: nothing_set[key] for key in ("id", "status", "cause", "reason", "agent", "line", "next")
    }
    output.record(status_object(goal, request.folder) | unchanged)
    for label, text in _rows(goal):
        output.line(f"{label:<13}" + text.replace("\n", "\n" + " " * 13))


def _rows(goal: Goal) -> list[tuple[str, str]]:
    spec, limits = goal.spec, goal.spec.limits
    rows = [
        ("objective", spec.objective),
        *((name.replace("_", " "), text) for name, text in vars(spec.contract).items()),
    ]
    rows += [("enforced", ", ".join(spec.enforced))]
    rows += [("setup", command) for command in spec.setup]
    rows += [("check", command) for command in spec.checks]
    rows += [("prove", "yes" if goal.must_prove else ""), ("may change", ", ".join(spec.tests_may_change))]
    rows += [(f"subgoal {number}", text) for number, text in enumerate(spec.subgoals, 1)]
    rows += [
        ("max turns", str(goal.max_turns)),
        ("tokens", f"{limits.tokens:,}" if limits.tokens else ""),
        ("max time", format_duration(limits.max_time) if limits.max_time else ""),
        ("max cost", f"${limits.max_cost:.2f}" if limits.max_cost else ""),
        ("fresh every", str(limits.fresh_every or "")),
        ("model", goal.model or ""),
    ]
    rows += [("would ask", question.text) for question in goal.questions]
    rows += [("warning", text) for text in goal.warnings]
    return [(label, text) for label, text in rows if text]
