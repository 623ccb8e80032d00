"""Names that the sources changed, which their tests may follow."""

import builtins
import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from goalward.proof.guards import paths
from goalward.proof.guards.change import Change
from goalward.proof.guards.tokens import Tokens

_WORD = re.compile(r"\w+")
_DECLARED = re.compile(r"\b(?:def|class|function|func|fn|struct|enum|type|interface|const) (\w+)")
_STANDARD = re.compile(r"true|false|null|\w*(Error|Exception)")


class Renames:
    def __init__(self, changes: Sequence[Change]) -> None:
        self._sources = [
            change
            for change in changes
            if paths.language_of(change.path) and not paths.is_test_code(change.path)
        ]

    @cached_property
    def _before(self) -> tuple[Counter[str], set[str]]:
        return _names([(change.path, change.before) for change in self._sources])

    @cached_property
    def _after(self) -> tuple[Counter[str], set[str]]:
        return _names([(change.path, change.after) for change in self._sources])

    def is_rename(self, old: str, new: str) -> bool:
        if not (old.isidentifier() and new.isidentifier()):
            return False
        (used, declared), (now_used, now_declared) = self._before, self._after
        if old in declared - now_declared and new in now_declared - declared:
            return True
        if _STANDARD.fullmatch(new) or (hasattr(builtins, old) and hasattr(builtins, new)):
            return False
        moved = now_used[old] < used[old] and now_used[new] > used[new]
        return moved and (not now_used[old] or not used[new])

    def follow(self, old: Tokens, new: Tokens) -> Tokens:
        """`old`, with each name replaced that was renamed to the one in its place in `new`."""
        if len(old) != len(new) or not self._sources:
            return old
        return tuple(b if a != b and self.is_rename(a, b) else a for a, b in zip(old, new, strict=True))

    def applied(self, old: tuple[Tokens, ...], new: tuple[Tokens, ...]) -> tuple[Tokens, ...]:
        return tuple(map(self.follow, old, new)) + old[len(new) :]


def _names(files: list[tuple[str, str | None]]) -> tuple[Counter[str], set[str]]:
    """How often each name is used, and which are declared. Rust's tests do not count as uses."""
    used: Counter[str] = Counter()
    declared: set[str] = set()
    for path, source in files:
        if source is not None:
            code = source.partition("#[cfg(test)]")[0]
            used.update(_WORD.findall(code))
            declared.update(_DECLARED.findall(code), [posixpath.basename(path).partition(".")[0]])
    return used, declared
