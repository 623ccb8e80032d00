"""One assertion, with the variables it uses resolved."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Literal

from msgspec import Struct

from goalward.assess.guards.tokens import Tokens, vocabulary

# Why an assertion that is still there may no longer be able to fail its test.
HedgeKind = Literal["swallowed", "conditional", "early-exit", "never-run"]
Hedge = tuple[HedgeKind, int]


class Claim(Struct, frozen=True, dict=True):
    """`written` has the operands as they are in the source. In `resolved`, variables are replaced by their
    values.

    A call to a helper that asserts has the relation `helper`, and the helper's own assertions are in `inner`.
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

    @cached_property
    def vocabulary(self) -> Counter[str]:
        return vocabulary(self.tokens)

    def form(self, operands: tuple[Tokens, ...]) -> tuple[object, ...]:
        return self.relation, self.positive, *(sorted(operands) if self.relation == "equal" else operands)
