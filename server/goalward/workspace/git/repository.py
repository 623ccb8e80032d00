"""Where the user's repository keeps its files. Nothing here starts a process."""

import os
from pathlib import Path

from msgspec import Struct


class Repository(Struct, frozen=True):
    top: Path
    git_dir: Path  # this worktree's HEAD and index
    common_dir: Path  # the objects and refs that linked worktrees share

    @classmethod
    def at(cls, folder: Path) -> "Repository | None":
        git_dir = folder / ".git"
        link = read_text(git_dir).strip()
        if link.startswith("gitdir: "):
            git_dir = folder / link.removeprefix("gitdir: ")
        if not os.access(git_dir / "HEAD", os.R_OK):
            return None
        return cls(folder, git_dir, git_dir / read_text(git_dir / "commondir").strip())

    @classmethod
    def around(cls, folder: Path) -> "Repository | None":
        folder = folder.resolve()
        return next(filter(None, map(cls.at, (folder, *folder.parents))), None)


def read_text(path: Path) -> str:
    """A file that git treats as optional: empty unless it is a readable, regular file."""
    try:
        return os.fsdecode(path.read_bytes()) if path.is_file() else ""
    except (OSError, UnicodeError):
        return ""
