"""A plan as its file has it."""

from msgspec import Struct

from goalward.goal.text import one_line


class Task(Struct, frozen=True):
    """What a task asks for. Nothing here changes when a box is ticked."""

    id: str  # as written, or else its place in the file
    title: str
    details: str = ""
    criteria: tuple[str, ...] = ()
    setting: str = ""  # the headings and the text that it stands under
    fields: str = ""  # the text in which its own checks and limits are looked for
    needs: tuple[str, ...] = ()  # the ids of the tasks that it depends on
    optional: bool = False
    priority: float = 0.0  # the lowest runs first
    named: bool = False  # the id is the author's
    dropped: str = ""  # the status that makes it optional, such as "cancelled"

    @property
    def wording(self) -> tuple[object, ...]:
        return self.title, self.details, self.criteria, self.fields


class Box(Struct, frozen=True):
    """`start` and `end` are where the mark is in the file's text. An open one may be empty."""

    start: int
    end: int
    ticked: bool
    marks: tuple[str, str] = (" ", "x")  # to open it, and to tick it


class Item(Struct, frozen=True):
    """A task with its boxes: its own, then its steps'. `groups` are those of the tasks that it is part of."""

    task: Task
    line: int
    ticked: bool
    boxes: tuple[Box, ...] = ()
    groups: tuple[Box, ...] = ()
    has_own_box: bool = False  # which then decides, whatever its steps' say
    heading: str = ""  # the nearest one above it


class LeftOut(Struct, frozen=True):
    """A part of the file that was not taken as a task."""

    line: int
    title: str
    holds: str = ""  # what in it looks like work, such as "2 unticked items"

    @property
    def has_open_boxes(self) -> bool:
        return "unticked" in self.holds

    def __str__(self) -> str:
        return f"“{one_line(self.title, 60)}” (line {self.line + 1}{', ' * bool(self.holds)}{self.holds})"


class Plan(Struct, frozen=True):
    text: str
    title: str
    items: tuple[Item, ...]
    context: str = ""  # what is in no task, and under no task's heading
    fields: str = ""  # the text in which the checks and limits of all tasks are looked for
    warnings: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    name: str = ""  # the file's
    # What the reader decided where a person might decide otherwise. A tick does not bring it up to date.
    choices: tuple[str, ...] = ()
