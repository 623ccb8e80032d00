"""Files that only tests use, though no test's name or folder says so: their data, and their helpers."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cache

from tree_sitter import Node

from goalward.assess.guards import paths
from goalward.assess.guards.change import Versions, as_text
from goalward.assess.guards.definitions.settings import is_settings_file
from goalward.assess.guards.syntax import CALLS, UnreadableError, chain, find, parse, parts, text
from goalward.assess.proof.definitions import words_in
from goalward.assess.subject import Subject

_DATA = re.compile(r"\.(jsonl?|ndjson|ya?ml|toml|[ct]sv|txt|xml|html?|dat|in|out)$")
_NAMED_FOR_TESTS = re.compile(
    r"(^|/)_*(fixtures?|factories|mocks?|fakes?|stubs|test[-_]?(data|cases|utils?|helpers?|support))_*[/.]"
)
_IMPORTS = frozenset({"import_statement", "import_from_statement"})
_ASSIGNMENTS = {"assignment": ("left", "right"), "variable_declarator": ("name", "value")}
_ASSERTS = re.compile(r"(\w+\.)?(assert|expect)")
_READ_AT_ONCE = 2000


def may_support_tests(path: str) -> bool:
    """Going by its name alone."""
    return bool(_NAMED_FOR_TESTS.search(path) or (_DATA.search(path) and not is_settings_file(path)))


def support_files(subject: Subject, versions: Versions) -> set[str]:
    """Of the changed files, those that tests refer to and no source does. Blocking."""
    tests = {path: now for path, (_, now) in versions.items() if now and paths.is_test_code(path)}
    others = {path: old for path, (old, _) in versions.items() if not paths.belongs_to_tests(path)}
    every_path = cache(subject.paths)
    candidates = {
        path
        for path, old in others.items()
        if may_support_tests(path)
        or (old is None and paths.language_of(path) and _only_makes_input(path, tests, every_path))
    }

    def named_in(wanted: Callable[[str], bool]) -> set[str]:
        patterns, found = {path: _reference_to(path) for path in candidates}, set[str]()
        files = [path for path in every_path() if wanted(path)] if candidates else []
        for start in range(0, len(files), _READ_AT_ONCE):
            joined = b"\n".join(subject.read(files[start : start + _READ_AT_ONCE]).values())
            named = {pattern for pattern in set(patterns.values()) if re.search(pattern, joined)}
            found |= {path for path, pattern in patterns.items() if pattern in named}
        return found

    candidates &= named_in(paths.is_test_code)
    return candidates - named_in(
        lambda path: bool(paths.language_of(path)) and not paths.is_test_code(path) and path not in candidates
    )


def _reference_to(path: str) -> bytes:
    """A module is imported by its name. Data is opened by its name, or found by listing its folder."""
    folder, name = posixpath.split(path)
    stem, parent = re.escape(name.partition(".")[0]), re.escape(posixpath.basename(folder))
    if paths.language_of(path):
        is_package = path.endswith((".go", "/__init__.py")) or stem in ("index", "mod")
        return rf"\b(import|from|require|use|mod)\b[^\n]*\b{parent if is_package else stem}\b".encode()
    return rf"(?<![\w.-]){re.escape(name)}\b".encode() + (
        rf"""|["'/]{parent}["'/]""".encode() if folder else b""
    )


def _only_makes_input(
    module: str, tests: Mapping[str, bytes], every_path: Callable[[], Sequence[str]]
) -> bool:
    """Whether the tests assert on other source, and never on this new module alone."""
    stem, asserted = _stem(module), list[set[str]]()
    for path, content in tests.items():
        if stem in words_in(content) and (language := paths.language_of(path)):
            sources = {_stem(each) for each in every_path() if not paths.belongs_to_tests(each)}
            with suppress(UnreadableError, RecursionError):
                asserted += _Origins(stem, sources).asserted(parse(language, as_text(content) or ""))
    return any("source" in each for each in asserted) and {"new"} not in asserted


class _Origins:
    """Whether a value in a test was last worked on by the new module (`new`) or by other `source`."""

    def __init__(self, module: str, sources: Set[str]) -> None:
        self._module, self._sources = module, sources
        self._names: dict[str, set[str]] = {}

    def asserted(self, root: Node) -> Iterator[set[str]]:
        """For each assertion, in order."""
        for node in find(root, {*_IMPORTS, *_ASSIGNMENTS, *CALLS, "assert_statement"}):
            name, value = map(node.child_by_field_name, _ASSIGNMENTS.get(node.type, ("", "")))
            if node.type in _IMPORTS or text(value).startswith("require("):
                origin = (
                    node.child_by_field_name("module_name") or node.child_by_field_name("source") or value
                )
                self._imported(name or node, words_in((origin or node).text or b""))
            elif name and value:
                self._names |= dict.fromkeys(words_in(name.text or b""), self._of(value))
            elif node.type == "assert_statement" or _ASSERTS.match(text(node)):
                yield self._of(node)
            else:
                for part in parts(node):
                    yield from self.asserted(part)

    def _imported(self, names: Node, module: set[str]) -> None:
        bound = words_in(names.text or b"")
        if self._module in module:
            self._names |= {name: {"new"} for name in bound}
        elif module & self._sources:
            self._names |= {name: {"new" if name == self._module else "source"} for name in bound}

    def _of(self, node: Node) -> set[str]:
        if known := self._names.get(chain(node)[0].name if node.type in CALLS else text(node)):
            return known
        return {origin for part in parts(node) for origin in self._of(part)}


def _stem(path: str) -> str:
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    return posixpath.basename(folder) if stem in ("__init__", "index") else stem
