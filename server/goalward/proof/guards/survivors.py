"""Looking for an old assertion or case among the tests as they are now."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from goalward.proof.guards.assertions.body import Facts
from goalward.proof.guards.assertions.claim import Claim, Hedge
from goalward.proof.guards.assertions.strength import implies
from goalward.proof.guards.outline.model import Row
from goalward.proof.guards.renames import Renames
from goalward.proof.guards.tokens import called, in_order, literals

# Equal assertions are found by look-up. Anything cleverer is tried on this many, to keep the work linear.
_MOST_CANDIDATES = 100


def flattened(claims: Iterable[Claim]) -> Iterator[Claim]:
    for claim in claims:
        yield claim
        yield from flattened(claim.inner)


def added_hedge(new: Claim, old: Claim) -> Hedge | None:
    extra = Counter(kind for kind, _ in new.hedges) - Counter(kind for kind, _ in old.hedges)
    return next((hedge for hedge in reversed(new.hedges) if hedge[0] in extra), None)


class Survivors:
    """The assertions and cases of one test, or of all that are new."""

    def __init__(self, tests: Sequence[Facts], renames: Renames, *, same_test: bool) -> None:
        self._renames = renames
        self._same_test = same_test
        self._claims = [claim for facts in tests for claim in flattened(facts.claims)]
        self._rows = [row for facts in tests for row in facts.rows]
        self._row_set = set(self._rows)
        self._tables = [facts for facts in tests if facts.rows]
        self._by_form: defaultdict[object, list[Claim]] = defaultdict(list)
        for claim in self._claims:
            self._by_form[claim.form(claim.resolved)].append(claim)
            self._by_form[claim.form(claim.written)].append(claim)

    def matches(self, old: Claim) -> Iterator[Claim]:
        for candidates in (
            self._by_form[old.form(old.resolved)],
            self._by_form[old.form(old.written)],
            self._claims,
        ):
            for new in islice(candidates, _MOST_CANDIDATES):
                if implies(new, old, self._renames, same_test=self._same_test):
                    yield new

    def keeps(self, old: Claim) -> bool:
        return any(added_hedge(new, old) is None for new in self.matches(old)) or self._became_case(old)

    def _became_case(self, old: Claim) -> bool:
        """Whether a table now holds the assertion's values, and its test makes the same calls."""
        values = Counter(literals(old.tokens))
        if old.relation in ("truthy", "null") and not values:
            values = Counter(token for token in old.tokens if token[0] == '"')
        for facts in islice(self._tables, _MOST_CANDIDATES):
            for new in islice(flattened(facts.claims), _MOST_CANDIDATES):
                is_driven = any(token[0] == "‹" for token in new.tokens)
                comparable = new.relation == old.relation or (new.relation, old.relation) == (
                    "equal",
                    "truthy",
                )
                if (
                    not is_driven
                    or not comparable
                    or called(old.tokens) - called(new.tokens) - self._row_words(facts)
                ):
                    continue
                missing = values - Counter(literals(new.tokens))
                if new.relation != old.relation:
                    missing["true" if old.positive else "false"] += 1
                elif new.positive != old.positive:
                    continue
                if missing and any(
                    not missing - Counter(row.values) for row in facts.rows[:_MOST_CANDIDATES]
                ):
                    return not any(kind in ("swallowed", "never-run") for kind, _ in new.hedges)
        return False

    @staticmethod
    def _row_words(facts: Facts) -> set[str]:
        return {value for row in facts.rows[:_MOST_CANDIDATES] for value in row.values}

    def keeps_row(self, old: Row, *, widened: bool) -> bool:
        """`widened`: no row is as it was, so the table may have gained a column."""
        if old in self._row_set:
            return True
        for new in islice(self._rows, _MOST_CANDIDATES):
            if self._renames.follow(old.values, new.values) == new.values:
                return True
            if widened and in_order(old.values, new.values) and not {"skip", "xfail"} & {*new.values}:
                return True
        values = Counter(literals(old.values))
        spelled_out = (Counter(literals(claim.tokens)) for claim in islice(self._claims, _MOST_CANDIDATES))
        return values.total() > 1 and any(values == each for each in spelled_out)
