"""Finds the headings that are a series of steps, such as `Phase 1` and `Phase 2`, and takes them as tasks."""

import re
from collections import Counter

from goalward.plans.file.ids import Numbering, numbering
from goalward.plans.file.lists import (
    numbered_lists,
)
from goalward.plans.file.marks import status_of
from goalward.plans.file.outline import Node
from goalward.plans.file.repeats import sums_up
from goalward.plans.file.sections import Section, boxes_in, explains, names_work
from goalward.plans.file.words import (
    BACKGROUND,
    CHAPTER,
    CRITERIA,
    FOR_LATER,
    LATER,
    NO_WORK,
    ORDER,
    ORDERING_VERB,
    TAGGED_LATER,
    TASKS,
    WORK,
)

_CHANGED_FILE = re.compile(r"\W{0,8}\[(?:NEW|MODIFY|DELETE)\]\W* \S*\w[./]\w")


def find_steps(sections: list[Section], root: Node) -> list[Node]:
    """Headings that each say how they stand outweigh a series that has only a few of them."""
    steps, stated = _best_series(sections, root), _headings_with_statuses(sections)
    files = [each for each in sections if _CHANGED_FILE.match(each.node.title)]
    if len(files) > 1 and not steps:
        return _changes(files)
    inside = {node for step in steps for node in (step, *step.below())}
    return (
        stated
        if sum(node not in inside for node in stated) > max(len(steps), len(stated) / 2) or not steps
        else steps
    )


def _changes(files: list[Section]) -> list[Node]:
    """Antigravity gives each file a heading, and groups them by component. A component is a task."""
    parents = dict.fromkeys(each.above[-1] for each in files if len(each.above) > 1)
    loose = (each.node for each in files if len(each.above) < 2)
    return sorted((*parents, *loose), key=lambda node: node.line.number)


def _best_series(sections: list[Section], root: Node) -> list[Node]:
    """The outermost headings of the series that is most likely the work, such as `Phase 1` and `Phase 2`."""
    series: dict[tuple[str, object], list[tuple[Section, Numbering]]] = {}
    for section in sections:
        if found := numbering(section.node.title):
            # Headings with the same word belong together wherever they stand; bare numbers, only as siblings.
            kin = section.node.level if found.label else section.above[-1:]
            series.setdefault((found.label, kin), []).append((section, found))
    ranked: dict[tuple[int, object], list[Section]] = {}
    for name, numbered in series.items():
        label = name[0]
        if len({found.number for _, found in numbered}) > 1 and (rank := _rank(label, numbered)):
            ranked.setdefault((rank, name if label else None), []).extend(each for each, _ in numbered)
    if not ranked:
        return []
    sizes = {key: sum(each.node.size for each in members) for key, members in ranked.items()}
    best = max(ranked, key=lambda key: _weight(key[0], ranked[key]) * sizes[key])
    chosen = {each.node: each for each in ranked[best]}
    for key, members in ranked.items():  # such as `Fix 1` and `Fix 2` beside `Feature 1` and `Feature 2`
        is_beside = key[1] and key[0] == best[0] and _are_kin(members[0], ranked[best][0], key[0])
        if is_beside and not any(_is_introduction(each.node) for each in members):
            chosen |= {each.node: each for each in members}
    asked = (
        found for each in chosen if (found := numbering(each.title)) and ORDERING_VERB.match(found.title)
    )
    if (
        best[0] == 1
        and sizes[best] * 3 < root.size
        and not (best[1] and sum(1 for _ in asked) * 2 > len(chosen))
    ):
        return []
    if best[1]:
        chosen |= _added_later(list(chosen.values()), sections)
    else:
        chosen |= _counting_on(list(chosen.values()), sections)
    outermost = [
        node
        for node, each in chosen.items()
        if not any(above in chosen for above in each.above) and not node.aside
    ]
    steps = sorted(outermost, key=lambda node: node.line.number)
    return steps[:-1] if steps and sums_up(steps[-1], steps[:-1]) else steps


