"""A goal's state as diagnostics on a goal document."""

from collections.abc import Iterator

from lsprotocol.types import DiagnosticSeverity as Severity
from lsprotocol.types import Range

from goalward.goal.state import Active, Goal, Paused, Question, Waiting, why
from goalward.lsp.actions import answers
from goalward.lsp.diagnostics import Notice
from goalward.lsp.layout import Layout
from goalward.views.findings import question_text
from goalward.views.headline import headline, meaning, result
from goalward.views.standing import Results, criteria_met, other_unmet

OUTPUT_LINES = 5


def goal_notices(goal: Goal, results: Results, layout: Layout, folder_uri: str) -> Iterator[Notice]:
    if verdict := _verdict(goal, layout):
        yield verdict
    if goal.finished:
        return
    reason = goal.last_turn.verdict.reason if goal.last_turn and goal.last_turn.verdict else ""
    for name in criteria_met(goal):
        if name in layout.criteria:
            yield Notice(layout.criteria[name], Severity.Warning, "unmet", f"Not met: {reason}")
    for words in other_unmet(goal):
        yield Notice(layout.objective, Severity.Warning, "unmet", f"Not met: {words}")
    for check, last in results.items():
        if last.check.failed and check in layout.checks:
            message = "\n".join([str(last), *last.check.output.strip().splitlines()[-OUTPUT_LINES:]])
            yield Notice(layout.checks[check], Severity.Warning, "check", message)
    for question in goal.questions:
        where = layout.questions.get(question.id, layout.objective)
        yield question_notice(question, where, "question", folder_uri)


def question_notice(question: Question, where: Range, code: str, folder_uri: str) -> Notice:
    severity = Severity.Error if question.weakens else Severity.Warning
    message = f"{question_text(question)} [{question.id}]"
    return Notice(where, severity, code, message, answers(question, folder_uri))


def _verdict(goal: Goal, layout: Layout) -> Notice | None:
    status, turn = goal.status, goal.last_turn
    if isinstance(status, Active):
        if turn is None or not turn.reason or turn.outcome not in ("continue", "wait"):
            return None
        return Notice(layout.objective, Severity.Information, "verdict", f"Turn {turn.number}: {turn.reason}")
    if found := result(goal):
        severity = Severity.Warning if found == "not proven" else Severity.Information
        message = f"{headline(goal).capitalize()}: {meaning(goal)} {status.reason}"
        return Notice(layout.objective, severity, "verdict", message)
    if goal.finished:
        return None
    crossed = isinstance(status, Paused) and status.cause == "boundary"
    if crossed and any(question.kind == "violation" for question in goal.questions):  # the question says it
        return None
    calm = isinstance(status, Waiting) or (isinstance(status, Paused) and status.cause == "user")
    message = ": ".join(part for part in (status.kind.capitalize(), str(why(status))) if part)
    return Notice(layout.objective, Severity.Information if calm else Severity.Warning, "verdict", message)
