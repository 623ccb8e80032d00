"""Finds the work that has neither boxes nor numbered headings: in lists, tables and plain headings."""

import re
from collections import Counter

from goalward.goal.syntax.markdown import BULLET
from goalward.plans.file.ids import numbering, task_heading
from goalward.plans.file.lists import (
    Run,
    bare_lines,
    both_lists,
    bullet_lists,
    numbered_lists,
    status_tables,
    task_tables,
)
from goalward.plans.file.marks import says_done, status_of
from goalward.plans.file.outline import Node
from goalward.plans.file.repeats import names_most
from goalward.plans.file.sections import Section, boxes_in, explains, names_work
from goalward.plans.file.series import with_those_between
from goalward.plans.file.words import (
    BACKGROUND,
    CHAPTER,
    CRITERIA,
    FINISHED,
    FUTURE,
    NEXT,
    ORDERING_VERB,
    PRIORITY,
    TASKS,
    WORK,
    WORK_LIST,
    state_of,
)

_FOLDERS_OR_ENDING = re.compile(r"^.*[/\\]|\.\w+$")
_FIELD = re.compile(r"[-*] \*{0,2}([\w ]{1,20})\*{0,2}:")
_OPEN = re.compile(r"\W{0,8}(?:open|pending|planned)(?: [-–—(]|\W*$)", re.I)
_TESTS = re.compile(r"\W*test(?:s|ing)\W*", re.I)
_SENTENCE = 40  # characters
# A heading that is a release or a time groups work, and is none itself.
_WHEN = re.compile(r"[0-9]|\b(?:term|now|next|later|soon)\b", re.I)


def is_list_of_work(title: str, file_name: str) -> bool:
    """In a to-do list or a roadmap, what is listed is work unless its heading says otherwise."""
    stem = _FOLDERS_OR_ENDING.sub("", file_name)
    return bool(TASKS.match(title) or FUTURE.match(title) or WORK_LIST.search(f"{title} {stem}"))


def work_without_boxes(
    steps: list[Node],
    sections: list[Section],
    tops: list[Node],
    starts: list[int],
    *,
    is_list: bool,
    has_boxes: bool,
) -> tuple[list[Node], list[Run]]:
    """The headings and the lists that would be the tasks. `steps` is the file's series, if it has one."""
    tables = _tracking_tables(steps, sections, tops, starts) or _tables_of_ids(sections, starts)
    if tables := tables or _table_among_chapters(steps, starts):
        steps, runs = [], tables
    elif steps:
        steps, runs = _work_within(steps, starts)
        steps += _headings_after(steps, sections)
    else:
        steps = _described_topics(sections) if is_list and not has_boxes else []
        runs = [] if steps else _best_lists(sections, tops, starts, is_list=is_list)
    ranks = [each.node for each in sections if PRIORITY.match(each.node.title) and not explains(each.path)]
    if len(ranks) > 1 and not (steps or any(map(boxes_in, ranks)) or any(run.items[0].box for run in runs)):
        steps, runs = _work_within(ranks, starts)
    if not has_boxes:
        steps = with_those_between(steps, sections)
    if not (steps or runs or has_boxes):
        steps = _headings_under_tasks(sections)
    return steps, runs


def _tracking_tables(
    steps: list[Node], sections: list[Section], tops: list[Node], starts: list[int]
) -> list[Run]:
    """Tables of statuses that list the steps, or more work than they, which then only tell the details."""
    if not steps or any(map(status_of, steps)):
        return []
    chosen = set(steps)
    outside = [each.node for each in sections if chosen.isdisjoint(each.path) and not explains(each.path)]
    tables = [run for node in (*tops, *outside) for run in status_tables(node, starts)]
    rows = [row for run in tables for row in run.items]
    numbers = {found.number for step in steps if (found := numbering(step.title))}
    if any(map(says_done, steps)) and not numbers <= {row.name for row in rows}:
        return []  # the headings are kept up to date, and the table is about something else
    have_ids = sum(bool(row.name) for row in rows) > len(steps) * 3
    return tables if len(rows) >= len(steps) and (have_ids or names_most(rows, steps)) else []


