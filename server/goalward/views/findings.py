"""A guard's finding, for a person and for a script."""

from collections.abc import Sequence
from typing import Any

from goalward.goal.accepting import finding_id
from goalward.goal.evidence import Finding
from goalward.goal.state import Question
from goalward.goal.text import one_line

WEAKENS = "Weakens the checks:"


def finding_line(found: Finding) -> str:
    place = ":".join(str(part) for part in (found.path, found.line) if part)
    text = f"{one_line(place, 1000)}: {found.message}" if place else found.message
    return f"cleared: {text} {found.cleared}" if found.cleared else f"{found.severity}: {text}"


def finding_object(found: Finding) -> dict[str, Any]:
    return {
        "id": finding_id(found),
        "message": found.message,
        "path": found.path,
        "line": found.line,
        "severity": found.severity,
        "rule": found.rule,
        "test": found.test[-1] if found.test else None,
        "cleared": found.cleared or None,
    }


def question_text(question: Question) -> str:
    """Marks a finding that weakens the checks, so that it does not read as harmless when it is
    shown alone.
    """
    return f"{WEAKENS} {question.text}" if question.weakens else question.text


def by_file(questions: Sequence[Question]) -> list[Question]:
    """Groups each file's findings at the place of its first one, which is its gravest."""
    groups: dict[tuple[str, str | None], list[Question]] = {}
    for asked in questions:
        groups.setdefault((asked.kind, asked.path), []).append(asked)
    return [asked for group in groups.values() for asked in group]
