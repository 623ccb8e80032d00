"""The marks skip-worktree and assume-unchanged, with which a user hides their edits of a file from git."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

# Runs git at the top of a checkout, with `stdin` as a keyword, and gives its output.
Git = Callable[..., bytes | str]


def edited_behind_marks(git: Git, top: Path, paths: Collection[str]) -> set[str]:
    """The paths whose edits a mark hides from `git diff`.

    A file that a sparse checkout leaves out is not an edit.
    """
    marked = {path for each in _marks_of(git, paths).values() for path in each}
    files = (path for path in marked if (top / path).is_file() and not (top / path).is_symlink())
    return {path for path in files if git("hash-object", "--", path) != git("rev-parse", f":0:{path}")}


def unmark(git: Git, paths: Collection[str]) -> bool:
    """Removes the paths' marks, and returns whether any had one."""
    marks = _marks_of(git, paths)
    for mark, marked in marks.items():
        _update(git, f"--no-{mark}", marked)
    return bool(marks)


@contextmanager
def marks_kept(git: Git, paths: Collection[str]) -> Iterator[None]:
    """Git drops the marks of an index entry that it replaces. This puts them back."""
    marks = _marks_of(git, paths)
    try:
        yield
    finally:
        present = set(os.fsdecode(git("ls-files", "-z")).split("\0")) if marks else set()
        for mark, marked in marks.items():
            _update(git, f"--{mark}", present.intersection(marked))


def _marks_of(git: Git, paths: Collection[str]) -> dict[str, list[str]]:
    """For each mark, those of the paths that have it."""
    listing = os.fsdecode(git("ls-files", "-v", "-z")) if paths else ""
    tags = {row[2:]: row[0] for row in listing.split("\0")[:-1] if row[0] != "H" and row[2:] in paths}
    marks = {
        "skip-worktree": [path for path, tag in tags.items() if tag in "Ss"],
        "assume-unchanged": [path for path, tag in tags.items() if tag.islower()],
    }
    return {mark: marked for mark, marked in marks.items() if marked}


def _update(git: Git, option: str, paths: Collection[str]) -> None:
    git("update-index", option, "-z", "--stdin", stdin=b"".join(os.fsencode(path) + b"\0" for path in paths))
