"""One assertion, with the variables it uses resolved."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from goalward.proof.guards.outline.model import Outline
from goalward.proof.guards.tokens import Tokens, tokens_of

# Why an assertion that is still there may no longer be able to fail its test.
HedgeKind = Literal["swallowed", "conditional", "early-exit", "never-run"]
Hedge = tuple[HedgeKind, int]

_LONGEST_VALUE = 300
_SIZES = ((".", "length"), (".", "len", "(", ")"), (".", "size", "(", ")"), (".", "length", "(", ")"))


@dataclass(frozen=True)
class Claim:
    """`written` are the operands as they stand; in `resolved`, variables are replaced by their values.

    A call to a helper that asserts has the relation `helper`, and what the helper asserts as `inner`.
    """

    relation: str
    positive: bool
    written: tuple[Tokens, ...]
    resolved: tuple[Tokens, ...]
    values: Mapping[str, Tokens]
    matcher: str
    line: int
    source: str
    hedges: tuple[Hedge, ...]
    inner: tuple["Claim", ...] = ()

    @cached_property
    def tokens(self) -> Tokens:
        return tuple(token for operand in self.resolved for token in operand)

    @cached_property
    def identity(self) -> tuple[object, ...]:
        return self.form(self.resolved), self.matcher, *(kind for kind, _ in self.hedges)

    def form(self, operands: tuple[Tokens, ...]) -> tuple[object, ...]:
        return self.relation, self.positive, *(sorted(operands) if self.relation == "equal" else operands)


@dataclass
class Scope:
    """The values of a routine's variables, at one point in its body."""

    outline: Outline
    variables: dict[str, Tokens] = field(default_factory=dict)

    def unqualified(self, tokens: Tokens) -> Tokens:
        """Without `self.` and module names, which change when code moves."""
        kept: list[str] = []
        for token in tokens:
            qualifier = kept[-1] if token == "." and kept and kept[-2:-1] != ["."] else ""
            if qualifier in ("self", "this") or (
                qualifier in self.outline.imports and qualifier not in self.variables
            ):
                kept.pop()
            else:
                kept.append(token)
        return tuple(kept)

    def value_of(self, name: str) -> Tokens | None:
        if name not in self.variables and name in self.outline.constants:
            self.variables[name] = (name,)  # a constant may mention itself
            self.bind(name, self.resolve(self.unqualified(tokens_of(self.outline.constants[name]))))
        return self.variables.get(name)

    def resolve(self, tokens: Tokens) -> Tokens:
        resolved: list[str] = []
        for index, token in enumerate(tokens):
            is_member = (index and tokens[index - 1] == ".") or tokens[index + 1 : index + 2] == ("=",)
            resolved += (not is_member and self.value_of(token)) or (token,)
        return tuple(resolved)

    def bind(self, name: str, value: Tokens) -> None:
        """A long value becomes a digest, or values that are built from each other would double each time."""
        if len(value) > _LONGEST_VALUE:
            value = ('"' + hashlib.sha256(ascii(value).encode()).hexdigest(),)
        self.variables[name] = value


def sized(tokens: Tokens) -> Tokens:
    """Every language's way to take a length, as `len(...)`."""
    for suffix in _SIZES:
        if tokens[-len(suffix) :] == suffix:
            return ("len", "(", *tokens[: -len(suffix)], ")")
    return tokens