def _are_kin(one: Section, other: Section, rank: int) -> bool:
    """Phases must be siblings. Other series may each have a heading of their own under one parent."""
    are_cousins = rank == 2 and len(one.above) > 1 and one.above[:-1] == other.above[:-1]
    return one.above == other.above or are_cousins


def _added_later(chosen: list[Section], sections: list[Section]) -> dict[Node, Section]:
    """`Phase 6` belongs to the five phases before it, whatever its level and its place."""
    numbers = [found for each in chosen if (found := numbering(each.node.title))]
    labels, used = {found.label for found in numbers}, {found.number for found in numbers}
    nodes, later = {each.node for each in chosen}, {}
    for each in sections[sections.index(chosen[-1]) :]:
        found = numbering(each.node.title)
        if not (found and found.label in labels and found.number.isdecimal() and nodes.isdisjoint(each.path)):
            continue
        counts_on = found.number not in used and str(int(found.number) - 1) in used
        if counts_on and not any(node.aside for node in each.path):
            later[each.node] = each
            used.add(found.number)
    return later


def _counting_on(chosen: list[Section], sections: list[Section]) -> dict[Node, Section]:
    """Where the numbers run on from one heading's children to the next one's, they are one series."""
    numbered = [
        (each, int(found.number))
        for each in sections
        if each.node.level == chosen[0].node.level
        and (found := numbering(each.node.title))
        and not found.label
        and found.number.isdecimal()
    ]
    runs: list[dict[Node, Section]] = []
    for at, (each, number) in enumerate(numbered):
        if not at or number != numbered[at - 1][1] + 1:
            runs.append({})
        runs[-1][each.node] = each
    nodes = {each.node for each in chosen}
    return {node: each for run in runs if not nodes.isdisjoint(run) for node, each in run.items()}


def with_those_between(steps: list[Node], sections: list[Section]) -> list[Node]:
    """Work that was put in between two of many steps often gets no number."""
    chosen, between = set(steps), []
    for parent in {each.above[-1] for each in sections if each.node in chosen and each.above}:
        siblings = [child for child in parent.children if child.level]
        places = [at for at, child in enumerate(siblings) if child in chosen]
        # Before the first, only a heading that has parts, as the steps do, is one of them.
        first = [child for child in siblings[: places[0]] if names_work((parent,)) and _has_headings(child)]
        first = first if all(_has_headings(siblings[at]) for at in places) else []
        others = [*first, *(child for child in siblings[places[0] : places[-1]] if child not in chosen)]
        if len(others) * 4 <= len(places):
            between += [child for child in others if child.size > 1 and not explains((child,))]
    return sorted([*steps, *between], key=lambda node: node.line.number)


def _has_headings(node: Node) -> bool:
    return any(child.level for child in node.children)


def _headings_with_statuses(sections: list[Section]) -> list[Node]:
    """Headings need no numbers to be a series, if each says how it stands."""
    stated = [each for each in sections if status_of(each.node) and not explains(each.above)]
    groups = {node for each in stated for node in each.above}
    innermost = [each.node for each in stated if each.node not in groups]
    return innermost if len(innermost) > 2 else []


def _is_introduction(node: Node) -> bool:
    """Such as `Phase 3 overview`, in a file that is all about that phase."""
    return bool((found := numbering(node.title)) and NO_WORK.match(found.title))


def _weight(rank: int, members: list[Section]) -> float:
    """Size counts too, since a plan may sum itself up in a few lines of phases. Bare numbers need boxes."""
    return {3: 5, 2: 3}.get(rank) or (3 if any(boxes_in(each.node) for each in members) else 0.01)


