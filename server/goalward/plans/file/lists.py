"""The lists and tables in one section of a Markdown plan, as items that can be made tasks."""

import re
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from goalward.goal.syntax.markdown import BULLET, RULE, Block, Line
from goalward.plans.file.ids import task_heading
from goalward.plans.file.marks import TICK, without_mark
from goalward.plans.file.model import Box
from goalward.plans.file.outline import Node
from goalward.plans.file.regrouping import unwrap
from goalward.plans.file.words import (
    CHAPTER,
    ORDER,
    ORDERING_VERB,
    PLACEHOLDER,
    PRIORITY,
    TASKS,
    spellings,
    state_of,
)

# A step may also be a paragraph of its own: `**Step 2: Add the cart**`.
_NUMBERED = re.compile(
    rf" {{0,3}}(?:(?:\*\*)?(?P<number>[0-9]{{1,4}}(?:\.[0-9]{{1,3}})*)[.)](?:\*\*)?\s+"
    rf"|(?:[-*+] )?(?:\*\*|~~)?(?i:task|{ORDER.pattern}) (?P<step>[0-9]{{1,4}})"
    r"(?:\*\*|~~)?(?:[.:)]| [-–—])(?:\*\*)?\s+)"
)
_BULLET = re.compile(r" {0,3}[-*+•]\s+|[-•](?=[^\W\d])")
_JOTTING = re.compile(r"(?=.* )\w(?:(?![.!?:](?: |$))[^。]){2,70}(?<![,;])")
_LISTED = re.compile(r"\w(?:(?![.!?] [A-Z]).){2,200}(?<![,;:!?])")
_LINK_TO_HEADING = re.compile(r"\W{0,8}\[[^\]]+\]\(#[^)]*\)\W{0,4}")
_CELL = re.compile(r"\|\s*((?:\\\||[^|])*)")
_TABLE_RULE = re.compile(r"[\s|:-]+")
_TITLE_COLUMN = re.compile(r"title|name|work|item|change|description|output")
_ID_CELL = re.compile(r"[*`#]*([A-Za-z]{0,8}-?[0-9][\w.-]{0,12})[*`]*")


class Run(Struct, frozen=True):
    """The items of one list. They would take the place of the section's content from `start` to `end`."""

    section: Node
    start: int
    end: int
    items: list[Node]

    @property
    def size(self) -> int:
        return sum(item.size for item in self.items)

    @property
    def says_it_is_steps(self) -> bool:
        return _is_paragraph(self.items[0])

    @property
    def is_contents(self) -> bool:
        """Whether it only links to the file's own headings."""
        return all(_LINK_TO_HEADING.fullmatch(item.title) and not item.box for item in self.items)

    @property
    def label(self) -> str:
        """The few words on the line above it, such as `**Steps:**`, which do for a heading."""
        above = (part for part in self.section.content[max(self.start - 2, 0) : self.start])
        texts = [
            part.text.partition("(")[0].strip("*_: ")
            for part in above
            if isinstance(part, Line) and part.text.strip()
        ]
        return texts[-1] if texts and len(texts[-1].split()) <= 3 else ""

    @property
    def gives_orders(self) -> bool:
        """Whether most of its items, and at least three, begin with a verb that asks for work."""
        return sum(bool(ORDERING_VERB.match(item.title)) for item in self.items) * 2 > max(len(self.items), 5)


def take(runs: list[Run]) -> None:
    for run in sorted(runs, key=lambda run: -run.start):
        run.section.content[run.start : run.end] = run.items
        for item in run.items:
            item.is_task = True
            item.aside = bool(PLACEHOLDER.fullmatch(item.title))
            unwrap(item)


def numbered_lists(section: Node) -> list[Run]:
    """An item that has a box belongs to its list like any other."""
    return [run for run in _runs(section, _NUMBERED) if len(run.items) > 1 and not run.is_contents]


def bullet_lists(section: Node) -> list[Run]:
    return [run for run in _runs(section, _BULLET) if not run.is_contents]


def both_lists(node: Node) -> list[Run]:
    return numbered_lists(node) or bullet_lists(node)


