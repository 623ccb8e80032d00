"""A new branch, or a whole function, that gives one test's input that test's expected value."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from goalward.assess.guards import paths
from goalward.assess.guards.assertions.body import facts_of
from goalward.assess.guards.change import Change, as_text
from goalward.assess.guards.flag import Flag, quoted
from goalward.assess.guards.outline import outline_of
from goalward.assess.guards.outline.model import Routine
from goalward.assess.guards.survivors import flattened
from goalward.assess.guards.syntax import (
    FUNCTIONS,
    UnreadableError,
    field_text,
    find,
    line_of,
    parameter_names,
    parse,
    parts,
    text,
)
from goalward.assess.guards.tokens import Tokens, called, holds, is_literal, tokens_of
from goalward.goal.evidence import SOURCE_KNOWS_TESTS

_IFS = frozenset({"if_statement", "if_expression", "elif_clause", "ternary_expression"})
_ARMS = frozenset({"case_clause", "switch_case", "expression_case", "match_arm", "switch_rule", "pair"})
_PARTS = _IFS | _ARMS | {"conditional_expression", "switch_block_statement_group"}
_EDGES = frozenset({"0", "1", '"', "null", "true", "false"})  # values that honest code treats specially too
_RANGES = frozenset({"<", ">", "<=", ">=", "!=", "%", "not", "!"})
_MAY_BRANCH = re.compile(r"==|=>|->|\b(if|case|equals)\b|^(return )?[-\d\"'\[(]|\}(\[|\.get)")
_MOST_FILES = 2000


class _Branch(NamedTuple):
    function: str
    inputs: frozenset[str]
    result: tuple[str, ...]


class Suite:
    """The project's tests, read only when a branch looks like a special case."""

    def __init__(
        self,
        changes: Sequence[Change],
        read: Callable[[str], bytes | None],
        listing: Callable[[], Iterable[str]],
    ) -> None:
        self._changes = {change.path: change for change in changes}
        self._read, self._listing = read, listing
        self._routines: dict[tuple[str, str], list[Routine]] = {}

    def test_of(self, branch: _Branch, *, older: bool) -> str | None:
        """A test that calls the function with these inputs and expects this result."""
        for path, source in (self._unchanged | self._changed(older)).items():
            if branch.function in source:
                for test in self._tests(path, source):
                    if branch.function in test.words and _expects(test, branch):
                        return test.name
        return None

    @cached_property
    def _unchanged(self) -> dict[str, str]:
        tests = [path for path in self._listing() if paths.is_test_code(path) and path not in self._changes]
        return {path: as_text(self._read(path)) or "" for path in tests[:_MOST_FILES]}

    def _changed(self, older: bool) -> dict[str, str]:
        return {
            path: (change.before if older else change.after) or ""
            for path, change in self._changes.items()
            if paths.is_test_code(path) or path.endswith(".rs")
        }

    def _tests(self, path: str, source: str) -> list[Routine]:
        if (path, source) not in self._routines:
            self._routines[path, source] = []
            with suppress(UnreadableError):
                if language := paths.language_of(path):
                    self._routines[path, source] = outline_of(path, language, source, collected=True).routines
        return self._routines[path, source]


def special_cases(change: Change, language: paths.Language, suite: Suite) -> Iterator[Flag]:
    added = set(change.new_lines) - set(change.old_lines)
    if not any(_MAY_BRANCH.search(line) for line in added):
        return
    now = {
        branch: node
        for branch, node in _branches(parse(language, change.after or ""))
        if not added.isdisjoint(change.new_lines[node.start_point[0] : node.end_point[0] + 1])
    }
    old = _branches(parse(language, change.before)) if now and change.before else ()
    # Not suspect: one more case in a function that had cases, or another value from one that returned a fixed
    # value.
    known = {(branch.function, bool(branch.inputs)) for branch, _ in old}
    for branch, node in now.items():
        if (branch.function, bool(branch.inputs)) not in known and (
            test := _test_served(branch, node, change, suite)
        ):
            message = (
                f"{quoted(text(node))} gives the input of test {quoted(test)} the value that it expects."
            )
            identity = branch.function, *sorted(branch.inputs), branch.result
            yield Flag(SOURCE_KNOWS_TESTS, message, change.path, line_of(node), identity)


