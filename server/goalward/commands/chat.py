"""Commands as they are typed in a chat."""

import re

from goalward.commands.table import COMMANDS
from goalward.goal.errors import GoalwardError
from goalward.goal.spelling import nearest

# What people say for a command, where that is not its name.
SYNONYMS = {
    **dict.fromkeys(("continue", "unpause", "proceed"), "resume"),
    **dict.fromkeys(("cancel", "abort"), "stop"),
    "list": "history",
}


def read_chat(line: str) -> tuple[str, str] | None:
    """The command's name and text, or None if this is an ordinary message."""
    match = re.fullmatch(r"/(goal|goalward|subgoal)(?:\s+(.*))?", line.strip(), re.DOTALL | re.IGNORECASE)
    if match is None:
        return None
    text = match[2] or ""
    if match[1].lower() == "subgoal":
        return "subgoal", text
    if not text:
        return "status", ""
    word, *others = text.split(maxsplit=1)
    rest = "".join(others)
    if command := COMMANDS.get(SYNONYMS.get(word.lower(), word.lower())):
        try:
            command.read(rest)
        except GoalwardError:
            # Nothing but flags, or nothing at all, is a slip. Other words make it a goal.
            if not rest or rest.startswith("--"):
                raise
        else:
            return command.name, rest
    elif not rest and (meant := nearest(word.lower(), [*COMMANDS, *SYNONYMS])):
        slash = f"/{match[1].lower()}"
        raise GoalwardError(
            f"Did you mean `{slash} {meant}`? To set that word as the goal, use `{slash} set {word}`."
        )
    return "set", text


def read_joined(message: str) -> tuple[list[tuple[str, str]], str]:
    """The commands in a message to a goal's chat, and the rest of it, which is for the agent.

    An editor joins all that is sent while the agent is busy. So a line that is a whole command counts by
    itself, unless it is quoted in a code block. One with free text takes all the other lines.
    """
    commands: list[tuple[str, str]] = []
    rest: list[str] = []
    quoted = False
    for line in message.strip().splitlines():
        quoted ^= line.lstrip().startswith("```")
        command = None if quoted or line.startswith(("    ", "\t")) else _whole_command(line)
        if command:
            commands.append(command)
        else:
            rest.append(line)
    text = "\n".join(rest).strip()
    if free := read_chat(text):
        return [*commands, free], ""
    return commands, text


def _whole_command(line: str) -> tuple[str, str] | None:
    try:
        command = read_chat(line)
    except GoalwardError:
        return None
    return None if command is None or _runs_on(*command) else command


def _runs_on(name: str, text: str) -> bool:
    """Whether its text is free, and so may go on in the next line."""
    return name in ("set", "draft", "say") or (name == "subgoal" and bool(text))


def read_message(message: str, *, in_goal: bool) -> tuple[list[tuple[str, str]], str]:
    """Only where a goal is running is a message taken apart."""
    if in_goal:
        return read_joined(message)
    command = read_chat(message)
    return ([command], "") if command else ([], message)
