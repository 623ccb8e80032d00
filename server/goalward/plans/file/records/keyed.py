"""Tasks that a JSON or YAML plan keys by their ids or only names, as the records that other plans have."""

from typing import Any

from goalward.plans.file.records.keys import LISTS, bare, keys_in
from goalward.plans.file.records.located import Record, Values
from goalward.plans.file.words import state_of

_DEEPEST = 8
_LONGEST_ID = 40


def as_lists(value: Any, key: str = "", depth: int = 0) -> Any:
    if depth > _DEEPEST:
        return value
    if isinstance(value, list):
        value[:] = [as_lists(each, "", depth + 1) for each in value]
        return value
    if not isinstance(value, Record):
        return value
    for name, member in value.items():
        value[name] = as_lists(member, name, depth + 1)
    are_records = all(isinstance(each, Record) for each in value.values())
    are_ids = all(len(name) <= _LONGEST_ID and any(map(str.isdigit, name)) for name in value)
    are_texts = all(isinstance(each, str | bool) for each in value.values())
    if bare(key) in LISTS:
        # Task-master's tags are keyed by name too, and each has a list of tasks.
        is_keyed = (are_records and "master" not in value) or (are_texts and are_ids and depth == 1)
    else:
        is_keyed = (
            are_records
            and (are_ids or all("title" in each for each in value.values()))
            and depth == 0
            and not any(keys_in(each, LISTS) for each in value.values())
        )
    if value and is_keyed:
        return [_record(member, value.spans[name], name) for name, member in value.items()]
    return value


def titles_as_records(whole: Any) -> list[Record]:
    """A list of titles, or keys with no values."""
    if isinstance(whole, Record):
        whole = next((whole[key] for key in keys_in(whole, LISTS)), whole)
    found: list[tuple[Any, tuple[int, int]]] = []
    if isinstance(whole, Values):
        found = list(zip(whole, whole.spans, strict=True))
    elif isinstance(whole, Record) and all(each is None for each in whole.values()):
        found = list(whole.spans.items())
    if not all(isinstance(title, str) and not state_of(title) for title, _ in found):
        return []
    records = [_record(title, span) for title, span in found]
    if isinstance(whole, Values):
        whole[:] = records  # so that the list is not named as left out
    return records


def _record(member: Any, span: tuple[int, int], key: str = "") -> Record:
    if isinstance(member, Record):
        record = member
    else:  # `T1: Add a cart` gives a title, and `T1: done` a status
        record = Record(span[0])
        field = "done" if isinstance(member, bool) else "status" if state_of(member) else "title"
        record[field], record.spans[field] = member, span
    record.key = key
    return record
