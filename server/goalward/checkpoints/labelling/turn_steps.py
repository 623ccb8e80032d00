"""Turning the versions that a turn's files passed through into labelled steps."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from goalward.checkpoints.contents.entry import Change, Entry
from goalward.checkpoints.contents.lines import most_alike
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.labelling.matching import RANK, Matcher, Verdict, is_own
from goalward.checkpoints.labelling.sightings import Sighting, Sightings
from goalward.checkpoints.labelling.windows import Writers
from goalward.checkpoints.records.labels import Reason, Step, is_foreign

_MOST_TITLES = 3
_MOST_COMPARISONS = 2000


class TurnSteps:
    """`changes` are all that the turn made, by path."""

    def __init__(
        self, objects: Objects, writers: Writers, sightings: Sightings, changes: Mapping[str, Change]
    ) -> None:
        self._objects = objects
        self._sightings = sightings
        passing = (Change(path, entry, entry) for path, entry in sightings.first.items())
        self._changes = {change.path: change for change in passing} | dict(changes)
        moved = sightings.moved_folders | {path for path in changes if changes[path].moves_a_folder}
        seen = {path: sightings.leading_to(change) for path, change in self._changes.items()}
        gone = {path for path in seen if any(each.entry is None for each in seen[path])}
        matcher = Matcher(writers, moved, gone)
        seen = {path: matcher.with_moves(change, seen[path]) for path, change in self._changes.items()}
        in_place = {
            each.entry.oid for own in seen.values() for each in own if each.entry and not each.was_moved
        }
        self._seen = {
            path: list(zip(matcher.verdicts(change, seen[path], in_place), seen[path], strict=True))
            for path, change in self._changes.items()
        }
        self._others = sorted(
            each.latest for pairs in self._seen.values() for verdict, each in pairs if not is_own(verdict)
        )
        self._moments: dict[Change, tuple[int, int]] = {}
        self._chains = {path: self._chain(change) for path, change in self._changes.items()}
        self._follow_moves(changes)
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
        return min(reasons or {"in_turn"}, key=RANK.__getitem__)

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
        reached: dict[str, tuple[int, int]] = {}
        timed = []
        for step in steps:
            reached[step.path] = max(reached.get(step.path, (0, 0)), self._moments.get(step.change, (0, 0)))
            timed.append((reached[step.path], step))
        return [step for _, step in sorted(timed, key=lambda pair: pair[0])]

    def _chain(self, change: Change) -> list[Step]:
        """The agent's changes are joined, unless someone else changed any file between them."""

        def stretch(pair: tuple[Verdict, Sighting]) -> tuple[Reason, int]:
            return pair[0][0], bisect(self._others, pair[1].latest) if is_own(pair[0]) else 0

        steps, before = [], change.before
        for (reason, _), group in groupby(self._seen[change.path], key=stretch):
            pairs = list(group)
            commands = tuple(dict.fromkeys(title for (_, titles), _ in pairs for title in titles))
            if (after := pairs[-1][1].entry) != before:
                steps.append(Step(change.path, before, after, reason, commands=commands[-_MOST_TITLES:]))
                # A file that moved with its folder has the same time as its source, but is seen later.
                self._moments[steps[-1].change] = pairs[0][1].latest, pairs[0][1].seen_at
            before = after
        return steps

    def _follow_moves(self, paths: Iterable[str]) -> None:
        """Handles files that someone edited and the agent then moved, with no sighting between the two."""
        gone: dict[str, Entry] = {
            path: steps[-1].before
            for path, steps in self._chains.items()
            if steps and steps[-1].before and not steps[-1].after and steps[-1].reason != "thinking"
        }
        firsts = (step for path in paths for step in self._chains[path][:1] if not step.before)
        arrivals = [step for step in firsts if self._seen[step.path][0][1].written_elsewhere]
        followed = [step for step in arrivals if step.reason == "thinking"]
        doubtful = [step for step in arrivals if step.reason == "in_turn"]
        if len(doubtful) * len(gone) <= _MOST_COMPARISONS:  # more are a build's output, and stay in doubt
            followed += doubtful
        if not (followed and gone):
            return
        self._sightings.store(self._objects, [*gone.values(), *(step.after for step in followed)])
        for arrival in followed:
            if arrival.after and (source := most_alike(self._objects, arrival.after, gone)):
                *earlier, removal = self._chains[source]
                if removal.before != arrival.after:
                    earlier.append(arrival._replace(path=source, before=removal.before))
                self._chains[source] = [*earlier, removal._replace(before=arrival.after)]
                moved = arrival._replace(reason=removal.reason, commands=removal.commands)
                self._chains[arrival.path][0] = moved

    def _label_folders(self) -> None:
        """A folder's own time is that of its last entry, so it takes the label of what it holds."""
        inside: dict[str, set[Reason]] = {}
        for path in sorted(self._chains, reverse=True):
            chain = self._chains[path]
            if path in inside and len(chain) == 1 and not chain[0].change.concerns_a_file:
                chain[0] = chain[0]._replace(reason=min(inside[path], key=RANK.__getitem__))
            if chain:
                inside.setdefault(path.rpartition("/")[0], set()).update(step.reason for step in chain)
