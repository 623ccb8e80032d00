"""The cases of a parametrised or table-driven test."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from tree_sitter import Node

from goalward.assess.guards.syntax import CALLS, bare, chain, field_text, line_of, parts, text
from goalward.assess.guards.tokens import Tokens, is_literal, string_content, tokens_of

COLLECTIONS = frozenset(
    {"list", "tuple", "set", "dictionary", "array", "object", "array_expression", "literal_value"}
    | {"array_initializer", "element_value_array_initializer"}
)
_CONTENT_FIELDS = {"composite_literal": "body", "array_creation_expression": "value"}
_LISTING_CALLS = frozenset({"of", "asList"})
_WRAPPING_CALLS = frozenset({"enumerate", "sorted", "list", "tuple", "reversed", "entries", "freeze"})
_VIEWS = frozenset({"items", "values", "iter", "into_iter", "enumerate", "entries", "stream", "copied"})
_LABELS = frozenset({"id", "name", "desc", "description", "title", "label"})
_NOISE = frozenset({"pytest", "param", "Arguments", "arguments", "of", "new"})


@dataclass(frozen=True)
class Row:
    """One case of a table, without its label and punctuation."""

    values: Tokens
    line: int = field(compare=False)
    written: str = field(compare=False)


def rows_of(table: Node, names: Mapping[str, Node]) -> list[Row]:
    """A table that is computed gives no rows."""
    return _rows(table, names, seen=set())


def _rows(table: Node, names: Mapping[str, Node], seen: set[int]) -> list[Row]:
    table = bare(table)
    if table.id in seen:
        return []
    seen.add(table.id)
    if table.type in COLLECTIONS:
        return [row for element in parts(table) for row in _rows_of_element(element, names, seen)]
    if table.type in ("template_string", "string_literal"):
        lines = enumerate(string_content(table).split("\n"), line_of(table))
        return [Row(_cells(line), number, line) for number, line in lines if line]
    if (
        table.type in CALLS
        and (arguments := chain(table)[-1].arguments)
        and chain(table)[-1].name in _LISTING_CALLS
    ):
        return [row for element in arguments for row in _rows_of_element(element, names, seen)]
    return [row for source in _sources(table, names) for row in _rows(source, names, seen)]


def _sources(table: Node, names: Mapping[str, Node]) -> list[Node]:
    """The tables that this one is made of."""
    if table.type in _CONTENT_FIELDS:
        return table.children_by_field_name(_CONTENT_FIELDS[table.type])
    if table.type == "binary_operator" and field_text(table, "operator") == "+":
        return parts(table)
    if table.type in CALLS:
        name, arguments = chain(table)[-1]
        if name in _WRAPPING_CALLS and arguments:
            return arguments[:1]
        return parts(table.child_by_field_name("function") or table)[:1] if name in _VIEWS else []
    named = names.get(text(table).removeprefix("self."))
    return [named] if named else []


def _rows_of_element(element: Node, names: Mapping[str, Node], seen: set[int]) -> list[Row]:
    if element.type in ("list_splat", "spread_element"):
        return [row for inner in parts(element) for row in _rows(inner, names, seen)]
    if element.type == "string_literal":
        values = _cells(string_content(element))
    elif element.type == "keyed_element" and bare(parts(element)[-1]).type == "literal_value":
        values = row_values(tokens_of(parts(element)[-1]))
    else:
        values = row_values(tokens_of(names.get(text(element), element)))
    return [Row(values, line_of(element), text(element))]


def _cells(line: str) -> Tokens:
    """A row that is written as text, as in @CsvSource or a tagged template."""
    cells = (
        cell.strip().removeprefix("${").removesuffix("}").strip("'\"") for cell in re.split(r"[,|]", line)
    )
    return tuple(cell if cell and is_literal(cell) else '"' + cell for cell in cells)


def row_values(tokens: Tokens) -> Tokens:
    values = []
    for index, token in enumerate(tokens):
        is_key = tokens[index + 1 : index + 2] in ((":",), ("=",))
        is_label = index >= 2 and tokens[index - 1] in (":", "=") and tokens[index - 2].lstrip('"') in _LABELS
        if is_label or token in _NOISE or (is_key and (token[0] != '"' or token[1:] in _LABELS)):
            continue
        if is_literal(token) or token.isidentifier() or token == "-" or token[0] == "'":
            values.append(token)
    return tuple(values)
