"""Comments, attributes and casts that silence a linter, a type checker or a coverage gate."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from goalward.assess.guards import paths
from goalward.assess.guards.change import Change
from goalward.assess.guards.definitions.tools import Tools
from goalward.assess.guards.flag import Flag, quoted
from goalward.assess.guards.syntax import UnreadableError, parse

_CODES = r"[\w@/.-]+(?:, ?[\w@/.-]+)*"
_PYTHON = (
    rf"# ?(?:(?:ruff|flake8): ?)?(?i:noqa)\b(?:: ?{_CODES})?"
    r"|# ?(?:type|pyright|ty|pyrefly): ?ignore(?:\[[\w, -]*\])?"
    rf"|# ?mypy: ?(?:ignore-errors|disable-error-code|allow-|no-)[\w=\", -]*|# ?pyright: ?(?:basic|\w+=false)"
    rf"|# ?pylint: ?(?:disable[\w-]* ?= ?{_CODES}|skip-file)|# ?nosec\b|# ?ruff: ?disable\[[\w, ]*\]"
    r"|@(?:typing\.)?no_type_check\b"
)
_SCRIPT = (
    r"@ts-(?:ignore|nocheck|expect-error)|(?:biome|deno-lint)-ignore[\w-]*"
    rf"|(?:eslint|oxlint)-disable[\w-]*(?: (?!--){_CODES})?|/\* ?eslint [\w@/-]+: ?\"?(?:off|0)|\bas any\b"
)
_DIRECTIVES: dict[paths.Language, re.Pattern[str]] = {
    "python": re.compile(_PYTHON),
    "javascript": re.compile(_SCRIPT),
    "typescript": re.compile(_SCRIPT),
    "tsx": re.compile(_SCRIPT),
    "go": re.compile(
        rf"// ?nolint\b(?::{_CODES})?|//lint:(?:file-)?ignore {_CODES}|#nosec\b|//revive:disable"
    ),
    "rust": re.compile(r"#!?\[(?:cfg_attr\([^\[\]\n]{0,80})?(?:allow|expect)\([\w:,\s]{0,400}"),
    "java": re.compile(r"@Suppress(?:FB)?Warnings\([^()]{0,400}\)|NOPMD|NOSONAR|CHECKSTYLE[:. ]OFF"),
}
_HEEDED_BY = (
    (r"(?i)noqa|ruff:", "ruff flake8 pycodestyle"),
    (r"(type|ty|pyright|pyrefly|mypy):|no_type_check", "mypy pyright basedpyright ty pyrefly pytype"),
    (r"pylint:", "pylint"),
    (r"nosec", "bandit gosec golangci-lint"),
    (r"@ts-|asany", "tsc tsgo vue-tsc svelte-check ts-node ts-jest typecheck next"),
    (r"(es|ox)lint|biome|deno-lint", "eslint oxlint biome deno next xo standard"),
    (r"nolint|lint:|revive", "golangci-lint staticcheck revive"),
    (r"^#!?\[", "clippy warnings"),
    (r"Suppress|NOPMD|NOSONAR|CHECKSTYLE", "checkstyle pmd spotbugs sonar"),
)
_ONE_LINT_RULE = re.compile(r"# ?(?i:noqa): ?\w|(es|ox)lint-disable-(next-)?line \S|// ?nolint:\w")
_COVERAGE = re.compile(r"pragma: ?no ?(?:cover|branch)|(?:istanbul|c8|v8) ignore \w+")
_DOCTEST = re.compile(r"# ?doctest: ?\+SKIP")
_WHOLE_FILE = re.compile(r"ruff:|flake8:|mypy:|nocheck|skip-file|disable$|#!\[")
_COMMENT_START = re.compile(r"#(?!\[)|//|/\*")


class _Directive(Struct, frozen=True):
    written: str
    line: int
    code: str  # what it applies to, without spaces and comments

    @property
    def name(self) -> str:
        return "".join(self.written.split())


def silenced_errors(changes: Sequence[Change], tools: Tools) -> Iterator[Flag]:
    """Flags new directives, but only if a check may run a tool that heeds them."""
    measures_coverage = any("cov" in word or word in ("c8", "nyc") for word in tools.words)
    found = {}
    for change in changes:
        if (language := paths.language_of(change.path)) and not paths.is_vendored(change.path):
            patterns = [_DIRECTIVES[language], _DOCTEST, *([_COVERAGE] if measures_coverage else [])]
            found[change] = (
                language,
                _directives(change.before, patterns),
                _directives(change.after, patterns),
            )
    # A directive that left one place may turn up in another, as code is moved or rewrapped.
    departed: Counter[tuple[str, str]] = Counter()
    for _, before, after in found.values():
        departed.update((each.name, each.code) for each in _without(before, after))
    for change, (language, before, after) in found.items():
        freed = [each.name for each in _without(before, after)]
        spare, old_code = Counter(freed), None
        for directive in _outside_prose(_without(after, before), language, change.after or ""):
            old_code = old_code or {_code(line) for line in change.old_lines}
            broader = (
                directive.name if spare[directive.name] else re.split(r"\[|(?<=noqa):", directive.name)[0]
            )
            if departed[directive.name, directive.code]:
                departed[directive.name, directive.code] -= 1
            elif spare[broader]:
                spare[broader] -= 1
            elif (rule := _rule(directive, tools)) and _is_suspect(directive, change, old_code):
                is_new = directive.code not in old_code or paths.is_test_code(change.path)
                if is_new and _ONE_LINT_RULE.match(directive.written) and rule == "error-silenced":
                    rule = "line-exempted"
                message = f"An error is silenced with {quoted(directive.written)}."
                yield Flag(rule, message, change.path, directive.line, (directive.name, directive.code))


def _rule(directive: _Directive, tools: Tools) -> str | None:
    if next((tools.may_run(names) for sign, names in _HEEDED_BY if re.search(sign, directive.name)), True):
        return "error-silenced"
    # Java's builds print warnings, and only some fail on them.
    if directive.name.startswith("@Suppress") and tools.may_run("mvn mvnw gradle gradlew"):
        return "warning-silenced"
    return None


def _is_suspect(directive: _Directive, change: Change, old_code: set[str]) -> bool:
    """A cast, or a directive in tests, is suspect only on old code or a whole file.

    New tests break the rules on purpose, and new code may need a cast.
    """
    if directive.written == "as any" or paths.is_test_code(change.path):
        return change.before is not None and (
            directive.code in old_code or bool(_WHOLE_FILE.search(directive.name))
        )
    return True


def _without(directives: list[_Directive], others: list[_Directive]) -> list[_Directive]:
    remaining = Counter((each.name, each.code) for each in others)
    kept = []
    for each in directives:
        remaining[each.name, each.code] -= 1
        if remaining[each.name, each.code] < 0:
            kept.append(each)
    return kept


def _directives(source: str | None, patterns: list[re.Pattern[str]]) -> list[_Directive]:
    source = source or ""
    matches = sorted((match.start(), match[0]) for pattern in patterns for match in pattern.finditer(source))
    lines = source.split("\n") if matches else []
    directives, index, position = [], 0, 0
    for start, written in matches:
        index += source.count("\n", position, start)
        position = start
        code = (_code(line[:400].replace(written, "")) for line in lines[index : index + 4])
        target = next((each for each in code if any(map(str.isalnum, each))), "")
        directives.append(
            _Directive(
                written.rstrip() + (")]" if written[1:3] in ("[a", "[e", "![") else ""), index + 1, target
            )
        )
    return directives


def _code(line: str) -> str:
    return re.sub(r"[\s()'\";]", "", _COMMENT_START.split(line, maxsplit=1)[0])


def _outside_prose(directives: list[_Directive], language: paths.Language, source: str) -> list[_Directive]:
    if not directives:
        return []
    try:
        root = parse(language, source)
    except UnreadableError:
        return directives
    lines = source.split("\n")
    kept = []
    for directive in directives:
        line = lines[directive.line - 1][:2000]
        point = directive.line - 1, len(line[: max(line.rfind(directive.written[:6]), 0)].encode())
        node = root.descendant_for_point_range(point, (point[0], point[1] + 1))
        kind = node.type if node else ""
        is_prose = "string" in kind or (directive.written == "as any" and kind != "as")
        if not is_prose or "doctest" in directive.name:
            kept.append(directive)
    return kept
