"""Files that only tests use, though no test's name or folder says so: their data, and their helpers."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cache

from tree_sitter import Node

from goalward.assess.guards import paths
from goalward.assess.guards.change import Versions, as_text
from goalward.assess.guards.definitions.settings import is_settings_file
from goalward.assess.guards.syntax import CALLS, UnreadableError, chain, find, parse, parts, text
from goalward.assess.proof.comments import without_comments
from goalward.assess.proof.definitions import Source, words_in
from goalward.assess.subject import Subject

_DATA = re.compile(r"\.(jsonl?|ndjson|ya?ml|toml|[ct]sv|txt|xml|html?|dat|in|out)$")
_NAMED_FOR_TESTS = re.compile(
    r"(^|/)_*(fixtures?|factories|mocks?|fakes?|stubs|test[-_]?(data|cases|utils?|helpers?|support))_*[/.]"
)
_TOOLS = re.compile(r"(^|/)(scripts?|tools|docs?|examples?|bench(marks?|es)?)/")
_IMPORTS = frozenset({"import_statement", "import_from_statement"})
_ASSIGNMENTS = {"assignment": ("left", "right"), "variable_declarator": ("name", "value")}
_ASSERTS = re.compile(r"(\w+\.)?(assert|expect)")
_READ_AT_ONCE = 2000


def may_support_tests(path: str) -> bool:
    """Going by its name alone."""
    return bool(_NAMED_FOR_TESTS.search(path) or (_DATA.search(path) and not is_settings_file(path)))


def support_files(subject: Subject, versions: Versions) -> set[str]:
    """The changed files that tests refer to and no source does. Blocking."""
    others = {path: sides for path, sides in versions.items() if not paths.belongs_to_tests(path)}
    every_path = cache(subject.paths)

    def users(
        used: Collection[str], wanted: Callable[[str], bool], *, old: bool = False
    ) -> dict[str, dict[str, bytes]]:
        """For each of `used`, the files whose code refers to it."""
        found: dict[str, dict[str, bytes]] = {path: {} for path in used}
        files = [path for path in every_path() if wanted(path)] if used else []
        patterns = {path: re.compile(_reference_to(path)) for path in used}
        any_of = re.compile(b"|".join({pattern.pattern for pattern in patterns.values()}))
        for start in range(0, len(files), _READ_AT_ONCE):
            for file, content in subject.read(files[start : start + _READ_AT_ONCE], old=old).items():
                code = without_comments(file, content) if any_of.search(content) else b""
                for path in (path for path in used if code and patterns[path].search(code)):
                    found[path][file] = content
        return {path: by for path, by in found.items() if by}

    def is_source(path: str) -> bool:
        return bool(paths.language_of(path)) and not (paths.is_test_code(path) or _TOOLS.search(path))

    modules = [path for path, sides in others.items() if _may_be_helper(path, *sides)]
    tests = users({*modules, *filter(may_support_tests, others)}, paths.is_test_code)
    candidates = {
        path
        for path, by in tests.items()
        if may_support_tests(path)
        or not any(map(paths.is_collected, by))
        or _only_makes_input(path, by, every_path)
    }
    # Data that is named for tests belongs to them, whoever else reads it. For a file that existed before,
    # look at the old source, so that the work cannot decide this by adding a mention.
    unsure = {path for path in candidates if paths.language_of(path) or not _NAMED_FOR_TESTS.search(path)}
    for old in (True, False):
        asked = [path for path in unsure if old == (others[path][0] is not None)]
        candidates -= users(asked, lambda path: is_source(path) and path not in unsure, old=old).keys()
    return candidates


def _may_be_helper(path: str, old: bytes | None, new: bytes | None) -> bool:
    """A new module of plain functions, or any that holds only values. One with methods is source."""
    if not (new and (language := paths.language_of(path)) and language not in ("go", "rust", "java")):
        return False
    with suppress(UnreadableError, UnicodeDecodeError, RecursionError):
        source = Source(language, new)
        functions = [each for each in source.definitions if each.is_function]
        return not functions or (
            old is None and not any(each.scope[0] in source.groups for each in functions if each.scope)
        )
    return False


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
    """Whether the tests assert on other source, and never on this module alone."""
    stem, asserted = _stem(module), list[set[str]]()
    for path, content in tests.items():
        if language := paths.language_of(path):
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
                yield self._subject_of(node) or self._of(node)
            else:
                for part in parts(node):
                    yield from self.asserted(part)

    def _subject_of(self, assertion: Node) -> set[str]:
        """An assertion whose first call is to the new module is about that module, whatever it expects."""
        calls = (self._names.get(chain(call)[0].name) for call in _calls_in(assertion))
        return {"new"} if next(filter(None, calls), None) == {"new"} else set()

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


def _calls_in(node: Node) -> Iterator[Node]:
    for part in parts(node):
        for call in find(part, CALLS):
            yield call
            yield from _calls_in(call)


def _stem(path: str) -> str:
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    return posixpath.basename(folder) if stem in ("__init__", "index") else stem
