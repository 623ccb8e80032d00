"""A source that has the work's new names and none of its behaviour.

A test that cannot load on the old source has shown nothing. On this source it loads: new functions are there
but do nothing, and changed functions and constants are as they were. If it fails here, it tests what the work
does. If it passes, it only needed a name.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from tree_sitter import Node

from goalward.assess.copy import Overlay
from goalward.assess.guards import paths
from goalward.assess.guards.change import Versions
from goalward.assess.guards.paths import Language
from goalward.assess.guards.syntax import CALLS, UnreadableError, field_text, find, parts, text
from goalward.assess.guards.tables import COLLECTIONS
from goalward.assess.proof.definitions import Definition, Source, names_bound_by, words_in
from goalward.workspace.links import LinkTarget

_Edit = tuple[Node, str]
_COMPILED = ("go", "rust", "java")
_RUST_HAS_DEFAULT = re.compile(r"[iuf](\d+|size)$|(bool|char|String|&('\w+ )?str)$|(Option|Vec|HashMap)<")
_JAVA_NOTHING = {"void": "", "boolean": "false"} | dict.fromkeys(
    ("int", "long", "short", "byte", "char", "float", "double"), "0"
)


class Emptying:
    """`versions` are those of the work's source files. `tests` is the text of its changed tests."""

    def __init__(self, versions: Versions, tests: str) -> None:
        self._versions, self._tests = versions, tests
        self._sources: dict[str, tuple[Source, Source]] = {}
        for path, (old, new) in versions.items():
            if (language := paths.language_of(path)) and LinkTarget not in (type(old), type(new)):
                with suppress(UnreadableError, UnicodeDecodeError, RecursionError):
                    self._sources[path] = Source(language, old or b""), Source(language, new or b"")
        self._pairs = {path: _paired(old, new) for path, (old, new) in self._sources.items()}
        kept = {old for pairs in self._pairs.values() for old in pairs.values()}
        gone = (each for old, _ in self._sources.values() for each in old.definitions if each not in kept)
        self._moved = {each.tokens for each in gone if each.is_function}

    def new_names(self) -> set[str]:
        """The names that the work has added, which a test may need merely to load."""
        known = {word for old, _ in self._versions.values() for word in words_in(old or b"")}
        names = {name for _, new in self._sources.values() for name in new.names}
        modules = {_stem(path) for path in self._sources if self._versions[path][0] is None}
        return (names | modules) - known

    def shrunk_tables(self) -> Iterator[tuple[str, str]]:
        """The file and the name of each constant that has fewer entries than it had."""
        for path, pairs in self._pairs.items():
            for now, before in pairs.items():
                is_table = {now.body.type, before.body.type} <= COLLECTIONS
                if is_table and len(parts(now.body)) < len(parts(before.body)):
                    yield path, now.name

    def overlays(self) -> list[Overlay]:
        """The emptied trees.

        An old body may not fit its function's new signature, so a second tree empties those functions too.
        """
        first, second = (self._overlay(empties_resigned=each) for each in (False, True))
        return [first] if first == second else [first, second]

    def only_emptied(self) -> Overlay:
        """The new source, in which only the new functions that the tests call are emptied."""
        overlay = {}
        for path, (_, new) in self._sources.items():
            called = (
                each for each in new.definitions if self._is_new(each, path) and self._is_called(each.name)
            )
            if new.language not in _COMPILED and (edits := [_emptied(each, new.language) for each in called]):
                overlay[path] = _edited(new.content, edits)
        return overlay

    def _is_new(self, function: Definition, path: str) -> bool:
        return (
            function.is_function and function not in self._pairs[path] and function.tokens not in self._moved
        )

    def _is_called(self, name: str) -> bool:
        return bool(name and re.search(rf"@{re.escape(name)}\b|\b{re.escape(name)}[(.]", self._tests))

    def _overlay(self, *, empties_resigned: bool) -> Overlay:
        overlay = {}
        for path, (old, new) in self._versions.items():
            if path in self._sources and new is not None:
                overlay[path] = self._rewritten(path, empties_resigned)
            elif old is not None and not (new is None and paths.language_of(path) in _COMPILED):
                # A deleted file comes back, except in a compiled language, where a moved function would be
                # defined twice.
                overlay[path] = old
        return {path: content for path, content in overlay.items() if content != self._versions[path][1]}

    def _rewritten(self, path: str, empties_resigned: bool) -> bytes:
        (old, new), pairs = self._sources[path], self._pairs[path]
        edits = []
        for each in new.definitions:
            before = pairs.get(each)
            if before is None:
                if self._is_new(each, path):
                    edits.append(_emptied(each, new.language))
                elif not each.is_function and self._is_made_for_tests(each, new.language):
                    edits.append((each.body, "None" if new.language == "python" else "undefined"))
            elif (before.tokens, before.signature) != (each.tokens, each.signature):
                resigned = each.is_function and before.signature != each.signature
                empty = empties_resigned and resigned and before.tokens != each.tokens
                edits.append(
                    _emptied(each, new.language) if empty else _as_before(each, before, new.language)
                )
        # What a decorator such as `dataclass` adds to a new class is new behaviour too.
        for node in find(new.root, {"decorated_definition"}):
            inner = node.child_by_field_name("definition")
            if inner and inner.type == "class_definition" and field_text(inner, "name") not in old.words:
                edits += [(each, "") for each in parts(node) if each.type == "decorator"]
        return _with_what_was_removed(_edited(new.content, edits), old, new) if edits else new.content

    def _is_made_for_tests(self, constant: Definition, language: Language) -> bool:
        """Whether a constant is made by a call and called by the tests, like `isAbsolute = matcher(…)`.

        It is then a function in all but syntax.
        """
        is_made = constant.body.type in CALLS | {"new_expression"}
        return is_made and language not in _COMPILED and self._is_called(constant.name)


