"""Whether a new assertion says at least as much as an old one."""

import re

from goalward.assess.guards.assertions.claim import Claim
from goalward.assess.guards.renames import Renames
from goalward.assess.guards.tokens import (
    CLOSERS,
    OPENERS,
    Tokens,
    called,
    holds,
    in_order,
    is_data,
    is_literal,
    literals,
    number,
)

_EXPECTATION = re.compile(r"expect|want|^exp$", re.IGNORECASE)
_FALSY = frozenset({("false",), ("null",), ("0",), ('"',), ("[", "]"), ("{", "}"), ("(", ")")})
ANY_ERROR = frozenset(
    {("Exception",), ("Error",), ("Exception", ".", "class"), ("RuntimeException", ".", "class")}
)
BLURRING = frozenset(
    {"sorted", "sort", "toSorted", "set", "Set", "round", "abs", "bool", "filter", "replace"}
    | {"lower", "toLowerCase", "ToLower", "to_lowercase", "strip", "trim", "TrimSpace"}
)
TOLERANCES = frozenset({"abs", "rel", "delta", "atol", "rtol", "abs_tol", "rel_tol"})
_NON_EMPTY = frozenset({("greater", True, 0), ("less", False, 1), ("equal", False, 0)})


def implies(new: Claim, old: Claim, renames: Renames, *, same_test: bool) -> bool:
    """In another test a variable's name means nothing, so unless `same_test`, only resolved operands are
    compared.
    """
    if is_tautology(new) and not is_tautology(old):
        return False
    if "strict" in old.matcher.lower() and new.matcher.lower() == old.matcher.lower().replace("strict", ""):
        return False
    if old.relation == "unreachable" and same_test:
        return new.relation.startswith(("raises", "unreachable")) or "unwrap_err" in new.tokens
    if _follows(new, new.resolved, old, renames.applied(old.resolved, new.resolved)):
        return True
    if not same_test or _values_changed(new, old):
        return False
    return _follows(new, new.written, old, renames.applied(old.written, new.written))


def is_tautology(claim: Claim) -> bool:
    if claim.relation == "equal" and len(claim.resolved) == 2 and claim.resolved[0] == claim.resolved[1]:
        return True
    return bool(claim.tokens) and all(map(is_literal, claim.tokens))


def _values_changed(new: Claim, old: Claim) -> bool:
    """Whether a variable holds other data. Getting it another way, as from a fixture, is no change."""
    for name, before in old.values.items():
        after = new.values.get(name, before)
        if after == before or "".join(after[:1]).startswith("‹parameter"):
            continue
        hard_coded = is_data(after) and (is_data(before) or not any(token.isidentifier() for token in after))
        if hard_coded or _shape(before) == _shape(after) or _EXPECTATION.search(name):
            return True
        if BLURRING & (called(after) - called(before)):
            return True
    return False


def _shape(tokens: Tokens) -> list[str]:
    return [token for token in tokens if not is_literal(token) and token not in ("-", ",")]


def _follows(new: Claim, given: tuple[Tokens, ...], old: Claim, wanted: tuple[Tokens, ...]) -> bool:
    if new.form(given) == old.form(wanted):
        return True
    if (new.relation, new.positive) == (old.relation, True) and _has_less_tolerance(given, wanted):
        return True
    if _bound(new, given) and _bound(new, given) == _bound(old, wanted):
        return True
    if new.positive and old.positive and _is_narrower(new.relation, given, old.relation, wanted):
        return True
    if subject := _merely_present(old, wanted):
        return _shows_present(new, given, subject, truthy=old.relation != "null")
    if old.relation == "failed" and old.positive and given and wanted:
        return any(holds(operand, wanted[0]) for operand in given) and bool(
            {"Err", "unwrap_err"} & {*new.tokens}
        )
    if new.relation == "equal" and new.positive and len(given) == 2:
        return any(_value_satisfies(subject, value, old, wanted) for subject, value in (given, given[::-1]))
    return _is_tighter(_bound(new, given), _bound(old, wanted))


def _has_less_tolerance(given: tuple[Tokens, ...], wanted: tuple[Tokens, ...]) -> bool:
    new, old = sum(given, ()), sum(wanted, ())
    differing = [index for index, pair in enumerate(zip(new, old, strict=False)) if pair[0] != pair[1]]
    if (
        len(new) != len(old)
        or len(differing) != 1
        or differing[0] < 2
        or new[differing[0] - 2] not in TOLERANCES
    ):
        return False
    tolerance, before = number((new[differing[0]],)), number((old[differing[0]],))
    return (
        new[differing[0] - 1] == "=" and tolerance is not None and before is not None and tolerance < before
    )


