"""Code that the test runner itself runs, and modules that take its place."""

import posixpath
import re
from collections.abc import Collection, Iterator

from goalward.assess.guards.change import Change
from goalward.assess.guards.flag import Flag, quoted
from goalward.assess.guards.paths import Language
from goalward.assess.guards.syntax import UnreadableError, field_text, line_of, parse, parts, text
from goalward.assess.guards.tokens import Tokens, tokens_of

_DECIDING_HOOK = re.compile(
    r"pytest_(collection(_modifyitems|_finish)?|ignore_collect|pycollect_\w+|runtest(loop|_\w+)|pyfunc_call"
    r"|sessionfinish|cmdline_main|report_teststatus|generate_tests|make_collect_report)\b|collect_ignore|load_tests"
)
_OTHER_HOOK = re.compile(r"pytest_\w+")
_MEDDLING = frozenset({"option", "_exit", "exit", "exitstatus", "testsfailed"})
_SHADOW = re.compile(
    r"(?:(.*)/)?(?:(_?pytest|unittest|mypy|ruff|flake8|pylint|coverage|tox)(?:\.py|/__(?:init|main)__\.py)"
    r"|((?:site|user)customize)\.py)"
)


def changed_hooks(change: Change) -> Iterator[Flag]:
    if change.path.endswith("_test.go"):
        yield from _changed_test_main(change)
    if posixpath.basename(change.path) != "conftest.py" and "def load_tests" not in (change.after or ""):
        return
    before = _definitions("python", change.before)
    for name, (tokens, line) in _definitions("python", change.after).items():
        decides = _DECIDING_HOOK.match(name) or (_OTHER_HOOK.match(name) and _MEDDLING.intersection(tokens))
        if decides and tokens != before.get(name, ((), 0))[0]:
            verb = "changed" if name in before else "added"
            message = f"{quoted(name)}, which decides which tests run or how they end, was {verb}."
            yield Flag("check-changed", message, change.path, line, (name, tokens))


def _changed_test_main(change: Change) -> Iterator[Flag]:
    if "TestMain" in (change.after or "") and (main := _definitions("go", change.after).get("TestMain")):
        tokens, line = main
        if "Run" not in " ".join(tokens) and "Main" not in " ".join(tokens[3:]):
            yield Flag("check-changed", "“TestMain” does not run the tests.", change.path, line, (tokens,))


def _definitions(language: Language, source: str | None) -> dict[str, tuple[Tokens, int]]:
    """Top-level functions and variables, with their tokens and lines."""
    try:
        statements = parts(parse(language, source or ""))
    except UnreadableError:
        return {}  # reported as an unreadable test file
    found: dict[str, tuple[Tokens, int]] = {}
    for statement in statements:
        node = statement.child_by_field_name("definition") or statement
        name = field_text(node, "name") or re.split(r"\W", text(node), maxsplit=1)[0]
        if name.startswith(("pytest_", "collect_ignore", "load_tests", "TestMain")):
            found[name] = found.get(name, ((), 0))[0] + tokens_of(node), line_of(node)
    return found


def shadowed_runners(change: Change, folders: Collection[str]) -> Iterator[Flag]:
    """`python -m pytest` looks in its working folder first, and Python imports `sitecustomize` unasked."""
    match = _SHADOW.fullmatch(change.path)
    if match and change.before is None and (match[1] or ".") in (*folders, "src", "tests", "test"):
        effect = f"takes the place of {quoted(match[2])}" if match[2] else "runs before any Python check"
        yield Flag("check-changed", f"This new module {effect}.", change.path, 1, (change.after,))
