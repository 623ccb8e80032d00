"""From a goal's text to what it asks for."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from goalward.goal.errors import GoalwardError
from goalward.goal.spec import Contract, GoalSpec, Limits
from goalward.goal.spelling import squeezed
from goalward.goal.syntax.blocks import read_blocks
from goalward.goal.syntax.boundaries import read_changeable, read_paths
from goalward.goal.syntax.checks import read_checks
from goalward.goal.syntax.fields import PAIRED, SWITCH
from goalward.goal.syntax.flags import LIMIT_FLAGS, read_flags, without_flags
from goalward.goal.syntax.markdown import LINE_END, Line, joined, span_of, trimmed
from goalward.goal.syntax.measures import read_measures
from goalward.goal.syntax.objective import read_objective
from goalward.goal.syntax.phrases import read_phrases
from goalward.goal.syntax.preamble import read_preamble
from goalward.goal.syntax.reading import Entry, Exists, Mistake, Reading, Span
from goalward.goal.syntax.sections import Section, read_sections
from goalward.goal.syntax.slips import find_slips
from goalward.goal.syntax.subgoals import read_subgoals
from goalward.goal.text import one_line

MAX_GOAL_BYTES = 64 * 1024
NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_START = Span(0, 0, 0, 0)


def read_goal(text: str, exists: Exists, given: Collection[str] = ()) -> Reading:
    """Never raises: whatever is wrong is among the mistakes. `given` are fields that come from elsewhere."""
    if refusal := _refusal(text):
        return Reading(GoalSpec(""), mistakes=(refusal,))
    mistakes: list[Mistake] = []
    flags = _Flags()
    preamble = read_preamble(read_blocks(text, mistakes), mistakes)
    blocks = preamble.blocks
    slips: list[Mistake] = []
    loose, sections = read_sections(blocks, flags.take, slips)
    measures = read_measures(sections, flags.entries, guarded(exists), given)
    if measures.as_text:
        flags, slips = _Flags(), []
        loose, sections = read_sections(blocks, flags.take, slips, measures.as_text)
    mistakes += [*slips, *(measures.mistakes if not flags.refuses_a_measure else ())]
    entries = [*preamble.limits, *flags.entries, *measures.entries]
    for section in (section for section in sections if section.label.field not in PAIRED):
        entries += _read_section(section, guarded(exists), mistakes)
    entries.sort(key=lambda entry: (entry.span.line, entry.span.column))
    objective, outside_fields = read_objective(loose, preamble.front_matter_end, sections, entries)
    entries += [*outside_fields, *read_phrases(blocks, {entry.field for entry in entries}, mistakes)]
    entries.sort(key=lambda entry: (entry.span.line, entry.span.column))
    spec = _spec(objective, entries)
    mistakes += flags.mistakes
    for block in blocks:
        if isinstance(block, Line) and block.text:
            mistakes += find_slips(block, block.number in flags.lines)
    if not spec.objective:
        message = 'The goal has no objective. Say what to do, such as "Make the failing tests pass".'
        if sections:
            message += f' "{sections[0].label.name.text}" at the start of a line is the name of a field.'
        mistakes.append(Mistake("error", "empty", message, _START))
    mistakes.sort(key=lambda mistake: (mistake.code == "empty", mistake.span))
    return Reading(spec, tuple(entries), tuple(mistakes))


def parse_goal(text: str, exists: Exists, given: Collection[str] = ()) -> GoalSpec:
    reading = read_goal(text, exists, given)
    for mistake in reading.mistakes:
        if mistake.severity == "error":
            place = f"Line {mistake.span.line + 1}: " if mistake.span.line else ""
            raise GoalwardError(place + mistake.message)
    return reading.spec


def parse_limits(text: str) -> Limits:
    line = Line(0, 0, " ".join(text.split()))
    flags = [
        flag for flag in read_flags(line) if not flag.entry or flag.entry.field in Limits.__struct_fields__
    ]
    for flag in flags:
        if flag.mistake and flag.mistake.code in ("bad-limit", "near-miss-flag"):
            raise GoalwardError(flag.mistake.message.partition(" If it is part")[0])
    if rest := without_flags(line, [flag for flag in flags if flag.entry]).text:
        known = ", ".join(f"{name} {limit.example}" for name, limit in LIMIT_FLAGS.items())
        raise GoalwardError(f'"{one_line(rest, 60)}" is not a limit. The limits are written {known}.')
    return _limits([flag.entry for flag in flags if flag.entry])


def field_at(text: str, line: int) -> str:
    """The field that a value typed on this line would belong to."""
    if _refusal(text):
        return "objective"
    lines = LINE_END.split(text)[: line + 1]
    lines[-1] += "x"
    _, sections = read_sections(read_blocks("\n".join(lines), []), _Flags().take, [])
    for section in reversed(sections):
        if section.label.field and section.value and span_of(section.value).end_line == line:
            return section.label.field
    return "objective"


def guarded(exists: Exists) -> Exists:
    """Any word may be asked about, and a file system raises for one too long to be a name."""
    return lambda path: len(path.encode(errors="replace")) <= 255 and "\0" not in path and exists(path)


def _refusal(text: str) -> Mistake | None:
    if len(text) > MAX_GOAL_BYTES or len(text.encode(errors="replace")) > MAX_GOAL_BYTES:
        message = "The goal is over 64 KB. Put the details in a file in the workspace, and name that file."
        return Mistake("error", "too-large", message, _START)
    if NOT_TEXT.search(text):
        return Mistake("error", "not-text", "The goal is not UTF-8 text. Save it as UTF-8.", _START)
    return None


class _Flags:
    """Takes the flags from the first line, and from lines that hold nothing else."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.mistakes: list[Mistake] = []
        self.lines: set[int] = set()
        self._limits: set[str] = set()

    @property
    def refuses_a_measure(self) -> bool:
        """Whether a measure or target flag was refused, so that it need not be reported as missing too."""
        return any(mistake.code in ("bad-measure", "bad-target") for mistake in self.mistakes)

    def take(self, line: Line, first: bool) -> Line | None:
        flags = list(read_flags(line))
        taken = [flag for flag in flags if not flag.mistake or flag.mistake.severity == "error"]
        rest = without_flags(line, taken)
        if rest.text and not first:
            return line
        self.lines.add(line.number)
        for flag in flags:
            if flag.mistake:
                self.mistakes.append(flag.mistake)
            if entry := flag.entry:
                if entry.field in self._limits:
                    message = "This limit is set twice. The later value counts."
                    self.mistakes.append(Mistake("warning", "repeated-limit", message, entry.span))
                self._limits |= {entry.field} - {"check", "prove", *PAIRED}
                self.entries.append(entry)
        return rest if rest.text else None


