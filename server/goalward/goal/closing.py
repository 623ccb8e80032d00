"""How the agent ends its last reply: a report for the user, and the message of the commit.

Both are asked for in every prompt, so that neither costs a turn. An agent may give neither.
"""

import re
import textwrap
from collections.abc import Iterator
from itertools import dropwhile

from msgspec import Struct

MAX_MESSAGE_CHARS = 8000
MAX_CAVEATS = 5

REPORT_RULE = (
    "Once the goal is met, end your reply with `Final report:` and what a reviewer should know of the whole "
    "work: what you did or found, and every caveat. If the goal asks a question, give the whole answer there."
)
MESSAGE_RULE = (
    "After that, write `Commit message:` and, in a code block, a subject and a body for the whole work, in "
    "the style of this repository's `git log`. Name any issue, and any breaking change."
)

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_LABEL = r"[\s#*_`]{{0,8}}{}(?:[*_`]{{0,3}}:[*_]{{0,2}}|[*_`]{{0,3}}\s*$)\s*(.*)"
_REPORT = re.compile(_LABEL.format("final report"), re.I)
_MESSAGE = re.compile(_LABEL.format("(?:(?:suggested|proposed) )?commit message"), re.I)
_CAVEAT = re.compile(r"\W{0,8}(?i:breaking(?: changes?)?|caveats?|warning|deprecat\w+)[*_]{0,2}\s*(:|$)")
_NO_CAVEAT = re.compile(r"[^:]*:\W*((none|no|n/a)\W*)?", re.I)
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s+")


class Offer(Struct, frozen=True):
    """What the agent has said so far that belongs in the commit."""

    turn: int = 0  # the earliest turn that this offer depends on
    message: str = ""
    caveats: tuple[str, ...] = ()

    def after(self, turn: int, reply: str) -> "Offer":
        """Adds a turn's reply.

        Earlier words are kept, since a turn that mends a detail seldom repeats them.
        """
        said, message = split_reply(reply)
        caveats = tuple(each for each in _caveats(said) if len(each) <= MAX_MESSAGE_CHARS // MAX_CAVEATS)
        if len(message) > MAX_MESSAGE_CHARS:
            message = message[:MAX_MESSAGE_CHARS].rpartition("\n")[0]
        # A reply is read again when more of it arrives, which may finish a caveat.
        earlier = (old for old in self.caveats if not any(new.startswith(old) for new in caveats))
        kept = tuple(dict.fromkeys((*earlier, *caveats)))[-MAX_CAVEATS:]
        if message or not self.turn:
            return Offer(turn, message, kept) if message or kept else self
        return Offer(self.turn, self.message, kept)


def closing_rule(*, commits: bool) -> str:
    return f"{REPORT_RULE} {MESSAGE_RULE}" if commits else REPORT_RULE


def split_reply(reply: str) -> tuple[str, str]:
    """The reply without the commit message that it offers, and that message."""
    lines = list(with_fences(reply))
    texts = [line for line, _ in lines]
    for at in reversed(range(len(lines))):
        opens_block = at > 0 and bool(_fence(texts[at - 1])) and (at == 1 or not lines[at - 2][1])
        if (label := _MESSAGE.match(texts[at])) and (opens_block or not lines[at][1]):
            start, inline, after = at - opens_block, _after(label), texts[at + 1 :]
            if opens_block:
                message, after = _message_in([texts[start], inline, *after])
            # With no code block, a body cannot be told from the rest of the reply, so only the subject is
            # taken.
            elif inline and not _fence(inline):
                message = _unquoted(inline)
            else:
                message, after = _message_in([inline, *after])
            return "\n".join([*texts[:start], *after]).strip(), message
    return reply.strip(), ""


def _message_in(lines: list[str]) -> tuple[str, list[str]]:
    """Splits the lines after the label into the commit message and the lines that follow it."""
    first, *rest = list(dropwhile(lambda line: not line.strip(), lines)) or [""]
    if fence := _fence(first):
        end = next((at for at, line in enumerate(rest) if _closes(line, fence)), len(rest))
        return textwrap.dedent("\n".join(rest[:end])).strip(), rest[end + 1 :]
    subject = _unquoted(first.strip())
    ends = (at for at, line in enumerate(rest) if _REPORT.match(line))
    end = next(ends, len(rest)) if subject == first.strip() else 0  # a subject in quotes has no body
    return "\n".join([subject, *rest[:end]]).strip(), rest[end:]


def _after(label: re.Match[str]) -> str:
    return (label[1].removeprefix("`") if label.string.lstrip().startswith("`") else label[1]).strip()


def final_report(said: str) -> str:
    """The text after the last `Final report:` label, or an empty string."""
    lines = list(with_fences(said))
    for at, (line, code) in reversed(list(enumerate(lines))):
        if not code and (label := _REPORT.match(line)):
            return "\n".join([_after(label), *(each for each, _ in lines[at + 1 :])]).strip()
    return ""


def with_fences(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is in a fenced code block. The fences count as part of the block."""
    fence = ""
    for line in text.splitlines():
        yield line, bool(fence or _fence(line))
        fence = ("" if _closes(line, fence) else fence) if fence else _fence(line)


def _fence(line: str) -> str:
    return found[1] if (found := _FENCE.match(line)) else ""


def _closes(line: str, fence: str) -> bool:
    return line.strip().startswith(fence) and not line.strip().strip(fence[0])


def _unquoted(subject: str) -> str:
    found = re.fullmatch(r"(\*\*|`{1,3}|\")(.+)\1", subject)
    return _unquoted(found[2]) if found and found[1] not in found[2] else subject


def _caveats(said: str) -> Iterator[str]:
    """Each caveat in the reply, from its label to the end of its paragraph or list item, without markup."""
    lines = ["" if code else line.replace("**", "").strip() for line, code in with_fences(said)]
    at = 0
    while at < len(lines):
        line, at = lines[at], at + 1
        if not ((label := _CAVEAT.match(line)) or "BREAKING" in line):
            continue
        taken = [re.sub(r"^(?:#+|[-*+>]) +", "", line)]
        if is_heading := label is not None and not line[label.end() :].strip():
            taken = [f"{taken[0].removesuffix(':')}:"]
            at += lines[at : at + 1] == [""]
        while at < len(lines) and lines[at] and (is_heading or not _ITEM.match(lines[at])):
            taken.append(lines[at])
            at += 1
        if not _NO_CAVEAT.fullmatch(caveat := "\n".join(taken)):
            yield caveat
