"""Decides which of a Markdown plan's headings, boxes, lists or tables are its tasks.

A file often has several things that could be: numbered headings, a checklist at the end, a list of steps.
They are told apart by how they nest, where they stand and how much of the file they cover. Words only break
ties. The result is written on the outline's nodes, as `is_task` and `aside`. No tick may change it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from goalward.goal.syntax.markdown import Line
from goalward.plans.file.ids import Numbering, numbering, own_id, task_heading
from goalward.plans.file.lists import (
    Run,
    bare_lines,
    bullet_lists,
    numbered_lists,
    status_tables,
    take,
    task_tables,
)
from goalward.plans.file.marks import status_of
from goalward.plans.file.outline import Node
from goalward.plans.file.repeats import sums_up, tracked_elsewhere
from goalward.plans.file.words import (
    BACKGROUND,
    BLANK,
    CHAPTER,
    CRITERIA,
    FINISHED,
    FOR_LATER,
    FUTURE,
    LATER,
    NEXT,
    NO_WORK,
    ORDER,
    PLACEHOLDER,
    PRIORITY,
    TASKS,
    WORK,
)

_LEAD_IN = re.compile(r"\s*(?:[-*] )?(\*\*[^*]{1,60}\*\*:?|[^:]{1,60}:)\s*")


@dataclass(frozen=True)
class _Section:
    node: Node
    above: tuple[Node, ...]  # the headings that it stands under, without the file's title

    @property
    def path(self) -> tuple[Node, ...]:
        return (*self.above, self.node)


def choose_tasks(root: Node, title: Node | None, starts: list[int]) -> None:
    sections = list(_sections(root, (), title))
    tops = [root, *filter(None, [title])]
    for node in root.below():
        node.aside = node is not title and bool(
            (NO_WORK.match if node.level else PLACEHOLDER.fullmatch)(node.title)
        )
        node.is_task = node is not title and node.level > 0 and bool(node.box or task_heading(node.title))
    _mark_the_future(sections)
    _set_aside_templates(sections)
    if any(section.node.is_task and task_heading(section.node.title) for section in sections):
        _take_others_of_the_series(sections)
        _set_aside_boxes_before_the_tasks(sections)
        return
    for node in (*tops, *(section.node for section in sections if not numbering(section.node.title))):
        take([run for run in numbered_lists(node) if _is_partly_boxed(run)])
    steps = _best_series(sections, root) or _headings_with_statuses(sections)
    if _took_list_from_last(steps, root):
        sections = list(_sections(root, (), title))
    if any(_boxes(step) for step in steps):
        _take_steps_with_boxes(steps, sections, root)
        return
    boxed = [each for each in (*(_Section(top, ()) for top in tops), *sections) if _own_boxes(each)]
    steps, runs = _work_within(steps, starts) if steps else ([], _best_lists(sections, tops, starts))
    ranks = [each.node for each in sections if PRIORITY.match(each.node.title) and not _explains(each.path)]
    if len(ranks) > 1 and not (steps or any(map(_boxes, ranks)) or any(run.items[0].box for run in runs)):
        steps, runs = _work_within(ranks, starts)
    if not boxed:
        steps = _with_those_between(steps, sections)
    if not (steps or runs or boxed):
        steps = _headings_under_tasks(sections)
    rivals = [*steps, *(item for run in runs for item in run.items)]
    if rivals and _outweigh(rivals, boxed, tops):
        take(runs)
        for step in steps:
            _take_step(step)
        _set_aside_all_but(rivals, root, title)
    elif boxed and all(_is_criteria(each, tops) for each in boxed) and not _are_most_of(boxed, root):
        _set_aside_all_but([], root, title)
    elif boxed:
        _set_aside_boxes_before_the_tasks(sections)
        _set_aside_checklists_after(
            {each.node for each in boxed if any(own_id(box.title) for box in _own_boxes(each))}, sections
        )
    elif _are_most_of(only := [each for each in sections if each.node.children], root):
        for section in only:  # a file of nothing but acceptance criteria
            section.node.aside = False


def _sections(heading: Node, above: tuple[Node, ...], title: Node | None) -> Iterator[_Section]:
    for child in heading.children:
        if child.level and child is not title:
            yield _Section(child, above)
        if child.level:
            yield from _sections(child, above if child is title else (*above, child), title)


def _mark_the_future(sections: list[_Section]) -> None:
    """What is listed under "Future work" is optional, unless that is all there is."""
    future = [each for each in sections if any(FUTURE.match(node.title) for node in each.path)]
    if len(future) < len(sections) and future[:1] != sections[:1]:
        for section in future:
            for child in section.node.children:
                child.optional = True


def _set_aside_templates(sections: list[_Section]) -> None:
    """Boxes to copy for each new piece of work have blanks, and so has their heading, or it says so."""
    for section in sections:
        title, boxes = section.node.title, _own_boxes(section)
        blanks = sum(bool(BLANK.search(box.title)) for box in boxes)
        is_template = re.search(r"\btemplate\W*$", title, re.I) and blanks * 2 >= len(boxes)
        if blanks and (is_template or BLANK.search(title)) and not numbering(title):
            for box in boxes:
                box.aside = True


def _boxes(node: Node) -> list[Node]:
    return [each for each in node.below() if each.box and not each.level and not each.aside]


def _own_boxes(section: _Section) -> list[Node]:
    if any(node.aside for node in section.path):
        return []
    return [each for each in section.node.children if each.box and not each.level and not each.aside]


def _is_partly_boxed(run: Run) -> bool:
    """Someone has ticked an item of a plain list by giving it a box."""
    return 0 < sum(item.box is not None for item in run.items) < len(run.items)


def _is_criteria(section: _Section, tops: list[Node]) -> bool:
    """Whether its boxes say how to check work that the rest of the file describes."""
    if section.node in tops:
        return _follow_criteria_line(section.node)
    return any(CRITERIA.search(node.title) and not TASKS.match(node.title) for node in section.path)


def _follow_criteria_line(node: Node) -> bool:
    """Whether all its own boxes stand under a line such as `**Acceptance criteria:**`."""
    lead = ""
    for part in node.content:
        if isinstance(part, Line) and _LEAD_IN.fullmatch(part.text):
            lead = part.text
        elif isinstance(part, Node) and part.box and not part.level and not CRITERIA.search(lead):
            return False
    return True


def _are_most_of(sections: list[_Section], root: Node) -> bool:
    boxes = sum(each.size for section in sections for each in section.node.children if not each.level)
    headings = sum(node.level > 0 for node in root.below())
    return boxes * 2 >= root.size - 1 - headings


def _explains(path: tuple[Node, ...]) -> bool:
    """By the nearest heading that says anything on it."""
    for node in reversed(path):
        if TASKS.match(node.title) and not CRITERIA.search(node.title):
            return False
        if node.aside or BACKGROUND.search(node.title) or CRITERIA.search(node.title):
            return not re.search("implementation", node.title, re.I) or bool(
                re.search("notes|current", node.title, re.I)
            )
        if WORK.search(node.title):
            return False
    return False


def _names_work(path: tuple[Node, ...]) -> bool:
    return any(WORK.search(node.title) for node in path) and not _explains(path)


def _best_series(sections: list[_Section], root: Node) -> list[Node]:
    """The outermost headings of the series that is most likely the work, such as `Phase 1` and `Phase 2`."""
    series: dict[tuple[str, object], list[tuple[_Section, Numbering]]] = {}
    for section in sections:
        if found := numbering(section.node.title):
            # Headings with the same word belong together wherever they stand; bare numbers, only as siblings.
            kin = section.node.level if found.label else section.above[-1:]
            series.setdefault((found.label, kin), []).append((section, found))
    ranked: dict[tuple[int, object], list[_Section]] = {}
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
        is_beside = key[1] and key[0] == best[0] and members[0].above == ranked[best][0].above
        if is_beside and not any(_is_introduction(each.node) for each in members):
            chosen |= {each.node: each for each in members}
    if best[0] == 1 and sizes[best] * 3 < root.size:
        return []
    if best[1]:
        chosen |= _added_later(list(chosen.values()), sections)
    else:
        chosen |= _counting_on(list(chosen.values()), sections)
    outermost = [
        node
        for node, each in chosen.items()
        if not any(above in chosen for above in each.above) and not (node.aside and not best[1])
    ]
    steps = sorted(outermost, key=lambda node: node.line.number)
    return steps[:-1] if steps and sums_up(steps[-1], steps[:-1]) else steps


def _added_later(chosen: list[_Section], sections: list[_Section]) -> dict[Node, _Section]:
    """A lone `Phase 6` with boxes belongs to the phases before it, though its level is another."""
    labels = {found.label for each in chosen if (found := numbering(each.node.title))}
    nodes = {each.node for each in chosen}
    later = [
        each
        for each in sections[sections.index(chosen[-1]) :]
        if (found := numbering(each.node.title)) and found.label in labels and nodes.isdisjoint(each.path)
    ]
    return {
        each.node: each for each in later if len(later) == 1 and _own_boxes(each) and not _explains(each.path)
    }


def _counting_on(chosen: list[_Section], sections: list[_Section]) -> dict[Node, _Section]:
    """Where the numbers run on from one heading's children to the next one's, they are one series."""
    numbered = [
        (each, int(found.number))
        for each in sections
        if each.node.level == chosen[0].node.level
        and (found := numbering(each.node.title))
        and not found.label
        and found.number.isdecimal()
    ]
    runs: list[dict[Node, _Section]] = []
    for at, (each, number) in enumerate(numbered):
        if not at or number != numbered[at - 1][1] + 1:
            runs.append({})
        runs[-1][each.node] = each
    nodes = {each.node for each in chosen}
    return {node: each for run in runs if not nodes.isdisjoint(run) for node, each in run.items()}


def _with_those_between(steps: list[Node], sections: list[_Section]) -> list[Node]:
    """Work that was put in between two of many steps often gets no number."""
    chosen, between = set(steps), []
    for parent in {each.above[-1] for each in sections if each.node in chosen and each.above}:
        siblings = [child for child in parent.children if child.level]
        places = [at for at, child in enumerate(siblings) if child in chosen]
        others = [child for child in siblings[places[0] : places[-1]] if child not in chosen]
        if len(others) * 4 <= len(places):
            between += [child for child in others if child.size > 1 and not _explains((child,))]
    return sorted([*steps, *between], key=lambda node: node.line.number)


def _headings_with_statuses(sections: list[_Section]) -> list[Node]:
    """Headings need no numbers to be a series, if each says how it stands."""
    stated = [each.node for each in sections if status_of(each.node) and not _explains(each.above)]
    level = max((node.level for node in stated), default=0)
    deepest = [node for node in stated if node.level == level]
    return deepest if len(deepest) > 2 else []


def _work_within(steps: list[Node], starts: list[int]) -> tuple[list[Node], list[Run]]:
    """A heading is no task if it only ranks what is under it, or if a table there tracks its work."""
    tables = {
        step: [run for node in (step, *step.below()) if node.level for run in status_tables(node, starts)]
        for step in steps
    }
    are_tracked = sum(map(bool, tables.values())) * 2 >= len(steps)
    # Subheadings that come again in each step, such as "Goal", describe it.
    uses = Counter(child.title for step in steps for child in step.children if child.level)
    # Tasks that are only tagged with a priority share it.
    ranks = Counter(found[0].strip(" :") for step in steps if (found := PRIORITY.match(step.title)))
    are_ranks = set(ranks.values()) == {1} and set(uses.values()) <= {1}
    headings: list[Node] = []
    runs: list[Run] = []
    for step in steps:
        parts = [child for child in step.children if child.level and not child.aside]
        if are_tracked and tables[step]:
            runs += tables[step]
        elif not (are_ranks and PRIORITY.match(step.title)) or status_of(step):
            headings.append(step)
        elif parts:
            headings += parts
        elif (lists := _both_lists(step)) and sum(run.size for run in lists) * 2 >= step.size - 1:
            runs += lists
        elif not (any(uses) or any(map(_both_lists, steps))) or _lines_of_words(step) > 1:
            headings.append(step)
    return headings, runs


def _lines_of_words(heading: Node) -> int:
    return sum(any(map(str.isalpha, line)) for line in heading.text_below())


def _is_introduction(node: Node) -> bool:
    """Such as `Phase 3 overview`, in a file that is all about that phase."""
    return bool((found := numbering(node.title)) and NO_WORK.match(found.title))


def _weight(rank: int, members: list[_Section]) -> float:
    """Size counts too, since a plan may sum itself up in a few lines of phases. Bare numbers need boxes."""
    return {3: 5, 2: 3}.get(rank) or (3 if any(_boxes(each.node) for each in members) else 0.01)


def _rank(label: str, members: list[tuple[_Section, Numbering]]) -> int:
    """0 if the series is no work."""
    above = members[0][0].above
    if ORDER.fullmatch(label):
        return 0 if any(node.aside for node in above) else 1 if _explains(above) else 3
    if BACKGROUND.search(label) or CRITERIA.search(label) or _explains(above):
        return 0
    if label:
        return 2
    # A document may number its chapters: "1. Overview", "2. Design", "3. Phases".
    inside = (numbering(child.title) for each, _ in members for child in each.node.children if child.level)
    if sum(bool(found and found.label == "phase") for found in inside) > 1:
        return 0
    if any(_is_schedule(each.node, len(members)) for each, _ in members):
        return 0
    if _names_work(above) and sum(bool(BACKGROUND.search(found.title)) for _, found in members) < 5:
        return 2
    short = [found.title for _, found in members if len(found.title.split()) <= 3]
    chapters = sum(bool(BACKGROUND.search(title) or TASKS.match(title)) for title in short)
    is_chapter = any(numbering(node.title) for node in above)
    is_chapter = is_chapter or (chapters > 0 and any(map(CHAPTER.fullmatch, short)))
    return 0 if is_chapter or chapters * 4 >= len(members) or chapters > 2 else 1


def _is_schedule(chapter: Node, chapters: int) -> bool:
    """It is called the plan, and has far more steps than the document has chapters."""
    steps = sum(len(run.items) for run in numbered_lists(chapter))
    return steps > chapters * 2 and bool(re.search(r"\b(?:plan|roadmap)\W*$", chapter.title, re.I))


def _took_list_from_last(steps: list[Node], root: Node) -> bool:
    """Cursor ends a plan with `### To-dos`, which by its level would belong to the last phase."""
    last = steps[-1].children[-1] if steps and steps[-1].children else None
    if not (last and last.level and TASKS.match(last.title) and len(_boxes(last)) > 1):
        return False
    if sum(len(_boxes(step)) for step in steps) > len(_boxes(last)):
        return False
    steps[-1].content.remove(last)
    root.content.append(last)
    return True


def _take_step(step: Node) -> None:
    """Numbered headings straight under it are its parts, as `1.1` and `1.2` under `Phase 1`."""
    step.aside = False
    for node in (step, *_parts(step)):
        found = numbering(node.title)
        node.is_task = True
        node.optional |= bool(LATER.search(node.title) or (found and FOR_LATER.fullmatch(found.title)))


def _parts(step: Node) -> list[Node]:
    numbered = [
        (child, found) for child in step.children if child.level and (found := numbering(child.title))
    ]
    return [
        child
        for child, found in numbered
        if not (BACKGROUND.search(found.label) or CRITERIA.search(found.label))
    ]


def _take_steps_with_boxes(steps: list[Node], sections: list[_Section], root: Node) -> None:
    """A step's boxes are the tasks, unless they are all its criteria: then it is the task."""
    inside = {step: list(_holders(step, ())) for step in steps}
    with_work = {step for step in steps if not all(_checks_step(path) for path in inside[step])}
    # One step that lists how to test, among steps that are described, does not make the plan a checklist.
    has_ids = any(own_id(box.title) for step in with_work for box in _boxes(step))
    if len(with_work) * 2 < len(steps) and not has_ids:
        for step in steps:
            if step not in with_work or CRITERIA.search(step.title):
                _take_step(step)
        _set_aside_boxes_outside(steps, sections)
        return
    tracked = tracked_elsewhere(steps, with_work, root)
    for step in steps:
        found = numbering(step.title)
        has_list = bool(_both_lists(step) or _parts(step))
        is_work = inside[step] or status_of(step) or (found and found.label and has_list)
        if is_work and step not in with_work and step not in tracked:
            _take_step(step)
    for section in sections:
        if (
            section.node.line.number < steps[0].line.number
            and _own_boxes(section)
            and _explains(section.path)
            and not any(map(_is_phase, section.path))
        ):
            section.node.aside = section.node.aside or steps[0] not in section.node.below()
    _set_aside_boxes_before_the_tasks(sections)
    _set_aside_checklists_after(set(steps), sections)


