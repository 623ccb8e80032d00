"""A plan's ticks in a merge. To git, ticks on neighbouring lines are a conflict. Blocking."""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from goalward.plans.file.merging import merged, with_ticks_of
from goalward.plans.file.reading import MAX_PLAN_BYTES
from goalward.workspace.git.as_user import as_user
from goalward.workspace.git.command import GitError, git


def resolve(top: Path, conflicts: Iterable[str]) -> list[str]:
    """Stages the files in which only ticks conflict, and gives the others."""
    left = []
    for path in conflicts:
        base, ours, theirs = (_version(top, f":{stage}:{path}") for stage in (1, 2, 3))
        if base and ours and theirs and (content := merged(path, base, ours, theirs, _merge_lines)):
            (top / path).write_bytes(content)
            as_user(top, "add", f":(literal){path}")
        else:
            left.append(path)
    return left


def ticked_on_disk(top: Path, path: str, before: str, after: str) -> bytes | None:
    """The file on disk plus the ticks made between those commits. None if they changed more than ticks."""
    base, ticked = (_version(top, f"{commit}:{path}") for commit in (before, after))
    with suppress(OSError):
        if base and ticked and not (top / path).is_symlink():
            return with_ticks_of(path, base, ticked, (top / path).read_bytes())
    return None


def _version(top: Path, name: str) -> bytes | None:
    """With the line endings that a checkout would give it."""
    with suppress(GitError):  # that side does not have it
        if int(git(top, "cat-file", "-s", name)) <= MAX_PLAN_BYTES:
            return git(top, "cat-file", "--filters", name)
    return None


def _merge_lines(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    with tempfile.TemporaryDirectory(prefix="goalward-") as scratch, suppress(GitError):
        for name, content in (("ours", ours), ("base", base), ("theirs", theirs)):
            Path(scratch, name).write_bytes(content)
        return git(Path(scratch), "merge-file", "--stdout", "ours", "base", "theirs")
    return None
