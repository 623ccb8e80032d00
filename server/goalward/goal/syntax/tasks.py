"""A plan's tasks have fields of their own, such as `**Files:**`. Those are not the whole goal's."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from goalward.goal.known_commands import is_plain_command
from goalward.goal.spelling import squeezed
from goalward.goal.syntax.fields import FIELDS, Label, read_label
from goalward.goal.syntax.markdown import CHECKBOX, HEADING, Block, Line

_TASK = re.compile(
    r"\W{0,8}(?:[0-9.]{1,6}\s)?(?:(?:(?:sub-?)?task|phase|step|stage|milestone|part|chunk|slice|wave|sprint"
    r"|iteration|(?:user )?story|этап|задача|шаг|фаза)[\s#:-]{0,3}(?:[a-z]?[0-9]|[a-z]\b|[ivx]{1,4}\b)"
    r"|task:|(?:t|us|m)-?[0-9])",
    re.I,
)
_AS_A_HEADING = re.compile(r"\*\*|__|\w{4,9} \w{1,3}[:.]")  # bold, or as in "Task 1: …"
_NUMBERED = re.compile(r"\W{0,4}[0-9]{1,3}[.):]")
_OF_ANY_PART = {"files", "goal", "objective", "scope"}
_BELOW_HEADINGS = 7


@dataclass
class _Part:
    """A heading that is no field, with the labels under it."""

    level: int
    is_task: bool
    has_steps: bool
    labels: list[Label] = field(default_factory=list)


def lines_of_tasks(blocks: Sequence[Block]) -> set[int]:
    """The lines that start with a field's name, but are part of one task."""
    lines = [(line, _field_label(line)) for line in blocks if isinstance(line, Line) and line.text.strip()]
    return {label.name.number for label in (*_in_steps(lines), *_in_numbered_steps(lines), *_in_parts(lines))}


def _field_label(line: Line) -> Label | None:
    label = read_label(line)
    return label if label and label.field else None


def _in_steps(lines: Sequence[tuple[Line, Label | None]]) -> Iterator[Label]:
    """Labels inside checkbox steps. If every checkbox has a field's label, they are the goal's own fields."""
    boxes = [label for line, label in lines if CHECKBOX.match(line.text)]
    if all(label and (label.field != "check" or is_plain_command(label.value.text)) for label in boxes):
        return
    step_indent: int | None = None
    for line, label in lines:
        within = step_indent is not None and line.indent > step_indent
        is_box = bool(CHECKBOX.match(line.text))
        if not within:
            step_indent = line.indent if is_box else None
        if label and (is_box or (within and not _is_meant_to_run(label, line))):
            yield label


def _in_numbered_steps(lines: Sequence[tuple[Line, Label | None]]) -> Iterator[Label]:
    step_indent: int | None = None
    for line, label in lines:
        if step_indent is None or line.indent <= step_indent:
            step_indent = line.indent if not label and _NUMBERED.match(line.text.lstrip()) else None
        elif label and squeezed(label.name.text) in _OF_ANY_PART:
            yield label


def _in_parts(lines: Sequence[tuple[Line, Label | None]]) -> Iterator[Label]:
    parts = list(_parts(lines))
    repeats = Counter(name for part in parts for name in {squeezed(each.name.text) for each in part.labels})
    by_number = {line.number: line for line, _ in lines}
    last_task = next((part for part in reversed(parts) if part.is_task or part.has_steps), None)
    for part in parts:
        for label in part.labels:
            name, line = squeezed(label.name.text), by_number[label.name.number]
            # A field added at the end of a plan, in Goalward's own spelling, applies to the whole plan.
            appended = _is_own_spelling(label, line) and part is last_task and repeats[name] == 1
            if appended or _is_meant_to_run(label, line):
                continue
            if part.is_task or (name in _OF_ANY_PART and (part.has_steps or repeats[name] > 1)):
                yield label


def _parts(lines: Sequence[tuple[Line, Label | None]]) -> Iterator[_Part]:
    open_parts: list[_Part] = []
    titles = sum(line.text.startswith("# ") for line, _ in lines)
    for line, label in lines:
        heading = HEADING.match(line.text)
        text = line.without(HEADING).text
        level = (
            len(heading[1])
            if heading
            else _BELOW_HEADINGS * bool(_AS_A_HEADING.match(text) and _TASK.match(text))
        )
        while level and open_parts and open_parts[-1].level >= level:
            open_parts.pop()
        if level and not label and (level > 1 or titles > 1):
            is_task = bool(_TASK.match(text)) or any(part.is_task for part in open_parts)
            open_parts.append(_Part(level, is_task, bool(_NUMBERED.match(text))))
            yield open_parts[-1]
        elif open_parts:
            open_parts[-1].labels += [label] if label else []
            open_parts[-1].has_steps |= bool(CHECKBOX.match(line.text)) and not label


def _is_own_spelling(label: Label, line: Line) -> bool:
    return line.text.startswith(f"{FIELDS[str(label.field)].label}:")


def _is_meant_to_run(label: Label, line: Line) -> bool:
    """Every task must be done, so a task's check holds for the goal too."""
    return label.field == "check" and (_is_own_spelling(label, line) or is_plain_command(label.value.text))
