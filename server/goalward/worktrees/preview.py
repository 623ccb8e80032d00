"""What `merge` would bring into the user's branch, without trying it. Blocking.

A goal's checkpoints measure from where it began. Once its branch has taken in the user's, as it does when the
agent resolves a conflict, they also hold other people's work, which the merge will not bring.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from goalward.goal.state import Goal
from goalward.workspace.git.as_user import as_user
from goalward.workspace.git.checkout import head
from goalward.workspace.git.command import GitError, git, lines
from goalward.workspace.git.operations import under_way
from goalward.worktrees.by_products import by_products
from goalward.worktrees.own_commits import unmerged_commits
from goalward.worktrees.records import Worktree
from goalward.worktrees.work import announce, new_work_in

_AS_A_PATCH = ("--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")


class MergePreview:
    """Paths are relative to the goal's folder, except in the patch, which is for the top of the checkout."""

    def __init__(self, state: Path, worktree: Worktree, goals: Sequence[Goal]) -> None:
        self._state = state
        self._worktree = worktree
        self._goals = goals

    def diff(self) -> str:
        patch = self._compared(*_AS_A_PATCH)
        return patch and os.fsencode(patch).decode(errors="replace") + "\n"

    def paths(self) -> list[str]:
        top, folder = self._worktree.top, self._worktree.folder
        found = filter(None, self._compared("--name-only", "-z").split("\0"))
        return [Path(os.path.relpath(top / path, folder)).as_posix() for path in found]

    def versions(self, path: str) -> tuple[bytes | None, bytes | None]:
        """Before and after the merge. None is no file."""
        folder, before, after = self._worktree.folder, None, None
        with suppress(GitError):
            before = git(folder, "cat-file", "--filters", f"{self._base}:./{path}")
        with suppress(OSError):
            after = (
                os.fsencode(file.readlink()) if (file := folder / path).is_symlink() else file.read_bytes()
            )
        return before, after

    def _compared(self, *options: str) -> str:
        top, plan = self._worktree.top, self._worktree.copied
        spared = [f":(exclude,literal){plan}"] if plan else []
        with self._index_with_the_work() as env:
            return as_user(
                top, "diff", "--no-renames", "--no-relative", *options, self._base, "--", *spared, env=env
            )

    @cached_property
    def _base(self) -> str:
        """The newest of the user's commits that the worktree holds."""
        top = self._worktree.top
        tip = head(top)
        own = unmerged_commits(self._worktree, tip).own
        parents = as_user(top, "rev-list", "--no-walk=unsorted", "--parents", "--stdin", stdin=lines(own))
        theirs = [commit for commit in parents.split() if commit not in own] if own else [tip]
        if under_way(top) == "merge":  # its conflicts may be resolved, and `merge` will conclude it
            theirs.append(as_user(top, "rev-parse", "MERGE_HEAD"))
        newest = as_user(top, "merge-base", "--independent", *theirs).split()
        return next(commit for commit in reversed(theirs) if commit in newest)

    @contextmanager
    def _index_with_the_work(self) -> Iterator[dict[str, str]]:
        """A temporary index that includes new files.

        `git diff` sees only files in the index, and the worktree's own index belongs to the agent.
        """
        top = self._worktree.top
        products = by_products(self._state, self._worktree, self._goals)
        new = new_work_in(self._worktree, products)
        index = as_user(top, "rev-parse", "--git-path", "index")
        with tempfile.TemporaryDirectory(prefix="goalward-") as scratch:
            env = {"GIT_INDEX_FILE": str(shutil.copy2(top / index, scratch))}
            announce(top, new, env)
            yield env
