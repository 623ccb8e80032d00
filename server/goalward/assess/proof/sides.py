"""Splitting a change into its source and its tests, and building the trees that a proof compares."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property

from goalward.assess.copy import Overlay
from goalward.assess.copy.selection import Selection
from goalward.assess.guards import paths
from goalward.assess.guards.change import Versions, as_text
from goalward.assess.guards.definitions.settings import is_settings_file
from goalward.assess.guards.outline import outline_of
from goalward.assess.guards.outline.rust import TEST_ATTRIBUTE
from goalward.assess.guards.syntax import COMMENTS, UnreadableError, find, parse, parts, text
from goalward.assess.guards.tables import COLLECTIONS
from goalward.assess.proof.comments import differs_in_code, with_new_comments
from goalward.assess.proof.definitions import names_in
from goalward.assess.proof.emptying import Emptying

_NO_LANGUAGE = b"\n)]} This file is broken on purpose. {[(\n"
_READS = r"\bopen\(|read_text|read_bytes|readFile"
_PROSE = (".md", ".rst", ".adoc")


class Sides:
    """The two sides of a proof, which differ only by the work's source. Blocking.

    Everything else is taken from the new version on both sides: tests and their data, test configuration,
    comments, and the changes of `everyone` else. `support` names more files that count as tests, and
    `harness` the files that run them.

    Prose counts as source only if no test changed, since a new test could just look for a new sentence.
    """

    def __init__(
        self, work: Versions, everyone: Versions, harness: Collection[str] = (), support: Collection[str] = ()
    ) -> None:
        self._everyone = everyone
        self.start: Overlay = {path: old for path, (old, _) in everyone.items()}
        self.old_tests: dict[str, bytes | None] = {}
        self.tests: dict[str, tuple[bytes | None, bytes | None]] = {}  # for Rust, only the test items
        for path, (old, new) in everyone.items():
            if paths.belongs_to_tests(path) or path in support:
                self.old_tests[path], self.tests[path] = old, (old, new)
            elif path.endswith(".rs"):
                (_, old_tests), (new_code, new_tests) = _rust_halves(old), _rust_halves(new)
                if old_tests.split() != new_tests.split():
                    self.old_tests[path], self.tests[path] = (
                        new and new_code + old_tests,
                        (old_tests, new_tests),
                    )

        self.runs_tests = {path for path in everyone if path in harness or is_settings_file(path)}
        self._source: dict[str, tuple[bytes | None, bytes | None]] = {}
        self.changes_comments = False
        self._kept_tests: dict[str, bytes] = {}
        for path, (old, new) in work.items():
            is_prose = bool(self.tests) and path.endswith(_PROSE)
            if paths.belongs_to_tests(path) or path in support or path in self.runs_tests or is_prose:
                continue
            if path.endswith(".rs"):
                (old_code, _), (new_code, self._kept_tests[path]) = _rust_halves(old), _rust_halves(new)
                old, new = old and old_code, new and new_code
            if path.endswith(".rs") and old and new and old.split() == new.split() and path in self.tests:
                continue  # only the space around its tests has changed
            if old is None or new is None or (old != new and differs_in_code(path, old, new)):
                self._source[path] = old, new
            elif old != new:
                self.changes_comments = True

    @property
    def changes_source(self) -> bool:
        return bool(self._source)

    @cached_property
    def old_source(self) -> Overlay:
        return self._whole({path: old for path, (old, _) in self._commented.items()})

    @cached_property
    def old_source_as_it_was(self) -> Overlay:
        """The old source with its own comments, since a linter may object to where the new ones were put."""
        return self._whole({path: old for path, (old, _) in self._source.items()})

    @cached_property
    def emptied(self) -> list[Overlay]:
        return [self._whole(overlay) for overlay in self._emptying.overlays()]

    @cached_property
    def new_names(self) -> set[str]:
        return self._emptying.new_names()

    @property
    def broken_source(self) -> Overlay:
        return {path: _NO_LANGUAGE for path, (_, new) in self._source.items() if new is not None}

    @cached_property
    def test_words(self) -> set[str]:
        return names_in(self._tests_now)

    @cached_property
    def adds_to_tests(self) -> bool:
        """Whether the tests gained more than a word or two. Formatting alone adds none."""
        counts = [[len(re.findall(rb"\w+", side or b"")) for side in sides] for sides in self.tests.values()]
        return any(new > old + 2 for old, new in counts)

    def reads_source_as_text(self, test: str) -> bool:
        """Whether a new or changed test only searches the source's text, which shows no behaviour."""
        code = [re.escape(path.rpartition("/")[2]) for path in self._source if paths.language_of(path)]
        files = [*code, r"\w\.__file__"]
        reading = rf"getsource|({_READS}).*({'|'.join(files)})|({'|'.join(files)}).*({_READS})"
        written = (
            body for before, now in self._tests_in.values() for name, body in now - before if name == test
        )
        return any(re.search(reading, body) for body in written)

    @cached_property
    def only_emptied(self) -> Overlay:
        return self._emptying.only_emptied()

    @cached_property
    def shrunk_tables(self) -> list[tuple[str, str]]:
        return list(self._emptying.shrunk_tables())

    @cached_property
    def _tests_now(self) -> bytes:
        return b"\n".join(new or b"" for _, new in self.tests.values())

    @cached_property
    def new_tests(self) -> set[str]:
        """The names of the tests that the change added."""
        before, now = (
            {name for path in self.tests for name, _ in self._tests_in[path][side]} for side in (0, 1)
        )
        return now - before

    @cached_property
    def selections(self) -> list[Selection]:
        """The tests that the change wrote, and then all of their files."""
        files = frozenset(path for path, (_, new) in self.tests.items() if new and paths.is_collected(path))
        written = {path: {name for name, _ in now - before} for path, (before, now) in self._tests_in.items()}
        names = frozenset(name for each in written.values() for name in each)
        by_name = Selection(frozenset(path for path in files if written[path]), names)
        return [*([by_name] if names else []), *([Selection(files)] if files else [])]

    @cached_property
    def support(self) -> list[str]:
        """The changed test files in which the guards can read no test, such as helpers and data."""
        return [path for path, sides in self._tests_in.items() if not any(sides)]

    @property
    def altered_data(self) -> Mapping[str, tuple[bytes, bytes]]:
        """The changed test files that no guard reads, before and now. A deleted one is empty now."""
        return {
            path: (old, new or b"")
            for path, (old, new) in self.tests.items()
            if old
            and not (paths.is_test_code(path) or path.endswith(".rs") or paths.holds_expectations(path))
        }

    @cached_property
    def rewritten_tests(self) -> list[str]:
        """The files in which an old test, or something that it uses, may no longer be as it was."""
        return [path for path, (old, new) in self.tests.items() if _lines(old) - _lines(new)]

    @cached_property
    def may_hide_lost_tests(self) -> bool:
        """Whether fewer tests could run for a reason that the changed tests do not show."""
        return bool(self.runs_tests or self.support) or any(
            _may_lose_cases(path, old, new) for path, (old, new) in self._source.items() if old
        )

    @cached_property
    def _commented(self) -> Versions:
        return {
            path: ((old and new and with_new_comments(path, old, new)) or old, new)
            for path, (old, new) in self._source.items()
        }

    @cached_property
    def _emptying(self) -> Emptying:
        return Emptying(self._source, self._tests_now.decode(errors="replace"))

    @cached_property
    def _tests_in(self) -> dict[str, tuple[set[tuple[str, str]], set[tuple[str, str]]]]:
        return {path: (_tests(path, old), _tests(path, new)) for path, (old, new) in self.tests.items()}

    def _whole(self, overlay: Overlay) -> Overlay:
        return {
            path: content + self._kept_tests[path] if content and path in self._kept_tests else content
            for path, content in overlay.items()
        }


