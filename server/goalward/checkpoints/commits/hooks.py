"""Restoring the user's uncommitted work when a commit hook had stashed it and was then stopped."""

from collections.abc import Iterator
from pathlib import Path

from goalward.checkpoints.commits.staging import Staging
from goalward.checkpoints.commits.tasks import TaskLedger
from goalward.checkpoints.contents.entry import Change
from goalward.checkpoints.disk.writing import carry_out, with_contents
from goalward.checkpoints.labelling.period import times_of
from goalward.goal.text import listed
from goalward.workspace.git.commits import Committer
from goalward.workspace.paths.names import shown


def mend_after_hooks(ledger: TaskLedger, folder: Path, swept_at: int | None = None) -> list[str]:
    """Restores the work, and returns warnings for the user. Call it before the next snapshot.

    A file is overwritten only if it is exactly as it was staged, since anything else may be the user's edit.
    The same goes for a change after `swept_at`, when a dead owner's hooks were known to be gone.
    """
    commit = ledger.commit_left_open()
    staged = Staging(Committer(folder), ledger.objects, commit.staged, commit.staged)
    undoing = [Change(path, now, before) for path, before, now in commit.changes]
    moves = [
        move
        for move in undoing
        if staged.is_in_head(move.path, move.before)
        and not commit.began < (swept_at or 0) < times_of(folder / move.path)[1]
    ]
    failed = carry_out(folder, ledger.objects, moves)
    back = {move.path for move in moves} - failed.keys()
    left = [
        move
        for move in undoing
        if move.path not in back and move.after and not staged.is_in_head(move.path, move.after)
    ]
    for move, content in with_contents(ledger.objects, left):
        if content is not None:
            (commit.spare / move.path).parent.mkdir(parents=True, exist_ok=True)
            (commit.spare / move.path).write_bytes(content)
    ledger.close_commit()
    return list(_told(back, {move.path for move in left}, commit.spare))


def _told(back: set[str], left: set[str], spare: Path) -> Iterator[str]:
    if back:
        names = listed(sorted(map(shown, back)))
        yield f"A hook was cut short while it held your uncommitted work, which was put back: {names}."
    if left:
        copies = f" The earlier versions are in {shown(str(spare))}." if spare.exists() else ""
        names = listed(sorted(map(shown, left)))
        yield f"A hook was cut short, and may have taken uncommitted work out of {names}.{copies}"
