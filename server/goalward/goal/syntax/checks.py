"""Reading a `check` field. Prose found in it is kept as verification, and never run."""

import re
from collections.abc import Iterator, Sequence

from goalward.goal.known_commands import KNOWN_COMMAND, has_prose_ending, is_plain_command, is_sentence
from goalward.goal.syntax.markdown import (
    BULLET,
    CHECKBOX,
    HEADING,
    VERBATIM,
    Block,
    Fence,
    Line,
    code_spans,
    joined,
    span_of,
    trimmed,
)
from goalward.goal.syntax.reading import Entry, Exists, Mistake
from goalward.goal.syntax.sections import Section
from goalward.goal.syntax.shell import PROMPT, Command, continued, is_unfinished, read_script

SHELLS = {"", "sh", "bash", "zsh", "fish", "shell", "console", "terminal", "shell-session", "text", "txt"}
SHELLS |= {"shellscript", "powershell", "pwsh", "ps1", "cmd", "bat", "batch"}
_GOES_ON = re.compile(r"\s*(?:--?[^\W\d]|&&|\|)")
_INTRODUCTION = re.compile(r"(?:[Rr]un|[\w*][\w* -]{0,40}[:：]\**)\s+")
_SEPARATOR = re.compile(r"[,;.]?\s*(?:(?:and|then|and then|&&|и)\s*)?")
_QUOTED = re.compile(r"\"([^\"]+)\"|'([^']+)'|“([^“”]+)”")
_TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "\xa0": " ", "—": "--", "–": "--"})

Found = Command | Sequence[Block]  # a command, or prose


def read_checks(section: Section, exists: Exists, mistakes: list[Mistake]) -> Iterator[Entry]:
    name = section.label.name.span
    for found in _read_section(section, exists):
        if isinstance(found, Command):
            if found.text:
                mistakes.extend(_doubts(found))
                yield Entry("check", found.text, found.span, name)
        elif prose := trimmed(found):
            message = "This text is not run. The judge reads it as verification."
            mistakes.append(Mistake("hint", "not-a-command", message, span_of(prose)))
            yield Entry("verification", joined(prose), span_of(prose), name)


def _read_section(section: Section, exists: Exists) -> Iterator[Found]:
    label = section.label
    blocks = [block for block in section.value if block.text.strip()]
    structured = any(isinstance(block, Fence) or BULLET.match(block.text) for block in section.blocks)
    # Text indented further than a command describes it.
    command_indent = label.indent if label.value.text and not label.plural else None
    for group in _groups(blocks):
        if isinstance(group, Fence):
            yield from _read_fence(group)
            continue
        line = group[0].without(BULLET).without_comment()
        if group[0] is label.value:
            plausible = True
        elif HEADING.match(group[0].text):
            plausible = False
        elif KNOWN_COMMAND.match(line.text) or line.text.startswith(("./", "$ ")):
            plausible = True
        elif CHECKBOX.match(group[0].text):
            plausible = False  # a step for someone to take
        else:
            introduces = structured and not BULLET.match(group[0].text)
            describes = command_indent is not None and group[0].indent > command_indent
            plausible = not (introduces or describes or is_sentence(line.text))
        if plausible and command_indent is None and BULLET.match(group[0].text):
            command_indent = group[0].indent
        marked = _read_code_spans(line) if len(group) == 1 else []
        if CHECKBOX.match(group[0].text) and _is_about_code(marked):
            yield [line]
        elif marked:
            yield from marked
        elif not plausible or line.text.endswith((":", "：")):
            yield [line, *group[1:]]
        else:
            command = continued([line.without(PROMPT), *group[1:]])
            yield Command(_unquoted(command.text, exists), command.span)


def _groups(blocks: Sequence[Block]) -> list[Fence | list[Line]]:
    """Fences, and the lines that make up one command."""
    groups: list[Fence | list[Line]] = []
    for block in blocks:
        if isinstance(block, Fence):
            groups.append(block)
        elif groups and isinstance(lines := groups[-1], list) and _continues(lines[-1], block):
            lines.append(block)
        else:
            groups.append([block])
    return groups


def _continues(previous: Line, line: Line) -> bool:
    adjacent = line.number == previous.number + 1
    return adjacent and (is_unfinished(previous.text) or bool(_GOES_ON.match(line.text) and line.indent))


def _read_fence(fence: Fence) -> Iterator[Found]:
    if fence.language == VERBATIM:
        yield Command(fence.text.strip(), fence.span)
    elif fence.language.partition(" ")[0] in SHELLS:
        commands, output = read_script(fence.body)
        yield from commands
        yield output
    else:
        yield [fence]


def _read_code_spans(line: Line) -> list[Found]:
    """The commands in backticks that the line starts with. Backticks further on are the shell's."""
    introduction = _INTRODUCTION.match(line.text)
    position = introduction.end() if introduction else 0
    found: list[Found] = []
    for start, end, ticks in code_spans(line.text):
        if (start > position or not found) and not _SEPARATOR.fullmatch(line.text, position, start):
            break
        code = line.part(start + ticks, end - ticks).without(PROMPT)
        found.append(Command(code.text, code.span))
        position = end
    rest = line.text[position:]
    if not found or _GOES_ON.match(rest) or rest.startswith("/"):
        return []
    explained = rest.strip(" .,;") or (introduction and introduction[0].strip().lower() != "run")
    return [*found, [line]] if explained else found


def _is_about_code(marked: Sequence[Found]) -> bool:
    """Whether the backticks only name something in a sentence, as in "`SHOP_URL` is set"."""
    explained = not all(isinstance(found, Command) for found in marked)
    return explained and not any(
        isinstance(found, Command) and is_plain_command(found.text) for found in marked
    )


def _unquoted(command: str, exists: Exists) -> str:
    """A command in quotes, as YAML has it. A quoted path to a program needs its quotes."""
    match = _QUOTED.fullmatch(command)
    if not match:
        return command
    inner = match[1] or match[2] or match[3]
    return command if re.match(r"[/$~]|\w:", inner) or exists(inner) else inner.strip()


def _doubts(command: Command) -> Iterator[Mistake]:
    text = command.text
    bare = re.sub(r"\"[^\"]*\"|'[^']*'", "", text)
    if is_sentence(text) or has_prose_ending(text):
        message = 'A check runs in a shell exactly as written, and this reads like a sentence. Use "verify:".'
        yield Mistake("warning", "sentence-as-check", message, command.span)
    elif bare != bare.translate(_TYPOGRAPHY):
        message = "This check holds typographic quotes, dashes or spaces, which a shell does not understand."
        yield Mistake("warning", "typography", message, command.span, text.translate(_TYPOGRAPHY))
    elif re.search(r"[\x00-\x08\x0e-\x1f\u200b\ufeff]", text):
        message = "This check holds an invisible character, perhaps from copying. Type it again."
        yield Mistake("warning", "typography", message, command.span)
    elif re.match(r"\[[^\s\[]", text) or any(
        KNOWN_COMMAND.match(bare, comma.end()) for comma in re.finditer(", | and ", bare)
    ):
        message = "This runs as one command. Give each check a line of its own."
        yield Mistake("warning", "several-commands", message, command.span)