def _set_aside_checklists_after(holders: set[Node], sections: list[_Section]) -> None:
    """After numbered work, a shorter list of how to tell that it is done is no more work."""
    inside = [each for each in sections if not holders.isdisjoint(each.path)]
    after = sections[sections.index(inside[-1]) + 1 :] if inside else []
    lists = [each for each in after if _own_boxes(each) and _is_afterword(each.path)]
    if sum(len(_own_boxes(each)) for each in lists) < sum(len(_own_boxes(each)) for each in inside):
        for box in [box for each in lists for box in _own_boxes(each)]:
            box.aside = True


def _is_afterword(path: tuple[Node, ...]) -> bool:
    """A list under "Testing" mostly asks for tests, and one under "Future" is optional work."""
    is_work = any(FUTURE.match(node.title) or re.search(r"\btest", node.title, re.I) for node in path)
    return _explains(path) and not is_work and not numbering(path[-1].title)


def _is_phase(node: Node) -> bool:
    return bool((found := numbering(node.title)) and ORDER.fullmatch(found.label))


def _holders(node: Node, path: tuple[Node, ...]) -> Iterator[tuple[Node, ...]]:
    """The paths from a step down to each heading that has boxes of its own."""
    if any(child.box and not child.level for child in node.children):
        yield (*path, node)
    for child in node.children:
        if child.level:
            yield from _holders(child, (*path, node))


