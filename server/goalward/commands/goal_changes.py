"""The changes that a person is shown for a goal, as a patch or file by file. Blocking."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from goalward.checkpoints.view import LedgerView
from goalward.commands.task_work import Work, work_of, working_apart
from goalward.goal.state import Goal
from goalward.workspace.git.command import git
from goalward.worktrees.preview import MergePreview
from goalward.worktrees.records import worktree_at


class Recorded(Struct, frozen=True):
    """As the checkpoints have them."""

    view: LedgerView
    turns: tuple[int, ...] | None
    everyone: bool

    def diff(self) -> str:
        return self.view.diff(self.turns, everyone=self.everyone)

    def paths(self) -> list[str]:
        return [file.path for file in self.view.files(self.turns, everyone=self.everyone, as_shown=True)]

    def versions(self, path: str) -> tuple[bytes | None, bytes | None]:
        found = self.view.versions(path.__eq__, self.turns, everyone=self.everyone, as_shown=True)
        return found.get(path, (None, None))


def changes_of(
    state: Path,
    goal: Goal,
    history: Sequence[Goal],
    turn: int | None = None,
    task: str | None = None,
    *,
    everyone: bool = False,
) -> Recorded | MergePreview | None:
    """The changes to show, or None if the goal has not begun. `history` has the folder's goals, newest first.

    For a worktree's latest goal, the whole diff is what its merge would bring, while there is something to
    merge.
    """
    if task and (away := working_apart(goal, task)):
        view = LedgerView(state, Path(away.folder), away.id)
        return Recorded(view, None, everyone) if view.started() else None
    work, folder = work_of(goal, turn, task), Path(goal.folder)
    if goal.baseline is None and not goal.turn_count:
        return None
    is_all = work == Work(goal.id, None) and not everyone and history[0].id == goal.id
    if is_all and (worktree := worktree_at(state, folder)) and worktree.exists:
        preview = MergePreview(state, worktree, history)
        if not worktree.merged_at or preview.paths():
            return preview
    return Recorded(LedgerView(state, folder, work.goal_id), work.turns, everyone)


def summary_of(patch: str, anywhere: Path) -> str:
    """A line for each file.

    Git runs outside any repository, or it would leave out files beyond its folder.
    """
    options = ("-c", "core.quotePath=false", "apply", "--stat")
    stat = git(anywhere, *options, stdin=patch.encode(errors="replace"), env={"GIT_DIR": os.devnull})
    return stat.decode(errors="replace")
