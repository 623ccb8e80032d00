"""Commands as they are typed in a chat."""

import re

from goalward.commands.table import COMMANDS
from goalward.goal.errors import GoalwardError
from goalward.goal.spelling import nearest

# What people say for a command, where that is not its name.
SYNONYMS = {
    **dict.fromkeys(
        ("continue", "unpause", "proceed", "go on", "carry on", "keep going", "go ahead"), "resume"
    ),
    **dict.fromkeys(("cancel", "abort", "halt"), "stop"),
}
# These commands change no files, so they are recognised even with polite words around them.
PLAIN = ("stop", "pause", "resume", "status", "show", "diff", "help")
_POLITE = re.compile(
    r"\b(please|pls|now|right|just|ok|okay|thanks|thank you|it|this|that|the|goal|work|working|for|again|here"
    r"|immediately|everything|me)\b|[,.!?]"
)

Command = tuple[str, str]  # its name and its text


def read_chat(line: str) -> Command | None:
    """The command's name and text, or None if this is an ordinary message."""
    match = re.fullmatch(r"/(goal|goalward|subgoal)(?:\s+(.*))?", line.strip(), re.DOTALL | re.IGNORECASE)
    if match is None:
        return None
    text = match[2] or ""
    if match[1].lower() == "subgoal":
        return "subgoal", text
    if not text:
        return "status", ""
    core = " ".join(_POLITE.sub(" ", text.lower()).split())
    if (meant := SYNONYMS.get(core, core)) in PLAIN:
        return meant, ""
    if core in ("yes", "no"):
        raise GoalwardError(
            f"To answer a question, use `/goalward answer {core}`. To replace the goal with the one that you "
            "have just typed, use `/goalward replace`."
        )
    word, *others = text.split(maxsplit=1)
    rest = "".join(others)
    if command := COMMANDS.get(SYNONYMS.get(word.lower(), word.lower())):
        try:
            command.read(rest)
        except GoalwardError:
            # With only flags, or nothing, after the name, it is a mistyped command. Other words make it a
            # goal.
            if not rest or rest.startswith("--"):
                raise
        else:
            return ("set", f"--plan {rest}") if command.name == "plan" else (command.name, rest)
    elif not rest and (near := nearest(word.lower(), [*COMMANDS, *SYNONYMS])):
        slash = f"/{match[1].lower()}"
        raise GoalwardError(
            f"Did you mean `{slash} {near}`? To set that word as the goal, use `{slash} set {word}`."
        )
    return "set", text


def read_message(message: str, *, in_goal: bool) -> tuple[list[Command], str]:
    """The commands in a message, and the rest of it, which is for the agent.

    An editor joins all that is sent while the agent is busy. So where a goal is running, a command counts at
    the start of any line, unless that is quoted as code. Only the first line can set a goal.
    """
    if not in_goal:
        command = read_chat(message)
        return ([command], "") if command else ([], message)
    pieces: list[list[str]] = [[]]
    quoted = False
    for number, line in enumerate(message.strip().splitlines()):
        quoted ^= line.lstrip().startswith("```")
        name, text = ("", "") if quoted or line[:1].isspace() else _command_in(line)
        if name and (number == 0 or name not in ("set", "draft")):
            pieces.append([line])
            # this command takes no further lines
            if name not in ("set", "draft", "say") and not (name == "subgoal" and text):
                pieces.append([])
        else:
            pieces[-1].append(line)
    read = [(text, read_chat(text)) for text in ("\n".join(piece).strip() for piece in pieces) if text]
    return [command for _, command in read if command], "\n".join(
        text for text, command in read if not command
    )


def _command_in(line: str) -> Command:
    try:
        return read_chat(line) or ("", "")
    except GoalwardError:
        return "slip", ""  # the error is raised later, when the line is read by itself
