"""What differs between a commit and the working tree, or another commit. The repository is only read."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from goalward.goal.errors import GoalwardError
from goalward.verify import filters
from goalward.workspace.git.command import GitError, git, lines
from goalward.workspace.git.repository import Repository
from goalward.workspace.links import LinkTarget
from goalward.workspace.paths.caches import is_cache

_LARGEST_FILE = 10 * 1024 * 1024
_TOO_LARGE = b"\0A file of "
_SUBMODULE, _LINK = "160000", "120000"

_Versions = dict[str, tuple[bytes | None, bytes | None]]


def branch_point(folder: Path, revision: str) -> str:
    """Where HEAD left `revision`: what has been added to that since is no part of this work."""
    if Repository.around(folder) is None:
        raise GoalwardError(f"{folder} is not in a git repository, so there is no base to compare it with.")
    try:
        named = git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except GitError as error:
        raise GoalwardError(
            f"--base: `{revision}` is not a commit here. In a shallow clone, fetch it first. ({error})"
        ) from None
    commit = named.decode().strip()
    try:
        return git(folder, "merge-base", commit, "HEAD").decode().strip()
    except GitError:
        if git(folder, "rev-parse", "--is-shallow-repository").strip() == b"true":
            raise GoalwardError(
                f"--base: this shallow clone does not show where HEAD left `{revision}`. "
                "Run `git fetch --unshallow`, or in GitHub Actions set `fetch-depth: 0`."
            ) from None
        return commit  # the two share no history


class Difference:
    """Paths are relative to `folder`. With no `head`, the later side is the working tree."""

    def __init__(self, folder: Path, base: str, head: str | None = None) -> None:
        self._folder, self._base, self._head = folder, base, head
        self._listings: dict[str, dict[str, tuple[str, int, str]]] = {}

    @cached_property
    def versions(self) -> _Versions:
        """Each changed file before and after. None is absent, and a very large file stands as its size."""
        sides = ("diff-tree", "-r", self._base, self._head) if self._head else ("diff-index", self._base)
        paths = self._names(*sides, "--name-only", "--no-renames", "--relative")
        paths = sorted({*paths, *self._untracked})
        before = self._stored(self._base, paths)
        after = self._stored(self._head, paths) if self._head else [self.read(path) for path in paths]
        versions = _differing(dict(zip(paths, zip(before, after, strict=True), strict=True)))
        return versions if self._head else _differing(self._through_filters(versions))

    @property
    def restorable(self) -> _Versions:
        """`versions`, less the files whose old side was too large to read."""
        return {
            path: sides
            for path, sides in self.versions.items()
            if not (sides[0] or b"").startswith(_TOO_LARGE)
        }

    def changed_submodules(self) -> list[str]:
        """In the working tree. `versions` has nothing of them."""
        options = ("--raw", "--no-renames", "--relative", "--ignore-submodules=untracked")
        words = self._names("diff-index", *options, self._base)
        changes = zip(words[::2], words[1::2], strict=True)
        return [path for modes, path in changes if _SUBMODULE in modes[1:].split()[:2]]

    def changed_outside(self) -> list[str]:
        """In the working tree, beyond `folder`. These paths are from the repository's top."""
        if not git(self._folder, "rev-parse", "--show-prefix").strip():
            return []
        outside = ("--no-renames", "--", ":/", ":(exclude,literal).")
        staged = self._names("diff-index", "--cached", "--name-only", self._base, *outside)
        unstaged = self._names("status", "--porcelain", "--untracked-files=normal", *outside)
        return sorted({*staged, *(entry[3:] for entry in unstaged)})

    @cached_property
    def paths(self) -> list[str]:
        """Every file of the later side."""
        if self._head:
            return list(self._blobs(self._head))
        listed = dict.fromkeys([*self._names("ls-files"), *self._untracked])
        return [path for path in listed if self._is_file(path)]

    def read(self, path: str) -> bytes | None:
        """A file of the later side."""
        if self._head:
            return self._stored(self._head, [path])[0]
        file = self._folder / path
        try:
            if file.is_symlink():
                return os.fsencode(file.readlink())
            if not file.is_file():
                return None
            return file.read_bytes() if (size := file.stat().st_size) <= _LARGEST_FILE else _too_large(size)
        except (OSError, ValueError):
            return None

    def export(self, destination: Path) -> None:
        """Copies the working tree."""
        for path in self.paths:
            (destination / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self._folder / path, destination / path, follow_symlinks=False)

    def _through_filters(self, versions: _Versions) -> _Versions:
        """Without the files that git would store as they were, and with old sides as it checks them out."""
        stored = {path: old for path, (old, new) in versions.items() if old and not filters.is_pointer(new)}
        converted = filters.filtered(self._folder, stored)
        converted |= {path for path, old in stored.items() if filters.is_pointer(old)}
        present = [path for path in converted if (self._folder / path).is_file()]
        ids, result = filters.ids_if_stored(self._folder, present), dict(versions)
        for path in sorted(converted):
            if ids.get(path) == self._blobs(self._base)[path][0]:
                del result[path]
            else:
                result[path] = self._checked_out(path, stored[path]), versions[path][1]
        return result

    def _checked_out(self, path: str, stored: bytes) -> bytes:
        with tempfile.TemporaryFile() as file:
            filters.check_out(self._folder, self._base, path, stored, file)
            size = file.seek(0, os.SEEK_END)
            file.seek(0)
            return file.read() if size <= _LARGEST_FILE else _too_large(size)

    def _is_file(self, path: str) -> bool:
        return (self._folder / path).is_symlink() or (self._folder / path).is_file()

    @cached_property
    def _untracked(self) -> list[str]:
        if self._head:
            return []
        paths = self._names("ls-files", "--others", "--exclude-standard")
        return [path for path in paths if not is_cache(self._folder, path)]

    def _names(self, command: str, *arguments: str) -> list[str]:
        return os.fsdecode(git(self._folder, command, "-z", *arguments)).split("\0")[:-1]

    def _blobs(self, commit: str) -> dict[str, tuple[str, int, str]]:
        """The id, size and mode of each file."""
        if commit not in self._listings:
            entries = (entry.split("\t", 1) for entry in self._names("ls-tree", "-r", "--long", commit))
            described = ((path, *details.split()) for details, path in entries)
            self._listings[commit] = {
                path: (blob, int(size), mode) for path, mode, _, blob, size in described if size.isdigit()
            }
        return self._listings[commit]

    def _stored(self, commit: str, paths: Sequence[str]) -> list[bytes | None]:
        blobs = self._blobs(commit)
        wanted = [path for path in paths if path in blobs and blobs[path][1] <= _LARGEST_FILE]
        request = lines(blobs[path][0] for path in wanted)
        output = git(self._folder, "cat-file", "--batch", stdin=request) if wanted else b""
        contents: dict[str, bytes] = {}
        start = 0
        for path in wanted:
            start = output.index(b"\n", start) + 1
            content = output[start : start + blobs[path][1]]
            contents[path] = LinkTarget(content) if blobs[path][2] == _LINK else content
            start += blobs[path][1] + 1
        return [contents.get(path, _too_large(blobs[path][1])) if path in blobs else None for path in paths]


def _differing(versions: _Versions) -> _Versions:
    """Git may turn line ends round on checkout."""
    return {path: (old, new) for path, (old, new) in versions.items() if _unix(old) != _unix(new)}


def _too_large(size: int) -> bytes:
    return _TOO_LARGE + b"%d bytes" % size


def _unix(content: bytes | None) -> bytes | None:
    return content and content.replace(b"\r\n", b"\n")
