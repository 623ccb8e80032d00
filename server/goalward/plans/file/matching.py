"""Which task in an edited plan is which of those before."""

from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher

from goalward.plans.file.model import Item

_ALIKE = 0.7
_MOST_COMPARISONS = 2500
_COMPARED_CHARS = 200

_SURE: tuple[Callable[[Item], Hashable], ...] = (
    lambda item: (item.task.wording, item.task.setting, item.task.named and item.task.id),
    lambda item: item.task.named and (item.task.id, item.task.title),
    lambda item: item.task.wording,
    lambda item: item.task.title,
)


def matched(old: Sequence[Item], new: Sequence[Item]) -> dict[int, int]:
    """For each new place, the old one. An open task is never taken for a ticked one of another title.

    Tasks with different ids never match, unless the ids are mere numbers and the title is the same: that is
    a list that was numbered again.
    """
    pairs: dict[int, int] = {}
    for sign in _SURE:
        _pair_by(sign, old, new, pairs)
    _pair_by(lambda item: item.task.named and item.task.id, old, new, pairs, reworded=True)
    taken = set(pairs.values())
    left = [at for at in range(len(old)) if at not in taken]
    added = [at for at in range(len(new)) if at not in pairs]
    if len(left) * len(added) <= _MOST_COMPARISONS:
        likeness = ((_likeness(old[before], new[now]), before, now) for before in left for now in added)
        for score, before, now in sorted(likeness, key=lambda each: -each[0]):
            if score >= _ALIKE and now not in pairs and before not in taken:
                pairs[now] = before
                taken.add(before)
    return pairs


def _pair_by(
    sign: Callable[[Item], Hashable],
    old: Sequence[Item],
    new: Sequence[Item],
    pairs: dict[int, int],
    *,
    reworded: bool = False,
) -> None:
    """Twins are paired in order, unless their number has changed: then their boxes tell them apart."""
    groups: dict[Hashable, tuple[list[int], list[int]]] = {}
    for side, items, taken in ((0, old, set(pairs.values())), (1, new, set(pairs))):
        for at, item in enumerate(items):
            if at not in taken and (key := sign(item)):
                groups.setdefault(key, ([], []))[side].append(at)
    for before, now in groups.values():
        if len(before) == len(now):
            found = list(zip(now, before, strict=True))
        else:
            found = [
                pair
                for ticked in (True, False)
                for pair in zip(
                    [at for at in now if new[at].ticked == ticked],
                    [at for at in before if old[at].ticked == ticked],
                    strict=False,
                )
            ]
        pairs |= {
            at: was
            for at, was in found
            if (not reworded or new[at].ticked >= old[was].ticked)
            and not (_ids_differ(old[was], new[at]) and _has_name(old[was]) and _has_name(new[at]))
        }


def _ids_differ(old: Item, new: Item) -> bool:
    return old.task.named and new.task.named and old.task.id.casefold() != new.task.id.casefold()


def _has_name(item: Item) -> bool:
    return not item.task.id[0].isdigit()


def _likeness(old: Item, new: Item) -> float:
    before, now = (item.task.title[:_COMPARED_CHARS].strip("~ ") for item in (old, new))
    if old.ticked > new.ticked or _ids_differ(old, new):
        return 0.0
    return max(SequenceMatcher(None, before, now).ratio(), _ALIKE * now.startswith(before))
