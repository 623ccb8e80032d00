"""What differs between a commit and the working tree, or another commit, as the subject of an assessment."""

import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from goalward.assess import git_filters as filters
from goalward.assess.copy.tree import write_over
from goalward.assess.guards.change import Versions
from goalward.assess.guards.paths import language_of
from goalward.assess.subject import Whose
from goalward.checkpoints.contents.entry import LINK_MODE, MAX_STORED, Change, Entry
from goalward.checkpoints.contents.objects import Objects, split_blobs
from goalward.checkpoints.contents.patches import line_counts
from goalward.checkpoints.contents.unified import comparable, unified_diff
from goalward.checkpoints.disk.bytecode import drop_stale_bytecode
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Author, FileChange
from goalward.goal.text import listed
from goalward.workspace.git.command import MAY_FETCH, GitError, git, lines
from goalward.workspace.git.repository import Repository
from goalward.workspace.links import LinkTarget
from goalward.workspace.paths.caches import is_cache

_TOO_LARGE = b"\0A file of "
_SUBMODULE, _LINK = "160000", "120000"

_Versions = dict[str, tuple[bytes | None, bytes | None]]


def commit_named(folder: Path, revision: str) -> str:
    shallow = is_shallow(folder)
    try:
        named = git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except GitError:
        advice = " This is a shallow clone, so fetch it first." if shallow else ""
        if not revision or revision.endswith("/"):
            advice = " Is a variable empty? In GitHub Actions, leave --base out and give --format github."
        raise GoalwardError(f"--base: `{revision}` is not a commit here.{advice}") from None
    return named.decode().strip()


def is_shallow(folder: Path) -> bool:
    """Also raises, with git's own words, if git refuses the repository, as it does one that another user
    owns.
    """
    if Repository.around(folder) is None:
        raise GoalwardError(f"{folder} is not in a git repository, so there is no base to compare it with.")
    return git(folder, "rev-parse", "--is-shallow-repository").strip() == b"true"


def branch_point(folder: Path, commit: str) -> str:
    """The commit where HEAD branched from `commit`.

    What was added to the base since is not part of this work.
    """
    try:
        return git(folder, "merge-base", commit, "HEAD").decode().strip()
    except GitError:
        if is_shallow(folder):
            raise GoalwardError(
                "--base: this shallow clone does not show where HEAD left the base. "
                "Run `git fetch --unshallow`, or in GitHub Actions set `fetch-depth: 0`."
            ) from None
        return commit  # the two share no history


def file_at(folder: Path, commit: str, path: str) -> bytes | None:
    if not git(folder, "ls-tree", commit, "--", path):
        return None
    return git(folder, "cat-file", "blob", f"{commit}:./{path}", env=MAY_FETCH)


