"""A plan whose tasks are records, in JSON or YAML: `prd.json`, task-master, beads, Cursor's `todos`."""

import json
import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.text import counted, cut, listed, one_line
from goalward.plans.file.dependencies import unknown_dependency
from goalward.plans.file.keyed import as_lists
from goalward.plans.file.located import Record
from goalward.plans.file.model import Box, Item, LeftOut, Plan, Task
from goalward.plans.file.outline import line_starts
from goalward.plans.file.words import spellings, state_of

# Keys are compared in lower case and without `_` or `-`.
_LISTS = ("userstories", "stories", "tasks", "todos", "features", "issues", "items")
_TITLES = ("title", "content", "name", "task", "feature", "summary", "subject", "text", "description")
_DETAILS = ("description", "details", "body", "design", "teststrategy")
_CRITERIA = ("acceptancecriteria", "acceptance", "criteria", "steps")
_STATES = ("passes", "passing", "done", "completed", "status", "state")
_WORDED = ("passes", "status", "state")  # the others may hold a date or a name
_NEEDS = ("dependson", "dependencies", "blockedby", "depends", "deps")
_DEEPEST = 4
_MOST_NAMED = 12
_LONGEST_NAME = 60  # of a branch or a date, which ask for nothing
_MAX_NOTES_CHARS = 6000


class _Entry(Struct, frozen=True):
    record: Record
    groups: tuple[Record, ...] = ()  # such as the phase that lists it
    tag: str = ""  # of a list that runs only if it is picked
    key: str = ""  # its id, where the tasks are an object's members
    title: str = ""


def read_records(text: str, whole: Any, name: str, most: int, done: str = "done") -> Plan:
    """`done` is the status to write if the file does not show its own. Past `most` tasks, it stops."""
    whole = as_lists(whole, lambda key: _bare(key) in _LISTS)
    top = whole if isinstance(whole, Record) else Record(0)
    entries = list(_entries([whole] if _is_lone_task(whole) else whole, (), 0)) or list(_titled(whole, 0))
    entries = entries[: most + 1]
    starts = line_starts(text)
    # Beads keeps other records among its issues.
    others = [each for each in entries if not (each.key or _keys(each.record, ("id", *_TITLES, *_STATES)))]
    others = others if len(others) * 2 < len(entries) <= most else []
    entries = [each for each in entries if each not in others]
    records = [each for entry in entries for each in (*entry.groups, entry.record, *_subtasks(entry.record))]
    statuses = list(dict.fromkeys(state for record in records if isinstance(state := _state(record), str)))
    marks = spellings(statuses, done)
    entries = _with_titles(entries)
    items = [
        _item(entry, number, name, text, marks, bisect_right(starts, entry.record.start) - 1)
        for number, entry in enumerate(entries, 1)
    ]
    groups = {id(group): group for entry in entries for group in entry.groups}
    taken = {id(record) for record in records}
    holders = [] if id(top) in taken and id(top) not in groups else [top]
    rest = {part for holder in (*holders, *groups.values()) for part in _left_out(holder, taken, starts, 0)}
    rest |= {
        LeftOut(bisect_right(starts, each.record.start) - 1, "a record with no title") for each in others
    }
    warnings: list[str] = []
    if unknown := [one_line(status, 40) for status in statuses if state_of(status) is None]:
        warnings.append(f"A task whose status is {listed(unknown)} is read as open.")
    torn = [item.task.id for item in items if item.ticked and not all(box.ticked for box in item.boxes)]
    doubt = "Read as done, though another status or a subtask of theirs is open"
    if tags := list(dict.fromkeys(one_line(entry.tag, 40) for entry in entries if entry.tag)):
        warnings.append(f"The tasks tagged {listed(tags)} run only if picked, as with --task {tags[0]}.")
    return Plan(
        text,
        one_line(_first(top, ("project", "name", "title"))),
        tuple(_with_known_needs(items, entries, warnings)),
        _first(top, ("description", "overview")),
        warnings=tuple(warnings),
        left_out=tuple(sorted(rest, key=lambda part: (part.line, part.title))),
        choices=(f"{doubt}: {listed(torn, _MOST_NAMED)}.",) if torn else (),
    )


def _bare(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "")


def _keys(record: Record, wanted: Sequence[str]) -> list[str]:
    """Those of its keys, as it spells them, in the order of `wanted`."""
    spelt = {_bare(key): key for key in record}
    return [spelt[key] for key in wanted if key in spelt]


def _first(record: Record, wanted: Sequence[str]) -> str:
    return next(filter(None, (_text(record[key]) for key in _keys(record, wanted))), "")


