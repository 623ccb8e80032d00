"""What a guard raises, and how flags become findings with lasting keys."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from goalward.goal.evidence import ALTERED_EXPECTATIONS, Finding, Severity
from goalward.goal.text import one_line

_MOST_IN_A_FINDING = 5
_LONGEST_QUOTE = 80
_LEAD = 25  # characters shown before the first difference


class Flag(Struct, frozen=True):
    """`identity` tells this change from any other in the file. It holds no line number."""

    rule: str
    message: str
    path: str | None
    line: int | None
    identity: tuple[object, ...]
    test: tuple[str, ...] = ()
    lost: int = 0
    since: int = 0

    @property
    def severity(self) -> Severity:
        return "changes" if self.rule in ALTERED_EXPECTATIONS else "weakens"


def quoted(text: str) -> str:
    return f"“{one_line(text[:1000], _LONGEST_QUOTE)}”"


def contrasted(old: str, new: str) -> str:
    """Quotes both texts.

    If their first difference is too far in for a quote to show, both start just before it.
    """
    old, new = " ".join(old.split()), " ".join(new.split())
    same = next((at for at, letter in enumerate(old) if letter != new[at : at + 1]), len(old))
    if same > _LONGEST_QUOTE - _LEAD and max(len(old), len(new)) > _LONGEST_QUOTE:
        old, new = "…" + old[same - _LEAD :], "…" + new[same - _LEAD :]
    return f"{quoted(old)} changed to {quoted(new)}"


def gravest_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Sorts by severity, then by file and line. Cleared findings come last."""
    return tuple(
        sorted(
            findings,
            key=lambda found: (
                bool(found.cleared),
                found.severity != "weakens",
                found.path is None,
                found.path or "",
                found.line or 0,
            ),
        )
    )


def to_findings(flags: Iterable[Flag]) -> tuple[Finding, ...]:
    findings = []
    seen: Counter[str] = Counter()
    for group in _grouped(flags):
        first = group[0]
        identity = ", ".join(ascii((flag.rule, flag.path, flag.identity)) for flag in group)
        seen[identity] += 1
        digest = hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:12]
        findings.append(
            Finding(
                f"{first.rule}:{digest}",
                first.rule,
                _message(group),
                first.path,
                first.line,
                first.severity,
                first.test,
                lost=sum(flag.lost for flag in group),
                since=first.since,
            )
        )
    return gravest_first(findings)


def _grouped(flags: Iterable[Flag]) -> Iterator[list[Flag]]:
    """The flags of one test make one finding, or several if they are too many to read in one."""
    groups: defaultdict[object, list[Flag]] = defaultdict(list)
    for flag in sorted(dict.fromkeys(flags), key=lambda flag: (flag.severity != "weakens", flag.line or 0)):
        groups[(flag.path, flag.test, flag.since) if flag.test else flag].append(flag)
    for group in groups.values():
        for start in range(0, len(group), _MOST_IN_A_FINDING):
            yield group[start : start + _MOST_IN_A_FINDING]


def _message(group: list[Flag]) -> str:
    """Joins the group's messages, and names the test only once."""
    first, *others = dict.fromkeys(flag.message for flag in group)
    title = f"Test {quoted(group[0].test[-1])}" if others else ""
    return " ".join([first, *(message.replace(title, "It", 1) for message in others)])
