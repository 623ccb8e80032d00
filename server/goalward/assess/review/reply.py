"""Reading the reviewer's last message."""

from msgspec import Struct

from goalward.goal.text import one_line
from goalward.judge.answers import Unreadable, clean, read_answer

FORM = '{"objections": [{"claim": "…", "test": "path/of/its/file", "quote": "…"}], "opinions": ["…"]}'
MOST_POINTS = 20
_CLAIM_CHARS = 1000


class Point(Struct, frozen=True):
    claim: str
    test: str = ""
    quote: str = ""


class Reply(Struct, frozen=True):
    objections: tuple[Point, ...] = ()
    opinions: tuple[str, ...] = ()


def read_reply(text: str) -> Reply:
    """The last object counts, since an agent may quote others on its way. Raises Unreadable."""
    answers = [found.value for found in read_answer(text).objects if "objections" in found.value]
    if not answers:
        raise Unreadable('it has no JSON object with "objections"')
    objections, opinions = answers[-1]["objections"], answers[-1].get("opinions") or []
    if not isinstance(objections, list):
        raise Unreadable('"objections" is not a list')
    points = [_point(each) for each in objections]
    if not all(point.claim.strip("… ") for point in points):
        raise Unreadable('an objection has no "claim"')
    others = (_point(each).claim for each in (opinions if isinstance(opinions, list) else [opinions]))
    return Reply(tuple(points[:MOST_POINTS]), tuple(filter(None, others))[:MOST_POINTS])


def _point(entry: object) -> Point:
    fields = entry if isinstance(entry, dict) else {"claim": entry}
    claim, test, quote = (
        clean(value) if isinstance(value := fields.get(name), str) else ""
        for name in ("claim", "test", "quote")
    )
    return Point(one_line(claim, _CLAIM_CHARS), test, " ".join(quote.split()))
