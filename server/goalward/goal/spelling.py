"""Telling a slip of the fingers from a different word."""

import re
from collections.abc import Iterable
from functools import lru_cache


def squeezed(name: str) -> str:
    """The name without case or separators, so that `Stop-When` equals `stop_when`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def nearest(word: str, names: Iterable[str], slips: int = 1) -> str | None:
    """The closest of `names` within `slips` wrong, missing, extra or swapped letters."""
    typed = squeezed(word)
    known = _by_letters(tuple(names))
    close = [letters for letters in known if abs(len(letters) - len(typed)) <= slips]
    for allowed in range(slips + 1):
        for letters in close:
            if _within(typed, letters, allowed):
                return known[letters]
    return None


@lru_cache(maxsize=32)
def _by_letters(names: tuple[str, ...]) -> dict[str, str]:
    return {squeezed(name): name for name in names}


def _within(left: str, right: str, slips: int) -> bool:
    if left == right:
        return True
    if slips == 0 or abs(len(left) - len(right)) > slips:
        return False
    same = 0
    while left[same : same + 1] == right[same : same + 1]:
        same += 1
    left, right = left[same:], right[same:]
    rests = [(left[1:], right[1:]), (left[1:], right), (left, right[1:])]
    if left[:2] == right[:2][::-1]:
        rests.append((left[2:], right[2:]))
    return any(_within(*rest, slips - 1) for rest in rests)
