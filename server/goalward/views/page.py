"""The goal page: a Markdown record of what was asked, what proves it, each turn, and the cost.

It leaves out the folder and the agent's command line, so that it can be pasted into a pull request.
An editor has it made again at every step of a run, so the parts that do not change are cached.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

from goalward.goal.closing import split_reply
from goalward.goal.evidence import FileChange, Undone, Usage
from goalward.goal.progress import failures_text
from goalward.goal.quantities import format_duration
from goalward.goal.rules.findings import place_of
from goalward.goal.state import Goal, Paused, Turn, why
from goalward.goal.text import counted, cut, listed, on_one_line, one_line
from goalward.plans.run import plan_of
from goalward.views.account import account_of, accounts_of_tasks
from goalward.views.agents import absence_lines, shift_lines
from goalward.views.criteria import verdict_lines
from goalward.views.escape import code_block, code_span, with_code
from goalward.views.findings import WEAKENS, by_file
from goalward.views.headline import level_words, mark, meaning, result
from goalward.views.measure import measure_trend, target_text
from goalward.views.notes import current_notes
from goalward.views.objections import review_items
from goalward.views.standing import (
    Results,
    check_mark,
    check_outcome,
    criteria_met,
    is_undone,
    last_results,
    other_unmet,
    undoing,
)
from goalward.views.tasks import place_of_current, task_line
from goalward.views.trend import trend_text

TITLE_CHARS = 100
REASON_CHARS = 1000
REPLY_CHARS = 300
OUTPUT_CHARS = 1500
MOST_FILES = 20
DETAILED_TURNS = 30
NEARBY = 20  # tasks

LABELS = {"stop_when": "Stop when"}
ORIGINS = {"user": " (started by the user)", "agent": " (started by the agent)"}


@dataclass
class Page:
    """Each mapping gives the line, counted from 0, on which that part of the goal is shown."""

    lines: list[str] = field(default_factory=list)
    objective: int = 0
    criteria: dict[str, int] = field(default_factory=dict)  # by the names of `GoalSpec.criteria`
    checks: dict[str, int] = field(default_factory=dict)  # by command
    questions: dict[str, int] = field(default_factory=dict)  # by id

    @property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    def add(self, text: str) -> int:
        first = len(self.lines)
        self.lines += text.split("\n")
        return first

    def block(self, text: str) -> int:
        self.add("")
        return self.add(text)

    def section(self, title: str) -> None:
        self.block(f"## {title}\n")


def goal_page(goal: Goal, turns: Sequence[Turn]) -> Page:
    page = Page()
    _summary(page, goal, turns)
    _questions(page, goal)
    _tasks(page, goal)
    _accounts(page, goal, turns)
    # for an ended plan, these sections would show only its last task
    if not ((plan := plan_of(goal)) and plan.ended):
        _request(page, goal)
        _proof(page, goal, last_results(goal, turns))
    _review(page, goal, turns)
    _changes(page, goal)
    _decisions(page, goal, turns)
    _turns(page, goal, turns)
    _agents(page, goal)
    _cost(page, goal)
    return page


def _summary(page: Page, goal: Goal, turns: Sequence[Turn]) -> None:
    title = goal.title.strip().partition("\n")[0]
    page.objective = page.criteria["objective"] = page.add(f"# Goal: {_inline(title, TITLE_CHARS)}")
    status = goal.status
    cause = f" ({status.cause})" if isinstance(status, Paused) else ""
    after = f" after {counted(len(turns), 'turn')}" if turns else ""
    reason = f": {_inline(str(why(status)))}" if status.reason else "."
    page.block(f"**{status.kind.capitalize()}**{cause}{after}{reason}")
    if found := result(goal):
        page.block(f"> **{found.capitalize()}.** {_inline(meaning(goal))}")
    for warning in current_notes(goal):
        page.block(f"> **Note:** {_inline(str(warning))}")


def _questions(page: Page, goal: Goal) -> None:
    if goal.questions:
        page.section("Open questions")
    for question in by_file(goal.questions):
        place = _place(question.path, question.line) if question.kind == "finding" else ""
        text = question.text.removeprefix(place_of(question.path, question.line))
        lead = f"{code_span(question.id)} {f'**{WEAKENS}** ' * question.weakens}"
        text, _, sides = text.partition("\n") if question.kind == "dispute" else (text, "", "")
        page.questions[question.id] = page.add(f"- {lead}{place}{_prose(text)}")
        if sides:
            page.add(_indented(f"\n{code_block(sides)}"))


def _tasks(page: Page, goal: Goal) -> None:
    """A running plan's page is written at every step, so it shows only the tasks around the one in hand."""
    if (plan := plan_of(goal)) is None:
        return
    tasks = shown = plan.tasks
    if goal.running:
        first = max(0, min(place_of_current(plan) - NEARBY // 2, len(tasks) - NEARBY))
        shown = tasks[first : first + NEARBY]
    page.section("Tasks")
    for task in shown:
        page.add(f"- {_prose(task_line(goal, task))}")
    if len(shown) < len(tasks):
        page.add(f"- and {len(tasks) - len(shown):,} more, which `report` lists")


def _accounts(page: Page, goal: Goal, turns: Sequence[Turn]) -> None:
    if goal.running:
        return
    if plan_of(goal) is None and (account := account_of(goal, turns)):
        page.section(account.title)
        page.add(code_block(account.text))
    for task, account in accounts_of_tasks(goal, turns):
        if account.is_the_work:  # the agent's other summaries are in the report
            page.section(f"Answer to task {_inline(task.id)}: {_inline(task.title, TITLE_CHARS)}")
            page.add(code_block(account.text))


def _request(page: Page, goal: Goal) -> None:
    spec, met, tick = goal.spec, criteria_met(goal), mark(goal)
    page.section("What was asked")
    paths = ", ".join(code_span(path) for path in spec.paths)
    only_paths = spec.boundaries_are_paths
    for name, text in {**spec.criteria(), "stop_when": spec.contract.stop_when}.items():
        if text:
            sign = {True: f"{tick} ", False: "✗ ", None: ""}[met.get(name)]
            value = f"{paths} (enforced)" if name == "boundaries" and paths and only_paths else _prose(text)
            line = page.add(f"- {sign}**{LABELS.get(name, name.capitalize())}:** {value}")
            page.criteria.setdefault(name, line)
    if not only_paths:
        page.add(f"- **Enforced paths:** {paths or 'none, so the boundaries are left to the judge'}")
    if spec.tests_may_change:
        page.add(f"- **Tests that may change:** {', '.join(map(code_span, spec.tests_may_change))}")
    if spec.protected:
        page.add(f"- **Protected paths:** {', '.join(map(code_span, spec.protected))}")


def _proof(page: Page, goal: Goal, results: Results) -> None:
    baseline = {check.command: check for check in goal.baseline or () if check.outcome != "skipped"}
    page.section("Proof")
    if proof := goal.standing_turn and goal.standing_turn.proof:
        page.add(f"- **{level_words(proof.level).capitalize()}:** {' '.join(map(_inline, proof.facts))}")
    for command in goal.spec.checks:
        last = results.get(command)
        before = baseline.get(command) if last and last.turn else None
        history = f"; {check_outcome(before)} at the start" if before else ""
        page.checks[command] = page.add(f"- {code_span(command)}: {last or 'no result yet'}{history}")
        if last and last.check.failed and last.check.output.strip():
            output = code_block(cut(last.check.output.strip(), OUTPUT_CHARS))
            page.add(_indented(f"\n{output.rstrip()}"))
    if not goal.spec.checks:
        page.add("- **Checks:** none")
    if goal.spec.measure:
        page.add(
            f"- **Measure:** {code_span(goal.spec.measure)}, with a target of {_inline(target_text(goal))}"
        )
    if trend := measure_trend(goal):
        page.add(f"- **Measured:** {_inline(trend)}")
    if trend := trend_text(goal):
        page.add(f"- **Failures:** {trend}")
    verdict = goal.standing_turn.verdict if goal.standing_turn else None
    if verdict:
        page.add(f"- **Judge:** {verdict.verdict}. {_inline(verdict.reason)}")
    elif goal.policy.judged and any(last.turn and last.check.holds_up for last in results.values()):
        page.add("- **Judge:** no verdict, while a check fails")
    else:
        page.add(f"- **Judge:** {'no verdict yet' if goal.policy.judged else 'none, so this was not judged'}")
    for words in other_unmet(goal):
        page.add(f"- ✗ **Missing:** {_inline(words)}")
    page.lines += verdict_lines(verdict, goal.spec) if verdict else ()


def _review(page: Page, goal: Goal, turns: Sequence[Turn]) -> None:
    if lines := list(review_items(goal, () if goal.running else turns)):
        page.section("Review")
        page.lines += lines


def _changes(page: Page, goal: Goal) -> None:
    if goal.changed is None:
        return
    page.section("Changed in this task" if goal.part.name else "Changed since the start")
    for file in goal.changed.files:
        page.lines.append(f"- {_file(file)}")
    if goal.changed.more or not goal.changed.files:
        page.add(f"- and {goal.changed.more:,} more" if goal.changed.more else "Nothing.")


def _decisions(page: Page, goal: Goal, turns: Sequence[Turn]) -> None:
    consent = goal.consent
    raised = {found.key: found for turn in turns for found in turn.findings} if consent.findings else {}
    accepted = (raised[key] for key in consent.findings if key in raised)
    lines = [f"- **Accepted:** {_place(each.path, each.line)}{_inline(each.message)}" for each in accepted]
    if consent.paths:
        lines.append(f"- **Allowed outside the boundaries:** {_some(list(map(code_span, consent.paths)))}")
    if lines:
        page.section("Decided by you")
        page.lines += lines


def _turns(page: Page, goal: Goal, turns: Sequence[Turn]) -> None:
    if not turns:
        return
    page.block("## Turns")
    earlier, latest = turns[:-DETAILED_TURNS], turns[-DETAILED_TURNS:]
    if plan_of(goal) and goal.running:
        earlier, latest = (), [turn for turn in latest if turn.number >= goal.part.turns_before]
    if earlier:
        page.add("")
    for turn in earlier:
        outcome = "undone" if is_undone(goal, turn) else _with_count(turn)
        page.lines.append(_brief_turn(turn.number, len(turn.files), outcome, turn.reason))
    for turn in latest:
        page.lines += _detailed_turn(turn, undoing(goal, turn), is_undone(goal, turn), goal.consent.findings)


def _with_count(turn: Turn) -> str:
    return ", with ".join(filter(None, (turn.outcome, failures_text(turn.checks))))


@functools.lru_cache(2000)
def _brief_turn(number: int, files: int, outcome: str, reason: str) -> str:
    return f"- Turn {number}, {counted(files, 'file')} changed: {outcome}. {_inline(reason, 120)}"


@functools.lru_cache(2 * DETAILED_TURNS)
def _detailed_turn(
    turn: Turn, undone: Undone | None, wholly: bool, accepted: tuple[str, ...]
) -> tuple[str, ...]:
    page = Page()
    page.block(
        f"### Turn {turn.number}{ORIGINS.get(turn.origin, '')}: {'undone' if wholly else turn.outcome}\n"
    )
    if turn.reason:
        page.add(f"- **Why:** {_inline(turn.reason)}")
    put_back = set(undone.paths or (file.path for file in turn.files)) if undone else set()
    if (standing := [_file(file) for file in turn.files if file.path not in put_back]) or not put_back:
        page.add(f"- **Changed:** {_some(standing)}")
    if put_back:
        page.add(f"- **Undone:** {_some([code_span(path) for path in sorted(put_back)])}")
    for check in () if wholly else turn.checks:
        page.add(f"- **Check:** {check_mark(check)} {code_span(check.command)} {check_outcome(check)}")
    if turn.measurement and not wholly and str(turn.measurement) not in turn.reason:
        page.add(f"- **Measure:** {_inline(str(turn.measurement))}")
    for finding in () if wholly else turn.findings:
        label = "cleared" if finding.cleared else "accepted" if finding.key in accepted else finding.severity
        text = _inline(f"{finding.message} {finding.cleared}", 2000)
        page.add(f"- **Finding** ({label}): {_place(finding.path, finding.line)}{text}")
    if said := split_reply(turn.reply)[0]:
        rest = f" (`goalward log {turn.number}` has it whole)" * (len(said) > REPLY_CHARS)
        page.add(f"- **The agent said:** {_inline(cut(said, REPLY_CHARS))}{rest}")
    page.add(f"- **Spent:** {_tokens(turn.usage)}, {format_duration(turn.ended_at - turn.started_at)}")
    return tuple(page.lines)


def _agents(page: Page, goal: Goal) -> None:
    if lines := [*shift_lines(goal), *absence_lines(goal)]:
        page.section("Agents")
    for line in lines:
        page.add(f"- {_inline(line)}")


def _cost(page: Page, goal: Goal) -> None:
    limits, usage = goal.spec.limits, goal.usage
    page.section("Cost")
    left = f", with {max(0, goal.turn_limit - goal.turn_count)} left" * (not goal.finished)
    limit = f" of {goal.turn_limit}" if goal.turn_limit == goal.max_turns else left
    page.add(f"- **Turns:** {goal.turn_count}{limit}")
    budget = f" of {limits.tokens:,}" if limits.tokens else ""
    read = f", {usage.input:,} read" if usage.input else ""
    page.add(f"- **Tokens:** {'~' * usage.estimated}{usage.generated:,}{budget} generated{read}")
    time_limit = f" of {format_duration(limits.max_time)}" if limits.max_time else ""
    page.add(f"- **Time:** {format_duration(goal.time_used)}{time_limit}")
    if usage.cost is not None or limits.max_cost:
        cost = "not reported" if usage.cost is None else _dollars(usage.cost)
        cost_limit = f" (limit {_dollars(limits.max_cost)})" if limits.max_cost else ""
        page.add(f"- **Cost:** {cost}{cost_limit}")


@functools.lru_cache(2000)
def _file(file: FileChange) -> str:
    notes: list[str] = [] if file.change == "modified" else [file.change]
    if file.added or file.removed:
        notes.append(f"+{file.added} −{file.removed}")
    return code_span(on_one_line(file.path)) + (f" ({', '.join(notes)})" if notes else "")


def _some(files: Sequence[str]) -> str:
    return listed(files, MOST_FILES) or "nothing"


def _tokens(usage: Usage) -> str:
    return "~" * usage.estimated + counted(usage.generated, "token")


def _dollars(cost: float) -> str:
    # Two dollar signs on a line would start a formula on GitHub.
    return f"{cost:,.2f} USD" if cost >= 0.01 or not cost else "under 0.01 USD"


def _place(path: str | None, line: int | None) -> str:
    return f"{code_span(f'{path}:{line}' if line else path)}: " if path else ""


def _inline(text: str, limit: int = REASON_CHARS) -> str:
    return with_code(one_line(text, limit))


@functools.lru_cache(2000)
def _prose(text: str) -> str:
    """All of `text`, line for line, as the rest of a list item."""
    return "  \n  ".join(with_code(" ".join(line.split())) for line in text.splitlines() if line.strip())


def _indented(text: str) -> str:
    return "\n".join(f"  {line}" if line else "" for line in text.split("\n"))
