"""An agent's Markdown, whole and readable, as a quotation that cannot pass for Goalward's own words.

Paragraphs, lists, bold words and code keep their form. Links, images, HTML and mentions are shown as text.
"""

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby

from goalward.goal.closing import with_fences
from goalward.views.escape import code_block, with_code

_ITEM = re.compile(r"( *)([-*+]|\d{1,3}[.)]) +(?=\S)")
_HEADING = re.compile(r" {0,3}#{1,6} +")
_BOLD_OR_CODE = re.compile(r"`[^`]+`|\*\*(?=\w)([^*`]{1,300})(?<! )\*\*")


def quoted(text: str) -> str:
    lines = (line for block in _blocks(text) for line in block.split("\n"))
    return "\n".join(f"> {line}" if line else ">" for line in lines)


def _blocks(text: str) -> Iterator[str]:
    for kind, group in groupby(_kinds(text), key=lambda each: each[1]):
        lines = [line for line, _ in group]
        if kind == "prose":
            yield from map(_prose, lines)
            continue
        if kind == "fenced":
            is_closed = len(lines) > 1 and not lines[-1].strip("`~ \t")
            lines = lines[1 : len(lines) - is_closed]
        yield code_block(textwrap.dedent("\n".join(lines)))


def _kinds(text: str) -> Iterator[tuple[str, str]]:
    """Tables and indented lines are laid out by their spaces, so they are shown as code."""
    in_list = False
    for line, is_code in with_fences(text.expandtabs(4)):
        in_list = bool(_ITEM.match(line)) or (in_list and not line[:1].strip())
        is_laid_out = line.lstrip().startswith("|") or (line.startswith("    ") and not in_list)
        yield line, "fenced" if is_code else "laid out" if is_laid_out and line.strip() else "prose"


def _prose(line: str) -> str:
    if heading := _HEADING.match(line):
        title = line[heading.end() :].replace("**", "").strip()
        return f"**{with_code(title)}**" if title else ""
    item = _ITEM.match(line)
    lead = f"{item[1]}{item[2]} " if item else line[: len(line) - len(line.lstrip(" "))]
    words, parts, done = line[item.end() if item else 0 :].strip(), [], 0
    for bold in (found for found in _BOLD_OR_CODE.finditer(words) if found[1]):
        parts += [with_code(words[done : bold.start()]), f"**{with_code(bold[1])}**"]
        done = bold.end()
    return "".join([lead, *parts, with_code(words[done:])]).rstrip()
