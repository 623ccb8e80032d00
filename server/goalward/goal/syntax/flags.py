"""Limits, `--check`, `--prove`, `--measure` and `--target`, written as flags."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from goalward.goal.errors import GoalwardError
from goalward.goal.known_commands import KNOWN_COMMAND, is_prose, is_surely_a_command
from goalward.goal.measure.target import is_target, parse_target
from goalward.goal.quantities import parse_cost, parse_count, parse_duration
from goalward.goal.spelling import nearest, squeezed
from goalward.goal.syntax.fields import SWITCH
from goalward.goal.syntax.markdown import Line, without_code
from goalward.goal.syntax.reading import Entry, Mistake


class LimitFlag(Struct, frozen=True):
    field: str  # the field of `Limits` that it sets
    parse: Callable[[str], float]
    example: str
    summary: str


LIMIT_FLAGS = {
    "--tokens": LimitFlag(
        "tokens", parse_count, "100k", "The most tokens that agent and judge may generate."
    ),
    "--max-turns": LimitFlag("max_turns", parse_count, "10", "The most turns before the goal pauses."),
    "--max-time": LimitFlag("max_time", parse_duration, "45m", "The longest that the goal may run."),
    "--max-cost": LimitFlag("max_cost", parse_cost, "5", "The most to spend, where the agent reports cost."),
    "--fresh-every": LimitFlag("fresh_every", parse_count, "5", "The most turns in one conversation."),
}
_OTHER_NAMES = {
    "maxtokens": "--tokens",
    "maxtoken": "--tokens",
    "tokenbudget": "--tokens",
    "tokenlimit": "--tokens",
    "turns": "--max-turns",
    "turnlimit": "--max-turns",
}
# What other agent loops call the turn limit.
TURN_LIMIT = re.compile(r"(?:--)?max[-_ ]?(?:iter(?:ation)?s?|loops|rounds)", re.I)
# Keyboards turn two hyphens into a dash.
_FLAG = re.compile(r"(?<![^\s(])(?P<dashes>--?|[—–]-?)(?P<name>[A-Za-z][\w-]{0,30})(?=[\s=:,;)]|\.?$)")
_GAP = re.compile(r"\s*[=:]\s*|\s*")
_QUOTED = re.compile(r"""(?:"((?:\\.|[^"\\])*)"|'([^']*)'|`([^`]*)`|“([^“”]*)”|‘([^‘’]*)’|«([^«»]*)»)""")
_WORDS = re.compile(r"(?!--)\S{1,40}(?:\s\S{1,40}){0,5}")
_HAS_OWN_CHECK_FLAG = re.compile(r"\b(?:prettier|black|isort|fmt|format|rustfmt|diff|node|lock|\w+sum)\s$")
_SWITCH = re.compile(rf"(?:{'|'.join(SWITCH)})\b", re.I)
_ENDS_PHRASE = re.compile(r"[\s,;.)]{0,9}(?:$|--|[—–])")
_AS_TEXT = "If it is part of the goal's text, put it in backticks."
MEASURE_IS_PROSE = "A measure is a command that prints a number. This reads like a sentence."


class Flag(Struct, frozen=True):
    """A flag with its value, from `start` to `end` of its line."""

    start: int
    end: int
    entry: Entry | None = None
    mistake: Mistake | None = None


def read_flags(line: Line) -> Iterator[Flag]:
    """Finds Goalward's flags in a line, including mistyped ones. Any other flag is the user's text."""
    position = 0
    prose = without_code(line.text)
    while match := _FLAG.search(prose, position):
        gap = _GAP.match(line.text, match.end())
        value_start = gap.end() if gap else match.end()
        name = line.part(*match.span())
        typed = f"--{match['name'].lower()}" if match["dashes"] != "-" else match[0]
        if nearest(typed, ["--check"]):
            flag = _read_check(line, name, typed, value_start)
        elif typed == "--measure":
            flag = _read_measure(line, name, value_start)
        elif typed == "--target":
            flag = _read_target(line, name, value_start)
        elif typed == "--prove":
            flag = _read_prove(line, name, value_start)
        elif TURN_LIMIT.fullmatch(typed) and read_value(line.text, value_start, LIMIT_FLAGS["--max-turns"]):
            flag = _read_limit(line, name, "--max-turns", value_start)
        elif typed in LIMIT_FLAGS:
            flag = _read_limit(line, name, typed, value_start)
        else:
            flag = _read_near_miss(line, name, value_start)
        if flag:
            yield flag
        position = flag.end if flag else match.end()


