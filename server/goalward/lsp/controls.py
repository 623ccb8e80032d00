"""The commands that a document offers, by line. Lenses and code actions both come from here."""

import itertools
from collections.abc import Iterator

from lsprotocol import types
from msgspec import Struct

from goalward.commands.table import COMMANDS
from goalward.goal.records import replace
from goalward.goal.state import Cleared, Goal
from goalward.lsp.actions import command
from goalward.lsp.comments import comment_objective, goal_comments, is_source_of
from goalward.lsp.goal_files.goal_file import GoalFile
from goalward.lsp.layout import Layout
from goalward.lsp.messages import brief_status
from goalward.lsp.status.pages import KeptPage
from goalward.views.headline import WRITE_A_TEST, lacks_a_test, mark, result
from goalward.views.standing import Results, criteria_met

MOST_COMMENTS = 100
TITLES = {"pause": "Pause", "resume": "Resume", "stop": "Stop", "diff": "Show diff", "clear": "Clear"}


class Control(Struct, frozen=True):
    """A command in a document. Its lens is on `line`.

    Its code action is offered from there to `last_line`, or on every line if that is None. A control that
    `leads` is its line's first lens, where a narrow editor cannot cut it off.
    """

    line: int
    command: types.Command
    last_line: int | None = None
    leads: bool = False


def goal_controls(goal: Goal, top: int, folder_uri: str) -> Iterator[Control]:
    for name, title in TITLES.items():
        if goal.status.kind in COMMANDS[name].applies and (name != "diff" or goal.turn_count):
            yield Control(top, command(title, name, folder_uri))
    yield Control(top, command(brief_status(goal), "show", folder_uri), leads=result(goal) is not None)
    if lacks_a_test(goal):
        yield Control(top, command("Ask for a test", "subgoal", folder_uri, text=WRITE_A_TEST), leads=True)


def page_controls(goal: Goal, results: Results, layout: Layout, folder_uri: str) -> Iterator[Control]:
    yield from goal_controls(goal, layout.objective.start.line, folder_uri)
    for check, last in results.items():
        if where := layout.checks.get(check):
            yield Control(where.start.line, command(str(last), "show", folder_uri), where.end.line)


def _rulings(goal: Goal, layout: Layout, folder_uri: str) -> Iterator[Control]:
    """Lenses for the judge's rulings in a goal file. The goal page has them in its text instead."""
    found = result(goal)
    for name, met in criteria_met(goal).items():
        if (where := layout.criteria.get(name)) and where != layout.objective:
            title = (
                "✗ not met" if not met else "✓ met" if found == "proven" else f"{mark(goal)} met, but {found}"
            )
            yield Control(where.start.line, command(title, "show", folder_uri), where.end.line)


def file_controls(
    file: GoalFile, page: KeptPage | None, folder_uri: str | None, place: str
) -> Iterator[Control]:
    """`place` names the folder in the titles, for a file that is outside it."""
    top, goal = file.objective.start.line, page.goal if page else None
    own = goal if goal and file.is_source_of(goal) and not isinstance(goal.status, Cleared) else None
    other = goal if goal and not own and not goal.finished else None
    if file.reading.spec.objective:
        if own and file.reading.spec != own.source_spec:
            yield Control(top, command("Apply edits", "apply", folder_uri, source=file.uri))
        if not (goal and goal.work) and not (own and not own.finished):
            instead = " instead" if other else ""
            yield Control(top, command(f"Run{place}{instead}", "set", folder_uri, source=file.uri))
            yield Control(
                top, command(f"Draft contract{place}{instead}", "draft", folder_uri, source=file.uri)
            )
    if own and page and folder_uri:
        layout = file.layout(own.spec)
        yield from page_controls(own, page.results, layout, folder_uri)
        yield from _rulings(own, layout, folder_uri)
    elif other:
        yield Control(
            top,
            command(f"Another goal{place} is {other.status.kind}: {other.title}", "show", folder_uri),
        )


def comment_controls(lines: list[str], path: str, goal: Goal | None, folder_uri: str) -> Iterator[Control]:
    for comment in itertools.islice(goal_comments(lines), MOST_COMMENTS):
        own = goal if goal and is_source_of(comment, path, goal.spec.objective) else None
        if own is None or own.finished:
            run = command(
                "Run as goal", "set", folder_uri, text=comment_objective(comment, path), literal=True
            )
            yield Control(comment.line, run, comment.last_line)
        if own and not isinstance(own.status, Cleared):
            for control in goal_controls(own, comment.line, folder_uri):
                yield replace(control, last_line=comment.last_line)
