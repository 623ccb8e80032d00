"""The ledger's record of the user's work that the agent's commands took, and giving that work back."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from goalward.checkpoints.authorship.carried import carried_over
from goalward.checkpoints.authorship.ledger import WorkLedger
from goalward.checkpoints.authorship.taken import (
    Taken,
    brought_by,
    commits_of_commands,
    discarded,
    is_pushed,
    reset_by_git,
    versions_in,
)
from goalward.checkpoints.contents.entry import Change, Entry
from goalward.checkpoints.contents.lines import LineReader
from goalward.checkpoints.contents.merge import Merge3, merge_all
from goalward.checkpoints.labelling.windows import JOB, Window
from goalward.checkpoints.records.journal import Journal, entries_from
from goalward.checkpoints.records.labels import Step, is_foreign
from goalward.checkpoints.restoring.rollback import Report
from goalward.checkpoints.restoring.undoing import UNSAVED, Plan
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import TakenWork
from goalward.workspace.git.command import GitError, git
from goalward.workspace.git.commits import Committer, head_commit
from goalward.workspace.paths.names import shown

_BY_COMMANDS = ("commanded", "in_turn", "background")


class GivingLedger(WorkLedger):
    def mark(self) -> tuple[int, list[str] | None]:
        """The last step, and HEAD at the last snapshot. HEAD is None outside a repository."""
        with self._open(write=False) as journal:
            return journal.last_step(), _heads(journal)

    def look_for_taken(
        self, mark: tuple[int, list[str] | None], windows: Sequence[Window]
    ) -> TakenWork | None:
        """Looks for work of the user's that was taken since `mark`.

        If any is new, returns all that the user has not answered for yet.
        """
        since, heads = mark
        # Only commands count, and not background jobs: while the agent's server runs, the user goes on using
        # git.
        windows = [window for window in windows if window.title not in ("", JOB) and not window.edited]
        if heads is None or self.in_worktree or not windows:
            return None
        head = heads[0] if heads else None
        with suppress(GitError), self._open(write=True) as journal:
            found = Taken(self._discarded(journal, since, head, reset_by_git(windows)))
            if _heads(journal) not in (heads, [], None):
                found.committed, found.commits = self._committed(journal, head, windows)
            if found.discarded or found.committed:
                earlier = _stored(journal)
                found.discarded |= earlier.discarded
                found.committed = sorted({*found.committed, *earlier.committed})
                if earlier.commits:
                    found.commits = earlier.commits[0], (found.commits or earlier.commits)[1]
                journal.set("taken", vars(found))
                return TakenWork(tuple(map(shown, found.discarded)), tuple(map(shown, found.committed)))
        return None

    def forget_taken(self) -> None:
        with self._open(write=True) as journal:
            journal.set("taken", None)

    def give_back(self, unsaved: Collection[str]) -> tuple[Report, bool]:
        """Restores the discarded work.

        Also returns whether all of it is back or has a copy. Take a snapshot first.
        """
        with self._restoring(unsaved) as restorer:
            journal = restorer.journal
            taken = _stored(journal)
            now = self._tracker.entries(journal, taken.discarded)
            merges = {path: Merge3(*versions, now[path]) for path, versions in taken.discarded.items()}
            merged, plan = merge_all(self.objects, list(merges.values())), Plan()
            for path, merge in merges.items():
                entry, clean = merged[merge]
                if path in restorer.unsaved:
                    plan.left[path] = UNSAVED
                    continue
                if entry != merge.onto:
                    plan.moves.append(Change(path, merge.onto, entry))
                    plan.reasons[path] = "your uncommitted work"
                if not clean and merge.changed:
                    plan.left[path], plan.unreached[path] = (
                        "the agent has changed the same lines",
                        merge.changed,
                    )
            # The restore counts as the agent's work, so the discarding must too, or the two would not cancel
            # out.
            log = (step for path in plan.reasons for step in journal.steps_of(path))
            journal.relabel((step for step in log if step.reason in _BY_COMMANDS[1:]), "vouched")
            spare = self._file.with_suffix(".recovered") / f"yours-{journal.last_step()}"
            report = restorer.put(plan, spare)
        return report, report.left.keys() <= set(map(shown, plan.unreached))

    def take_commits_back(self) -> list[str]:
        """Undoes the agent's commits of the user's work, and returns the files.

        Raises GoalwardError if they were pushed or built on.
        """
        with self._open(write=False) as journal:
            taken = _stored(journal)
        if taken.commits:
            self._uncommit(*taken.commits)
        return list(map(shown, taken.committed))

    def _discarded(
        self, journal: Journal, since: int, head: str | None, is_reset: Callable[[str], bool]
    ) -> dict[str, tuple[Entry | None, Entry | None]]:
        turn = [step for step in journal.steps(after=since) if step.change.concerns_a_file]
        steps: dict[str, list[Step]] = {}
        for step in turn:
            is_by_command = step.reason in _BY_COMMANDS or (step.reason == "named" and is_reset(step.path))
            if is_by_command and step.commands != (JOB,) and not self._is_nested(step.path):
                steps.setdefault(step.path, []).append(step)
        if not (steps and head):  # before the first commit, no file is more uncommitted than another
            return {}
        theirs = self._less_the_work(journal, steps)
        now = {step.path: step.change.of_files().after for step in turn}
        steps = {path: own for path, own in steps.items() if (head, path, theirs[path]) not in self._clean}
        if not steps:
            return {}
        known = {path: Change(path, theirs[path], now[path]) for path in steps}
        in_git = versions_in(self._folder, self.objects, head, known)
        self._clean.update((head, path, entry) for path, entry in in_git.items() if entry == theirs[path])
        if not (lost := discarded(self.objects, steps, theirs, in_git, now, is_reset)):
            return {}
        # Compare with the goal's first commit, so that what the agent has committed since is not taken for
        # the user's.
        first = journal.get("known_commits").get("head", head)
        bases = (
            in_git
            if first == head
            else versions_in(self._folder, self.objects, first, {p: known[p] for p in lost})
        )
        return {path: (bases[path] if now[path] else None, theirs[path]) for path in lost}

    def _committed(
        self, journal: Journal, head: str | None, windows: Sequence[Window]
    ) -> tuple[list[str], tuple[str | None, str] | None]:
        commits = [
            pair
            for pair in commits_of_commands(self._folder, head, windows)
            if journal.is_own_commit(pair[1])
        ]
        if not commits:
            return [], None
        log, now = journal.steps(), self._tracker.everything(journal)
        own = {step.id for step in log if not is_foreign(step.reason)}
        starts = self._start(journal, log)
        brought = [brought_by(self._folder, self.objects, *pair, now) for pair in commits]
        paths = {path for each in brought for path in each}
        sources = {path: starts[path] for path in paths | {step.path for step in log} if path in starts}
        touched = paths | sources.keys() | {step.path for step in log if step.id not in own}
        known = {path: Change(path, starts.get(path), now.get(path)) for path in touched}
        in_git = versions_in(self._folder, self.objects, head, known)
        first = versions_in(self._folder, self.objects, journal.get("known_commits").get("head", head), known)
        dirty = {path: entry for path, entry in sources.items() if entry not in (in_git[path], first[path])}
        committed = {path: entry for path in touched if (entry := in_git[path] or first[path])}
        carried = carried_over(self.objects, log, own, dirty, committed)
        is_private, scope = self._tracker.privacy(journal), self._tracker.scope(journal)
        read = LineReader(
            self.objects, [*in_git.values(), *(e for each in brought for c in each.values() for e in c[1:])]
        )

        def holds_theirs(change: Change) -> bool:
            path, before, after = change
            if after is None or ((known := in_git[path]) and known.oid == after.oid):
                return False
            if is_private(path) or (before is None and path in starts and not scope.watches_path(path)):
                return True
            return path in carried and carried[path].is_in(
                after, read(after) - read(before) - read(in_git[path])
            )

        found = [[change.path for change in each.values() if holds_theirs(change)] for each in brought]
        offending = next((number for number, files in enumerate(found) if files), None)
        if offending is None:
            return [], None
        parent, top = commits[offending][0], head_commit(self._folder) or ""
        # An amended commit has another parent than the one that the turn began from.
        amended = head and git(self._folder, "rev-list", "--count", head, f"^{top}").strip() != b"0"
        return sorted({path for files in found for path in files}), (head if amended else parent, top)

    @cached_property
    def _clean(self) -> set[tuple[str, str, Entry | None]]:
        """A cache of versions that are known to match a commit, so that most turns need not start git."""
        return set()

    def _less_the_work(self, journal: Journal, paths: Collection[str]) -> Mapping[str, Entry | None]:
        log = (step for path in paths for step in journal.steps_of(path))
        totals = self._sum(log) if self.base else self._totalled(journal, None, None)
        return {path: own.shown_before if (own := totals[path].own) else totals[path].now for path in paths}

    def _is_nested(self, path: str) -> bool:
        return any((self._folder / parent / ".git").exists() for parent in Path(path).parents[:-1])

    def _uncommit(self, old: str | None, new: str) -> None:
        """Moves the branch back, and leaves the files as they are."""
        committer, head = Committer(self._folder), head_commit(self._folder)
        if head == old:
            return
        committer.require_nothing_unfinished()
        by_hand = "You can take your work out of it by hand."
        if is_pushed(self._folder, old, new):
            raise GoalwardError(f"The agent's commit has been pushed, so Goalward leaves it alone. {by_hand}")
        span = f"{old}..{new}" if old else new
        with self._open(write=False) as journal:
            all_own = all(map(journal.is_own_commit, git(self._folder, "rev-list", span).decode().split()))
        if head != new or not all_own:
            raise GoalwardError(
                f"Other commits have followed the agent's, so Goalward leaves it alone. {by_hand}"
            )
        before, after = committer.entries(old), committer.entries(new)
        committer.take_back(new, old)
        committer.restage(
            {path: before.get(path) for path in before | after if before.get(path) != after.get(path)}
        )


def _heads(journal: Journal) -> list[str] | None:
    place = journal.get("period")["positions"].get("")
    return None if place is None else list(place[0][:1])


def _stored(journal: Journal) -> Taken:
    record = journal.get("taken") or vars(Taken())
    versions = {path: entries_from(pair) for path, pair in record["discarded"].items()}
    commits = record["commits"] and tuple(record["commits"])
    return Taken({path: (base, own) for path, (base, own) in versions.items()}, record["committed"], commits)