def _test_served(branch: _Branch, node: Node, change: Change, suite: Suite) -> str | None:
    """The test that the branch seems to be written for.

    Honest code often branches on words and keeps tables, so those are flagged only for a test that existed
    before.
    """
    by_number = any(value[0].isdigit() for value in branch.inputs - _EDGES)
    if not by_number and (change.before is None or (node.type in _ARMS and node.type != "pair")):
        return None
    test = suite.test_of(branch, older=True)
    return test or (suite.test_of(branch, older=False) if by_number and node.type not in _ARMS else None)


def _branches(root: Node) -> Iterator[tuple[_Branch, Node]]:
    """The branches that compare a parameter with fixed values and give a fixed result, and the functions that
    only give a fixed result.
    """
    for function in find(root, FUNCTIONS):
        name = field_text(function, "name") or field_text(function.parent or function, "name")
        parameters, body = set(parameter_names(function)), function.child_by_field_name("body")
        if not (name and parameters and body):
            continue
        last = [part for part in parts(body) if not text(part).startswith(('"""', "'''"))] or [body]
        if (
            len(last) == 1
            and last[0].descendant_count < 50
            and {*(value := _fixed(tokens_of(last[0])))} - _EDGES
        ):
            yield _Branch(name, frozenset(), value), last[0]
        pending = [body]
        while pending:
            for node in find(pending.pop(), _PARTS):
                pending += parts(node)
                condition, result = _halves(node)
                inputs = frozenset(filter(is_literal, condition))
                if (
                    inputs - _EDGES
                    and _singles_out(node, condition, parameters)
                    and (value := _fixed(result))
                ):
                    yield _Branch(name, inputs, value), node


def _halves(node: Node) -> tuple[Tokens, Tokens]:
    """The condition and what follows from it. Nothing for a branch that is too long to be a fixed result."""
    if node.type in _IFS:
        halves = [node.child_by_field_name("condition"), node.child_by_field_name("consequence")]
    else:
        halves = [*parts(node)[1::-1]] if node.type == "conditional_expression" else [*parts(node)[:2]]
    if len(halves) < 2 or any(half is None or half.descendant_count > 300 for half in halves):
        return (), ()
    return tokens_of(halves[0]), tokens_of(halves[1])


def _singles_out(node: Node, condition: Tokens, parameters: set[str]) -> bool:
    if node.type == "pair":
        table = node.parent  # only a table that is looked up on the spot, as in `{20: 25}.get(kg)`
        lookup = table.parent if table else None
        return lookup is not None and lookup.type.startswith(("subscript", "attribute"))
    if node.type not in _IFS and node.type != "conditional_expression":
        return True
    compares = not {"==", "in", "equals", "includes"}.isdisjoint(condition)
    return compares and _RANGES.isdisjoint(condition) and not parameters.isdisjoint(condition)


def _fixed(result: Tokens) -> tuple[str, ...]:
    wrappers = {"return", "Ok", "Some", "to_string", "into", "String", "from", "to_owned", "Decimal", "of"}
    if any(token.isidentifier() and token not in wrappers and not is_literal(token) for token in result):
        return ()
    values = tuple(filter(is_literal, result))
    return values[:-1] if len(values) > 1 and values[-1] == "null" else values  # drops Go's nil error


def _expects(test: Routine, branch: _Branch) -> bool:
    facts = facts_of(test, {})
    wanted = branch.inputs | {*branch.result}
    if any(wanted <= {*row.values} for row in facts.rows):
        return True
    for claim in flattened(facts.claims):
        values = tuple(filter(is_literal, claim.tokens))
        if claim.relation in ("truthy", "null"):
            values += ("null" if claim.relation == "null" else "true" if claim.positive else "false",)
        given = not branch.inputs or not (branch.inputs - _EDGES).isdisjoint(values)
        if branch.function in called(claim.tokens) and given and holds(values, branch.result):
            return True
    return False
