"""Reverts, rollbacks and their undoing, recorded so that a kill at any moment loses nothing."""

from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from goalward.checkpoints.contents.entry import Change
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.disk.writing import NO_COPY, achieved, carry_out
from goalward.checkpoints.records.journal import Journal, entries_from
from goalward.checkpoints.records.labels import LABELS, MAYBE_THE_USERS, ONLY_COPIES, Step, is_foreign
from goalward.checkpoints.records.tracker import Tracker
from goalward.checkpoints.restoring.undoing import (
    ENTANGLED,
    STRANDED,
    Plan,
    covering,
    left_standing,
    plan_undoing,
)
from goalward.goal.errors import GoalwardError
from goalward.workspace.paths.names import shown

NOTHING_TO_UNDO = "There is no rollback or revert to undo."


class Report(Struct, frozen=True):
    """Each path with its reason."""

    restored: dict[str, str] = {}
    deleted: dict[str, str] = {}
    left: dict[str, str] = {}

    @property
    def changed(self) -> tuple[str, ...]:
        return tuple(sorted(self.restored | self.deleted))


class Restorer(Struct, frozen=True):
    """`keep` names files and folders to leave alone. With `dry_run`, nothing is written."""

    folder: Path
    journal: Journal
    tracker: Tracker
    objects: Objects
    unsaved: Collection[str] = ()
    keep: Collection[str] = ()
    dry_run: bool = False

    def revert(self, paths: Collection[str]) -> Report:
        """The user has asked for these very paths, so changes of unknown origin go too."""
        parents = {parent.as_posix() for path in paths for parent in Path(path).parents}
        log = [
            step
            for step in self.journal.steps()
            if shown(step.path) in paths or (shown(step.path) in parents and not step.change.concerns_a_file)
        ]
        undone = [step for step in log if not is_foreign(step.reason) and step.reason not in ONLY_COPIES]
        plan = self._plan(log, {step.id for step in undone})
        # Relabel the steps in doubt. Otherwise a later rollback would undo this revert, but not those steps,
        # and so bring them back.
        doubtful = (s for s in undone if not LABELS[s.reason].undone and s.path in plan.reasons)
        self.journal.relabel(doubtful, "reverted")
        plan.left = left_standing((step for step in log if step.reason in ONLY_COPIES), plan) | plan.left
        plan.left = {path: why for path, why in plan.left.items() if shown(path) in paths}
        # It counts as part of the last turn, so that going back to that turn does not bring the files back.
        return self._perform(plan, self.journal.get("turn"))

    def rollback(self, turn: int, *, before: bool) -> Report:
        """To the end of `turn`, or to its start, which comes after any rollback that led up to it."""
        log = self.journal.steps()
        if before and (began := (self.journal.get("began") or {}).get(str(turn))):
            later = [step for step in log if step.id > began]
        else:
            last = turn - 1 if before else turn
            later = [step for step in log if not last or step.turn is None or step.turn > last]
        plan = self._plan(log, {step.id for step in later if LABELS[step.reason].undone})
        plan.left |= {p: why for p, why in left_standing(later, plan).items() if not self._explained(plan, p)}
        report = self._perform(plan, None)
        spared = [step.id for step in later if step.reason in MAYBE_THE_USERS]
        if spared and report.changed and not self.dry_run:
            number = str(self.journal.get("restores")[-1])
            self.journal.set("spared", (self.journal.get("spared") or {}) | {number: spared})
        return report

    def take_back(self, log: list[Step], steps: Collection[int], turn: int) -> Report:
        """Undoes these steps, as part of that turn. `rollback undo` cannot take this back."""
        return self._perform(self._plan(log, steps), turn, undoable=False)

    def roll_back(self, log: list[Step], steps: Collection[int]) -> Report:
        """Undoes these steps as a rollback does: `undo`, or going to their turn, takes that back."""
        return self._perform(self._plan(log, steps), None)

    def put(self, plan: Plan, spare: Path) -> Report:
        """Carries out a plan as part of the last turn.

        A version that collides is saved under `spare` instead.
        """
        self._set_aside(plan, spare)
        return self._perform(plan, self.journal.get("turn"), undoable=False)

    def undo(self, spare: Path) -> Report:
        """A version that collides with later edits is written under the folder `spare` instead."""
        restores = self.journal.get("restores")
        if not restores:
            raise GoalwardError(NOTHING_TO_UNDO)
        log = self.journal.steps()
        undone = [step for step in log if step.restore == restores[-1]]
        plan = self._plan(log, {step.id for step in undone})
        plan.reasons = dict.fromkeys(plan.reasons, "as it was before the rollback")
        if not self.dry_run:
            self._set_aside(plan, spare / str(restores[-1]))
        report = self._perform(plan, undone[0].turn, undoable=False)
        # Keep the restore on the list if a file was left for a passing reason, so that another undo can
        # finish it.
        lasting = (ENTANGLED, NO_COPY, STRANDED)
        if not self.dry_run and all(why.startswith(lasting) for why in report.left.values()):
            self.journal.set("restores", restores[:-1])
        return report

    def record_progress(self) -> list[Change]:
        """Records what the restore in progress did. After a kill, the next process does so."""
        pending = self.journal.get("restoring")
        if not pending:
            return []
        done = achieved(self.folder, (Change(path, *entries_from(rest)) for path, *rest in pending["moves"]))
        restores = self.journal.get("restores") or []
        number = max([self.journal.last_step(), *restores]) + 1
        self.journal.add_steps(Step(*change, "restored", pending["turn"], number) for change in done)
        self.tracker.note(self.journal, done)
        self.journal.add_tree(self.tracker.state(self.journal))
        if done:
            failed = {path for path, *_ in pending["moves"]} - {change.path for change in done}
            undid = {path: steps for path, steps in pending.get("undoes", {}).items() if path not in failed}
            self.journal.set("undid", (self.journal.get("undid") or {}) | {str(number): undid})
        if done and pending["undoable"]:
            self.journal.set("restores", [*restores, number])
        self.journal.set("restoring", None)
        return done

    def _plan(self, log: list[Step], undone: Collection[int]) -> Plan:
        paths = {step.path for step in log}
        for name in self.keep:
            if not any(map(covering([name]), paths)):
                raise GoalwardError(
                    f"Nothing named {name} has changed, so it cannot be kept. Nothing was done."
                )
        return plan_undoing(
            self.folder, self.objects, log, lambda step: step.id in undone, self.unsaved, covering(self.keep)
        )

    @staticmethod
    def _explained(plan: Plan, path: str) -> bool:
        return plan.left.get(path, STRANDED) != STRANDED

    def _set_aside(self, plan: Plan, place: Path) -> None:
        for path, entry in plan.unreached.items():
            (place / path).parent.mkdir(parents=True, exist_ok=True)
            (place / path).write_bytes(self.objects.read([entry.oid])[entry.oid])
            plan.left[path] += f"; the earlier version is in {shown(str(place / path))}"

    def _perform(self, plan: Plan, turn: int | None, *, undoable: bool = True) -> Report:
        moves, left = plan.moves, plan.left
        if not self.dry_run:
            pending = {"moves": moves, "turn": turn, "undoable": undoable, "undoes": plan.undoes}
            self.journal.set("restoring", pending)
            self.journal.commit()
            left = left | carry_out(self.folder, self.objects, moves)
            moves = self.record_progress()
        report = Report(left={shown(path): left[path] for path in sorted(left)})
        for move in sorted(moves, key=lambda move: move.path):
            if move.concerns_a_file and move.path not in left:
                outcome = report.restored if move.of_files().after else report.deleted
                outcome[shown(move.path)] = plan.reasons[move.path]
        return report
