"""The agent's net change to each file, with everyone else's edits taken out."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from goalward.checkpoints.entry import Change, Entry
from goalward.checkpoints.merge import Merge3, merge_all
from goalward.checkpoints.objects import Objects


class AgentChange(NamedTuple):
    """`before` and `after` stay as they are when others edit, so that undoing such an edit loses nothing."""

    before: Entry | None
    after: Entry | None
    shown_before: Entry | None
    shown_after: Entry | None


def after_own(
    objects: Objects, nets: Mapping[str, AgentChange], changes: Iterable[Change]
) -> dict[str, AgentChange]:
    """The nets that the agent's changes, at most one to a path, lead to."""
    files = [change for change in map(Change.of_files, changes) if change.before != change.after]
    merges = {
        path: Merge3(net.after, before, net.before)
        for path, before, _ in files
        if (net := nets.get(path)) is not None
    }
    carried = merge_all(objects, list(merges.values()))
    result = {}
    for path, before, after in files:
        start = carried[merges[path]].entry if path in merges else before
        result[path] = AgentChange(start, after, start, after)
    return result


def after_foreign(
    objects: Objects, nets: Mapping[str, AgentChange], changes: Iterable[Change]
) -> dict[str, AgentChange]:
    """Shows the agent's change within the file as it is now, or as it was made where the two collide."""
    merges = {
        path: Merge3(net.after, now, net.before)
        for path, _, now in map(Change.of_files, changes)
        if (net := nets.get(path)) is not None and net.before != net.after
    }
    carried = merge_all(objects, list(merges.values()))
    result = {}
    for path, merge in merges.items():
        net, (start, clean) = nets[path], carried[merge]
        shown = (start, merge.changed) if clean else (net.before, net.after)
        result[path] = AgentChange(net.before, net.after, *shown)
    return result


def fold(
    objects: Objects, nets: Mapping[str, AgentChange], steps: Iterable[Change]
) -> dict[str, AgentChange]:
    """Like `after_own`, for a series in which a path may come up more than once."""
    rounds: list[list[Change]] = []
    counts: dict[str, int] = {}
    for step in steps:
        count = counts[step.path] = counts.get(step.path, 0) + 1
        if count > len(rounds):
            rounds.append([])
        rounds[count - 1].append(step)
    result: dict[str, AgentChange] = {}
    for changes in rounds:
        result |= after_own(objects, {**nets, **result}, changes)
    return result


def visible(nets: Mapping[str, AgentChange]) -> list[Change]:
    changes = (Change(path, net.shown_before, net.shown_after) for path, net in nets.items())
    return sorted((change for change in changes if change.before != change.after), key=lambda each: each.path)
