"""Tells the boxes that are work from those that are criteria, a template or a list for afterwards."""

import re
from collections.abc import Iterator

from goalward.plans.file.ids import numbering, own_id, task_heading
from goalward.plans.file.lists import (
    both_lists,
)
from goalward.plans.file.marks import says_done, status_of
from goalward.plans.file.outline import Node
from goalward.plans.file.repeats import tracked_elsewhere
from goalward.plans.file.sections import (
    Section,
    are_most_of,
    boxes_in,
    explains,
    follow_criteria_line,
    is_criteria,
    names_work,
    own_boxes,
    state_results,
)
from goalward.plans.file.series import numbered_parts, take_step, with_those_between
from goalward.plans.file.words import (
    BLANK,
    CLOSING,
    CRITERIA,
    FINISHED,
    FUTURE,
    NEXT,
    NO_WORK,
    ORDER,
    ORDERING_VERB,
    TASKS,
    WORK,
    state_of,
)

_MANY = 8


def set_aside_templates(sections: list[Section]) -> None:
    """Boxes to copy for each new piece of work have blanks, and so has their heading, or it says so."""
    for section in sections:
        title, boxes = section.node.title, own_boxes(section)
        blanks = sum(bool(BLANK.search(box.title)) for box in boxes)
        is_template = re.search(r"\btemplate\W*$", title, re.I) and blanks * 2 >= len(boxes)
        if blanks and (is_template or BLANK.search(title)) and not numbering(title):
            for box in boxes:
                box.aside = True


def set_aside_legends(root: Node) -> None:
    """A legend shows each kind of box beside a status."""
    for heading in (root, *root.below()):
        boxes = [child for child in heading.children if child.box and not child.level]
        words = [re.sub(r"^\W+| or .*", "", box.title) for box in boxes]
        states = set(map(state_of, words))
        if {"open", "done"} <= states and None not in states:
            for box in boxes:
                box.aside = True


def set_aside_boxes_with_no_id(sections: list[Section]) -> None:
    """Where most boxes have an id such as `T012`, those with none under "Checkpoint" only check them."""
    lists = {each: boxes for each in sections if (boxes := own_boxes(each))}
    named = sum(task_heading(box.title) for boxes in lists.values() for box in boxes)
    if named * 2 <= sum(map(len, lists.values())):
        return
    for section, boxes in lists.items():
        # Under "Tests" they ask for tests, and "Input validation" may be a feature.
        checks = [node for node in section.path if _names_criteria(node) and not _is_about_tests(node)]
        is_clear = numbering(section.node.title) or state_results(boxes)
        if checks and is_clear and not _are_numbered_tasks(boxes):
            for box in boxes:
                box.aside = True


def set_aside_criteria_of_steps(sections: list[Section]) -> None:
    """`Phase 1 acceptance criteria` is no second phase 1."""
    seen = set()
    for section in sections:
        if (found := numbering(section.node.title)) and found.label:
            is_named_so = not re.search(r"[:：–—]| - ", section.node.title)
            title = found.title.lower()
            is_about_it = NO_WORK.match(title) or title.endswith(("metrics", "deliverables"))
            if is_named_so and ((found[:2] in seen and is_about_it) or title.endswith("criteria")):
                section.node.aside = True
            seen.add(found[:2])


def took_list_from_last(steps: list[Node], root: Node) -> bool:
    """Cursor ends a plan with `### To-dos`, which by its level would belong to the last phase."""
    last = steps[-1].children[-1] if steps and steps[-1].children else None
    if not (last and last.level and TASKS.match(last.title) and len(boxes_in(last)) > 1):
        return False
    if sum(len(boxes_in(step)) for step in steps) > len(boxes_in(last)):
        return False
    steps[-1].content.remove(last)
    root.content.append(last)
    return True


def free_closing_list(root: Node, title: Node | None) -> None:
    """Cursor's `### To-dos` may follow a section such as "Success criteria", whose boxes are no tasks."""
    parent = next(reversed((title or root).children), None)
    last = next(reversed(parent.children), None) if parent and NO_WORK.match(parent.title) else None
    if parent and last and last.level and TASKS.match(last.title):
        parent.content.remove(last)
        root.content.append(last)