class GitSubject:
    """Paths are relative to `folder`. With no `head`, the later side is the working tree, as it is when it
    is first read. The repository is only read. `base` and `head` may also be trees.
    """

    def __init__(self, folder: Path, base: str, head: str | None = None) -> None:
        self._folder, self._base, self._head = folder, base, head
        self._listings: dict[str, dict[str, tuple[str, str]]] = {}
        self._before_checks: dict[str, int | None] | None = None

    def before_checks(self) -> None:
        """Remembers the files' times, so that what the checks then write can be told from the work."""
        changed = GitSubject(self._folder, self._base).changes
        drop_stale_bytecode(self._folder, {*changed, *self._names("ls-files")})
        self._before_checks = {path: self._written_at(path) for path in changed}

    @cached_property
    def authors(self) -> dict[str, Author]:
        """A new file that is no source, and that a check writes again, is a report from an earlier run."""
        before = self._before_checks

        def is_checks(path: str, old: bytes | None) -> bool:
            if before is None or path not in before:
                return before is not None
            return old is None and before[path] != self._written_at(path) and not language_of(path)

        return {path: "check" if is_checks(path, old) else "agent" for path, (old, _) in self.changes.items()}

    def files(self) -> tuple[FileChange, ...]:
        with self._as_checkpoints() as (objects, changes):
            counts = line_counts(objects, list(filter(None, map(comparable, changes))))
        return tuple(
            FileChange(
                change.path,
                "added" if change.before is None else "deleted" if change.after is None else "modified",
                *(counts[pair] if (pair := comparable(change)) else (0, 0)),
                self.authors[change.path],
            )
            for change in changes
        )

    def versions(self, whose: Whose, wanted: Callable[[str], bool]) -> Versions:
        return {
            path: sides
            for path, sides in self.changes.items()
            if wanted(path)
            and not any(map(_is_too_large, sides))
            and (self.authors[path] != "check" or sides[0] is not None or language_of(path))
        }

    def since_turns(
        self, marks: Callable[[str], bool], wanted: Callable[[str], bool]
    ) -> Mapping[int, Versions]:
        return {}

    def paths(self) -> Sequence[str]:
        return list(self._paths)

    def read(self, paths: Collection[str], *, old: bool = False) -> Mapping[str, bytes]:
        known = [path for path in paths if path in self._paths or path in self.changes]
        now = self._stored(self._head, known) if self._head else map(self._on_disk, known)
        found = {
            path: self.changes[path][not old] if path in self.changes else content
            for path, content in zip(known, now, strict=True)
        }
        return {
            path: content
            for path, content in found.items()
            if type(content) is bytes and not _is_too_large(content)
        }

    def diff(self, limit: int) -> str:
        with self._as_checkpoints() as (objects, changes):
            return unified_diff(objects, changes, lambda _: False, limit)

    def export(self, destination: Path) -> None:
        """Writes the later tree.

        For a commit it starts from the working tree, which git has already filtered and which may be sparse,
        and then overwrites what differs.
        """
        on_disk = GitSubject(self._folder, self._head) if self._head else self
        for folder in {path.rpartition("/")[0] for path in on_disk.paths()}:
            (destination / folder).mkdir(parents=True, exist_ok=True)
        for path in on_disk.paths():
            shutil.copy(f"{self._folder}/{path}", f"{destination}/{path}", follow_symlinks=False)
        if self._head:
            committed = {path: old for path, (old, _) in on_disk.changes.items()}
            write_over(destination, {path: old for path, old in committed.items() if not _is_too_large(old)})

    @contextmanager
    def _as_checkpoints(self) -> Iterator[tuple[Objects, list[Change]]]:
        """The changes as the checkpoints would hold them, so that one diff serves both."""
        with tempfile.TemporaryDirectory(prefix="goalward-") as scratch:
            objects = Objects(Path(scratch))
            objects.create()
            with objects.writing() as keep:

                def entry(content: bytes | None) -> Entry | None:
                    if content is None:
                        return None
                    size = MAX_STORED + 1 if _is_too_large(content) else len(content)
                    mode = LINK_MODE if isinstance(content, LinkTarget) else stat.S_IFREG | 0o644
                    return Entry(mode, keep(content), size)

                changes = [Change(path, *map(entry, sides)) for path, sides in self.changes.items()]
            yield objects, changes

    def _written_at(self, path: str) -> int | None:
        return (self._folder / path).lstat().st_mtime_ns if self._is_file(path) else None

    @cached_property
    def changes(self) -> _Versions:
        """Each changed file before and after.

        None is no file, and a very large file is replaced by a note of its size.
        """
        paths = self._names(*self._sides, "--name-only", "--no-renames", "--relative")
        paths = sorted({*paths, *self._untracked})
        before = self._stored(self._base, paths)
        after = self._stored(self._head, paths) if self._head else self._in_working_tree(paths)
        versions = _differing(dict(zip(paths, zip(before, after, strict=True), strict=True)))
        return versions if self._head else _differing(self._through_filters(versions))

    def unassessed(self) -> Sequence[str]:
        options = ("--raw", "--no-renames", "--relative", "--ignore-submodules=untracked")
        words = self._names(*self._sides, *options)
        changes = zip(words[::2], words[1::2], strict=True)
        return [path for modes, path in changes if _SUBMODULE in modes[1:].split()[:2]]

    def changed_outside(self) -> list[str]:
        """The working tree's changes outside `folder`, as paths from the repository's top."""
        if not git(self._folder, "rev-parse", "--show-prefix").strip():
            return []
        outside = ("--no-renames", "--", ":/", ":(exclude,literal).")
        staged = self._names("diff-index", "--cached", "--name-only", self._base, *outside)
        unstaged = self._names("status", "--porcelain", "--untracked-files=normal", *outside)
        return sorted({*staged, *(entry[3:] for entry in unstaged)})

    @property
    def _sides(self) -> tuple[str, ...]:
        return ("diff-tree", "-r", self._base, self._head) if self._head else ("diff-index", self._base)

    @cached_property
    def _paths(self) -> Collection[str]:
        if self._head:
            return self._blobs(self._head).keys()
        return dict.fromkeys(filter(self._is_file, [*self._names("ls-files"), *self._untracked]))

    def _on_disk(self, path: str) -> bytes | None:
        file = self._folder / path
        try:
            if file.is_symlink():
                return LinkTarget(os.fsencode(file.readlink()))
            if not file.is_file():
                return None
            return file.read_bytes() if (size := file.stat().st_size) <= MAX_STORED else _too_large(size)
        except (OSError, ValueError):
            return None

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
            return file.read() if size <= MAX_STORED else _too_large(size)

    def _is_file(self, path: str) -> bool:
        with suppress(OSError):  # as a plain string, since this is asked of every file
            mode = os.lstat(f"{self._folder}/{path}").st_mode
            return stat.S_ISREG(mode) or stat.S_ISLNK(mode)
        return False

    @cached_property
    def _untracked(self) -> list[str]:
        if self._head:
            return []
        paths = self._names("ls-files", "--others", "--exclude-standard")
        return [path for path in paths if not is_cache(self._folder, path)]

    def _names(self, command: str, *arguments: str) -> list[str]:
        return os.fsdecode(git(self._folder, command, "-z", *arguments)).split("\0")[:-1]

    def _in_working_tree(self, paths: Sequence[str]) -> list[bytes | None]:
        """The files on disk.

        One that a sparse checkout leaves out is read from HEAD, and not taken as deleted.
        """
        found = {path: self._on_disk(path) for path in paths}
        if absent := {path for path, content in found.items() if content is None}:
            left_out = [
                row[2:] for row in self._names("ls-files", "-t") if row[0] == "S" and row[2:] in absent
            ]
            found |= zip(left_out, self._stored("HEAD", left_out), strict=True)
        return list(found.values())

    def _blobs(self, commit: str) -> dict[str, tuple[str, str]]:
        """The id and mode of each file."""
        if commit not in self._listings:
            entries = (entry.split("\t", 1) for entry in self._names("ls-tree", "-r", commit))
            described = ((path, *details.split()) for details, path in entries)
            self._listings[commit] = {
                path: (oid, mode) for path, mode, kind, oid in described if kind == "blob"
            }
        return self._listings[commit]

    def _stored(self, commit: str, paths: Sequence[str]) -> list[bytes | None]:
        blobs = self._blobs(commit) if paths else {}
        sizes = self._sizes({blobs[path][0]: path for path in paths if path in blobs})
        request = lines(oid for oid, size in sizes.items() if size <= MAX_STORED)
        contents = split_blobs(git(self._folder, "cat-file", "--batch", stdin=request)) if request else {}

        def content(oid: str, mode: str) -> bytes:
            stored = contents.get(oid, _too_large(sizes[oid]))
            return LinkTarget(stored) if mode == _LINK else stored

        return [content(*blobs[path]) if path in blobs else None for path in paths]

    def _sizes(self, paths: Mapping[str, str]) -> dict[str, int]:
        """The size of each blob.

        A partial clone fetches any that it lacks, and a failed fetch must not look like an absent file.
        """
        asked = ("cat-file", "--batch-check=%(objectsize)")
        advice = "If this is a partial clone, its remote must be reachable."
        try:
            sizes = git(self._folder, *asked, stdin=lines(paths), env=MAY_FETCH).splitlines() if paths else []
        except GitError as error:
            raise GoalwardError(f"The old versions of the files cannot be read. {advice} {error}") from None
        if lacking := [path for path, size in zip(paths.values(), sizes, strict=True) if not size.isdigit()]:
            raise GoalwardError(f"The old version of {listed(lacking)} cannot be read. {advice}")
        return dict(zip(paths, map(int, sizes), strict=True))


def _differing(versions: _Versions) -> _Versions:
    """Drops files that differ only in line ends, which git may convert on checkout."""
    return {path: (old, new) for path, (old, new) in versions.items() if _unix(old) != _unix(new)}


def _too_large(size: int) -> bytes:
    return _TOO_LARGE + b"%d bytes" % size


def _unix(content: bytes | None) -> bytes | None:
    return content and content.replace(b"\r\n", b"\n")


def _is_too_large(content: bytes | None) -> bool:
    return content is not None and content.startswith(_TOO_LARGE)
