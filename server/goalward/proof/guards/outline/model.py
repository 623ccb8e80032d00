"""The tests and helpers of one file. Their bodies are read later, and only if they changed."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from tree_sitter import Node

from goalward.proof.guards.flag import quoted
from goalward.proof.guards.paths import Language
from goalward.proof.guards.syntax import line_of, parameter_names, parse, text
from goalward.proof.guards.tokens import Tokens, tokens_of

# A `setup` runs without being called. An `uncollected` routine looks like a test, but no runner sees it.
Role = Literal["test", "uncollected", "helper", "setup"]
MarkerKind = Literal["skip", "xfail", "only", "retry"]
TOP_LEVEL = "the top level"


@dataclass(frozen=True)
class Marker:
    kind: MarkerKind
    condition: Tokens
    line: int = field(compare=False)


@dataclass(frozen=True)
class Row:
    """One case of a table, without its label and punctuation."""

    values: Tokens
    line: int = field(compare=False)
    written: str = field(compare=False)


@dataclass(frozen=True)
class Context:
    """What a test inherits from its file and the groups around it."""

    scope: tuple[str, ...] = ()
    markers: tuple[Marker, ...] = ()
    tables: tuple[Node, ...] = ()
    rows: tuple[Row, ...] = ()
    collected: bool = True

    def within(self, inner: "Context") -> "Context":
        return Context(
            self.scope + inner.scope,
            self.markers + inner.markers,
            self.tables + inner.tables,
            self.rows + inner.rows,
            self.collected and inner.collected,
        )


@dataclass(eq=False)
class Routine:
    outline: "Outline"
    name: str
    role: Role
    function: Node
    context: Context
    line: int

    @property
    def title(self) -> str:
        if self.name == TOP_LEVEL:
            return "This file"
        return f"{'Test' if self.role in ('test', 'uncollected') else 'Helper'} {quoted(self.name)}"

    @property
    def first_line(self) -> int:
        """Of the routine, or of a table above it."""
        return min(map(line_of, (self.function, *self.context.tables))) - len(self.context.rows)

    @property
    def body(self) -> Node:
        return self.function.child_by_field_name("body") or self.function

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return parameter_names(self.function)

    @cached_property
    def tokens(self) -> Tokens:
        return tokens_of(self.body)

    @cached_property
    def words(self) -> Counter[str]:
        return Counter(re.findall(r"\w+", text(self.function)))


@dataclass(eq=False)
class Outline:
    path: str
    language: Language
    source: str
    collected: bool  # whether a runner looks in this file
    routines: list[Routine] = field(default_factory=list)
    constants: dict[str, Node] = field(default_factory=dict)
    imports: set[str] = field(default_factory=set)
    broken: bool = False

    def parse(self, source: str | None = None) -> Node:
        root = parse(self.language, source or self.source)
        self.broken = root.has_error
        return root

    def add(self, name: str, role: Role, function: Node, context: Context) -> None:
        if role == "test" and not context.collected:
            role = "uncollected"
        line = line_of(function.child_by_field_name("name") or function)
        self.routines.append(Routine(self, name, role, function, context, line))

    def written(self, node: Node) -> str:
        """The start of a node's text, as it stands in the file."""
        return self._content[node.start_byte : min(node.end_byte, node.start_byte + 1000)].decode(
            errors="ignore"
        )

    @cached_property
    def _content(self) -> bytes:
        return self.source.encode()

    @cached_property
    def helpers(self) -> dict[str, Routine]:
        return {routine.name: routine for routine in self.routines if routine.role == "helper"}

    @cached_property
    def routine_nodes(self) -> frozenset[int]:
        return frozenset(routine.function.id for routine in self.routines)
