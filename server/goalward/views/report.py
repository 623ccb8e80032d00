"""The report: Markdown for a pull request. Like the page, it names no folder and no command line."""

from collections.abc import Iterator, Sequence

from goalward.goal.denials import MOST_DENIALS
from goalward.goal.evidence import FileChange, Usage
from goalward.goal.measured import best_of
from goalward.goal.quantities import format_duration
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Done, Goal, Turn
from goalward.goal.text import counted, listed, one_line
from goalward.plans.run import PlanRun, TaskState, plan_of, tasks_of
from goalward.views.account import account_of, accounts_of_tasks
from goalward.views.agents import shift_lines
from goalward.views.criteria import verdict_lines
from goalward.views.escape import code_span, with_code
from goalward.views.headline import meaning, result
from goalward.views.measure import measure_trend
from goalward.views.objections import review_items
from goalward.views.quoted import quoted
from goalward.views.standing import check_outcome
from goalward.views.tasks import MARKS, task_status

MOST_FILES = 100
TITLE_CHARS = 120
REASON_CHARS = 600


def report(goal: Goal, turns: Sequence[Turn], files: Sequence[FileChange] | None) -> str:
    """`files` are the changes since the start, or None if the checkpoints are gone."""
    by_number, plan = {turn.number: turn for turn in turns}, plan_of(goal)
    account = None if plan else account_of(goal, turns)
    sections = {
        **({account.title: [quoted(account.text)]} if account else {}),
        "What changed": _changes(files and [file for file in files if _belongs(goal, file)]),
        "Commits": (f"- {commit.id[:10]} {_text(commit.subject, TITLE_CHARS)}" for commit in goal.commits),
        "Tasks": _tasks(goal, plan, by_number) if plan else (),
        "Proof": () if plan else _standing_evidence(goal, by_number),
        "Review": review_items(goal, turns),
        "What was accepted": _accepted(goal, turns),
        "What is left": _left(goal),
        "What was denied": _denied(goal),
        "The agent's summaries": _accounts(goal, turns),
        "Notes": (f"- {_text(text)}" for text in _warnings(goal)),
        "Agents": (f"- {_text(line)}" for line in shift_lines(goal)),
        "Spend": [_spend(goal.turn_count, goal.usage, goal.time_used) + "."],
    }
    title = _text(goal.title.strip().partition("\n")[0], TITLE_CHARS)
    parts = [f"# {title}", f"**{goal.status.kind.capitalize()}.** {_text(goal.status.reason)}"]
    parts += [f"**{found.capitalize()}.** {meaning(goal)}"] if (found := result(goal)) else []
    for heading, lines in sections.items():
        if body := "\n".join(lines):
            parts += [f"## {heading}", body]
    return "\n\n".join(part.rstrip() for part in parts) + "\n"


def _accounts(goal: Goal, turns: Sequence[Turn]) -> Iterator[str]:
    for task, account in accounts_of_tasks(goal, turns):
        yield f"{_name(task)}\n\n{quoted(account.text)}\n"


def _belongs(goal: Goal, file: FileChange) -> bool:
    return file.author != "check" or file.path == goal.part.apart


def _changes(files: Sequence[FileChange] | None) -> Iterator[str]:
    if not files:
        yield "The checkpoints were pruned, so this is not known." if files is None else "Nothing."
        return
    added, removed = sum(file.added for file in files), sum(file.removed for file in files)
    yield f"{counted(len(files), 'file')}, +{added:,} −{removed:,}:\n"
    for file in files[:MOST_FILES]:
        lines = f", +{file.added:,} −{file.removed:,}" if file.added or file.removed else ""
        yield f"- {code_span(file.path)} ({file.change}{lines})"
    if len(files) > MOST_FILES:
        yield f"- and {len(files) - MOST_FILES:,} more"


def _tasks(goal: Goal, plan: PlanRun, turns: dict[int, Turn]) -> Iterator[str]:
    for task in plan.tasks:
        status = task_status(goal, task)
        if status != "done":
            yield f"- {MARKS[status]} {_name(task)}: {status}"
        elif task.proof is None:
            yield f"- {MARKS[status]} {_name(task)}: ticked in the file, and not assessed"
        else:
            commit = f", in {task.commit[:10]}" if task.commit else ""
            yield f"- {MARKS[status]} {_name(task)}: done{commit}"
            last = turns.get(task.turns[-1]) if task.turns else None
            yield from (f"  {line}".rstrip() for line in _evidence(last))
        if task.turns:
            yield f"  - **Spend:** {_spend(len(task.turns), task.usage, task.seconds)}"