def _checks_step(path: tuple[Node, ...]) -> bool:
    under = any(
        node.aside or (CRITERIA.search(node.title) and not numbering(node.title)) for node in path[1:]
    )
    # Boxes that are nearly all that a step says are its work, whatever they are called.
    described = path[0].size > sum(box.size for box in _boxes(path[0])) + len(path) + 1
    return (under or _follow_criteria_line(path[-1])) and (described or path[-1].aside)


def _set_aside_boxes_outside(steps: list[Node], sections: list[_Section]) -> None:
    within = set(steps)
    holding = {node for section in sections if section.node in within for node in section.above}
    for section in sections:
        if (
            section.node not in holding
            and within.isdisjoint(section.path)
            and not TASKS.match(section.node.title)
        ):
            section.node.aside = section.node.aside or not any(
                TASKS.match(node.title) for node in section.above if node not in holding
            )


def _take_others_of_the_series(sections: list[_Section]) -> None:
    """`## Phase 3` is work too, though only the phases before it are cut into tasks."""
    holding = {node for section in sections if section.node.is_task for node in section.above}
    labels = {found.label for node in holding if (found := numbering(node.title))}
    for section in sections:
        node, found = section.node, numbering(section.node.title)
        if not (found and found.label in labels and ORDER.fullmatch(found.label)) or node in holding:
            continue
        is_within_task = any(above.is_task for above in section.above)
        if node.size > 1 and not (_boxes(node) or is_within_task or _explains(section.above)):
            _take_step(node)


