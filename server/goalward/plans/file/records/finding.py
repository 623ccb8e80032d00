"""Finds the records that are tasks, among all that a file holds."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from goalward.goal.records import replace
from goalward.plans.file.records.keyed import titles_as_records
from goalward.plans.file.records.keys import (
    CRITERIA,
    LISTS,
    TITLES,
    as_id,
    bare,
    first_text,
    is_event,
    keys_in,
    links,
    sentence_in,
    state_in,
)
from goalward.plans.file.records.located import Record
from goalward.plans.file.words import FINISHED, State

_NO_WORK = ("decisions", "risks", "questions")
_FOR_LATER = ("later", "future", "icebox", "someday", "ideas", "deferred")
DEEPEST = 4


class Entry(Struct, frozen=True):
    record: Record
    groups: tuple[Record, ...] = ()  # such as the phase that lists it
    tag: str = ""  # of a list that runs only if it is picked
    key: str = ""  # its id, where the tasks are an object's members
    title: str = ""
    listed_as: State | None = None  # by the name of its list, such as `done` or `later`


def find_entries(whole: Any) -> list[Entry]:
    entries = list(_entries([whole] if _is_lone_task(whole) else whole, (), 0)) or list(_titled(whole, 0))
    return _under_epics(entries) or [Entry(record) for record in titles_as_records(whole)]


def records_in(value: Any) -> list[tuple[str, Record]]:
    """The records of a list, or of an object that has them by id."""
    if isinstance(value, list):
        return [(each.key, each) for each in value if isinstance(each, Record)]
    is_map = isinstance(value, Record) and all(
        isinstance(each, Record) and _is_lone_task(each) for each in value.values()
    )
    return list(value.items()) if is_map else []


def _is_lone_task(value: Any) -> bool:
    return (
        isinstance(value, Record)
        and state_in(value) is not None
        and bool(first_text(value, TITLES))
        and not any(_has_states(each, 1) for key, each in value.items() if not bare(key).startswith("sub"))
        and not keys_in(value, LISTS)
    )


def _has_states(value: Any, depth: int) -> bool:
    if depth > DEEPEST or not isinstance(value, list | Record):
        return False
    # A status on a few of its records does not make tasks of a list of packages or risks.
    records = [each for _, each in records_in(value)] if isinstance(value, list) else []
    # Nor does one with no title, as in a task's own log.
    stated = [
        state_in(each) is not None
        and bool(keys_in(each, TITLES) or (depth == 1 and "id" in each and sentence_in(each)))
        for each in records
    ]
    if any(stated) and sum(stated) * 2 >= len(stated):
        return True
    inside = value.values() if isinstance(value, Record) else value
    return any(_has_states(each, depth + 1) for each in inside) or (
        isinstance(value, Record) and bool(records_in(value))
    )


def _lists_in(record: Record, depth: int) -> list[str]:
    """The keys under which its tasks are: one that says so, or else all that lead to records with a state."""
    named = [
        key for key in keys_in(record, LISTS) if records_in(record[key]) or _has_states(record[key], depth)
    ]
    stated = [key for key in named if _has_states(record[key], depth)]
    steps = keys_in(record, CRITERIA) if state_in(record) is not None else []
    others = [
        key for key in record if key not in steps and not bare(key).startswith("sub") and key not in _NO_WORK
    ]
    return (
        stated[:1]
        or named[:1]
        or [key for key in others if _has_states(record[key], depth) or _has_task_lists(record[key])]
    )


def _has_task_lists(value: Any) -> bool:
    """As a tag or a list of phases has, whether or not their tasks have a state."""
    records = [value] if isinstance(value, Record) else [each for _, each in records_in(value)]
    return any(records_in(record[key]) for record in records for key in keys_in(record, LISTS))


def _entries(value: Any, groups: tuple[Record, ...], depth: int) -> Iterator[Entry]:
    if members := records_in(value):
        for key, record in members:
            has_parts = depth < DEEPEST and _lists_in(record, depth + 1)
            parts = list(_entries(record, (*groups, record), depth + 1)) if has_parts else []
            # Parts that have no names only tell how far a task with a status has got.
            is_whole = state_in(record) is not None and not any(
                each.key or keys_in(each.record, ("id", *TITLES)) for each in parts
            )
            yield from parts if has_parts and not is_whole else [Entry(record, groups, key=key)]
    elif isinstance(value, Record) and depth <= DEEPEST:
        keys = _lists_in(value, depth + 1)
        tags = [key for key in keys if isinstance(value[key], Record) and records_in(value[key].get("tasks"))]
        # Task-master keeps a list for each branch of work, and works on `master` unless it is told otherwise.
        has_master = "master" in tags or any(
            isinstance(value[key], Record) and "master" in value[key] for key in keys
        )
        main = "master" if has_master else tags[0] if tags and not depth else None
        others = set(tags) - {main} if main else set()
        for key in keys:
            for entry in _entries(value[key], groups, depth + 1):
                yield replace(entry, tag=key) if key in others else _listed_as(entry, key)


def _titled(value: Any, depth: int) -> Iterator[Entry]:
    """In a file with no statuses and no `tasks`, the lists in which every record has a `title`."""
    if isinstance(value, Record) and depth <= DEEPEST:
        for key, member in value.items():
            yield from (_listed_as(entry, key) for entry in _titled(member, depth + 1))
    elif all(first_text(record, ("title",)) for _, record in records_in(value)):
        yield from (Entry(record) for _, record in records_in(value))


def _listed_as(entry: Entry, key: str) -> Entry:
    """A record's own status outweighs the name of its list."""
    if entry.listed_as or state_in(entry.record) is not None:
        return entry
    if FINISHED.fullmatch(key.replace("_", " ")):
        return replace(entry, listed_as="done")
    return replace(entry, listed_as="dropped") if bare(key) in _FOR_LATER else entry


def _under_epics(entries: list[Entry]) -> list[Entry]:
    """In beads, an epic that has parts is their group, and no task."""
    epics = {
        as_id(first_text(each.record, ("id",))): each.record
        for each in entries
        if each.record.get("issue_type") == "epic"
    }

    parents = {
        id(each.record): epics[name]
        for each in entries
        for name, kind in (links(each.record) if epics else ())
        if kind == "parent-child" and name in epics and not is_event(each.record)
    }

    def groups(record: Record, depth: int) -> tuple[Record, ...]:
        parent = parents.get(id(record))
        return (*groups(parent, depth + 1), parent) if parent and depth < DEEPEST else ()

    holders = set(map(id, parents.values()))
    entries = [
        each if id(each.record) in holders else replace(each, groups=(*each.groups, *groups(each.record, 0)))
        for each in entries
    ]
    used = {id(group) for each in entries for group in each.groups}
    return [each for each in entries if id(each.record) not in used]