def are_chapters(steps: list[Node]) -> bool:
    """Many numbered headings that ask for nothing are a report's chapters, if one is its list of work."""
    numbers = [found for step in steps if (found := numbering(step.title))]
    boxed = [step for step in steps if boxes_in(step)]
    if len(numbers) < _MANY or any(each.label or ORDERING_VERB.match(each.title) for each in numbers):
        return False
    return len(boxed) == 1 and names_work((boxed[0],)) and not state_results(boxes_in(boxed[0]))


def take_steps_with_boxes(steps: list[Node], sections: list[Section], root: Node) -> None:
    """A step's boxes are the tasks, unless they are all its criteria: then it is the task."""
    inside = {step: list(_holders(step, ())) for step in steps}
    with_work = {step for step in steps if not all(_checks_step(path) for path in inside[step])}
    # One step that lists how to test, among steps that are described, does not make the plan a checklist.
    has_ids = any(own_id(box.title) for step in with_work for box in boxes_in(step))
    if len(with_work) * 2 < len(steps) and not has_ids:
        for step in steps:
            if step not in with_work or CRITERIA.search(step.title):
                take_step(step)
        _set_aside_boxes_outside(steps, sections)
        return
    tracked = tracked_elsewhere(steps, with_work, root)
    # Bare numbers at the top of a file may be its chapters.
    listed = {each.node for each in sections if each.above and not explains(each.path)}
    for step in steps:
        found = numbering(step.title)
        has_list = bool(both_lists(step) or numbered_parts(step))
        is_work = inside[step] or status_of(step) or (found and has_list and (found.label or step in listed))
        if is_work and step not in with_work and step not in tracked:
            take_step(step)
        elif step in with_work:
            _take_parts_without_boxes(step)
    for section in sections:
        if (
            section.node.line.number < steps[0].line.number
            and own_boxes(section)
            and explains(section.path)
            and not any(map(_is_phase, section.path))
        ):
            section.node.aside = section.node.aside or steps[0] not in section.node.below()
    set_aside_boxes_before_the_tasks(sections)
    set_aside_checklists_after(set(steps), sections)


def _take_parts_without_boxes(step: Node) -> None:
    """`2.2` is work too, though only `2.1` has a checklist."""
    parts = numbered_parts(step)
    has_boxes_of_its_own = sum(len(boxes_in(part)) for part in parts) < len(boxes_in(step))
    # A last part that has most of the boxes is the checklist for those before it.
    ends_in_checklist = parts and len(boxes_in(parts[-1])) * 2 > len(boxes_in(step))
    if has_boxes_of_its_own or ends_in_checklist or says_done(step):
        return
    for part in parts:
        if part.size > 1 and not (boxes_in(part) or explains((part,))):
            take_step(part)


def set_aside_checklists_after(holders: set[Node], sections: list[Section]) -> None:
    """After numbered work, a shorter list of how to tell that it is done is no more work."""
    inside = [each for each in sections if not holders.isdisjoint(each.path)]
    after = sections[sections.index(inside[-1]) + 1 :] if inside else []
    lists = [each for each in after if own_boxes(each) and _is_afterword(each)]
    if sum(len(own_boxes(each)) for each in lists) < sum(len(own_boxes(each)) for each in inside):
        for box in [box for each in lists for box in own_boxes(each)]:
            box.aside = True


def _is_afterword(section: Section) -> bool:
    """A list under "Testing" mostly asks for tests, and one under "Future" is optional work."""
    path, boxes = section.path, own_boxes(section)
    if (
        numbering(path[-1].title)
        or _are_numbered_tasks(boxes)
        or any(FUTURE.match(node.title) for node in path)
    ):
        return False
    if CLOSING.search(path[0].title) and sum(bool(ORDERING_VERB.match(box.title)) for box in boxes) * 2 < len(
        boxes
    ):
        return True
    only_explains = explains(path) and not any(map(_is_about_tests, path))
    return only_explains or (state_results(boxes) and not names_work(path))


def _is_about_tests(heading: Node) -> bool:
    return bool(re.search(r"\btest", heading.title, re.I))


def _are_numbered_tasks(boxes: list[Node]) -> bool:
    """`T012` is a task under any heading."""
    return any(task_heading(box.title) for box in boxes)


