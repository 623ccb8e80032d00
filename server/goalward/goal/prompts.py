"""What Goalward says to the agent. No prompt starts with a slash: agents take that for a command."""

import re

from goalward.goal.assessment import describe_failure
from goalward.goal.closing import closing_rule
from goalward.goal.evidence import ALTERED_EXPECTATIONS
from goalward.goal.measure_briefing import measure_told
from goalward.goal.progress import setback
from goalward.goal.review_prompt import objections_told
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Goal
from goalward.goal.text import cut, fenced, one_line

MAX_FAILURE_CHARS = 16_000
MAX_FINDINGS = 20

CONTRACT_LABELS = {
    "outcome": "Outcome",
    "verification": "Verification",
    "constraints": "Constraints",
    "boundaries": "Boundaries",
    "stop_when": "Stop and say so when",
}

GROUND_RULES = (
    "When you end your turn, Goalward looks at the real changes and runs the checks, so say only what is "
    "true. Do not weaken tests or checks to make them pass. If you need a person, or the goal cannot be "
    "met, say exactly what is in the way. If a long job is running in the background, say so and end your "
    "turn: you will be woken. The tools goalward_update_goal and goalward_watch_process can help."
)
PROOF_RULE = (
    "This goal must be proven: unless a check failed at the start, write a test that fails on the old code "
    "and passes on yours. Goalward runs it on both."
)
SHARED_RULE = (
    "These checks failed before you began, and other tasks share them. They need not pass yet: mend the "
    "failures that belong to this goal, leave the rest, and add none."
)
COMMIT_RULE = "Do not commit or push: Goalward commits the work once it is proven."
# The notes that say that the user has sent the work back begin with these.
CHANGE_REJECTED = "The user rejected this change."
RESULT_REJECTED = "The user does not accept the work as finished."


def continuation(goal: Goal) -> str:
    """Restates the whole goal every time, so that compaction cannot lose it."""
    return _join(
        _opening(goal),
        restate(goal.spec),
        *measure_told(goal),
        *_setting(goal),
        *_handover(goal),
        *_missing(goal),
        *objections_told(goal),
        *_news(goal),
        _rules(goal),
    )


def user_message(goal: Goal) -> str:
    text = _join(*goal.messages)
    if text.lstrip().startswith("/"):
        text = f"A message from the user: {text}"
    return _join(text, continuation(goal)) if goal.pending.briefing else _join(text, *_news(goal))


def wrap_up(goal: Goal, limit: str) -> str:
    return _join(
        f"{limit} Start no new work. Wrap up with a short summary: what is finished, what is left, and what "
        "should be done next.",
        restate(goal.spec),
        *_handover(goal),
    )


def restate(spec: GoalSpec) -> str:
    parts = [f"Goal: {spec.objective}"]
    parts += [f"{CONTRACT_LABELS[name]}: {text}" for name, text in vars(spec.contract).items() if text]
    if spec.paths:
        parts.append(f"Change only these paths (`!` excludes; this is enforced): {', '.join(spec.paths)}")
    if spec.tests_may_change:
        parts.append(f"What these tests expect may change: {', '.join(spec.tests_may_change)}")
    if spec.protected:
        parts.append(f"Never change these paths (this is enforced): {', '.join(spec.protected)}")
    if spec.subgoals:
        numbered = (f"{number}. {text}" for number, text in enumerate(spec.subgoals, 1))
        parts.append("\n".join(["Subgoals, all required:", *numbered]))
    if spec.checks:
        parts.append("Checks that must pass:\n" + fenced("\n".join(spec.checks)))
    return _join(*parts)


def folded(prompt: str) -> tuple[str, str]:
    """For a chat that a person reads: the opening words, and the restated goal with all that follows it."""
    opening, mark, rest = prompt.partition("\n\nGoal: ")
    return opening, mark.lstrip() + rest


