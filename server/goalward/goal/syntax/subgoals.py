"""Reading a `subgoal` field: one subgoal for each item or line."""

from collections.abc import Iterator

from goalward.goal.syntax.markdown import BULLET, HEADING, Block, Fence, Line, joined, span_of, trimmed
from goalward.goal.syntax.reading import Entry
from goalward.goal.syntax.sections import Section


def read_subgoals(section: Section) -> Iterator[Entry]:
    groups: list[list[Block]] = []
    for block in section.value:
        if groups and _belongs(block, groups[-1], section):
            groups[-1].append(block)
        elif block.text.strip():
            groups.append([block])
    for first, *rest in groups:
        blocks = trimmed(
            [first.without(HEADING).without(BULLET) if isinstance(first, Line) else first, *rest]
        )
        if blocks:
            text = "\n".join(filter(None, (joined(blocks[:1]), joined(blocks[1:]))))
            yield Entry("subgoal", text, span_of(blocks), section.label.name.span)


def _belongs(block: Block, group: list[Block], section: Section) -> bool:
    """Whether `block` is more of the subgoal in `group`."""
    first, last = group[0], group[-1]
    if isinstance(block, Fence) or not block.text.strip():
        return True
    is_item = bool(BULLET.match(block.text))
    if first is section.label.value:
        return not (is_item and section.label.plural) or first.text.endswith((":", "："))
    if block.indent > first.indent:
        return True
    if BULLET.match(first.text):
        return not is_item and bool(last.text.strip()) and block.text.lstrip()[0].islower()  # wrapped
    # "None of these may happen:" means nothing without its list, nor the list without it.
    return is_item and bool(first.text.rstrip().endswith((":", "：")) or HEADING.match(first.text))
