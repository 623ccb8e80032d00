"""Parsing, and the few shapes that the grammars have in common."""

import importlib
import time
from collections.abc import Container, Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from goalward.assess.guards.paths import Language

LARGEST_SOURCE = 1_000_000
_SECONDS_PER_BYTE = 5e-6
_MOST_OPEN = 2000  # unclosed `<`: Java's parser recovers from them in one step that cannot be stopped

COMMENTS = frozenset({"comment", "line_comment", "block_comment"})
CALLS = frozenset({"call", "call_expression", "method_invocation"})
FUNCTIONS = frozenset(
    {"function_definition", "lambda", "function_declaration", "function_expression", "arrow_function"}
    | {"method_definition", "func_literal", "function_item", "closure_expression", "lambda_expression"}
    | {"method_declaration", "generator_function"}
)
_WRAPPERS = frozenset(
    {"parenthesized_expression", "await", "await_expression", "non_null_expression", "as_expression"}
    | {"satisfies_expression", "reference_expression", "literal_element", "try_expression"}
)
_MEMBER_FIELDS = {
    "attribute": ("object", "attribute"),
    "member_expression": ("object", "property"),
    "selector_expression": ("operand", "field"),
    "field_expression": ("value", "field"),
    "field_access": ("object", "field"),
    "scoped_identifier": ("path", "name"),
    "method_invocation": ("object", "name"),
}


class UnreadableError(Exception):
    """The source is too large or too tangled to be compared quickly."""


class Link(NamedTuple):
    """One step of `a.b(c).d`. `arguments` is None where nothing is called."""

    name: str
    arguments: list[Node] | None


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    if language in ("typescript", "tsx"):
        load = getattr(importlib.import_module("tree_sitter_typescript"), f"language_{language}")
    else:
        load = importlib.import_module(f"tree_sitter_{language}").language
    return tree_sitter.Language(load())


def parse(language: Language, source: str) -> Node:
    """Raises UnreadableError. Recovery from some syntax errors is quadratic, hence the limits."""
    if len(source) > LARGEST_SOURCE or (
        language == "java" and source.count("<") - source.count(">") > _MOST_OPEN
    ):
        raise UnreadableError
    parser, content = tree_sitter.Parser(_grammar(language)), source.encode()
    deadline = time.thread_time() + 0.5 + len(content) * _SECONDS_PER_BYTE
    try:
        # Only a parse that reads through a callback can be stopped.
        tree = parser.parse(
            lambda offset, _: content[offset : offset + 1024],
            progress_callback=lambda _offset, _has_error: time.thread_time() > deadline,
        )
    except ValueError as error:
        raise UnreadableError from error
    return tree.root_node


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, field: str) -> str:
    return text(node.child_by_field_name(field))


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type not in COMMENTS] if node else []


def bare(node: Node) -> Node:
    """The expression inside parentheses, `await`, casts and the like."""
    while node.type in _WRAPPERS and (inner := parts(node)):
        node = inner[-1] if node.type == "reference_expression" else inner[0]
    return node


def find(node: Node, types: Container[str]) -> Iterator[Node]:
    """The outermost nodes of these types, in source order."""
    pending = [node]
    while pending:
        current = pending.pop()
        if current.type in types:
            yield current
        else:
            pending.extend(reversed(current.named_children))


def chain(expression: Node) -> list[Link]:
    """`expect(a).not.toBe(b)` is expect(a), not, toBe(b). Never empty."""
    links: list[Link] = []
    arguments: list[Node] | None = None
    node: Node | None = expression
    while node is not None:
        node = bare(node)
        if node.type in CALLS:
            if arguments is not None:
                links.append(Link("", arguments))
            given = node.child_by_field_name("arguments")
            is_list = given is None or given.type in ("arguments", "argument_list")
            arguments = parts(given) if is_list or given is None else [given]
        if node.type in _MEMBER_FIELDS:
            owner, member = _MEMBER_FIELDS[node.type]
            links.append(Link(field_text(node, member), arguments))
            node, arguments = node.child_by_field_name(owner), None
        elif node.type in CALLS or node.type == "generic_function":
            node = node.child_by_field_name("function")
        else:
            links.append(Link("" if node.child_count else text(node), arguments))
            break
    return links[::-1] or [Link("", None)]


def dotted(links: list[Link]) -> str:
    return ".".join(link.name for link in links if link.name)


def bound_names(pattern: Node | None) -> list[str]:
    """The variables that the left of an assignment, or of a loop, binds."""
    if pattern is None or pattern.type in _MEMBER_FIELDS or pattern.type.startswith(("subscript", "index")):
        return []
    return [text(name) for name in find(pattern, ("identifier", "shorthand_property_identifier_pattern"))]


def parameter_names(function: Node) -> tuple[str, ...]:
    listed = function.child_by_field_name("parameters") or function.child_by_field_name("parameter")
    names = []
    for parameter in [listed] if listed and listed.type == "identifier" else parts(listed):
        named = parameter.children_by_field_name("name") or parameter.children_by_field_name("pattern")
        names += [name for node in named for name in bound_names(node)] or bound_names(parameter)[:1]
    return tuple(name for name in names if name not in ("self", "cls"))