def _read_section(section: Section, exists: Exists, mistakes: list[Mistake]) -> list[Entry]:
    label = section.label
    entries: list[Entry] = []
    if label.field == "check":
        entries += read_checks(section, exists, mistakes)
    elif label.field == "prove":
        entries.append(Entry("prove", label.value.without_comment().text, label.value.span, label.name.span))
    elif label.field == "tests_may_change":
        entries += read_changeable(section, exists, mistakes)
    elif label.field == "subgoal":
        entries += read_subgoals(section)
    elif label.field and (blocks := trimmed(section.value)):
        below = joined(trimmed(section.blocks))
        text = "\n".join(filter(None, (label.value.text, below)))
        if label.carries_meaning:
            gap = "\n" if "\n" in below and not label.value.text else " "
            text = f"{label.name.text}:{gap}{text}"
        entries.append(Entry(label.field, text, span_of(blocks), label.name.span))
        if label.field == "boundaries":
            entries += read_paths(section, entries[0], exists, mistakes)
    if label.field == "check" and entries and all(entry.field != "check" for entry in entries):
        message = "No command was found here, so nothing runs. Put each command in backticks."
        mistakes.append(Mistake("warning", "no-command", message, label.name.span))
    if not entries and not section.has_nested:
        mistakes.append(
            Mistake("warning", "empty-field", f'"{label.name.text}" has no value.', label.name.span)
        )
    return entries


def _spec(objective: str, entries: Sequence[Entry]) -> GoalSpec:
    def values(field: str) -> list[str]:
        return [entry.value for entry in entries if entry.field == field]

    texts = {field: "\n".join(values(field)) or None for field in Contract.__struct_fields__}
    # If there is both prose and a list, keep only the prose as text. The list is enforced through `paths`.
    enforced = {entry.name_span for entry in entries if entry.field == "path"}
    prose = [
        entry.value for entry in entries if entry.field == "boundaries" and entry.name_span not in enforced
    ]
    texts["boundaries"] = "\n".join(prose) or texts["boundaries"]
    return GoalSpec(
        objective=objective,
        contract=Contract(**texts),
        checks=tuple(dict.fromkeys(values("check"))),
        subgoals=tuple(values("subgoal")),
        paths=tuple(values("path")),
        limits=_limits(entries),
        prove=next((SWITCH[squeezed(value)] for value in reversed(values("prove"))), None),
        tests_may_change=tuple(values("tests_may_change")),
        measure=next(iter(values("measure")), None),
        target=next(iter(values("target")), None),
    )


def _limits(entries: Sequence[Entry]) -> Limits:
    parsers = {limit.field: limit.parse for limit in LIMIT_FLAGS.values()}
    values: dict[str, Any] = {e.field: parsers[e.field](e.value) for e in entries if e.field in parsers}
    return Limits(**values)
