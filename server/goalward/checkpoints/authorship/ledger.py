"""The ledger's account of the agent's work, and the settling of what is in doubt."""

import os
import stat
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from goalward.checkpoints.authorship.claims import CLAIMABLE, question_about, read_answer
from goalward.checkpoints.authorship.own_work import OwnWork, baseline_of, may_be_generated, own_steps
from goalward.checkpoints.authorship.reruns import Rerun, next_rerun
from goalward.checkpoints.contents.entry import Change, Entry
from goalward.checkpoints.contents.lines import LineReader
from goalward.checkpoints.contents.merge import Merge3, merge_all
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.disk import trees
from goalward.checkpoints.ledger import Ledger
from goalward.checkpoints.records.journal import Journal
from goalward.checkpoints.records.labels import (
    DOUBTFUL,
    LABELS,
    ONLY_COPIES,
    UNSETTLED,
    Reason,
    Step,
    is_foreign,
)
from goalward.checkpoints.records.totals import Totals, changes_in, rounds
from goalward.checkpoints.restoring.rollback import Report
from goalward.workspace.paths.names import shown

MIXED = "the agent's lines cannot be told from uncommitted ones of yours"
PRIVATE = "it holds what was in an ignored file"
UNCLAIMED = "the agent did not claim that change"

_WRITTEN_BY_CHECKS: tuple[Reason, ...] = ("reproduced", "hooked", "output", "rewritten", "unconfirmed")
_LARGEST_IGNORED, _MOST_IGNORED = 64 * 1024, 200
_LONG_AGO = 10**9  # seconds since the epoch

# Given all the steps that are looked at, it picks those that a rerun should settle.
Picker = Callable[[Sequence[Step]], Callable[[Step], bool]]


