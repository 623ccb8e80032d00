"""Checks and paths that a goal's prose names. They are only ever offered, for the user's yes."""

import re
from collections.abc import Iterator

from goalward.goal.known_commands import KNOWN_COMMAND, is_sentence
from goalward.goal.spec import GoalSpec
from goalward.goal.syntax.markdown import code_spans, without_code
from goalward.goal.syntax.paths import file_name, may_be_outside, read_path
from goalward.goal.syntax.reader import guarded
from goalward.goal.syntax.reading import Exists
from goalward.goal.syntax.slips import mid_line_fields

_MOST_CHECKS = 3
_MOST_PATHS = 20
_NEGATION = r"not|never|no|nothing|without|except|excluding|outside|avoid|\w+n['’]t|dont|не|кроме|без|нельзя"
_UNWANTED = re.compile(
    r"\b(?:(?:not|never|\w+n['’]t|dont|не) (?:run|use|запускай)|without(?: running)?|remove|drop|uninstall"
    r"|replace|(?:away|migrate|move|switch)(?: \w+){0,2} from|instead of) $",
    re.I,
)
_SCRIPT = re.compile(r"(?<![\w./-])(?P<shell>(?:bash|sh|python3?|node) )?(?P<path>[\w./-]{1,200}[\w])")
_CHECKING_NAME = re.compile(r"(?:\b|_)(?:tests?|checks?|lint|verify|validate|ci|smoke)(?:\b|_)")
_SUCCEEDS = re.compile(r" (?:must |should )?(?:pass|succeed|exits? (?:with )?0|is green|проходит)")
_ARGUMENT = re.compile(r" (\"[^\"]{0,200}\"|'[^']{0,200}'|\S{1,200})")
_TAKES_VALUE = {"-k", "-m", "-n", "-p", "-e", "-t", "-run", "--filter", "--project", "--package"}
_CLAUSE = re.compile(r"(?<!:)\n(?!\s{0,8}[-*] )|[.;!](?:\s|$)|,? (?:but|но) ")
_WORD = re.compile(r"`[^`]+`|(?:\{[^{}\s]*\}|[^\s,;()])+")


def suggested_checks(spec: GoalSpec, exists: Exists) -> tuple[str, ...]:
    if spec.checks:
        return ()
    exists = guarded(exists)
    found: list[str] = []
    for line in (spec.contract.verification or "").splitlines():
        found += _commands(line, exists, is_verification=True)
    for line in "\n".join((spec.objective, spec.contract.outcome or "", *spec.subgoals)).splitlines():
        typed = [text for text in _mid_line_values(line, "check") if text and not is_sentence(text)]
        found += [text.strip("`") for text in typed] or _commands(line, exists, is_verification=False)
    commands = list(dict.fromkeys(found))[: 10 * _MOST_CHECKS]
    # A bare "pytest" beside "pytest tests/auth" is the same wish.
    fullest = [each for each in commands if not any(other.startswith(f"{each} ") for other in commands)]
    return tuple(fullest[:_MOST_CHECKS])


def suggested_paths(spec: GoalSpec, exists: Exists) -> tuple[str, ...]:
    if spec.paths:
        return ()
    exists = guarded(exists)
    typed = (text for line in spec.objective.splitlines() for text in _mid_line_values(line, "boundaries"))
    prose = spec.contract.boundaries or "\n".join(typed)
    found = [path for clause in _CLAUSE.split(prose) for path in _paths(clause, exists)]
    paths = sorted(dict.fromkeys(found), key=lambda path: path.startswith("!"))
    return tuple(paths) if len(paths) <= _MOST_PATHS else ()


def _mid_line_values(line: str, wanted: str) -> Iterator[str]:
    fields = list(mid_line_fields(line))
    ends = [*(match.start() for _, match in fields[1:]), len(line)]
    for (field, match), end in zip(fields, ends, strict=False):
        if field == wanted:
            yield _without_punctuation(line[match.end() : end].strip(" |"))


def _commands(line: str, exists: Exists, is_verification: bool) -> Iterator[str]:
    def wanted(start: int) -> bool:
        return not _UNWANTED.search(line, max(start - 40, 0), start)

    def script(match: re.Match[str] | None, end: int) -> bool:
        if not match or not (match["shell"] or match["path"].startswith("./") or match[0].endswith(".sh")):
            return False
        proves = is_verification or _CHECKING_NAME.search(match["path"]) or _SUCCEEDS.match(line, end)
        return bool(proves) and not may_be_outside(match["path"]) and exists(match["path"])

    for start, end, ticks in code_spans(line):
        code = line[start + ticks : end - ticks].strip()
        if wanted(start) and (KNOWN_COMMAND.match(code) or script(_SCRIPT.match(code), end)):
            yield code
    prose = without_code(line)
    for match in KNOWN_COMMAND.finditer(prose):
        if wanted(match.start()):
            yield _runnable(match, exists) + _arguments(prose, match.end(), exists)
    for match in _SCRIPT.finditer(prose):
        if (
            wanted(match.start())
            and not KNOWN_COMMAND.match(prose, match.start())
            and script(match, match.end())
        ):
            prefix = "" if match["shell"] or "/" in match["path"] else "./"
            yield prefix + match[0] + _arguments(prose, match.end(), exists)


def _runnable(match: re.Match[str], exists: Exists) -> str:
    if match[0] == "ruff":
        return "ruff check"
    is_local = not match["runner"] and exists(f"node_modules/.bin/{match['tool'].split()[0]}")
    return f"npx {match[0]}" if is_local else match[0]


def _arguments(prose: str, position: int, exists: Exists) -> str:
    """The words after a command that are evidently still part of it."""
    words = [""]
    while len(words) < 12 and (match := _ARGUMENT.match(prose, position)):
        word = _without_punctuation(match[1])
        is_argument = re.match(r"--?\w|--$", word) or "/" in word or "::" in word or (word and exists(word))
        if not (is_argument or words[-1] in _TAKES_VALUE) or "`" in word:
            break
        words.append(word)
        if word != match[1]:
            break
        position = match.end()
    return " ".join(words)


def _without_punctuation(word: str) -> str:
    word = word[:-1] if re.search(r"[^.\s]\.$", word) else word
    return word.rstrip(",;:!?" if "(" in word else ",;:!?)")


def _paths(clause: str, exists: Exists) -> Iterator[str]:
    """After a negation, and in "leave X alone", paths are excluded."""
    excluded = bool(re.search(r"\b(?:alone|untouched|unchanged|off[- ]limits|read-only)\b", clause, re.I))
    allowed: list[str] = []
    previous = ""
    for word in _WORD.findall(clause):
        word = _without_punctuation(word)
        if re.fullmatch(_NEGATION, word, re.I):
            # "Nothing outside src" allows src.
            excluded = not excluded if word.lower() in ("outside", "except", "кроме") else True
        elif word.lower() in ("only", "только"):
            excluded = False
        elif word in ("tests", "тесты") and previous in ("its", "their", "его", "их", "её") and allowed:
            beside = f"tests/{allowed[-1].rstrip('/').rpartition('/')[2]}"
            yield from ["!" * excluded + path for path in (beside, "tests") if exists(path)][:1]
        elif pattern := read_path(word, exists) or file_name(word):
            path = pattern.removeprefix("!")
            evident = exists(path) or "*" in path or exists(path.split("/")[0]) or path.endswith("/")
            evident = evident or file_name(path.rpartition("/")[2]) is not None
            if evident and path.strip("*.") and not may_be_outside(path):
                allowed.append(path)
                yield "!" * (excluded or pattern != path) + path
        previous = word.lower()
