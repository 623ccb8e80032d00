"""What the user's answers to open questions do."""

from goalward.goal import events
from goalward.goal.accepting import is_under
from goalward.goal.assessment import Terms, conclude, open_doubts
from goalward.goal.errors import GoalwardError
from goalward.goal.prompts import CHANGE_REJECTED, RESULT_REJECTED
from goalward.goal.records import replace
from goalward.goal.rules.controls import with_fresh_counters
from goalward.goal.rules.criteria import checked_again, with_spec
from goalward.goal.rules.disputes import decided
from goalward.goal.rules.edits import add_note, assessing, during_turn, with_turn, without_assessment
from goalward.goal.rules.findings import ask_about_findings, with_standing_proof
from goalward.goal.rules.outcomes import finish
from goalward.goal.state import CHOICES, OVERSTEPS, Active, Blocked, Goal, Paused, Question, Review
from goalward.goal.text import listed, one_line
from goalward.goal.transitions import move


def as_meant(goal: Goal, choice: str, named: str | None) -> str:
    """Translates a plain yes or no into the choice that the one open question uses, such as `allow`."""
    meant = [asked for asked in goal.questions if named in (None, asked.id)]
    own = CHOICES[meant[0].kind] if len(meant) == 1 else {}
    words = {"yes": ("allow", "accept"), "no": ("deny", "reject")}.get(choice, ())
    # A boundary question has "allow" but no opposite, so a plain yes would be ambiguous there.
    has_both = not {"deny", "reject"}.isdisjoint(own)
    return next((word for word in words if word in own and has_both), choice)


def select(goal: Goal, choice: str, named: str | None) -> tuple[Question, ...]:
    """The questions that `answer CHOICE [ID | PATH]` means. `all` is every one that takes the choice."""
    if not goal.questions:
        raise GoalwardError("There is no open question.")
    if named is None and len(goal.questions) > 1:
        options = "; ".join(f"{asked.id}: {one_line(asked.text, 70)}" for asked in goal.questions[:10])
        raise GoalwardError(f"Several questions are open, so add an id, or `all`. {options}")
    meant = [asked for asked in goal.questions if named in (None, "all", asked.id)]
    meant = meant or [
        asked for asked in goal.questions if asked.kind == "finding" and is_under(asked.path, named or "")
    ]
    if not meant:
        raise GoalwardError(f"No open question is {named}. Open: {listed([q.id for q in goal.questions])}.")
    if fitting := tuple(asked for asked in meant if choice in CHOICES[asked.kind]):
        return fitting
    choices = dict.fromkeys(name for asked in meant for name in CHOICES[asked.kind])
    raise GoalwardError(f"`{choice}` is not a choice here. Answer {' or '.join(choices)}.")


def answer(goal: Goal, event: events.Answer) -> Goal:
    in_review = isinstance(goal.status, Review) and goal.last_turn is not None
    after = with_answers(goal, event)
    if isinstance(goal.status, Blocked) and event.choice in CHOICES["dispute"]:
        after = _sent_back(after)
    return unless_halted(goal, _reviewed(after, event, goal.spec.checks) if in_review else after, event)


def unless_halted(before: Goal, goal: Goal, event: events.Answer) -> Goal:
    """Pauses a goal that the answer made active but that cannot run. The answer is still recorded."""
    if event.halt and isinstance(goal.status, Active) and not isinstance(before.status, Active):
        return move(goal, "halt", event.halt, cause="agent")
    return goal


def with_answers(goal: Goal, event: events.Answer) -> Goal:
    """All that an answer does, other than ending a review."""
    answered = [question for question in goal.questions if question.id in event.questions]
    goal = replace(
        goal, questions=tuple(asked for asked in goal.questions if asked.id not in event.questions)
    )
    for question in answered:
        goal = _recorded(goal, question, event.choice)
    kinds = {question.kind for question in answered}
    if "finding" in kinds and event.choice == "accept" and isinstance(goal.status, Review):
        goal = with_standing_proof(ask_about_findings(goal))
    if isinstance(goal.status, Paused) and goal.status.cause == "boundary" and kinds & {*OVERSTEPS}:
        still_open = next((asked.text for asked in goal.questions if asked.kind in OVERSTEPS), None)
        return move(goal, "pause", still_open, cause="boundary") if still_open else move(goal, "resume")
    return goal


def _sent_back(goal: Goal) -> Goal:
    turns_used = goal.turns_used if goal.turns_used < goal.max_turns else 0
    return replace(with_fresh_counters(goal), turns_used=turns_used)


def _reviewed(goal: Goal, event: events.Answer, checks: tuple[str, ...]) -> Goal:
    """`checks` are those that the goal had before the answer."""
    if event.choice == "reject":
        return _sent_back(goal)
    undecided = open_doubts(goal) or any(question.kind == "result" for question in goal.questions)
    # People and agents go on working during a review, and evidence about another tree proves nothing.
    assessment, drift = goal.assessment, event.drift
    moved = drift is None or drift.moved or drift.violations or goal.pending.audit or goal.work is not None
    if goal.spec.checks != checks or assessment is None or assessment.stages or (moved and not undecided):
        return checked_again(goal)
    conclusion = conclude(Terms.of(goal), assessment)
    return move(goal, "review", conclusion.reason) if undecided else finish(goal, conclusion)


def _recorded(goal: Goal, question: Question, choice: str) -> Goal:
    consent, subject = goal.consent, question.subject
    match question.kind, choice:
        case "permission", "allow" | "always":
            if choice == "always":
                goal = replace(goal, consent=replace(consent, calls=consent.calls + subject))
            return during_turn(goal, permitted=(*(goal.work.permitted if goal.work else ()), question.id))
        case "permission", "deny":
            return add_note(goal, f"The user denied this request, so find another way. {question.text}")
        case "check", "yes" | "always":
            return with_spec(goal, replace(goal.spec, checks=goal.spec.checks + subject))
        case "paths", "yes":
            return with_spec(goal, replace(goal.spec, paths=subject))
        case "violation", "allow":
            return replace(goal, consent=replace(consent, paths=consent.paths + subject))
        case "taken", "restore":
            note = "They have restored it. Do not discard, stash or commit changes that you did not make."
            return add_note(goal, f"You took the user's uncommitted work in {listed(subject, 20)}. {note}")
        case "finding", "accept":
            return replace(goal, consent=replace(consent, findings=consent.findings + subject))
        case "finding", "reject":
            goal = without_assessment(goal) if assessing(goal) else goal
            return add_note(goal, f"{CHANGE_REJECTED} Undo it and fix the cause: {question.text}")
        case "dispute", "change" | "keep":
            return decided(goal, question, is_wrong=choice == "change")
        case "result", "accept":
            return with_turn(goal, accepted=True)
        case "result", "reject":
            return add_note(goal, f"{RESULT_REJECTED} Check all of the goal again.")
    return goal