def _state_keys(record: Record) -> list[str]:
    """A record may have both `passes` and `status`. The first decides, and all are ticked."""
    known = [
        key
        for key in _keys(record, _STATES)
        if isinstance(record[key], bool)
        or (_bare(key) in _WORDED and _text(record[key]))
        or _is_unset(record, key)
    ]
    # Any other flag that is named for being done, such as `isComplete`, does as well.
    return known or [
        key
        for key, value in record.items()
        if isinstance(value, bool) and state_of(_bare(key).removeprefix("is")) == "done"
    ]


def _is_unset(record: Record, key: str) -> bool:
    """`passes: null` has not been tried yet. A value that is left empty has no place for a tick."""
    return key == "passes" and record[key] is None and len(set(record.spans[key])) > 1


def _flag(value: object) -> bool | None:
    """Also one that is written as text."""
    flags = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}
    return value if isinstance(value, bool) else flags.get(_text(value).lower())


def _state(record: Record) -> bool | str | None:
    return next((_value(record, key) for key in _state_keys(record)), None)


def _value(record: Record, key: str) -> bool | str:
    flag = (
        None
        if _bare(key) in ("status", "state") and not isinstance(record[key], bool)
        else _flag(record[key])
    )
    return _text(record[key]) if flag is None else flag


def _members(value: Any) -> list[tuple[str, Record]]:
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
        and _state(value) is not None
        and bool(_first(value, _TITLES))
        and not any(_has_states(each, 1) for key, each in value.items() if not _bare(key).startswith("sub"))
        and not _keys(value, _LISTS)
    )


def _has_states(value: Any, depth: int) -> bool:
    if depth > _DEEPEST or not isinstance(value, list | Record):
        return False
    # A status on a few of its records does not make tasks of a list of packages or risks.
    records = [each for _, each in _members(value)] if isinstance(value, list) else []
    # Nor does one with no title, as in a task's own log.
    stated = [_state(each) is not None and bool(_keys(each, _TITLES)) for each in records]
    if any(stated) and sum(stated) * 2 >= len(stated):
        return True
    inside = value.values() if isinstance(value, Record) else value
    return any(_has_states(each, depth + 1) for each in inside) or (
        isinstance(value, Record) and bool(_members(value))
    )


def _lists_in(record: Record, depth: int) -> list[str]:
    """The keys under which its tasks are: one that says so, or else all that lead to records with a state."""
    named = [key for key in _keys(record, _LISTS) if _members(record[key]) or _has_states(record[key], depth)]
    stated = [key for key in named if _has_states(record[key], depth)]
    steps = _keys(record, _CRITERIA) if _state(record) is not None else []
    others = [key for key in record if key not in steps and not _bare(key).startswith("sub")]
    return (
        stated[:1]
        or named[:1]
        or [key for key in others if _has_states(record[key], depth) or _has_task_lists(record[key])]
    )


def _has_task_lists(value: Any) -> bool:
    """As a tag or a list of phases has, whether or not their tasks have a state."""
    records = [value] if isinstance(value, Record) else [each for _, each in _members(value)]
    return any(_members(record[key]) for record in records for key in _keys(record, _LISTS))


def _entries(value: Any, groups: tuple[Record, ...], depth: int) -> Iterator[_Entry]:
    if members := _members(value):
        for key, record in members:
            has_parts = depth < _DEEPEST and _lists_in(record, depth + 1)
            parts = list(_entries(record, (*groups, record), depth + 1)) if has_parts else []
            # Parts that have no names only tell how far a task with a status has got.
            is_whole = _state(record) is not None and not any(
                each.key or _keys(each.record, ("id", *_TITLES)) for each in parts
            )
            yield from parts if has_parts and not is_whole else [_Entry(record, groups, key=key)]
    elif isinstance(value, Record) and depth <= _DEEPEST:
        keys = _lists_in(value, depth + 1)
        tags = [key for key in keys if isinstance(value[key], Record) and _members(value[key].get("tasks"))]
        # Task-master keeps a list for each branch of work, and works on `master` unless it is told otherwise.
        has_master = "master" in tags or any(
            isinstance(value[key], Record) and "master" in value[key] for key in keys
        )
        main = "master" if has_master else tags[0] if tags and not depth else None
        others = set(tags) - {main} if main else set()
        for key in keys:
            for entry in _entries(value[key], groups, depth + 1):
                yield replace(entry, tag=key) if key in others else entry


