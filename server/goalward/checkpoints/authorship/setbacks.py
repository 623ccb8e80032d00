"""Undoing the agent's work since a step, and putting it back. After a kill, each can be called again."""

from collections.abc import Collection

from goalward.checkpoints.authorship.giving_back import GivingLedger
from goalward.checkpoints.records.journal import Journal
from goalward.checkpoints.records.labels import Step
from goalward.checkpoints.restoring.rollback import Report
from goalward.goal.records import replace
from goalward.workspace.paths.names import shown


class SetbackLedger(GivingLedger):
    def undo_since(
        self, since: int, skip: str | None, unsaved: Collection[str]
    ) -> tuple[tuple[str, ...], Report]:
        """Undoes the work, as a rollback.

        Returns the files changed, including those of an interrupted earlier call.
        """
        work = self.own_work(skip, to_undo=True)
        later = {step.path for step in work.steps if step.id > since and step.id not in work.own}
        with self._restoring(unsaved) as restorer:
            journal = restorer.journal
            if _restores(journal, since) is None:
                journal.set("undone_since", [since, journal.last_step()])
            report = restorer.roll_back(work.steps, {step for step in work.own if step > since})
            restores = _restores(journal, since) or ()
        paths = {shown(step.path) for step in restores if step.change.concerns_a_file}
        left = {shown(path): why for path, why in work.left.items() if path in later}
        return tuple(sorted(paths)), replace(report, left=left | report.left)

    def redo_since(self, since: int, unsaved: Collection[str]) -> Report:
        """Puts the undone work back around later changes. A version that collides with one is saved aside."""
        with self._restoring(unsaved) as restorer:
            journal, report = restorer.journal, Report()
            numbers = {step.restore for step in _restores(journal, since) or ()}
            for number in reversed(journal.get("restores") or ()):
                if number in numbers and journal.get("restores")[-1] == number:
                    one = restorer.undo(self._file.with_suffix(".recovered"))
                    report = Report(report.restored | one.restored, report.deleted | one.deleted, one.left)
            journal.set("undone_since", None)
            return report


def _restores(journal: Journal, since: int) -> list[Step] | None:
    key, began = journal.get("undone_since") or (None, 0)
    return [step for step in journal.steps(after=began) if step.restore] if key == since else None
