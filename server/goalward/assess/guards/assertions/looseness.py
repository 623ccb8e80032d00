"""Whether an altered assertion plainly lets more through, rather than expecting something else."""

from goalward.assess.guards.assertions.claim import Claim
from goalward.assess.guards.assertions.strength import (
    ANY_ERROR,
    BLURRING,
    TOLERANCES,
    implies,
    is_tautology,
)
from goalward.assess.guards.renames import Renames
from goalward.assess.guards.tokens import Tokens, called, holds, is_data, number

_VAGUE = frozenset({"less", "greater", "contains", "instance", "close", "null"})
_INEXACT = frozenset({"approx", "isclose", "ANY", "anything", "any", "objectContaining", "arrayContaining"})
_ALTERNATIVES = frozenset({"or", "||"})


def is_exact(claim: Claim) -> bool:
    return claim.positive and claim.relation in ("equal", "raises") and not is_tautology(claim)


def loosens(new: Claim, old: Claim, renames: Renames, *, rewritten: bool) -> bool:
    """Whether `new`, which does not imply `old`, is plainly looser.

    In a test that was `rewritten`, the two may be unrelated.
    """
    if is_tautology(new) and not is_tautology(old):
        return True
    if new.source == old.source and new.relation in _VAGUE:
        return False  # it is as vague as it was
    if new.relation == "helper" or old.relation == "helper":
        return False  # what the helper asserts is compared by itself
    subjects = [operand for operand in old.resolved if operand and not is_data(operand)]
    exact = (old.relation, old.positive) == ("equal", True)
    related = any(holds(new.tokens, subject) for subject in subjects or old.resolved)
    if exact and (related or not rewritten) and _is_vague(new, subjects):
        return True
    if not related:
        return _is_respelled_loosely(new, old)
    added = {*new.tokens} - {*old.tokens}
    if added & (_ALTERNATIVES | _INEXACT) or _is_blurred(new, old) or _takes_any_error(new, old):
        return True
    if exact and (new.relation, new.positive) == ("equal", True):
        return _is_respelled_loosely(new, old) or _counts_only(new, subjects)
    return implies(old, new, renames, same_test=True)


def _is_vague(new: Claim, subjects: list[Tokens]) -> bool:
    if new.relation == "null" and new.positive:
        return False  # asserting null is as exact as asserting any other value
    if new.relation == "truthy":
        whole = any(holds(new.tokens, subject) and subject != new.tokens for subject in subjects)
        return new.positive and not whole  # a predicate on the same value may be as exact
    return new.relation in _VAGUE or (new.relation == "equal" and not new.positive)


def _is_blurred(new: Claim, old: Claim) -> bool:
    return bool(BLURRING & (called(new.tokens) - called(old.tokens)))


def _takes_any_error(new: Claim, old: Claim) -> bool:
    return old.relation == new.relation == "raises" and bool(
        ANY_ERROR.intersection(new.resolved) - {*old.resolved}
    )


def _counts_only(new: Claim, subjects: list[Tokens]) -> bool:
    return ("0",) not in new.resolved and any(("len", "(", *each, ")") in new.resolved for each in subjects)


def _is_respelled_loosely(new: Claim, old: Claim) -> bool:
    """Whether `new` has the same operands under a laxer matcher, or a wider tolerance."""
    if new.form(new.resolved) == old.form(old.resolved):
        return "strict" in old.matcher.lower() and "strict" not in new.matcher.lower()
    return _tolerance(new) > _tolerance(old)


def _tolerance(claim: Claim) -> float:
    tokens = claim.tokens
    given = (tokens[index + 2 : index + 3] for index, token in enumerate(tokens) if token in TOLERANCES)
    return max((number(value) or 0 for value in given), default=0)
