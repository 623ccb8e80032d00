"""Finds the work that has neither boxes nor numbered headings: in lists, tables and plain headings."""

from collections import Counter

from goalward.plans.file.lists import (
    Run,
    bare_lines,
    both_lists,
    bullet_lists,
    numbered_lists,
    status_tables,
    task_tables,
)
from goalward.plans.file.marks import status_of
from goalward.plans.file.outline import Node
from goalward.plans.file.sections import Section, boxes_in, explains, names_work
from goalward.plans.file.words import (
    FUTURE,
    PRIORITY,
    TASKS,
)


def best_lists(sections: list[Section], tops: list[Node], starts: list[int]) -> list[Run]:
    """The first of these that the file has."""
    root, title = tops[0], tops[-1].title
    plain = [each for each in sections if not explains(each.path)]
    anywhere = [*tops, *(each.node for each in plain)]
    listing = [each.node for each in plain if any(TASKS.match(node.title) for node in each.path)]
    about_work = [each.node for each in plain if names_work(each.path)]
    text = root.size - 1 - sum(node.level > 0 for node in root.below())

    def if_most(runs: list[Run], share: float) -> list[Run]:
        return runs if sum(run.size for run in runs) >= text * share else []

    bullets = [run for node in tops for run in bullet_lists(node)]
    # A roadmap's goals are its work, where another plan's explain it.
    goals = [
        each.node for each in sections if "roadmap" in title.lower() and "goals" in each.node.title.lower()
    ]
    listers = dict.fromkeys((*anywhere, *(node for node in goals if len(goals) > 1 and not node.aside)))
    every = [run for node in listers for run in both_lists(node)]
    is_list = TASKS.match(title) or FUTURE.match(title) or "roadmap" in title.lower()
    choices = (
        [run for node in anywhere for run in status_tables(node, starts)],
        if_most(every, 0.7) if is_list else [],
        [run for node in listing for run in both_lists(node)],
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


def _is_or_has_box(item: Node) -> bool:
    return bool(item.box or boxes_in(item))


def work_within(steps: list[Node], starts: list[int]) -> tuple[list[Node], list[Run]]:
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
        elif (lists := both_lists(step)) and sum(run.size for run in lists) * 2 >= step.size - 1:
            runs += lists
        elif not (any(uses) or any(map(both_lists, steps))) or _lines_of_words(step) > 1:
            headings.append(step)
    return headings, runs


def _lines_of_words(heading: Node) -> int:
    return sum(any(map(str.isalpha, line)) for line in heading.text_below())


def headings_under_tasks(sections: list[Section]) -> list[Node]:
    parents = [each.node for each in sections if TASKS.match(each.node.title) and not explains(each.path)]
    return [child for node in parents[:1] for child in node.children if child.level and not child.aside]
