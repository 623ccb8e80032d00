"""Reverts, rollbacks and their undoing, recorded so that a kill at any moment loses nothing."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from goalward.checkpoints.agent_change import after_own
from goalward.checkpoints.entry import Change
from goalward.checkpoints.journal import Journal, entries_from
from goalward.checkpoints.objects import Objects
from goalward.checkpoints.tracker import Tracker
from goalward.checkpoints.writing import UNSAVED, Plan, achieved, carry_out, plan_undoing
from goalward.goal.errors import GoalwardError
from goalward.workspace.paths.names import shown


@dataclass(frozen=True)
class Restored:
    restored: tuple[str, ...]
    skipped: dict[str, str]  # why each was left alone


@dataclass(frozen=True)
class Restorer:
    folder: Path
    journal: Journal
    tracker: Tracker
    objects: Objects

    def revert(self, paths: Collection[str], unsaved: Collection[str]) -> Restored:
        parents = {parent.as_posix() for path in paths for parent in Path(path).parents}
        steps = [
            step
            for step in self.journal.steps_after(-1)
            if shown(step.path) in paths or (shown(step.path) in parents and not step.concerns_a_file)
        ]
        plan = plan_undoing(self.folder, steps, unsaved, partly=True)
        # It counts as part of the last turn, so that going back to that turn does not bring the files back.
        return self._perform(plan, self.journal.get("turn"))

    def rollback(self, turn: int, unsaved: Collection[str]) -> Restored:
        return self._perform(
            plan_undoing(self.folder, self.journal.steps_after(turn), unsaved, partly=False), None
        )

    def undo(self, unsaved: Collection[str]) -> Restored:
        restores = self.journal.get("restores")
        if not restores:
            raise GoalwardError("There is no rollback or revert to undo.")
        plan = plan_undoing(self.folder, self.journal.restore_steps(restores[-1]), unsaved, partly=False)
        restored = self._perform(plan, self.journal.restore_turn(restores[-1]), undoable=False)
        if UNSAVED not in plan.skipped.values():  # otherwise it can be finished once they are closed
            self.journal.set("restores", restores[:-1])
        return restored

    def record_progress(self) -> list[Change]:
        """Records what the restore in progress did. After a kill, the next process does so."""
        pending = self.journal.get("restoring")
        if not pending:
            return []
        done = achieved(self.folder, (Change(path, *entries_from(rest)) for path, *rest in pending["moves"]))
        number = self.journal.next_restore()
        self.journal.add_steps(done, pending["turn"], number)
        self.journal.save_nets(after_own(self.objects, self.journal.nets_of(done), done))
        self.tracker.note(self.journal, done)
        if done and pending["undoable"]:
            self.journal.set("restores", [*(self.journal.get("restores") or []), number])
        self.journal.set("restoring", None)
        return done

    def _perform(self, plan: Plan, turn: int | None, *, undoable: bool = True) -> Restored:
        self.journal.set("restoring", {"moves": plan.moves, "turn": turn, "undoable": undoable})
        self.journal.commit()
        skipped = plan.skipped | carry_out(self.folder, self.objects, plan.moves)
        done = [
            move.path for move in self.record_progress() if move.concerns_a_file and move.path not in skipped
        ]
        return Restored(
            tuple(sorted(map(shown, done))), {shown(path): skipped[path] for path in sorted(skipped)}
        )
