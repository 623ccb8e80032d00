"""A boolean expression as relations: `a == 1 and b` is equal(a, 1) and truthy(b)."""

from itertools import combinations, pairwise
from typing import NamedTuple

from tree_sitter import Node

from goalward.assess.guards.syntax import CALLS, bare, chain, parts, text


class Stated(NamedTuple):
    """The subject is the first operand. `matcher` is the library's own name for the relation."""

    relation: str
    operands: list[Node]
    positive: bool = True
    matcher: str = ""


_OPERATORS = {
    "==": ("equal", True),
    "===": ("equal", True),
    "is": ("equal", True),
    "!=": ("equal", False),
    "!==": ("equal", False),
    "is not": ("equal", False),
    "<": ("less", True),
    ">=": ("less", False),
    ">": ("greater", True),
    "<=": ("greater", False),
    "in": ("in", True),
    "not in": ("in", False),
}
_PREDICATES = {
    "DeepEqual": "equal",
    "Equal": "equal",
    "equals": "equal",
    "Contains": "contains",
    "contains": "contains",
    "includes": "contains",
    "isinstance": "instance",
    "Is": "erroris",
    "isEmpty": "empty",
    "is_empty": "empty",
    "is_none": "null",
    "is_ok": "ok",
    "is_err": "failed",
}
_NEGATED_PREDICATES = {"is_some": "null", "isPresent": "empty"}
_TRUTH = {"true": True, "True": True, "false": False, "False": False}
_NULLS = frozenset({"None", "null", "nil", "undefined"})


def condition(node: Node, positive: bool = True) -> list[Stated]:
    node = bare(node)
    children = [child for child in node.children if not child.is_extra]
    if node.type in ("not_operator", "unary_expression") and text(children[0]) in ("not", "!"):
        return condition(children[-1], not positive)
    if node.type in ("comparison_operator", "boolean_operator", "binary_expression") and len(children) == 3:
        left, operator, right = children[0], children[1].type, children[2]
        if operator in (("and", "&&") if positive else ("or", "||")):
            return condition(left, positive) + condition(right, positive)
        if operator in _OPERATORS:
            relation, holds = _OPERATORS[operator]
            return related(relation, [left, right], holds == positive)
    if node.type == "comparison_operator" and positive and len(children) > 3:
        return _chained(node, children)
    if node.type in CALLS:
        name, arguments = chain(node)[-1]
        receiver = parts(node.child_by_field_name("function") or node)[:1]
        operands = arguments if arguments and len(arguments) == 2 else receiver + (arguments or [])
        if name in _PREDICATES and operands:
            return related(_PREDICATES[name], operands, positive)
        if name in _NEGATED_PREDICATES and operands:
            return related(_NEGATED_PREDICATES[name], operands, not positive)
    return [Stated("truthy", [node], positive)]


def _chained(node: Node, children: list[Node]) -> list[Stated]:
    """Python's `a < b < c`. In `a == b == c`, each is equal to every other."""
    operands, operators = children[::2], [child.type for child in children[1::2]]
    if set(operators) == {"=="} and len(operands) <= 5:
        return [each for pair in combinations(operands, 2) for each in related("equal", list(pair), True)]
    if not _OPERATORS.keys() >= set(operators):
        return [Stated("truthy", [node])]
    steps = zip(map(_OPERATORS.__getitem__, operators), pairwise(operands), strict=True)
    return [each for (relation, holds), pair in steps for each in related(relation, list(pair), holds)]


def related(relation: str, operands: list[Node], positive: bool, matcher: str = "") -> list[Stated]:
    """Builds a relation, normalised so that different spellings of it come out the same."""
    if relation == "truthy" and operands:
        return condition(operands[0], positive)
    if relation == "in":
        return [Stated("contains", operands[::-1], positive)]
    if relation == "equal" and len(operands) == 2:
        for subject, other in (operands, operands[::-1]):
            written = "" if other.child_count > 1 else text(other)
            if written in _TRUTH and positive:
                return condition(subject, _TRUTH[written])
            if written in _NULLS:
                return [Stated("null", [subject], positive)]
    return [Stated(relation, operands, positive, matcher)]