def _set_aside_boxes_before_the_tasks(sections: list[_Section]) -> None:
    """Where the tasks have ids, a box with none in the introduction is not one of them."""
    named = [
        section
        for section in sections
        if section.node.is_task or any(own_id(box.title) for box in _own_boxes(section))
    ]
    if not named:
        return
    before = [each for each in sections[: sections.index(named[0])] if each.node not in named[0].above]
    loose = sum(len(_own_boxes(section)) for section in before)
    if loose < sum(max(len(_own_boxes(section)), 1) for section in named):
        for section in before:
            is_work = any(TASKS.match(node.title) or numbering(node.title) for node in section.path)
            if _own_boxes(section) and not is_work:
                section.node.aside = _explains(section.path) or not _are_most_of([section], section.node)


def _best_lists(sections: list[_Section], tops: list[Node], starts: list[int]) -> list[Run]:
    """The first of these that the file has."""
    root, title = tops[0], tops[-1].title
    plain = [each for each in sections if not _explains(each.path)]
    anywhere = [*tops, *(each.node for each in plain)]
    listing = [each.node for each in plain if any(TASKS.match(node.title) for node in each.path)]
    about_work = [each.node for each in plain if _names_work(each.path)]
    text = root.size - 1 - sum(node.level > 0 for node in root.below())

    def if_most(runs: list[Run], share: float) -> list[Run]:
        return runs if sum(run.size for run in runs) >= text * share else []

    bullets = [run for node in tops for run in bullet_lists(node)]
    # A roadmap's goals are its work, where another plan's explain it.
    goals = [
        each.node for each in sections if "roadmap" in title.lower() and "goals" in each.node.title.lower()
    ]
    listers = dict.fromkeys((*anywhere, *(node for node in goals if len(goals) > 1 and not node.aside)))
    every = [run for node in listers for run in _both_lists(node)]
    is_list = TASKS.match(title) or FUTURE.match(title) or "roadmap" in title.lower()
    choices = (
        [run for node in anywhere for run in status_tables(node, starts)],
        if_most(every, 0.7) if is_list else [],
        [run for node in listing for run in _both_lists(node)],
        [run for node in about_work for run in numbered_lists(node)],
        [run for node in anywhere for run in numbered_lists(node) if run.says_it_is_steps],
        if_most([run for node in anywhere for run in numbered_lists(node)], 0.5),
        if_most(bullets, 0.8) if sum(len(run.items) for run in bullets) > 1 else [],
        if_most(every, 0.5) if is_list else [],
        if_most(every, 0.75) if sum(len(run.items) for run in every) > 1 else [],
    )
    without_boxes = (
        [run for run in runs if not any(_is_or_has_box(item) for item in run.items)] for runs in choices[1:]
    )
    tables = [run for node in anywhere for run in task_tables(node, starts)]
    tables = [run for run in tables if run.section in about_work] or if_most(tables, 0.3)
    lines = [] if sections else if_most(bare_lines(tops[-1]), 1)
    return choices[0] or next(filter(None, without_boxes), []) or tables or lines