def set_aside_boxes_after_task_headings(sections: list[Section]) -> None:
    """Where each task has a heading, boxes after the last are more work only if their heading says so."""
    tasks = {each.node for each in sections if each.node.is_task}
    holders = {node for each in sections if each.node in tasks for node in each.above}
    last = max(at for at, each in enumerate(sections) if not tasks.isdisjoint(each.path))
    for section in sections[last + 1 :] if len(tasks) > 1 else ():
        own = [node for node in section.path if node not in holders]
        is_work = any(TASKS.match(node.title) or FUTURE.match(node.title) or _is_phase(node) for node in own)
        if not (is_work or _are_numbered_tasks(own_boxes(section))):
            for box in own_boxes(section):
                box.aside = True


def took_headings_with_criteria(sections: list[Section]) -> bool:
    """In a backlog of stories, each heading has its boxes under a line such as `**Acceptance criteria:**`."""
    boxed = [each for each in sections if own_boxes(each)]
    stories = [each.node for each in boxed if follow_criteria_line(each.node) and not explains(each.above)]
    if len(stories) < 2 or len(stories) * 3 < len(boxed) * 2:
        return False
    for story in with_those_between(stories, sections):
        take_step(story)
    return True


def _is_phase(node: Node) -> bool:
    return bool((found := numbering(node.title)) and ORDER.fullmatch(found.label))


def _holders(node: Node, path: tuple[Node, ...]) -> Iterator[tuple[Node, ...]]:
    """The paths from a step down to each heading that has boxes of its own."""
    if any(child.box and not child.level for child in node.children):
        yield (*path, node)
    for child in node.children:
        if child.level:
            yield from _holders(child, (*path, node))


def _names_criteria(heading: Node) -> bool:
    """`Checkpoint 3` does, where `3.1 Tests` is a part of the work."""
    found = numbering(heading.title)
    return bool(CRITERIA.search(found.label if found else heading.title))


def _checks_step(path: tuple[Node, ...]) -> bool:
    under = any(node.aside or _names_criteria(node) for node in path[1:])
    # Boxes that are nearly all that a step says are its work, whatever they are called.
    described = path[0].size > sum(box.size for box in boxes_in(path[0])) + len(path) + 1
    if _are_numbered_tasks(boxes_in(path[-1])) and not path[-1].aside:
        return False
    return (under or follow_criteria_line(path[-1])) and (described or path[-1].aside)


def _set_aside_boxes_outside(steps: list[Node], sections: list[Section]) -> None:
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


def set_aside_boxes_before_the_tasks(sections: list[Section]) -> None:
    """Where the tasks have ids, a box with none in the introduction is not one of them."""
    named = [
        section
        for section in sections
        if section.node.is_task or any(own_id(box.title) for box in own_boxes(section))
    ]
    if not named:
        return
    before = [each for each in sections[: sections.index(named[0])] if each.node not in named[0].above]
    loose = sum(len(own_boxes(section)) for section in before)
    if loose < sum(max(len(own_boxes(section)), 1) for section in named):
        for section in before:
            is_work = any(TASKS.match(node.title) or numbering(node.title) for node in section.path)
            if own_boxes(section) and not is_work:
                section.node.aside = explains(section.path) or not are_most_of([section], section.node)


def outweigh(rivals: list[Node], boxed: list[Section], tops: list[Node]) -> bool:
    """Whether steps that have no boxes are the work, and the boxes elsewhere a list for afterwards."""
    work = [
        each
        for each in boxed
        if not (is_criteria(each, tops) or any(FINISHED.fullmatch(node.title) for node in each.path))
    ]
    labels = (found.label for each in work if (found := numbering(each.node.title)))
    if sum(bool(label) and " " not in label for label in labels) > 1:  # and not `After phase 1`
        return False  # the checklist has phases of its own
    titles = (
        node.title for each in work for node in each.path if node not in tops or TASKS.match(node.title)
    )
    if any((TASKS.match(title) or WORK.search(title)) and not NEXT.search(title) for title in titles):
        return False
    boxes = [box for each in work for box in own_boxes(each)]
    come_after = all(box.line.number > rivals[0].line.number for box in boxes)
    return come_after and sum(box.size for box in boxes) * 2 < sum(node.size for node in rivals)