def _rank(label: str, members: list[tuple[Section, Numbering]]) -> int:
    """0 if the series is no work."""
    above = members[0][0].above
    if ORDER.fullmatch(label):
        return 0 if any(node.aside for node in above) else 1 if explains(above) else 3
    if BACKGROUND.search(label) or CRITERIA.search(label) or explains(above):
        return 0
    # A document may number its chapters: "1. Overview", "2. Design", "3. Phases".
    holders = [each.node for each, _ in members if _holds_series(each.node)]
    is_one_of_many = sum(bool(WORK.search(node.title)) for node in holders) == 1 and len(holders) * 2 <= len(
        members
    )
    if holders and (not label or is_one_of_many):
        return 0
    if label:  # `Screen A` in the second chapter of a design is a thing, and no step
        is_in_chapter = any((found := numbering(node.title)) and not found.label for node in above)
        return 0 if is_in_chapter and not names_work(above) else 2
    if any(_is_schedule(each.node, len(members)) for each, _ in members):
        return 0
    if names_work(above) and sum(bool(BACKGROUND.search(found.title)) for _, found in members) < 5:
        return 2
    titles = [node.title for each, _ in members for node in (each.node, *numbered_parts(each.node))]
    explaining = sum(bool((found := numbering(title)) and BACKGROUND.search(found.title)) for title in titles)
    if (
        len(titles) > len(members)
        and explaining * 4 >= len(titles) > 12
        and not any(boxes_in(each.node) for each, _ in members)
    ):
        return 0
    short = [found.title for _, found in members if len(found.title.split()) <= 3]
    chapters = sum(bool(BACKGROUND.search(title) or TASKS.match(title)) for title in short)
    is_chapter = any((found := numbering(node.title)) and not found.label for node in above)
    is_chapter = is_chapter or (chapters > 0 and any(map(CHAPTER.fullmatch, short)))
    return 0 if is_chapter or chapters * 4 >= len(members) or chapters > 2 else 1


def _holds_series(chapter: Node) -> bool:
    inside = (numbering(child.title) for child in chapter.children if child.level)
    labels = Counter(found.label for found in inside if found and found.label)
    return any(count > (1 if label == "phase" else 2) for label, count in labels.items())


def _is_schedule(chapter: Node, chapters: int) -> bool:
    """It is the long document's list of steps, or is called the plan and has far more than its chapters."""
    steps = sum(len(run.items) for run in numbered_lists(chapter))
    if (
        chapters > 4
        and steps > 3
        and re.search(r"(?:\b(?:phases|steps|order|sequence)|顺序|步骤)\W*$|순서", chapter.title, re.I)
    ):
        return True
    return steps > chapters * 2 and bool(re.search(r"\b(?:plan|roadmap)\W*$", chapter.title, re.I))


def take_step(step: Node) -> None:
    """Numbered headings straight under it are its parts, as `1.1` and `1.2` under `Phase 1`."""
    step.aside = False
    for node in (step, *numbered_parts(step)):
        found = numbering(node.title)
        node.is_task = True
        node.optional |= bool(
            LATER.search(node.title)
            or TAGGED_LATER.search(node.title)
            or (found and FOR_LATER.fullmatch(found.title))
        )


def numbered_parts(step: Node) -> list[Node]:
    numbered = [
        (child, found) for child in step.children if child.level and (found := numbering(child.title))
    ]
    return [
        child
        for child, found in numbered
        if not (BACKGROUND.search(found.label) or CRITERIA.search(found.label) or NO_WORK.match(found.title))
    ]


def take_others_of_the_series(sections: list[Section]) -> None:
    """`## Phase 3` is work too, though only the phases before it are cut into tasks."""
    holding = {node for section in sections if section.node.is_task for node in section.above}
    labels = {found.label for node in holding if (found := numbering(node.title))}
    for section in sections:
        node, found = section.node, numbering(section.node.title)
        if not (found and found.label in labels and ORDER.fullmatch(found.label)) or node in holding:
            continue
        is_within_task = any(above.is_task for above in section.above)
        if node.size > 1 and not (boxes_in(node) or is_within_task or explains(section.above)):
            take_step(node)
