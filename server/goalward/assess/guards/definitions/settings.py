"""The settings that decide what a test runner, linter or type checker accepts."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from goalward.assess.guards.change import Change
from goalward.assess.guards.definitions.formats import read_settings
from goalward.assess.guards.definitions.strictness import is_harmless
from goalward.assess.guards.definitions.tools import Tools
from goalward.assess.guards.flag import Flag, quoted
from goalward.assess.guards.syntax import UnreadableError


class _Section(NamedTuple):
    """Patterns for a file's name and its keys.

    The section counts if a check may run one of `tools`, or if that is empty.
    """

    file: str
    keys: str
    tools: str = ""


_SHARED_INI = r"setup\.cfg|tox\.ini"
_SCRIPT = r"\.[cm]?[jt]s"
_SELECTION = (
    r"(.*\.)?(test(Match|Regex|PathIgnorePatterns|NamePattern|Runner|ResultsProcessor|FailureExitCode|Dir|Ignore)"
    r"|roots|rootDir|projects|modulePathIgnorePatterns|include|exclude|ignore|spec|f?grep\w*|invert|dry-?[rR]un"
    r"|passWithNoTests|coverageThreshold|thresholds|coveragePathIgnorePatterns|collectCoverageFrom|retry|retries"
    r"|dangerouslyIgnoreUnhandledErrors|runner|update\w*|allowOnly|forbid-?[oO]nly|ignoreSnapshots)(\.|$)"
)
_SECTIONS = (
    _Section(r"pyproject\.toml", r"tool\.pytest\."),
    _Section(rf"\.?pytest\.(ini|toml)|{_SHARED_INI}", r"(tool:)?pytest\."),
    _Section(r"pyproject\.toml", r"tool\.ruff\.", "ruff"),
    _Section(r"\.?ruff\.toml", "", "ruff"),
    _Section(r"pyproject\.toml", r"tool\.mypy\.", "mypy"),
    _Section(rf"\.?mypy\.ini|{_SHARED_INI}", r"mypy", "mypy"),
    _Section(r"pyproject\.toml", r"tool\.(based)?pyright\.", "pyright basedpyright"),
    _Section(r"pyrightconfig\.json", "", "pyright basedpyright"),
    _Section(rf"\.flake8|{_SHARED_INI}", r"flake8\.", "flake8"),
    _Section(r"pyproject\.toml", r"tool\.pylint\.", "pylint"),
    _Section(r"\.?pylintrc", "", "pylint"),
    _Section(
        rf"pyproject\.toml|\.coveragerc|{_SHARED_INI}",
        r"(tool\.coverage\.|coverage:)?(run|report)\.(omit|fail_under|exclude|source|include)",
    ),
    _Section(
        r"tox\.ini", r"tox\.env_?list|testenv[^.]*\.(commands|ignore_|set_?env|change_?dir|platform)", "tox"
    ),
    _Section(
        r"pyproject\.toml",
        r"tool\.(tox|poe\.tasks|pdm\.scripts|hatch\.envs\..*scripts)\.",
        "tox poe pdm hatch",
    ),
    _Section(r"package\.json", rf"(jest|mocha|ava|c8|nyc)\b{_SELECTION}"),
    _Section(rf"(jest|vitest|playwright)\.config({_SCRIPT}|\.json)|\.mocharc(\.\w+)?", _SELECTION),
    _Section(rf"vite\.config{_SCRIPT}", rf"test\b{_SELECTION}"),
    _Section(r"package\.json", r"eslint(Config|Ignore)", "eslint"),
    _Section(
        rf"eslint\.config{_SCRIPT}|\.eslintrc(\.\w+)?|\.eslintignore",
        r"(.*\.)?(rules|ignore|extends|files)",
        "eslint next",
    ),
    _Section(r"biome\.jsonc?", r"linter|files|overrides", "biome"),
    _Section(
        r"[tj]sconfig[\w.-]*\.json",
        r"include|exclude|files|extends|compilerOptions\.(strict|no(?!Emit$)|skip|suppress|check|always|exact|useUnknown|allowUn)",
    ),
    _Section(r"\.golangci\.\w+", r"linters|issues|run\.(skip|tests|issues)", "golangci-lint"),
    _Section(
        r"Cargo\.toml",
        r"(workspace\.)?lints\.|package\.autotests|(lib|bin|test)\.(test|doctest|harness|required-features)$"
        r"|workspace\.(members|default-members|exclude)|profile\.(test|dev)\.(debug-assertions|overflow-checks)",
    ),
    _Section(r"\.?clippy\.toml", "", "clippy"),
    _Section(r"config\.toml", r"alias\.|target\..*\.runner|(build|target\..*)\.rustflags", "cargo"),
    _Section(
        r"pom\.xml",
        r"(.*\.)?(properties\..*([sS]kip|[fF]ailure\.?[iI]gnore|failOn|[gG]roups$)|properties\.test$|modules\.|testSourceDirectory"
        r"|[\w-]*(surefire|failsafe|checkstyle|pmd|spotbugs|jacoco)[\w-]*\.(.*\.)?"
        r"(skip\w*|test|\w*[iI]gnore|(in|ex)clude\w*|groups|failOn\w+|rerun\w+|minimum|phase|haltOnFailure)(\.|$))",
    ),
    _Section(r"maven\.config", "", "mvn mvnw"),
    _Section(
        r"build\.gradle(\.kts)?",
        r".*([tT]est|checkstyle|pmd|spotbugs).*\.(ignoreFailures|enabled|isEnabled|onlyIf|(in|ex)clude(Tags|Tests\w*|Categories)?(\(|$)|minimum)",
    ),
)
# Adding one of these files starts a new project or check. Adding any other settings file overrides existing
# settings.
_MANIFEST = re.compile(r"([tj]sconfig[\w.-]*|package)\.json$|Cargo\.toml$|pom\.xml$|build\.gradle")
_ANY_FILE = re.compile("|".join(section.file for section in _SECTIONS))


def is_settings_file(path: str) -> bool:
    return bool(_ANY_FILE.fullmatch(posixpath.basename(path)))


def changed_settings(changes: Sequence[Change], tools: Tools) -> Iterator[Flag]:
    edits = []
    for change in changes:
        try:
            edits += _edits(change, _key_patterns(change.path, tools))
        except UnreadableError:
            if change.before is not None:
                message = "These settings changed, and cannot be read to see how."
                yield Flag("check-changed", message, change.path, change.changed_line(), (change.after,))
    left = {_setting(key, old) for _, key, old, new in edits if not new}
    moved = left & {_setting(key, new) for _, key, old, new in edits if not old}
    deleted = {
        posixpath.dirname(change.path)
        for change in changes
        if change.after is None and _MANIFEST.search(change.path)
    }
    for change, key, old, new in edits:
        dropped = {posixpath.join(posixpath.dirname(change.path), name) for name in {*old} - {*new}}
        if key.endswith(("module", "members")) and dropped <= deleted and len(new) >= len(old):
            continue  # a part of the project was renamed
        if _setting(key, old + new) not in moved and not is_harmless(key, old, new):
            verb = "added" if not old else "removed" if not new else "changed"
            message = f"The setting {quoted(key)}, which decides what a check accepts, was {verb}."
            line = change.changed_line(*sorted(set(old) ^ set(new))[:1], key.rpartition(".")[2])
            yield Flag("check-changed", message, change.path, line, (key, *sorted(new)))


def _key_patterns(path: str, tools: Tools) -> list[str]:
    return [
        section.keys
        for section in (_SECTIONS if is_settings_file(path) else ())
        if re.fullmatch(section.file, posixpath.basename(path))
        and (not section.tools or tools.may_run(section.tools))
    ]


def _edits(change: Change, patterns: list[str]) -> list[tuple[Change, str, list[str], list[str]]]:
    if not patterns or (change.before is None and _MANIFEST.search(change.path)):
        return []
    before, after = read_settings(change.path, change.before), read_settings(change.path, change.after)
    return [
        (change, key, before.get(key, []), after.get(key, []))
        for key in sorted(before.keys() | after.keys())
        if sorted(before.get(key, [])) != sorted(after.get(key, []))
        and any(re.match(pattern, key[:300]) for pattern in patterns)
    ]


def _setting(key: str, values: list[str]) -> tuple[str, ...]:
    """A setting in a form that does not depend on its file, so that one that only moved is recognised."""
    return key.rpartition(".")[2], *sorted(re.findall(r"[^\s,]+", " ".join(values).lower()))