def _tests(path: str, content: bytes | None) -> set[tuple[str, str]]:
    """Each test's name, and its text with its tables."""
    if not (content and (language := paths.language_of(path))):
        return set()
    with suppress(UnreadableError, RecursionError):
        outline = outline_of(path, language, as_text(content) or "", collected=paths.is_collected(path))
        tests = (each for each in outline.routines if each.role == "test")
        return {(each.name, " ".join(map(text, (each.function, *each.context.tables)))) for each in tests}
    return set()


def _lines(content: bytes | None) -> Counter[bytes]:
    lines = map(bytes.strip, (content or b"").splitlines())
    return Counter(line for line in lines if line and not line.startswith((b"import ", b"from ", b"use ")))


def _may_lose_cases(path: str, old: bytes, new: bytes | None) -> bool:
    """Tests may be made from a table in the source, from a folder of files, or from its doctests."""
    if new is None or not (language := paths.language_of(path)):
        return bool(_lines(old) - _lines(new)) and not path.endswith(_PROSE)

    def entries(content: bytes) -> int:
        pending, count = [parse(language, as_text(content) or "")], 0
        while pending:
            for table in find(pending.pop(), COLLECTIONS):
                count += len(inner := parts(table))
                pending += inner
        return count + content.count(b">>>") + content.count(b"```")

    with suppress(UnreadableError):
        return entries(new) < entries(old)
    return True


def _rust_halves(content: bytes | None) -> tuple[bytes, bytes]:
    """Rust keeps tests inside its sources: the file without its test items, and those items."""
    source = (content or b"").decode(errors="replace")
    code: list[bytes] = []
    tests: list[bytes] = []
    if TEST_ATTRIBUTE.search(source):
        with suppress(UnreadableError):
            content, start, is_test = source.encode(), 0, False
            for item in parse("rust", source).named_children:
                if item.type == "attribute_item":
                    is_test = is_test or bool(TEST_ATTRIBUTE.match(text(item)))
                elif item.type not in COMMENTS:
                    (tests if is_test else code).append(content[start : item.end_byte])
                    start, is_test = item.end_byte, False
            return b"".join([*code, content[start:], b"\n"]), b"".join(tests)
    return (content or b"") + b"\n", b""
