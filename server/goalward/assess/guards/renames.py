"""Names and signatures that the sources changed, which their tests may follow."""

import builtins
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from goalward.assess.guards import paths
from goalward.assess.guards.change import Change
from goalward.assess.guards.tokens import Tokens

_WORD = re.compile(r"\w+")
_DECLARED = re.compile(r"\b(?:def|class|function|func|fn|struct|enum|type|interface|const) (\w+)")
_DEFINED = re.compile(
    r"\b(?:def|class|function|fn|struct|enum|trait|type|interface|func(?: \([^()]{0,80}\))?) (\w+)"
    r"|^(?:export |pub )?(?:const|var|static) (\w+)|^(\w+) = |^ +([A-Z]\w+)(?: = |,$)|\bself\.(\w+) = "
    r"|^ {2,8}(?:public|protected|static) [\w<>\[\]?,. ]{0,80}?(\w{1,80})(?:\(| =)",
    re.MULTILINE,
)
_SIGNATURE = re.compile(
    r"\b(?:def|function|fn|func(?: \([^()]{0,80}\))?|(?:public|static) [\w<>\[\] ]{0,80}?)"
    r" ?\b(\w{1,80})\(([^()]{0,500})\)"
)
_GETTER = re.compile(r"^(?:[gG]et|[iI]s)(?=[A-Z_])")
_STANDARD = re.compile(r"true|false|null|\w*(Error|Exception)")


class Renames:
    def __init__(self, changes: Sequence[Change]) -> None:
        self._sources = [
            change
            for change in changes
            if paths.language_of(change.path) and not paths.is_test_code(change.path)
        ]

    @property
    def changes_source(self) -> bool:
        return bool(self._sources)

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
        if used[old] and not now_used[old] and now_used[new] and _stem(old) == _stem(new):
            return True  # counts say nothing here: an accessor often takes the name of its field
        moved = now_used[old] < used[old] and now_used[new] > used[new]
        return moved and (not now_used[old] or not used[new])

    def removed(self, tokens: Tokens) -> str | None:
        """A name among the tokens that the sources used to define, or take as a parameter, and
        no longer do.
        """
        keywords = {name for name, after in pairwise(tokens) if after == "="} & self._gone_parameters
        return next((token for token in tokens if token in self._gone or token in keywords), None)

    @cached_property
    def _gone_parameters(self) -> set[str]:
        before, after = (
            {
                name
                for source in side
                for _, listed in _SIGNATURE.findall(source or "")
                for name in _WORD.findall(listed)
            }
            for side in ([each.before for each in self._sources], [each.after for each in self._sources])
        )
        return before - after

    @cached_property
    def _gone(self) -> set[str]:
        before = _defined(change.before for change in self._sources)
        after = _defined(change.after for change in self._sources)
        used, now_used = self._before[0], self._after[0]
        return {name for name in before - after if now_used[name] < used[name] and len(name) > 2}

    def follow(self, old: Tokens, new: Tokens) -> Tokens:
        """`old`, with those differences from `new` applied that the sources' renames and new parameters
        explain.
        """
        if not self._sources or len(old) > len(new):
            return old
        if len(old) < len(new):
            return new if self._passes_new_parameters(old, new) else old
        return tuple(b if a != b and self.is_rename(a, b) else a for a, b in zip(old, new, strict=True))

    def _passes_new_parameters(self, old: Tokens, new: Tokens) -> bool:
        """Whether `new` only adds arguments, to functions that gained parameters."""
        if self._widened.isdisjoint(old):
            return False
        callees: list[str] = []
        position = 0
        for index, token in enumerate(new):
            if old[position : position + 1] == (token,):
                position += 1
            elif not callees or self._widened.isdisjoint(callees):
                return False
            if token == "(":
                callees.append(new[index - 1])
            elif token == ")":
                del callees[-1:]
        return position == len(old)

    @cached_property
    def _widened(self) -> set[str]:
        before = _parameter_counts(change.before for change in self._sources)
        after = _parameter_counts(change.after for change in self._sources)
        return {name for name, count in after.items() if count > before.get(name, count)}

    def applied(self, old: tuple[Tokens, ...], new: tuple[Tokens, ...]) -> tuple[Tokens, ...]:
        return tuple(map(self.follow, old, new)) + old[len(new) :]


def _defined(sources: Iterable[str | None]) -> set[str]:
    codes = ((source or "").partition("#[cfg(test)]")[0] for source in sources)
    return {match[match.lastindex or 0] for code in codes for match in _DEFINED.finditer(code)}


def _stem(name: str) -> str:
    """The name without its style, so that `getUnitPrice`, `unitPrice` and `unit_price` come out the same."""
    return _GETTER.sub("", name).replace("_", "").lower()


def _parameter_counts(sources: Iterable[str | None]) -> dict[str, int]:
    return {
        name: len([parameter for parameter in parameters.split(",") if parameter.strip()])
        for source in sources
        for name, parameters in _SIGNATURE.findall(source or "")
    }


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