class WorkLedger(Ledger):
    """The work is what has changed since the base. `skip` is a plan's file, which is dealt with apart."""

    in_worktree = False  # whether the folder is the goal's own worktree

    @property
    def objects(self) -> Objects:
        return self._store.objects

    def own_work(self, skip: str | None, *, to_undo: bool = False) -> OwnWork:
        """The agent's work, for a commit.

        With `to_undo` it is for undoing instead, and leaves out any file that may be an only copy, and the
        user's edits in a worktree.
        """
        with self._open(write=False) as journal:
            steps = [step for step in journal.steps(after=self.base) if step.path != skip]
            own = own_steps(journal, steps, in_worktree=self.in_worktree)
            private = set() if to_undo else set(filter(self._tracker.privacy(journal), _paths(steps)))
            start = {} if to_undo or self.in_worktree else self._start(journal, steps)
        if to_undo:
            own -= {step.id for step in steps if step.reason in ONLY_COPIES or is_foreign(step.reason)}
        totals = self._sum(step._replace(reason="named" if step.id in own else "claimed") for step in steps)
        changes = changes_in(totals, everyone=False)
        entangled = {change.path for change in changes if change.after != totals[change.path].now}
        for path, entry in ({} if to_undo else self._new_files(steps, own, totals)).items():
            changes = [change for change in changes if change.path != path]
            entangled = entangled - {path} if entry else entangled | {path}
            changes.append(Change(path, None, entry))
        private = {path for path in private if path in totals and totals[path].now}
        left = {
            path: why
            for path, why in _left_out(steps, own, to_undo=to_undo).items()
            if totals[path].start != totals[path].now
        }
        left |= dict.fromkeys(() if to_undo else entangled, MIXED) | dict.fromkeys(private, PRIVATE)
        changes = [change for change in changes if change.path not in entangled | private]
        return OwnWork(changes, left, steps, own, start)

    def claim_question(self, skip: str | None) -> tuple[str, int] | None:
        """What to ask the agent, if anything, and the last step that this is about."""
        with self._open(write=False) as journal:
            steps, last = journal.steps(after=self.base), journal.last_step()
            open_steps = self._unclaimed(journal, steps, skip)
        edited = {step.path for step in steps if LABELS[step.reason].author == "agent"}
        return (question_about(self.objects, open_steps, edited), last) if open_steps else None

    def take_claim(self, reply: str, through: int, skip: str | None) -> None:
        """Relabels the steps in doubt by the agent's reply. Calling it twice with one reply is safe."""
        with self._open(write=True) as journal:
            steps = [step for step in journal.steps(after=self.base) if step.id <= through]
            open_steps = self._unclaimed(journal, steps, skip)
            answer = read_answer(reply, open_steps.keys())
            for old, new in CLAIMABLE.items():
                journal.relabel((s for path in answer.own for s in open_steps[path] if s.reason == old), new)
            journal.relabel((step for path in answer.disowned for step in open_steps[path]), "disowned")

    def next_rerun(self, pick: Picker, *, whole_goal: bool) -> Rerun | None:
        with self._open(write=False) as journal:
            steps = journal.steps(after=0 if whole_goal else self.base)
        return next_rerun(steps, pick(steps), may_be_generated(steps))

    def has_unsettled_checks(self) -> bool:
        with self._open(write=False) as journal:
            return journal.has_steps(UNSETTLED)

    def export_before(self, rerun: Rerun, destination: Path) -> None:
        with self._open(write=False) as journal:
            entries = self._tracker.everything(journal) | self._as_at(journal, rerun.last.id) | rerun.starts
        trees.export(self.objects, {path: e for path, e in entries.items() if e}, self._folder, destination)
        for path in rerun.starts:  # make them old, or `make` would find them up to date
            if (file := destination / path).is_file() and not file.is_symlink():
                os.utime(file, (_LONG_AGO, _LONG_AGO))

    def gained_since(self, step: int) -> list[str]:
        with self._open(write=False) as journal:
            return [path for path, entry in self._as_at(journal, step).items() if entry is None]

    def settle(self, verdicts: Mapping[Reason, Sequence[Step]]) -> None:
        with self._open(write=True) as journal:
            for reason, steps in verdicts.items():
                journal.relabel(steps, reason)

    def revert(self, paths: Collection[str], *, unsaved: Collection[str]) -> Report:
        by_checks = self.written_by_checks() & set(paths)
        with self._open(write=True) as journal:
            journal.set("kept_from_checks", sorted(by_checks.union(journal.get("kept_from_checks") or ())))
        return super().revert(paths, unsaved=unsaved)

    def revert_checks_again(self, paths: Callable[[str], bool]) -> None:
        """Once the user has reverted what a check wrote to a file, it is put back after every run."""
        with self._restoring(()) as restorer:
            journal = restorer.journal
            kept = set(filter(paths, journal.get("kept_from_checks") or ()))
            log = (
                [step for step in journal.steps(after=self.base) if shown(step.path) in kept] if kept else []
            )
            last = {step.path: step for step in log}.values()
            if steps := {step.id for step in last if step.reason in ("reproduced", "output")}:
                restorer.take_back(log, steps, journal.get("turn") or 0)

    def note_staged(self, paths: Collection[str], after: int) -> None:
        """Records that a commit hook staged these files after that step."""
        with self._open(write=True) as journal:
            steps = journal.steps(after=after)
            journal.relabel(
                (step for step in steps if step.reason == "check" and step.path in paths), "staged"
            )

    def written_by_checks(self) -> set[str]:
        """The files that reruns have shown a check to write, except those that the user has claimed."""
        with self._open(write=False) as journal:
            steps = journal.steps(after=self.base)
        theirs = {step.path for step in steps if step.reason == "claimed" and step.commands}
        return {
            shown(step.path)
            for step in steps
            if step.reason in _WRITTEN_BY_CHECKS and step.path not in theirs
        }

    def _new_files(
        self, steps: Sequence[Step], own: Collection[int], totals: Totals
    ) -> dict[str, Entry | None]:
        """The agent's new files that others have added to, with its lines alone, or None if they clash."""
        first = {step.path: step for step in reversed(steps) if step.change.concerns_a_file}
        shared = {step.path for step in steps if step.id not in own and step.path in first}
        made: dict[str, Entry | None] = {
            path: None
            for path in shared
            if first[path].id in own and not totals[path].start and totals[path].now
        }
        clashed = set()
        for batch in rounds(step for step in steps if step.id in own and step.path in made):
            merges = {step.path: Merge3(step.before, step.after, made[step.path]) for step in batch}
            merged = merge_all(self.objects, list(merges.values()))
            made |= {path: merged[merge].entry for path, merge in merges.items()}
            clashed |= {path for path, merge in merges.items() if not merged[merge].clean}
        lines = LineReader(self.objects, [*made.values(), *(totals[path].now for path in made)])
        return {
            path: entry
            if lines(entry) and path not in clashed and lines(entry) <= lines(totals[path].now)
            else None
            for path, entry in made.items()
        }

    def _unclaimed(self, journal: Journal, steps: Sequence[Step], skip: str | None) -> dict[str, list[Step]]:
        """The steps to ask the agent about.

        A file that is back as it was is left out, unless its contents were moved.
        """
        found: dict[str, list[Step]] = {}
        is_private = self._tracker.privacy(journal)
        for step in [] if self.in_worktree else steps:
            if step.reason in CLAIMABLE and step.change.concerns_a_file and step.path != skip:
                found.setdefault(step.path, []).append(step)
        starts, ends = {s.path: s.before for s in reversed(steps)}, {s.path: s.after for s in steps}
        arrived = {end.oid for path, end in ends.items() if end and starts[path] != end}
        return {
            path: own
            for path, own in found.items()
            if starts[path] != ends[path] or any(step.after and step.after.oid in arrived for step in own)
            if not (is_private(path) and ends[path])
        }

    def _as_at(self, journal: Journal, step: int) -> dict[str, Entry | None]:
        return {later.path: later.before for later in reversed(journal.steps(after=step))}

    def _start(self, journal: Journal, steps: Sequence[Step]) -> dict[str, Entry]:
        entries = self._tracker.everything(journal) | {step.path: step.before for step in reversed(steps)}
        began = journal.get("known_commits")["time"] + 1
        ignored: dict[str, Entry] = {}
        for path in self._tracker.ignored(journal):
            with suppress(OSError):
                status = (self._folder / path).lstat()
                is_small = stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST_IGNORED
                if is_small and status.st_mtime < began and len(ignored) < _MOST_IGNORED:
                    ignored[path] = self._keep((self._folder / path).read_bytes())
        return ignored | {path: entry for path, entry in entries.items() if entry and entry.oid}


def _paths(steps: Sequence[Step]) -> set[str]:
    return {step.path for step in steps}


def _left_out(steps: Sequence[Step], own: Collection[int], *, to_undo: bool) -> dict[str, str]:
    """Why each change that might be the agent's is left out. Edits known to be the user's are not listed."""
    baseline, left = baseline_of(steps), {}
    for step in steps:
        if step.id in own or step.id in baseline or not step.change.concerns_a_file:
            continue
        if step.reason in ONLY_COPIES and to_undo:
            left[step.path] = f"it {LABELS[step.reason].text}"
        elif step.reason in CLAIMABLE or step.reason == "disowned":
            left[step.path] = UNCLAIMED
        elif step.reason in UNSETTLED:
            left[step.path] = "it was written while a check ran"
        elif step.reason == "rewritten":
            left[step.path] = (
                "a check or a hook writes it differently each time, or someone else changed it too"
            )
        elif step.reason in (*DOUBTFUL, "unconfirmed", "shared"):
            left[step.path] = f"it {'was ' * (step.reason == 'shared')}{LABELS[step.reason].text}"
    return left
