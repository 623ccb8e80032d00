"""Labelling a turn's changes, by which of the agent's calls was running when each was made."""

import math
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from goalward.checkpoints.contents.entry import Change, Entry
from goalward.checkpoints.contents.lines import most_alike
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.labelling.sightings import CLOCK_LAG, Sighting, Sightings
from goalward.checkpoints.labelling.windows import SECOND, Window, Writers
from goalward.checkpoints.records.labels import LABELS, Reason, Step, is_foreign

# A call is reported a moment after it begins.
_SLACK = SECOND // 10
# An edit call surely changed its file, so it is matched with the nearest change even this far away.
_EDIT_SLACK = 2 * SECOND
# If a call's start and end are reported this close together, the end may have been reported too early.
_TOGETHER = SECOND // 500
_MOST_TITLES = 3

Verdict = tuple[Reason, tuple[str, ...]]  # with the commands that were running, if it is in doubt
_USERS: Verdict = "thinking", ()
_RANK = {reason: rank for rank, reason in enumerate(LABELS)}  # the lowest counts most against the agent


class TurnSteps:
    """`changes` are all that the turn made, by path."""

    def __init__(
        self, objects: Objects, writers: Writers, sightings: Sightings, changes: Mapping[str, Change]
    ) -> None:
        self._objects = objects
        self._windows, self._other_chats = writers.windows, writers.others
        self._sightings = sightings
        self._moved_folders = sightings.moved_folders | {
            path for path in changes if changes[path].moves_a_folder
        }
        passing = (Change(path, entry, entry) for path, entry in sightings.first.items())
        self._changes = {change.path: change for change in passing} | dict(changes)
        seen = {path: sightings.leading_to(change) for path, change in self._changes.items()}
        self._seen = {
            path: list(zip(self._verdicts(change, seen[path]), seen[path], strict=True))
            for path, change in self._changes.items()
        }
        self._others = sorted(
            each.latest for pairs in self._seen.values() for verdict, each in pairs if not _is_own(verdict)
        )
        self._moments: dict[Change, int] = {}
        self._chains = {path: self._chain(change) for path, change in self._changes.items()}
        for path in changes:
            self._follow_move(path)
        self._label_folders()
        ends = {entry for change in changes.values() for entry in change[1:]}
        between = {step.after for chain in self._chains.values() for step in chain} - ends
        sightings.store(objects, between)

    def of(self, change: Change) -> list[Step]:
        """The steps of a path's change, or of the part of it that neither git nor the editor accounts for."""
        chain = self._chains.get(change.path, [])
        starts = [number for number, step in enumerate(chain) if step.before == change.before]
        ends = [number for number, step in enumerate(chain) if step.after == change.after]
        if starts and ends and starts[0] <= ends[-1]:
            return chain[starts[0] : ends[-1] + 1]
        commands = tuple(dict.fromkeys(command for step in chain for command in step.commands))
        return [Step(*change, self.reason(change.path), commands=commands)]

    def reason(self, path: str) -> Reason:
        """Of the path's labels, the one that counts most against the agent."""
        reasons = {step.reason for step in self._chains.get(path, ())}
        return min(reasons or {"in_turn"}, key=_RANK.__getitem__)

    def passing(self, others: Iterable[str]) -> Iterator[Step]:
        """The steps of files that ended the turn unchanged, if the agent undid or moved someone's work in
        them.
        """
        arrived = {
            change.after.oid for change in self._changes.values() if change.after and not change.before
        }
        for path in self._sightings.first.keys() - set(others):
            chain = self._chains[path]
            doubtful = (step.after for step in chain if step.reason == "in_turn")
            was_moved = any(entry and entry.oid in arrived for entry in doubtful)
            if was_moved or any(is_foreign(step.reason) for step in chain):
                yield from chain

    def in_order(self, steps: Iterable[Step]) -> list[Step]:
        """Sorts the steps by time, so that a file comes before a copy of it.

        Each path's steps keep their order.
        """
        reached: dict[str, int] = {}
        timed = []
        for step in steps:
            reached[step.path] = max(reached.get(step.path, 0), self._moments.get(step.change, 0))
            timed.append((reached[step.path], step))
        return [step for _, step in sorted(timed, key=lambda pair: pair[0])]

    def _chain(self, change: Change) -> list[Step]:
        """The agent's changes are joined, unless someone else changed any file between them."""

        def stretch(pair: tuple[Verdict, Sighting]) -> tuple[Reason, int]:
            return pair[0][0], bisect(self._others, pair[1].latest) if _is_own(pair[0]) else 0

        steps, before = [], change.before
        for (reason, _), group in groupby(self._seen[change.path], key=stretch):
            pairs = list(group)
            commands = tuple(dict.fromkeys(title for (_, titles), _ in pairs for title in titles))
            if (after := pairs[-1][1].entry) != before:
                steps.append(Step(change.path, before, after, reason, commands=commands[-_MOST_TITLES:]))
                self._moments[steps[-1].change] = pairs[0][1].latest
            before = after
        return steps

    def _verdicts(self, change: Change, seen: Sequence[Sighting]) -> list[Verdict]:
        def named_by(windows: Sequence[Window]) -> Iterator[tuple[int, Verdict]]:
            for window in windows:
                if window.names(change.path, is_new=change.before is None, moved_folders=self._moved_folders):
                    yield from _named(window, seen).items()

        verdicts = [self._unnamed(each) for each in seen]
        for number, verdict in named_by(self._other_chats):
            if _is_own(verdict):
                verdicts[number] = "other_chat", ()
        for number, verdict in named_by(self._windows):
            verdicts[number] = min(verdict, verdicts[number], key=lambda each: _RANK[each[0]])
        for number, each in enumerate(seen):
            if each.written and not any(_overlaps(window, each.written) for window in self._windows):
                verdicts[number] = _USERS  # a call only moved what the user had just written
        return verdicts

    def _unnamed(self, seen: Sighting) -> Verdict:
        titles = [window.title for window in self._windows if not window.edited and _is_near(window, seen)]
        return ("in_turn", tuple(filter(None, titles))) if titles else _USERS

    def _follow_move(self, path: str) -> None:
        """Handles a file that the user edited and the agent then moved, with no sighting between the two."""
        chain = self._chains[path]
        if not (chain and chain[0].reason == "thinking" and chain[0].before is None and chain[0].after):
            return
        if not self._seen[path][0][1].written:
            return
        gone: dict[str, Entry] = {
            other: steps[-1].before
            for other, steps in self._chains.items()
            if steps and steps[-1].before and not steps[-1].after and steps[-1].reason != "thinking"
        }
        edited = chain[0].after
        self._sightings.store(self._objects, [edited, *gone.values()])
        if source := most_alike(self._objects, edited, gone):
            *earlier, removal = self._chains[source]
            edit = [Step(source, removal.before, edited, "thinking")] if removal.before != edited else []
            self._chains[source] = [*earlier, *edit, removal._replace(before=edited)]
            chain[0] = chain[0]._replace(reason=removal.reason, commands=removal.commands)

    def _label_folders(self) -> None:
        """A folder's own time is that of its last entry, so it takes the label of what it holds."""
        inside: dict[str, set[Reason]] = {}
        for path in sorted(self._chains, reverse=True):
            chain = self._chains[path]
            if path in inside and len(chain) == 1 and not chain[0].change.concerns_a_file:
                chain[0] = chain[0]._replace(reason=min(inside[path], key=_RANK.__getitem__))
            if chain:
                inside.setdefault(path.rpartition("/")[0], set()).update(step.reason for step in chain)


