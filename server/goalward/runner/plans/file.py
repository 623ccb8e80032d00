"""A running plan's file: reading its edits, and setting its boxes. Blocking, on the checkpoints' thread."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from goalward.checkpoints.commits.tasks import TaskLedger
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import ToolCall
from goalward.goal.records import replace
from goalward.goal.state import Goal
from goalward.plans.file.matching import matched
from goalward.plans.file.reading import MAX_PLAN_BYTES, read_plan
from goalward.plans.file.ticking import with_boxes, with_tick
from goalward.plans.following import Editor, Followed, after_ticking, as_found, edited, read_anew
from goalward.plans.run import PlanRun, TaskState
from goalward.plans.schedule import boxes_to_set, standing
from goalward.runner.plans.editors import editor_of, was_edited_by
from goalward.runner.plans.moved import find_moved
from goalward.store.codec import decode, encode
from goalward.workspace.paths.pattern import relative_path

_READER = 2  # goes up with each release that finds other tasks in the same text


def read_plan_file(file: Path, name: str) -> bytes:
    try:
        if not file.is_file():
            raise GoalwardError(f"{name} is not a file." if file.exists() else f"There is no file {name}.")
        with file.open("rb") as opened:
            return opened.read(MAX_PLAN_BYTES + 1)
    except OSError as error:
        raise GoalwardError(f"Cannot read {name}: {error.strerror}.") from None


class _Record(Struct, frozen=True):
    followed: Followed
    step: int  # the last step in the checkpoints that was looked at
    turn: int  # the last turn at that time
    watched: bool  # False if the file is ignored or outside the folder, so that no checkpoint has it
    news: tuple[str, ...] = ()
    exposed: bool = False  # unwatched, and a turn has begun since the run last stopped in good order
    suspected: bool = False  # unwatched, and the agent has edited it since it was last followed
    holds: str | None = None  # the text less the agent's edits, until those are undone
    reader: int = 1  # the version of the plan reader that `followed.known` was made with
    places: tuple[str, ...] = ()  # if the file was moved, its paths in order, ending with the current one


class PlanFile:
    """Its record is kept with the checkpoints, so that the goal's own stays small."""

    def __init__(self, run: PlanRun) -> None:
        assert run.whole.source, "a plan comes from a file"
        self._folder, self._run = Path(run.whole.folder), run
        self._file, self._name = Path(run.whole.source), run.name
        self._record: _Record | None = None

    @property
    def path(self) -> str | None:
        """The file's path in the workspace, or None if it is outside."""
        return relative_path(self._folder, str(self._file)) or None

    @property
    def place(self) -> tuple[str, str]:
        """Its full path, and its name for people."""
        return str(self._file), self._name

    @property
    def former_paths(self) -> tuple[str, ...]:
        places = self._record.places[:-1] if self._record else ()
        return tuple(filter(None, (relative_path(self._folder, place) for place in places)))

    @property
    def followed(self) -> Followed:
        assert self._record, "the file is followed first"
        return self._record.followed

    @property
    def news(self) -> tuple[str, ...]:
        return self._record.news if self._record else ()

    def is_as_followed(self) -> bool:
        with suppress(GoalwardError):
            return self._record is not None and self._read() == self.followed.text.encode()
        return False

    def reads_differently(self) -> bool:
        """Whether the file was edited. False while it cannot be read, as the user may be in mid-edit."""
        with suppress(GoalwardError):
            return not self.is_as_followed() and bool(read_plan(self._read(), self._name))
        return False

    def follow(self, ledger: TaskLedger, run: PlanRun, *, undo: bool = False) -> tuple[TaskState, ...]:
        """Takes in the edits up to now. With `undo`, the agent's are taken out of the file.

        Raises GoalwardError if it is no plan any more, unless the agent is to blame: then it is put back.
        """
        goal, record = run.whole, self._record or self._stored(ledger)
        if record is None:
            record, run = self._first(ledger, run)
        versions, step = ledger.versions_of(self.path or "", record.step)
        if not os.path.lexists(self._file) and (moved := self._moved(ledger, record, goal.created_at)):
            record, versions = moved, versions + ledger.versions_of(self.path or "", record.step)[0]
        by: Editor = "unknown"
        for version, content in versions:
            by = editor_of(version, run.in_folder.goal if run.in_folder else goal)
            if by not in ("goalward", "rollback") and (
                turn := _turn_of_own_ticks(record.followed, run, content)
            ):
                ledger.own_ticks(version, turn)
                by = "goalward"
            with suppress(GoalwardError):  # a later version may mend it
                record = _edited(ledger, record, content or b"", by)
        if not record.watched:
            left_alone = run.resumed and not record.exposed and record.turn >= goal.turn_count
            by = "agent" if record.suspected else "user" if left_alone else "unknown"
        try:
            record = _edited(ledger, record, self._read(), "unknown" if record.watched else by)
        except GoalwardError as error:
            if by != "agent" and (by != "unknown" or not versions or os.path.lexists(self._file)):
                raise GoalwardError(f"{error} Put that right, and resume.") from None
            self._put_back(record.followed)
            news = f"{self._name} was deleted or broken during a turn, so it was put back."
            record = replace(record, news=(*record.news, news))
        self._record = replace(record, step=step, turn=goal.turn_count, suspected=False)
        if undo and record.holds is not None:
            self._record = self._without_agents_edits(ledger, self._record, record.holds)
        return standing(self._record.followed, run)

    def _without_agents_edits(self, ledger: TaskLedger, record: _Record, holds: str) -> _Record:
        """Undoes the agent's edits to the plan.

        A copy is kept, because they may really be the user's, saved while a command was running.
        """
        theirs, before, after = record.followed.text, record.followed.text.encode(), holds.encode()
        try:
            followed, _ = edited(record.followed, after, "goalward")
        except GoalwardError:  # the user has taken out every task but the agent's
            return replace(record, holds=None)
        news = record.news
        if _says_more_than_ticks(theirs, holds, self._name):
            copy = ledger.spare_copy(self._file.name, before)
            news += (f"The agent's edits to {self._name} are undone. If any was yours, take it from {copy}.",)
        if after != before and not self._swap(before, after):
            return record
        record = replace(record, followed=followed, holds=None, news=news)
        ledger.keep_plan(
            encode(record), (self.path, before, after, record.turn) if self.path and record.watched else None
        )
        return replace(record, step=ledger.last_step())

    def turn_ended(self, ledger: TaskLedger, goal: Goal, calls: Sequence[ToolCall]) -> None:
        record = self._record
        if record is None or record.watched or self.is_as_followed():
            return
        if was_edited_by(calls, self._file, goal, from_elsewhere=Path(goal.folder) != self._folder):
            self._record = replace(record, suspected=True)
            ledger.keep_plan(encode(self._record))

    def turn_begins(self, ledger: TaskLedger) -> None:
        """Notes that a turn has begun.

        A turn that a crash cuts short is never counted, but may edit the file.
        """
        record = self._record = self._record or self._stored(ledger)
        if record and not (record.watched or record.exposed):
            record = replace(record, exposed=True)
            ledger.keep_plan(encode(record))
            self._record = record

    def set_boxes(
        self, ledger: TaskLedger, states: Sequence[TaskState], turn: int, *, stopping: bool
    ) -> None:
        """Makes the boxes say what is done, and stores the record."""
        assert self._record, "the file is followed first"
        record = replace(self._record, exposed=False) if stopping else replace(self._record, news=())
        followed, written = record.followed, None
        plan = with_boxes(followed.plan, boxes_to_set(followed, states, stopping=stopping))
        before, after = followed.text.encode(), plan.text.encode()
        if after != before and self._swap(before, after):
            turn = _turn_to_tick(followed, states) or turn
            written = (self.path, before, after, turn) if self.path and record.watched else None
        else:
            plan = followed.plan
        proofs = {state.key: state.turns[-1] for state in states if state.status == "done" and state.proof}
        record = replace(record, followed=after_ticking(followed, plan, proofs))
        ledger.keep_plan(encode(record), written)
        self._record = record

    def tidy(self, ledger: TaskLedger, run: PlanRun, *, just_ran: bool) -> tuple[TaskState, ...]:
        """Called when the run stops, so that the file is left with no tick that was not earned."""
        self._record = self._record or self._stored(ledger)
        if self._record is None:
            return ()
        states = self.follow(ledger, replace(run, resumed=not just_ran), undo=True)
        self.set_boxes(ledger, states, run.whole.turn_count, stopping=True)
        return states

    def tick_of(self, key: int) -> Callable[[bytes], bytes]:
        """A function that ticks the task in another version of the file, if that version has the task."""
        followed = self.followed
        place = next((at for at, known in enumerate(followed.known) if known.key == key), None)

        def tick(content: bytes) -> bytes:
            with suppress(GoalwardError):
                other = read_plan(content, self._name)
                at = matched(other.items, followed.plan.items).get(place) if place is not None else None
                return content if at is None else with_tick(other, at)
            return content

        return tick

    def _first(self, ledger: TaskLedger, run: PlanRun) -> tuple[_Record, PlanRun]:
        """Makes a new record.

        If the old one was pruned, only tasks whose titles still match keep their state.
        """
        followed = as_found(self._read(), self._name)
        titles = {state.key: state.title for state in standing(followed, replace(run, tasks=()))}
        kept = tuple(state for state in run.tasks if titles.get(state.key) == state.title)
        watched = self.path is not None and ledger.watches(self.path)
        record = _Record(followed, ledger.last_step(), run.whole.turn_count, watched, reader=_READER)
        return record, replace(run, tasks=kept)

    def _moved(self, ledger: TaskLedger, record: _Record, since: float) -> _Record | None:
        changed = [*map(Path, record.places), *(self._folder / path for path in ledger.paths_changed())]
        if not (found := find_moved(record.followed.plan, self._file, self._folder, changed, since)):
            return None
        was, places = self._name, (*(record.places or [str(self._file)]), str(found))
        self._go_to(found)
        return replace(
            record,
            followed=replace(record.followed, name=self._name),
            watched=self.path is not None and ledger.watches(self.path),
            news=(*record.news, f"{was} was moved to {self._name}, and is followed there."),
            places=places,
        )

    def _go_to(self, file: Path) -> None:
        self._file = file
        self._name = self.path or file.name

    def _stored(self, ledger: TaskLedger) -> _Record | None:
        if not (text := ledger.plan_record()):
            return None
        record = decode(text, _Record)
        if record.places:
            self._go_to(Path(record.places[-1]))
        if record.reader < _READER:
            run_as = [(task.key, task.id, task.title) for task in self._run.tasks]
            record = replace(record, followed=read_anew(record.followed, run_as), reader=_READER)
        return record

    def _read(self) -> bytes:
        return read_plan_file(self._file, self._name)

    def _swap(self, before: bytes, after: bytes) -> bool:
        """In place, which keeps links, owner and permissions. False if someone has just changed the file."""
        try:
            with self._file.open("r+b") as file:
                if file.read(len(before) + 1) != before:
                    return False
                file.seek(0)
                file.write(after)
                file.truncate()
        except OSError as error:
            raise GoalwardError(
                f"Cannot tick {self._name}: {error.strerror}. Fix that, and resume."
            ) from None
        return True

    def _put_back(self, followed: Followed) -> None:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.write_bytes(followed.text.encode())
        except OSError as error:
            raise GoalwardError(f"Cannot put {self._name} back: {error.strerror}.") from None


