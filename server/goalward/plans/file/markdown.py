"""A Markdown plan's tasks, each with its text, its boxes and what it stands under."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from goalward.goal.records import replace
from goalward.goal.syntax.markdown import RULE
from goalward.goal.text import cut, one_line
from goalward.plans.file.accounting import beside_tasks, choices, left_out
from goalward.plans.file.dependencies import Placed, with_dependencies
from goalward.plans.file.ids import identified, is_within, numbering, own_id, plain, task_heading
from goalward.plans.file.marks import (
    STATUS_LINE,
    TICK,
    room_for_mark,
    says_done,
    status_of,
    status_words,
    without_mark,
    written_mark,
)
from goalward.plans.file.model import Box, Item, LeftOut, Plan, Task
from goalward.plans.file.outline import Node, line_starts, read_outline
from goalward.plans.file.regrouping import CHECKS_HEADING, is_check, regroup
from goalward.plans.file.shapes import choose_tasks
from goalward.plans.file.words import FINISHED, state_of

MAX_SETTING_CHARS = 2000

_WORK_ITEM = re.compile(r"\s+[-*+] +(?!_|\*\*[^*]+:)")  # and no note such as `_Requirements: 1.1_`
_STRUCK = re.compile(r"~~")
_COMMIT_STEP = re.compile(r"(?:step [0-9]+: )?commit(?: (?:the |your )?(?:changes|work))?\W*", re.I)


@dataclass
class _Found:
    """What a walk over the outline has gathered."""

    starts: list[int]  # of the lines
    statuses: tuple[str, str]  # the file's words for open and done
    title: Node | None
    tasks: list[Placed] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)  # of the tasks
    context: list[str] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def mark(self, node: Node) -> Box | None:
        return node.box or written_mark(node, self.starts, self.statuses)


class _Place(Struct, frozen=True):
    headings: tuple[str, ...] = ()
    setting: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()  # `check:` lines, for the tasks under one heading
    groups: tuple[Box, ...] = ()
    group_ids: tuple[str, ...] = ()
    optional: bool = False
    done: Box | None = None  # the mark of a heading above, which speaks for parts that have none
    finished: bool = False  # it is under a heading such as "Done"


def read_markdown(text: str, most: int, file_name: str = "") -> Plan:
    """With more than `most` tasks, their dependencies are not read."""
    starts = line_starts(text)
    root, warnings = read_outline(text, starts)
    regroup(root)
    title = _title(root)
    choose_tasks(root, title, starts, file_name)
    found = _Found(starts, status_words(root), title)
    stated = _file_status(root, title)
    is_done = stated is not None and not any(found.mark(node) for node in root.below() if _is_task(node))
    _walk(root, _Place(finished=is_done), found)
    context = "\n".join(found.context).strip()
    tasks = _with_parents_in_ids(found.tasks)
    items = tuple(placed.item for placed in tasks)
    if len(items) <= most:
        items = with_dependencies(tasks, context, warnings)
    name, rest = (
        plain(title.title) if title else "",
        tuple(sorted(found.left_out, key=lambda part: part.line)),
    )
    chosen = tuple(choices(list(zip(found.nodes, items, strict=True)), rest, root))
    if stated is not None and (is_done or not any(item.ticked for item in items)):
        how = "its tasks are read as done" if is_done else "its tasks are read by their own marks"
        chosen += (f"Line {stated + 1} says that the whole plan is done, and {how}.",)
    return Plan(text, name, items, context, "\n".join(found.fields), tuple(warnings), rest, choices=chosen)


def _title(root: Node) -> Node | None:
    titles = [node for node in root.children if node.level == 1]
    if len(titles) > 1 and (
        numbering(titles[0].title) or any(node.box or task_heading(node.title) for node in titles[0].below())
    ):
        return None
    return titles[0] if titles else None


def _file_status(root: Node, title: Node | None) -> int | None:
    """The line at the top that says that the whole plan is done. It may be in a section called "Status"."""
    for node in filter(None, (title, root)):
        if says_done(node):
            return status[0] if (status := status_of(node)) else node.line.number
    for node in (title or root).children[:1]:
        said = next((line for line in node.text_below() if line.strip()), "")
        if node.level and node.title.strip("*: ").lower() == "status" and state_of(said.strip()) == "done":
            return node.line.number
    return None


def _is_task(node: Node) -> bool:
    return not node.aside and (node.is_task or not node.level)


def _holds_work(node: Node) -> bool:
    return not node.aside and any(_is_task(child) or _holds_work(child) for child in node.children)


def _walk(heading: Node, place: _Place, found: _Found) -> None:
    """The text under the title is for all tasks, and that under another heading for the tasks there."""
    for_all = heading.level < 0 or heading is found.title
    parts = list(heading.content)
    last_task = max((at for at, part in enumerate(parts) if isinstance(part, Node)), default=-1)
    prose = [part.text for part in parts if not isinstance(part, Node)]
    if not for_all:
        own = [part.text for part in parts[:last_task] if not isinstance(part, Node) and is_check(part)]
        setting = (*place.setting, heading.line.text, _tidy(prose))
        finished = place.finished or _says_all_is_done(heading, found)
        headings, checks = (*place.headings, heading.title), (*place.checks, *own)
        place = _Place(headings, setting, checks, place.groups, finished=finished)
    found.left_out += beside_tasks(heading, reaches_them=not for_all and _fits(place))
    for at, part in enumerate(parts):
        if not isinstance(part, Node):
            found.context += [part.text] if for_all else []
            found.fields += [part.text] if for_all or (at > last_task and is_check(part)) else []
        elif _is_task(part):
            _take(part, place, found)
            found.fields += [] if found.fields[-1:] == ["---"] else ["", "---"]  # it ends a field's value
        elif part is found.title or _holds_work(part):
            found.fields += ["", "---"]
            _walk(part, place, found)
        else:
            _keep_as_context(part, found)


def _says_all_is_done(heading: Node, found: _Found) -> bool:
    """By its name, or by a mark after its name where nothing under it has one. A sign in front is an icon."""
    if FINISHED.fullmatch(heading.title):
        return True
    return says_done(heading) and not any(map(found.mark, heading.below()))


def _keep_as_context(node: Node, found: _Found) -> None:
    lines = [node.line.text, *node.text_below()]
    found.context += lines
    for line in lines:
        is_checks = line.startswith("#") and CHECKS_HEADING.match(line.lstrip("#"))
        found.fields.append(f"{line.partition(' ')[0]} Checks" if is_checks else line)
    if not (node.level and CHECKS_HEADING.match(node.title)):
        found.left_out.append(left_out(node))


def _fits(place: _Place) -> bool:
    return len("\n".join(filter(None, place.setting))) <= MAX_SETTING_CHARS


def _take(node: Node, place: _Place, found: _Found) -> None:
    written, title = _identified(node)
    mark, optional = found.mark(node), place.optional or node.optional
    if place.finished and mark and mark.start == mark.end and TICK in mark.marks:
        mark = None  # a table's row has only room for one
    parts = [child for child in node.children if _is_part(child, node, written)]
    if node.box and parts and _has_own_work(node, parts):
        node.content = [each for each in node.content if not (isinstance(each, Node) and each in parts)]
        _take(node, place, found)
        inside = replace(place, setting=(*place.setting, f"Part of: {title}"), optional=optional)
        for part in parts:
            _take(part, inside, found)
        return
    if parts:
        _take_parts(node, replace(place, optional=optional), found)
        return
    steps = [step for step in node.below() if step.box]
    required = [step for step in steps if not step.optional]
    struck = not node.box and any(map(_STRUCK.match, (node.title, title, node.line.text)))
    if not (mark or required or struck or place.finished):
        mark = place.done or room_for_mark(node, found.starts)
    boxes = tuple(filter(None, (mark, *(step.box for step in required))))
    details = _tidy([line for line in node.text_below() if node.box or not STATUS_LINE.match(line)])
    status = None if node.box else status_of(node)
    dropped = status[2]["value"] if status and state_of(status[2]["value"]) == "dropped" else ""
    task = Task(
        id=written or str(len(found.tasks) + 1),
        title=title or one_line(without_mark(node.title)),
        details=details,
        criteria=tuple(_criteria(required)),
        setting=cut("\n".join(filter(None, place.setting)), MAX_SETTING_CHARS),
        fields="\n\n".join(filter(None, (*place.checks, details))),
        optional=optional or bool(dropped),
        named=bool(written),
        dropped=dropped,
    )
    ticked = mark.ticked if mark else all(box.ticked for box in boxes)
    heading = plain(without_mark(place.headings[-1])) if place.headings else ""
    item = Item(task, node.line.number, ticked, boxes, place.groups, mark is not None, heading)
    series = filter(None, map(numbering, (*place.headings, *[node.title] * bool(node.level))))
    labels = tuple(f"{each.label} {each.number}" for each in series)
    found.nodes.append(node)
    found.tasks.append(Placed(item, place.headings, place.group_ids, labels))


def _has_own_work(node: Node, parts: list[Node]) -> bool:
    """Kiro may give `2.` a list of work that `2.1` only adds to. A line or two just sum the parts up."""
    items = sum(bool(_WORK_ITEM.match(each.text)) for each in node.content if not isinstance(each, Node))
    return items > (0 if all(part.optional for part in parts) else 2)


def _take_parts(node: Node, place: _Place, found: _Found) -> None:
    parts = [child for child in node.children if _is_task(child)]
    rest = [child for child in node.children if not _is_task(child)]
    lines = [part.text for part in node.content if not isinstance(part, Node)]
    prose = [*lines, *(line for child in rest for line in (child.line.text, *child.text_below()))]
    mark = found.mark(node)
    speaks_for_all = mark and mark.ticked and not any(found.mark(part) for part in parts)
    inside = _Place(
        (*place.headings, *[node.title] * bool(node.level)),
        (
            *place.setting,
            f"Part of: {plain(without_mark(node.title))}",
            _tidy([line for line in prose if not STATUS_LINE.match(line)]),
        ),
        (*place.checks, *(line.strip() for line in lines if line.lstrip().startswith("check:"))),
        (*place.groups, *filter(None, [None if speaks_for_all and not node.box else mark])),
        (*place.group_ids, *filter(None, [_identified(node)[0]])),
        place.optional,
        mark if speaks_for_all and not node.box else place.done,
        place.finished,
    )
    found.left_out += [part for part in map(left_out, rest) if part.holds or not _fits(inside)]
    if node.level or not _fits(inside) or any(map(_WORK_ITEM.match, lines)):
        found.left_out += beside_tasks(node, reaches_them=_fits(inside))
    for child in parts:
        _take(child, inside, found)


def _is_part(child: Node, parent: Node, parent_id: str) -> bool:
    """A task of its own, as `1.1` is under `1.`, where any other checkbox is a step."""
    if child.level:
        return (
            child.is_task
            and not parent.box
            and not any(each.box and not each.level for each in parent.children)
        )
    part_id = "" if parent.level else own_id(child.title)
    return bool(part_id) and (is_within(part_id, parent_id) or (not parent_id and not part_id.isdigit()))


def _identified(node: Node) -> tuple[str, str]:
    written, title = identified(node.title if node.box else without_mark(node.title), heading=node.level > 0)
    return written or node.name, title


def _with_parents_in_ids(tasks: list[Placed]) -> list[Placed]:
    """Where each phase counts its steps from 1, the second step of phase 3 is `3.2`.

    A task that has only its place for an id gives way to one whose author gave it that id.
    """
    uses = Counter(placed.item.task.id for placed in tasks if placed.item.task.named)
    restarts = {each.group_ids for each in tasks if each.group_ids and uses[each.item.task.id] > 1}

    def renamed(placed: Placed) -> Placed:
        task = placed.item.task
        if placed.group_ids in restarts and not is_within(task.id, placed.group_ids[-1]):
            task = replace(task, id=f"{placed.group_ids[-1]}.{task.id}")
        elif not task.named and uses[task.id]:
            task = replace(task, id=f"item-{task.id}")
        return replace(placed, item=replace(placed.item, task=task))

    return [renamed(placed) for placed in tasks]


def _criteria(steps: Sequence[Node]) -> Iterator[str]:
    """A commit is not in the workspace, so no judge could see it."""
    return (title for step in steps if not _COMMIT_STEP.fullmatch(title := plain(step.title)))


def _tidy(lines: Sequence[str]) -> str:
    kept = [line.rstrip() for line in lines]
    while kept and (not kept[-1] or RULE.fullmatch(kept[-1])):
        kept.pop()
    return textwrap.dedent("\n".join(kept)).strip("\n")
