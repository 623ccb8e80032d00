"""The commands that a goal's prose names. A command whose end cannot be told is not offered."""

import re
from collections.abc import Callable, Iterator

from goalward.goal.known_commands import KNOWN_COMMAND, is_plain_command, is_sentence
from goalward.goal.spec import GoalSpec
from goalward.goal.suggestions.words import mid_line_values, without_punctuation
from goalward.goal.syntax.blocks import read_blocks
from goalward.goal.syntax.checks import SHELLS
from goalward.goal.syntax.markdown import Fence, code_spans, without_code
from goalward.goal.syntax.paths import may_be_outside
from goalward.goal.syntax.reader import guarded
from goalward.goal.syntax.reading import Exists
from goalward.goal.syntax.shell import read_script

_MOST_CHECKS = 3
_MOST_WORDS = 20
_UNWANTED = re.compile(
    r"\b(?:(?:not|never|\w+n['’]t|dont|не) (?:run|use|запускай)|without(?: running)?|remove|drop|uninstall"
    r"|replace|(?:away|migrate|move|switch)(?: \w+){0,2} from|instead of|skip|avoid) $",
    re.I,
)
_SCRIPT = re.compile(r"(?<![\w./-])(?P<shell>(?:bash|sh|python3?|node) )?(?P<path>[\w./-]{1,200}[\w])")
_CHECKING_NAME = re.compile(r"(?:\b|_)(?:tests?|checks?|lint|verify|validate|ci|smoke)(?:\b|_)")
_SUCCEEDS = re.compile(r" (?:must |should )?(?:pass|succeed|exits? (?:with )?0|is green|проходит)")
_ARGUMENT = re.compile(r" (\"[^\"]{0,200}\"|'[^']{0,200}'|\S{1,200})")
_TAKES_VALUE = {"-k", "-m", "-n", "-p", "-e", "-t", "-run", "--filter", "--project", "--package"}
_TAKES_NONE = re.compile(
    r"-[qvxs]+|-race|--(?:quiet|verbose|release|all.*|workspace|strict|check|no.*)?|.*=.*"
)
_SENTENCE_GOES_ON = re.compile(
    r" (?:pass|succe|work|exit|run|return|report|compil|build|complete|finish|show|fail)\w*"
    r"| (?:stay|clean|green|прохо)\w*"
    r"| (?:and|or|to|is|are|must|should|still|then|until|with|without|before|after|in|on|for|has|[-—–])(?!\S)"
    r"| --?\w| [\w.]{0,40}/|\W{0,3}$|[,;.:)]"
)
_NEEDED_FIRST = re.compile(r"(?:\bcd [\w./-]{1,100} && )?(?:\b[A-Z_]{2,40}=\S{1,100} ){0,5}$")


IsCommand = Callable[[str], bool]  # do these words, found in a sentence, name a command of this project?


def suggested_checks(
    spec: GoalSpec, exists: Exists, is_command: IsCommand = lambda _: True
) -> tuple[str, ...]:
    if spec.checks:
        return ()
    exists = guarded(exists)
    found = list(_in_text(spec.contract.verification or "", exists, is_command, is_verification=True))
    for text in (spec.objective, spec.contract.outcome or "", *spec.subgoals):
        found += _in_text(text, exists, is_command, is_verification=False)
    commands = list(dict.fromkeys(found))[: 10 * _MOST_CHECKS]
    # If the prose has both "pytest" and "pytest tests/auth", offer only the longer.
    fullest = [each for each in commands if not any(other.startswith(f"{each} ") for other in commands)]
    return tuple([each for each in fullest if _runs_here(each, exists)][:_MOST_CHECKS])


def _runs_here(command: str, exists: Exists) -> bool:
    folder = re.match(r"cd (\S+)", command)
    return not folder or (not may_be_outside(folder[1]) and exists(folder[1]))


def _in_text(text: str, exists: Exists, is_command: IsCommand, is_verification: bool) -> Iterator[str]:
    for block in read_blocks(text, []):
        if not isinstance(block, Fence):
            typed = [value for pair in mid_line_values(block.text, "check") if (value := _typed_check(*pair))]
            yield from typed or _in_line(block.text, exists, is_command, is_verification)
        elif block.language.partition(" ")[0] in SHELLS:
            for command in read_script(block.body)[0]:
                code = re.sub(r"\s+# .*", "", command.text)
                if is_plain_command(code) or (code.startswith("cd ") and " && " in code):
                    yield from [code] * _is_checking(code, exists, is_verification)