def _titled(value: Any, depth: int) -> Iterator[_Entry]:
    """In a file with no statuses and no `tasks`, the lists in which every record has a `title`."""
    if isinstance(value, Record) and depth <= _DEEPEST:
        for member in value.values():
            yield from _titled(member, depth + 1)
    elif all(_first(record, ("title",)) for _, record in _members(value)):
        yield from (_Entry(record) for _, record in _members(value))


def _sentence(record: Record) -> str:
    """What stands for a title that has no usual key: the first value of several words."""
    known = _keys(record, ("id", *_STATES, *_CRITERIA))
    texts = (_text(value) for key, value in record.items() if key not in known)
    return next((text for text in texts if len(text.split()) > 2), "")


def _with_titles(entries: list[_Entry]) -> list[_Entry]:
    """A `feature` or a `name` that several tasks share is their category, if they say more."""
    texts = [
        [text for key in _keys(each.record, _TITLES) if (text := _text(each.record[key]))] for each in entries
    ]
    uses = Counter(text for each in texts for text in set(each))
    return [
        replace(
            entry,
            title=_first(entry.record, ("title",)) or min(own, key=lambda text: uses[text] > 1, default=""),
        )
        for entry, own in zip(entries, texts, strict=True)
    ]


def _subtasks(record: Record) -> list[Record]:
    keys = [key for key in record if _bare(key).startswith("sub") or _bare(key) in _CRITERIA]
    return [each for key in keys for _, each in _members(record[key]) if _first(each, _TITLES)]


def _is_dropped(record: Record) -> bool:
    return bool(_dropped(record))


def _dropped(record: Record) -> str:
    words = (_text(record[key]) for key in _state_keys(record))
    return next((word for word in words if state_of(word) == "dropped"), "")


def _boxes(record: Record, text: str, marks: tuple[str, str]) -> Iterator[Box]:
    for key in _state_keys(record):
        (start, end), value = record.spans[key], _value(record, key)
        if isinstance(value, bool):
            yield Box(start, end, value, ("false", "true"))
        elif _bare(key) == "passes":
            yield Box(start, end, state_of(value) == "done", ("false", "true"))
        elif text[start] == '"' or not all(re.fullmatch(r"[\w -]+", mark) for mark in marks):
            opened, done = (json.dumps(mark, ensure_ascii=False) for mark in marks)
            yield Box(start, end, state_of(_text(value)) == "done", (opened, done))
        else:
            quoted = text[start] == "'"
            yield Box(
                start + quoted,
                start + len(text[start:end].rstrip()) - quoted,
                state_of(_text(value)) == "done",
                marks,
            )


def _item(entry: _Entry, number: int, name: str, text: str, marks: tuple[str, str], line: int) -> Item:
    record = entry.record
    if not (title := entry.title or entry.key or (_state_keys(record) and _sentence(record))):
        raise GoalwardError(f"The task at line {line + 1} of {name} has no `title`.")
    if any(
        isinstance(record[key], int | float) and not isinstance(record[key], bool)
        for key in _keys(record, ("status", "state"))
    ):
        raise GoalwardError(f"In the task at line {line + 1} of {name}, the status must be a word.")
    steps = [each for each in _subtasks(record) if not _is_dropped(each)]
    written = _id(_first(record, ("id",)) or entry.key)
    details = [each for each in _details(record) if each != title]
    details += [
        f"### {_first(step, _TITLES)}\n" + "\n".join(_details(step)) for step in steps if _details(step)
    ]
    criteria = [
        each
        for key in _keys(record, _CRITERIA)
        if not _members(record[key]) or not steps
        for each in _texts(record[key])
    ]
    dropped = one_line(_dropped(record), 40)
    task = Task(
        id=_tagged(entry, written or str(number)),
        title=" ".join(title.split()),
        details="\n\n".join(details),
        criteria=(*criteria, *(" ".join(_first(step, _TITLES).split()) for step in steps)),
        setting=cut("\n".join(_notes(entry, title)), _MAX_NOTES_CHARS),
        optional=bool(dropped or entry.tag) or any(map(_is_dropped, entry.groups)),
        priority=_priority(record.get("priority")),
        named=bool(written),
        dropped=dropped,
    )
    own = tuple(_boxes(record, text, marks))
    boxes = (*own, *(box for step in steps for box in _boxes(step, text, marks)))
    groups = tuple(box for group in entry.groups for box in _boxes(group, text, marks))
    ticked = own[0].ticked if own else bool(boxes) and all(box.ticked for box in boxes)
    return Item(task, line, ticked, boxes, groups, bool(own))


