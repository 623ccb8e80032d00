"""What a guard raises, and how it becomes a finding with a lasting key."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from goalward.goal.evidence import Finding
from goalward.goal.text import one_line

_MOST_IN_A_FILE = 20


@dataclass(frozen=True)
class Flag:
    """`identity` tells this weakening from any other in the file. It holds no line number."""

    rule: str
    message: str
    path: str | None
    line: int | None
    identity: tuple[object, ...]


def quoted(text: str) -> str:
    return f"“{one_line(text[:1000], 80)}”"


def to_findings(flags: Iterable[Flag]) -> tuple[Finding, ...]:
    findings = []
    seen: Counter[str] = Counter()
    ordered = sorted(dict.fromkeys(flags), key=lambda flag: (flag.path or "", flag.line or 0))
    for _, in_file in groupby(ordered, key=lambda flag: flag.path):
        for flag in _shortened(list(in_file)):
            identity = ascii((flag.rule, flag.path, flag.identity))
            seen[identity] += 1
            digest = hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:12]
            findings.append(Finding(f"{flag.rule}:{digest}", flag.rule, flag.message, flag.path, flag.line))
    return tuple(findings)


def _shortened(flags: list[Flag]) -> list[Flag]:
    """Each finding is a question to the user, so past a point one stands for the rest."""
    if len(flags) <= _MOST_IN_A_FILE:
        return flags
    rest = flags[_MOST_IN_A_FILE - 1 :]
    message = f"{len(rest):,} more changes from here on may weaken a check."
    identity = tuple((flag.rule, flag.identity) for flag in rest)
    return [*flags[: _MOST_IN_A_FILE - 1], Flag("more", message, rest[0].path, rest[0].line, identity)]
