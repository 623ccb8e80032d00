"""Setting a plan's boxes. Every other byte stays."""

from collections.abc import Mapping, Sequence

from goalward.goal.records import replace
from goalward.plans.file.model import Box, Item, Plan
from goalward.plans.file.reading import read_plan


def with_boxes(plan: Plan, wanted: Mapping[int, Sequence[bool]]) -> Plan:
    """`wanted` gives the boxes of the items at some places. A group's box follows its required tasks."""
    states: dict[Box, bool] = {}
    for at, ticks in wanted.items():
        states |= zip(plan.items[at].boxes, ticks, strict=True)
    groups = {group: True for at in wanted for group in plan.items[at].groups}
    for at, item in enumerate(plan.items if groups else ()):
        if not (item.task.optional or (all(wanted[at]) if at in wanted else item.ticked)):
            groups |= {group: False for group in item.groups if group in groups}
    flipped = {box for box, ticked in (states | groups).items() if ticked != box.ticked}
    if not flipped:
        return plan
    parts, position = [], 0
    for box in sorted(flipped, key=lambda box: box.start):
        parts += [plan.text[position : box.start], box.marks[not box.ticked]]
        position = box.end
    text = "".join([*parts, plan.text[position:]])
    if any(
        box.marks != (" ", "x") or box.end - box.start != 1 for box in flipped
    ):  # the boxes further down have moved
        return read_plan(text.encode(), plan.name)
    items = (
        _flip(item, flipped) if at in wanted or (groups and item.groups) else item
        for at, item in enumerate(plan.items)
    )
    return replace(plan, text=text, items=tuple(items))


def with_tick(plan: Plan, at: int) -> bytes:
    return with_boxes(plan, {at: [True] * len(plan.items[at].boxes)}).text.encode()


def _flip(item: Item, flipped: set[Box]) -> Item:
    """As it would be read again, which takes a long plan far longer."""

    def flip(boxes: tuple[Box, ...]) -> tuple[Box, ...]:
        return tuple(replace(box, ticked=not box.ticked) if box in flipped else box for box in boxes)

    boxes = flip(item.boxes)
    deciding = boxes[:1] if item.has_own_box else boxes
    ticked = all(box.ticked for box in deciding) if deciding else item.ticked
    return replace(item, ticked=ticked, boxes=boxes, groups=flip(item.groups))
