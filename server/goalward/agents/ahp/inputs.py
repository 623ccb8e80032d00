"""Reads a tool call's input, whose form depends on the harness and the host's version."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress

from goalward.agents.ahp.connection import ROOT, SNAPSHOT, Connection
from goalward.agents.fields import Json, field, items, text
from goalward.goal.errors import GoalwardError
from goalward.goal.text import one_line

_SURELY_JSON = "goalward.json"  # a made-up field, beside `toolInput`
# A flat JSON object that would run nothing even if it were given to a shell as it stands.
_INERT = re.compile(r'\{\s*+(?:"\w+": ?(?:"(?:[^"\\`$]|\\.|\$(?![({\[]))*+"|[\w.-]++),?\s*+)*+\}')
FOLDER_KEYS = ("cwd", "workdir")
# A shell tool's other arguments, which change neither what runs nor where.
_LABEL = re.compile(r"description|explanation|justification|goal|mode|(shell|session)_?id|\w*reason", re.I)
_QUESTION_CHARS = 2000
_PATH_KEYS = ("path", "file_path", "filePath", "notebook_path")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.+?)\s*$", re.MULTILINE)
# Codex's edits are listed, one to a line.
_LISTED_FILE = re.compile(
    r"^(?:add|update|delete|rename from (.+?)(?=: (?:[/\\]|[A-Za-z]:))): (.+)$", re.MULTILINE
)


async def complete_inputs(connection: Connection, action: object) -> None:
    """Fetches, in place, each input that the host gave by reference.

    One that cannot be fetched stays a reference.
    """
    for call in _calls_in(action):
        if uri := text(call, "toolInput", "uri"):
            with suppress(GoalwardError, ValueError):
                found = await connection.request("resourceRead", ROOT, uri=uri, encoding="utf-8")
                data, encoded = text(found, "data"), text(found, "encoding") == "base64"
                call["toolInput"] = (base64.b64decode(data).decode() if encoded else data) or call[
                    "toolInput"
                ]
        # Only Copilot's shell names its language, and since protocol 1 it gives its arguments as JSON.
        call[_SURELY_JSON] = bool(text(call, "_meta", "language")) and not connection.version.startswith("0.")


def arguments_of(action: object) -> object:
    """The input's JSON value, or else its text."""
    written = text(action, "toolInput")
    with suppress(ValueError, RecursionError):
        return json.loads(written)
    return written


def shell_arguments_of(action: object) -> object:
    """A shell's input is the command, or JSON that holds it. A command can be made to look like such JSON.

    JSON that is not understood in full is taken as the command too, so the user is asked, and sees all of it.
    """
    written, given = text(action, "toolInput"), arguments_of(action)
    if _is_understood(given) and (field(action, _SURELY_JSON) or _INERT.fullmatch(written)):
        return given
    return {"command": written}


def question_in(asking: object) -> str:
    """The question in the host's request for input, or in the arguments of a harness's tool that asks the
    user.
    """
    whole, *parts = (
        text(each, "question") or text(each, "message") for each in (asking, *items(asking, "questions"))
    )
    return one_line(whole or " ".join(parts), _QUESTION_CHARS)


def named_paths(given: object) -> list[str]:
    return [text(given, key) for key in _PATH_KEYS]


def patched_paths(given: object) -> list[str]:
    patch = text(given) or text(given, "input") or text(given, "patch")
    return _PATCHED_FILE.findall(patch) or [
        path for line in _LISTED_FILE.findall(text(given)) for path in line
    ]


def _is_understood(given: object) -> bool:
    """Switches and numbers, such as a timeout, cannot name another program or place."""
    return isinstance(given, dict) and all(
        isinstance(value, int | float | None)
        or (isinstance(value, str) and (key in ("command", *FOLDER_KEYS) or _LABEL.fullmatch(key)))
        for key, value in given.items()
    )


def _calls_in(action: object) -> Iterator[Json]:
    found = [action]
    if text(action, "type") == SNAPSHOT:
        turns = (*items(action, "state", "turns"), field(action, "state", "activeTurn"))
        found = [field(part, "toolCall") for turn in turns for part in items(turn, "responseParts")]
    return (call for call in found if isinstance(call, dict) and "toolInput" in call)
