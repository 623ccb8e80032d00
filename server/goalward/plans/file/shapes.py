"""Decides which of a Markdown plan's headings, boxes, lists or tables are its tasks.

A file often has several things that could be: numbered headings, a checklist at the end, a list of steps.
They are told apart by how they nest, where they stand and how much of the file they cover. Words only break
ties. The result is written on the outline's nodes, as `is_task` and `aside`. No tick may change it.
"""

import re

from goalward.plans.file.checklists import (
    are_chapters,
    free_closing_list,
    outweigh,
    set_aside_boxes_after_task_headings,
    set_aside_boxes_before_the_tasks,
    set_aside_boxes_with_no_id,
    set_aside_checklists_after,
    set_aside_criteria_of_steps,
    set_aside_legends,
    set_aside_templates,
    take_steps_with_boxes,
    took_headings_with_criteria,
    took_list_from_last,
)
from goalward.plans.file.ids import numbering, own_id, task_heading
from goalward.plans.file.lists import (
    Run,
    numbered_lists,
    take,
)
from goalward.plans.file.outline import Node
from goalward.plans.file.repeats import set_aside_summaries, set_aside_tracked_tasks
from goalward.plans.file.sections import (
    Section,
    are_most_of,
    boxes_in,
    is_criteria,
    own_boxes,
    sections_under,
)
from goalward.plans.file.series import (
    find_steps,
    take_others_of_the_series,
    take_step,
)
from goalward.plans.file.unboxed import (
    is_list_of_work,
    work_without_boxes,
)
from goalward.plans.file.words import (
    FINISHED,
    FUTURE,
    LATER,
    NO_WORK,
    PLACEHOLDER,
    TAGGED_LATER,
)


def choose_tasks(root: Node, title: Node | None, starts: list[int], file_name: str) -> None:
    _choose(root, title, starts, file_name)
    _mark_the_future(list(sections_under(root, (), title)), title or root)


def _choose(root: Node, title: Node | None, starts: list[int], file_name: str) -> None:
    free_closing_list(root, title)
    sections = list(sections_under(root, (), title))
    tops = [root, *filter(None, [title])]
    _mark_by_own_words(root, title)
    set_aside_criteria_of_steps(sections)
    set_aside_templates(sections)
    set_aside_legends(root)
    set_aside_boxes_with_no_id(sections)
    set_aside_summaries(sections)
    if any(section.node.is_task and task_heading(section.node.title) for section in sections):
        take_others_of_the_series(sections)
        set_aside_boxes_before_the_tasks(sections)
        set_aside_tracked_tasks(root)
        set_aside_boxes_after_task_headings(sections)
        return
    for node in (*tops, *(section.node for section in sections if not numbering(section.node.title))):
        take([run for run in numbered_lists(node) if _is_partly_boxed(run)])
    steps = find_steps(sections, root)
    if took_list_from_last(steps, root):
        sections = list(sections_under(root, (), title))
    if are_chapters(steps):
        steps = []
    if any(boxes_in(step) for step in steps):
        take_steps_with_boxes(steps, sections, root)
        return
    if not steps and took_headings_with_criteria(sections):
        return
    boxed = [each for each in (*(Section(top, ()) for top in tops), *sections) if own_boxes(each)]
    is_list = is_list_of_work(tops[-1].title, file_name)
    has_boxes = bool(boxed) or any(each.node.box for each in sections)
    steps, runs = work_without_boxes(steps, sections, tops, starts, is_list=is_list, has_boxes=has_boxes)
    rivals = [*steps, *(item for run in runs for item in run.items)]
    if rivals and outweigh(rivals, boxed, tops):
        take(runs)
        for step in steps:
            take_step(step)
        _set_aside_all_but(rivals, root, title)
    elif boxed and all(is_criteria(each, tops) for each in boxed) and not are_most_of(boxed, root):
        _set_aside_all_but([], root, title)
    elif boxed:
        set_aside_boxes_before_the_tasks(sections)
        set_aside_checklists_after(
            {each.node for each in boxed if any(own_id(box.title) for box in own_boxes(each))}, sections
        )
    elif are_most_of(only := [each for each in sections if each.node.children], root):
        for section in only:  # a file of nothing but acceptance criteria
            section.node.aside = False


def _mark_by_own_words(root: Node, title: Node | None) -> None:
    """What each heading or box says of itself, wherever it stands."""
    for node in root.below():
        node.aside = node is not title and bool(
            NO_WORK.match(_name(node.title)) if node.level else PLACEHOLDER.fullmatch(node.title)
        )
        node.is_task = node is not title and node.level > 0 and bool(node.box or task_heading(node.title))
        node.optional |= bool(
            LATER.search(node.title) if node.is_task else not node.level and TAGGED_LATER.search(node.title)
        )


def _name(heading: str) -> str:
    """`Phase 9: Acceptance criteria` is no work, where `Task 2: Overview` may be."""
    found = numbering(heading)
    return found.title if found and "criteria" in found.title.lower() else heading


def _mark_the_future(sections: list[Section], top: Node) -> None:
    """What is listed under "Future work" is optional, unless the rest of the file is only what is past."""
    # "Later" alone may only give the order. After "Now" and "Next", it is what has not been planned yet.
    horizons = {_plain_heading(each.node.title): each.node for each in sections}
    unplanned = horizons.get("later") if {"now", "next"} <= horizons.keys() else None
    future = {each for each in sections if unplanned in each.path or any(map(_is_for_later, each.path))}
    rest = [
        each
        for each in sections
        if each not in future and any(map(_is_work, (each.node, *each.node.children)))
    ]
    rest += [Section(top, ()) for child in top.children if not child.level and _is_work(child)]
    is_past = rest and all(any(FINISHED.fullmatch(node.title) for node in each.path) for each in rest)
    if len(future) < len(sections) and sections[0] not in future and not is_past:
        for section in future:
            for child in section.node.children:
                child.optional = True


def _plain_heading(heading: str) -> str:
    return " ".join(re.findall(r"\w+", heading.partition("(")[0].lower()))


def _is_for_later(heading: Node) -> bool:
    """Spec-kit calls a phase optional and still numbers its tasks in with the others."""
    is_put_off = TAGGED_LATER.search(heading.title) or (
        LATER.search(heading.title) and numbering(heading.title)
    )
    return bool(
        FUTURE.match(heading.title)
        or (is_put_off and not any(task_heading(box.title) for box in boxes_in(heading)))
    )


def _is_work(node: Node) -> bool:
    return not node.aside and (node.is_task or node.box is not None)


def _is_partly_boxed(run: Run) -> bool:
    """Someone has ticked an item of a plain list by giving it a box."""
    return 0 < sum(item.box is not None for item in run.items) < len(run.items)


def _set_aside_all_but(tasks: list[Node], node: Node, title: Node | None) -> None:
    kept = set(tasks)

    def holds_one(node: Node) -> bool:
        found = node in kept or sum(map(holds_one, node.children)) > 0
        node.aside = not found and node is not title and node.level >= 0
        return found

    holds_one(node)
