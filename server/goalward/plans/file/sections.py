"""The sections of a Markdown plan, and what each is for: work, its criteria, or an explanation."""

import re
from collections.abc import Iterator

from msgspec import Struct

from goalward.goal.syntax.markdown import Line
from goalward.plans.file.outline import Node
from goalward.plans.file.words import (
    BACKGROUND,
    CONDITION,
    CRITERIA,
    TASKS,
    WORK,
)

_LEAD_IN = re.compile(r"\s*(?:[-*] )?(\*\*[^*]{1,60}\*\*:?|[^:]{1,60}:)\s*")


class Section(Struct, frozen=True):
    node: Node
    above: tuple[Node, ...]  # the headings that it stands under, without the file's title

    @property
    def path(self) -> tuple[Node, ...]:
        return (*self.above, self.node)


def sections_under(heading: Node, above: tuple[Node, ...], title: Node | None) -> Iterator[Section]:
    for child in heading.children:
        if child.level and child is not title:
            yield Section(child, above)
        if child.level:
            yield from sections_under(child, above if child is title else (*above, child), title)


def boxes_in(node: Node) -> list[Node]:
    return [each for each in node.below() if each.box and not each.level and not each.aside]


def own_boxes(section: Section) -> list[Node]:
    if any(node.aside for node in section.path):
        return []
    return [each for each in section.node.children if each.box and not each.level and not each.aside]


def is_criteria(section: Section, tops: list[Node]) -> bool:
    """Whether its boxes say how to check work that the rest of the file describes."""
    if section.node in tops:
        return follow_criteria_line(section.node)
    return any(CRITERIA.search(node.title) and not TASKS.match(node.title) for node in section.path)


def follow_criteria_line(node: Node) -> bool:
    """Whether all its own boxes stand under a line such as `**Acceptance criteria:**`."""
    lead = ""
    for part in node.content:
        if isinstance(part, Line) and _LEAD_IN.fullmatch(part.text):
            # A line that is not bold only divides the list under a bold one.
            lead = lead if "**" in lead and "**" not in part.text and CRITERIA.search(lead) else part.text
        elif isinstance(part, Node) and part.box and not part.level and not CRITERIA.search(lead):
            return False
    return True


def state_results(boxes: list[Node]) -> bool:
    """Whether they say what must hold, rather than what to do."""
    return sum(bool(CONDITION.search(box.title)) for box in boxes) * 2 > len(boxes)


def are_most_of(sections: list[Section], root: Node) -> bool:
    boxes = sum(each.size for section in sections for each in section.node.children if not each.level)
    headings = sum(node.level > 0 for node in root.below())
    return boxes * 2 >= root.size - 1 - headings


def explains(path: tuple[Node, ...]) -> bool:
    """By the nearest heading that says anything on it."""
    for node in reversed(path):
        if TASKS.match(node.title) and not CRITERIA.search(node.title):
            return False
        if node.aside or BACKGROUND.search(node.title) or CRITERIA.search(node.title):
            return not re.search("implementation|breakdown", node.title, re.I) or bool(
                re.search("notes|current", node.title, re.I)
            )
        if WORK.search(node.title):
            return False
    return False


def names_work(path: tuple[Node, ...]) -> bool:
    return any(WORK.search(node.title) for node in path) and not explains(path)
