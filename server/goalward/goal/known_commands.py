"""Recognising test and lint commands, and telling a command from a sentence."""

import re

_TASK = r"(?:test|tests|check|lint|typecheck|verify|ci|e2e|build)(?:[-:_][\w:-]{1,30})?"
_TOOLS = (
    r"pytest|py\.test|tox|nox|mypy|pyright|flake8|pylint|ruff(?: check| format --check)?",
    r"python[0-9.]{0,5} (?:-m (?:pytest|unittest(?: discover)?|mypy)|manage\.py test)",
    r"(?:black|isort|prettier|rustfmt) --check|pre-commit run",
    r"jest|vitest(?: run)?|mocha|eslint|tsc|biome (?:check|lint|ci)|playwright test|cypress run|node --test",
    rf"(?:npm|pnpm|yarn|bun|deno) (?:run |task )?{_TASK}",
    r"go (?:test|vet|build)|golangci-lint(?: run)?|staticcheck",
    r"cargo (?:test|clippy|check|build|nextest run|fmt --check)",
    rf"(?:make|just|rake|mvn|gradle|\./gradlew|\./mvnw|dotnet|swift|mix|bazel|sbt|flutter|dart) {_TASK}",
    r"ctest|rspec|rubocop|phpunit|phpstan|shellcheck",
)
_RUNNER = r"(?:(?:uv|poetry|pipenv|pdm|hatch) run|npx|bunx|uvx|(?:bundle|pnpm) exec) "
KNOWN_COMMAND = re.compile(
    rf"(?<![\w./@-])(?P<runner>{_RUNNER})?(?P<tool>{'|'.join(_TOOLS)})(?![\w/@'’-]|\.\w)", re.ASCII
)

_OPENING = re.compile(
    r"(?:the|an?|all|also|and|any|both|each|ensure|every|everything|it|make sure|must|no|none|nothing"
    r"|finally|please|run (?:the|these|all)|should|that|then|there|these|this|we|whether|you)(?:[ ,]|\.?$)",
    re.I,
)
_ENDING = re.compile(r" (?:pass|passes|succeeds|works|(?:is|are) (?:clean|green)|проход[ия]т)\.?$")
_IN_QUOTES = r"\"[^\"]*\"|'[^']*'"
_PROSE_SIGN = re.compile(r"[`,—]| \(| (?:the|is|are|has|have|still|should|must|and|with|for|in|on|no|not) ")
_SHELL_SIGN = re.compile(r"[|&<>=$]| -{1,2}\w")
_PROSE_WORD = re.compile(
    r" (?:the|an?|is|are|it|its|of|to|in|on|at|by|for|per|and|or|with|from|under|how|that|should|must"
    r"|faster|slower|smaller|less|more)(?= |$)"
)
_PROGRAM = re.compile(
    r"(?:\w+=\S* )*(?:\.{1,2}/\S|(?:\.venv|venv|bin|scripts|tools|node_modules|/usr|/bin|/opt)/\S"
    r"|(?:make|just|rake) [\w:./-]+$"
    r"|(?:npm|pnpm|yarn|bun|deno|uv|poetry) (?:run|task) |(?:cargo|go) (?:bench|run)\b)"
)
# These are words too, so they count only with a file, an option or a pipe.
_COMMON_PROGRAM = re.compile(
    r"(?:\w+=\S* )*(?:\S*/)?(?:python[\d.]*|py|node|npx|npm|pnpm|yarn|bun|deno|ruby|perl|php|java|Rscript"
    r"|(?:ba|z)?sh|pwsh|make|cargo|go|dotnet|hyperfine|time|wc|du|stat|cat|grep|rg|git|find|awk|jq|gzip|cd"
    r"|coverage)(?: .*)? (?:-{1,2}\w|[|<]|&&|\S*\w[./]\w)"
)


def is_sentence(text: str) -> bool:
    """Whether `text` is plainly prose, and so could only fail in a shell."""
    if not text or KNOWN_COMMAND.match(text):
        return False
    first = text.split()[0]
    if _OPENING.match(text) or text.endswith((":", "：")) or (first.isalpha() and not first.isascii()):
        return True
    if _SHELL_SIGN.search(text):
        return False
    capitalised = first.rstrip(",:").isalpha() and first[0].isupper() and first not in ("Rscript", "R")
    has_article = " the " in text and first != "echo" and not re.search("['\"#]", text)
    return capitalised or has_article or text.startswith("(") or has_prose_ending(text)


def is_plain_command(text: str) -> bool:
    """Whether `text` is a well-known command or a script, with nothing said about it."""
    command = text[1:-1] if re.fullmatch(r"`[^`]+`", text) else text
    is_known = KNOWN_COMMAND.match(command) or command.startswith("./")
    return bool(is_known) and not (
        has_prose_ending(command) or _PROSE_SIGN.search(re.sub(_IN_QUOTES, "", command))
    )


def has_prose_ending(text: str) -> bool:
    """As in "pytest tests/auth passes"."""
    return bool(_ENDING.search(text))


def is_prose(text: str) -> bool:
    """Whether text that was given as a command is really prose, such as "make it faster"."""
    bare = re.sub(_IN_QUOTES, "", text)
    if re.search(r"[\n;|$]", bare) or is_surely_a_command(text):
        return False
    return is_sentence(text) or len(_PROSE_WORD.findall(bare)) > bool(_SHELL_SIGN.search(bare))


def is_surely_a_command(text: str) -> bool:
    """Whether text is a command even though no backticks, quotes or flag mark it as one."""
    starts = KNOWN_COMMAND.match(text) or _PROGRAM.match(text) or _COMMON_PROGRAM.match(text[:500])
    bare = re.sub(_IN_QUOTES, "", text)
    return bool(starts) and not (_PROSE_WORD.search(bare) or has_prose_ending(text) or bare.endswith(")"))
