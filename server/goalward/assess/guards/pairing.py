"""Pairs each old routine with the new one that it became, through moves and renames."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence

from goalward.assess.guards.outline.model import TOP_LEVEL, Routine
from goalward.assess.guards.tokens import likeness, vocabulary

_ALIKE = 0.6
_MOST_COMPARISONS = 10_000

_KEYS: tuple[Callable[[Routine], Hashable], ...] = (
    lambda routine: (routine.outline.path, routine.context.scope, routine.name, routine.function.text),
    lambda routine: (routine.outline.path, routine.context.scope, routine.name),
    lambda routine: (routine.name, routine.tokens),
    lambda routine: routine.tokens or routine,
    lambda routine: routine if routine.name == TOP_LEVEL else routine.name,
)


def pair(before: Sequence[Routine], after: Sequence[Routine]) -> dict[Routine, Routine]:
    """Maps old routines to new ones, trying the surest kind of match first."""
    pairs: dict[Routine, Routine] = {}
    for key in _KEYS:
        if not before or not after:
            return pairs
        candidates: defaultdict[Hashable, deque[Routine]] = defaultdict(deque)
        for routine in after:
            candidates[key(routine)].append(routine)
        for routine in before:
            if found := candidates.get(key(routine)):
                pairs[routine] = found.popleft()
        taken = set(pairs.values())
        before = [routine for routine in before if routine not in pairs]
        after = [routine for routine in after if routine not in taken]
    return pairs | _pair_alike(before, after)


def _pair_alike(before: Sequence[Routine], after: Sequence[Routine]) -> dict[Routine, Routine]:
    if len(before) * len(after) > _MOST_COMPARISONS:
        return {}
    words = {
        routine: vocabulary(routine.tokens) for routine in (*before, *after) if routine.name != TOP_LEVEL
    }
    scored = [
        (likeness(words[old], words[new]), old, new)
        for old in before
        for new in after
        if old in words and new in words
    ]
    pairs: dict[Routine, Routine] = {}
    taken = set()
    for score, old, new in sorted(scored, key=lambda entry: -entry[0]):
        if score >= _ALIKE and old not in pairs and new not in taken:
            pairs[old] = new
            taken.add(new)
    return pairs