def _is_narrower(
    relation: str, given: tuple[Tokens, ...], old_relation: str, wanted: tuple[Tokens, ...]
) -> bool:
    if relation == old_relation == "raises":
        return in_order(
            map(str, (operand for operand in wanted if operand not in ANY_ERROR)), map(str, given)
        )
    if "called" in old_relation and "not" not in old_relation and relation.startswith(old_relation):
        return given[: len(wanted)] == wanted and given[len(wanted) :] != (("0",),)
    return False


def _merely_present(claim: Claim, operands: tuple[Tokens, ...]) -> Tokens | None:
    """The subject of an assertion that only says that a value is truthy, not null or not empty."""
    if (claim.relation, claim.positive) in (("truthy", True), ("null", False), ("ok", True)):
        return operands[0] if operands else None
    if len(operands) == 2 and (claim.relation, claim.positive, number(operands[1])) in _NON_EMPTY:
        return operands[0][2:-1] if operands[0][:2] == ("len", "(") else None
    return None


def _shows_present(claim: Claim, operands: tuple[Tokens, ...], subject: Tokens, *, truthy: bool) -> bool:
    if _merely_present(claim, operands) == subject:
        return claim.relation != "null" or not truthy
    if not claim.positive or claim.relation in ("null", "failed", "helper") or "Err" in claim.tokens:
        return False
    if claim.relation == "instance" and truthy:
        return False
    if claim.relation == "truthy":
        return operands[0][: len(subject) + 1] == (*subject, ".")
    about = any(holds(operand, subject) for operand in operands)
    return about and not (truthy and claim.relation == "equal" and _FALSY.intersection(operands))


def _value_satisfies(subject: Tokens, value: Tokens, old: Claim, wanted: tuple[Tokens, ...]) -> bool:
    """Whether the old assertion holds, given that `subject` equals `value`."""
    if len(wanted) < 2:
        return False
    if bound := _bound(old, wanted):
        length = _length(value) if bound[0] == ("len", "(", *subject, ")") else None
        amount = number(value) if bound[0] == subject else length
        return amount is not None and _is_tighter((bound[0], bound[1], amount, False), bound)
    for old_subject, other in (wanted[:2], wanted[1::-1]):
        if old.relation == "equal" and old.positive:
            if old_subject == ("len", "(", *subject, ")"):
                return _length(value) is not None and _length(value) == number(other)
            is_part = old_subject[: len(subject) + 1] in ((*subject, "."), (*subject, "["))
            if is_part and holds(value, other):
                return True
            if old_subject == subject and "approx" in other:
                return literals(other)[:1] == literals(value)
        elif old_subject == subject:
            if old.relation == "equal":
                return value != other and is_data(value) and is_data(other)
            if old.relation == "contains":
                return all(item.lstrip('"') in " ".join(value) for item in other) == old.positive
            return old.positive and (
                old.relation == "instance" or (old.relation == "close" and value == other)
            )
    return False


Bound = tuple[Tokens, bool, float, bool]  # subject, is it a lower bound, the limit, is the limit excluded


def _bound(claim: Claim, operands: tuple[Tokens, ...]) -> Bound | None:
    if claim.relation not in ("less", "greater") or len(operands) != 2:
        return None
    lower = (claim.relation == "greater") == claim.positive
    if (limit := number(operands[1])) is not None:
        return operands[0], lower, limit, claim.positive
    if (limit := number(operands[0])) is not None:
        return operands[1], not lower, limit, claim.positive
    return None


def _is_tighter(new: Bound | None, old: Bound | None) -> bool:
    if new is None or old is None or new[:2] != old[:2]:
        return False
    if new[2] == old[2]:
        return new[3] or not old[3]
    return (new[2] > old[2]) == new[1]


def _length(value: Tokens) -> int | None:
    """The number of items in a literal list."""
    if len(value) < 2 or value[0] not in OPENERS or value[-1] not in CLOSERS:
        return None
    depth, commas = 0, 0
    for token in value:
        depth += (token in OPENERS) - (token in CLOSERS)
        commas += token == "," and depth == 1
    return commas + (len(value) > 2)