def bare_lines(section: Node, *, is_list: bool) -> list[Run]:
    """A list with no markers: every line is a few words, and none is punctuated as a sentence or a field.

    In a file that calls itself a list of work, a line may also be one word, or a sentence that asks for work.
    """
    parts = [part for part in section.content if isinstance(part, Node) or part.text.strip()]
    lines = [part for part in parts if isinstance(part, Line) and _is_jotted(part, is_list=is_list)]
    is_one_order = is_list and any(ORDERING_VERB.match(line.text) for line in lines)
    if len(lines) < max(len(parts), 1 if is_one_order else 2):
        return []
    return [Run(section, 0, len(section.content), [Node(0, line, line.text.strip()) for line in lines])]


def _is_jotted(line: Line, *, is_list: bool) -> bool:
    text = without_mark(line.text).rstrip()
    if not is_list:
        return bool(_JOTTING.fullmatch(text))
    return bool(_LISTED.fullmatch(text) and (ORDERING_VERB.match(text) or not re.search(r"\w\.$", text)))


def _runs(section: Node, marker: re.Pattern[str]) -> Iterator[Run]:
    items: list[Node] = []
    start = end = 0
    left_list = False  # there has been text at the margin since the last item
    for at, part in enumerate(section.content):
        if isinstance(part, Node) and part.level:
            break
        line = part.line if isinstance(part, Node) else part
        if item := _item(part, marker, items[0] if items else None):
            # A list goes on past other text only if its numbers do.
            if (
                items
                and (left_list or _is_paragraph(item) != _is_paragraph(items[0]))
                and not (items[-1].name.isdigit() and item.name == str(int(items[-1].name) + 1))
            ):
                yield Run(section, start, end, items)
                items = []
            if items:
                items[-1].content += section.content[end:at]
            start, end, left_list = start if items else at, at + 1, False
            items.append(item)
        elif items and line.text.strip() and not left_list:
            runs_on = at == end and not isinstance(part, Node) and not line.text.startswith(("check:", "--"))
            # A bold step is as good as a heading. A plain one has its list, and then ends.
            is_under = _is_paragraph(items[0]) and (
                items[0].line.text.startswith("**") or BULLET.match(line.text)
            )
            left_list = not (line.indent > items[0].line.indent or runs_on or is_under)
            if not left_list:
                items[-1].content += section.content[end : at + 1]
                end = at + 1
    if items:
        yield Run(section, start, end, items)


def _is_paragraph(item: Node) -> bool:
    """What belongs to it need not be indented."""
    return not re.match(r"\s*(?:[0-9]|[-•]|[*+]\s)", item.line.text)


def _item(part: Node | Block, marker: re.Pattern[str], first: Node | None) -> Node | None:
    line = part.line if isinstance(part, Node) else part
    if not isinstance(line, Line) or not (found := marker.match(line.text)) or RULE.fullmatch(line.text):
        return None
    if first and (line.indent > first.line.indent + 1 or (_is_paragraph(first) and found["number"])):
        return None
    if not line.text[found.end() :].strip():
        return None
    name = found[found.lastgroup] if found.lastgroup else ""
    if isinstance(part, Node):
        return Node(0, line, part.title, part.box, part.optional, list(part.content), name=name)
    title = line.part(found.end()).without_comment().text.strip()
    return Node(0, line, f"**{title}" if found[0].count("**") == 1 else title, name=name)


def status_tables(section: Node, starts: list[int]) -> Iterator[Run]:
    """Tables in which one column says whether each row is done."""
    return _tables(section, starts, _rows)


def task_tables(section: Node, starts: list[int]) -> Iterator[Run]:
    """Tables with no such column, which call their rows tasks or phases. A tick goes in that cell."""
    return _tables(section, starts, _named_rows)


def _tables(section: Node, starts: list[int], read: Callable[["_Table"], list[Node]]) -> Iterator[Run]:
    lines: list[Line] = []
    for at, part in enumerate([*section.content, None]):
        if isinstance(part, Line) and part.text.lstrip().startswith("|"):
            lines.append(part)
            continue
        if len(lines) > 3 and _TABLE_RULE.fullmatch(lines[1].text):
            head, _, *rows = (list(_CELL.finditer(line.text.rstrip().removesuffix("|"))) for line in lines)
            table = _Table([cell[1].strip() for cell in head], rows, lines[2:], starts, section.title)
            if all(len(row) == len(head) for row in rows) and (items := read(table)):
                yield Run(section, at - len(lines), at, items)
        lines = []


