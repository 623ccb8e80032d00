"""A plan in JSON, as `prd.json` has it: `userStories`, each with its `passes`."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from goalward.goal.errors import GoalwardError
from goalward.goal.text import one_line
from goalward.plans.file.dependencies import unknown_dependency
from goalward.plans.file.model import Box, Item, Plan, Task

_LISTS = ("userStories", "stories", "tasks")
_NEEDS = ("dependsOn", "depends_on", "dependencies", "blockedBy")
_GAP = re.compile(r"[\s\ufeff,:]*")
_DECODER = json.JSONDecoder()


def read_stories(text: str, name: str) -> Plan:
    try:
        whole = json.loads(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise GoalwardError(f"{name} is not valid JSON, at line {error.lineno}: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise GoalwardError(f"{name} is not JSON that can be read as a plan.") from None
    top = whole if isinstance(whole, dict) else {}
    start = _past_gap(text, 0)
    if key := next((key for key in _LISTS if isinstance(top.get(key), list)), None):
        start = _members(text, start)[key][0]
    stories = top[key] if key else whole if isinstance(whole, list) else []
    items, line, counted_to = [], 0, 0
    for number, (story, (at, _)) in enumerate(zip(stories, _values(text, start), strict=False), 1):
        line, counted_to = line + text.count("\n", counted_to, at), at
        task = _task(story, number, name)
        boxes = (Box(*_members(text, at)["passes"], story["passes"]),) if "passes" in story else ()
        items.append(Item(task, line, story.get("passes", False), boxes))
    known, warnings = {item.task.id for item in items}, []
    for at, item in enumerate(items):
        warnings += [unknown_dependency(item.task.id, each) for each in item.task.needs if each not in known]
        needs = tuple(each for each in item.task.needs if each in known and each != item.task.id)
        items[at] = replace(item, task=replace(item.task, needs=needs))
    title = one_line(_text(top.get("project") or top.get("name") or top.get("title")))
    context = _text(top.get("description"))
    return Plan(text, title, tuple(items), context, marks=("false", "true"), warnings=tuple(warnings))


def _task(story: Any, number: int, name: str) -> Task:
    if not isinstance(story, dict) or not (_text(story.get("title")) or _text(story.get("description"))):
        raise GoalwardError(f"Story {number} of {name} has no `title`.")
    if not isinstance(story.get("passes", False), bool):
        raise GoalwardError(f"In story {number} of {name}, `passes` must be true or false.")
    title, description, notes = (_text(story.get(key)) for key in ("title", "description", "notes"))
    written = "-".join(one_line(_text(story.get("id"))).split())
    return Task(
        id=written or str(number),
        title=" ".join((title or description).split()),
        details=description if title else "",
        criteria=_texts(story.get("acceptanceCriteria")),
        setting=f"Notes: {notes}" if notes else "",
        needs=tuple(each for key in _NEEDS for each in _texts(story.get(key))),
        priority=_priority(story.get("priority")),
        named=bool(written),
    )


def _priority(value: object) -> float:
    """A story without one comes last."""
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


def _values(text: str, start: int) -> Iterator[tuple[int, int]]:
    """Where the values are in the valid array or object that opens at `start`. Keys count as values."""
    at = _past_gap(text, start + 1)
    while text[at] not in "]}":
        end = _DECODER.raw_decode(text, at)[1]
        yield at, end
        at = _past_gap(text, end)


def _members(text: str, start: int) -> dict[str, tuple[int, int]]:
    spans = list(_values(text, start))
    return {json.loads(text[slice(*key)]): value for key, value in zip(spans[::2], spans[1::2], strict=True)}


def _past_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at
