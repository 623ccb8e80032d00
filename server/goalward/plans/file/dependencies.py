"""Which tasks a plan says must come before which. Order alone is no dependency."""

import re
from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from msgspec import Struct

from goalward.goal.records import replace
from goalward.plans.file.model import Item, Task

_REFERENCE = (
    r"(?:tasks?\s+)?[#*`]{0,3}(?:[A-Z]{1,6}-?|[A-Z]\.)?"
    r"[0-9]{1,5}(?:\.[0-9]{1,4}){0,4}[a-z]?(?![^\W_])[*`]{0,2}"
)
_JOINT = r"\s{0,3}(?:,\s{0,3}and|,|and|&|\+|[-–]|through|to)\s{0,3}"
_REFERENCES = rf"{_REFERENCE}(?:{_JOINT}{_REFERENCE}){{0,100}}"
_NEEDS = r"depends?[ _](?:up)?on|(?:depends|deps)(?=[*_]{0,2}:)|dependenc(?:y|ies)|blocked by|prerequisites?"
_FOLLOWS = r"after|requires|needs"
_SAID = re.compile(
    rf"(?<![^\W_])(?:(?P<plainly>{_NEEDS})|{_FOLLOWS})[*_:\s]{{1,8}}"
    rf"(?P<ids>{_REFERENCES})(?P<more>[ \t]+\w)?",
    re.I,
)
_BY_LABEL = re.compile(rf"(?<![^\W_])(?:{_NEEDS})[*_:\s]{{1,8}}([^\W\d_]+ [0-9][^\n(;]{{0,200}})", re.I)
_BY_TITLE = re.compile(rf"\b(?:{_NEEDS})[*_:\s]{{1,8}}[\"“`']?([^\n\"”`)]{{1,300}})", re.I)
_PREVIOUS = re.compile(r"(?:the )?(?:previous|preceding|(?:task |one )?above)\b")
_ONE = re.compile(r"(?P<range>[-–]|through|to)?\s{0,3}(?P<id>" + _REFERENCE + ")", re.I)
_RELATION = re.compile(rf"\b(?P<forward>blocks?|before)\b|(?P<arrow>→|->)|\b(?:{_NEEDS}|{_FOLLOWS})\b", re.I)
_PHASE = re.compile(r"\W{0,8}(?:final phase|phase\s+(?P<number>\w{1,3}))\W{0,5}(?P<name>[^(\-–—&]*)", re.I)
_LONGEST_LINE = 1000


class Placed(Struct, frozen=True):
    item: Item
    headings: tuple[str, ...]
    group_ids: tuple[str, ...]  # of the tasks that it is part of
    labels: tuple[str, ...] = ()  # such as "phase 2": its own, and those of the headings above it


class _Ids:
    """Finds tasks, by their place in the file."""

    def __init__(self, tasks: Sequence[Placed]) -> None:
        self.places: dict[str, list[int]] = {}
        for at, placed in enumerate(tasks):
            self.places.setdefault(placed.item.task.id.casefold(), [at])
            for name in placed.group_ids:
                self.places.setdefault(name.casefold(), []).append(at)
        self.unknown: list[str] = []

    def named_in(self, text: str, *, bare: bool) -> list[int]:
        """Without `bare`, a number alone names no task."""
        found: list[int] = []
        for one in _ONE.finditer(text):
            name = re.sub(r"^tasks?\s+|[#*`]", "", one["id"], flags=re.I)
            if name == one["id"].strip("*`") and name[0].isdigit() and not (bare or found):
                continue
            places = self.places.get(name.casefold(), [])
            self.unknown += [] if places else [name]
            found += [*(range(found[-1], places[0]) if one["range"] and found and places else ()), *places]
        return found


