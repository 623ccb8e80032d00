"""A goal's log, as Markdown and as records. Whatever was said goes verbatim into a code block."""

import time
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import Any

from msgspec import to_builtins

from goalward.goal.evidence import ToolCall, Verdict
from goalward.goal.log import Entry
from goalward.goal.state import Goal
from goalward.goal.text import one_line
from goalward.plans.run import tasks_of
from goalward.views.escape import code_block, code_span, with_code
from goalward.views.standing import check_figures, check_outcome

TITLE_CHARS = 100
IN_BRIEF = "This turn has no log, so what follows is its stored record, in brief."


def log_text(goal: Goal, entries: Sequence[Entry]) -> str:
    tasks = {task.key: task for task in tasks_of(goal)}
    parts = [f"# Log: {_title(goal.title)}"]
    for (turn, key), group in groupby(entries, key=lambda entry: (entry.turn, entry.task)):
        own, task = list(group), tasks.get(key or 0)
        of_task = f", task {with_code(task.id)}: {_title(task.title)}" if task else ""
        parts.append(f"## {f'Turn {turn}' if turn else 'Not part of a finished turn'}{of_task}")
        parts += [IN_BRIEF] * own[0].in_brief
        parts += [part for entry in own for part in _entry(entry)]
    return "\n\n".join(parts if entries else [*parts, "Nothing has been said yet."]) + "\n"


def log_records(goal: Goal, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    ids = {task.key: task.id for task in tasks_of(goal)}
    return [
        {"type": "log", "turn": entry.turn, "task": ids.get(entry.task or 0), "kind": entry.kind}
        | {"by": entry.by, "at": entry.at, "text": entry.text, **_details(entry)}
        for entry in entries
    ]


def _details(entry: Entry) -> dict[str, Any]:
    if call := entry.call:
        result = {"outcome": call.outcome or None, "exit_code": call.exit_code, "output": call.output}
        return {"command": call.command, "paths": list(call.paths), **result}
    if check := entry.check:
        return {"command": check.command, "outcome": check.outcome, "exit_code": check.exit_code}
    if verdict := entry.verdict:
        lists = {"unmet": list(verdict.unmet), "unrelated": list(verdict.unrelated)}
        return {"verdict": verdict.verdict, "criteria": list(map(to_builtins, verdict.criteria)), **lists}
    return {}


def _entry(entry: Entry) -> Iterator[str]:
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.at))
    if entry.call:
        yield from _call(entry.call)
        return
    if check := entry.check:
        yield f"### Check: {code_span(check.command)} {check_outcome(check)}{check_figures(check)}"
    elif entry.verdict:
        yield f"### Verdict: {entry.verdict.verdict} ({when})"
    elif entry.kind == "outcome":
        yield "### Outcome"
    else:
        speaker = "Goalward" if entry.by == "goalward" else f"the {entry.by}"
        link = "of" if entry.kind == "failure" else "from"
        yield f"### {entry.kind.capitalize()} {link} {speaker} ({when})"
    if text := "\n".join([entry.text, *(_rulings(entry.verdict) if entry.verdict else ())]).strip("\n"):
        yield code_block(text)
    elif entry.kind == "reply":
        yield "It said nothing."


def _call(call: ToolCall) -> Iterator[str]:
    ending = [call.outcome, "" if call.exit_code is None else f"exit code {call.exit_code}"]
    yield f"### Tool call: {', '.join(filter(None, [call.kind, *ending]))}"
    unnamed = (path for path in call.paths if PurePath(path).name not in call.title)
    yield code_block(f"$ {call.command}" if call.command else "\n".join([call.title, *unnamed]))
    if call.output.strip():
        yield code_block(call.output)


def _rulings(verdict: Verdict) -> Iterator[str]:
    for each in verdict.criteria:
        yield f"{'Met' if each.met else 'Not met'}: {each.name}. {each.evidence}".rstrip()
    ruled = {each.name for each in verdict.criteria}
    yield from (f"Not met: {name}" for name in verdict.unmet if name not in ruled)
    yield from (f"Serves no criterion: {change}" for change in verdict.unrelated)


def _title(text: str) -> str:
    return with_code(one_line(text.strip().partition("\n")[0], TITLE_CHARS))
