"""Telling the user's saves from the agent's. VS Code's Local agent edits and saves through the editor too."""

import logging
from pathlib import Path

from goalward.checkpoints.labelling.mentions import workspace_paths
from goalward.checkpoints.ledger import Ledger
from goalward.checkpoints.records.user_edits import EditKind
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import ToolCall
from goalward.goal.state import Goal
from goalward.ports import BufferEdit
from goalward.runner.checkpoints import Checkpoints
from goalward.runner.host import Host

log = logging.getLogger(__name__)


def note_edit(ledger: Ledger, edit: BufferEdit, kind: EditKind = "saved") -> None:
    """Blocks. An edit that cannot be noted merely stays unlabelled."""
    try:
        ledger.note_edit(edit.file, kind, edit.base, edit.text)
    except GoalwardError as error:
        log.warning("A save was not recorded: %s", error)


class EditorEdits:
    def __init__(self, host: Host, checkpoints: Checkpoints) -> None:
        self._host = host
        self._checkpoints = checkpoints
        self.saved: set[Path] = set()  # files that anyone saved in this turn
        # files that the agent edited in this turn; True until it saves them
        self._edited: dict[Path, bool] = {}

    def turn_ended(self) -> set[Path]:
        saved, self.saved, self._edited = self.saved, set(), {}
        return saved

    def call_made(self, goal: Goal, call: ToolCall) -> None:
        if not goal.capabilities.saves_through_editor or call.kind != "edit":
            return
        files = {Path(goal.folder, inside) for inside in workspace_paths(Path(goal.folder), call.paths)}
        for edit in self._host.unsaved_edits():
            if edit.file in files and edit.file not in self._edited:
                self._note(edit, "unsaved")
        self._edited |= dict.fromkeys(files, True)

    def file_saved(self, edit: BufferEdit) -> None:
        self.saved.add(edit.file)
        if self._edited.get(edit.file):
            self._edited[edit.file] = False
        else:
            self._note(edit, "shared" if edit.file in self._edited else "saved")

    def _note(self, edit: BufferEdit, kind: EditKind) -> None:
        self._checkpoints.use(lambda ledger: note_edit(ledger, edit, kind))
