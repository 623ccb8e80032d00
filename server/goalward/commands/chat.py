"""Commands as they are typed in a chat."""

import re

from goalward.commands.table import COMMANDS
from goalward.goal.errors import GoalwardError
from goalward.goal.spelling import nearest


def read_chat(line: str) -> tuple[str, str] | None:
    """The command's name and text, or None if this is an ordinary message."""
    match = re.fullmatch(r"/(goal|subgoal)(?:\s+(.*))?", line.strip(), re.DOTALL | re.IGNORECASE)
    if match is None:
        return None
    text = match[2] or ""
    if match[1].lower() == "subgoal":
        return "subgoal", text
    if not text:
        return "status", ""
    word, *others = text.split(maxsplit=1)
    rest = "".join(others)
    if command := COMMANDS.get(word.lower()):
        try:
            command.read(rest)
        except GoalwardError:
            # Nothing but flags, or nothing at all, is a slip. Other words make it a goal.
            if not rest or rest.startswith("--"):
                raise
        else:
            return command.name, rest
    elif not rest and (meant := nearest(word.lower(), COMMANDS)):
        raise GoalwardError(
            f"Did you mean `/goal {meant}`? To set that word as the goal, use `/goal set {word}`."
        )
    return "set", text
