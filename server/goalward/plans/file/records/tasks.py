"""Makes a plan of the records that are tasks, and says what else the file holds."""

import json
import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.text import counted, cut, listed, one_line
from goalward.plans.file.dependencies import unknown_dependency
from goalward.plans.file.model import Box, Item, LeftOut, Plan, Task
from goalward.plans.file.outline import line_starts
from goalward.plans.file.records.finding import DEEPEST, Entry, find_entries, records_in
from goalward.plans.file.records.keyed import as_lists
from goalward.plans.file.records.keys import (
    CRITERIA,
    DETAILS,
    NEEDS,
    STATES,
    TITLES,
    as_id,
    as_text,
    as_texts,
    bare,
    first_text,
    is_event,
    keys_in,
    links,
    sentence_in,
    state_at,
    state_in,
    state_keys,
)
from goalward.plans.file.records.located import Record
from goalward.plans.file.words import spellings, state_of

_MOST_NAMED = 12
_LONGEST_NAME = 60  # of a branch or a date, which ask for nothing
_MAX_NOTES_CHARS = 6000


def read_records(text: str, whole: Any, name: str, most: int, done: str = "done") -> Plan:
    """`done` is the status to write if the file does not show its own. Past `most` tasks, it stops."""
    whole = as_lists(whole)
    top = whole if isinstance(whole, Record) else Record(0)
    entries, others = _without_others(find_entries(whole))
    entries, starts = entries[: most + 1], line_starts(text)
    records = [each for entry in entries for each in (*entry.groups, entry.record, *_subtasks(entry.record))]
    statuses = list(dict.fromkeys(state for record in records if isinstance(state := state_in(record), str)))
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
        LeftOut(
            bisect_right(starts, each.record.start) - 1,
            first_text(each.record, TITLES) or "a record with no title",
        )
        for each in others
    }
    warnings: list[str] = []
    if unknown := [one_line(status, 40) for status in statuses if state_of(status) is None]:
        warnings.append(f"A task whose status is {listed(unknown)} is read as open.")
    if tags := list(dict.fromkeys(one_line(entry.tag, 40) for entry in entries if entry.tag)):
        warnings.append(f"The tasks tagged {listed(tags)} run only if picked, as with --task {tags[0]}.")
    return Plan(
        text,
        one_line(first_text(top, ("project", "name", "title"))),
        tuple(_with_known_needs(items, entries, warnings)),
        first_text(top, ("description", "overview")),
        warnings=tuple(warnings),
        left_out=tuple(sorted(rest, key=lambda part: (part.line, part.title))),
        choices=tuple(_choices(items, entries)),
    )


