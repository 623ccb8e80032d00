"""Following a plan's file through its edits. User edits take effect, and the agent's change no task."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct

from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.text import listed
from goalward.plans.file.matching import matched
from goalward.plans.file.model import Item, Plan, Task
from goalward.plans.file.reading import NoTasksError, read_plan

# An `unknown` edit was made during a turn, but not by any known call. It takes effect, except for its ticks.
Editor = Literal["user", "unknown", "agent", "rollback", "goalward"]


class Known(Struct, frozen=True):
    """What is known about one task, beyond what the file says."""

    key: int
    boxes: tuple[bool, ...] = ()  # as the user or Goalward last left them
    box_by: Editor = "user"  # who last ticked or opened it
    asked: Task | None = None  # the task as it counts, if the agent has written something else in the file
    ticked_for: int | None = None  # the turn whose proof its box was last ticked for


class Followed(Struct, frozen=True, dict=True):
    """`text` is the last version that could be read.

    `known` has one entry for each of its items, in order.
    """

    name: str
    text: str
    known: tuple[Known, ...]
    next_key: int
    removed: tuple[Known, ...] = ()  # the tasks that the agent deleted, which still count
    # the context and the fields as they count, if the agent has edited them
    shared: tuple[str, str] | None = None

    @cached_property
    def plan(self) -> Plan:
        return read_plan(self.text.encode(), self.name)

    @property
    def context_and_fields(self) -> tuple[str, str]:
        return self.shared or (self.plan.context, self.plan.fields)

    def tasks(self) -> dict[int, Task]:
        """The tasks by key, as they count, which is without the agent's edits."""
        written = zip(self.known, self.plan.items, strict=True)
        tasks = {known.key: known.asked or item.task for known, item in written}
        return tasks | {known.key: known.asked for known in self.removed if known.asked}


def after_ticking(followed: Followed, plan: Plan, proofs: Mapping[int, int]) -> Followed:
    """Goalward has set the boxes as `plan` has them. `proofs` gives the turn that proved each done task."""
    known = list(followed.known)
    for at, (old, new) in enumerate(zip(followed.plan.items, plan.items, strict=True)):
        if old is not new:
            known[at] = _carried(known[at], old, new, "goalward")
        if (proof := proofs.get(known[at].key)) and proof != known[at].ticked_for and new.ticked:
            known[at] = replace(known[at], ticked_for=proof)
    after = replace(followed, text=plan.text, known=tuple(known))
    return _with_plan(after, plan)


def _with_plan(followed: Followed, plan: Plan) -> Followed:
    """Saves reading the text again."""
    vars(followed)["plan"] = plan
    return followed


def as_found(content: bytes, name: str) -> Followed:
    """Raises GoalwardError if it is no plan."""
    plan = read_plan(content, name)
    known = tuple(Known(key, _ticks(item)) for key, item in enumerate(plan.items, 1))
    return _with_plan(Followed(name, plan.text, known, len(known) + 1), plan)


def read_anew(followed: Followed, run_as: Sequence[tuple[int, str, str]]) -> Followed:
    """For a text that an earlier release read, and may have found other tasks in.

    `run_as` has the key, the id and the title of each task that it found.
    """
    try:
        items = followed.plan.items
    except NoTasksError:
        raise GoalwardError(f"{followed.name} is now read as having no tasks. Run it anew.") from None
    names = {key: (name, title) for key, name, title in run_as}
    old = [Item(Task(*names.get(known.key, ("", ""))), 0, ticked=False) for known in followed.known]
    pairs = matched(old, [replace(item, task=Task("", item.task.title)) for item in items])
    if (
        len(old) == len(items)
        and all(now == was for now, was in pairs.items())
        and 2 * len(pairs) >= len(old)
    ):
        return followed
    known = tuple(
        followed.known[pairs[at]] if at in pairs else _added(followed.next_key + at, item, "user")
        for at, item in enumerate(items)
    )
    return replace(followed, known=known, next_key=followed.next_key + len(items))


def edited(before: Followed, content: bytes, by: Editor) -> tuple[Followed, list[str]]:
    """Takes in an edit, and returns warnings for the user.

    Raises GoalwardError if the file is no plan any more.
    """
    if content == before.text.encode():
        return before, []
    old, new = before.plan, read_plan(content, before.name)
    gone = [Item(known.asked, 0, ticked=False) for known in before.removed if known.asked]
    was, items = [*before.known, *before.removed], [*old.items, *gone]
    pairs = matched(items, new.items)
    known, news, next_key = [], [], before.next_key
    for at, item in enumerate(new.items):
        if at in pairs:
            known.append(_carried(was[pairs[at]], items[pairs[at]], item, by))
        else:
            known.append(_added(next_key, item, by))
            next_key += 1
    removed, kept = [], set(pairs.values())
    for at, item in enumerate(items):
        if at in kept or (item.ticked and was[at].box_by in ("user", "goalward")):
            continue
        if by == "agent" or at >= len(old.items):
            removed.append(replace(was[at], asked=was[at].asked or item.task))
        if by == "unknown" and at < len(old.items):
            news.append(f"“{item.task.title}” was taken out of {before.name} during a turn, and is dropped.")
    seen = {(part.title, part.holds) for part in old.left_out}
    if by != "agent" and (parts := [p for p in new.left_out if p.holds and (p.title, p.holds) not in seen]):
        news.append(f"Not taken as tasks: {listed(list(map(str, parts)))}.")
    shared = before.shared
    if (new.context, new.fields) != (old.context, old.fields):
        shared = before.context_and_fields if by == "agent" else None
    after = Followed(before.name, new.text, tuple(known), next_key, tuple(removed), shared)
    return _with_plan(after, new), news


def _carried(known: Known, old: Item, new: Item, by: Editor) -> Known:
    if new.ticked != old.ticked:
        known = replace(known, box_by=by)
    if by not in ("agent", "unknown") and _ticks(new) != _ticks(old):
        known = replace(known, boxes=_ticks(new))
    if _demands(new.task) != _demands(old.task) or known.asked == new.task:
        holds = known.asked or old.task
        known = replace(known, asked=holds if by == "agent" and holds != new.task else None)
    return known


def _added(key: int, item: Item, by: Editor) -> Known:
    """A new task.

    If the agent added it, its fields are dropped, since Goalward runs no command that the agent wrote.
    """
    trusted = by not in ("agent", "unknown")
    asked = replace(item.task, fields="") if by == "agent" else None
    return Known(key, _ticks(item) if trusted else (), by, asked)


def _demands(task: Task) -> object:
    return task.wording, task.optional


def _ticks(item: Item) -> tuple[bool, ...]:
    return tuple(box.ticked for box in item.boxes)
