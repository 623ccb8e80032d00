"""One version of a goal file, as it was read."""

import os
from pathlib import Path

from lsprotocol import types
from msgspec import Struct

from goalward.goal.spec import GoalSpec
from goalward.goal.state import Goal
from goalward.goal.syntax import Reading, Span, read_goal
from goalward.lsp.layout import Layout
from goalward.lsp.text import Text
from goalward.plans.run import plan_of


class GoalFile(Struct, frozen=True):
    uri: str
    path: Path
    folder: Path | None  # the one that its paths are relative to
    text: Text
    reading: Reading
    found: dict[str, bool]  # whether each path that the reading depends on existed

    @classmethod
    def read(cls, uri: str, path: Path, folder: Path | None, text: Text) -> "GoalFile":
        found: dict[str, bool] = {}
        reading = read_goal(str(text), lambda name: found.setdefault(name, exists(folder, name)))
        return cls(uri, path, folder, text, reading, found)

    def holds_in(self, folder: Path | None) -> bool:
        """Whether the same text would still be read in the same way, given which paths exist now."""
        return folder == self.folder and all(exists(folder, name) == was for name, was in self.found.items())

    def range(self, span: Span) -> types.Range:
        start = self.text.position(span.line, span.column)
        return types.Range(start, self.text.position(span.end_line, span.end_column))

    @property
    def objective(self) -> types.Range:
        """The objective's first line, or the top of a file that has no objective yet."""
        for field in ("objective", "outcome"):
            for entry in self.reading.entries:
                if entry.field == field:
                    return self._first_line(entry.span)
        return self.text.line_range(0)

    def is_source_of(self, goal: Goal) -> bool:
        return goal.source is not None and not plan_of(goal) and Path(goal.source) == self.path

    def layout(self, spec: GoalSpec) -> Layout:
        """Parts are matched by their text, so a line that has been edited gets no verdict."""
        spans: dict[tuple[str, str], Span] = {}
        first_of_field: dict[str, Span] = {}
        for entry in self.reading.entries:
            spans.setdefault((entry.field, entry.value), entry.span)
            first_of_field.setdefault(entry.field, entry.span)
        written = self.reading.spec.criteria()
        criteria = {}
        for name, text in spec.criteria().items():
            if name.startswith("subgoal"):
                span = spans.get(("subgoal", text))
            else:
                span = first_of_field.get(name) if written.get(name) == text else None
            if span:
                criteria[name] = self._first_line(span)
        checks = {
            check: self._first_line(spans["check", check])
            for check in spec.checks
            if ("check", check) in spans
        }
        return Layout(self.objective, criteria, checks)

    def _first_line(self, span: Span) -> types.Range:
        return (
            self.range(span) if span.end_line == span.line else self.text.line_range(span.line, span.column)
        )


def exists(folder: Path | None, name: str) -> bool:
    return folder is not None and os.path.lexists(folder / name)