def _both_lists(node: Node) -> list[Run]:
    return numbered_lists(node) or bullet_lists(node)


def _is_or_has_box(item: Node) -> bool:
    return bool(item.box or _boxes(item))


def _headings_under_tasks(sections: list[_Section]) -> list[Node]:
    parents = [each.node for each in sections if TASKS.match(each.node.title) and not _explains(each.path)]
    return [child for node in parents[:1] for child in node.children if child.level and not child.aside]


def _outweigh(rivals: list[Node], boxed: list[_Section], tops: list[Node]) -> bool:
    """Whether steps that have no boxes are the work, and the boxes elsewhere a list for afterwards."""
    work = [
        each
        for each in boxed
        if not (_is_criteria(each, tops) or any(FINISHED.fullmatch(node.title) for node in each.path))
    ]
    if sum(bool((found := numbering(each.node.title)) and found.label) for each in work) > 1:
        return False  # the checklist has phases of its own
    titles = (
        node.title for each in work for node in each.path if node not in tops or TASKS.match(node.title)
    )
    if any((TASKS.match(title) or WORK.search(title)) and not NEXT.search(title) for title in titles):
        return False
    boxes = [box for each in work for box in _own_boxes(each)]
    come_after = all(box.line.number > rivals[0].line.number for box in boxes)
    return come_after and sum(box.size for box in boxes) * 2 < sum(node.size for node in rivals)


def _set_aside_all_but(tasks: list[Node], node: Node, title: Node | None) -> None:
    kept = set(tasks)

    def holds_one(node: Node) -> bool:
        found = node in kept or sum(map(holds_one, node.children)) > 0
        node.aside = not found and node is not title and node.level >= 0
        return found

    holds_one(node)
