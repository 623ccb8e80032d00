"""The values of a routine's variables at one point in its body, and the claims made with them."""

import hashlib
from collections import ChainMap

from tree_sitter import Node

from goalward.assess.guards.assertions.claim import Claim, Hedge
from goalward.assess.guards.assertions.conditions import Stated
from goalward.assess.guards.outline.model import Routine
from goalward.assess.guards.syntax import FUNCTIONS, chain, line_of, parts, text
from goalward.assess.guards.tokens import Tokens, tokens_of

_LONGEST_VALUE = 300
_SIZES = ((".", "length"), (".", "len", "(", ")"), (".", "size", "(", ")"), (".", "length", "(", ")"))
_QUALIFIERS = frozenset({"self", "this", "Arrays", "List"})


class Scope:
    def __init__(self, routine: Routine, variables: dict[str, Tokens]) -> None:
        self._outline, self._constants = routine.outline, routine.constants
        self.variables = variables
        self.expressions: ChainMap[str, Node] = routine.constants.new_child()

    def tokens(self, node: Node) -> Tokens:
        """The node's tokens without `self.` and module names, which change when code moves."""
        kept: list[str] = []
        for token in tokens_of(node):
            owner = kept[-1] if token == "." and kept and kept[-2:-1] != ["."] else "."
            if owner in _QUALIFIERS or (owner in self._outline.imports and owner not in self.variables):
                kept.pop()
            else:
                kept.append(token)
        return tuple(kept)

    def value(self, node: Node) -> Tokens:
        return self._resolve(self.tokens(node))

    def bind(self, name: str, value: Tokens) -> None:
        """A long value is replaced by a digest.

        Otherwise values that are built from each other could double in size each time.
        """
        if len(value) > _LONGEST_VALUE:
            value = ('"' + hashlib.sha256(ascii(value).encode()).hexdigest(),)
        self.variables[name] = value

    def claim(self, stated: Stated, node: Node, hedges: tuple[Hedge, ...], inner: tuple[Claim, ...]) -> Claim:
        relation, written = self._operands(stated)
        resolved = tuple(_sized(self._resolve(operand)) for operand in written)
        values = {
            name: self.variables[name] for operand in written for name in operand if name in self.variables
        }
        source = self._outline.written(node)
        if node.type.startswith("if_"):
            source = source.partition("{\n")[0]
        written = tuple(map(_sized, written))
        return Claim(
            relation,
            stated.positive,
            written,
            resolved,
            values,
            stated.matcher,
            line_of(node),
            source,
            hedges,
            inner,
        )

    def _operands(self, stated: Stated) -> tuple[str, tuple[Tokens, ...]]:
        relation, operands = stated.relation, stated.operands
        if relation == "raises when called":
            error, function, *arguments = map(self.tokens, operands)
            listed = [token for argument in arguments for token in (",", *argument)][1:]
            return "raises", ((*function, "(", *listed, ")"), error)
        if relation.startswith("raises"):
            operands = [_action(operand) for operand in operands]
        elif relation == "equal" and len(operands) == 2 and text(operands[1]) == '""':
            name, compared = chain(self.expressions.get(text(operands[0]), operands[0]))[-1]
            operands = compared if name == "Diff" and compared else operands  # go-cmp
        written = tuple(map(self.tokens, operands))
        if relation in ("length", "empty") and written:
            return "equal", (("len", "(", *written[0], ")"), *(written[1:] or [("0",)]))
        if relation == "calledonce":
            return "calledtimes", (*written, ("1",))
        return relation, written

    def _resolve(self, tokens: Tokens) -> Tokens:
        resolved: list[str] = []
        for index, token in enumerate(tokens):
            is_member = (index and tokens[index - 1] == ".") or tokens[index + 1 : index + 2] == ("=",)
            resolved += (not is_member and self._value_of(token)) or (token,)
        return tuple(resolved)

    def _value_of(self, name: str) -> Tokens | None:
        if name not in self.variables and name in self._constants:
            self.variables[name] = (name,)  # a constant may mention itself
            self.bind(name, self.value(self._constants[name]))
        return self.variables.get(name)


def _action(operand: Node) -> Node:
    """What an assertion expects to raise, without the function around it."""
    body = operand.child_by_field_name("body") if operand.type in FUNCTIONS else None
    if operand.type == "keyword_argument":
        return parts(operand)[-1]
    if body and body.type in ("block", "statement_block") and parts(body):
        return parts(body)[-1]
    return body or operand


def _sized(tokens: Tokens) -> Tokens:
    """Every language's way to take a length, as `len(...)`."""
    for suffix in _SIZES:
        if tokens[-len(suffix) :] == suffix:
            return ("len", "(", *tokens[: -len(suffix)], ")")
    return tokens
