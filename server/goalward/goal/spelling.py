"""Telling a slip of the fingers from a different word."""

from collections.abc import Iterable


def squeezed(name: str) -> str:
    """The name without case or separators, so that `Stop-When` equals `stop_when`."""
    return "".join(character for character in name.casefold() if character.isalnum())


def nearest(word: str, names: Iterable[str], slips: int = 1) -> str | None:
    """The closest of `names` within `slips` wrong, missing, extra or swapped letters."""
    typed = squeezed(word)
    known = {squeezed(name): name for name in names}
    for allowed in range(slips + 1):
        for letters, name in known.items():
            if _within(typed, letters, allowed):
                return name
    return None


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