def _tables_of_ids(sections: list[Section], starts: list[int]) -> list[Run]:
    """Rows with ids such as `T001` are the tasks, under whatever heading."""
    tables = (
        run
        for each in sections
        for run in (list(status_tables(each.node, starts)) or task_tables(each.node, starts))
    )
    return [run for run in tables if all(task_heading(row.name) for row in run.items)]


def _table_among_chapters(steps: list[Node], starts: list[int]) -> list[Run]:
    """Headings with bare numbers are a document's chapters, if just one has tables of numbered tasks."""
    numbers = filter(None, (numbering(step.title) for step in steps))
    if any(each.label or ORDERING_VERB.match(each.title) for each in numbers):
        return []
    tables = [
        runs
        for step in steps
        if (runs := [run for node in (step, *step.below()) for run in task_tables(node, starts)])
    ]
    return tables[0] if len(tables) == 1 and all(item.name for run in tables[0] for item in run.items) else []


def _headings_after(steps: list[Node], sections: list[Section]) -> list[Node]:
    """Those under "Other tasks", which are added after the steps with no numbers."""
    later = [each for each in sections if steps and each.node.line.number > steps[-1].line.number]
    chosen = set(steps)
    beside = [each for each in later if chosen.isdisjoint(each.path) and not NEXT.search(each.node.title)]
    return [node for node in _headings_under_tasks(beside) if not (numbering(node.title) or boxes_in(node))]


def _described_topics(sections: list[Section]) -> list[Node]:
    """Where most headings of a to-do list go on in sentences or in the same fields, each is a task."""
    topics = [
        each.node
        for each in sections
        if (each.node.size > 1 or _is_whole_task(each.node))
        and not any(child.level for child in each.node.children)
        and _is_topic(each)
    ]
    groups = (FINISHED.fullmatch, TASKS.match, state_of)
    named = [node for node in topics if not any(is_group(node.title) for is_group in groups)]
    has_tables = any(line.startswith("|") for node in topics for line in node.text_below())
    if len(named) < max(len(topics) - 1, 2) or has_tables:
        return []
    labels = {
        node: {found[1] for line in node.text_below() if (found := _FIELD.match(line))} for node in named
    }
    uses = Counter(label for each in labels.values() for label in each)
    described = sum(
        sum(uses[label] > 1 for label in labels[node]) > 1
        or sum(run.size for run in both_lists(node)) * 2 < node.size - 1
        or node.size == 1
        or _opens_in_prose(node)
        for node in named
    )
    return named if described * 3 > len(named) * 2 else []


def _is_whole_task(heading: Node) -> bool:
    """With nothing under it, a heading of a word or two is an empty group."""
    return len(heading.title.split()) > 3 and not (_WHEN.search(heading.title) or TASKS.match(heading.title))


def _opens_in_prose(heading: Node) -> bool:
    text = next(line.strip() for line in heading.text_below() if line.strip())
    return not BULLET.match(text) and len(text) > _SENTENCE and not _WHEN.search(heading.title)


def _is_topic(section: Section) -> bool:
    """In a to-do list, "Options pane" is a part of the product, though "Options" would explain."""
    names = [node for node in section.path if node.aside or not _is_about_a_thing(node.title)]
    return not explains(tuple(names))


def _is_about_a_thing(title: str) -> bool:
    """The last word of a heading says what it is, and those before it only say which."""
    words = re.findall(r"[^\W\d]+", title.partition("(")[0])
    is_question = words and words[0].lower() in ("what", "who", "why", "how", "current", "future")
    return (
        len(words) > 1
        and not is_question
        and not any(each.search(words[-1]) for each in (BACKGROUND, CRITERIA))
    )


