"""What a checkout holds. Paths are relative to its top. Blocking."""

from pathlib import Path

from goalward.workspace.git.as_user import as_user, names, succeeds


def head(top: Path) -> str:
    return as_user(top, "rev-parse", "HEAD")


def contains(top: Path, commit: str, ancestor: str) -> bool:
    return succeeds(top, "merge-base", "--is-ancestor", ancestor, commit)


def changed(top: Path, *revisions: str) -> list[str]:
    return names(top, "diff", "--name-only", "--no-renames", "--no-relative", *revisions, "--")


def untracked(top: Path) -> list[str]:
    return names(top, "ls-files", "--others", "--exclude-standard")
