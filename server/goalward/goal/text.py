"""Shortening text for prompts, records and status lines."""

import re
from collections.abc import Sequence

_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


def cut(text: str, limit: int) -> str:
    """Keep both ends of `text`, about `limit` characters in all, and mark the gap."""
    if len(text) <= limit:
        return text
    head = limit // 3
    tail = limit - head
    return f"{text[:head]}\n[… {len(text) - limit:,} characters cut …]\n{text[len(text) - tail :]}"


def last_of(text: str, limit: int) -> str:
    """The end of `text`, with the cut marked. It begins with a whole line, unless the last is too long."""
    if len(text) <= limit:
        return text
    _, _, whole_lines = text[-limit:].partition("\n")
    return f"…\n{whole_lines}" if whole_lines.strip() else f"…{text[-limit:]}"


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(on_one_line, names[:most])) + more


def on_one_line(name: str) -> str:
    """A file's name may hold a line break, which is shown as `\\n`."""
    return _BREAK.sub(lambda found: ascii(found[0])[1:-1], name)


def estimate_tokens(text: str) -> int:
    """About four bytes to a token, which also holds roughly for non-Latin scripts."""
    return -(-len(text.encode(errors="replace")) // 4)


def fenced(text: str, language: str = "") -> str:
    """A Markdown code block that nothing in `text` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