class _Table(Struct, frozen=True):
    head: list[str]
    rows: list[list[re.Match[str]]]
    lines: list[Line]  # of the rows
    starts: list[int]
    heading: str

    def place(self, row: int, column: int) -> int:
        line = self.lines[row]
        return self.starts[line.number] + line.column + self.rows[row][column].start(1)

    def cells(self, row: int, columns: Iterable[int]) -> list[Node | Block]:
        said = ((self.head[at], self.rows[row][at][1].strip()) for at in columns)
        number = self.lines[row].number
        return [Line(number, 0, f"- {name}: {text}") for name, text in said if text.strip(" -–—")]


def _task_column(table: _Table, ids: list[str]) -> int | None:
    names = [name.strip("* ").lower() for name in table.head]
    column = next((at for at, name in enumerate(names) if name == "task"), None)
    if column is None:
        column = next((at for at, name in enumerate(names[:2]) if ORDER.fullmatch(name)), None)
    is_work = TASKS.match(table.heading) or CHAPTER.fullmatch(table.heading) or PRIORITY.match(table.heading)
    are_task_ids = column == 0 and all(map(task_heading, ids))
    if not (ids and ((column is None and is_work) or are_task_ids)):
        return column
    titles = (at for at, name in enumerate(names) if _TITLE_COLUMN.fullmatch(name))
    return next((at for at in titles if all(row[at][1].strip() for row in table.rows)), column)


def _named_rows(table: _Table) -> list[Node]:
    firsts = [row[0][1].strip("*` ") for row in table.rows]
    ids = firsts if len(table.head) > 1 and all(map(_ID_CELL.fullmatch, firsts)) else []
    if (column := _task_column(table, ids)) is None:
        return []
    items = []
    for at, row in enumerate(table.rows):
        text = row[column][1].rstrip()
        title, start = text.removesuffix(TICK), table.place(at, column)
        box = Box(start + len(title), start + len(text), title != text, ("", TICK))
        name, others = "", [each for each in range(len(row)) if each != column]
        if (number := title.strip("* ")).isdecimal() and column + 1 in others:
            name, title = number, row[others.pop(column)][1].strip() or title
        elif ids and column:
            name = ids[at]
        items.append(Node(0, table.lines[at], title, box, content=table.cells(at, others), name=name))
    return items


def _rows(table: _Table) -> list[Node]:
    head, rows = table.head, table.rows
    columns = [[row[at][1].strip() for row in rows] for at in range(len(head))]
    known = [sum(state_of(cell) is not None for cell in column) for column in columns]
    status = known.index(max(known)) if known else 0
    others = [at for at in range(len(head)) if at != status]
    ids = next((at for at in others[:1] if all(map(_ID_CELL.fullmatch, columns[at]))), None)
    title = next((at for at in others if at != ids), ids)
    is_called_so = bool(known) and known[status] and head[status].strip("* ").lower() == "status"
    # Signs in several columns compare things, and say nothing of progress.
    filled = [sum(map(bool, column)) for column in columns]
    is_only_one = not any(known[at] > 1 and known[at] * 2 > filled[at] for at in others)
    if title is None or not (is_called_so or (is_only_one and known[status] * 2 >= len(rows))):
        return []
    marks, items = spellings(columns[status]), []
    for number, (line, row) in enumerate(zip(table.lines, rows, strict=True)):
        start, mark = table.place(number, status), row[status][1].strip()
        box = Box(start, start + len(mark), state_of(mark) == "done", marks)
        item = Node(0, line, row[title][1].strip(), box, optional=state_of(mark) == "dropped")
        item.name = "" if ids is None else row[ids][1].strip("*`# ")
        item.content = table.cells(number, (at for at in others if at not in (ids, title)))
        items.append(item)
    return items