def _best_lists(sections: list[Section], tops: list[Node], starts: list[int], *, is_list: bool) -> list[Run]:
    """The first of these that the file has."""
    root = tops[0]
    plain = [each for each in sections if not explains(each.path)]
    anywhere = [*tops, *(each.node for each in plain)]
    listing = [each.node for each in plain if any(TASKS.match(node.title) for node in each.path)]
    plans = [each.node for each in plain if is_list and re.fullmatch(r"(?i)plan\W*", each.node.title)]
    about_work = [each.node for each in plain if names_work(each.path)]
    chapters = [each.node for each in plain if CHAPTER.fullmatch(each.node.title.partition("(")[0])]
    text = root.size - 1 - sum(node.level > 0 for node in root.below())

    def if_most(runs: list[Run], share: float) -> list[Run]:
        return runs if sum(run.size for run in runs) >= text * share else []

    tables = [run for node in anywhere for run in task_tables(node, starts)]
    tracking = [run for node in anywhere for run in status_tables(node, starts)]
    if tracking and _count(tracking) * 2 >= _count(tables):
        return tracking
    listers = dict.fromkeys((*anywhere, *_topics(sections, tops[-1].title, is_list=is_list)))
    every = [run for node in listers for run in both_lists(node)]
    bullets = [run for node in tops for run in bullet_lists(node)]
    numbered = [run for node in anywhere for run in numbered_lists(node) if not _only_explains(run)]
    jotted = [tops[-1], *(each.node for each in plain)] if is_list or not sections else []
    lists = (
        if_most(every, 0.7) if is_list and not any(map(numbered_lists, plans)) else [],
        [run for node in dict.fromkeys((*plans, *listing)) for run in both_lists(node)],
        [run for run in numbered if run.section in about_work],
        [run for run in numbered if TASKS.match(run.label) or WORK.search(run.label)],
        [run for run in numbered if run.says_it_is_steps],
        if_most(numbered, 0.5),
        if_most(bullets, 0.8) if _count(bullets) > 1 else [],
        if_most(every, 0.5) if is_list else [],
        if_most(every, 0.75) if _count(every) > 1 else [],
    )
    choices = (
        *map(_without_boxes, lists),
        [run for run in tables if run.section in about_work],
        if_most(tables, 0.3),
        [run for run in tables if all(item.name for item in run.items)],
        if_most([run for node in jotted for run in bare_lines(node, is_list=is_list)], 1),
        _without_boxes([run for run in numbered if run.gives_orders]),
        _without_boxes([run for node in chapters for run in bullet_lists(node) if len(run.items) > 1]),
    )
    return next(filter(None, choices), [])


def _topics(sections: list[Section], title: str, *, is_list: bool) -> list[Node]:
    """The headings that list work in a to-do list or a roadmap, though they would explain another plan."""
    parts = [
        each.node
        for each in sections
        if is_list and ((len(each.path) > 1 and _is_topic(each)) or _TESTS.fullmatch(each.node.title))
    ]
    goals = [
        each.node for each in sections if "roadmap" in title.lower() and "goals" in each.node.title.lower()
    ]
    return [*parts, *(node for node in goals if len(goals) > 1 and not node.aside)]


def _only_explains(run: Run) -> bool:
    label = run.label
    return bool(CRITERIA.search(label) or (BACKGROUND.search(label) and not WORK.search(label)))


def _count(runs: list[Run]) -> int:
    return sum(len(run.items) for run in runs)


def _without_boxes(runs: list[Run]) -> list[Run]:
    return [run for run in runs if not any(item.box or boxes_in(item) for item in run.items)]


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
        elif (lists := both_lists(step)) and sum(run.size for run in lists) * 2 >= step.size - 1:
            runs += lists
        elif not (any(uses) or any(map(both_lists, steps))) or _lines_of_words(step) > 1:
            headings.append(step)
    return headings, runs


def _lines_of_words(heading: Node) -> int:
    return sum(any(map(str.isalpha, line)) for line in heading.text_below())


def _lists_open_work(title: str) -> bool:
    return bool(TASKS.match(title) or _OPEN.match(title))


def _headings_under_tasks(sections: list[Section]) -> list[Node]:
    parents = [
        each.node for each in sections if _lists_open_work(each.node.title) and not explains(each.path)
    ]
    return [child for node in parents[:1] for child in node.children if child.level and not child.aside]
