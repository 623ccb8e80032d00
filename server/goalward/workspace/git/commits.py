"""What it takes to commit in the user's repository through an index of Goalward's own. Blocking."""

import os
import shutil
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Commit
from goalward.workspace.git.command import GitError, git
from goalward.workspace.git.marks import Git, edited_behind_marks, marks_kept, unmark
from goalward.workspace.git.operations import under_way
from goalward.workspace.git.repository import Repository

_USERS_OWN = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG")
_MOST_NAMED = 50
_LOCK_TRIES, _LOCK_PAUSE = 30, 0.1


class Staged(NamedTuple):
    mode: str
    oid: str


Entries = Mapping[str, Staged | None]


def head_commit(folder: Path) -> str | None:
    """None outside git, and before the first commit."""
    if Repository.around(folder):
        with suppress(GitError):
            return git(folder, "rev-parse", "--quiet", "--verify", "HEAD").decode().strip()
    return None


class Committer:
    """Paths are relative to `folder`, which may lie below the repository's top."""

    def __init__(self, folder: Path) -> None:
        if (repository := Repository.around(folder)) is None:
            raise GoalwardError(f"--commit needs a git repository, and {folder} is in none. Run `git init`.")
        self.folder, self._repository = folder, repository
        inside = folder.resolve().relative_to(repository.top).as_posix()
        self._prefix = "" if inside == "." else f"{inside}/"
        self._env = {name: value for name, value in os.environ.items() if name.startswith(_USERS_OWN)}

    def require_ready(self) -> None:
        self.require_nothing_unfinished()
        self._git("rev-parse", "--git-dir")  # git refuses a repository that belongs to another user
        try:
            for who in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"):
                self._git("var", who)
        except GitError:
            raise GoalwardError(
                "git does not know who you are, so it cannot commit. "
                'Run `git config user.name "NAME"` and `git config user.email ADDRESS`.'
            ) from None

    def require_nothing_unfinished(self) -> None:
        if what := under_way(self._repository.top):
            raise GoalwardError(f"A {what} is in progress, so nothing can be committed. End it first.")

    def entries(self, commit: str | None) -> dict[str, Staged]:
        listing = self._git("ls-tree", "-r", "-z", commit, at=self.folder) if commit else b""
        rows = (row.partition("\t") for row in os.fsdecode(listing).split("\0")[:-1])
        return {path: Staged(facts[:6], facts.rpartition(" ")[2]) for facts, _, path in rows}

    def staged(self) -> dict[str, Staged]:
        """The entries of the user's index."""
        listing = self._git("ls-files", "--stage", "-z", at=self.folder)
        rows = (row.partition("\t") for row in os.fsdecode(listing).split("\0")[:-1])
        return {path: Staged(*facts.split()[:2]) for facts, _, path in rows}

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """The paths that the current ignore rules cover."""
        with suppress(GitError):  # git fails if none is ignored
            names = _names(f"./{path}" for path in paths if not self._is_behind_a_link(path))
            found = self._git("check-ignore", "-z", "--stdin", stdin=names, at=self.folder)
            return {name.removeprefix("./") for name in os.fsdecode(found).split("\0")[:-1]}
        return set()

    def differing(self, head: str | None, paths: Collection[str]) -> set[str]:
        """The paths whose file on disk differs from the one in `head`."""
        if not (head and paths):
            return set(paths)
        changed = self._git("diff", "--name-only", "--relative", "--no-renames", "-z", head, at=self.folder)
        names, committed = set(os.fsdecode(changed).split("\0")), self.entries(head)
        new = {path for path in paths if path not in committed and os.path.lexists(self.folder / path)}
        hidden = edited_behind_marks(self._git, self._repository.top, self._from_top(paths))
        return names.intersection(paths) | new | {path.removeprefix(self._prefix) for path in hidden}

    def content(self, path: str, entry: Staged) -> bytes:
        """The entry's content, as a checkout would write it."""
        return self._git("cat-file", "--filters", f"--path={self._prefix}{path}", entry.oid)

    def store(self, path: str, content: bytes, *, crlf_as_is: bool = False) -> str:
        """Stores the content as `git add` would.

        `crlf_as_is` is for a file that is committed with CRLF, whose line ends git leaves alone.
        """
        how = "--no-filters" if crlf_as_is else f"--path={self._prefix}{path}"
        return self._git("hash-object", "-w", how, "--stdin", stdin=content).decode().strip()

    def blob(self, entry: Staged) -> bytes:
        return self._git("cat-file", "blob", entry.oid)

    def prepare(self, index: Path, head: str | None, from_disk: Collection[str], given: Entries) -> str:
        """Makes `index` hold `head` with these files, and gives its tree."""
        env = {"GIT_INDEX_FILE": str(index)}
        # the user's index knows which files are unchanged, or left out by a sparse checkout
        with suppress(FileNotFoundError):
            shutil.copy2(self._repository.git_dir / "index", index)
        self._git("read-tree", *(("--reset", head) if head else ("--empty",)), env=env)
        # Git would not read a marked file from disk, and would take a skip-worktree one for deleted.
        unmark(partial(self._git, env=env), self._from_top(from_disk))
        gone = dict.fromkeys(filter(self._is_behind_a_link, from_disk))
        if gone:
            self._put(gone, partial(self._git, env=env))
        names = _names(sorted(self._from_top(set(from_disk) - gone.keys())))
        self._git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names, env=env)
        if given:
            self._put(given, partial(self._git, env=env))
        return self._git("write-tree", env=env).decode().strip()

    def parent_and_tree(self, commit: str) -> tuple[str | None, str]:
        tree, *parents = self._git("rev-parse", f"{commit}^{{tree}}", f"{commit}^@").decode().split()
        return parents[0] if parents else None, tree

    def latest(self, since: str | None, paths: Collection[str] | None = None) -> Commit | None:
        """The last commit after `since`, if any. With `paths`, the last that changed one of them."""
        if paths is not None and not paths:
            return None
        named = [f":(literal){self._prefix}{path}" for path in sorted(paths or ())[:_MOST_NAMED]]
        span = f"{since}..HEAD" if since else "HEAD"
        found = self._git("log", "-1", "--no-show-signature", "--format=%H %s", span, "--", *named)
        commit, _, subject = found.decode(errors="replace").strip().partition(" ")
        return Commit(commit, subject) if commit else None

    def amend(self, index: Path) -> None:
        """Amends without hooks, since they have already run for this commit."""
        words = ("-c", f"core.hooksPath={os.devnull}", "commit", "--quiet", "--amend", "--no-edit")
        self._git(*words, "--allow-empty", env={"GIT_INDEX_FILE": str(index)})

    def take_back(self, commit: str, parent: str | None) -> None:
        """Undoes the commit. It fails if HEAD has moved on since."""
        self._git(
            "update-ref", "-m", "goalward: undo", *(("HEAD", parent) if parent else ("-d", "HEAD")), commit
        )

    def restage(self, entries: Entries) -> None:
        """Writes the entries to the user's index.

        It retries, since an editor's own git may hold the index for a moment.
        """
        with marks_kept(self._patiently, self._from_top(entries)):
            self._put(entries, self._patiently)

    def _patiently(self, *words: str, stdin: bytes = b"") -> bytes:
        for _ in range(_LOCK_TRIES - 1):
            with suppress(GitError):
                return self._git(*words, stdin=stdin)
            time.sleep(_LOCK_PAUSE)
        return self._git(*words, stdin=stdin)

    def _is_behind_a_link(self, path: str) -> bool:
        """Whether a folder above the path has become a link.

        One such path makes git refuse a whole command.
        """
        return any((self.folder / parent).is_symlink() for parent in Path(path).parents[:-1])

    def _from_top(self, paths: Iterable[str]) -> set[str]:
        return {self._prefix + path for path in paths}

    def _put(self, entries: Entries, run: Git) -> None:
        length = 64 if self._git("rev-parse", "--show-object-format").strip() == b"sha256" else 40
        rows = (
            f"{' '.join(entry or ('0', '0' * length))}\t{self._prefix}{path}"
            for path, entry in entries.items()
        )
        run("update-index", "--replace", "-z", "--index-info", stdin=_names(rows))

    def _git(
        self, *words: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, at: Path | None = None
    ) -> bytes:
        return git(at or self._repository.top, *words, stdin=stdin, env={**self._env, **(env or {})})


def _names(names: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)
