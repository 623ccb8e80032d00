"""What a record's keys mean: its title, its state, its links to other records."""

import json
from collections.abc import Iterator, Sequence

from goalward.goal.text import one_line
from goalward.plans.file.records.located import Record
from goalward.plans.file.words import state_of

# Keys are compared in lower case and without `_` or `-`.
LISTS = ("userstories", "stories", "tasks", "todos", "features", "issues", "items")
TITLES = ("title", "content", "name", "task", "feature", "summary", "subject", "text", "description")
DETAILS = ("description", "details", "body", "design", "teststrategy")
CRITERIA = ("acceptancecriteria", "acceptance", "criteria", "steps")
STATES = ("passes", "passing", "done", "completed", "status", "state")
_WORDED = ("passes", "status", "state")  # the others may hold a date or a name
NEEDS = ("dependson", "dependencies", "blockedby", "depends", "deps")


def bare(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "")


def keys_in(record: Record, wanted: Sequence[str]) -> list[str]:
    """Those of its keys, as it spells them, in the order of `wanted`."""
    spelt = {bare(key): key for key in record}
    return [spelt[key] for key in wanted if key in spelt]


def first_text(record: Record, wanted: Sequence[str]) -> str:
    return next(filter(None, (as_text(record[key]) for key in keys_in(record, wanted))), "")


def state_keys(record: Record) -> list[str]:
    """A record may have both `passes` and `status`. The first decides, and all are ticked."""
    known = [
        key
        for key in keys_in(record, STATES)
        if isinstance(record[key], bool)
        or (bare(key) in _WORDED and as_text(record[key]))
        or _is_unset(record, key)
    ]
    # Any other flag that is named for being done, such as `isComplete`, does as well.
    return known or [
        key
        for key, value in record.items()
        if isinstance(value, bool) and state_of(bare(key).removeprefix("is")) == "done"
    ]


def _is_unset(record: Record, key: str) -> bool:
    """`passes: null` has not been tried yet. A value that is left empty has no place for a tick."""
    return key == "passes" and record[key] is None and len(set(record.spans[key])) > 1


def _flag(value: object) -> bool | None:
    """Also one that is written as text."""
    flags = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}
    return value if isinstance(value, bool) else flags.get(as_text(value).lower())


def state_in(record: Record) -> bool | str | None:
    return next((state_at(record, key) for key in state_keys(record)), None)


def state_at(record: Record, key: str) -> bool | str:
    flag = (
        None if bare(key) in ("status", "state") and not isinstance(record[key], bool) else _flag(record[key])
    )
    return as_text(record[key]) if flag is None else flag


def sentence_in(record: Record) -> str:
    """What stands for a title that has no usual key: the first value of several words."""
    known = keys_in(record, ("id", *STATES, *CRITERIA))
    texts = (as_text(value) for key, value in record.items() if key not in known)
    return next((text for text in texts if len(text.split()) > 2), "")


def is_event(record: Record) -> bool:
    """Beads logs a change of an issue's state as another issue."""
    return record.get("issue_type") == "event"


def links(record: Record) -> Iterator[tuple[str, str]]:
    """The ids that it names, each with the kind of link as beads has it."""
    for key in keys_in(record, NEEDS):
        for each in record[key] if isinstance(record[key], list) else [record[key]]:
            if isinstance(each, Record):
                yield as_id(first_text(each, ("dependsonid", "id"))), first_text(each, ("type",)) or "blocks"
            elif as_text(each):
                yield as_id(as_text(each)), "blocks"


def as_id(text: str) -> str:
    return "-".join(one_line(text).split())


def as_text(value: object) -> str:
    """JSON can spell half of a surrogate pair, which no file or prompt can hold."""
    is_text = isinstance(value, str | int | float) and not isinstance(value, bool)
    return str(value).encode(errors="replace").decode().replace("\0", "").strip() if is_text else ""


def as_texts(value: object) -> tuple[str, ...]:
    values = value if isinstance(value, list) else [value]
    described = (json.dumps(each, ensure_ascii=False) if isinstance(each, dict) else each for each in values)
    return tuple(filter(None, map(as_text, described)))
