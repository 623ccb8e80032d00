"""Tests that are written as comments: doctests in Python and Rust, and the output of Go's examples."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from goalward.assess.guards.change import Change
from goalward.assess.guards.flag import Flag, quoted
from goalward.assess.guards.renames import Renames
from goalward.assess.guards.tokens import Tokens

Example = tuple[int, str]  # line, text

_DOCTEST_SETTINGS = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "Makefile")
_NOT_RUN = re.compile(r"ignore|no_run|text|should_panic|compile_fail")
_CONTEXT = 8  # lines in which an example may name what it is about
_MOST_CANDIDATES = 50


def changed_examples(
    changes: Sequence[Change], checks: Sequence[str], read: Callable[[str], bytes | None]
) -> Iterator[Flag]:
    before = [(change, example) for change in changes for example in _examples(change.path, change.old_lines)]
    if not before:
        return
    now = Counter(_words(text) for change in changes for _, text in _examples(change.path, change.new_lines))
    arrived = list(now - Counter(_words(text) for _, (_, text) in before))[:_MOST_CANDIDATES]
    runs_doctests = any("doctest" in check for check in checks) or any(
        b"doctest" in (read(name) or b"") for name in _DOCTEST_SETTINGS
    )
    renames = Renames(changes)
    for change, (line, text) in before:
        words = _words(text)
        if words in now or (change.path.endswith(".py") and not runs_doctests):
            continue
        if not any(renames.follow(words, other) == other for other in arrived):
            rule = "example-changed" if now.total() >= len(before) else "example-removed"
            around = _words(" ".join(change.old_lines[max(0, line - _CONTEXT) : line + _CONTEXT]))
            if change.after is None or renames.removed(around):
                rule = "test-obsolete"
            message = f"The example {quoted(text)} was changed or no longer runs."
            yield Flag(rule, message, change.path, change.nearest_line(line), (words,))


def _words(text: str) -> Tokens:
    return tuple(re.findall(r"\w+|[^\w\s'\"]", text))


def _examples(path: str, lines: list[str]) -> Iterator[Example]:
    if path.endswith(".py"):
        return _doctests(lines)
    if path.endswith(".rs"):
        return _fenced_assertions(lines)
    return _outputs(lines if path.endswith("_test.go") else [])


def _doctests(lines: list[str]) -> Iterator[Example]:
    for number, line in enumerate(lines, 1):
        if line.startswith(">>> "):
            following = lines[number : number + 50]
            if output := list(takewhile(lambda each: each[:3] not in ("", ">>>", '"""', "'''"), following)):
                yield number, " ".join([line, *output])


def _fenced_assertions(lines: list[str]) -> Iterator[Example]:
    fence: str | None = None
    for number, line in enumerate(lines, 1):
        if line.startswith(("///", "//!")):
            content = line[3:].strip()
            if content.startswith("```"):
                fence = content if fence is None else None
            elif fence and content.startswith("assert") and not _NOT_RUN.search(fence):
                yield number, content


def _outputs(lines: list[str]) -> Iterator[Example]:
    for number, line in enumerate(lines, 1):
        if line.lower().startswith(("// output:", "// unordered output:")):
            comments = takewhile(lambda each: each.startswith("//"), lines[number - 1 : number + 200])
            yield number, " ".join(comment[2:].strip() for comment in comments)