def _standing_evidence(goal: Goal, turns: dict[int, Turn]) -> Iterator[str]:
    """A goal with a measure may have gone back to an earlier turn's tree."""
    turn, best = goal.last_turn, best_of(goal)
    if best and turn and (turn.taken_back or goal.climb.aside is not None):
        yield f"- The work is at the best tree, {best}."
        turn = turns.get(best.turn)
    if trend := measure_trend(goal):
        yield f"- **Measured:** {_text(trend)}"
    yield from _evidence(turn, goal.spec) if turn or not goal.last_turn else ()


def _evidence(turn: Turn | None, spec: GoalSpec | None = None) -> Iterator[str]:
    if turn is None:
        yield "No turn has ended yet."
        return
    if turn.proof:
        facts = " ".join(_text(fact) for fact in turn.proof.facts)
        yield f"- **{turn.proof.level.capitalize()}:** {facts}"
    for check in turn.checks:
        yield f"- **Check:** {code_span(check.command)} {check_outcome(check)}"
    if turn.measurement:
        yield f"- **Measure:** {code_span(turn.measurement.command)}. {_text(str(turn.measurement))}"
    if turn.verdict:
        yield f"- **Judge:** {turn.verdict.verdict}. {_text(turn.verdict.reason)}"
        yield from verdict_lines(turn.verdict, spec)
    else:
        yield "- **Judge:** no verdict"


def _accepted(goal: Goal, turns: Sequence[Turn]) -> Iterator[str]:
    """The findings that the user accepted, and those that Goalward cleared in work that is done."""
    owners = {number: task for task in tasks_of(goal) for number in task.turns}
    keys, lines = set(goal.consent.findings), {}
    for turn in turns:
        where = f"Task {_text(task.id)}: " if (task := owners.get(turn.number)) else ""
        for found in turn.findings:
            if found.key in keys or (found.cleared and turn.outcome == "done"):
                place = f"{code_span(found.path)}: " if found.path else ""
                why = "Accepted by the user." if found.key in keys else f"Cleared: {_text(found.cleared)}"
                lines[found.key] = f"- {where}{place}{_text(found.message)} {why}"
        if turn.accepted and turn.outcome == "done":
            lines[str(turn.number)] = f"- {where}The user accepted the work as done, where nothing proved it."
    yield from lines.values()
    for path in goal.consent.paths:
        yield f"- {code_span(path)} is outside the boundaries. Allowed by the user."


def _left(goal: Goal) -> Iterator[str]:
    if plan := plan_of(goal):
        for task in plan.tasks:
            if (status := task_status(goal, task)) != "done":
                aside = " Its changes are set aside." if task.patch else ""
                yield f"- {_name(task)} ({status}). {_text(task.reason)}{aside}".rstrip()
    elif not isinstance(goal.status, Done):
        turn = goal.last_turn
        unmet, criteria = turn.verdict.unmet if turn and turn.verdict else (), goal.spec.criteria()
        yield from (f"- Not met: {_text(criteria.get(name, name))}" for name in unmet)
        yield f"- The goal is not done. {_text(turn.reason) if turn else ''}".rstrip()
    held = (asked for task in tasks_of(goal) for asked in task.questions)
    for question in dict.fromkeys((*goal.questions, *held)):
        yield f"- Open question: {_text(question.text)}"


def _denied(goal: Goal) -> Iterator[str]:
    for denial in goal.denials:
        tasks = denial.tasks
        where = f"Task{'s' * (len(tasks) > 1)} {_text(listed(tasks))}: " if tasks else ""
        way = f"{code_span(denial.flags)} would allow it."
        yield f"- {where}Nobody approved the request to {_text(denial.request)}. {way}"
    if len(goal.denials) == MOST_DENIALS:
        yield f"- These are the latest {MOST_DENIALS}. `goalward log` has every call."


def _warnings(goal: Goal) -> Iterator[str]:
    """The warnings that are about the work, and not about the run."""
    return (warning.text for warning in goal.warnings if warning.topic == "delivery")


def _name(task: TaskState) -> str:
    return f"**{_text(task.id)}** {_text(task.title.removesuffix('.'), TITLE_CHARS)}"


def _spend(turns: int, usage: Usage, seconds: float) -> str:
    tokens = "about " * usage.estimated + counted(usage.generated, "token")
    cost = [f"{usage.cost:,.2f} USD"] if usage.cost else []
    return ", ".join([counted(turns, "turn"), tokens, *cost, format_duration(seconds)])


def _text(text: str, limit: int = REASON_CHARS) -> str:
    return with_code(one_line(text, limit))
