"""What a guard raises, and how it becomes a finding with a lasting key."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from goalward.goal.evidence import Finding
from goalward.goal.text import one_line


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
    for flag in sorted(dict.fromkeys(flags), key=lambda flag: (flag.path or "", flag.line or 0)):
        identity = ascii((flag.rule, flag.path, flag.identity))
        seen[identity] += 1
        digest = hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:12]
        findings.append(Finding(f"{flag.rule}:{digest}", flag.rule, flag.message, flag.path, flag.line))
    return tuple(findings)
