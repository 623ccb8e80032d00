"""Code as tokens, without what a formatter may change: spacing, quotes, commas, comments, types.

The names of a lambda's or comprehension's variables are normalised too, as is the way that Rust unwraps a
value.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from tree_sitter import Node

from goalward.assess.guards.syntax import COMMENTS, bound_names, field_text, parameter_names, parts, text

Tokens = tuple[str, ...]

_STRINGS = frozenset(
    {"string", "template_string", "string_literal", "raw_string_literal", "interpreted_string_literal"}
)
_NUMBERS = frozenset(
    {"integer", "float", "number", "int_literal", "float_literal", "integer_literal"}
    | {"decimal_integer_literal", "decimal_floating_point_literal", "hex_integer_literal"}
)
_IGNORED = COMMENTS | {";", "await", "async", "type_annotation", "type_arguments", "line_continuation"}
_FIRST_PART_ONLY = frozenset(
    {"parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression"}
)
_SPELLINGS = {
    "True": "true",
    "False": "false",
    "None": "null",
    "nil": "null",
    "===": "==",
    "!==": "!=",
    "::": ".",
    "?.": ".",
    "asList": "of",
}
_LAMBDAS = frozenset({"lambda", "arrow_function", "closure_expression", "lambda_expression"})
_COMPREHENSIONS = frozenset(
    {"list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"}
)
_UNWRAPPING = {"expect": "unwrap", "expect_err": "unwrap_err"}
_QUOTED = re.compile(r"""([a-zA-Z]*)#*("{3}|'{3}|["'`])(.*)\2#*""", re.DOTALL)
CLOSERS = frozenset(")]}")
OPENERS = frozenset("([{")


def tokens_of(node: Node | None) -> Tokens:
    """A string literal becomes one token: a `"` followed by its content."""
    found: list[str] = []
    own: dict[str, str] = {}  # the variables of the lambdas and comprehensions around this point
    # Besides nodes, the stack holds tokens to emit, and earlier values of `own` to restore.
    pending: list[Node | Tokens | dict[str, str]] = [node] if node else []
    while pending:
        current = pending.pop()
        if isinstance(current, tuple):
            found += current
            continue
        if isinstance(current, dict):
            own = current
            continue
        kind = current.type
        if kind in _IGNORED and not (current.is_named and kind == "await"):
            continue
        if kind in _STRINGS and (pieces := _interpolated(current)):
            pending += reversed(pieces)
        elif kind in _STRINGS:
            found.append('"' + string_content(current))
        elif kind == "concatenated_string":
            found.append('"' + "".join(map(string_content, parts(current))))
        elif kind in _NUMBERS:
            found.append(_plain_number(text(current)))
        elif kind in _FIRST_PART_ONLY:
            pending += parts(current)[:1]
        elif kind == "formal_parameters":
            pending += reversed(parts(current))
        elif kind == "property_identifier" and found and found[-1] != ".":
            found.append('"' + text(current))
        elif kind == "shorthand_property_identifier":
            found += ['"' + text(current), ":", own.get(text(current), text(current))]
        elif kind == "identifier" and text(current) in own and found[-1:] != ["."]:
            found.append(own[text(current)])
        elif kind == "keyword_argument" and own:
            pending += [*parts(current)[-1:], (field_text(current, "name"), "=")]
        elif kind in _LAMBDAS or kind in _COMPREHENSIONS:
            pending += [own, *reversed(current.children)]
            own = _with_own_variables(own, current)
        elif unwrapped := _unwrapped(current):
            pending += [(".", unwrapped[1], "(", ")"), unwrapped[0]]
        elif current.child_count:
            pending += reversed(current.children)
        elif token := text(current).strip():
            if token in CLOSERS and found and found[-1] == ",":
                found.pop()
            found.append(_SPELLINGS.get(token, token))
    return tuple(found)


def _interpolated(string: Node) -> list[Node | Tokens]:
    """A template or an f-string as its text, with a gap for each expression, followed by the expressions."""
    gaps = [part for part in string.named_children if part.type in ("template_substitution", "interpolation")]
    if not gaps:
        return []
    expressions = [expression for gap in gaps for expression in parts(gap)[:1]]
    content = string_content(string)
    for expression in expressions:
        content = content.replace("{" + text(expression).replace("'", '"'), "{", 1)
        content = content.replace("{" + text(expression), "{", 1)
    return [('"' + content,), *expressions]


def _with_own_variables(outer: dict[str, str], node: Node) -> dict[str, str]:
    """New variables are numbered after all the outer ones, so that no two in scope share a token."""
    targets = (part.child_by_field_name("left") for part in parts(node) if part.type == "for_in_clause")
    names = [*parameter_names(node), *(name for target in targets for name in bound_names(target))]
    first = max((int(token.removeprefix("_own")) for token in outer.values()), default=0) + 1
    return outer | {name: f"_own{index}" for index, name in enumerate(names, first)}


def _unwrapped(node: Node) -> tuple[Node, str] | None:
    """Rust's `value?` and `value.expect("why")`, as the value and the plain method that does the same."""
    if node.type == "try_expression":
        return node.children[0], "unwrap"
    callee = node.child_by_field_name("function") if node.type == "call_expression" else None
    if callee and callee.type == "field_expression":
        method = _UNWRAPPING.get(field_text(callee, "field"))
        return (callee.children[0], method) if method else None
    return None


def string_content(node: Node) -> str:
    written = text(node)
    match = _QUOTED.fullmatch(written)
    if not match:
        return written
    prefix, quote, content = match.groups()
    if "r" not in prefix.lower():
        content = re.sub(r"""\\([\\"'`])""", r"\1", content)
    if "f" in prefix.lower():
        content = content.replace("'", '"')  # a formatter swaps the quotes inside the braces too
    if len(quote) == 3 or quote == "`":
        content = "\n".join(line.strip() for line in content.split("\n"))
    return content


def _plain_number(written: str) -> str:
    digits = written.lower().replace("_", "")
    if re.fullmatch(r"\d*\.\d*", digits):
        whole, fraction = digits.split(".")
        return f"{whole or 0}.{fraction.rstrip('0')}".rstrip(".")
    return "0" + digits if digits.startswith(".") else digits


def is_literal(token: str) -> bool:
    return token[0] == '"' or token[0].isdigit() or token in ("true", "false", "null")


def literals(tokens: Iterable[str]) -> list[str]:
    """Signs count: -1 is not 1."""
    return [token for token in tokens if is_literal(token) or token == "-"]


def called(tokens: Tokens) -> set[str]:
    return {name for name, after in pairwise(tokens) if after == "(" and name.isidentifier()}


def is_data(tokens: Tokens) -> bool:
    return not called(tokens) and any(map(is_literal, tokens))


def number(tokens: Tokens) -> float | None:
    try:
        return float("".join(tokens)) if 0 < len(tokens) <= 2 and tokens[-1][0].isdigit() else None
    except ValueError:
        return None


def holds(whole: Tokens, part: Tokens) -> bool:
    return "\0{}\0".format("\0".join(part)) in "\0{}\0".format("\0".join(whole))


def in_order(wanted: Iterable[str], given: Iterable[str]) -> bool:
    remaining = iter(given)
    return all(token in remaining for token in wanted)


def vocabulary(tokens: Tokens) -> Counter[str]:
    return Counter(token for token in tokens if token[0].isalnum() or token[0] in '"_')


def likeness(one: Counter[str], other: Counter[str]) -> float:
    return 2 * (one & other).total() / ((one.total() + other.total()) or 1)
