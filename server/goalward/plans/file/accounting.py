"""What a Markdown plan holds besides its tasks, and which reading was taken where there were several."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from goalward.goal.syntax.fields import read_label
from goalward.goal.syntax.markdown import Line
from goalward.goal.text import counted, listed
from goalward.plans.file.ids import is_within, numbering, own_id, plain, task_heading
from goalward.plans.file.lists import bullet_lists, numbered_lists
from goalward.plans.file.model import Item, LeftOut
from goalward.plans.file.outline import Node
from goalward.plans.file.words import BACKGROUND, CRITERIA, DONE_SIGNS, FINISHED, FUTURE, state_of

_TABLE_RULE = re.compile(r"\s*\|[\s|:]*-[\s|:-]*")
_BOX_IN_CODE = re.compile(r"^[ \t]*[-*+] \[ \] ", re.M)
_MOST_NAMED = 12
_WORD = re.compile(r"\w")


def left_out(node: Node) -> LeftOut:
    """A heading or a box, with all that stands under it."""
    inside = [node, *node.below()]
    headings = [each for each in inside if each.level]
    numbered = [each for each in headings if numbering(each.title)]
    counts = {
        "unticked item": sum(each.box is not None and not each.box.ticked for each in inside),
        "numbered heading": len(numbered) if len(numbered) > 1 or node in numbered else 0,
        "numbered item": sum(len(run.items) for each in headings for run in numbered_lists(each)),
        "list item": sum(len(run.items) for each in headings for run in bullet_lists(each)),
        "table row": sum(table.rows for each in headings for table in _tables(each)),
    }
    kind = next((kind for kind, count in counts.items() if count), "")
    return LeftOut(node.line.number, plain(node.title), counted(counts[kind], kind) if kind else "")


def beside_tasks(heading: Node, *, reaches_them: bool) -> Iterator[LeftOut]:
    """The lists and tables of a heading that has tasks, and its other text unless that is in theirs."""
    named = {child.line.number for child in heading.children}
    for run in (*numbered_lists(heading), *bullet_lists(heading)):
        # A bullet with boxes under it is only their label.
        for is_loose, stretch in groupby(
            run.items, lambda item: not (item.children or item.line.number in named)
        ):
            if is_loose and (items := list(stretch)):
                yield LeftOut(items[0].line.number, plain(items[0].title), counted(len(items), "list item"))
                parts = (part for item in items for part in (item.line, *item.content))
                named.update(part.span.line for part in parts if not isinstance(part, Node))
    for table in _tables(heading):
        yield LeftOut(table.head.number, plain(table.head.text), counted(table.rows, "table row"))
        named.update(range(table.head.number, table.head.number + table.rows + 2))
    is_named = in_field = False
    for part in heading.content:
        if isinstance(part, Node):
            is_named = in_field = False
        elif not isinstance(part, Line) and (boxes := len(_BOX_IN_CODE.findall(part.text))):
            yield LeftOut(part.span.line, "a block of code", counted(boxes, "list item"))
        elif not part.text.strip():
            in_field = False
        elif isinstance(part, Line) and _is_field(part):
            in_field = True
        elif not (reaches_them or is_named or in_field or part.span.line in named) and _WORD.search(
            part.text
        ):
            is_named = True
            yield LeftOut(part.span.line, plain(part.text))


def _is_field(line: Line) -> bool:
    """Checks, limits and constraints are read, and shown as such."""
    return bool(re.match(r"\s*--\w", line.text) or ((label := read_label(line)) and label.field))


@dataclass
class _Table:
    head: Line
    rows: int = 0


def _tables(node: Node) -> list[_Table]:
    tables: list[_Table] = []
    lines = [part for part in node.content if isinstance(part, Line) and part.text.lstrip().startswith("|")]
    for above, line in pairwise(lines):
        if _TABLE_RULE.fullmatch(line.text):
            tables.append(_Table(above))
        elif tables and line.number == tables[-1].head.number + tables[-1].rows + 2:
            tables[-1].rows += 1
    return [table for table in tables if table.rows]


def choices(tasks: Sequence[tuple[Node, Item]], rest: Sequence[LeftOut], root: Node) -> Iterator[str]:
    """It looks at the outcome alone, so a rule that picks the tasks cannot forget to speak."""
    if not tasks:
        return
    nodes = [node for node, _ in tasks]
    guessed = [node for node in nodes if not (node.box or task_heading(node.title))]
    kinds: dict[str, list[Node]] = {}
    for node in nodes:
        kinds.setdefault(_kind(node), []).append(node)
    criteria = sum(bool(each.box) for node in guessed for each in node.below())
    parts = sum(each.level > 0 for node in guessed for each in node.below())
    has_rival = any(
        part.has_open_boxes or "heading" in part.holds or (guessed and part.holds) for part in rest
    )
    # Items with no box are plainly the work only if they are the file's one list.
    is_one_list = list(kinds) == ["list item"] and _stand_together(nodes, root)
    if has_rival or criteria or parts or (guessed and not is_one_list):
        took = "; ".join(f"{counted(len(each), kind)}, {_span(each)}" for kind, each in kinds.items())
        inside = [
            counted(count, name) for count, name in ((parts, "heading"), (criteria, "checkbox item")) if count
        ]
        also = f" Read as parts of these, and not as tasks: {' and '.join(inside)}." * bool(inside)
        yield f"The plan can be read in more than one way. Taken as tasks: {took}.{also}"
    opened = {node for node, item in tasks if not (item.ticked or item.task.optional)}
    apart = [heading for heading in _apart(root, set(nodes)) if not opened.isdisjoint(heading.below())]
    named = {each for heading in apart for each in (heading, *heading.below())}
    unmarked = {node for node, item in tasks if item.ticked and not item.boxes}
    doubts = {
        "Also taken as tasks, though they stand apart from the numbered ones: those under": apart,
        "Taken as tasks, though they may only describe the work: those under": [
            each for each in root.below() if each not in named and _may_describe(each, opened)
        ],
        "Taken as tasks, though they may be for later: those under": [
            each
            for each in root.below()
            if each.level > 1
            and any(map(FUTURE.match, (each.title, *each.title.split()[:3])))
            and not opened.isdisjoint(each.below())
        ],
        "Run before their numbered parts, since they list work of their own:": [
            node
            for (node, item), (_, part) in pairwise(tasks)
            if node in opened and is_within(part.task.id, item.task.id)
        ],
        "Read as done, though they have unticked items:": [
            node for node, item in tasks if item.ticked and not all(box.ticked for box in item.boxes)
        ],
        "Read as done, by the words of the heading alone: those under": [
            each
            for each in root.below()
            if each.level
            and FINISHED.fullmatch(each.title)
            and not state_of(each.title)
            and not unmarked.isdisjoint(each.below())
        ],
        "Read as open, though their text has signs of being done:": [
            node for node in guessed if node in opened and _has_done_sign(node)
        ],
        "Read as work for later, which runs only with --task:": [
            node
            for node, item in tasks
            if item.task.optional and not (item.ticked or item.task.dropped or "]*" in node.line.text)
        ],
    }
    yield from (
        f"{words} {listed(list(map(_name, found)), _MOST_NAMED)}." for words, found in doubts.items() if found
    )


def _stand_together(items: list[Node], root: Node) -> bool:
    holder = next(node for node in (root, *root.below()) if items[0] in node.children)
    parts = [part for part in holder.content if isinstance(part, Node) or part.text.strip()]
    first = parts.index(items[0])
    return parts[first : first + len(items)] == items


def _kind(node: Node) -> str:
    if node.level:
        return "heading"
    if not node.box and node.title == node.line.text.strip():
        return "line"
    return "table row" if node.line.text.lstrip()[:1] == "|" else "checkbox item" if node.box else "list item"


def _name(node: Node) -> str:
    return str(LeftOut(node.line.number, plain(node.title)))


def _span(nodes: list[Node]) -> str:
    return f"from {_name(nodes[0])} to {_name(nodes[-1])}" if len(nodes) > 1 else _name(nodes[0])


def _may_describe(heading: Node, tasks: set[Node]) -> bool:
    is_worded_so = heading.level > 1 and (CRITERIA.search(heading.title) or BACKGROUND.search(heading.title))
    return bool(is_worded_so and not numbering(heading.title)) and any(
        child in tasks and not own_id(child.title) for child in heading.children
    )


def _has_done_sign(node: Node) -> bool:
    return any(sign in line for line in node.text_below() for sign in DONE_SIGNS)


def _apart(root: Node, tasks: set[Node]) -> list[Node]:
    """The outermost headings whose tasks have no number, of their own or from above, where others have."""

    def look(heading: Node, is_numbered: bool) -> tuple[list[Node], int]:
        own = [child for child in heading.children if child in tasks or (child.box and not child.level)]
        own = [child for child in own if not child.aside]
        has_numbers = is_numbered or any(
            numbering(each.title) if each.level else own_id(each.title) for each in own
        )
        apart, numbered = list[Node](), len(own) * has_numbers
        for child in heading.children:
            if child.level and child not in tasks and not child.aside:
                inside, count = look(child, is_numbered or (child.level > 1 and bool(numbering(child.title))))
                apart, numbered = apart + inside, numbered + count
        if heading is not root and ((own and not has_numbers) or (apart and not numbered)):
            apart = [heading, *(apart if numbered else ())]
        return apart, numbered

    apart, numbered = look(root, False)
    return apart if numbered > 1 else []
