"""Merging two versions of a plan, so that a tick conflicts with nothing."""

from collections.abc import Callable

from goalward.goal.errors import GoalwardError
from goalward.plans.file.matching import matched
from goalward.plans.file.model import Box, Plan
from goalward.plans.file.reading import read_plan
from goalward.plans.file.ticking import with_boxes

# Merges the base, our side and their side line by line. None if they conflict.
MergeLines = Callable[[bytes, bytes, bytes], bytes | None]


def merged(name: str, base: bytes, ours: bytes, theirs: bytes, merge_lines: MergeLines) -> bytes | None:
    """The text is merged without the ticks, which are then put back. None if something else conflicts."""
    try:
        old, mine, other = (read_plan(content, name) for content in (base, ours, theirs))
        if (text := merge_lines(base, ours, _without_ticks(old, other))) is not None:
            return _with_ticks(old, other, read_plan(text, name)).text.encode()
        if (text := merge_lines(base, _without_ticks(old, mine), _without_ticks(old, other))) is not None:
            return _with_ticks(old, other, _with_ticks(old, mine, read_plan(text, name))).text.encode()
    except GoalwardError:  # it is no plan
        pass
    return None


def with_ticks_of(name: str, base: bytes, ticked: bytes, edited: bytes) -> bytes | None:
    """`edited`, with the ticks that `ticked` has gained. None if that has changed in any other way."""
    try:
        old, new = read_plan(base, name), read_plan(ticked, name)
        if _without_ticks(old, new) == base:
            return _with_ticks(old, new, read_plan(edited, name)).text.encode()
    except GoalwardError:  # it is no plan
        pass
    return None


def _without_ticks(base: Plan, side: Plan) -> bytes:
    # A box may have been open in several ways, so opening it again need not give the same bytes.
    if _with_ticks(base, side, base).text == side.text:
        return base.text.encode()
    return _with_ticks(side, base, side).text.encode()


def _with_ticks(before: Plan, after: Plan, plan: Plan) -> Plan:
    """Repeats in `plan` what was ticked or opened. A task that has another title there is left as it is."""
    places = {was: at for at, was in matched(after.items, plan.items).items()}
    wanted = {}
    for now, was in matched(before.items, after.items).items():
        old, new = _boxes(before, was), _boxes(after, now)
        flips = {label: ticked for label, ticked in new.items() if old.get(label, ticked) != ticked}
        at = places.get(now)
        if flips and at is not None and plan.items[at].task.title == after.items[now].task.title:
            wanted[at] = [flips.get(label, ticked) for label, ticked in _boxes(plan, at).items()]
    return with_boxes(plan, wanted)


def _boxes(plan: Plan, at: int) -> dict[tuple[str, int], bool]:
    """A step's box is known by the rest of its line, since the user may have added a step before it."""
    item, boxes = plan.items[at], dict[tuple[str, int], bool]()
    for place, box in enumerate(item.boxes):
        text = "" if place == 0 and item.has_own_box else _rest_of_line(plan, box)
        boxes[text, sum(label == text for label, _ in boxes)] = box.ticked
    return boxes


def _rest_of_line(plan: Plan, box: Box) -> str:
    end = plan.text.find("\n", box.end)
    return plan.text[box.end : end if end >= 0 else None].strip(" \r,")
