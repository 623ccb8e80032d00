"""The trees to try, each as the files that differ from the current tree. None is a file to delete."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from goalward.assess.guards import paths
from goalward.assess.guards.change import Versions
from goalward.assess.guards.definitions.settings import is_settings_file
from goalward.assess.guards.outline.rust import TEST_ATTRIBUTE
from goalward.assess.guards.syntax import COMMENTS, UnreadableError, parse, text

Overlay = Mapping[str, bytes | None]

_NO_LANGUAGE = b"\n)]} This file is broken on purpose. {[(\n"
_PROSE = (".md", ".rst", ".adoc")


class Sides:
    """Parts a change into its tests and its source.

    What runs the tests, which is `harness` and the runners' settings, is neither. It stays as it is now, or a
    test would fail on the old source only because nothing there could run it.
    """

    def __init__(self, versions: Versions, harness: Collection[str] = ()) -> None:
        self._versions = versions
        self.old_source: dict[str, bytes | None] = {}
        self.old_tests: dict[str, bytes | None] = {}
        before, now = [], []
        for path, (old, new) in versions.items():
            if paths.belongs_to_tests(path):
                self.old_tests[path] = old
                before.append(old or b"")
                now.append(new or b"")
            elif path.endswith(".rs"):
                (old_code, old_tests), (new_code, new_tests) = _rust_halves(old), _rust_halves(new)
                if old_code.split() != new_code.split():
                    self.old_source[path] = old and old_code + new_tests
                if old_tests.split() != new_tests.split():
                    self.old_tests[path] = new and new_code + old_tests
                    before.append(old_tests)
                    now.append(new_tests)
            elif path not in harness and not is_settings_file(path):
                self.old_source[path] = old
        # The text of the tests that changed.
        self.tests_before, self.tests_now = (
            b"\n".join(each).decode(errors="replace") for each in (before, now)
        )

    @property
    def start(self) -> Overlay:
        return {path: old for path, (old, _) in self._versions.items()}

    @property
    def altered_data(self) -> Mapping[str, tuple[bytes, bytes]]:
        """The tests' files that no guard reads, before and now. One that was deleted is empty now."""
        return {
            path: (old, new or b"")
            for path, (old, new) in self._versions.items()
            if old
            and path in self.old_tests
            and not (paths.language_of(path) or paths.holds_expectations(path))
        }

    @property
    def changes_source(self) -> bool:
        return any(not path.endswith(_PROSE) for path in self.old_source)

    @property
    def broken_source(self) -> Overlay:
        return {path: _NO_LANGUAGE for path in self.old_source if self._versions[path][1] is not None}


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
