"""Everything that changed in a workspace during a goal, and how to take the agent's part back."""

import stat
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from goalward.checkpoints.contents.entry import MAX_STORED, Entry
from goalward.checkpoints.disk.bytecode import drop_stale_bytecode
from goalward.checkpoints.git.history import known_commits
from goalward.checkpoints.labelling.mentions import Mentions, workspace_paths
from goalward.checkpoints.labelling.period import Period
from goalward.checkpoints.labelling.recorder import Recorder
from goalward.checkpoints.labelling.windows import Writers
from goalward.checkpoints.records.journal import Journal
from goalward.checkpoints.records.labels import Step, is_foreign
from goalward.checkpoints.records.store import explained
from goalward.checkpoints.records.user_edits import EditKind, UserEdit
from goalward.checkpoints.restoring.rollback import Report, Restorer
from goalward.checkpoints.view import LedgerView
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Changes
from goalward.goal.records import replace
from goalward.workspace.paths.boundary import exclusions
from goalward.workspace.paths.names import shown
from goalward.workspace.paths.pattern import relative_path
from goalward.workspace.scope import Scope


class Ledger(LedgerView):
    """One goal's checkpoints. Time is cut into periods, and each ends with a snapshot."""

    _watching = False  # whether this object opened the period, and so may touch the pulse
    _early: Sequence[Step] = ()  # changes found just as an unannounced turn was reported

    def start(self, patterns: Sequence[str], first: Period) -> bool:
        """Freezes the ignore rules and takes the first snapshot. True unless that was done before.

        A later call only adds `!` paths to watch.
        """
        excluded = exclusions(self._folder, patterns)
        if self.started():
            with self._open(write=True) as journal:
                self._tracker.watch(journal, excluded)
            return False
        with explained(self._store):
            self._store.create()
            with self._store.locked(), Journal.open(self._file, write=True) as journal:
                journal.create()
                began = self._recorder.now()
                self._tracker.begin(journal, excluded)
                journal.set("known_commits", known_commits(self._folder))
                self._recorder.open(journal, first, began)
        self._watching = True
        return True

    def drop_stale_bytecode(self) -> None:
        """For what was there before the goal. Each snapshot does the same for what it finds written."""
        with self._open(write=False) as journal:
            drop_stale_bytecode(self._folder, self._tracker.paths_beside(journal, "__pycache__"))

    def scope(self) -> Scope | None:
        """What the checkpoints watch, once there are any."""
        if not self.started():
            return None
        with self._open(write=False) as journal:
            return self._tracker.scope(journal)

    def snapshot(self, then: Period, writers: Writers | None = None, swept_at: int | None = None) -> Changes:
        """Ends the open period, in which these calls of the agent's may have written, and begins the next.

        `swept_at` is when the last owner's processes were known to be gone, in nanoseconds.
        """
        writers = writers or Writers()
        with self._open(write=True) as journal:
            steps, before, after, touched = self._recorder.close(journal, then, writers, swept_at)
            files = self._described(journal, self._sum(steps), everyone=False)
            if self._early:
                # A file that a call edited, and that has not changed since, was edited before the report.
                edited = Mentions(self._folder, writers.calls).edited - {step.path for step in steps}
                journal.relabel([step for step in self._early if step.path in edited], "named")
        self._watching, self._early = True, ()
        self.pulse()
        return Changes(files, before, after, tuple(map(shown, touched)))

    def glance(self, stop: Callable[[], bool] = lambda: False) -> None:
        """During a turn, notes what has changed so far. Missing one only makes the labels coarser."""
        with suppress(GoalwardError), self._open(write=False) as journal:
            self._recorder.glance(journal, stop)

    def events_descriptor(self) -> int | None:
        """It is readable when there is something to glance at. None where file events are not followed."""
        return self._tracker.events_descriptor()

    def seems_unchanged(self) -> bool:
        """A quick guess that a snapshot would find nothing. It can miss a write, so it is no evidence."""
        with self._open(write=False) as journal:
            return self._tracker.seems_unchanged(journal)

    def begin_at_last_snapshot(self, period: Period) -> None:
        """Begins a period without a new snapshot, for when the last one was taken a moment ago."""
        with self._open(write=True) as journal:
            self._recorder.restart(journal, period)
        self._watching = True

    def begin_unannounced(self, turn: Period) -> None:
        """For a turn that may have been under way for a moment when it was reported."""
        with self._open(write=True) as journal:
            self._recorder.restart(journal, replace(turn, kind="background"))
            since = journal.last_step()
        self.snapshot(turn)
        with self._open(write=False) as journal:
            self._early = [step for step in journal.steps(after=since) if step.reason == "background"]

    def hand_over(self, period: Period) -> None:
        """Begins a period without a snapshot. The next one tells the two apart by the files' times."""
        with self._open(write=True) as journal:
            self._recorder.hand_over(journal, period)

    def pulse(self) -> None:
        """Records that the open period is still watched.

        After a crash, it is known to have lasted until the last pulse.
        """
        if self._watching:
            with suppress(OSError):
                self._file.with_suffix(".alive").touch()

    def close(self) -> None:
        """Stops following the system's file events."""
        self._tracker.close()

    def note_edit(self, file: Path, kind: EditKind, base: bytes | None, text: bytes) -> None:
        """In an editor, the user has turned `base` into `text`. Any process may report that."""
        path = relative_path(self._folder, str(file))
        if not path or base == text or max(len(text), len(base or b"")) > MAX_STORED or not self.started():
            return
        with self._open(write=True) as journal:
            if not self._tracker.scope(journal).watches_path(path):
                return
            edit = UserEdit(kind, None if base is None else self._keep(base), self._keep(text))
            last = next(reversed(journal.steps_of(path)), None)
            seen = last is not None and last.after is not None and last.after.oid == edit.text.oid
            if last and seen and kind == "saved" and not journal.has_edits(path):
                self._claim_late(journal, last, edit)
            else:
                journal.add_edit(path, edit)

    def claim(self, paths: Collection[str]) -> None:
        """The user says that all that has changed in these files so far is theirs."""
        with self._open(write=True) as journal:
            theirs = (step for step in journal.steps() if shown(step.path) in paths)
            journal.relabel([step for step in theirs if not is_foreign(step.reason)], "claimed")

    def revert(self, paths: Collection[str], *, unsaved: Collection[str]) -> Report:
        """Undoes all but the user's and pulled changes to these paths, named as `files` names them."""
        with self._restoring(unsaved) as restorer:
            return restorer.revert(frozenset(paths))

    def rollback(
        self,
        turn: int,
        *,
        unsaved: Collection[str],
        keep: Collection[str] = (),
        dry_run: bool = False,
        before: bool = False,
    ) -> Report:
        """Goes to how things were after `turn`, or `before` it; 0 is the start. Take a snapshot first."""
        with self._restoring(unsaved, keep, dry_run) as restorer:
            return restorer.rollback(turn, before=before)

    def can_undo(self) -> bool:
        if not self.started():
            return False
        with self._open(write=True) as journal:
            return bool(journal.get("restores"))

    def undo_restore(
        self, *, unsaved: Collection[str], keep: Collection[str] = (), dry_run: bool = False
    ) -> Report:
        """Undoes the last revert or rollback, and when called again, the one before it."""
        with self._restoring(unsaved, keep, dry_run) as restorer:
            return restorer.undo(self._file.with_suffix(".recovered"))

    @cached_property
    def _recorder(self) -> Recorder:
        return Recorder(self._folder, self._tracker, self._store.objects, self._file.with_suffix(".alive"))

    @contextmanager
    def _restoring(
        self, unsaved: Collection[str], keep: Collection[str] = (), dry_run: bool = False
    ) -> Iterator[Restorer]:
        unsaved = workspace_paths(self._given_folder, unsaved)
        with self._open(write=True) as journal:
            yield Restorer(self._folder, journal, self._tracker, self._store.objects, unsaved, keep, dry_run)

    def _keep(self, content: bytes) -> Entry:
        return Entry(stat.S_IFREG | 0o644, self._store.objects.write(content), len(content))

    def _claim_late(self, journal: Journal, seen: Step, edit: UserEdit) -> None:
        """Credits the user with a save that a snapshot saw before the editor had reported it."""
        if seen.after is None or edit.base is None or is_foreign(seen.reason) or seen.restore:
            return
        base = edit.base._replace(mode=seen.after.mode)
        if base == seen.before:
            journal.relabel([seen], "saved")
        else:
            journal.add_steps(
                [seen._replace(before=seen.after, after=base), seen._replace(before=base, reason="saved")]
            )
