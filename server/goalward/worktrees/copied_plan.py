"""A plan that is not committed is copied into the worktree, and goes back with its ticks. Blocking."""

import time
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from goalward.workspace.git.checkout import changed
from goalward.worktrees import leftovers
from goalward.worktrees.records import Worktree


def with_plan(worktree: Worktree, plan: Path) -> tuple[Worktree, str]:
    """The plan is ticked in the worktree. One that is not committed as it stands is copied there."""
    if not (plan.is_relative_to(worktree.repository) and plan.is_file()):
        return worktree, str(plan)
    path, content = plan.relative_to(worktree.repository), plan.read_bytes()
    copy = worktree.top / path
    if not copy.is_file() or path.as_posix() in changed(Path(worktree.repository), "HEAD"):
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
        worktree = replace(worktree, copied=path.as_posix(), copied_digest=sha256(content).hexdigest())
        worktree.save()
    return worktree, str(copy)


def plan_is_as_copied(worktree: Worktree) -> bool:
    """Whether the user has not edited their plan since it was copied in."""
    with suppress(OSError):
        theirs = Path(worktree.repository, worktree.copied or "").read_bytes()
        return sha256(theirs).hexdigest() == worktree.copied_digest
    return False


def note_merged(worktree: Worktree) -> str:
    """A plan that was copied in goes back with its ticks, unless the user has edited theirs since."""
    worktree, told = worktree.update(merged_at=time.time()), ""
    if worktree.copied:
        theirs, copy = Path(worktree.repository, worktree.copied), worktree.top / worktree.copied
        with suppress(OSError):
            if plan_is_as_copied(worktree):
                theirs.write_bytes(content := copy.read_bytes())
                worktree.update(copied_digest=sha256(content).hexdigest())
            elif leftovers.changed_plan(worktree):
                told = f"You have edited {worktree.copied}, so it is left as it is. The ticks are in {copy}."
    return told
