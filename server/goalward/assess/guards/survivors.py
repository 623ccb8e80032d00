"""Looking for an old assertion or case among the tests as they are now."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Generic, TypeVar

from goalward.assess.guards.assertions.body import Facts
from goalward.assess.guards.assertions.claim import Claim, Hedge
from goalward.assess.guards.assertions.strength import implies
from goalward.assess.guards.renames import Renames
from goalward.assess.guards.tables import Row
from goalward.assess.guards.tokens import Tokens, called, in_order, literals

_Item = TypeVar("_Item")
_FEW = 100
_MOST_FOR_A_KEY = 10


def flattened(claims: Iterable[Claim]) -> Iterator[Claim]:
    for claim in claims:
        yield claim
        yield from flattened(claim.inner)


def added_hedge(new: Claim, old: Claim) -> Hedge | None:
    extra = Counter(kind for kind, _ in new.hedges) - Counter(kind for kind, _ in old.hedges)
    return next((hedge for hedge in reversed(new.hedges) if hedge[0] in extra), None)


class _Index(Generic[_Item]):
    """Gives the items with a matching key, and then all items if there are few.

    That keeps a comparison linear.
    """

    def __init__(self, items: list[_Item], keys: Callable[[_Item], Iterable[object]]) -> None:
        self._few = items if len(items) <= _FEW else []
        self._by_key: defaultdict[object, list[_Item]] = defaultdict(list)
        for item in items:
            for key in keys(item):
                self._by_key[key].append(item)

    def candidates(self, *keys: object) -> Iterator[_Item]:
        for key in keys:
            yield from self._by_key.get(key, [])[:_MOST_FOR_A_KEY]
        yield from self._few


class Survivors:
    """The assertions and cases of one test, or of all that are new."""

    def __init__(self, tests: Sequence[Facts], renames: Renames, *, same_test: bool) -> None:
        self._tests = tests
        self._renames = renames
        self._same_test = same_test

    @cached_property
    def _claims(self) -> _Index[Claim]:
        return _Index([claim for facts in self._tests for claim in flattened(facts.claims)], _keys)

    @cached_property
    def _rows(self) -> _Index[tuple[Row, Facts]]:
        rows = [(row, facts) for facts in self._tests for row in facts.rows]
        return _Index(rows, lambda each: (each[0], _values(each[0].values)))

    @cached_property
    def _cases(self) -> _Index[tuple[Row, list[Claim]]]:
        """Each row, with the assertions that its test makes about a row."""
        cases = []
        for facts in self._tests:
            driven = [
                claim for claim in flattened(facts.claims) if any(token[0] == "‹" for token in claim.tokens)
            ]
            cases += [(row, driven[:_MOST_FOR_A_KEY]) for row in facts.rows]
        return _Index(cases, lambda case: [_values(case[0].values)])

    def matches(self, old: Claim) -> Iterator[Claim]:
        for new in self._claims.candidates(*_keys(old)):
            if implies(new, old, self._renames, same_test=self._same_test):
                yield new

    def keeps(self, old: Claim) -> bool:
        if any(added_hedge(new, old) is None for new in self.matches(old)):
            return True
        cases = self._cases.candidates(_values(old.tokens))
        return any(_became_case(old, new, row) for row, claims in cases for new in claims)

    def keeps_row(self, old: Row, claims: Sequence[Claim] = (), *, widened: bool = False) -> bool:
        """Whether the row is still run. The same values in a test that does not make the same `claims` do not
        count.

        `widened` means that no row is as it was, so the table may have gained a column.
        """
        values = _values(old.values)
        for new, test in self._rows.candidates(old, values):
            if self._renames.follow(old.values, new.values) == new.values:
                host = Survivors([test], self._renames, same_test=False)
                if not claims or any(any(host.matches(claim)) for claim in flattened(claims[:_FEW])):
                    return True
            if widened and in_order(old.values, new.values) and not {"skip", "xfail"} & {*new.values}:
                return True
        return len(values) > 1 and any(
            _values(claim.tokens) == values for claim in self._claims.candidates(values)
        )


def _values(tokens: Tokens) -> Tokens:
    return tuple(sorted(literals(tokens)))


def _keys(claim: Claim) -> tuple[object, ...]:
    return claim.form(claim.resolved), claim.form(claim.written), _values(claim.tokens)


def _became_case(old: Claim, new: Claim, row: Row) -> bool:
    """Whether the row holds the old assertion's values, and the new assertion makes the same calls."""
    missing = Counter(literals(old.tokens)) - Counter(literals(new.tokens))
    if (old.relation, new.relation, new.positive) == ("truthy", "equal", True):
        missing["true" if old.positive else "false"] += 1
    elif (old.relation, old.positive) != (new.relation, new.positive):
        return False
    if (
        not missing
        or missing - Counter(row.values)
        or called(old.tokens) - called(new.tokens) - {*row.values}
    ):
        return False
    return not any(kind in ("swallowed", "never-run") for kind, _ in new.hedges)
