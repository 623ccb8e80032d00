"""A plan that is not committed is copied into the worktree, and goes back with its ticks. Blocking."""

import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from goalward.goal.records import replace
from goalward.plans.file.merging import with_ticks_of
from goalward.workspace.git.checkout import changed
from goalward.worktrees import leftovers
from goalward.worktrees.records import Worktree, own_file


def with_plan(worktree: Worktree, plan: Path) -> tuple[Worktree, str]:
    """Returns the plan's path in the worktree, after copying it there if it has uncommitted changes."""
    if not (plan.is_relative_to(worktree.repository) and plan.is_file()):
        return worktree, str(plan)
    path, content = plan.relative_to(worktree.repository), plan.read_bytes()
    copy = worktree.top / path
    if not copy.is_file() or path.as_posix() in changed(Path(worktree.repository), "HEAD"):
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
        worktree = replace(worktree, copied=path.as_posix(), copied_digest=sha256(content).hexdigest())
        worktree.save()
        _as_copied(worktree).write_bytes(content)
    return worktree, str(copy)


def plan_is_as_copied(worktree: Worktree) -> bool:
    """Whether the user has not edited their plan since it was copied in."""
    with suppress(OSError):
        theirs = Path(worktree.repository, worktree.copied or "").read_bytes()
        return sha256(theirs).hexdigest() == worktree.copied_digest
    return False


def note_merged(worktree: Worktree) -> str:
    """Records the merge, and copies back a plan that was copied in.

    If the user has edited theirs, only the ticks are copied.
    """
    worktree, told = worktree.update(merged_at=time.time()), ""
    if worktree.copied:
        theirs, copy = Path(worktree.repository, worktree.copied), worktree.top / worktree.copied
        with suppress(OSError):
            content = copy.read_bytes()
            back = content if plan_is_as_copied(worktree) else _ticked(worktree, content, theirs)
            if back is not None:
                theirs.write_bytes(back)
                worktree.update(copied_digest=sha256(content).hexdigest())
                _as_copied(worktree).write_bytes(content)
            elif leftovers.changed_plan(worktree):
                told = f"You have edited {worktree.copied}, so it is left as it is. The ticks are in {copy}."
    return told


def _ticked(worktree: Worktree, copy: bytes, theirs: Path) -> bytes | None:
    with suppress(OSError):  # a worktree that was rebuilt has no record of how the plan began
        edited = theirs.read_bytes()
        ticked = with_ticks_of(theirs.name, _as_copied(worktree).read_bytes(), copy, edited)
        return ticked if ticked != edited else None
    return None


def _as_copied(worktree: Worktree) -> Path:
    return own_file(worktree.top, "goalward-plan")
