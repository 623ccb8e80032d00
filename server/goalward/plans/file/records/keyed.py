"""Tasks that a JSON or YAML plan keys by their ids, rewritten as the list that other plans have."""

from collections.abc import Callable
from typing import Any

from goalward.plans.file.records.located import Record, Values
from goalward.plans.file.words import state_of

_DEEPEST = 8
_LONGEST_ID = 40


def as_lists(value: Any, names_tasks: Callable[[str], bool], key: str = "", depth: int = 0) -> Any:
    """`names_tasks` says whether a key is one such as `tasks`."""
    if depth > _DEEPEST:
        return value
    if isinstance(value, Values) and (not depth or (depth == 1 and names_tasks(key))) and _are_titles(value):
        return [_record(title, span) for title, span in zip(value, value.spans, strict=True)]
    if isinstance(value, list):
        return [as_lists(each, names_tasks, "", depth + 1) for each in value]
    if not isinstance(value, Record):
        return value
    for name, member in value.items():
        value[name] = as_lists(member, names_tasks, name, depth + 1)
    are_records = all(isinstance(each, Record) for each in value.values())
    are_ids = all(len(name) <= _LONGEST_ID and any(map(str.isdigit, name)) for name in value)
    are_texts = all(isinstance(each, str | bool) for each in value.values())
    if names_tasks(key):
        # Task-master's tags are keyed by name too, and each has a list of tasks.
        is_keyed = (are_records and "master" not in value) or (are_texts and are_ids and depth == 1)
    else:
        is_keyed = (
            are_records
            and (are_ids or all("title" in each for each in value.values()))
            and depth == 0
            and not any(names_tasks(name) for each in value.values() for name in each)
        )
    if value and is_keyed:
        return [_record(member, value.spans[name], name) for name, member in value.items()]
    if not depth and _are_titles(list(value)) and all(each is None for each in value.values()):
        return [_record(name, value.spans[name]) for name in value]
    return value


def _are_titles(values: list[Any]) -> bool:
    """Single words are more likely ids or settings."""
    return all(isinstance(each, str) for each in values) and sum(" " in each for each in values) * 2 > len(
        values
    )


def _record(member: Any, span: tuple[int, int], key: str = "") -> Record:
    if isinstance(member, Record):
        record = member
    else:  # `T1: Add a cart` gives a title, and `T1: done` a status
        record = Record(span[0])
        field = "done" if isinstance(member, bool) else "status" if state_of(member) else "title"
        record[field], record.spans[field] = member, span
    record.key = key
    return record
