"""Puts right what a plan's levels and indentation say, where the author cannot have meant it."""

import re

from goalward.goal.syntax.fields import read_label
from goalward.goal.syntax.markdown import BULLET, Block, Line
from goalward.plans.file.ids import is_within, numbering, own_id, task_heading
from goalward.plans.file.marks import without_mark
from goalward.plans.file.outline import Node

CHECKS_HEADING = re.compile(r"\W{0,8}(?:validation|verification|test) commands\W*$", re.I)
_STARTS_ANEW = re.compile(r"\s*(?:--|[_*>|#<]|[\w -]{1,30}:(?:\s|$))")
_FULL_LINE = 60  # a shorter line was not broken for its length
_LONGEST_TITLE = 600


def regroup(heading: Node) -> None:
    content: list[Node | Block] = []
    for part in heading.content:
        content.append(part)
        if isinstance(part, Node) and part.level:
            regroup(part)
            content += _tasks_taken_from(part) if _sets_terms(part) else ()
    number = found.number if (found := numbering(heading.title)) else ""
    heading.content = _nested_by_id(_with_checks_adopted(content), number)
    for box in (child for child in heading.children if not child.level):
        for node in (box, *box.below()):
            unwrap(node)


def is_check(block: Block) -> bool:
    return block.text.startswith("check:")


def unwrap(item: Node) -> None:
    """Takes the lines that a title's sentence runs on to into the title."""
    last = item.unticked.rstrip()
    while item.content and isinstance(line := item.content[0], Line) and len(item.title) < _LONGEST_TITLE:
        text = line.text.strip()
        if (
            not text
            or BULLET.match(text)
            or _STARTS_ANEW.match(text)
            or without_mark(last).endswith((".", ":", "!", "?", "**"))
        ):
            return
        if not (text[0].islower() or text[0] == "(" or len(without_mark(last)) >= _FULL_LINE):
            return
        item.title, last = (
            f"{item.title if item.box else without_mark(item.title)} {line.without_comment().text.strip()}",
            line.text.rstrip(),
        )
        del item.content[0]


def _sets_terms(heading: Node) -> bool:
    label = read_label(heading.line)
    return heading.level > 1 and bool(CHECKS_HEADING.match(heading.title) or (label and label.field))


def _tasks_taken_from(heading: Node) -> list[Node | Block]:
    """`### Task 1` may follow `## Validation Commands` with no heading between them."""

    def is_task(part: Node | Block) -> bool:
        if not isinstance(part, Node) or not part.level:
            return False
        return bool(part.box or task_heading(part.title) or (lists_checks and numbering(part.title)))

    label = read_label(heading.line)
    lists_checks = not label or label.field == "check" or CHECKS_HEADING.match(heading.title)
    first = next((at for at, part in enumerate(heading.content) if is_task(part)), len(heading.content))
    heading.content, taken = heading.content[:first], heading.content[first:]
    return taken


def _with_checks_adopted(content: list[Node | Block]) -> list[Node | Block]:
    """Checks straight under a box, though not indented, are its own, unless only the last box has any."""
    owners: dict[int, Node] = {}
    box = None
    for at, part in enumerate(content):
        if isinstance(part, Node):
            box = None if part.level or part.ends_in_blank else part
        elif box and is_check(part):
            owners[at] = box
        else:
            box = None
    boxes = [part for part in content if isinstance(part, Node) and not part.level]
    if all(owner is boxes[-1] for owner in owners.values()):
        return content
    for at, owner in owners.items():
        owner.content.append(content[at])
    return [part for at, part in enumerate(content) if at not in owners]


def _is_part_of(name: str, whole: str, node: Node) -> bool:
    """A lone `T47.5` was put in after `T47`, which is still work of its own."""
    return (
        is_within(name, whole)
        and not whole.startswith("T")
        and bool(node.children or name.endswith((".0", ".1")))
    )


def _nested_by_id(content: list[Node | Block], heading: str) -> list[Node | Block]:
    """`1.1` is part of the `1.` above it, though it is not indented.

    `heading` is the number of their heading. Under `## 1.`, a `1.0` is only its first part.
    """
    kept: list[Node | Block] = []
    above: list[tuple[str, Node]] = []
    for part in content:
        if not isinstance(part, Node):
            kept.append(part)
            continue
        name = (
            "" if part.level or part.title.lstrip("*_").startswith("#") else own_id(part.title)
        )  # or an issue's
        while above and not _is_part_of(name, *above[-1]):
            above.pop()
        (above[-1][1].content if above else kept).append(part)
        above.append(("" if name == f"{heading}.0" else name, part))
    return kept
