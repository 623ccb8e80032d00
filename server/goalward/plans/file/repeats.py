"""Plans often say their work twice: described here, and tracked or summed up there. It is to run once."""

import re
from collections.abc import Iterator

from goalward.plans.file.ids import identified, numbering, task_heading
from goalward.plans.file.lists import numbered_lists
from goalward.plans.file.marks import status_of
from goalward.plans.file.outline import Node
from goalward.plans.file.sections import Section, explains, own_boxes
from goalward.plans.file.words import CRITERIA, WORK

_Name = tuple[str, ...]


def tracked_elsewhere(steps: list[Node], with_work: set[Node], root: Node) -> set[Node]:
    """The steps that have no box, where a box or a checklist in another place has their name."""
    named = list(_named(root, ()))
    trackers = {
        name: parent for name, node, parent in named if node in with_work or (node.box and not node.level)
    }
    # Two siblings with one number are two steps.
    repeats = {node for name, node, parent in named if trackers.get(name, parent) is not parent}
    return {step for step in steps if step in repeats and not any(each.box for each in step.below())}


def set_aside_tracked_tasks(root: Node) -> None:
    """`Task 2` is described under its heading, and has its box in a list of all the tasks."""
    headings = [node for node in root.below() if node.level and node.is_task and task_heading(node.title)]
    inside = {node for heading in headings for node in heading.below()}
    inside |= {each for node in root.below() if node.aside for each in (node, *node.below())}
    boxes = (node for node in root.below() if node.box and not node.level and node not in inside)
    tracked = {identified(box.title, heading=True)[0] for box in boxes if task_heading(box.title)}
    for heading in headings:
        has_marks = (
            heading.box or status_of(heading) or any(each.box or each.is_task for each in heading.below())
        )
        if not has_marks and identified(heading.title, heading=True)[0] in tracked:
            heading.aside = True


def set_aside_summaries(sections: list[Section]) -> None:
    """A list of boxes such as `Phase 2` only sums up, if those phases have checklists of their own."""
    with_boxes = {
        _label(each.node): each.node for each in sections if own_boxes(each) and not explains(each.above)
    }
    with_boxes.pop(None, None)
    for section in (each for each in sections if not any(numbering(node.title) for node in each.path)):
        boxes = own_boxes(section)
        repeats = {box: phase for box in boxes if (phase := with_boxes.get(_label(box)))}
        if sum(_is_called(box, phase) for box, phase in repeats.items()) > 1:
            for box in repeats:
                box.aside = True


def _is_called(box: Node, heading: Node) -> bool:
    said, name = (identified(node.title, heading=True)[1].casefold().rstrip(".") for node in (box, heading))
    return said.startswith(name) or name.startswith(said)


def _label(node: Node) -> tuple[str, str] | None:
    return found[:2] if (found := numbering(node.title)) and found.label else None


def _named(parent: Node, within: _Name) -> Iterator[tuple[_Name, Node, Node]]:
    """`Step 1` of one numbered heading is not `Step 1` of the next. A bare number is no name."""
    for child in (each for each in parent.children if not each.aside):
        found = numbering(child.title)
        name = (*within, f"{found.label} {found.number}") if found else within
        if found and found.label:
            yield name, child, parent
        if child.level:
            yield from _named(child, name)


def sums_up(last: Node, others: list[Node]) -> bool:
    """Whether the last of a series, such as `6. Order of work`, only lists the ones before it."""
    if len(others) < 3 or not WORK.search(last.title) or CRITERIA.search(last.title):
        return False
    items = [_words(item.title) for run in numbered_lists(last) for item in run.items]
    return len(items) == len(others) and all(
        words & _words(other.title) for words, other in zip(items, others, strict=True)
    )


def names_most(items: list[Node], steps: list[Node]) -> bool:
    """Whether most of the steps come again among the items, by most of their words."""
    said = [words for item in items if (words := _words(item.title))]
    titles = [_words(step.title) for step in steps]
    return sum(any(len(words & title) * 2 > len(words) for words in said) for title in titles) * 2 > len(
        steps
    )


def _words(title: str) -> set[str]:
    return set(re.findall(r"\w{4,}", title.casefold()))
