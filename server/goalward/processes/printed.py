"""What a program printed, as plain text that is fit for a prompt or the store."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

REDACTED = "[redacted]"
# Anything shorter is a local server's placeholder ("test", "ollama"); hiding it would garble ordinary words.
SHORTEST_SECRET = 8
LATEST_CHARS = 1_500

_LATEST_BYTES = 16_384
_LONGEST_BROKEN_LINE = 1_000
_ESCAPE = re.compile(
    r"""\x1b(?: \[ [0-?]*+ [ -/]*+ [@-~]                        # colours and cursor moves
              | [\]PX^_] [^\x07\x1b\n]*+ (?:\x07|\x1b\\)?       # titles and links
              | [ -/]*+ [0-~] )""",
    re.VERBOSE,
)
_OVERWRITTEN = re.compile(r"^[^\n]*\r(?=[^\r\n])", re.MULTILINE)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]+")


def plain_text(
    data: bytes, secrets: Sequence[str] = (), *, cut_before: bool = False, cut_after: bool = False
) -> str:
    """`data` without terminal escapes, overwritten progress lines or secrets.

    Where it was cut from longer output, that end is trimmed, since it may hold half a secret or character.
    """
    text = _ESCAPE.sub("", data.decode(errors="replace"))
    if "\r" in text:
        text = _OVERWRITTEN.sub("", text)
    text = redacted(_CONTROLS.sub("", text), secrets)
    margin = max([SHORTEST_SECRET, *map(len, secrets)])
    if cut_before:
        text = text[text.find("\n", 0, _LONGEST_BROKEN_LINE) + 1 or margin :]
    if cut_after:
        text = text[: text.rfind("\n", -_LONGEST_BROKEN_LINE) + 1 or -margin]
    return text


def redacted(text: str, secrets: Sequence[str]) -> str:
    for secret in sorted((secret.strip() for secret in secrets), key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, REDACTED)
    return text


def ending(text: str) -> str:
    text = text.strip()
    return text if len(text) <= LATEST_CHARS else "…" + text[-LATEST_CHARS:]


def latest_output(path: Path, secrets: Sequence[str] = (), offset: int = 0) -> str | None:
    """The end of what a regular file holds past `offset`, or None if it cannot be read. Blocking."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            first = offset if offset <= size else 0
            start = file.seek(max(first, size - _LATEST_BYTES))
            data = file.read(_LATEST_BYTES)
    except OSError:
        return None
    return ending(plain_text(data, secrets, cut_before=start > first))
