"""A Markdown plan as a tree of headings and checkboxes. Code and comments hold neither."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, zip_longest

from goalward.goal.syntax.blocks import read_blocks
from goalward.goal.syntax.markdown import HEADING, LINE_END, Block, Line
from goalward.goal.syntax.reading import Mistake
from goalward.plans.file.model import Box
from goalward.plans.file.words import STATE_WORD, state_of

_MARKER = r"(?:[-*+•◦▪·–—]|[0-9]{1,4}[.)]|\([0-9]{1,4}\))"
# `-`, `~`, `/`, `>`, `!` and `?` mark a task that is under way or held up.
# A star after the box marks an optional one.
_BOX = r"\[(?P<mark>[ xX\xa0~/✓✔✅хХ>!?-]|(?=\]\s))\](?P<star>\\?\*(?=\s))?(?:\s+|$|(?=[^\s(\[:]))"
_CHECKBOX = re.compile(rf"\s*(?:{_MARKER}\s+(?P<bold>\*\*)?|(?=\[[ xX]?\]\s)){_BOX}")
# In a checklist, an agent may write a word where the tick goes.
_WORD_BOX = re.compile(rf"\s*{_MARKER}\s+(?P<bold>)\[(?P<mark>(?i:{STATE_WORD}))\](?P<star>)\s+")
_BOX_IN_HEADING = re.compile(
    rf"\s*#+\s+(?:[-*+]\s+|(?P<number>(?:\w{{1,20}} )?[0-9.]{{1,9}}[:)]?\s+))?{_BOX}"
)
_NEARLY_A_BOX = re.compile(rf"\s*{_MARKER}(?:\s*\[(?:\s{{2,9}}|\s[xX]\s?|[xX]\s)\]|\[ ?\])\s+\S")
_ITEM = re.compile(rf"\s*{_MARKER}\s")
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")
_TICKS = frozenset("xX✓✔✅хХ")
_DEEPEST = 30


@dataclass(eq=False)
class Node:
    """A heading, or with `level` 0 a list's item. `content` is what stands under it, in order."""

    level: int
    line: Line
    title: str
    box: Box | None = None
    optional: bool = False
    content: list["Node | Block"] = field(default_factory=list)
    is_task: bool = False  # though it may have no box
    name: str = ""  # its id, where the title does not have it
    aside: bool = False  # nothing in it is a task

    @property
    def children(self) -> list["Node"]:
        return [part for part in self.content if isinstance(part, Node)]

    @property
    def ends_in_blank(self) -> bool:
        last = self.content[-1] if self.content else None
        return last.ends_in_blank if isinstance(last, Node) else last is not None and not last.text.strip()

    @property
    def size(self) -> int:
        """In lines that are not blank, which no tick changes. A block of code counts as one."""
        return 1 + sum(
            part.size if isinstance(part, Node) else bool(part.text.strip()) for part in self.content
        )

    def below(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            yield from child.below()

    def text_below(self) -> Iterator[str]:
        """With every box shown open, so that a tick changes nothing."""
        for part in self.content:
            if isinstance(part, Node):
                yield part.unticked
                yield from part.text_below()
            else:
                yield part.text

    @property
    def unticked(self) -> str:
        text = self.line.text
        found = _BOX_IN_HEADING.match(text) if self.level else _CHECKBOX.match(text) or _WORD_BOX.match(text)
        return f"{text[: found.start('mark')]} {text[found.end('mark') :]}" if found else text


def line_starts(text: str) -> list[int]:
    return [0, *(end.end() for end in LINE_END.finditer(text))]


def read_outline(text: str, starts: list[int]) -> tuple[Node, list[str]]:
    """The root, and warnings about lines that may have been meant as tasks."""
    mistakes: list[Mistake] = []
    blocks = read_blocks(text, mistakes)
    warnings = [
        f"Line {slip.span.line + 1} opens a code block that is never closed, so no task below it counts."
        for slip in mistakes
        if "code block" in slip.message
    ]
    root = Node(-1, Line(0, 0, ""), "")
    headings, boxes = [root], list[Node]()
    has_boxes = _is_checklist([each.text for each in blocks if isinstance(each, Line)])
    after_blank = True
    for block, following in zip_longest(blocks, blocks[1:]):
        below = following if after_blank else None
        node = _node(block, below, starts, has_boxes=has_boxes) if isinstance(block, Line) else None
        blank = not block.text.strip()
        if node and node.level and not (boxes and block.indent > boxes[0].line.indent):
            while headings[-1].level >= node.level:
                headings.pop()
            headings[-1].content.append(node)
            headings, boxes = [*headings, node], []
        else:
            # As in Markdown, one stray space does not put a box under the one before it.
            while boxes and not blank and block.indent <= boxes[-1].line.indent + bool(node):
                if not node and not after_blank and _wraps(block):
                    break
                boxes.pop()
            is_box = node is not None and not node.level and len(boxes) < _DEEPEST
            (boxes or headings)[-1].content.append(node if node and is_box else block)
            boxes += [node] if node and is_box else []
            if not node and isinstance(block, Line) and _NEARLY_A_BOX.match(block.text):
                warnings.append(
                    f"Line {block.number + 1} is not read as a task. A task starts with `- [ ] `."
                )
        after_blank = blank
    return root, warnings


def _is_checklist(lines: list[str]) -> bool:
    """In a finished one, every box may have become a word such as `[DONE]`."""
    if any(map(_CHECKBOX.match, lines)):
        return True
    sections = (list(part) for _, part in groupby(lines, lambda line: line.startswith("#")))
    lists = (
        [_WORD_BOX.match(line) for line in part if _ITEM.match(line) and line[0].strip()] for part in sections
    )
    boxed = [items for items in lists if any(items)]
    return bool(boxed) and all(
        found and state_of(found["mark"]) == "done" for items in boxed for found in items
    )


def _node(line: Line, following: Block | None, starts: list[int], *, has_boxes: bool) -> Node | None:
    heading = HEADING.match(line.text)
    found = (_BOX_IN_HEADING if heading else _CHECKBOX).match(line.text)
    found = found or (_WORD_BOX.match(line.text) if has_boxes else None)
    level = len(heading[1]) if heading else 0
    if found and (title := line.part(found.end()).stripped().without_comment().text):
        title = (found["number" if heading else "bold"] or "") + title
        start = starts[line.number] + line.column + found.start("mark")
        state = state_of(found["mark"])
        box = Box(start, start + len(found["mark"]), found["mark"] in _TICKS or state == "done")
        return Node(level, line, title, box, bool(found["star"]) or state == "dropped")
    if heading:
        return Node(level, line, " ".join(line.without(HEADING).without_comment().text.rstrip("# ").split()))
    underline = following and _UNDERLINE.fullmatch(following.text)
    if underline and line.text.strip() and not (line.indent or _ITEM.match(line.text)):
        return Node(1 if underline[1][0] == "=" else 2, line, line.text.strip())
    return None


def _wraps(block: Block) -> bool:
    """Whether a line that is not indented still goes on with the sentence above it."""
    return isinstance(block, Line) and block.text.lstrip()[:1].islower() and ":" not in block.text
