"""Statements that fail a test, end it early, skip it, or keep a failure from reaching it."""

import re

from tree_sitter import Node

from goalward.assess.guards.outline.model import MarkerKind
from goalward.assess.guards.syntax import CALLS, Link, chain, dotted, parts, text

_FAILS = re.compile(
    r"(t|b|f|tb)\.(Error|Fatal|Fail)(f|Now)?|((pytest|self|assert|expect|t|done|Assert|Assertions)\.)?fail"
    r"|(assert|require)\.Fail(f|Now)?|panic|unreachable"
)
_SKIPS = re.compile(
    r"((pytest|this|t|ctx|context|test)\.)?skip|(pytest\.)?importorskip|self\.skipTest|(t|test)\.(todo|fixme)"
    r"|pending|(\w+\.)+Skip(f|Now)?|(Assum\w+\.)?assume[A-Z]\w*|Assumptions\.abort"
    r"|(sys|os|process|System|std\.process|process|pytest)\.(exit|_exit|Exit)|exit|quit|runtime\.Goexit"
)
_SWALLOWS = re.compile(r"(.*\.)?(suppress|catch_unwind|catchThrowable|catch)")
_POSTPONES = frozenset({"setTimeout", "setImmediate", "setInterval"})
_CATCHES_FAILURES = re.compile(r"\b(Assertion\w*Error|Throwable|Error)\b")
_FAILING_TEXT = re.compile(r"\b(raise|throw|fail|reject|done\(\w|t\.(Error|Fatal|Fail))")


def fails(node: Node, *, by_throwing: bool) -> bool:
    """Whether this statement, or one directly in this block, fails the test."""
    if node.type in ("block", "statement_block", "statement_list", "expression_statement"):
        return any(fails(part, by_throwing=by_throwing) for part in parts(node))
    if node.type in ("raise_statement", "throw_statement"):
        return "Assertion" in text(node) or (by_throwing and node.type == "throw_statement")
    return node.type in CALLS and is_failure(chain(node))


def is_failure(links: list[Link]) -> bool:
    return bool(_FAILS.fullmatch(dotted(links)))


def marker_kind(links: list[Link]) -> MarkerKind | None:
    name, arguments = dotted(links), links[-1].arguments
    if name in ("pytest.xfail", "test.fail"):
        return "xfail"
    if name.endswith(".test") and any(
        re.search(r"\b(skip|todo): (?!false)", text(node))
        for node in arguments or ()
        if node.type == "object"
    ):
        return "skip"
    if name in ("jest.retryTimes", "this.retries"):
        return "retry"
    if name.lower().endswith("exit") and arguments and text(arguments[0]) != "0":
        return None
    return "skip" if arguments is not None and _SKIPS.fullmatch(name) else None


def swallows(links: list[Link]) -> bool:
    """Whether a failure inside this call, or inside the `with` block that it opens, is lost."""
    name, arguments = links[-1].name, " ".join(text(node)[:200] for node in links[-1].arguments or ())
    if name in ("raises", "assertRaises", "assertThrows"):
        return arguments.startswith("Assertion")
    return bool(_SWALLOWS.fullmatch(name)) and not _FAILING_TEXT.search(arguments)


def postpones(links: list[Link]) -> bool:
    return links[-1].name in _POSTPONES


def handler_swallows(handler: Node, language: str) -> bool:
    if handler.type not in ("except_clause", "catch_clause") or not parts(handler):
        return False
    *caught, body = map(text, parts(handler))
    if _FAILING_TEXT.search(body):
        return False
    if language == "python":
        return not caught or bool(re.search(r"\b(AssertionError|(Base)?Exception)\b", caught[0]))
    return language != "java" or bool(_CATCHES_FAILURES.search(" ".join(caught)))


def recovers(statement: Node) -> bool:
    """Go's `defer func() { recover() }()`."""
    return "recover()" in text(statement) and not _FAILING_TEXT.search(text(statement))