def without_flags(line: Line, flags: list[Flag]) -> Line:
    if not flags:
        return line
    starts = [0, *(flag.end for flag in flags)]
    ends = [*(flag.start for flag in flags), len(line.text)]
    pieces = [line.part(start, end).stripped() for start, end in zip(starts, ends, strict=True)]
    pieces = [piece for piece in pieces if piece.text.strip(",;")]
    if not pieces:
        return line.part(0, 0)
    texts = [pieces[0].text]
    for piece in pieces[1:]:
        if texts[-1].endswith("(") and piece.text.startswith(")"):
            texts[-1] = texts[-1][:-1].rstrip() + piece.text[1:]
        else:
            texts.append(" " * (not re.match(r"[,;.)](?:\s|$)", piece.text)) + piece.text)
    text = "".join(texts)
    return Line(
        line.number, pieces[0].column, text, pieces[-1].span.end_column - pieces[0].column - len(text)
    )


def meant_flag(name: str) -> str | None:
    if TURN_LIMIT.fullmatch(name):
        return "--max-turns"
    return _OTHER_NAMES.get(squeezed(name)) or nearest(name, LIMIT_FLAGS)


def read_value(text: str, start: int, limit: LimitFlag) -> tuple[str, int] | None:
    """The longest valid value at `start`, and its end. `1h 30m` and `100 000` are one value."""
    if quoted := _QUOTED.match(text, start, start + 50):
        candidates = [(quoted[0][1:-1], quoted.end())]
    else:
        words = _WORDS.match(text, start)
        ends = [word.end() for word in re.finditer(r"\S+", words[0])] if words else []
        values = [text[start : start + end].rstrip(",;.)") for end in reversed(ends)]
        candidates = [(v, start + len(v)) for v in values if not _takes_a_number_of_the_text(text, start, v)]
    return next(((value, end) for value, end in candidates if not _refusal(value, limit)), None)


def _takes_a_number_of_the_text(text: str, start: int, value: str) -> bool:
    """In `--max-turns 3 500 errors must stop`, the limit is not 3500."""
    end = start + len(value)
    return bool(re.search(r"\d [1-9]\d\d$", value) and re.match(r" \w", text[end : end + 2]))


def _refusal(value: str, limit: LimitFlag) -> str | None:
    try:
        limit.parse(value)
    except GoalwardError as error:
        return str(error)
    return None


def _read_limit(line: Line, name: Line, typed: str, value_start: int) -> Flag:
    limit, start = LIMIT_FLAGS[typed], name.column - line.column
    if found := read_value(line.text, value_start, limit):
        value, end = found
        return Flag(start, end, Entry(limit.field, value, line.part(value_start, end).span, name.span))
    words = _WORDS.match(line.text, value_start)
    if not words:
        message = f"{typed} needs a value, such as {typed} {limit.example}. {_AS_TEXT}"
        mistake = Mistake("error", "bad-limit", message, name.span, f"{typed} {limit.example}")
        return Flag(start, start + len(name.text), mistake=mistake)
    value = words[0].split()[0]
    end = value_start + len(value)
    repaired = (value + "m" if limit.field == "max_time" else value.replace(",", "."), limit.example)
    replacement = next(each for each in repaired if not _refusal(each, limit))
    message = f"{typed}: {_refusal(value, limit)} {_AS_TEXT}"
    mistake = Mistake("error", "bad-limit", message, line.part(value_start, end).span, replacement)
    return Flag(start, end, mistake=mistake)


def _read_prove(line: Line, name: Line, value_start: int) -> Flag:
    """`--prove` takes no value, so only its position tells it from text such as "add a --prove option"."""
    start = name.column - line.column
    end = start + len(name.text)
    if "=" in line.text[end:value_start] and (switch := _SWITCH.match(line.text, value_start)):
        return Flag(start, switch.end(), Entry("prove", switch[0], name.span, name.span))
    if not _is_word(line.text[max(start - 40, 0) : start]) or _ENDS_PHRASE.match(line.text, end):
        return Flag(start, end, Entry("prove", "yes", name.span, name.span))
    message = "This --prove is read as text. To require proof, put it at the end of the line."
    return Flag(start, end, mistake=Mistake("warning", "not-a-flag", message, name.span))


def _is_word(before: str) -> bool:
    """Whether the text before a flag ends in a word, and not in another flag or its value."""
    return bool(before.strip()) and not re.search(r"""(?:--[\w-]+[ =]\S+|["'`(])\s*$""", before)


def _read_near_miss(line: Line, name: Line, value_start: int) -> Flag | None:
    """`--token 100k` is a slip. In "add a --token option" it is the user's own flag."""
    meant, start = meant_flag(name.text), name.column - line.column
    if not meant:
        return None
    found = read_value(line.text, value_start, LIMIT_FLAGS[meant])
    if not found and not (meant.startswith("--max") and nearest(name.text, [meant])):
        return None
    return Flag(start, found[1] if found else start + len(name.text), mistake=_near_miss(name, meant))


def _near_miss(name: Line, meant: str) -> Mistake:
    message = f"There is no flag {name.text}. Did you mean {meant}? {_AS_TEXT}"
    return Mistake("error", "near-miss-flag", message, name.span, meant)