def _is_own(verdict: Verdict) -> bool:
    return LABELS[verdict[0]].author == "agent"


def _named(window: Window, seen: Sequence[Sighting]) -> dict[int, Verdict]:
    """Which changes to a file were made by a call that names it."""
    own: Verdict = ("named" if window.edited else "commanded"), ()
    numbered = list(enumerate(seen))
    if inside := [n for n, each in numbered if window.began <= each.latest and each.earliest <= window.ended]:
        return dict.fromkeys(inside, own)
    # It changed nothing while it was said to run, so its reports may have been late or early.
    slack = _EDIT_SLACK if window.edited else _SLACK
    before = [(window.began - each.latest, n) for n, each in numbered if each.latest < window.began][-1:]
    after = [(each.earliest - window.ended, n) for n, each in numbered if each.earliest > window.ended][:1]
    after = after if window.edited or _was_reported_together(window) else []
    distance, nearest = (
        before[0] if before and before[0][0] <= _SLACK else min([*before, *after, (math.inf, 0)])
    )
    if distance <= slack:
        return {nearest: own}
    # An editor may save its agent's edit much later.
    return {after[0][1]: ("in_turn", (window.title,))} if window.edited and after else {}


def _is_near(window: Window, seen: Sighting) -> bool:
    ended = window.ended + (_SLACK if _was_reported_together(window) else 0)
    return window.began - _SLACK <= seen.latest and seen.earliest <= ended


def _was_reported_together(window: Window) -> bool:
    return window.ended - window.began < _TOGETHER


def _overlaps(window: Window, moment: int) -> bool:
    return window.began - CLOCK_LAG <= moment <= window.ended
