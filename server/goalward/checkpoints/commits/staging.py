"""What a commit of the agent's work holds: its changes carried over to HEAD, without anyone else's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from goalward.checkpoints.authorship.carried import carried_over
from goalward.checkpoints.authorship.ledger import MIXED
from goalward.checkpoints.authorship.moves import Move, moves_in
from goalward.checkpoints.authorship.own_work import OwnWork
from goalward.checkpoints.contents.entry import MAX_STORED, Change, Entry
from goalward.checkpoints.contents.lines import LineReader, lines_in
from goalward.checkpoints.contents.merge import Merge3, merge_all
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.disk.writing import on_disk
from goalward.checkpoints.git.incoming import git_mode
from goalward.workspace.git.commits import Committer, Staged
from goalward.workspace.git.keys import HOLDS_A_KEY, gaining_a_key
from goalward.workspace.git.stray_links import STRAY_LINK, stray_links

THEIRS = "it holds uncommitted work of yours that the agent moved or copied"
NESTED = "it is in another repository"


@dataclass
class Staging:
    """`began_at` is the commit that the work began from."""

    committer: Committer
    objects: Objects
    head: str | None
    began_at: str | None
    keys: Sequence[str] = ()
    whole: set[str] = field(default_factory=set)  # files that hold no uncommitted change but the agent's
    merged: dict[str, Staged] = field(default_factory=dict)
    left: dict[str, str] = field(default_factory=dict)  # why each stays out

    def __post_init__(self) -> None:
        self._in_head = self.committer.entries(self.head)
        self._at_start = (
            self._in_head if self.began_at == self.head else self.committer.entries(self.began_at)
        )
        self._checked_out: dict[tuple[str, Staged], Entry] = {}
        self._work: dict[str, Change] = {}
        self._moved: dict[str, Move] = {}
        self._edited_from: dict[str, str] = {}

    @property
    def paths(self) -> set[str]:
        return self.whole | self.merged.keys()

    def add(self, work: OwnWork) -> None:
        self.whole, self.merged = set(), {}
        self._work = {change.path: change for change in work.changes}
        moves = moves_in(
            self.objects, work.steps, work.own, lambda path, at: not self._is_committed(path, at)
        )
        self._moved = {path: move for path, move in moves.items() if self._committed(move.source)}
        left = dict(work.left)
        paths = {*left, *(change.path for change in work.changes)}
        nested = {path for path in paths if _is_nested(self.committer.folder, path)}
        ignored = self.committer.ignored(paths - nested) if paths else set()
        links = stray_links(self.committer.folder, paths)
        for change in work.changes:
            if change.path in nested:
                left[change.path] = NESTED
            elif change.path in links:
                left[change.path] = STRAY_LINK
            elif change.path not in ignored and not self._add(change):
                left[change.path] = MIXED
        for path, why in self._holding_theirs(work).items():
            self.whole.discard(path)
            self.merged.pop(path, None)
            left[path] = why
        for path, move in self._moved.items():
            # Leave out the old path too, or the commit would only delete the file.
            if path in left and path not in self.paths:
                self.whole.discard(move.source)
                left[move.source] = left[path]
        for path in gaining_a_key(self.committer.folder, self.paths, self.keys):
            # A key on one of the user's lines is not in the merged version, so it does no harm.
            if path in self.whole or self._holds_key(self.merged[path]):
                self.whole.discard(path)
                self.merged.pop(path, None)
                left[path] = HOLDS_A_KEY
        uncommitted = self.committer.differing(self.head, left.keys() - nested - ignored) | nested
        self.left = {path: why for path, why in left.items() if path in uncommitted}

    def add_edit(self, path: str, edit: Callable[[bytes], bytes], former: Sequence[str] = ()) -> None:
        """Makes the edit to the committed version of a file, if there is one.

        If the work has moved the file from one of its `former` paths, that is the version, and it moves too.
        """
        gone = (each for each in former if each in self.whole and not self._work[each].after)
        if path not in self._in_head and (source := next(filter(self._in_head.get, gone), None)):
            self._edited_from[path] = source
        if entry := self._in_head.get(self._edited_from.get(path, path)):
            before = self.committer.content(path, entry)
            after = edit(before)
            self.merged[path] = (
                entry if after == before else entry._replace(oid=self._store(path, after, entry))
            )

    def added_by_hooks(self, tree: str, committed: str) -> set[str]:
        """The paths in which the tree that was committed differs from the one that was prepared."""
        prepared, made = self.committer.entries(tree), self.committer.entries(committed)
        return {path for path in prepared | made if prepared.get(path) != made.get(path)}

    def is_in_head(self, path: str, entry: Entry | None) -> bool:
        return self._is(path, entry, self._in_head.get(path))

    def prepare(self, index: Path) -> str:
        """Git reads whole files from disk, where the user may have changed one since the snapshot."""
        given: dict[str, Staged | None] = dict(self.merged)
        while True:
            from_disk = self.whole - given.keys()
            tree = self.committer.prepare(index, self.head, from_disk, given)
            found = (
                Change(path, self._work[path].after, on_disk(self.committer.folder, path))
                for path in from_disk
            )
            if not (changed := [change for change in found if change.concerns_a_file]):
                return tree
            given |= {
                path: self._as_staged(path, entry, self._in_head.get(path)) for path, entry, _ in changed
            }

    def restage(self, commit: str | None) -> None:
        """Updates the user's index for the new commit, so that what they had staged stays staged."""
        index, committed, wanted = self.committer.staged(), self.committer.entries(commit), {}
        for path in self.paths:
            old = self._in_head.get(self._edited_from.get(path, path))
            new, now = committed.get(path), index.get(path)
            if now and not old and path in self._moved:  # `git mv` has staged it under its new name
                old = self._committed(self._moved[path].source)
            if now == new:
                continue
            if now in (old, self._at_start.get(path)):
                wanted[path] = new
            elif (
                now
                and old
                and new
                and (merged := self._carried(path, self._kept(path, old), self._kept(path, new), now))
            ):
                wanted[path] = merged
            elif now and path in self.whole:  # the agent staged an earlier version
                wanted[path] = new
        if wanted:
            self.committer.restage(wanted)

    def _add(self, change: Change) -> bool:
        path, before, after = change
        committed = self._in_head.get(path)
        if after and (move := self._moved.get(path)) and (original := self._committed(move.source)):
            entry = move.applied_to(self.objects, self._kept(move.source, original)._replace(mode=after.mode))
            if entry and (staged := self._as_staged(path, entry, original)):
                self.merged[path] = staged
            return path in self.merged
        if after is None or any(
            self._is(path, before, each) for each in {committed, self._at_start.get(path)}
        ):
            self.whole.add(path)
        elif committed and (merged := self._carried(path, before, after, committed)):
            self.merged[path] = merged
        else:
            return False
        return True

    def _holding_theirs(self, work: OwnWork) -> dict[str, str]:
        """The files that would take lines of the user's into the commit, each with the reason."""
        folder = self.committer.folder
        unlike = {p: e for p, e in work.start.items() if e.oid != getattr(self._committed(p), "oid", None)}
        stepped = {step.path for step in work.steps}
        # Line ends and filters make a file unlike its blob, so git is asked about the untouched ones.
        differing = self.committer.differing(self.head, unlike.keys() - stepped) if self.paths else set()
        start = {
            path: entry
            for path, entry in unlike.items()
            if (path in differing or (path in stepped and not self._is_committed(path, entry)))
            and not _is_nested(folder, path)
        }
        theirs = start.keys() | {step.path for step in work.steps if step.id not in work.own}
        committed = {path: self._kept(path, entry) for path in theirs if (entry := self._committed(path))}
        carried = carried_over(self.objects, work.steps, work.own, start, committed) if theirs else {}
        suspects = {path: after for path in self.paths & carried.keys() if (after := self._work[path].after)}
        read, found = LineReader(self.objects, suspects.values()), {}
        for path, after in suspects.items():
            staged = self.merged.get(path)
            lines = lines_in(self.committer.blob(staged)) if staged else read(after)
            original = self._committed(self._moved[path].source if path in self._moved else path)
            added = lines - lines_in(self.committer.blob(original)) if original else lines
            if carried[path].is_in(after, added):
                found[path] = MIXED if path in theirs else THEIRS
        return found

    def _committed(self, path: str) -> Staged | None:
        """The committed version of a file. None for a submodule, which has no content here."""
        entry = self._in_head.get(path) or self._at_start.get(path)
        return entry if entry and entry.mode != "160000" else None

    def _is_committed(self, path: str, entry: Entry) -> bool:
        return any(
            self._is(path, entry, each) for each in {self._in_head.get(path), self._at_start.get(path)}
        )

    def _as_staged(self, path: str, entry: Entry | None, like: Staged | None) -> Staged | None:
        if entry is None or not entry.stored:
            return entry and like
        content = self.objects.read([entry.oid])[entry.oid]
        oid = self._store(path, content, like) if like else self.committer.store(path, content)
        return Staged(f"{git_mode(entry.mode):o}", oid)

    def _holds_key(self, entry: Staged) -> bool:
        content = self.committer.blob(entry)
        return any(key.encode() in content for key in self.keys)

    def _is(self, path: str, entry: Entry | None, committed: Staged | None) -> bool:
        if entry is None or committed is None:
            return entry is None and committed is None
        return entry.oid == committed.oid or self._kept(path, committed).oid == entry.oid

    def _carried(self, path: str, before: Entry | None, after: Entry, onto: Staged) -> Staged | None:
        """Applies the change to `onto`. None if the two have changed the same lines."""
        old, new = (each and each._replace(mode=git_mode(each.mode)) for each in (before, after))
        merge = Merge3(old, new, self._kept(path, onto))
        entry, clean = merge_all(self.objects, [merge])[merge]
        if not (clean and entry and entry.stored):
            return None
        return Staged(f"{entry.mode:o}", self._store(path, self.objects.read([entry.oid])[entry.oid], onto))

    def _kept(self, path: str, entry: Staged) -> Entry:
        """One of git's files, as it would be in the workspace."""
        if (path, entry) not in self._checked_out:
            content = self.committer.content(path, entry)
            oid = self.objects.write(content) if len(content) <= MAX_STORED else entry.oid
            self._checked_out[path, entry] = Entry(int(entry.mode, 8), oid, len(content))
        return self._checked_out[path, entry]

    def _store(self, path: str, content: bytes, like: Staged) -> str:
        crlf = b"\r\n" in content and b"\r\n" in self.committer.blob(like)
        return self.committer.store(path, content, crlf_as_is=crlf)


def _is_nested(folder: Path, path: str) -> bool:
    return any((folder / parent / ".git").exists() for parent in Path(path).parents[:-1])
