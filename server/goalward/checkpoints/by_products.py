"""Telling what only a goal's setup and checks have written from everyone's work."""

from goalward.checkpoints.labels import is_foreign, leading
from goalward.checkpoints.view import LedgerView
from goalward.workspace.paths.names import shown


class ByProducts(LedgerView):
    def changed(self) -> dict[str, bool]:
        """Whether each changed file is one, as of the last snapshot. An edit of the user's makes it work."""
        with self._open(write=False) as journal:
            totals = self._totalled(journal, None, None)
        return {
            shown(path): leading(total.reasons).author == "check" and not any(map(is_foreign, total.reasons))
            for path, total in totals.items()
            if total.reasons and total.start != total.now
        }
