"""The ledger as a commit and a plan need it: the work since the base, apart from everyone else's."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from goalward.checkpoints.entry import Change, blob_id
from goalward.checkpoints.journal import Journal
from goalward.checkpoints.labels import Reason, Step, is_foreign
from goalward.checkpoints.ledger import Ledger
from goalward.checkpoints.mentions import Mentions
from goalward.checkpoints.objects import Objects
from goalward.checkpoints.patch_file import write_patch
from goalward.checkpoints.rollback import Report, Restorer
from goalward.checkpoints.totals import changes_in
from goalward.checkpoints.view import LedgerView
from goalward.goal.evidence import NetChanges, ToolCall

# These are the agent's only in a file that it has changed anyway, as when a check formats its code.
_INCIDENTAL: tuple[Reason, ...] = ("check", "background")


@dataclass(frozen=True)
class OwnWork:
    """Each change leads from the file as it is now less the work, to the file as it is now."""

    changes: list[Change]
    entangled: list[str]  # someone has since changed the same lines
    doubtful: list[str]  # changed while the agent could have, though it seems not to have


class OpenCommit(NamedTuple):
    """One whose hooks have not been seen to end by themselves."""

    staged: str  # git's tree
    began: int  # in nanoseconds
    changes: list[Change]  # from then to this moment
    spare: Path  # a folder for copies


class TaskLedger(Ledger):
    @property
    def objects(self) -> Objects:
        return self._store.objects

    def note_bystanders(self, after: int, calls: Sequence[ToolCall]) -> None:
        """The agent wrote only what these calls edited, so it made no other change since that step."""
        inside = tuple(f"{path}/" for path in Mentions(self._folder, calls).edited)
        with self._open(write=True) as journal:
            steps = (step for step in journal.steps(after=after) if step.change.concerns_a_file)
            unnamed = (step for step in steps if step.reason in ("in_turn", "commanded"))
            if found := [step.id for step in unnamed if not step.path.startswith(inside)]:
                journal.set("bystanders", [*(journal.get("bystanders") or ()), *found])

    def last_step(self) -> int:
        with self._open(write=False) as journal:
            return journal.last_step()

    def whole_changes(self) -> NetChanges:
        """Since the goal's start, wherever the base is."""
        view = LedgerView(self._state, self._given_folder, self._goal_id) if self.base else self
        return view.net_changes()

    def own_work(self, skip: str | None) -> OwnWork:
        with self._open(write=False) as journal:
            steps = [step for step in journal.steps(after=self.base) if step.path != skip]
            own = _own_steps(journal, steps)
        totals = self._sum(step._replace(reason="named" if step.id in own else "claimed") for step in steps)
        changes = changes_in(totals, everyone=False)
        entangled = {change.path for change in changes if change.after != totals[change.path].now}
        unsure = (step for step in steps if step.id not in own and not is_foreign(step.reason))
        doubtful = {step.path for step in unsure if step.reason != "check" and step.change.concerns_a_file}
        return OwnWork(
            [change for change in changes if change.path not in entangled],
            sorted(entangled),
            sorted(path for path in doubtful if totals[path].start != totals[path].now),
        )

    def open_commit(self, staged: str) -> None:
        with self._open(write=True) as journal:
            journal.set("committing", [self._tracker.state(journal), staged, time.time_ns()])

    def close_commit(self) -> None:
        with self._open(write=True) as journal:
            journal.set("committing", None)

    def has_open_commit(self) -> bool:
        if not self.started():
            return False
        with self._open(write=False) as journal:
            return bool(journal.get("committing"))

    def commit_left_open(self) -> OpenCommit:
        with self._open(write=False) as journal:
            tree, staged, began = journal.get("committing")
        spare = self._file.with_suffix(".recovered") / f"commit-{began}"
        return OpenCommit(staged, began, self._moves_since(tree), spare)

    def set_aside(
        self, key: int, skip: str | None, turn: int, unsaved: Collection[str]
    ) -> tuple[Path | None, Report]:
        """Undoes the work since the base, and gives a patch of it. After a kill, it can be called again."""
        changes = self.own_work(skip).changes
        with self._restoring(unsaved) as restorer:
            journal = restorer.journal
            records = journal.get("set_aside") or {}
            first, _ = records.get(str(key)) or (0, 0)
            if is_new := first <= self.base:
                first = journal.last_step()
            # A name for each time: an earlier patch may hold what could not be brought back.
            patch = self._store.root / "set-aside" / f"{self._goal_id}-{key}-{first}.patch"
            if is_new:
                write_patch(patch, self._folder, self.objects, changes, self._tracker.privacy(journal))
                journal.set("set_aside", records | {str(key): [first, first]})
            steps = [step for step in journal.steps(after=self.base) if step.path != skip]
            report = restorer.take_back(steps, _own_steps(journal, steps), turn)
            journal.set("set_aside", records | {str(key): [first, journal.last_step()]})
            if not (journal.last_step() > first or changes):
                patch.unlink()
        return patch if patch.exists() else None, report

    def bring_back(self, key: int, turn: int, unsaved: Collection[str]) -> Report:
        """Redoes what `set_aside` undid, around whatever has changed since."""
        with self._restoring(unsaved) as restorer:
            return _brought_back(restorer, key, turn)

    def versions_of(self, path: str, after: int) -> tuple[list[tuple[Reason, bytes | None]], int]:
        """What each later step made of the file, and the last step. None is no file that can be read."""
        with self._open(write=False) as journal:
            steps, last = (
                [step for step in journal.steps(after=after) if step.path == path],
                journal.last_step(),
            )
        oids = {step.id: step.after.oid for step in steps if step.after and step.after.stored}
        blobs = self.objects.read(list(filter(None, oids.values())))
        return [(step.reason, blobs.get(oids.get(step.id, ""))) for step in steps], last

    def watches(self, path: str) -> bool:
        with self._open(write=False) as journal:
            return self._tracker.scope(journal).watches_path(path)

    def plan_record(self) -> str | None:
        with self._open(write=False) as journal:
            record: str | None = journal.get("plan")
            return record

    def keep_plan(self, record: str, written: tuple[str, bytes, bytes, int] | None = None) -> None:
        """`written` is Goalward's own change to the file: its path, before, after, and the turn."""
        with self._open(write=True) as journal:
            journal.set("plan", record)
            if written:
                path, before, after, turn = written
                entry = self._tracker.entries(journal, [path])[path]
                if entry and entry.oid == blob_id(before):
                    change = Change(path, entry, self._keep(after)._replace(mode=entry.mode))
                    journal.add_steps([Step(*change, "ticked", turn)])
                    self._tracker.note(journal, [change])
                    journal.add_tree(self._tracker.state(journal))


def _own_steps(journal: Journal, steps: Sequence[Step]) -> set[int]:
    others = set(journal.get("bystanders") or ())
    maybe = [step for step in steps if not is_foreign(step.reason) and step.reason != "shared"]
    paths = {step.path for step in maybe if step.reason not in _INCIDENTAL and step.id not in others}
    return {step.id for step in maybe if step.path in paths and step.id not in others}


def _brought_back(restorer: Restorer, key: int, turn: int) -> Report:
    journal = restorer.journal
    records = journal.get("set_aside") or {}
    if (span := records.pop(str(key), None)) is None:
        return Report()
    steps = journal.steps(after=span[0])
    report = restorer.take_back(
        steps, {step.id for step in steps if step.id <= span[1] and step.restore}, turn
    )
    journal.set("set_aside", records)
    return report
