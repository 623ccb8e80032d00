"""The tests and helpers of one file. Their bodies are read later, and only if they changed."""

import re
from collections import ChainMap, Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from msgspec import Struct
from tree_sitter import Node

from goalward.assess.guards.flag import quoted
from goalward.assess.guards.paths import Language
from goalward.assess.guards.syntax import line_of, parameter_names, parse, parts, text
from goalward.assess.guards.tables import Row, rows_of
from goalward.assess.guards.tokens import Tokens, tokens_of

# A `setup` runs without being called. An `uncollected` routine looks like a test, but no runner sees it.
Role = Literal["test", "uncollected", "helper", "setup"]
MarkerKind = Literal["skip", "xfail", "only", "retry"]
TOP_LEVEL = "the top level"


@dataclass(frozen=True)
class Marker:
    kind: MarkerKind
    condition: Tokens
    line: int = field(compare=False)


class Context(Struct, frozen=True):
    """What a test inherits from its file and the groups around it."""

    scope: tuple[str, ...] = ()
    markers: tuple[Marker, ...] = ()
    tables: tuple[Node, ...] = ()
    rows: tuple[Row, ...] = ()
    collected: bool = True
    stubs: tuple[tuple[str, int], ...] = ()  # functions that a decorator replaces, and its line

    def within(self, inner: "Context") -> "Context":
        return Context(
            self.scope + inner.scope,
            self.markers + inner.markers,
            self.tables + inner.tables,
            self.rows + inner.rows,
            self.collected and inner.collected,
            self.stubs + inner.stubs,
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
    def test(self) -> tuple[str, ...]:
        """The test's scope and name, as a finding has them. Empty for a helper."""
        return (*self.context.scope, self.name) if self.role in ("test", "uncollected") else ()

    @property
    def first_line(self) -> int:
        """The first line of the routine, or of a table above it."""
        return min(map(line_of, (self.function, *self.context.tables))) - len(self.context.rows)

    @property
    def body(self) -> Node:
        return self.function.child_by_field_name("body") or self.function

    @cached_property
    def constants(self) -> ChainMap[str, Node]:
        """The constants of the groups around the routine, innermost first, and then of the file."""
        scope, outline = self.context.scope, self.outline
        groups = (outline.group_constants.get(scope[:depth], {}) for depth in range(len(scope), 0, -1))
        return ChainMap(*filter(None, groups), outline.constants)

    def rows_of(self, table: Node) -> list[Row]:
        """The rows are cached, since many tests may share a long table."""
        key = self.constants.get(text(table), table).id if table.type == "identifier" else table.id
        if key not in self.outline.tables:
            self.outline.tables[key] = rows_of(table, self.constants)
        return self.outline.tables[key]

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return parameter_names(self.function)

    @cached_property
    def tokens(self) -> Tokens:
        return tokens_of(self.body)

    @cached_property
    def words(self) -> Counter[str]:
        return Counter(re.findall(r"\w+", " ".join(map(text, (self.function, *self.context.tables)))))


@dataclass(eq=False)
class Outline:
    path: str
    language: Language
    source: str
    collected: bool  # whether a runner looks in this file
    routines: list[Routine] = field(default_factory=list)
    constants: dict[str, Node] = field(default_factory=dict)
    group_constants: dict[tuple[str, ...], dict[str, Node]] = field(default_factory=dict)
    imports: set[str] = field(default_factory=set)
    fixtures: set[str] = field(default_factory=set)  # constants that tests receive as parameters
    stand_ins: dict[str, int] = field(default_factory=dict)  # mocked or redefined name -> line
    broken: bool = False
    # the rows of the tables read so far, by node id
    tables: dict[int, list[Row]] = field(default_factory=dict)

    def parse(self, source: str | None = None) -> Node:
        root = parse(self.language, source or self.source)
        self.broken = root.has_error
        return root

    def add(self, name: str, role: Role, function: Node, context: Context) -> None:
        if role == "test" and not context.collected:
            role = "uncollected"
        line = line_of(function.child_by_field_name("name") or function)
        if role == "helper" and not context.scope:
            self.stand_ins[name] = line
        self.routines.append(Routine(self, name, role, function, context, line))

    def add_top_level(self, root: Node) -> None:
        """A module without tests may hold tables of cases for the tests in other modules."""
        has_tests = any(routine.role == "test" for routine in self.routines)
        tables = () if has_tests else tuple(filter(_is_table, self.constants.values()))
        self.add(TOP_LEVEL, "setup", root, Context(tables=tables))

    def written(self, node: Node) -> str:
        """The start of a node's text, as it stands in the file."""
        return self._content[node.start_byte : min(node.end_byte, node.start_byte + 20_000)].decode(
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


def _is_table(value: Node) -> bool:
    rows = parts(value) if value.type in ("list", "tuple", "array") else []
    return bool(rows) and all(row.type in ("list", "tuple", "dictionary", "array", "object") for row in rows)
