"""Which branch a folder is on."""

import os
import re
from pathlib import Path

from goalward.workspace.git.repository import Repository, read_text
from goalward.workspace.paths.names import shown

_HEADS = "refs/heads/"


def current_branch(folder: Path) -> str | None:
    """None outside git or when detached. During a rebase or a bisect, the branch being worked on."""
    repository = Repository.around(folder)
    if repository is None:
        return None
    head = _head(repository)
    if head.startswith(_HEADS):
        return shown(head.removeprefix(_HEADS))
    for note in ("rebase-merge/head-name", "rebase-apply/head-name"):
        rebased = read_text(repository.git_dir / note).strip()
        if rebased.startswith(_HEADS):
            return shown(rebased.removeprefix(_HEADS))
    bisected = read_text(repository.git_dir / "BISECT_START").strip()
    return shown(bisected) if bisected and not re.fullmatch("[0-9a-f]{40,64}", bisected) else None


def branches(folder: Path) -> frozenset[str]:
    """The local branches that have a commit."""
    if Repository.around(folder) is None:
        return frozenset()
    names = _answer(folder, "for-each-ref", "--format=%(refname:strip=2)", _HEADS)
    return frozenset(shown(os.fsdecode(name)) for name in names.splitlines())


def _head(repository: Repository) -> str:
    head = read_text(repository.git_dir / "HEAD").strip().removeprefix("ref: ")
    if head != f"{_HEADS}.invalid":
        return head
    # The reftable format leaves that placeholder in the file, and only git can read the real value.
    return os.fsdecode(_answer(repository.top, "symbolic-ref", "-q", "HEAD")).strip()


def _answer(folder: Path, *arguments: str) -> bytes:
    """Empty if git refuses, as it does in a repository that belongs to another user."""
    from goalward.workspace.git.command import GitError, git  # `status` seldom needs it

    try:
        return git(folder, *arguments)
    except GitError:
        return b""
