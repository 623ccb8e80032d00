"""One test or helper, before and after."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from goalward.assess.guards.assertions.body import Facts
from goalward.assess.guards.assertions.claim import Claim, HedgeKind
from goalward.assess.guards.assertions.looseness import is_exact, loosens
from goalward.assess.guards.change import Change
from goalward.assess.guards.flag import Flag, contrasted, quoted
from goalward.assess.guards.markers import marker_flag
from goalward.assess.guards.outline.model import TOP_LEVEL, Marker, Routine
from goalward.assess.guards.renames import Renames
from goalward.assess.guards.survivors import Survivors, added_hedge, flattened
from goalward.assess.guards.tokens import called, likeness, literals, vocabulary
from goalward.goal.records import replace

_HEDGED: dict[HedgeKind, str] = {
    "swallowed": "{} now swallows the failure of an assertion.",
    "conditional": "{} now makes an assertion only under a condition.",
    "early-exit": "{} can now end before an assertion.",
    "never-run": "{} no longer runs, or waits for, an assertion.",
}
_MOST_CANDIDATES = 20


def is_kept(claim: Claim, *places: Survivors) -> bool:
    if any(place.keeps(claim) for place in places):
        return True
    return bool(claim.inner) and all(is_kept(inner, *places) for inner in claim.inner)


def _unmatched(claims: list[Claim], others: list[Claim]) -> list[Claim]:
    remaining = Counter(claim.identity for claim in others)
    unmatched = []
    for claim in claims:
        remaining[claim.identity] -= 1
        if remaining[claim.identity] < 0:
            unmatched.append(claim)
    return unmatched


def _replacements(old: list[Counter[str]], new: list[Counter[str]]) -> dict[int, int]:
    """Maps each old index to the new one that replaced it: the most alike first, among those at about the
    same place.
    """
    candidates = (
        (-likeness(words, new[other]), abs(index - other), index, other)
        for index, words in enumerate(old)
        for other in range(max(0, index - _MOST_CANDIDATES), min(len(new), index + _MOST_CANDIDATES))
    )
    pairs: dict[int, int] = {}
    taken = set()
    for _, _, index, other in sorted(candidates):
        if index not in pairs and other not in taken:
            pairs[index] = other
            taken.add(other)
    return pairs


@dataclass
class Revision:
    old: Routine
    new: Routine
    before: Facts
    after: Facts
    change: Change
    renames: Renames
    elsewhere: Callable[[], Survivors]  # lazy: most revisions lose nothing

    def flags(self) -> Iterator[Flag]:
        if self.new.function.has_error and not self.old.function.has_error:
            return  # code that does not parse fails its check anyway
        known = set(self.before.markers)
        added = [marker for marker in self.after.markers if marker not in known and self._is_new(marker)]
        marked = [marker_flag(marker, self.new) for marker in added]
        yield from marked
        if marked:
            return
        yield from self._stand_ins()
        yield from self._lost_rows()
        if self._expects_error(self.before) and not self._expects_error(self.after) and not self._arrived:
            yield self._flag(
                "assertion-removed", f"{self.new.title} no longer expects an error.", self.new.line
            )
        lost = [claim for claim in self._departed if not self._keeps(claim)]
        had_work = lost or (self.old.role == "test" and not self.before.claims and called(self.old.tokens))
        if had_work and self.old.name != TOP_LEVEL and not self.after.claims and not called(self.new.tokens):
            yield self._flag("test-emptied", f"{self.new.title} was emptied.", self.new.line)
            return
        replacements = _replacements(
            [claim.vocabulary for claim in lost], [claim.vocabulary for claim in self._arrived]
        )
        for index, claim in enumerate(lost):
            yield self._lost_claim(
                claim, self._arrived[replacements[index]] if index in replacements else None
            )

    def additions(self) -> Facts:
        known = set(self.before.rows)
        rows = [row for row in self.after.rows if row not in known]
        return Facts(self.after.claims if rows else self._arrived, rows)

    @cached_property
    def _departed(self) -> list[Claim]:
        # Of two equal assertions, blame the one whose line is gone.
        claims = sorted(self.before.claims, key=lambda claim: not self.change.survives(claim.line))
        return _unmatched(claims, self.after.claims)

    @cached_property
    def _arrived(self) -> list[Claim]:
        return _unmatched(self.after.claims, self.before.claims)

    @cached_property
    def _own(self) -> Survivors:
        """Only new assertions can make up for a lost one.

        An equal one that was there before cannot count twice.
        """
        return Survivors([Facts(self._arrived, self.after.rows)], self.renames, same_test=True)

    def _keeps(self, claim: Claim) -> bool:
        if is_kept(claim, self._own) or is_kept(claim, self._own, self.elsewhere()):
            return True
        stronger = (new for new in self._stayed.matches(claim) if new.relation != claim.relation)
        return any(added_hedge(new, claim) is None for new in stronger)

    @cached_property
    def _stayed(self) -> Survivors:
        return Survivors([self.after], self.renames, same_test=False)

    def _flag(self, rule: str, message: str, line: int | None, *identity: object) -> Flag:
        identity = self.old.context.scope, self.old.name, *identity
        return Flag(rule, message, self.new.outline.path, line, identity, self.old.test)

    def _near(self, old_line: int) -> int:
        """The place of something deleted, inside what is left of its routine."""
        line = self.change.nearest_line(old_line) if self.old.outline.path == self.change.path else None
        return min(max(line or 0, self.new.first_line), self.new.function.end_point[0] + 1)

    def _is_new(self, marker: Marker) -> bool:
        for known in self.before.markers[:_MOST_CANDIDATES]:
            narrowed = not known.condition and marker.kind != "only"
            if known.kind == marker.kind and (
                narrowed or self.renames.follow(known.condition, marker.condition) == marker.condition
            ):
                return False
        return True

    def _expects_error(self, facts: Facts) -> bool:
        """`#[should_panic]` and `@Test(expected = ...)` hide a failure when added, but also assert one."""
        return self.new.outline.language in ("rust", "java") and any(
            each.kind == "xfail" for each in facts.markers
        )

    def _stand_ins(self) -> Iterator[Flag]:
        """Flags new stubs of the functions whose results the test asserted."""
        tested = {name for claim in flattened(self.before.claims) for name in called(claim.tokens)}
        stubs = {name: line for name, line in self.after.stubs.items() if name not in self.before.stubs}
        before, after = self.old.outline, self.new.outline
        for name in tested & before.imports:
            if name in after.stand_ins and name not in before.stand_ins:
                stubs[name] = after.stand_ins[name]
        for name in sorted(tested & stubs.keys()):
            message = f"{self.new.title} now asserts on a stand-in for {quoted(name)}."
            yield self._flag("subject-replaced", message, stubs[name], name)

    def _lost_rows(self) -> Iterator[Flag]:
        known = set(self.before.rows)
        fresh = [row for row in self.after.rows if row not in known]
        widened = len(fresh) == len(self.after.rows) and len(fresh) > 1
        remaining = set(self.after.rows)
        lost = [
            row
            for row in self.before.rows
            if row not in remaining
            and not self._own.keeps_row(row, widened=widened)
            and not self.elsewhere().keeps_row(row, self.before.claims)
        ]
        fresh = [row for row in fresh if not {"skip", "xfail"} & {*row.values}]
        replacements = _replacements(*([vocabulary(row.values) for row in rows] for rows in (lost, fresh)))
        for index, row in enumerate(lost):
            if index in replacements:
                new = fresh[replacements[index]]
                message = f"{self.new.title} had its case {contrasted(row.written, new.written)}."
                yield self._flag("case-changed", message, new.line, row.values, new.values)
            else:
                message = f"{self.new.title} no longer runs the case {quoted(row.written)}."
                obsolete = self.renames.removed(row.values) or self._is_rewritten
                rule = "test-obsolete" if obsolete else "case-removed"
                yield replace(self._flag(rule, message, self._near(row.line), row.values), lost=1)

    @cached_property
    def _is_rewritten(self) -> bool:
        """Whether the test follows a change to the source, with about as much new in it as it lost."""
        known = set(self.before.rows)
        gained = sum(map(is_exact, self._arrived)) + sum(row not in known for row in self.after.rows)
        lost = len(self._departed) + len(known - set(self.after.rows))
        return self.renames.changes_source and gained > 1 and 2 * gained >= lost

    def _is_merged(self, claim: Claim) -> bool:
        """Whether a new assertion has the lost claim's values along with others."""
        values = set(literals(claim.written[-1] if claim.written else ()))
        return bool(values - {"0", "1", "true", "false", "null"}) and any(
            new.positive == claim.positive and len(new.written) > 2 and values <= {*new.tokens}
            for new in self._arrived[:_MOST_CANDIDATES]
        )

    def _lost_claim(self, claim: Claim, new: Claim | None) -> Flag:
        name, was = self.new.title, claim.form(claim.resolved)
        for same in self._own.matches(claim):
            if hedge := added_hedge(same, claim):
                return self._flag("assertion-bypassed", _HEDGED[hedge[0]].format(name), hedge[1], hedge[0])
        if new is None:
            line = (
                self.change.commented_out(claim.line) if self.old.outline.path == self.change.path else None
            )
            message = f"{name} lost the assertion {quoted(claim.source)}."
            obsolete = self.renames.removed(claim.tokens) or self._is_rewritten or self._is_merged(claim)
            rule = "test-obsolete" if obsolete else "assertion-removed"
            return self._flag(rule, message, line or self._near(claim.line), was)
        if new.source == claim.source:
            message = f"{name} now gives other values to {quoted(claim.source)}."
        else:
            message = f"{name} had {contrasted(claim.source, new.source)}."
        looser = loosens(new, claim, self.renames, rewritten=any(map(is_exact, self._arrived)))
        rule = "assertion-loosened" if looser else "assertion-changed"
        return self._flag(rule, message, new.line, was, new.form(new.resolved))