def _without_others(entries: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Beads keeps events and other records among its issues."""
    nameless = [each for each in entries if not (each.key or keys_in(each.record, ("id", *TITLES, *STATES)))]
    others = [each for each in entries if is_event(each.record)]
    others += nameless if len(nameless) * 2 < len(entries) else []
    left = {id(each) for each in others}
    return [each for each in entries if id(each) not in left], others


def _choices(items: list[Item], entries: list[Entry]) -> Iterator[str]:
    pairs = list(zip(items, entries, strict=True))
    at_work = {id(group) for item, entry in pairs if not item.ticked for group in entry.groups}
    doubts = {
        "Read as done, though another status or a subtask of theirs is open": [
            item.task.id for item in items if item.ticked and not all(box.ticked for box in item.boxes)
        ],
        "Read as open, though they are in review": [
            item.task.id
            for item, entry in pairs
            if "review" in str(state_in(entry.record)).lower() and not item.ticked
        ],
        "Read as work for later, which runs only with --task": [
            item.task.id for item, entry in pairs if entry.listed_as == "dropped"
        ],
        "Open, but not run, since all their parts are done": [
            one_line(first_text(group, ("id", *TITLES)) or group.key, 40)
            for group in {id(group): group for entry in entries for group in entry.groups}.values()
            if id(group) not in at_work and state_of(as_text(state_in(group))) == "open"
        ],
    }
    yield from (f"{words}: {listed(found, _MOST_NAMED)}." for words, found in doubts.items() if found)


def _with_titles(entries: list[Entry]) -> list[Entry]:
    """A `feature` or a `name` that several tasks share is their category, if they say more."""
    texts = [
        [text for key in keys_in(each.record, TITLES) if (text := as_text(each.record[key]))]
        for each in entries
    ]
    uses = Counter(text for each in texts for text in set(each))
    return [
        replace(
            entry,
            title=first_text(entry.record, ("title",))
            or min(own, key=lambda text: uses[text] > 1, default=""),
        )
        for entry, own in zip(entries, texts, strict=True)
    ]


def _subtasks(record: Record) -> list[Record]:
    keys = [key for key in record if bare(key).startswith("sub") or bare(key) in CRITERIA]
    return [each for key in keys for _, each in records_in(record[key]) if first_text(each, TITLES)]


def _is_dropped(record: Record) -> bool:
    return bool(_dropped(record))


def _dropped(record: Record) -> str:
    words = (as_text(record[key]) for key in state_keys(record))
    return next((word for word in words if state_of(word) == "dropped"), "")


def _boxes(record: Record, text: str, marks: tuple[str, str]) -> Iterator[Box]:
    for key in state_keys(record):
        (start, end), value = record.spans[key], state_at(record, key)
        if isinstance(value, bool):
            yield Box(start, end, value, ("false", "true"))
        elif bare(key) == "passes":
            yield Box(start, end, state_of(value) == "done", ("false", "true"))
        elif text[start] == '"' or not all(re.fullmatch(r"[\w -]+", mark) for mark in marks):
            opened, done = (json.dumps(mark, ensure_ascii=False) for mark in marks)
            yield Box(start, end, state_of(as_text(value)) == "done", (opened, done))
        else:
            quoted = text[start] == "'"
            yield Box(
                start + quoted,
                start + len(text[start:end].rstrip()) - quoted,
                state_of(as_text(value)) == "done",
                marks,
            )


def _item(entry: Entry, number: int, name: str, text: str, marks: tuple[str, str], line: int) -> Item:
    record = entry.record
    if not (title := entry.title or entry.key or (state_keys(record) and sentence_in(record))):
        raise GoalwardError(f"The task at line {line + 1} of {name} has no `title`.")
    if any(
        isinstance(record[key], int | float) and not isinstance(record[key], bool)
        for key in keys_in(record, ("status", "state"))
    ):
        raise GoalwardError(f"In the task at line {line + 1} of {name}, the status must be a word.")
    steps = [each for each in _subtasks(record) if not _is_dropped(each)]
    written = as_id(first_text(record, ("id",)) or entry.key)
    details = [each for each in _details(record) if each != title]
    details += [
        f"### {first_text(step, TITLES)}\n" + "\n".join(_details(step)) for step in steps if _details(step)
    ]
    criteria = [
        each
        for key in keys_in(record, CRITERIA)
        if not records_in(record[key]) or not steps
        for each in as_texts(record[key])
    ]
    dropped = one_line(_dropped(record), 40)
    task = Task(
        id=_tagged(entry, written or str(number)),
        title=" ".join(title.split()),
        details="\n\n".join(details),
        criteria=(*criteria, *(" ".join(first_text(step, TITLES).split()) for step in steps)),
        setting=cut("\n".join(_notes(entry, title)), _MAX_NOTES_CHARS),
        optional=bool(dropped or entry.tag or entry.listed_as == "dropped")
        or any(map(_is_dropped, entry.groups)),
        priority=_priority(record.get("priority")),
        named=bool(written),
        dropped=dropped,
    )
    own = tuple(_boxes(record, text, marks))
    boxes = (*own, *(box for step in steps for box in _boxes(step, text, marks)))
    groups = tuple(box for group in entry.groups for box in _boxes(group, text, marks))
    ticked = (
        own[0].ticked if own else all(box.ticked for box in boxes) if boxes else entry.listed_as == "done"
    )
    return Item(task, line, ticked, boxes, groups, bool(own))


def _details(record: Record) -> list[str]:
    return [
        f"How to test it: {text}" if bare(key) == "teststrategy" else text
        for key in keys_in(record, DETAILS)
        if (text := "\n".join(as_texts(record[key])))
    ]


def _notes(entry: Entry, title: str) -> Iterator[str]:
    """All else that the record says. Agents keep their notes here, so it is no part of what the task asks."""
    for group in entry.groups:
        said = dict.fromkeys([first_text(group, TITLES) or group.key, *_details(group)])
        yield f"Part of: {'. '.join(said)}"
    used = keys_in(entry.record, ("id", "priority", *DETAILS, *CRITERIA, *STATES, *NEEDS))
    used += state_keys(entry.record)
    for key, value in entry.record.items():
        if key not in used and not bare(key).startswith("sub") and value != title and as_texts(value):
            yield f"{as_text(key).capitalize()}: {'; '.join(as_texts(value))}"


def _with_known_needs(items: list[Item], entries: list[Entry], warnings: list[str]) -> Iterator[Item]:
    known: dict[str, list[str]] = {item.task.id: [item.task.id] for item in items}
    for item, entry in zip(items, entries, strict=True):
        for group in {
            _tagged(entry, as_id(first_text(group, ("id",)) or group.key)) for group in entry.groups
        } - {item.task.id}:
            if known.get(group) != [group]:
                known.setdefault(group, []).append(item.task.id)
    needs: dict[str, list[str]] = {item.task.id: [] for item in items}
    shared: dict[int, list[tuple[str, str]]] = {}
    for item, entry in zip(items, entries, strict=True):
        for record in (each for each in entry.groups if id(each) not in shared):
            # An epic may wait for its own parts, which need not wait for one another.
            parts = set(known.get(_tagged(entry, as_id(first_text(record, ("id",)) or record.key)), ()))
            shared[id(record)] = [link for link in links(record) if _tagged(entry, link[0]) not in parts]
        for other, kind in chain(*(shared[id(record)] for record in entry.groups), links(entry.record)):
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


def _left_out(record: Record, taken: set[int], starts: list[int], depth: int) -> Iterator[LeftOut]:
    read = keys_in(record, (*TITLES, *NEEDS, "project", "overview")) if not depth else []
    for key, value in record.items():
        if id(value) in taken or (key in read and (bare(key) in NEEDS or not records_in(value))):
            continue
        members = [each for _, each in records_in(value)]
        line = bisect_right(starts, record.spans[key][0]) - 1
        count = len(value) if members or isinstance(value, list) else 0
        if count := count - len(members) * any(id(each) in taken for each in members):
            yield LeftOut(line, as_text(key), counted(count, "list item"))
        elif isinstance(value, Record) and not members and key != "metadata" and depth < DEEPEST:
            yield from _left_out(value, taken, starts, depth + 1)
        elif len(as_text(value).split()) > 2 or len(as_text(value)) > _LONGEST_NAME:
            yield LeftOut(line, as_text(key))


def _tagged(entry: Entry, name: str) -> str:
    return f"{as_id(as_text(entry.tag))}.{name}" if entry.tag else name


def _priority(value: object) -> float:
    """A task without one comes last."""
    words = {"critical": 0, "high": 1, "medium": 2, "low": 3}
    number = re.fullmatch(r"p?(-?[0-9]{1,9}(?:\.[0-9]+)?)", text := as_text(value).lower())
    return float(number[1]) if number else words.get(text, math.inf)
