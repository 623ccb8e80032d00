"""Deciding which field each line belongs to."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from goalward.goal.known_commands import KNOWN_COMMAND
from goalward.goal.syntax.fields import PAIRED, Label, read_label
from goalward.goal.syntax.markdown import BULLET, CHECKBOX, HEADING, RULE, Block, Fence, Line
from goalward.goal.syntax.reading import Mistake
from goalward.goal.syntax.shell import is_unfinished
from goalward.goal.syntax.tags import split_tags
from goalward.goal.syntax.tasks import lines_of_tasks

_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,})\s*")


@dataclass
class Section:
    """A field's name, and the blocks below it that are part of its value."""

    label: Label
    blocks: list[Block] = field(default_factory=list)
    first: Block | None = None  # the first and the last block of the value that are not blank
    last: Block | None = None
    has_nested: bool = False

    def add(self, block: Block) -> None:
        self.blocks.append(block)
        if block.text.strip():
            self.first = self.first or block
            self.last = block

    @property
    def value(self) -> list[Block]:
        return [self.label.value, *self.blocks] if self.label.value.text else self.blocks

    def continues_command(self, line: Line) -> bool:
        last = self.last or self.label.value
        unfinished = isinstance(last, Line) and is_unfinished(last.text) and last.number == line.number - 1
        is_indented = self.label.field == "check" and line.indent > self.label.indent
        return is_indented or (unfinished and self.label.field in ("check", "measure"))

    def takes(self, block: Block, label: Label | None) -> bool:
        """Whether the block belongs to this field.

        `label` is set if the block starts another field, which is then nested in this one.
        """
        own = self.label
        if own.field == "prove":
            return False
        if own.field in PAIRED and (label or self.first or own.value.text):  # it has one value
            return isinstance(block, Line) and self.continues_command(block)
        indented = block.indent > own.indent
        if isinstance(block, Line):
            if RULE.fullmatch(block.text):
                return False
            if (heading := HEADING.match(block.text)) and not indented:
                keeps_subheadings = own.level > 1 or own.field in ("objective", "outcome")
                return self._is_headed and keeps_subheadings and len(heading[1]) > own.level
        if isinstance(block, Line) and own.field == "boundaries" and _is_step(block):
            return False
        if label:
            return indented or (label.bulleted and not own.bulleted)
        if self._is_headed or indented or (isinstance(block, Line) and self.continues_command(block)):
            return True
        return not (own.bulleted and _is_item(block)) and self._goes_on_with(block)

    @property
    def _is_headed(self) -> bool:
        return bool(self.label.level) and not self.label.value.text

    def _goes_on_with(self, block: Block) -> bool:
        own = self.label
        last = self.last or own.value
        adjacent = not self.blocks or bool(self.blocks[-1].text.strip())
        structured = isinstance(block, Fence) or _is_item(block)
        if not last.text:
            is_command = block.text.startswith(("`", "$ ", "./")) or KNOWN_COMMAND.match(block.text)
            return adjacent or structured or own.field != "check" or bool(is_command)
        if isinstance(last, Line) and last.text.rstrip().endswith((":", "：")) and structured:
            return True
        if own.field != "check" and adjacent and last.text.rstrip().endswith(","):
            return True
        if self.first and _is_item(self.first):
            return _is_item(block) and (adjacent or _list_kind(block) == _list_kind(self.first))
        if own.value.text:
            return adjacent and own.plural and _is_item(block)
        return adjacent and isinstance(self.first, Fence) <= isinstance(block, Fence)


def read_sections(
    blocks: Sequence[Block],
    take_flags: Callable[[Line, bool], Line | None],
    mistakes: list[Mistake],
    as_text: Collection[int] = (),
) -> tuple[list[Block], list[Section]]:
    """The blocks outside any field, and the fields in order.

    `take_flags` is given each line that may hold limits, and whether it is the first. It returns what is
    left of the line. On the lines `as_text`, no name is a field's.
    """
    of_tasks = lines_of_tasks(blocks).union(as_text)
    outside, tagged = split_tags(blocks)
    loose, sections = _read_lines(outside, of_tasks, take_flags, mistakes)
    for label, inner in tagged:
        own, nested = _read_lines(inner, of_tasks, lambda line, _: take_flags(line, False), mistakes)
        sections += [Section(label, own, has_nested=bool(nested)), *nested]
    return loose, sections


def _read_lines(
    blocks: Sequence[Block],
    of_tasks: set[int],
    take_flags: Callable[[Line, bool], Line | None],
    mistakes: list[Mistake],
) -> tuple[list[Block], list[Section]]:
    def field_label(line: Line, underlined: bool) -> Label | None:
        label = None if line.number in of_tasks else read_label(line, underlined, paired=True)
        return label if label and label.field else None

    loose: list[Block] = []
    sections: list[Section] = []
    nested: list[Section] = []
    first, underline = True, -1
    for index, block in enumerate(blocks):
        if index == underline:
            continue
        label = None
        if isinstance(block, Line) and block.text.strip():
            following = blocks[index + 1] if index + 1 < len(blocks) else None
            underlined = isinstance(following, Line) and bool(_UNDERLINE.fullmatch(following.text))
            label = field_label(block, underlined)
            in_command = (
                label.field in ("check", "measure")
                if label
                else nested and nested[-1].continues_command(block)
            )
            if not in_command:
                rest = take_flags(block, first)
                if rest is None:
                    continue
                if rest is not block:
                    block, label = rest, field_label(rest, underlined)
            if label and _is_commented_out(label):
                message = f"After a single #, a {label.field} is only text. Remove the # to have it run."
                mistakes.append(Mistake("warning", "not-a-field", message, label.name.span))
                label = None
            if label and underlined and not label.value.text:
                underline = index + 1
        if block.text.strip():
            first = first and isinstance(block, Line) and bool(RULE.fullmatch(block.text))
            while nested and not nested[-1].takes(block, label):
                nested.pop()
        if label:
            if nested:
                nested[-1].has_nested = True
            nested.append(Section(label))
            sections.append(nested[-1])
        elif nested:
            nested[-1].add(block)
        else:
            loose.append(block)
    return loose, sections


def _is_step(line: Line) -> bool:
    """A checkbox with more than a path."""
    return bool(CHECKBOX.match(line.text)) and " " in line.without(BULLET).without_comment().text


def _list_kind(item: Block) -> tuple[bool, bool]:
    """After a blank line, another kind of marker starts another list."""
    return bool(CHECKBOX.match(item.text)), item.text.lstrip(" \t(")[:1].isdigit()


def _is_commented_out(label: Label) -> bool:
    return label.field in ("check", "measure") and label.level == 1 and bool(label.value.text)


def _is_item(block: Block) -> bool:
    return isinstance(block, Line) and bool(BULLET.match(block.text))