def _details(record: Record) -> list[str]:
    return [
        f"How to test it: {text}" if _bare(key) == "teststrategy" else text
        for key in _keys(record, _DETAILS)
        if (text := "\n".join(_texts(record[key])))
    ]


def _notes(entry: _Entry, title: str) -> Iterator[str]:
    """All else that the record says. Agents keep their notes here, so it is no part of what the task asks."""
    for group in entry.groups:
        yield f"Part of: {'. '.join(dict.fromkeys([_first(group, _TITLES) or group.key, *_details(group)]))}"
    used = _keys(entry.record, ("id", "priority", *_DETAILS, *_CRITERIA, *_STATES, *_NEEDS))
    used += _state_keys(entry.record)
    for key, value in entry.record.items():
        if key not in used and not _bare(key).startswith("sub") and value != title and _texts(value):
            yield f"{_text(key).capitalize()}: {'; '.join(_texts(value))}"


def _with_known_needs(items: list[Item], entries: list[_Entry], warnings: list[str]) -> Iterator[Item]:
    known: dict[str, list[str]] = {item.task.id: [item.task.id] for item in items}
    for item, entry in zip(items, entries, strict=True):
        for group in {_tagged(entry, _id(_first(group, ("id",)) or group.key)) for group in entry.groups} - {
            item.task.id
        }:
            if known.get(group) != [group]:
                known.setdefault(group, []).append(item.task.id)
    needs: dict[str, list[str]] = {item.task.id: [] for item in items}
    for item, entry in zip(items, entries, strict=True):
        for other, kind in (link for record in (*entry.groups, entry.record) for link in _links(record)):
            other = _tagged(entry, other)
            other = other if other in known else other.partition(".")[0]  # a subtask stands for its task
            if other not in known:
                warnings.append(unknown_dependency(item.task.id, other))
            elif kind == "parent-child" and other in needs:  # an epic is done after its parts
                needs[other].append(item.task.id)
            elif kind == "blocks":
                needs[item.task.id] += known[other]
    for item in items:
        others = tuple(each for each in dict.fromkeys(needs[item.task.id]) if each != item.task.id)
        yield replace(item, task=replace(item.task, needs=others))


def _links(record: Record) -> Iterator[tuple[str, str]]:
    """The ids that it names, each with the kind of link as beads has it."""
    for key in _keys(record, _NEEDS):
        for each in record[key] if isinstance(record[key], list) else [record[key]]:
            if isinstance(each, Record):
                yield _id(_first(each, ("dependsonid", "id"))), _first(each, ("type",)) or "blocks"
            elif _text(each):
                yield _id(_text(each)), "blocks"


def _left_out(record: Record, taken: set[int], starts: list[int], depth: int) -> Iterator[LeftOut]:
    read = _keys(record, (*_TITLES, *_NEEDS, "project", "overview")) if not depth else []
    for key, value in record.items():
        if id(value) in taken or (key in read and not _members(value)):
            continue
        members = [each for _, each in _members(value)]
        line = bisect_right(starts, record.spans[key][0]) - 1
        count = len(value) if members or isinstance(value, list) else 0
        if count := count - len(members) * any(id(each) in taken for each in members):
            yield LeftOut(line, _text(key), counted(count, "list item"))
        elif isinstance(value, Record) and not members and key != "metadata" and depth < _DEEPEST:
            yield from _left_out(value, taken, starts, depth + 1)
        elif len(_text(value).split()) > 2 or len(_text(value)) > _LONGEST_NAME:
            yield LeftOut(line, _text(key))


def _id(text: str) -> str:
    return "-".join(one_line(text).split())


def _tagged(entry: _Entry, name: str) -> str:
    return f"{_id(_text(entry.tag))}.{name}" if entry.tag else name


def _priority(value: object) -> float:
    """A task without one comes last."""
    words = {"critical": 0, "high": 1, "medium": 2, "low": 3}
    number = re.fullmatch(r"p?(-?[0-9]{1,9}(?:\.[0-9]+)?)", text := _text(value).lower())
    return float(number[1]) if number else words.get(text, math.inf)


def _text(value: object) -> str:
    """JSON can spell half of a surrogate pair, which no file or prompt can hold."""
    is_text = isinstance(value, str | int | float) and not isinstance(value, bool)
    return str(value).encode(errors="replace").decode().replace("\0", "").strip() if is_text else ""


def _texts(value: object) -> tuple[str, ...]:
    values = value if isinstance(value, list) else [value]
    described = (json.dumps(each, ensure_ascii=False) if isinstance(each, dict) else each for each in values)
    return tuple(filter(None, map(_text, described)))
