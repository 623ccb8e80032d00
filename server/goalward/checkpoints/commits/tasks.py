"""What the ledger keeps for a commit in progress, and for a plan and its tasks."""

import time
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from goalward.checkpoints.authorship.own_work import folders_of
from goalward.checkpoints.authorship.setbacks import SetbackLedger
from goalward.checkpoints.contents.entry import Change, blob_id
from goalward.checkpoints.contents.merge import Merge3, merge_all
from goalward.checkpoints.contents.patch_file import write_patch
from goalward.checkpoints.records.labels import Step
from goalward.checkpoints.restoring.rollback import Report, Restorer
from goalward.checkpoints.view import LedgerView
from goalward.goal.evidence import NetChanges
from goalward.goal.records import replace
from goalward.workspace.paths.names import shown


class OpenCommit(NamedTuple):
    """A commit whose hooks were started, and were not seen to finish."""

    staged: str  # git's tree
    began: int  # in nanoseconds
    changes: list[Change]  # what has changed in the workspace since it began
    spare: Path  # a folder for copies


class TaskLedger(SetbackLedger):
    def last_step(self) -> int:
        with self._open(write=False) as journal:
            return journal.last_step()

    def whole_changes(self) -> NetChanges:
        """The net changes since the goal's start, and not only since the current task's."""
        view = LedgerView(self._state, self._given_folder, self._goal_id) if self.base else self
        return view.net_changes()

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

    def patch_file(self, name: str) -> Path:
        return self._store.root / "set-aside" / f"{name}.patch"

    def changed_paths(self) -> list[str]:
        """The files that anyone has changed since the base."""
        with self._open(write=False) as journal:
            steps = journal.steps(after=self.base)
        return sorted({step.path for step in steps if step.change.concerns_a_file})

    def rolled_back_paths(self) -> set[str]:
        """The files whose last change was a rollback that can still be undone."""
        with self._open(write=False) as journal:
            restores = journal.get("restores")
            last = {step.path: step for step in journal.steps()} if restores else {}
        return {path for path, step in last.items() if step.restore in restores}

    def adopt(self, paths: Collection[str], turn: int, *, after: int) -> None:
        """Labels the last change to each of these files as the agent's in that turn, although git made it.

        Only changes after that step count.
        """
        with self._open(write=True) as journal:
            wanted = {*paths, *folders_of(paths)}
            last = {step.path: step for step in journal.steps(after=after) if step.path in wanted}
            journal.adopt_rollbacks(turn)
            journal.set("turn", max(turn, journal.get("turn") or 0))
            journal.relabel(last.values(), "named", turn)

    def set_aside(
        self, key: int, skip: str | None, turn: int, unsaved: Collection[str]
    ) -> tuple[Path | None, Report]:
        """Undoes the work since the base, and gives a patch of it. After a kill, it can be called again."""
        work = self.own_work(skip, to_undo=True)
        changes = work.changes
        with self._restoring(unsaved) as restorer:
            journal = restorer.journal
            records = journal.get("set_aside") or {}
            first, _ = records.get(str(key)) or (0, 0)
            if is_new := first <= self.base:
                first = journal.last_step()
            # Use a new name each time, since an earlier patch may hold work that could not be brought back.
            patch = self.patch_file(f"{self._goal_id}-{key}-{first}")
            if is_new:
                write_patch(patch, self._folder, self.objects, changes, self._tracker.privacy(journal))
                journal.set("set_aside", records | {str(key): [first, first]})
            report = restorer.take_back(work.steps, work.own, turn)
            journal.set("set_aside", records | {str(key): [first, journal.last_step()]})
            if not (journal.last_step() > first or changes):
                patch.unlink()
        left = {shown(path): why for path, why in work.left.items()}
        return patch if patch.exists() else None, replace(report, left=report.left | left)

    def bring_back(self, key: int, turn: int, unsaved: Collection[str]) -> Report:
        """Redoes what `set_aside` undid, around whatever has changed since."""
        with self._restoring(unsaved) as restorer:
            return _brought_back(restorer, key, turn)

    def versions_of(self, path: str, after: int) -> tuple[list[tuple[Step, bytes | None]], int]:
        """The file's contents after each later step, and the last step.

        Contents are None if missing or not stored.
        """
        with self._open(write=False) as journal:
            steps, last = (
                [step for step in journal.steps(after=after) if step.path == path],
                journal.last_step(),
            )
        oids = {step.id: step.after.oid for step in steps if step.after and step.after.stored}
        blobs = self.objects.read(list(filter(None, oids.values())))
        return [(step, blobs.get(oids.get(step.id, ""))) for step in steps], last

    def paths_changed(self) -> list[str]:
        """The paths that have changed since the goal's start, the latest first."""
        with self._open(write=False) as journal:
            return list(dict.fromkeys(step.path for step in reversed(journal.steps()) if step.after))

    def carried_over(self, base: bytes, changed: bytes, onto: bytes) -> bytes | None:
        """`onto` with the change from `base` to `changed`, or None if the two are to the same lines."""
        merge = Merge3(*map(self._keep, (base, changed, onto)))
        entry, clean = merge_all(self.objects, [merge])[merge]
        return self.objects.read([entry.oid])[entry.oid] if clean and entry else None

    def spare_copy(self, name: str, content: bytes) -> Path:
        file = self._file.with_suffix(".recovered") / f"step-{self.last_step()}-{blob_id(content)[:8]}" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        return file

    def watches(self, path: str) -> bool:
        with self._open(write=False) as journal:
            return self._tracker.scope(journal).watches_path(path)

    def plan_record(self) -> str | None:
        with self._open(write=False) as journal:
            record: str | None = journal.get("plan")
            return record

    def own_ticks(self, step: Step, turn: int) -> None:
        """Labels a change to the plan as Goalward's ticks for that turn, so that a rollback undoes it."""
        with self._open(write=True) as journal:
            journal.relabel([step], "ticked", turn)

    def keep_plan(self, record: str, written: tuple[str, bytes, bytes, int] | None = None) -> None:
        """Stores the plan's record.

        `written` is Goalward's own edit to the file: path, before, after and turn.
        """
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