def _opening(goal: Goal) -> str:
    """The turn, and in a few words why there is one."""
    turn, number = goal.last_turn, goal.turn_count + 1
    if turn is None:
        asked = goal.spec.objective.partition("\n")[0] if goal.part.name else goal.spec.objective
        return f"Turn {number}. Work toward this goal until it is met: {_in_brief(asked)}"
    failing = [check for check in turn.checks if check.holds_up and check.command in goal.spec.checks]
    if any(note.startswith(CHANGE_REJECTED) for note in goal.notes):
        why = "The user sent a change back: undo it, and fix the cause"
    elif any(note.startswith(RESULT_REJECTED) for note in goal.notes):
        why = RESULT_REJECTED
    elif failing:
        why = f"The {describe_failure(failing[0])}"
    elif _findings(goal)[0]:
        why = "A change weakens the checks"
    elif turn.outcome == "wait":
        why = "The wait is over"
    elif turn.outcome == "continue" and turn.reason:
        why = _in_brief(turn.reason)
    else:
        why = "The goal is resumed"
    return f"Turn {number}. {why.removesuffix('.')}. Keep working toward this goal."


def _in_brief(text: str) -> str:
    """A chat renders the opening, so it must hold no link, image or HTML."""
    return re.sub(r"[\\\[<]", r"\\\g<0>", one_line(text, 160))


def _rules(goal: Goal) -> str:
    more = (
        PROOF_RULE * goal.must_prove,
        COMMIT_RULE * goal.commit,
        closing_rule(commits=goal.gets_committed),
    )
    return " ".join(filter(None, (f"Work only in the folder {goal.folder}.", GROUND_RULES, *more)))


def _setting(goal: Goal) -> list[str]:
    """The larger work that the goal is part of, if any."""
    part, is_first = goal.part, goal.pending.briefing
    parts = [*part.told, *(part.told_first if is_first else ())]
    if failing := [
        each.command for each in goal.baseline or () if each.failed and each.command in part.shared
    ]:
        parts.append(f"{SHARED_RULE}\n" + fenced("\n".join(failing)))
    if is_first and goal.handover.messages and not goal.last_turn:
        parts.append("What the user has said so far:\n" + fenced("\n\n".join(goal.handover.messages)))
    return parts


def _handover(goal: Goal) -> list[str]:
    if not (goal.pending.briefing and (goal.last_turn or goal.handover.cut_off)):
        return []
    return [goal.handover.text(goal.last_turn.checks if goal.last_turn else ())]


def _missing(goal: Goal) -> list[str]:
    turn = goal.last_turn
    if turn is None:
        return []
    parts = []
    if goal.scores and goal.scores[-1].turn == turn.number and (worse := setback(goal.scores)):
        parts.append(f"{worse} Find what your last turn broke, and mend or undo that first.")
    if turn.verdict and turn.outcome in ("continue", "wait", "blocked"):
        parts.append(f"The assessment of your last turn: {turn.reason}")
        if turn.verdict.unmet:
            parts.append(f"Not met yet: {'; '.join(turn.verdict.unmet)}")
    failing = [check for check in turn.checks if check.failed and check.command in goal.spec.checks]
    for check in failing:
        output = cut(check.output, MAX_FAILURE_CHARS // len(failing)) or "(no output)"
        parts.append(f"The {describe_failure(check)}. Its output:\n{fenced(output)}")
    if goal.must_prove and turn.proof and turn.proof.level != "proven":
        parts.append("Running the tests showed this:\n" + fenced("\n".join(turn.proof.facts)))
    weakening, changing = _findings(goal)
    if weakening:
        parts.append(
            "These changes weaken what the checks test. Undo them and fix the cause, or explain why the "
            "goal needs them:\n" + fenced("\n".join(weakening[:MAX_FINDINGS]))
        )
    if changing:
        parts.append(
            "These changes alter what the checks expect. That is right where the goal asks for "
            "it, and it will be looked at:\n" + fenced("\n".join(changing[:MAX_FINDINGS]))
        )
    return parts


def _findings(goal: Goal) -> tuple[list[str], list[str]]:
    """The open ones: those that weaken a test, and those that a goal may well ask for."""
    findings = goal.last_turn.findings if goal.last_turn else ()
    altered = {found.key for found in findings if found.rule in ALTERED_EXPECTATIONS}
    asked = [question for question in goal.questions if question.kind == "finding"]
    return (
        [question.text for question in asked if question.subject[0] not in altered],
        [question.text for question in asked if question.subject[0] in altered],
    )


def _news(goal: Goal) -> list[str]:
    return ["Since then:" if goal.last_turn else "Note:", *goal.notes] if goal.notes else []


def _join(*parts: str) -> str:
    return "\n\n".join(parts)
