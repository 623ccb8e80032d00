"""Walking a routine's body for its assertions, cases and skips."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from tree_sitter import Node

from goalward.assess.guards.assertions import flow
from goalward.assess.guards.assertions.claim import Claim, Hedge
from goalward.assess.guards.assertions.conditions import Stated, condition
from goalward.assess.guards.assertions.libraries import assertion
from goalward.assess.guards.assertions.scope import Scope
from goalward.assess.guards.outline.model import TOP_LEVEL, Marker, Routine
from goalward.assess.guards.stubs import is_stand_in, stubbed_name
from goalward.assess.guards.syntax import (
    CALLS,
    FUNCTIONS,
    Link,
    bare,
    bound_names,
    chain,
    field_text,
    find,
    line_of,
    parameter_names,
    parts,
    text,
)
from goalward.assess.guards.tables import Row, rows_of
from goalward.assess.guards.tokens import Tokens, tokens_of
from goalward.goal.records import replace

Hedges = tuple[Hedge, ...]

_ASSIGNMENTS = {
    "assignment": ("left", "right"),
    "assignment_expression": ("left", "right"),
    "assignment_statement": ("left", "right"),
    "short_var_declaration": ("left", "right"),
    "variable_declarator": ("name", "value"),
    "var_spec": ("name", "value"),
    "const_spec": ("name", "value"),
    "let_declaration": ("pattern", "value"),
}
_LOOPS = {
    "for_statement": ("left", "right"),
    "for_in_statement": ("left", "right"),
    "for_expression": ("pattern", "value"),
    "enhanced_for_statement": ("name", "value"),
}
_EXITS = frozenset(
    {"return_statement", "return_expression", "continue_statement", "continue_expression"}
    | {"break_statement", "break_expression"}
)
_CHECKING_NAME = re.compile(r"_?(check|verify|expect|ensure|require)[_A-Z]|check$|verify$")
_DEEPEST_HELPER = 2
_MOST_HELPER_NODES = 10_000
_MOST_EXITS = 50


@dataclass
class Facts:
    claims: list[Claim] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    stubs: dict[str, int] = field(default_factory=dict)  # replaced function -> line


def facts_of(routine: Routine, helpers: Mapping[str, Routine]) -> Facts:
    """`helpers` are the helper routines of other files, by name."""
    placeholders: list[Tokens] = [(f"‹parameter {index}›",) for index in range(len(routine.parameters))]
    walk = _Walk(routine, helpers, placeholders, caller=None)
    for name in routine.outline.fixtures.intersection(routine.parameters):
        del walk.scope.variables[name]  # so that the fixture is looked up among the constants
    return walk.run()


class _Walk:
    def __init__(
        self,
        routine: Routine,
        helpers: Mapping[str, Routine],
        arguments: list[Tokens],
        caller: "_Walk | None",
    ) -> None:
        self.routine = routine
        self.helpers = helpers
        self.depth: int = caller.depth + 1 if caller else 0
        self.first: _Walk = caller.first if caller else self
        self.helper_nodes = 0  # how many nodes of helpers have been walked for the first routine
        self.language = routine.outline.language
        self.scope = Scope(routine, dict(zip(routine.parameters, arguments, strict=False)))
        self.facts = Facts(rows=list(routine.context.rows), markers=list(routine.context.markers))
        self.facts.stubs.update(routine.context.stubs)
        self.exits: Hedges = ()  # the early exits passed so far in the innermost function
        self.conditions: Tokens = ()
        # Whether throwing counts as failing. Fakes and other helpers throw as part of their work.
        self.judges = routine.role != "helper" or bool(
            re.match(r"_?(assert|check|verify|expect)", routine.name)
        )

    def run(self) -> Facts:
        for table in self.routine.context.tables:
            if rows := self.routine.rows_of(table):
                self.facts.rows += rows
                # A table is compared case by case elsewhere, so that it may grow. Here it is only a
                # placeholder.
                self.scope.bind(chain(table)[0].name, ("‹table›",))
        self.visit(self.routine.body, ())
        return self.facts

    def visit(self, node: Node, hedges: Hedges) -> None:
        kind = node.type
        if not node.child_count:
            return
        if kind in CALLS or kind == "member_expression":
            self.call(node, hedges)
        elif kind in _ASSIGNMENTS:
            self.assignment(node, hedges)
        elif kind in FUNCTIONS:
            self.function(node, hedges, field_text(node, "name"))
        elif kind in _LOOPS:
            self.loop(node, hedges)
        elif kind in ("if_statement", "if_expression", "elif_clause", "while_statement"):
            self.branch(node, hedges)
        elif kind == "assert_statement":
            self.claim(condition(parts(node)[0]), node, hedges)
        elif kind in ("try_statement", "with_statement"):
            self.guarded(node, hedges)
        else:
            self.visit_all(node.named_children, hedges)
            if kind in _EXITS:
                self.exit(line_of(node))
            elif kind == "defer_statement" and flow.recovers(node):
                self.exits += (("swallowed", line_of(node)),)
            elif kind in ("raise_statement", "throw_statement") and flow.fails(node, by_throwing=False):
                self.claim([Stated("unreachable", [])], node, hedges)
            elif kind == "raise_statement" and "Skip" in text(node):
                self.facts.markers.append(Marker("skip", self.conditions, line_of(node)))

    def visit_all(self, nodes: list[Node], hedges: Hedges) -> None:
        for node in nodes:
            self.visit(node, hedges)

    def exit(self, line: int) -> None:
        if len(self.exits) < _MOST_EXITS:
            self.exits += (("early-exit", line),)

    def claim(self, stated: list[Stated], node: Node, hedges: Hedges, inner: tuple[Claim, ...] = ()) -> None:
        self.facts.claims += [self.scope.claim(each, node, hedges + self.exits, inner) for each in stated]

    def call(self, node: Node, hedges: Hedges) -> None:
        links = chain(node)
        name, arguments = links[-1]
        line = line_of(node)
        if flow.swallows(links):
            hedges += (("swallowed", line),)
        elif flow.postpones(links) or _is_unawaited(node, links):
            hedges += (("never-run", line),)
        if stub := stubbed_name(links):
            self.facts.stubs[stub] = line
        if kind := flow.marker_kind(links):
            assumed = tokens_of(arguments[0]) if arguments and re.match("assume|import", name) else ()
            self.facts.markers.append(Marker(kind, self.conditions + assumed, line))
        elif flow.is_failure(links):
            self.claim([Stated("unreachable", [])], node, hedges)
        elif not self.helper_call(node, links, hedges):
            self.claim(assertion(links, self.language), node, hedges)
        if (name, arguments) == ("done", []):
            self.exit(line)
        claims = len(self.facts.claims)
        if (
            not links[0].name
            and (callee := node.child_by_field_name("function"))
            and bare(callee).type in FUNCTIONS
        ):
            self.function(bare(callee), hedges, "")
        self.visit_all([argument for link in links for argument in link.arguments or ()], hedges)
        if name in ("forEach", "for_each") and len(self.facts.claims) > claims:
            receiver = parts(node.child_by_field_name("function") or node)[:1]
            self.facts.rows += [row for table in receiver for row in rows_of(table, self.scope.expressions)]

    def helper_call(self, node: Node, links: list[Link], hedges: Hedges) -> bool:
        name, arguments = links[-1]
        if arguments is None or len(links) > 2:
            return False
        is_own = (
            len(links) == 1
            or links[0].name in ("self", "this")
            or links[0].name in self.routine.outline.imports
        )
        helper = (self.routine.outline.helpers.get(name) or self.helpers.get(name)) if is_own else None
        inner: tuple[Claim, ...] = ()
        if helper and self.depth < _DEEPEST_HELPER and self.first.helper_nodes < _MOST_HELPER_NODES:
            self.first.helper_nodes += helper.function.descendant_count
            values = [self.scope.value(argument) for argument in arguments]
            facts = _Walk(helper, self.helpers, values, caller=self).run()
            around = hedges + self.exits
            inner = tuple(
                replace(claim, hedges=around + claim.hedges, line=line_of(node)) for claim in facts.claims
            )
            self.facts.markers += [Marker(each.kind, each.condition, line_of(node)) for each in facts.markers]
        if not inner and (helper or len(links) > 1 or not _CHECKING_NAME.match(name)):
            return False
        self.claim([Stated("helper", [node])], node, hedges, inner)
        return True

    def assignment(self, node: Node, hedges: Hedges) -> None:
        target, value = map(node.child_by_field_name, _ASSIGNMENTS[node.type])
        if value is None:
            return
        names = bound_names(target)
        values = parts(value) if value.type == "expression_list" else [value]
        shadows = len(names) == 1 and names[0] in self.routine.outline.imports
        if (shadows or not names) and is_stand_in(value):
            self.facts.stubs[text(target).rpartition(".")[2]] = line_of(node)
        if len(names) == 1 and len(values) == 1 and values[0].type in FUNCTIONS:
            self.function(values[0], hedges, names[0])
            return
        self.visit(value, hedges)
        resolved = [self.scope.value(each) for each in values]
        for index, name in enumerate(names):
            if len(values) == len(names):
                self.scope.expressions[name] = values[index]
                self.scope.bind(name, resolved[index])
            elif resolved and target and target.type == "object_pattern":
                self.scope.bind(name, (*resolved[0], ".", name))
            elif resolved:
                self.scope.bind(name, (*resolved[0], f"‹{index}›") if index else resolved[0])

    def function(self, node: Node, hedges: Hedges, name: str) -> None:
        if node.id in self.routine.outline.routine_nodes:
            return
        if name in self.routine.outline.imports and node.type != "method_definition":
            self.facts.stubs[name] = line_of(node)
        if name and node.type != "method_definition" and self.routine.words[name] < 2:
            hedges += (("never-run", line_of(node)),)
        for index, parameter in enumerate(parameter_names(node)):
            self.scope.bind(parameter, (f"‹parameter {index}›",))
        exits = self.exits
        self.visit_all(node.children_by_field_name("body"), hedges)
        self.exits = exits

    def loop(self, node: Node, hedges: Hedges) -> None:
        header = next((part for part in parts(node) if part.type == "range_clause"), node)
        target, table = map(header.child_by_field_name, _LOOPS[node.type])
        rows = rows_of(table, self.scope.expressions) if table else []
        claims, exits = len(self.facts.claims), self.exits
        if table:
            values = self.scope.value(table)
            if values in (("[", "]"), ("(", ")"), ("range", "(", "0", ")")):
                hedges += (("never-run", line_of(node)),)
            for index, name in enumerate(bound_names(target)):
                self.scope.bind(name, (f"‹item {index}›", *(() if rows else values)))
        self.visit_all(node.children_by_field_name("body"), hedges)
        if not any(find(node, ("return_statement", "return_expression"))):
            self.exits = exits
        if len(self.facts.claims) > claims:
            self.facts.rows += rows

    def branch(self, node: Node, hedges: Hedges) -> None:
        self.visit_all(node.children_by_field_name("initializer"), hedges)
        test = node.child_by_field_name("condition")
        taken = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        if test is None or taken is None:
            return
        if flow.fails(taken, by_throwing=self.judges):
            self.claim(condition(test, positive=False), node, hedges)
        elif self.routine.name == TOP_LEVEL and "__main__" in text(test):
            self.visit(taken, hedges)
        else:
            hedges += (("conditional", line_of(node)),)
            outer, self.conditions = self.conditions, self.conditions + self.scope.tokens(test)
            self.visit_all([test, taken], hedges)
            self.conditions = outer
        self.visit_all(node.children_by_field_name("alternative"), hedges)

    def guarded(self, node: Node, hedges: Hedges) -> None:
        """A `try` or a `with`."""
        body = node.child_by_field_name("body")
        others = [part for part in parts(node) if part != body]
        swallowed = any(flow.handler_swallows(part, self.language) for part in others)
        if node.type == "with_statement":
            for manager in (call for clause in others for call in find(clause, CALLS)):
                links = chain(manager)
                swallowed = swallowed or flow.swallows(links)
                if stated := assertion(links, self.language):
                    subject = parts(body)[-1:]
                    self.claim(
                        [each._replace(operands=subject + each.operands) for each in stated], manager, hedges
                    )
                else:
                    self.call(manager, hedges)
            others = []
        if body:
            self.visit(body, (*hedges, ("swallowed", line_of(node))) if swallowed else hedges)
        self.visit_all(others, hedges)


def _is_unawaited(node: Node, links: list[Link]) -> bool:
    promised = any(link.name in ("resolves", "rejects") for link in links)
    return promised and node.parent is not None and node.parent.type == "expression_statement"
