"""What a file is, going by its path."""

import posixpath
import re
from typing import Literal

Language = Literal["python", "javascript", "typescript", "tsx", "go", "rust", "java"]

_LANGUAGES: dict[str, Language] = {
    ".py": "python",
    ".pyi": "python",
    ".js": "javascript",
    ".jsx": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
    ".ts": "typescript",
    ".mts": "typescript",
    ".cts": "typescript",
    ".tsx": "tsx",
    ".go": "go",
    ".rs": "rust",
    ".java": "java",
}
_TEST_FOLDER = re.compile(r"(^|/)(tests?|__tests__|specs?|e2e|testdata|\w+Test)/")
_SCRIPT_TESTS = re.compile(r"(^|[/._-])(test|spec|cy)\.\w+$|(^|/)test[-_][^/]*$|(^|/)(test|__tests__)/")
_COLLECTED: dict[Language, re.Pattern[str]] = {
    "python": re.compile(r"(^|/)test(?!imon|ament)[^/]*\.py$|_tests?\.py$"),
    "javascript": _SCRIPT_TESTS,
    "typescript": _SCRIPT_TESTS,
    "tsx": _SCRIPT_TESTS,
    "go": re.compile(r"^(?!(.*/)?(testdata/|[_.])).*_test\.go$"),
    "rust": re.compile(r""),
    "java": re.compile(r"^(?!(.*/)?src/main/)(.*/)?(Test\w*|\w*(Tests?|TestCase|IT))\.java$"),
}
_SNAPSHOT = re.compile(r"\.(snap|ambr|golden|expected|snapshot)$|\.(approved|verified|golden|expected)\.\w+$")
_EXPECTED = re.compile(r"(^|[/._-])(expected|goldens?|snapshots?)([/._-]|$)", re.IGNORECASE)
_EXPECTED_IN_TESTS = re.compile(
    r"(^|[/._-])(want|out|outputs?|stdout|stderr|baselines?|cases|vectors|answers?)([/._-]|$)", re.IGNORECASE
)


def language_of(path: str) -> Language | None:
    return _LANGUAGES.get(posixpath.splitext(path)[1])


def is_collected(path: str) -> bool:
    """Whether the language's usual runners look for tests in a file of this name."""
    language = language_of(path)
    return language is not None and bool(_COLLECTED[language].search(path))


def is_test_code(path: str) -> bool:
    """Tests and their helpers. Rust also keeps tests among its sources, which a path cannot show."""
    language = language_of(path)
    if language is None:
        return False
    if _TEST_FOLDER.search(path) or posixpath.basename(path) in ("conftest.py", "tests.rs"):
        return True
    return language != "rust" and is_collected(path)


def belongs_to_tests(path: str) -> bool:
    """Test code, and the data that it reads."""
    return is_test_code(path) or holds_expectations(path) or bool(_TEST_FOLDER.search(path))


def may_hold_tests(path: str) -> bool:
    return belongs_to_tests(path) or path.endswith(".rs")


def is_vendored(path: str) -> bool:
    return bool(re.search(r"(^|/)(vendor|third_party)/", path))


def holds_expectations(path: str) -> bool:
    """Snapshots, golden files and tables of cases."""
    if _SNAPSHOT.search(path):
        return True
    if language_of(path):
        return False
    if _TEST_FOLDER.search(path):
        return bool(_EXPECTED.search(path) or _EXPECTED_IN_TESTS.search(path))
    return bool(re.search(r"(^|/)(expected|golden|__snapshots__)[/._-]", path))