def _read_check(line: Line, name: Line, typed: str, value_start: int) -> Flag | None:
    """Many tools have a `--check`, so "make cargo fmt --check pass" must not run `pass`."""
    text, start = line.text, name.column - line.column
    if _HAS_OWN_CHECK_FLAG.search(text, max(start - 20, 0), start):
        return None
    quoted = _QUOTED.match(text, value_start)
    if typed != "--check":
        return Flag(start, quoted.end(), mistake=_near_miss(name, "--check")) if quoted else None
    following = _next_flag(text, value_start)
    rest = line.part(value_start, following).stripped()
    if quoted and _unquoted(quoted) and re.match(r"[\s,;.)]|$", text[quoted.end() : quoted.end() + 1]):
        span = line.part(value_start + 1, quoted.end() - 1).span
        return Flag(start, quoted.end(), Entry("check", _unquoted(quoted), span, name.span))
    opens_quote = rest.text.startswith(tuple("\"'`“‘«"))
    assigned = "=" in text[start:value_start]
    if not (opens_quote or assigned or KNOWN_COMMAND.match(rest.text) or rest.text.startswith("./")):
        message = 'This --check is read as text. To run a command, put it in quotes: --check "COMMAND".'
        return Flag(
            start, start + len(name.text), mistake=Mistake("warning", "not-a-flag", message, name.span)
        )
    end = value_start + len(rest.text)
    if len(rest.text.split()) == 1 and not opens_quote:
        return Flag(start, end, Entry("check", rest.text, rest.span, name.span))
    message = f'--check takes its whole command in one pair of quotes: --check "pytest -q". {_AS_TEXT}'
    replacement = None if opens_quote or '"' in rest.text or not rest.text else f'"{rest.text}"'
    return Flag(start, end, mistake=Mistake("error", "bad-check", message, rest.span, replacement))


def _unquoted(quoted: re.Match[str]) -> str:
    return (quoted[0][1:-1] if quoted[1] is None else re.sub(r'\\(["\\])', r"\1", quoted[1])).strip()


def _read_measure(line: Line, name: Line, value_start: int) -> Flag | None:
    """In "add a --measure option" it is the user's own flag."""
    start = name.column - line.column
    if (quoted := _QUOTED.match(line.text, value_start)) and (command := _unquoted(quoted)):
        span = line.part(value_start + 1, quoted.end() - 1).span
        if is_prose(command):
            return Flag(start, quoted.end(), mistake=Mistake("error", "bad-measure", MEASURE_IS_PROSE, span))
        return Flag(start, quoted.end(), Entry("measure", command, span, name.span))
    rest = line.part(value_start, _next_flag(line.text, value_start)).stripped()
    end = value_start + len(rest.text)
    if not is_surely_a_command(rest.text):
        return None
    if " " not in rest.text:
        return Flag(start, end, Entry("measure", rest.text, rest.span, name.span))
    message = '--measure takes its whole command in one pair of quotes: --measure "python bench.py".'
    replacement = None if '"' in rest.text else f'"{rest.text}"'
    return Flag(start, end, mistake=Mistake("error", "bad-measure", message, rest.span, replacement))


def _read_target(line: Line, name: Line, value_start: int) -> Flag | None:
    """Many tools have a `--target`, as in `cargo build --target wasm32`. Those take no number."""
    if quoted := _QUOTED.match(line.text, value_start):
        values = [(quoted[0][1:-1], quoted.end())]
    else:
        words = _WORDS.match(line.text, value_start, _next_flag(line.text, value_start))
        ends = [value_start + word.end() for word in re.finditer(r"\S+", words[0])] if words else []
        texts = [line.text[value_start:end].rstrip(",;.)") for end in reversed(ends)]
        values = [(text, value_start + len(text)) for text in texts]
    start, found = name.column - line.column, [each for each in values if is_target(each[0])]
    if not (found or (values and "--measure" in line.text)):
        return None
    value, end = found[0] if found else values[-1]
    span = line.part(value_start, end).span
    try:
        parse_target(value)
    except GoalwardError as error:
        is_theirs = not (quoted or (re.search(r"\d%?$", value) and not value[0].isalpha()))
        return (
            None if is_theirs else Flag(start, end, mistake=Mistake("error", "bad-target", str(error), span))
        )
    return Flag(start, end, Entry("target", value, span, name.span))


_OWN_FLAG = re.compile(
    rf"(?<!\S)(?:--|[—–]-?)(?:check|prove|measure|target|max-iterations"
    rf"|{'|'.join(name[2:] for name in LIMIT_FLAGS)})\b",
    re.I,
)


def _next_flag(text: str, start: int) -> int:
    match = _OWN_FLAG.search(text, start)
    return match.start() if match else len(text)
