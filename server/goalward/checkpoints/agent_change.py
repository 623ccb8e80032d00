"""The agent's net change to each file, with everyone else's edits taken out."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from goalward.checkpoints.entry import Change, Entry
from goalward.checkpoints.merge import Carry, carry_all
from goalward.checkpoints.objects import Objects


class Net(NamedTuple):
    """`before` and `after` stay as they are when others edit, so that undoing such an edit loses nothing."""

    before: Entry | None
    after: Entry | None
    shown_before: Entry | None
    shown_after: Entry | None


def after_own(objects: Objects, nets: Mapping[str, Net], changes: Iterable[Change]) -> dict[str, Net]:
    """The nets that the agent's changes, at most one to a path, lead to."""
    files = [change for change in map(Change.of_files, changes) if change.before != change.after]
    carries = {
        path: Carry(net.after, before, net.before)
        for path, before, _ in files
        if (net := nets.get(path)) is not None
    }
    carried = carry_all(objects, list(carries.values()))
    result = {}
    for path, before, after in files:
        start = carried[carries[path]].entry if path in carries else before
        result[path] = Net(start, after, start, after)
    return result


def after_foreign(objects: Objects, nets: Mapping[str, Net], changes: Iterable[Change]) -> dict[str, Net]:
    """Shows the agent's change within the file as it is now, or as it was made where the two collide."""
    carries = {
        path: Carry(net.after, now, net.before)
        for path, _, now in map(Change.of_files, changes)
        if (net := nets.get(path)) is not None and net.before != net.after
    }
    carried = carry_all(objects, list(carries.values()))
    result = {}
    for path, carry in carries.items():
        net, (start, clean) = nets[path], carried[carry]
        shown = (start, carry.changed) if clean else (net.before, net.after)
        result[path] = Net(net.before, net.after, *shown)
    return result


def fold(objects: Objects, nets: Mapping[str, Net], steps: Iterable[Change]) -> dict[str, Net]:
    """Like `after_own`, for a series in which a path may come up more than once."""
    rounds: list[list[Change]] = []
    counts: dict[str, int] = {}
    for step in steps:
        count = counts[step.path] = counts.get(step.path, 0) + 1
        if count > len(rounds):
            rounds.append([])
        rounds[count - 1].append(step)
    result: dict[str, Net] = {}
    for changes in rounds:
        result |= after_own(objects, {**nets, **result}, changes)
    return result


def visible(nets: Mapping[str, Net]) -> list[Change]:
    changes = (Change(path, net.shown_before, net.shown_after) for path, net in nets.items())
    return sorted((change for change in changes if change.before != change.after), key=lambda each: each.path)
