"""What a prompt tells the agent about the evidence: the checks, the measure and the reviewer's tests."""

from goalward.goal.assessment import how_it_fails
from goalward.goal.evidence import CheckResult
from goalward.goal.measured import at_the_start, best_of
from goalward.goal.objections import Objection, standing
from goalward.goal.state import Goal
from goalward.goal.text import counted, cut, fenced, last_of

MAX_FAILURE_CHARS = 16_000
MAX_START_CHARS = 4_000
MAX_PASSING_CHARS = 1_000

SHARED = (
    "It failed before you began, and other tasks share it. It need not pass yet: mend the failures that "
    "belong to this goal, leave the rest, and add none."
)

MEASURE_RULE = (
    "Goalward runs it after each turn, and undoes a turn that makes the number worse or breaks a check. So "
    "end each turn on code that works, and leave the measure and its input as they are."
)


def checks_told(goal: Goal, opened_with: CheckResult | None) -> list[str]:
    """One paragraph for each check.

    `opened_with` is the failing check that the prompt's opening has already named, so it is not named again.
    """
    turn, start = goal.standing_turn, {check.command: check for check in goal.baseline or ()}
    latest = {check.command: check for check in turn.checks} if turn else {} if goal.last_turn else start
    failures = sum(check.failed for check in latest.values())
    room = (MAX_FAILURE_CHARS if turn else MAX_START_CHARS) // max(1, failures)
    parts = []
    for command in sorted(
        goal.spec.checks, key=lambda each: not (opened_with and each == opened_with.command)
    ):
        now, before = latest.get(command), start.get(command)
        is_shared = command in goal.part.shared and before is not None and before.failed
        duty = SHARED if is_shared else ""
        if now and now is opened_with:
            parts.append(f"{duty or 'That check must pass.'} {_printed(now, room)}")
            continue
        lines = ["A check:" if is_shared else "A check that must pass:", fenced(command), duty]
        if now and now.failed:
            lead = (
                "With the undone turn, it"
                if turn and turn.taken_back
                else "It"
                if turn
                else "Before your work, it"
            )
            lines.append(f"{lead} {how_it_fails(now)}. {_printed(now, room)}")
        elif now and now.outcome == "passed":
            lines += _passing(
                now, before if turn else None, "It passes" if turn else "Before your work, it passes"
            )
        parts.append("\n".join(filter(None, lines)))
    return parts


def _printed(check: CheckResult, room: int) -> str:
    return f"Its output:\n{fenced(cut(check.output, room))}" if check.output.strip() else "It prints nothing."


def _passing(now: CheckResult, before: CheckResult | None, lead: str) -> list[str]:
    """Describes a passing check.

    Other output, such as a benchmark's, is shown every time, but a test run's output is shown only before the
    work begins.
    """
    if not now.output.strip() or (before and now.tests_run):
        return [f"{lead}, with {counted(now.tests_run, 'test')}." if now.tests_run else f"{lead}."]
    lines = [f"{lead}. Its output:", fenced(last_of(now.output, MAX_PASSING_CHARS))]
    if before and before.outcome == "passed" and before.output.strip() and before.output != now.output:
        lines += ["Before your work, it printed:", fenced(last_of(before.output, MAX_PASSING_CHARS))]
    return lines


def measure_told(goal: Goal, said: str) -> list[str]:
    """The paragraphs about the measure. The last result is left out if the prompt has already `said` it."""
    if (start := at_the_start(goal)) is None:
        return []
    lead = f"The last number that this measure prints must meet the target of {start.target_text}:"
    parts = [f"{lead}\n{fenced(start.command)}\n{MEASURE_RULE}"]
    turn, best = goal.standing_turn, best_of(goal)
    found = turn.measurement if turn else None
    if turn and found and not turn.taken_back:
        parts += [] if str(found) in said else [str(found)]
    elif best and best.figure.samples:
        parts.append(f"On the files as they are, it gives {best.figure.in_full}.")
    figure = found.now if found else start.start if turn is None and not goal.last_turn else None
    if figure and figure.output.strip() and (figure.problem or len(figure.output.split()) > 2):
        when = "before the undoing" if turn and turn.taken_back else "now" if found else "at the start"
        parts.append(f"The end of its output {when}:\n{fenced(figure.output)}")
    return parts


def objections_told(goal: Goal) -> list[str]:
    """A check that has failed since then shows its own output, so the reviewer's run is left out."""
    turn = goal.last_turn
    failing = {check.command for check in turn.checks if check.holds_up} if turn else set()
    found = standing(goal.reviews, goal.consent.overruling) if goal.reviewer else []
    return [_told(each, with_output=not (each.placed and each.command in failing)) for each in found]


def _told(objection: Objection, *, with_output: bool) -> str:
    parts = [f"A reviewer tried your work, and says:\n{fenced(objection.claim)}"]
    if objection.placed:
        what = f"Its test is now in {objection.path}. Mend the cause, and leave the test as it is."
        parts.append(f"{objection.grounds} {what}")
    else:
        what = f"Its test could not be put into {objection.path}, so Goalward runs it in a copy."
        parts.append(f"{objection.grounds} {what} Make it pass:\n{fenced(objection.added)}")
    if with_output:
        parts.append(f"It failed like this:\n{fenced(objection.output)}")
    return "\n".join(parts)