def _typed_check(before: str, value: str) -> str | None:
    """The command after a `check:` in mid-line, if any.

    In "Last size check: …" prose follows, so an unknown command counts only where `check:` starts a sentence.
    """
    command = value[1:-1] if re.fullmatch(r"`[^`]+`", value) else value
    if is_plain_command(command):
        return command
    stands_alone = re.search(r"(?:[.,;|]|\\n)\s?$", before)
    shaped = re.fullmatch(r"[a-z][\w./-]*(?: \S+)?(?: [-\"'][^`]*)?", command)
    return command if stands_alone and shaped and not is_sentence(command) else None


def _is_checking(code: str, exists: Exists, proves: bool) -> bool:
    """Whether it is a test or lint command, perhaps in another folder, or a script of that kind."""
    start = re.match(r"(?:cd [\w./-]+ && )?(?:[A-Z_]+=\S+ )*", code)
    code = code[start.end() if start else 0 :]
    return bool(KNOWN_COMMAND.match(code)) or _is_checking_script(_SCRIPT.match(code), exists, proves)


def _is_checking_script(match: re.Match[str] | None, exists: Exists, proves: bool) -> bool:
    if not match or not (match["shell"] or match["path"].startswith("./") or match[0].endswith(".sh")):
        return False
    path = match["path"]
    return bool(proves or _CHECKING_NAME.search(path)) and not may_be_outside(path) and exists(path)


def _in_line(line: str, exists: Exists, is_command: IsCommand, is_verification: bool) -> Iterator[str]:
    def wanted(start: int) -> bool:
        return not _UNWANTED.search(line, max(start - 40, 0), start)

    def proves(end: int) -> bool:
        return is_verification or bool(_SUCCEEDS.match(line, end))

    def whole(match: re.Match[str], command: str) -> list[str]:
        first = _NEEDED_FIRST.search(prose, max(match.start() - 200, 0), match.start())
        arguments = _arguments(prose, match.end(), exists)
        return [] if arguments is None else [(first[0] if first else "") + command + arguments]

    for start, end, ticks in code_spans(line):
        code = line[start + ticks : end - ticks].strip()
        if wanted(start) and _is_checking(code, exists, proves(end)):
            yield code
    prose = without_code(line)
    for match in KNOWN_COMMAND.finditer(prose):
        if wanted(match.start()):
            yield from filter(is_command, whole(match, _runnable(match, exists)))
    for match in _SCRIPT.finditer(prose):
        is_script = _is_checking_script(match, exists, proves(match.end()))
        if is_script and wanted(match.start()) and not KNOWN_COMMAND.match(prose, match.start()):
            yield from whole(match, match[0] if match["shell"] or "/" in match["path"] else f"./{match[0]}")


def _runnable(match: re.Match[str], exists: Exists) -> str:
    if match[0] == "ruff":
        return "ruff check"
    is_local = not match["runner"] and exists(f"node_modules/.bin/{match['tool'].split()[0]}")
    return f"npx {match[0]}" if is_local else match[0]


def _arguments(prose: str, position: int, exists: Exists) -> str | None:
    """The words after a command that are still part of it, or None if there is no telling where it ends."""
    words = [""]
    while match := _ARGUMENT.match(prose, position):
        word = without_punctuation(match[1])
        may_be_value = words[-1].startswith("-") and not _TAKES_NONE.fullmatch(words[-1])
        is_argument = (
            re.match(r"--?\w|--$|\w+=", word) or "/" in word or "::" in word or (word and exists(word))
        )
        if "`" in word:
            return None if words[-1] in _TAKES_VALUE else " ".join(words)
        if not (is_argument or words[-1] in _TAKES_VALUE):
            if not may_be_value or _SENTENCE_GOES_ON.match(prose, position):
                break
            if not _SENTENCE_GOES_ON.match(prose, match.start(1) + len(word)):
                return None
        if len(words) > _MOST_WORDS:
            return None
        words.append(word)
        if word != match[1]:
            break
        position = match.end()
    return " ".join(words)
