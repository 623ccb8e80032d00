"""A plan as its file has it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Task:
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

    @property
    def wording(self) -> tuple[object, ...]:
        return self.title, self.details, self.criteria, self.fields


@dataclass(frozen=True)
class Box:
    """`start` and `end` are where the mark is in the file's text."""

    start: int
    end: int
    ticked: bool


@dataclass(frozen=True)
class Item:
    """A task with its boxes: its own, then its steps'. `groups` are those of the tasks that it is part of."""

    task: Task
    line: int
    ticked: bool
    boxes: tuple[Box, ...] = ()
    groups: tuple[Box, ...] = ()
    has_own_box: bool = False  # which then decides, whatever its steps' say


@dataclass(frozen=True)
class Plan:
    text: str
    title: str
    items: tuple[Item, ...]
    context: str = ""  # what is in no task, and under no task's heading
    fields: str = ""  # the text in which the checks and limits of all tasks are looked for
    marks: tuple[str, str] = (" ", "x")  # of an open box and of a ticked one
    warnings: tuple[str, ...] = ()
