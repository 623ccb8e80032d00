"""Setting a plan's boxes. Every other byte stays."""

from collections.abc import Mapping, Sequence

from goalward.goal.plans.model import Box, Plan


def with_boxes(plan: Plan, wanted: Mapping[int, Sequence[bool]]) -> bytes:
    """`wanted` gives the boxes of the items at some places. A group's box follows its required tasks."""
    states: dict[Box, bool] = {}
    for at, ticks in wanted.items():
        states |= zip(plan.items[at].boxes, ticks, strict=True)
    groups = {group: True for at in wanted for group in plan.items[at].groups}
    for at, item in enumerate(plan.items):
        if not (item.task.optional or (all(wanted[at]) if at in wanted else item.ticked)):
            groups |= {group: False for group in item.groups if group in groups}
    parts, position = [], 0
    for box, ticked in sorted((states | groups).items(), key=lambda pair: pair[0].start):
        if ticked != box.ticked:
            parts += [plan.text[position : box.start], plan.marks[ticked]]
            position = box.end
    return "".join([*parts, plan.text[position:]]).encode()


def with_tick(plan: Plan, at: int) -> bytes:
    return with_boxes(plan, {at: [True] * len(plan.items[at].boxes)})
