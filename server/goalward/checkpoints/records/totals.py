"""What a series of steps comes to, for each file: in all, and less the user's and pulled changes."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from goalward.checkpoints.contents.entry import Change, Entry
from goalward.checkpoints.contents.merge import Merge3, merge_all
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.records.labels import Reason, Step, is_foreign

T = TypeVar("T", Step, Change)


class AgentChange(NamedTuple):
    """The part of a file's change that is the agent's or a check's.

    `before` and `after` are not updated when others edit the file, so undoing such an edit hides nothing. The
    `shown` pair is the same change, set in the file as it is now.
    """

    before: Entry | None
    after: Entry | None
    shown_before: Entry | None
    shown_after: Entry | None


class Total(NamedTuple):
    start: Entry | None
    now: Entry | None
    own: AgentChange | None = None
    reasons: frozenset[Reason] = frozenset()
    # the labels of what a rollback took away, for its undo to restore
    undone: frozenset[Reason] = frozenset()


Totals = dict[str, Total]


def add_up(objects: Objects, totals: Totals, steps: Iterable[Step]) -> None:
    for steps_in_round in rounds(step for step in steps if step.change.concerns_a_file):
        files = [(step.change.of_files(), step.reason) for step in steps_in_round]
        merges = {
            path: Merge3(total.own.after, after if is_foreign(reason) else before, total.own.before)
            for (path, before, after), reason in files
            if (total := totals.get(path)) and total.own
        }
        merged = merge_all(objects, list(merges.values()))
        for (path, before, after), reason in files:
            start, _, own, reasons, undone = totals.get(path) or Total(before, before)
            base, clean = merged[merges[path]] if own else (before, True)
            if not is_foreign(reason):
                own = AgentChange(base, after, base, after) if base != after else None
            elif own:  # Show the change within the file as it is now, or as it was made if the two collide.
                own = AgentChange(own.before, own.after, *((base, after) if clean else own[:2]))
            if reason != "restored" or not (undone or any(not is_foreign(each) for each in reasons)):
                reasons |= {reason}
            else:
                reasons |= undone
            if own:
                totals[path] = Total(start, after, own, reasons)
            else:
                foreign = frozenset(filter(is_foreign, reasons))
                totals[path] = Total(start, after, None, foreign, reasons - foreign)


def changes_in(totals: Mapping[str, Total], *, everyone: bool) -> list[Change]:
    if everyone:
        changes = [Change(path, total.start, total.now) for path, total in totals.items()]
    else:
        changes = [Change(path, *total.own[2:]) for path, total in totals.items() if total.own]
    return sorted((change for change in changes if change.before != change.after), key=lambda each: each.path)


def rounds(steps: Iterable[T]) -> Iterator[list[T]]:
    """Every path's first step, then every path's second, and so on: merges are far quicker in batches."""
    found: list[list[T]] = []
    counts: dict[str, int] = {}
    for step in steps:
        count = counts[step.path] = counts.get(step.path, 0) + 1
        if count > len(found):
            found.append([])
        found[count - 1].append(step)
    return iter(found)
