"""Turning the lines of a code block into the commands that they are."""

import re
from collections.abc import Sequence

from msgspec import Struct

from goalward.goal.syntax.markdown import Line, joined, span_of
from goalward.goal.syntax.reading import Span
from goalward.goal.syntax.strict import failing_with_any_line

PROMPT = re.compile(r"\s*(?:\$|PS>)\s+")
_SECOND_PROMPT = re.compile(r"\s*>\s")
_SETS_STATE = re.compile(
    r"(?:cd|pushd|export|unset|source|\.|set|(?:conda|nvm) (?:activate|use))\s[^&|;]*"
    r"|\w+=(?:\"[^\"]*\"|'[^']*'|\$\(.*\)|\S*)"
)
_OPENS_BLOCK = re.compile(r"(?:if|for|while|until|case|function)\s|\w+\(\)|[({]$")
_HERE_DOCUMENT = re.compile(r"(?<!<)<<-?\s?['\"]?\w")
_QUOTED_OR_COMMENT = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#.*|(?P<unclosed>['"]).*""")


class Command(Struct, frozen=True):
    text: str
    span: Span


def is_unfinished(text: str) -> bool:
    return text.rstrip().endswith(("\\", "&&", "|"))


def continued(lines: Sequence[Line]) -> Command:
    """One command that was written over several lines."""
    parts = []
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        text = line.text.strip()
        if following and text.endswith("\\"):
            spaced = text[-2:-1].isspace() or following.text[:1].isspace()
            parts.append(text[:-1].rstrip() + " " * spaced)
        else:
            parts.append(text + " ")
    return Command("".join(parts).strip(), span_of(lines))


def read_script(body: Sequence[Line]) -> tuple[list[Command], list[Line]]:
    """The block's commands, and its sample output: where some lines have a prompt, the others.

    Each line is a check of its own, unless the lines need one another (`cd`, a loop). Then they are one
    check, which fails as soon as any line does.
    """
    prompted = any(PROMPT.match(line.text) for line in body)
    groups: list[list[Line]] = []
    output: list[Line] = []
    for line in body:
        if groups and is_unfinished(groups[-1][-1].text) and not _is_comment(groups[-1][0].text):
            groups[-1].append(line.without(_SECOND_PROMPT) if prompted and line.text[:1] == ">" else line)
        elif prompt := PROMPT.match(line.text):
            groups.append([line.part(prompt.end())])
        elif not prompted:
            groups.append([line])
        elif not _is_comment(line.text):
            output.append(line)
    commands = [command for command in map(continued, groups) if not _is_comment(command.text)]
    if len(commands) > 1:
        span = commands[0].span.through(commands[-1].span)
        texts = [command.text for command in commands]
        if any(map(_spans_lines, texts)):
            # The lines after a prompt that opens a loop or a quotation are not output.
            script = [line.without(PROMPT) if PROMPT.match(line.text) else line for line in body]
            return [Command(failing_with_any_line(joined(script)), span)], []
        if any(map(_SETS_STATE.fullmatch, texts[:-1])):
            chains = not any(re.search(r"[#;]|\|\||&$", text) for text in texts)
            text = " && ".join(texts) if chains else failing_with_any_line("\n".join(texts))
            return [Command(text, span)], output
    return commands, output


def _is_comment(text: str) -> bool:
    return text.lstrip()[:1] in ("", "#")


def _spans_lines(command: str) -> bool:
    open_quote = any(match["unclosed"] for match in _QUOTED_OR_COMMENT.finditer(command))
    return open_quote or bool(_OPENS_BLOCK.match(command) or _HERE_DOCUMENT.search(command))