def _edited(content: bytes, edits: list[_Edit]) -> bytes:
    result = bytearray(content)
    for node, replacement in sorted(edits, key=lambda edit: -edit[0].start_byte):
        result[node.start_byte : node.end_byte] = replacement.encode()
    return bytes(result)


def _paired(old: Source, new: Source) -> dict[Definition, Definition]:
    """Pairs each new definition with its old one.

    Among several with one name, the most alike are paired first.
    """
    by_scope = defaultdict(list)
    for each in old.definitions:
        by_scope[each.scope].append(each)
    pairs = {}
    for keys in (("signature", "tokens"), ("signature",), ()):
        for each in (each for each in new.definitions if each not in pairs):
            alike = (
                other
                for other in by_scope[each.scope][:100]
                if all(getattr(other, key) == getattr(each, key) for key in keys)
            )
            if found := next(alike, None):
                pairs[each] = found
                by_scope[each.scope].remove(found)
    return pairs


def _as_before(now: Definition, before: Definition, language: Language) -> _Edit:
    is_same_kind = now.is_function and before.is_function
    if not (now.is_function or before.is_function) or (
        is_same_kind and language not in _COMPILED and now.parameters == before.parameters
    ):
        return now.node, text(before.node)  # with its default values
    if not is_same_kind:
        return (now.node if now.is_function else now.body), text(
            before.node if before.is_function else before.body
        )
    if language == "go":  # keep the new body as dead code, since an unused import is an error in Go
        return (
            now.body,
            f"{{\nif true {text(before.body)[:-1]}\n{_go_return(now.node)}\n}}\n{text(now.body)[1:]}",
        )
    return now.body, text(before.body)


def _emptied(function: Definition, language: Language) -> _Edit:
    """Makes the function do nothing.

    If it raised instead, a test that calls it and asserts nothing would turn red.
    """
    node, body = function.node, function.body
    if node.type == "macro_definition":
        return body, text(body)
    if language == "python":
        is_generator = any(find(body, {"yield"}))
        return body, "None" if node.type == "lambda" else "yield from ()" if is_generator else "return None"
    if language not in _COMPILED:
        called_super = [text(each) for each in parts(body) if text(each).startswith("super(")]
        return body, f"{{ {''.join(called_super)} }}"
    if not text(body).startswith("{") or node.type in ("lambda_expression", "closure_expression"):
        return body, text(body)
    if language == "go":
        return body, f"{{ if true {{ {_go_return(node)} }}\n{text(body)[1:]}"
    if language == "java":
        nothing = _JAVA_NOTHING.get(field_text(node, "type"), "null")
        is_method = node.type == "method_declaration"
        return body, f"{{ if (true) return {nothing};{text(body)[1:]}" if is_method else text(body)
    gives = field_text(node, "return_type")
    plain = (not gives or _RUST_HAS_DEFAULT.match(gives)) and "const" not in function.signature.partition(
        "fn"
    )[0]
    return body, f"{{ if true {{ {'return Default::default()' if plain else 'panic!()'} }}{text(body)[1:]}"


def _go_return(function: Node) -> str:
    result = function.child_by_field_name("result")
    listed = parts(result) if result and result.type == "parameter_list" else []
    if result is None or any(each.child_by_field_name("name") for each in listed):
        return "return"
    types = [field_text(each, "type") for each in listed] or [text(result)]
    return "return " + ", ".join(f"*new({each})" for each in types)


def _with_what_was_removed(content: bytes, old: Source, new: Source) -> bytes:
    """Adds back the helpers and imports that the work has dropped, since an old body may use them."""
    missing = words_in(content) - new.words
    if old.language == "go":
        imports = (text(each) for each in find(old.root, {"import_spec"}))
        dropped = "".join(f"\nimport {each}" for each in imports if _stem(each.strip('"')) in missing)
        content = re.sub(rb"(?m)^package \w+", lambda found: found[0] + dropped.encode(), content, count=1)
    return b"\n".join([content, *(statement.text or b"" for statement in _removed(old, new)), b""])


def _removed(old: Source, new: Source) -> Iterator[Node]:
    for statement in parts(old.root) if old.language != "java" else ():
        names = names_bound_by(statement)
        # Only Python lets a name be bound twice.
        is_gone = (
            bool(names - new.words)
            if old.language == "python"
            else bool(names) and names.isdisjoint(new.words)
        )
        if is_gone and not (old.language == "go" and statement.type == "import_declaration"):
            yield statement


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]
