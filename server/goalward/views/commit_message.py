"""The message of every commit that Goalward makes for a goal: the agent's words, then Goalward's trailers.

`git log` prints a message as it is, so whatever a terminal would obey is written out as text.
"""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from goalward.goal.closing import Offer
from goalward.goal.offers import standing_offer
from goalward.goal.proof import Proof
from goalward.goal.state import Goal
from goalward.goal.text import one_line
from goalward.plans.run import plan_of
from goalward.views.escape import terminal

WIDTH = 72
_OFFERED_SUBJECT_CHARS = 100  # where commit linters usually draw the line
_FACT_CHARS = 300
_MOST_ISSUES = 3
_DEPENDENCY = re.compile(r"(?<=\S) \(depends on [^()]*\)$", re.I)
_ISSUE = re.compile(
    r"(?<![\w&/#-])(?:(?:[\w.-]{1,40}/[\w.-]{1,100})?#\d+|(?!UTF-|SHA-|ISO-|AES-)[A-Z]{2,10}-\d+)\b"
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)\.(?: (?=[A-Z])|$)")
_CLAUSE_END = re.compile(r"[,;:] | [-–—] | \(| (?:so|because|when|which|while|without|instead|but|and) ")
_DANGLING = re.compile(r"(?: (?:a|an|the|and|or|of|to|in|on|for|with|that|is|are|by|at|from|as))*[ ,;:(]*$")
_TRAILER = re.compile(r"[A-Za-z][\w-]*: \S")
_ITEM = re.compile(r" *(?:[-*+]|\d{1,3}[.)]) +")
# Git reads no trailer below a line like this.
_DIVIDER = re.compile(r"---(\s.*)?|.* -{3,} >8 -{3,}.*")
_OWN_TRAILER = re.compile(r"goalward\W?(proof|task)\W{0,3}[:=]", re.I)
_CLAIM = re.compile(r"\bProven:")


def message_of(goal: Goal, proof: Proof | None) -> str:
    """The message for the work up to the last turn. `proof` is the proof of the commit's own tree."""
    title = _DEPENDENCY.sub("", goal.spec.objective.strip().partition("\n")[0])
    task = [f"Goalward-Task: {goal.part.name.removeprefix('Task ')}"] if goal.part.name else []
    message = _with_trailers(_worded(title, standing_offer(goal)), task)
    return with_proof(message, proof) if proof else message


def message_of_uncommitted(goal: Goal) -> str:
    """The message for a worktree's uncommitted work when it is merged or removed.

    The work may be a whole plan's.
    """
    return message_of(goal, None) if goal.last_turn and not plan_of(goal) else _worded(goal.title, Offer())


def with_proof(message: str, proof: Proof) -> str:
    """Adds the proof's trailer: its level, and the sentence that decided it."""
    first = re.split(r"(?<=\.) (?=[A-Z])", proof.summary)[0]
    return _with_trailers(message, [f"Goalward-Proof: {one_line(first, _FACT_CHARS)}"])


def _worded(title: str, offer: Offer) -> str:
    title, offered = _harmless(title) or "Do the work of a goal", _harmless(offer.message)
    first, _, body = (offered or title).partition("\n")
    first = " ".join(first.split())
    subject = first if offered and len(first) <= _OFFERED_SUBJECT_CHARS else _shortened(first)
    parts = [first] if subject != first else []
    parts += [body.strip("\n") or (title if offered and title != first else "")]
    warned = "BREAKING" in offered.upper() or "!:" in subject
    for caveat in map(_harmless, offer.caveats):
        if not (offered and body.strip()) or ("BREAKING" in caveat.upper() and not warned):
            parts.insert(len(parts) - _ends_in_trailers(f"\n\n{parts[-1]}"), caveat)
    message = "\n\n".join([subject, *("\n".join(_wrapped(part)) for part in parts if part)])
    named = set(_ISSUE.findall(message))
    lost = [issue for issue in dict.fromkeys(_ISSUE.findall(title)) if issue not in named]
    return _with_trailers(message, [f"Refs: {', '.join(lost)}"] if lost else [])


def _shortened(line: str) -> str:
    """A subject that ends where a sentence or a clause does, and keeps the issues that the line names."""
    if len(line) <= WIDTH:
        return line
    issues = list(dict.fromkeys(_ISSUE.findall(line)))[:_MOST_ISSUES]

    def naming(start: str) -> str:
        lost = [issue for issue in issues if issue not in _ISSUE.findall(start)]
        return f"{start} ({', '.join(lost)})" if lost else start

    head = line[: WIDTH + 12]
    for pattern, least in ((_SENTENCE_END, 10), (_CLAUSE_END, 25), (re.compile(" "), 10)):
        starts = [_DANGLING.sub("", head[: found.start()]) for found in pattern.finditer(head)]
        whole = [each for each in starts if each.count("`") % 2 == 0 and each.count("(") == each.count(")")]
        if fitting := [each for each in whole if len(each) >= least and len(naming(each)) <= WIDTH]:
            return naming(fitting[0 if pattern is _SENTENCE_END else -1])
    return naming(line[: max(20, WIDTH - len(naming("")))].rstrip())


def _harmless(text: str) -> str:
    """Removes or rewords lines that could pass for Goalward's proof trailer, or hide that
    trailer from git.
    """
    kept = []
    for line in terminal("\n".join(text.splitlines())).split("\n"):
        seen = "".join(c for c in unicodedata.normalize("NFKC", line) if unicodedata.category(c) != "Cf")
        if not (_OWN_TRAILER.search(" ".join(seen.split())) or _DIVIDER.fullmatch(seen.strip())):
            kept.append(_CLAIM.sub("Said to be proven:", line).rstrip())
    return "\n".join(kept).strip()


def _wrapped(text: str) -> Iterator[str]:
    """Short lines, and those of code, stay as they are."""
    lines = text.split("\n")
    trailers = len(text.rpartition("\n\n")[2].split("\n")) * _ends_in_trailers(f"\n\n{text}")
    for at, line in enumerate(lines):
        item = _ITEM.match(line)
        if len(line) <= WIDTH or (line.startswith(("    ", "\t")) and not item):
            yield line
        else:
            is_trailer = at >= len(lines) - trailers and trailers > 1
            yield from _folded(line, " " * (item.end() if item else 2 * is_trailer))


def _folded(line: str, indent: str) -> list[str]:
    # Wraps a line so that no part begins with "#", which a rebase takes for a comment, or "---", which git
    # takes for the end of the message.
    glued = re.sub(r" (?=#|---)", "\0", line)
    lines = textwrap.wrap(
        glued, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return [each.replace("\0", " ") for each in lines]


def _ends_in_trailers(message: str) -> bool:
    _, gap, last = message.rstrip().rpartition("\n\n")
    lines = last.split("\n")
    return bool(gap and _TRAILER.match(last)) and all(
        _TRAILER.match(each) or each[:1] == " " for each in lines
    )


def _with_trailers(message: str, trailers: Sequence[str]) -> str:
    """Git reads only the last paragraph as trailers, so new ones join any that the message
    already ends with.
    """
    lines = [line for each in trailers for line in _folded(terminal(" ".join(each.split())), "  ")]
    gap = [""] * (bool(lines) and not _ends_in_trailers(message))
    return "\n".join([message.rstrip(), *gap, *lines]) + "\n"
