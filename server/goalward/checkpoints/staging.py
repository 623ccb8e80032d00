"""What a commit of the agent's work holds: its changes carried over to HEAD, without anyone else's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from goalward.checkpoints.entry import MAX_STORED, Change, Entry
from goalward.checkpoints.incoming import git_mode
from goalward.checkpoints.merge import Merge3, merge_all
from goalward.checkpoints.objects import Objects
from goalward.checkpoints.tasks import OwnWork
from goalward.workspace.git.commits import Committer, Staged
from goalward.workspace.git.keys import HOLDS_A_KEY, gaining_a_key
from goalward.workspace.git.stray_links import STRAY_LINK, stray_links

MIXED = "the agent's lines cannot be told from uncommitted ones of yours"
DOUBTFUL = "the agent seems not to have made that change"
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

    @property
    def paths(self) -> set[str]:
        return self.whole | self.merged.keys()

    def add(self, work: OwnWork) -> None:
        self.whole, self.merged = set(), {}
        left = dict.fromkeys(work.doubtful, DOUBTFUL) | dict.fromkeys(work.entangled, MIXED)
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
        for path in gaining_a_key(self.committer.folder, self.paths, self.keys):
            if path in self.whole or self._holds_key(self.merged[path]):  # or it is on a line of the user's
                self.whole.discard(path)
                self.merged.pop(path, None)
                left[path] = HOLDS_A_KEY
        uncommitted = self.committer.differing(self.head, left.keys() - nested - ignored) | nested
        self.left = {path: why for path, why in left.items() if path in uncommitted}

    def add_edit(self, path: str, edit: Callable[[bytes], bytes]) -> None:
        """Makes the edit to the committed version of a file, if there is one."""
        if entry := self._in_head.get(path):
            before = self.committer.content(path, entry)
            after = edit(before)
            self.merged[path] = (
                entry if after == before else entry._replace(oid=self._store(path, after, entry))
            )

    def is_in_head(self, path: str, entry: Entry | None) -> bool:
        return self._is(path, entry, self._in_head.get(path))

    def prepare(self, index: Path) -> str:
        return self.committer.prepare(index, self.head, self.whole, self.merged)

    def restage(self, commit: str | None) -> None:
        """The user's index follows the commit, so that what it shows as staged stays the same."""
        index, committed, wanted = self.committer.staged(), self.committer.entries(commit), {}
        for path in self.paths:
            old, new, now = self._in_head.get(path), committed.get(path), index.get(path)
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
        if after is None or any(
            self._is(path, before, each) for each in {committed, self._at_start.get(path)}
        ):
            self.whole.add(path)
        elif committed and (merged := self._carried(path, before, after, committed)):
            self.merged[path] = merged
        else:
            return False
        return True

    def _holds_key(self, entry: Staged) -> bool:
        content = self.committer.blob(entry)
        return any(key.encode() in content for key in self.keys)

    def _is(self, path: str, entry: Entry | None, committed: Staged | None) -> bool:
        if entry is None or committed is None:
            return entry is None and committed is None
        return entry.oid == committed.oid or self._kept(path, committed).oid == entry.oid

    def _carried(self, path: str, before: Entry | None, after: Entry, onto: Staged) -> Staged | None:
        """None where the change collides with how `onto` differs."""
        old, new = (each and each._replace(mode=git_mode(each.mode)) for each in (before, after))
        merge = Merge3(old, new, self._kept(path, onto))
        entry, clean = merge_all(self.objects, [merge])[merge]
        if not (clean and entry and entry.stored):
            return None
        return Staged(f"{entry.mode:o}", self._store(path, self.objects.read([entry.oid])[entry.oid], onto))

    def _kept(self, path: str, entry: Staged) -> Entry:
        """One of git's files, as it would be in the workspace."""
        content = self.committer.content(path, entry)
        oid = self.objects.write(content) if len(content) <= MAX_STORED else entry.oid
        return Entry(int(entry.mode, 8), oid, len(content))

    def _store(self, path: str, content: bytes, like: Staged) -> str:
        crlf = b"\r\n" in content and b"\r\n" in self.committer.blob(like)
        return self.committer.store(path, content, crlf_as_is=crlf)


def _is_nested(folder: Path, path: str) -> bool:
    return any((folder / parent / ".git").exists() for parent in Path(path).parents[:-1])