def with_dependencies(tasks: Sequence[Placed], context: str, warnings: list[str]) -> tuple[Item, ...]:
    ids, needs = _Ids(tasks), [set[int]() for _ in tasks]
    titles = {_bare(placed.item.task.title): at for at, placed in enumerate(tasks)}
    labelled: dict[str, list[int]] = {}  # the tasks so far
    for at, placed in enumerate(tasks):
        text = f"{placed.item.task.title}\n{placed.item.task.details}"
        for named in _BY_LABEL.findall(text):
            word = named.split()[0].casefold().removesuffix("s")
            for label in {f"{word} {number}" for number in re.findall(r"[0-9]+(?:\.[0-9]+)*", named)}:
                needs[at].update(() if label in placed.labels else labelled.get(label, ()))
        for label in placed.labels:
            labelled.setdefault(label, []).append(at)
        for said in _SAID.finditer(text):
            ids.unknown.clear()
            needs[at].update(ids.named_in(said["ids"], bare=bool(said["plainly"] and not said["more"])))
            if said["plainly"] and ids.unknown and not said["more"]:
                warnings.append(unknown_dependency(placed.item.task.id, ids.unknown[0]))
        for named in map(_bare, _BY_TITLE.findall(text)):
            needs[at].update(
                [titles[named]] if named in titles else [at - 1] * bool(at and _PREVIOUS.match(named))
            )
    phases = _phases(tasks)
    for line in _dependency_lines(context):
        for later, earlier in _stated(line, ids, phases):
            for at in later:
                needs[at].update(earlier)
    return tuple(
        replace(item, task=replace(item.task, needs=tuple(tasks[each].item.task.id for each in others)))
        if (others := sorted(needs[at] - {at}))
        else item
        for at, item in enumerate(placed.item for placed in tasks)
    )


def unknown_dependency(task_id: str, name: str) -> str:
    return f"Task {task_id} depends on {name}, which is not in the plan, so that is ignored."


def circle_among(tasks: Sequence[Task]) -> list[str]:
    """The ids of tasks that wait for each other, if there are any."""
    try:
        TopologicalSorter({task.id: task.needs for task in tasks}).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def _bare(title: str) -> str:
    return title.partition(" (")[0].strip(" .").casefold()


def _dependency_lines(context: str) -> Iterator[str]:
    level = 0  # of the heading that opened the section
    for line in context.splitlines():
        if depth := len(line) - len(line.lstrip("#")):
            level = level if 0 < level < depth else depth * ("dependenc" in line.lower())
        elif level and len(line) <= _LONGEST_LINE:
            yield line


def _stated(line: str, ids: _Ids, phases: Mapping[str, list[int]]) -> Iterator[tuple[list[int], list[int]]]:
    """Pairs of later and earlier tasks: "T3 blocks T5", "T1 → T2 → T4", "Phase 2: depends on Setup"."""
    relations = list(_RELATION.finditer(line))
    bounds = [0, *(edge for relation in relations for edge in relation.span()), len(line)]
    sides = [line[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True)]
    for relation, left, right in zip(relations, sides, sides[1:], strict=False):
        if re.search(r"\b(?:no|not|without)\s+$", left, re.I):
            continue
        clauses = re.split(r" - |[.;] ", left)[-1], re.split(r" - |[.;] ", right)[0]
        first, second = (ids.named_in(clause, bare=False) for clause in clauses)
        forward = bool(relation["forward"] or relation["arrow"])
        if first and second:
            yield (second, first) if forward else (first, second)
            continue
        subject = clauses[0] if relation["arrow"] else sides[0]
        pair = _phases_in(subject, phases), _phases_in(clauses[1], phases)
        later, earlier = pair[::-1] if forward else pair
        for places in later:  # a phase never waits for one further down
            yield places, [at for others in earlier if others[0] < places[0] for at in others]


def _phases(tasks: Sequence[Placed]) -> dict[str, list[int]]:
    """Each phase's tasks, by its heading."""
    phases: dict[str, list[int]] = {}
    for at, placed in enumerate(tasks):
        if heading := next(filter(_PHASE.match, placed.headings), None):
            phases.setdefault(heading, []).append(at)
    return phases


def _phases_in(text: str, phases: Mapping[str, list[int]]) -> list[list[int]]:
    text = text.casefold()
    numbers = re.findall(r"phase\s+(\w+)", text)
    found = []
    for heading, places in phases.items():
        parts = _PHASE.match(heading)
        assert parts, "only such headings are phases"
        name = parts["name"].strip().casefold()
        by_name = name and re.search(rf"\b{re.escape(name)}\b", text)
        if (
            by_name
            or parts["number"] in numbers
            or ("user stories" in text and name.startswith("user story"))
        ):
            found.append(places)
    return found
