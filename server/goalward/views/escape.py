"""Keeping other people's text as text, in Markdown and in terminals."""

import re

from goalward.goal.text import fenced

# Control characters, direction overrides and lone surrogates. Tabs and line feeds are left.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CODE_SPAN = re.compile(r"(?<!`)`([^`]+)`(?!`)")
_CODE_OR_ESCAPE = re.compile(
    r"^ *(?P<fence>`{3,})[^`\n]*\n(?s:.*?)^ *(?P=fence)$"
    r"|\\(?P<escaped>[^\w\s]|_)|(?P<ticks>`++).+?(?P=ticks)(?!`)",
    re.MULTILINE,
)
_MARKUP = re.compile(
    r"[\\`*\[\]<>|~$&@#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)"
)


def terminal(text: str) -> str:
    """Writes control characters out as text, such as `\\x1b`, so that a terminal does not obey them."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def markdown(text: str) -> str:
    """The text on one line, escaped so that Markdown shows it literally."""
    return _MARKUP.sub(_escaped, terminal(" ".join(text.split())))


def code_span(text: str) -> str:
    line = terminal(" ".join(text.splitlines())) or " "
    ticks = "`" * max([1, *(len(run) + 1 for run in re.findall("`+", line))])
    padding = " " if "`" in line else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"


def with_code(line: str) -> str:
    """Escapes `line` for Markdown, but keeps its code spans."""
    pieces = _CODE_SPAN.split(line)
    for index, piece in enumerate(pieces):
        if index % 2:
            pieces[index] = code_span(piece)
        elif words := piece.strip():
            pieces[index] = piece.replace(words, markdown(words), 1)
    return "".join(pieces)


def code_block(text: str, language: str = "") -> str:
    return fenced(terminal(text), language)


def for_reading(page: str) -> str:
    """Our own Markdown without its escapes, for a person at a terminal. Code is left as it is."""
    return _CODE_OR_ESCAPE.sub(lambda found: found["escaped"] or found[0], page)


def _escaped(found: re.Match[str]) -> str:
    ends_a_sentence = found[0] in ".)" and found.start() > 9 and found.string[found.start() - 1].isdigit()
    return found[0] if ends_a_sentence else f"\\{found[0]}"
