"""Changes to what a goal asks for."""

from msgspec.structs import asdict

from goalward.goal import events
from goalward.goal.messages import Message
from goalward.goal.records import replace
from goalward.goal.rules.controls import reopened, require_goal
from goalward.goal.rules.edits import (
    add_question,
    add_warning,
    assessing,
    reassessed,
    set_pending,
    without_preparation,
    without_questions,
    without_warnings,
)
from goalward.goal.spec import Contract, GoalSpec, Limits
from goalward.goal.state import STAGES, Done, Goal, Review
from goalward.goal.transitions import move

NOT_ENFORCED = Message(
    "The boundaries are not a list of paths, so they are not enforced: only the judge weighs them.",
    topic="not_enforced",
)


def specified(goal: Goal, event: events.Specified) -> Goal:
    require_goal(goal)
    old, new = goal.spec, event.spec
    goal = replace(goal, source_spec=event.as_written or goal.source_spec)
    goal = _offering(with_spec(goal, new), event.checks, event.paths)
    if not isinstance(goal.status, Done | Review) or _same_criteria(old, new):
        return goal
    only_fewer_subgoals = set(new.subgoals) <= set(old.subgoals) and _same_criteria(
        replace(old, subgoals=new.subgoals), new
    )
    if only_fewer_subgoals:
        return goal
    if set(new.subgoals) - set(old.subgoals) or new.objective != old.objective:
        return reopened(goal)
    return checked_again(goal)


def with_spec(goal: Goal, spec: GoalSpec) -> Goal:
    """Changes the spec. An assessment starts again, so that no verdict on the old criteria ends the goal."""
    # An assessment can stand half done while a rate limit passes or the agent is asked for its claim.
    is_half_done = goal.assessment is not None and goal.assessment.stages not in ((), STAGES)
    if not _same_criteria(goal.spec, spec) and (assessing(goal) or is_half_done):
        goal = reassessed(goal)
    if (
        (spec.checks, spec.setup) != (goal.spec.checks, goal.spec.setup)
        and not goal.last_turn
        and not goal.in_turn
    ):
        goal = replace(without_preparation(goal) if goal.pending.preparing else goal, baseline=None)
    if spec.enforced != goal.spec.enforced and (goal.last_turn or goal.in_turn):
        goal = set_pending(goal, audit=True)
    if spec.paths:
        goal = without_questions(goal, "paths")
    questions = (
        asked for asked in goal.questions if asked.kind != "check" or asked.subject[0] not in spec.checks
    )
    goal = without_warnings(replace(goal, spec=spec, questions=tuple(questions)), "not_enforced")
    if spec.checks:
        goal = without_warnings(goal, "no_check")
    return add_warning(goal, NOT_ENFORCED) if spec.contract.boundaries and not spec.paths else goal


def checked_again(goal: Goal) -> Goal:
    """Assess the work as it stands, without spending a turn first."""
    return move(reassessed(without_questions(goal, "result")), "reassess")


def drafted(goal: Goal, event: events.Drafted) -> Goal:
    goal = set_pending(replace(goal, work=None), draft=False)
    draft, own = event.draft, goal.spec
    if draft is None:
        return add_warning(
            goal, f"No contract was drafted, so the goal is set as you wrote it. {event.error}"
        )
    fields = {name: text or getattr(draft.contract, name) for name, text in asdict(own.contract).items()}
    spec = replace(own, contract=Contract(**fields), subgoals=own.subgoals or draft.subgoals)
    return _offering(with_spec(goal, spec), draft.checks, () if own.contract.boundaries else draft.paths)


def _same_criteria(old: GoalSpec, new: GoalSpec) -> bool:
    return replace(old, limits=Limits()) == replace(new, limits=Limits())


def _offering(goal: Goal, checks: tuple[str, ...], paths: tuple[str, ...]) -> Goal:
    for command in checks:
        if command not in (*goal.offered, *goal.spec.checks):
            goal = add_question(goal, "check", f"Run `{command}` as a check after each turn?", (command,))
            goal = replace(goal, offered=(*goal.offered, command))
    listing = ", ".join(paths)
    if paths and not goal.spec.paths and listing not in goal.offered:
        goal = add_question(
            without_questions(goal, "paths"), "paths", f"Enforce these boundaries: {listing}?", paths
        )
        goal = replace(goal, offered=(*goal.offered, listing))
    return goal
