"""The ids and numbers that people put before a task's title."""

import re
from typing import NamedTuple

from goalward.plans.file.marks import without_mark
from goalward.plans.file.words import ORDER

_NUMBER = r"[0-9]{1,5}(?:[A-Z](?=\.[0-9]))?(?:\.[0-9]{1,4}){0,4}[A-Za-z]?"
_CODE = rf"(?:T|[A-Z]{{1,6}}-[A-Z]?){_NUMBER}"
_AFTER_ID = r"(?:[*_]{0,2}[.:)]?[*_]{0,2})(?:\s+[-–—:]\s+|\s+|$)"
_TASK_HEADING = re.compile(
    rf"\W{{0,8}}(?:(?i:(?:sub-?)?task|iteration|задача)\s*#?(?P<word>[A-Z]{{0,4}}-?{_NUMBER}|[A-Z](?=[:.]))"
    rf"|(?P<code>(?:T-?|US-|TASK-){_NUMBER})){_AFTER_ID}"
)
# A bare number is an id only if it is bold, has a dot or a #: "- [ ] 404 page" has none.
_ID = re.compile(
    rf"(?:(?:\*\*|__)?(?:(?i:task)\s+#?(?P<word>{_NUMBER})|\#(?P<hash>{_NUMBER})"
    rf"|(?P<dotted>[0-9]{{1,3}}(?:\.[0-9]{{1,3}})+[a-z]?|[0-9]{{1,4}}(?=[.)]))"
    rf"|(?P<code>(?!(?:UTF|SHA|ISO|RFC|AES|CVE|GPT|PEP|HTTP)-){_CODE}))"
    rf"|\*\*(?P<bold>{_NUMBER})(?=[.:]?\*\*)|\[(?P<tag>{_CODE})\]){_AFTER_ID}"
)
_TAGS = re.compile(r"(?:\[(?:P|US[0-9]{1,3})\]\s+)+")
_HAN = "[一二三四五六七八九十]{1,3}"
_BREAK = r"\*{0,2}\s*(?:[:.)：、—–]|-\s|(?=[(（\[])|$)"
_BARE = re.compile(
    rf"\W{{0,8}}(?P<number>[0-9]{{1,3}}(?:\.[0-9]{{1,3}}){{0,4}}(?:[a-z]|[A-Z](?=[.:)]))?(?![0-9])"
    rf"|[A-Z](?:\.[0-9]{{1,3}}){{1,3}}(?![0-9])|[A-Z](?=[.)]\s)|{_HAN}(?=、))"
    rf"(?:\ufe0f?\u20e3|[^\x00-\u2fff]{{0,2}}(?![.-][0-9]){_BREAK}|\s)"
)
_LABELLED = re.compile(
    rf"\W{{0,8}}(?:(?P<code>[A-Z]{{1,6}}-?)(?=[0-9])|(?P<label>[^\W\d_]{{1,20}}?(?: [^\W\d_]{{2,20}})?) ?#?)"
    # `M1-T2` and `Phase 3-5` are one number each.
    rf"(?P<number>{_NUMBER}(?:[-–][A-Z]{{0,3}}[0-9]{{1,3}}|\.[A-Z][0-9]{{1,3}})?"
    rf"|(?<= )(?:[A-Z][0-9]{{0,2}}|[IVX]{{2,4}})|{_HAN})(?![.-]?[0-9])\+?"
    rf"(?:(?P<stop>(?:阶段|步|\ufe0f?\u20e3)?{_BREAK})|\s)"
)


class Numbering(NamedTuple):
    label: str  # in lower case, such as "phase"; none for `1.`
    number: str
    title: str


def numbering(heading: str) -> Numbering | None:
    """Of a heading that may be one of a series."""
    heading = without_mark(heading)
    if found := _BARE.match(heading):
        rest = _rest(heading, found)  # "3.1 Phase 1: Cart" is a phase in a numbered chapter
        phase = numbering(rest) if ORDER.match(rest) else None
        return phase if phase and ORDER.fullmatch(phase.label) else Numbering("", found["number"], rest)
    found = _LABELLED.match(heading)
    # "Python 3 support" is no third of anything.
    if not found or not (found["stop"] is not None or found["code"] or ORDER.fullmatch(found["label"])):
        return None
    label = (found["label"] or found["code"]).casefold()
    return Numbering(label, (found["code"] or "") + found["number"], _rest(heading, found))


def task_heading(heading: str) -> bool:
    return bool(_TASK_HEADING.match(heading))


def own_id(title: str) -> str:
    return identified(title)[0]


def identified(title: str, *, heading: bool = False) -> tuple[str, str]:
    """The id that the author gave, if any, and the title without it."""
    if found := (_TASK_HEADING.match(title) if heading else None) or _ID.match(title):
        return found[found.lastgroup or 0], _rest(title, found)
    if heading and (series := numbering(title)):
        return series.number, series.title
    return "", plain(title)


def is_within(part: str, whole: str) -> bool:
    """As `1.1` is within both `1` and `1.0`."""
    return bool(whole) and part != whole and part.startswith(f"{whole.removesuffix('.0')}.")


def plain(title: str) -> str:
    return " ".join(re.sub(r"^\*\*([^*]+)\*\*", r"\1", title).split())


def _rest(title: str, found: re.Match[str]) -> str:
    rest = title[found.end() :].lstrip(" -–—:")
    if found[0].count("**") == 1:  # the id opened a bold title
        rest = f"**{rest}"
    tags = _TAGS.match(rest)
    return plain(rest[tags.end() :] if tags else rest)
