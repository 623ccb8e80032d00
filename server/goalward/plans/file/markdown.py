"""Which of a Markdown plan's headings and checkboxes are tasks."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from goalward.goal.syntax.fields import read_label
from goalward.goal.syntax.markdown import RULE, Block
from goalward.goal.text import cut, one_line
from goalward.plans.file.dependencies import Placed, with_dependencies
from goalward.plans.file.model import Box, Item, Plan, Task
from goalward.plans.file.outline import Node, read_outline

MAX_SETTING_CHARS = 2000

_NUMBER = r"[0-9]{1,5}(?:\.[0-9]{1,4}){0,4}[a-z]?"
_CODE = r"(?:T|[A-Z]{1,6}-[A-Z]?)[0-9]{1,5}(?:\.[0-9]{1,4}){0,4}[a-z]?"
_AFTER_ID = r"(?:[*_]{0,2}[.:)]?[*_]{0,2})(?:\s+[-–—:]\s+|\s+|$)"
_TASK_HEADING = re.compile(
    rf"\W{{0,8}}(?:(?i:(?:sub-?)?task|iteration|задача)\s*#?(?P<word>[A-Z]{{0,4}}-?{_NUMBER}|[A-Z](?=[:.]))"
    rf"|(?P<code>(?:T-?|US-|TASK-){_NUMBER})){_AFTER_ID}"
)
# A bare number is an id only if it is bold, has a dot or a #: "- [ ] 404 page" has none.
_ID = re.compile(
    rf"(?:(?:\*\*|__)?(?:(?i:task)\s+#?(?P<word>{_NUMBER})|\#(?P<hash>{_NUMBER})"
    rf"|(?P<dotted>[0-9]{{1,3}}(?:\.[0-9]{{1,3}})+[a-z]?|[0-9]{{1,4}}(?=[.)]))"
    rf"|(?P<code>(?!(?:UTF|SHA|ISO|RFC|AES|CVE|GPT|PEP|HTTP)-){_CODE}))"
    rf"|\*\*(?P<bold>{_NUMBER})(?=[.:]?\*\*)|\[(?P<tag>{_CODE})\]){_AFTER_ID}"
)
_TAGS = re.compile(r"(?:\[(?:P|US[0-9]{1,3})\]\s+)+")
_SAID_DONE = re.compile(r"[✅✔✓]|^~~.*~~$|[(\[](?i:done|completed?)[)\]]|\b(?:DONE|COMPLETED?)\W*$")
_NOT_WORK = re.compile(
    r"\W{0,8}(?:[0-9.]{1,6}\s)?(?:(?:acceptance|success|exit|done) criteria|definition of done"
    r"|post-?completion|out of scope|non-?goals|won.?t (?:do|fix)|validation commands"
    r"|(?:validation|review) checklist)\W*$",
    re.I,
)
_CHECKS_HEADING = re.compile(r"\W{0,8}(?:validation|verification|test) commands\W*$", re.I)
_COMMIT_STEP = re.compile(r"(?:step [0-9]+: )?commit(?: (?:the |your )?(?:changes|work))?\W*", re.I)


@dataclass
class _Found:
    """What a walk over the outline has gathered."""

    tasks: list[Placed] = field(default_factory=list)
    context: list[str] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)
    left_out: list[Node] = field(default_factory=list)


@dataclass(frozen=True)
class _Place:
    headings: tuple[str, ...] = ()
    setting: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()  # `check:` lines, for the tasks under one heading
    groups: tuple[Box, ...] = ()
    group_ids: tuple[str, ...] = ()
    optional: bool = False


def read_markdown(text: str, most: int) -> Plan:
    """With more than `most` tasks, their dependencies are not read."""
    root, warnings = read_outline(text)
    _regroup(root)
    titles = [node for node in root.children if node.level == 1]
    title = titles[0] if len(titles) == 1 or (titles and not _holds_work(titles[0])) else None
    found = _Found()
    _walk(root, _Place(), found, title, everything=not _holds_work(root))
    if left_out := [node for node in found.left_out if node.box and not node.box.ticked]:
        lines = ", ".join(str(node.line.number + 1) for node in left_out[:5])
        warnings.append(f"The boxes under headings that list no work are not tasks: line {lines}.")
    context = "\n".join(found.context).strip()
    items = tuple(placed.item for placed in found.tasks)
    if len(items) <= most:
        items = with_dependencies(found.tasks, context, warnings)
    name = _plain(title.title) if title else ""
    return Plan(text, name, items, context, "\n".join(found.fields), warnings=tuple(warnings))


def _regroup(heading: Node) -> None:
    """Puts right what the levels and the indentation say, where the author cannot have meant it."""
    content: list[Node | Block] = []
    for part in heading.content:
        content.append(part)
        if isinstance(part, Node) and part.level:
            _regroup(part)
            content += _tasks_taken_from(part) if _sets_terms(part) else ()
    heading.content = _with_checks_adopted(content)


def _sets_terms(heading: Node) -> bool:
    label = read_label(heading.line)
    return heading.level > 1 and bool(_CHECKS_HEADING.match(heading.title) or (label and label.field))


def _tasks_taken_from(heading: Node) -> list[Node | Block]:
    """`### Task 1` may follow `## Validation Commands` with no heading between them."""
    tasks = (
        at for at, part in enumerate(heading.content) if isinstance(part, Node) and _is_task_heading(part)
    )
    first = next(tasks, len(heading.content))
    heading.content, taken = heading.content[:first], heading.content[first:]
    return taken


def _with_checks_adopted(content: list[Node | Block]) -> list[Node | Block]:
    """Checks straight under a box, though not indented, are its own, unless only the last box has any."""
    owners: dict[int, Node] = {}
    box = None
    for at, part in enumerate(content):
        if isinstance(part, Node):
            box = None if part.level or part.ends_in_blank else part
        elif box and _is_check(part):
            owners[at] = box
        else:
            box = None
    boxes = [part for part in content if isinstance(part, Node) and not part.level]
    if all(owner is boxes[-1] for owner in owners.values()):
        return content
    for at, owner in owners.items():
        owner.content.append(content[at])
    return [part for at, part in enumerate(content) if at not in owners]


def _holds_work(node: Node) -> bool:
    return not _NOT_WORK.match(node.title) and any(
        child.box or _TASK_HEADING.match(child.title) or _holds_work(child) for child in node.children
    )


def _walk(heading: Node, place: _Place, found: _Found, title: Node | None, *, everything: bool) -> None:
    """The text under the title is for all tasks, and that under another heading for the tasks there."""
    for_all = heading.level < 0 or heading is title
    parts = list(heading.content)
    last_task = max((at for at, part in enumerate(parts) if isinstance(part, Node)), default=-1)
    prose = [part.text for part in parts if not isinstance(part, Node)]
    if not for_all:
        own = [part.text for part in parts[:last_task] if not isinstance(part, Node) and _is_check(part)]
        setting = (*place.setting, heading.line.text, _tidy(prose))
        place = _Place((*place.headings, heading.title), setting, (*place.checks, *own), place.groups)
    for at, part in enumerate(parts):
        if not isinstance(part, Node):
            found.context += [part.text] if for_all else []
            found.fields += [part.text] if for_all or (at > last_task and _is_check(part)) else []
        elif not part.level or (part is not title and _is_task_heading(part)):
            _take(part, place, found)
            found.fields += [] if found.fields[-1:] == ["---"] else ["", "---"]  # it ends a field's value
        elif part is title or _holds_work(part) or (everything and any(part.below())):
            found.fields += ["", "---"]
            _walk(part, place, found, title, everything=everything)
        else:
            _keep_as_context(part, found)


def _keep_as_context(heading: Node, found: _Found) -> None:
    below = list(heading.text_below())
    found.context += [heading.line.text, *below]
    for line in (heading.line.text, *below):
        is_checks = line.startswith("#") and _CHECKS_HEADING.match(line.lstrip("#"))
        found.fields.append(f"{line.partition(' ')[0]} Checks" if is_checks else line)
    found.left_out += heading.below()


def _is_check(block: Block) -> bool:
    return block.text.startswith("check:")


def _is_task_heading(node: Node) -> bool:
    return bool(node.level and (node.box or _TASK_HEADING.match(node.title)))


def _take(node: Node, place: _Place, found: _Found) -> None:
    written, title = _identified(node)
    parts = [child for child in node.children if _is_part(child, node, written)]
    if parts:
        prose = _tidy([part.text for part in node.content if not isinstance(part, Node)])
        inside = _Place(
            place.headings,
            (*place.setting, f"Part of: {_plain(node.title)}", prose),
            place.checks,
            (*place.groups, *filter(None, [node.box])),
            (*place.group_ids, *filter(None, [written])),
            place.optional or node.optional,
        )
        for child in node.children:
            if child.box or _is_task_heading(child):
                _take(child, inside, found)
        return
    steps = [step for step in node.below() if step.box]
    required = [step for step in steps if not step.optional]
    boxes = tuple(each.box for each in (node, *required) if each.box)
    details = _tidy(list(node.text_below()))
    task = Task(
        id=written or str(len(found.tasks) + 1),
        title=title or one_line(node.title),
        details=details,
        criteria=tuple(_criteria(required)),
        setting=cut("\n".join(filter(None, place.setting)), MAX_SETTING_CHARS),
        fields="\n\n".join(filter(None, (*place.checks, details))),
        optional=place.optional or node.optional,
        named=bool(written),
    )
    deciding = [node.box] if node.box else boxes
    ticked = all(box.ticked for box in deciding) if deciding else bool(_SAID_DONE.search(node.title))
    item = Item(task, node.line.number, ticked, boxes, place.groups, node.box is not None)
    found.tasks.append(Placed(item, place.headings, place.group_ids))


def _is_part(child: Node, parent: Node, parent_id: str) -> bool:
    """A task of its own, as `1.1` is under `1.`, where any other checkbox is a step."""
    if child.level:
        return _is_task_heading(child) and not parent.box and not any(each.box for each in parent.children)
    own_id = "" if parent.level else _identified(child)[0]
    return bool(own_id) and (own_id.startswith(f"{parent_id}.") or (not parent_id and not own_id.isdigit()))


def _identified(node: Node) -> tuple[str, str]:
    """The id that the author gave, if any, and the title without it."""
    found = (_TASK_HEADING.match(node.title) if node.level else None) or _ID.match(node.title)
    if not found:
        return "", _plain(node.title)
    rest = node.title[found.end() :]
    if found[0].count("**") == 1:  # the id opened a bold title
        rest = f"**{rest}"
    tags = _TAGS.match(rest)
    return found[found.lastgroup or 0], _plain(rest[tags.end() :] if tags else rest)


def _criteria(steps: Sequence[Node]) -> Iterator[str]:
    """A commit is not in the workspace, so no judge could see it."""
    return (title for step in steps if not _COMMIT_STEP.fullmatch(title := _plain(step.title)))


def _plain(title: str) -> str:
    return " ".join(re.sub(r"^\*\*([^*]+)\*\*", r"\1", title).split())


def _tidy(lines: Sequence[str]) -> str:
    kept = [line.rstrip() for line in lines]
    while kept and (not kept[-1] or RULE.fullmatch(kept[-1])):
        kept.pop()
    return textwrap.dedent("\n".join(kept)).strip("\n")
