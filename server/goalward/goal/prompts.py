"""What Goalward says to the agent. No prompt starts with a slash: agents take that for a command."""

import re

from msgspec import Struct
from msgspec.structs import asdict

from goalward.goal.assessment import describe_failure
from goalward.goal.briefing import checks_told, measure_told, objections_told
from goalward.goal.evidence import ALTERED_EXPECTATIONS, CheckResult, Verdict
from goalward.goal.ground_rules import ground_rules
from goalward.goal.progress import setback
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Goal, Turn
from goalward.goal.text import fenced, one_line

MAX_FINDINGS = 20
OPENING_CHARS = 400
FIRST_OPENING = "Work toward this goal until it is met."

CONTRACT_LABELS = {
    "outcome": "Outcome",
    "verification": "Verification",
    "constraints": "Constraints",
    "boundaries": "Boundaries",
    "stop_when": "Stop and say so when",
}

# The notes that say that the user has sent the work back begin with these.
CHANGE_REJECTED = "The user rejected this change."
RESULT_REJECTED = "The user does not accept the work as finished."


class _Opening(Struct, frozen=True):
    """A prompt's first sentence.

    `check` and `reason` are what it has said in full, so as not to repeat it.
    """

    why: str
    check: CheckResult | None = None
    reason: str = ""


def continuation(goal: Goal) -> str:
    """Restates the whole goal every time, so that compaction cannot lose it."""
    opening = _opening(goal)
    missing = _missing(goal, opening)
    return _join(
        f"Turn {goal.turn_count + 1}. {opening.why}",
        restate(replace(goal.spec, checks=())),
        *checks_told(goal, opening.check),
        *measure_told(goal, _join(opening.reason, *missing)),
        *_setting(goal),
        *_handover(goal),
        *missing,
        *objections_told(goal),
        *_news(goal),
        ground_rules(goal),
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
    contract = replace(spec.contract, boundaries=None) if spec.boundaries_are_paths else spec.contract
    parts += [f"{CONTRACT_LABELS[name]}: {text}" for name, text in asdict(contract).items() if text]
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
    """Splits a prompt for a chat that a person reads: the opening to show, and the rest to fold away.

    The first turn's opening says nothing specific, so the goal's first line is added to it.
    """
    opening, mark, rest = prompt.partition("\n\nGoal: ")
    if mark and opening.endswith(FIRST_OPENING):
        first_line = one_line(rest.partition("\n")[0], 160)
        opening = f"{opening.removesuffix('.')}: {_as_text(first_line)}"
    return opening, mark.lstrip() + rest


def _opening(goal: Goal) -> _Opening:
    """In a few words, why there is a turn."""
    turn = goal.last_turn
    if turn is None:
        return _Opening(FIRST_OPENING)
    checks = goal.standing_turn.checks if goal.standing_turn else ()
    failing = next((each for each in checks if each.holds_up and each.command in goal.spec.checks), None)
    reason = one_line(turn.reason, OPENING_CHARS)
    if any(note.startswith(CHANGE_REJECTED) for note in goal.notes):
        found = _Opening("The user sent a change back")
    elif any(note.startswith(RESULT_REJECTED) for note in goal.notes):
        found = _Opening("The user sent the work back")
    elif turn.taken_back and len(reason) < OPENING_CHARS:
        named = failing if failing and f"`{failing.command}`" in reason else None
        found = _Opening(_as_text(reason), named, turn.reason)
    elif failing and failing.command in describe_failure(failing):
        found = _Opening(f"The {describe_failure(failing)}", failing)
    elif failing:
        found = _Opening("A check fails")
    elif _findings(goal)[0]:
        found = _Opening("A change weakens the checks")
    elif turn.outcome == "wait":
        found = _Opening("The wait is over")
    elif turn.outcome == "continue" and reason:
        is_whole = len(reason) < OPENING_CHARS
        found = (
            _Opening(_as_text(reason), reason=turn.reason)
            if is_whole
            else _Opening("The goal is not met yet")
        )
    else:
        found = _Opening("The goal is resumed")
    return replace(found, why=f"{found.why.removesuffix('.')}. Keep working toward this goal.")


def _as_text(line: str) -> str:
    """A chat renders the opening, so it must hold no link, image or HTML."""
    return re.sub(r"[\\\[<]", r"\\\g<0>", line)


def _setting(goal: Goal) -> list[str]:
    """The larger work that the goal is part of, if any."""
    part, is_first = goal.part, goal.pending.briefing
    parts = [*part.told, *(part.told_first if is_first else ())]
    if is_first and goal.handover.messages and not goal.last_turn:
        parts.append("What the user has said so far:\n" + fenced("\n\n".join(goal.handover.messages)))
    return parts


def _handover(goal: Goal) -> list[str]:
    if not (goal.pending.briefing and (goal.last_turn or goal.handover.cut_off)):
        return []
    turn = goal.last_turn
    return [goal.handover.text(turn.checks if turn and not turn.taken_back else ())]


def _missing(goal: Goal, opening: _Opening) -> list[str]:
    turn = goal.last_turn
    if turn is None:
        return []
    parts = []
    if goal.scores and goal.scores[-1].turn == turn.number and (worse := setback(goal.scores)):
        parts.append(f"{worse} Find what your last turn broke, and mend or undo that first.")
    if turn.verdict and turn.outcome in ("continue", "wait", "blocked"):
        parts += _assessment(turn, turn.verdict, opening)
    if goal.must_prove and turn.proof and turn.proof.level != "proven":
        facts = [fact for fact in turn.proof.facts if _as_text(fact) not in opening.why]
        parts += ["Running the tests showed this:\n" + fenced("\n".join(facts))] if facts else []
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


def _assessment(turn: Turn, verdict: Verdict, opening: _Opening) -> list[str]:
    """The judge's words. Where a failing check overruled them, the check says it all."""
    is_overruled = verdict.verdict == "done" and any(check.holds_up for check in turn.checks)
    parts = [] if opening.reason or is_overruled else [f"The assessment of your last turn: {turn.reason}"]
    evidence = {each.name: each.evidence for each in verdict.criteria if each.evidence not in turn.reason}
    if any(name in evidence for name in verdict.unmet):
        lines = (f"- {name}: {evidence[name]}" if name in evidence else f"- {name}" for name in verdict.unmet)
        parts.append("\n".join(["Not met yet:", *lines]))
    elif verdict.unmet and (verdict.verdict != "done" or is_overruled):
        parts.append(f"Not met yet: {'; '.join(verdict.unmet)}")
    if verdict.unrelated:
        parts.append(
            "The judge finds that these changes serve no part of the goal. Undo those that are yours and not "
            "needed:\n" + fenced("\n".join(verdict.unrelated))
        )
    return parts


def _findings(goal: Goal) -> tuple[list[str], list[str]]:
    """The open findings, in two lists: those that weaken a test, and those that a goal may well ask for."""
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