def _turn_to_tick(followed: Followed, states: Sequence[TaskState]) -> int | None:
    """Of the latest task that is owed a tick. Tasks that run at once end out of order."""
    told = {known.key: known.ticked_for for known in followed.known}
    done = (state for state in states if state.proof and state.status == "done")
    return max((each.turns[-1] for each in done if told.get(each.key) != each.turns[-1]), default=None)


def _turn_of_own_ticks(followed: Followed, run: PlanRun, content: bytes | None) -> int | None:
    """If `content` is what `set_boxes` was writing when the run ended, before it could record that."""
    if content == followed.text.encode():
        return None
    states = standing(followed, run)
    turn = _turn_to_tick(followed, states)
    written = turn and with_boxes(followed.plan, boxes_to_set(followed, states, stopping=False)).text
    return turn if written and written.encode() == content else None


def _edited(ledger: TaskLedger, record: _Record, content: bytes, by: Editor) -> _Record:
    before, holds = record.followed.text, record.holds
    followed, news = edited(record.followed, content, by)
    if followed.text != before and by == "agent":
        holds = before if holds is None else holds
    elif followed.text != before and holds is not None:
        merged = ledger.carried_over(before.encode(), content, holds.encode())
        holds = None if merged is None else merged.decode()
        if merged is None and _says_more_than_ticks(before, record.holds or "", followed.name):
            news.append(
                f"The agent's edits to {followed.name} do not count. They were not undone, because you "
                "changed the same lines."
            )
    return replace(record, followed=followed, holds=holds, news=(*record.news, *news))


def _says_more_than_ticks(one: str, other: str, name: str) -> bool:
    """Whether the two texts differ in anything but their ticks."""
    plans = (read_plan(text.encode(), name) for text in (one, other))
    opened = (
        with_boxes(plan, {at: [False] * len(item.boxes) for at, item in enumerate(plan.items)})
        for plan in plans
    )
    return len({plan.text for plan in opened}) > 1
