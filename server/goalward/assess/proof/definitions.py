"""The functions and constants that a source file defines."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct
from tree_sitter import Node

from goalward.assess.guards.paths import Language
from goalward.assess.guards.syntax import FUNCTIONS, field_text, find, parameter_names, parse, parts, text
from goalward.assess.guards.tokens import Tokens, tokens_of

_FUNCTIONS = FUNCTIONS | {"constructor_declaration", "generator_function_declaration", "macro_definition"}
# Nodes that give a name to a value: the fields that hold the name and the value.
_BINDINGS = {
    "assignment": ("left", "right"),
    "assignment_expression": ("left", "right"),
    "variable_declarator": ("name", "value"),
    "pair": ("key", "value"),
    "field_definition": ("property", "value"),
    "public_field_definition": ("name", "value"),
    "const_item": ("name", "value"),
    "static_item": ("name", "value"),
    "const_spec": ("name", "value"),
    "var_spec": ("name", "value"),
}
_GROUPS = frozenset(
    {"class_definition", "class_declaration", "abstract_class_declaration", "interface_declaration"}
    | {"enum_declaration", "record_declaration", "impl_item", "trait_item", "mod_item"}
)
_LISTS_EXPORTS = frozenset({"__all__", "module.exports", "exports"})


class Definition(Struct, frozen=True, eq=False, dict=True):
    """`body` is a function's, or a constant's value."""

    scope: tuple[str, ...]  # the classes and objects around it, then its own name
    node: Node
    body: Node

    @property
    def is_function(self) -> bool:
        return self.node.type in _FUNCTIONS

    @property
    def name(self) -> str:
        return last_word(self.scope[-1]) if self.scope else ""

    @cached_property
    def tokens(self) -> Tokens:
        return tokens_of(self.body)

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return parameter_names(self.node) if self.is_function else ()

    @cached_property
    def signature(self) -> str:
        """All that comes before the body, without spaces."""
        return "".join(
            (self.node.text or b"")[: self.body.start_byte - self.node.start_byte].decode().split()
        )


class Source:
    """Raises UnreadableError, or UnicodeDecodeError."""

    def __init__(self, language: Language, content: bytes) -> None:
        self.language, self.content = language, content
        self.root = parse(language, content.decode())
        self.groups: set[str] = set()
        self.definitions = list(self._defined(self.root, ()))

    @cached_property
    def words(self) -> set[str]:
        return words_in(self.content)

    @property
    def names(self) -> set[str]:
        """All that a test could refer to."""
        parameters = (name for each in self.definitions for name in each.parameters)
        return {*self.groups, *(each.name for each in self.definitions), *parameters} - {""}

    def _defined(self, node: Node, scope: tuple[str, ...]) -> Iterator[Definition]:
        for found in find(node, _FUNCTIONS | _BINDINGS.keys() | _GROUPS):
            if found.type in _GROUPS:
                name = field_text(found, "name") or field_text(found, "trait") + field_text(found, "type")
                self.groups.add(name)
                for part in parts(found):
                    yield from self._defined(part, (*scope, name))
            elif found.type in _FUNCTIONS:
                own = [last_word(field_text(found, "receiver")), field_text(found, "name")]
                if body := found if found.type == "macro_definition" else found.child_by_field_name("body"):
                    yield Definition((*scope, *filter(None, own)), found, body)
            elif value := found.child_by_field_name(_BINDINGS[found.type][1]):
                name = field_text(found, _BINDINGS[found.type][0])
                if name in _LISTS_EXPORTS or any(find(value, _FUNCTIONS)):
                    yield from self._defined(value, (*scope, name))
                else:
                    yield Definition((*scope, name), found, value)


def words_in(content: bytes) -> set[str]:
    return set(re.findall(r"\w+", content.decode(errors="replace")))


def names_in(content: bytes) -> set[str]:
    """The words that may refer to something.

    A string counts only if it is one word, as in `hasattr(x, "name")`.
    """
    return words_in(re.sub(rb"""(["'`])(\w*)\1|(["'`]).*?\3""", rb" \2 ", content))


def last_word(name: str) -> str:
    return "".join(re.findall(r"\w+", name)[-1:])


def names_bound_by(statement: Node) -> set[str]:
    """The names that a statement binds. For an import, that is every identifier in it."""
    if statement.type.startswith(("import", "use_")):
        return {text(name) for name in find(statement, {"identifier"})}
    first = next(find(statement, _FUNCTIONS | _BINDINGS.keys() | _GROUPS | {"type_spec"}), None)
    field = _BINDINGS[first.type][0] if first and first.type in _BINDINGS else "name"
    return {last_word(field_text(first, field))} - {""} if first else set()
