"""Telling a worktree's by-products, which only its setup and checks have written, from real work."""

from goalward.checkpoints.authorship.own_work import own_steps
from goalward.checkpoints.records.labels import is_foreign, leading
from goalward.checkpoints.view import LedgerView
from goalward.workspace.paths.names import shown


class ByProducts(LedgerView):
    def changed(self) -> dict[str, bool]:
        """For each changed file, whether it is a by-product. Lock files and generated code count as work."""
        with self._open(write=False) as journal:
            totals, steps = self._totalled(journal, None, None), journal.steps()
            own = own_steps(journal, steps, in_worktree=True)
        work = {step.path for step in steps if step.id in own and not step.restore}
        return {
            shown(path): leading(total.reasons).author == "check"
            and not (path in work or any(map(is_foreign, total.reasons)))
            for path, total in totals.items()
            if total.reasons and total.start != total.now
        }
