"""Snapshots, golden files and tables of cases that were rewritten or deleted."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from goalward.assess.guards import paths
from goalward.assess.guards.change import Change
from goalward.assess.guards.flag import Flag

_ENTRY_HEADING = re.compile(r"^exports\[`.*`\] = |^# name: .*$", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_TABLE = re.compile(r"(cases|vectors)[^/]*$|(cases|vectors)/")


def rewritten_expectations(changes: Sequence[Change]) -> Iterator[Flag]:
    """An expectation may be added, renamed or moved to another file, but not changed or dropped."""
    files = [change for change in changes if paths.holds_expectations(change.path)]
    entries = [(_entries(each.path, each.before), _entries(each.path, each.after)) for each in files]
    arrived: Counter[str] = Counter()
    for change, (before, after) in zip(files, entries, strict=True):
        # A file that held one expectation and now holds another has been rewritten, not renamed.
        if change.before is None or len(after) > 1:
            arrived.update(after - before)
    for change, (before, after) in zip(files, entries, strict=True):
        lost = before - after
        if change.after is None or len(before) > 1:
            lost = Counter({entry: count for entry, count in lost.items() if arrived[entry] < count})
        if lost:
            fate = "deleted" if change.after is None else "rewritten"
            message = f"Expected output in this file was {fate}."
            replaced = sorted(after - before) if len(after) <= len(before) else []
            fewer = change.after is None or len(after) < len(before)
            yield Flag(
                "expectation-removed" if fewer else "expectation-changed",
                message,
                change.path,
                change.changed_line(),
                (*sorted(lost), "→", *replaced),
            )


def _entries(path: str, content: str | None) -> Counter[str]:
    if not content:
        return Counter()
    is_table = bool(_TABLE.search(path))
    if path.endswith((".snap", ".ambr")):
        body = _FRONT_MATTER.sub("", content)
        return Counter(entry.strip() for entry in _ENTRY_HEADING.split(body)[1:] or [body])
    if path.endswith(".json"):
        try:
            value = json.loads(content)
            items = value if is_table and isinstance(value, list) else [value]
            return Counter(json.dumps(item, sort_keys=True) for item in items)
        except (ValueError, RecursionError):
            pass  # compared as text
    return Counter(filter(None, map(str.strip, content.split("\n"))) if is_table else [content.rstrip("\n")])
