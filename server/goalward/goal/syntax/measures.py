"""Reading `measure` and `target`. Documents use both words in prose, so they count only as a pair."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from goalward.goal.errors import GoalwardError
from goalward.goal.known_commands import is_prose, is_surely_a_command
from goalward.goal.measure.target import is_target, parse_target
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec
from goalward.goal.syntax.checks import read_checks
from goalward.goal.syntax.fields import PAIRED
from goalward.goal.syntax.flags import MEASURE_IS_PROSE
from goalward.goal.syntax.markdown import BULLET, Fence, Line, span_of, trimmed
from goalward.goal.syntax.reading import Entry, Exists, Mistake
from goalward.goal.syntax.sections import Section
from goalward.goal.syntax.strict import failing_with_any_line

NEEDS_TARGET = 'A measure needs a target, such as "<= 50", ">= 90" or "-20%".'
NEEDS_MEASURE = "A target needs a measure: a command that prints the number."
_MARKED = re.compile(r"[`\"'“]|\$ ")


@dataclass
class Measures:
    """What was read. `entries` come from the fields only, since the flags bring their own entries."""

    entries: list[Entry] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    as_text: set[int] = field(default_factory=set)  # the lines on which a name is no field after all


def read_measures(
    sections: Sequence[Section], flags: Sequence[Entry], exists: Exists, given: Collection[str]
) -> Measures:
    """`given` lists which of `measure` and `target` the command line has supplied."""
    found, unmarked, slips = Measures(), [], list[Mistake]()
    measures = [entry for entry in flags if entry.field == "measure"]
    targets = [entry for entry in flags if entry.field == "target"]
    for section in sections:
        if section.label.field == "measure" and (entries := _command(section, exists, slips)):
            found.entries += entries
        elif section.label.field == "target" and (entry := _value(section)):
            found.entries.append(entry)
        elif section.label.field == "measure" and (entry := _value(section)):
            unmarked.append(entry)
    commands = [*measures, *(entry for entry in found.entries if entry.field == "measure")]
    written = [*targets, *(entry for entry in found.entries if entry.field == "target")]
    valid = [entry for entry in written if is_target(entry.value)]
    has_target = bool(valid) or "target" in given
    is_meant = measures or has_target or any(is_surely_a_command(entry.value) for entry in commands)
    if (commands and is_meant) or "measure" in given:
        found.mistakes += [slip for slip in slips if slip.code == "typography"]
        found.mistakes += _one_of_each(commands, valid if has_target else written, has_target)
        found.entries = [entry for entry in found.entries if entry.field != "target" or entry in valid]
    else:
        found.mistakes += [Mistake("error", "no-measure", NEEDS_MEASURE, entry.span) for entry in targets]
        found.mistakes += _without_measure(valid, unmarked) if not targets else []
        found.entries = []
    counted = {entry.name_span for entry in found.entries}
    names = (section.label.name for section in sections if section.label.field in PAIRED)
    found.as_text = {name.number for name in names if name.span not in counted}
    return found


def with_measure_flags(spec: GoalSpec, measure: str | None, target: str | None) -> GoalSpec:
    """The shell's flags override the text. Raises GoalwardError unless the two then make a pair."""
    if measure is not None and (not measure.strip() or is_prose(measure.strip())):
        raise GoalwardError(MEASURE_IS_PROSE if measure.strip() else "--measure needs a command.")
    if target is not None:
        parse_target(target)
    command = failing_with_any_line(measure.strip()) if measure else spec.measure
    spec = replace(spec, measure=command, target=" ".join(target.split()) if target else spec.target)
    if bool(spec.measure) != bool(spec.target):
        raise GoalwardError(NEEDS_TARGET if spec.measure else NEEDS_MEASURE)
    return spec


def _command(section: Section, exists: Exists, mistakes: list[Mistake]) -> list[Entry]:
    """The measure's entry, and entries for any prose around it.

    Empty unless the text is marked as code or is surely a command.
    """
    entries = list(read_checks(section, exists, mistakes))
    commands = [entry for entry in entries if entry.field == "check"]
    if len(commands) != 1:
        return []
    [command], first = commands, trimmed(section.value)[0]
    if not isinstance(first, Fence):
        is_marked = _MARKED.match(first.without(BULLET).text) and len(entries) == 1
        if is_prose(command.value) if is_marked else not is_surely_a_command(command.value):
            return []
    measure = Entry("measure", command.value, command.span, command.name_span)
    return [measure if entry is command else entry for entry in entries]


def _value(section: Section) -> Entry | None:
    lines = [block for block in trimmed(section.value) if isinstance(block, Line)]
    if not lines:
        return None
    value = lines[0].without_comment()
    # Strip a list's dash, but not on the label's own line: in `target: - 20%` it is a minus.
    value = value if lines[0] is section.label.value else value.without(BULLET)
    return Entry(str(section.label.field), value.text, span_of([value]), section.label.name.span)


def _one_of_each(commands: Sequence[Entry], targets: Sequence[Entry], has_target: bool) -> list[Mistake]:
    mistakes = [
        Mistake(
            "error", "several-measures", f"A goal has one {entry.field}, and this is a second.", entry.span
        )
        for entries in (commands, targets)
        for entry in entries[1:]
        if has_target and entry.value != entries[0].value
    ]
    for entry in targets:
        try:
            parse_target(entry.value)
        except GoalwardError as error:
            repaired = next(filter(is_target, [f"<= {entry.value}"]), None)
            mistakes.append(Mistake("error", "bad-target", str(error), entry.span, repaired))
    if commands and not (targets or has_target):
        mistakes.append(Mistake("error", "no-target", NEEDS_TARGET, commands[0].span))
    return mistakes


def _without_measure(targets: Sequence[Entry], unmarked: Sequence[Entry]) -> list[Mistake]:
    if not (targets and unmarked):
        message = f"This is read as text. {NEEDS_MEASURE}"
        return [Mistake("warning", "no-measure", message, entry.span) for entry in targets[:1]]
    entry = unmarked[0]
    message = "This is read as text, and is not run. If it is a command, put it in backticks."
    repaired = None if is_prose(entry.value) else f"`{entry.value}`"
    return [Mistake("warning", "no-measure", message, entry.span, repaired)]
