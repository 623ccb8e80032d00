"""Reading a goal's checkpoints: what changed, who changed it, and the trees along the way."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Literal

from goalward.checkpoints.access import JournalAccess
from goalward.checkpoints.contents.entry import Change, Entry
from goalward.checkpoints.contents.patches import Pair, line_counts
from goalward.checkpoints.contents.unified import comparable, unified_diff
from goalward.checkpoints.disk import trees
from goalward.checkpoints.records.journal import Journal
from goalward.checkpoints.records.labels import DOUBTFUL, MAYBE_THE_USERS, Step, is_foreign, leading
from goalward.checkpoints.records.totals import Totals, add_up, changes_in
from goalward.checkpoints.records.undone import own_steps, spared_steps, undone_turns
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import FileChange, NetChanges, Undone
from goalward.workspace.links import LinkTarget
from goalward.workspace.paths.names import shown

_MAX_DIFF = 32 * 1024 * 1024
_MOST_LISTED = 200
BASE = "base"  # names the tree that changes are measured from

Versions = dict[str, tuple[bytes | None, bytes | None]]
Turns = int | tuple[int, ...] | None


class LedgerView(JournalAccess):
    """Reads the ledger as of its last snapshot.

    Changes are those since the start, in one `turn` or several, or `since` a tree. The start is the step
    `base`, which in a plan is where the current task began.

    By default the user's and pulled changes are left out. `everyone` includes them, and `doubtful` includes
    only those that are merely presumed to be the user's.

    `as_shown` is for people. It also leaves out what a rollback spared because it may be the user's, although
    as evidence that still counts against the agent.
    """

    def __init__(self, state: Path, folder: Path, goal_id: str) -> None:
        super().__init__(state, folder, goal_id)
        self.base = 0
        self._counts: dict[Pair, tuple[int, int]] = {}
        # A cache, by `doubtful`: the totals, the last step in them, and the labels' revision.
        self._added_up: dict[bool, tuple[Totals, int, str | None]] = {}

    def measure_from(self, step: int) -> None:
        self.base, self._added_up = step, {}

    def tree(self) -> str:
        with self._open(write=False) as journal:
            return self._tracker.state(journal)

    def holds(self, tree: str) -> bool:
        with self._open(write=False) as journal:
            return journal.tree_step(tree) is not None

    def files(
        self,
        turn: Turns = None,
        *,
        since: str | None = None,
        everyone: bool = False,
        doubtful: bool = False,
        as_shown: bool = False,
    ) -> tuple[FileChange, ...]:
        with self._open(write=False) as journal:
            return self._described(
                journal, self._totalled(journal, turn, since, doubtful, as_shown), everyone
            )

    def net_changes(self) -> NetChanges:
        files = self.files(as_shown=True)
        return NetChanges(files[:_MOST_LISTED], len(files[_MOST_LISTED:]))

    def undone(self, last_turn: int) -> tuple[Undone, ...]:
        with self._open(write=False) as journal:
            return undone_turns(journal, last_turn)

    def diff(self, turn: Turns = None, limit: int | None = None, *, everyone: bool = False) -> str:
        """At most `limit` characters, shared fairly between the files."""
        with self._open(write=False) as journal:
            changes = changes_in(
                self._totalled(journal, turn, None, as_shown=not everyone), everyone=everyone
            )
            is_private = self._tracker.privacy(journal)
            return unified_diff(
                self._store.objects, changes, is_private, _MAX_DIFF if limit is None else limit
            )

    def versions(
        self,
        wanted: Callable[[str], bool],
        turn: Turns = None,
        *,
        since: str | None = None,
        everyone: bool = False,
        doubtful: bool = False,
        as_shown: bool = False,
    ) -> Versions:
        """Before and after; None is no file. Leaves out unchanged, ignored and unstored files."""
        with self._open(write=False) as journal:
            changes = changes_in(self._totalled(journal, turn, since, doubtful, as_shown), everyone=everyone)
            return self._contents(journal, changes, wanted)

    def versions_since_turns(
        self, marks: Callable[[str], bool], wanted: Callable[[str], bool], most: int
    ) -> dict[int, Versions]:
        """For each recent turn that wrote a path that `marks` picks, and that changed again later: the
        changes since that turn. A file that a rollback restored is compared with the restored version.
        """
        with self._open(write=False) as journal:
            steps = [step for step in journal.steps(after=self.base) if wanted(shown(step.path))]
            restored = {step.path: step.id for step in steps if step.restore}
            latest = {step.path: step.id for step in steps}
            again = {step.turn or 0 for step in steps if latest[step.path] > step.id and marks(step.path)}
            ends = {step.turn: step.id for step in steps if step.turn and step.turn in again}
            found = {}
            for turn, end in sorted(ends.items())[-most:]:
                later = (step for step in steps if step.id > max(end, restored.get(step.path, 0)))
                found[turn] = self._contents(
                    journal, changes_in(self._sum(_blaming(later)), everyone=False), wanted
                )
            return found

    def paths(self, tree: str | None = None) -> list[str]:
        """A tree's files, less any that hold ignored content. None is the latest tree."""
        with self._open(write=False) as journal:
            is_private = self._tracker.privacy(journal)
            entries = self._entries(journal, tree)
            return sorted(path for path, entry in entries.items() if entry.oid and not is_private(path))

    def read(self, paths: Iterable[str], tree: str | None = None) -> dict[str, bytes]:
        """The contents of those paths that are stored files of that tree.

        Links and ignored content are left out.
        """
        with self._open(write=False) as journal:
            is_private = self._tracker.privacy(journal)
            entries = self._tracker.entries(journal, paths)
            earlier = self._undone(journal, tree)
            entries = {path: earlier.get(path, now) for path, now in entries.items() if not is_private(path)}
            return trees.read_files(self._store.objects, entries)

    def export(self, destination: Path, tree: str | None = None) -> Collection[str]:
        """Writes a tree into an empty folder, and returns the files of which there is no copy."""
        with self._open(write=False) as journal:
            is_ignored = self._tracker.privacy(journal, moved=False)
            entries = {
                path: entry
                for path, entry in self._entries(journal, tree).items()
                if entry.is_folder or not is_ignored(path)
            }
        return trees.export(self._store.objects, entries, self._folder, destination)

    def moved_since(self, tree: str) -> list[str]:
        """The files in which the workspace, as it is at this moment, differs from that tree."""
        return sorted(shown(change.path) for change in self._moves_since(tree))

    def _moves_since(self, tree: str) -> list[Change]:
        with self._open(write=False) as journal:
            unseen = self._tracker.peek(journal)
            then = {change.path: change.before for change in unseen} | self._undone(journal, tree)
            now = self._tracker.entries(journal, then) | {change.path: change.after for change in unseen}
        changes = (Change(path, then[path], now[path]) for path in then)
        return [change.of_files() for change in changes if change.concerns_a_file]

    def _contents(
        self, journal: Journal, changes: Iterable[Change], wanted: Callable[[str], bool]
    ) -> Versions:
        is_ignored = self._tracker.privacy(journal, moved=False)
        pairs = {
            shown(change.path): (change.before, change.after)
            for change in changes
            if wanted(shown(change.path)) and not is_ignored(change.path) and comparable(change)
        }
        oids = [entry.oid for pair in pairs.values() for entry in pair if entry and entry.oid]
        blobs = self._store.objects.read(oids)

        def content(entry: Entry | None) -> bytes | None:
            if entry is None or entry.oid not in blobs:
                return None
            return LinkTarget(blobs[entry.oid]) if entry.is_link else blobs[entry.oid]

        return {path: (content(old), content(new)) for path, (old, new) in pairs.items()}

    def _steps_since(self, journal: Journal, tree: str) -> list[Step]:
        if (step := self.base if tree == BASE else journal.tree_step(tree)) is None:
            raise GoalwardError("No checkpoint holds that state of the workspace.")
        return journal.steps(after=step)

    def _undone(self, journal: Journal, tree: str | None) -> dict[str, Entry | None]:
        """How the paths that have changed since that tree were in it."""
        return {step.path: step.before for step in reversed(self._steps_since(journal, tree))} if tree else {}

    def _entries(self, journal: Journal, tree: str | None) -> dict[str, Entry]:
        entries = self._tracker.everything(journal) | self._undone(journal, tree)
        return {path: entry for path, entry in entries.items() if entry}

    def _totalled(
        self, journal: Journal, turn: Turns, since: str | None, doubtful: bool = False, as_shown: bool = False
    ) -> Totals:
        doubtful = doubtful and journal.has_steps(DOUBTFUL)
        counted: Callable[[list[Step]], Iterable[Step]] = _blaming if doubtful else iter
        if turn is not None:
            turns = (turn,) if isinstance(turn, int) else turn
            return self._sum(counted([step for each in turns for step in own_steps(journal, each)]))
        if since is not None:
            return self._sum(counted(self._steps_since(journal, since)))
        if as_shown and (spared := spared_steps(journal)):
            return self._sum(_disowning(journal.steps(after=self.base), spared))
        # removed first, so that a failure leaves no half-updated totals
        totals, step, labels = self._added_up.pop(doubtful, ({}, 0, ""))
        if labels != journal.get("relabelled"):
            totals, step = {}, self.base
        add_up(self._store.objects, totals, counted(journal.steps(after=step)))
        self._added_up[doubtful] = totals, journal.last_step(), journal.get("relabelled")
        return totals

    def _sum(self, steps: Iterable[Step]) -> Totals:
        totals: Totals = {}
        add_up(self._store.objects, totals, steps)
        return totals

    def _described(self, journal: Journal, totals: Totals, everyone: bool) -> tuple[FileChange, ...]:
        is_private, changes = self._tracker.privacy(journal), changes_in(totals, everyone=everyone)
        pairs = [None if is_private(change.path) else comparable(change) for change in changes]
        new = {pair for pair in pairs if pair and pair not in self._counts}
        self._counts |= line_counts(self._store.objects, list(new))
        files = []
        for change, pair in zip(changes, pairs, strict=True):
            total = totals[change.path]
            # If the agent's part of a file's change is gone, label the file by the remaining authors alone.
            stands = total.own is not None and total.own.shown_before != total.own.shown_after
            reasons = total.reasons if stands else frozenset(filter(is_foreign, total.reasons))
            label = leading(reasons or frozenset({"restored"}))
            added, removed = self._counts[pair] if pair else (0, 0)
            files.append(
                FileChange(shown(change.path), _kind(change), added, removed, label.author, label.text)
            )
        return tuple(files)


def _blaming(steps: Iterable[Step]) -> Iterable[Step]:
    return (step._replace(reason="in_turn") if step.reason in DOUBTFUL else step for step in steps)


def _disowning(steps: Iterable[Step], spared: Collection[int]) -> Iterable[Step]:
    """Treats the spared steps as the user's, except any that the agent has claimed since."""
    return (
        step._replace(reason="disowned") if step.id in spared and step.reason in MAYBE_THE_USERS else step
        for step in steps
    )


def _kind(change: Change) -> Literal["added", "modified", "deleted"]:
    return "added" if change.before is None else "deleted" if change.after is None else "modified"
