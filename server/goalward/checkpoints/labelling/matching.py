"""Deciding who made each version of a file, by which of the agent's calls was running at that moment."""

import math
from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct

from goalward.checkpoints.contents.entry import Change
from goalward.checkpoints.labelling.sightings import CLOCK_LAG, Sighting, at_latest
from goalward.checkpoints.labelling.windows import SECOND, Window, Writers
from goalward.checkpoints.records.labels import LABELS, Reason

# A call is reported a moment after it begins.
_SLACK = SECOND // 10
# An edit that worked surely changed its file, so it is matched with the nearest change even this far away.
_EDIT_SLACK = 2 * SECOND
# If a call's start and end are reported this close together, the end may have been reported too early.
_TOGETHER = SECOND // 500

Verdict = tuple[Reason, tuple[str, ...]]  # with the commands that were running, if it is in doubt
_USERS: Verdict = "thinking", ()
RANK = {reason: rank for rank, reason in enumerate(LABELS)}  # the lowest counts most against the agent


def is_own(verdict: Verdict) -> bool:
    return LABELS[verdict[0]].author == "agent"


class Matcher(Struct, frozen=True):
    writers: Writers
    moved_folders: Collection[str]
    gone: Collection[str]  # the files that went at some time in the turn

    def with_moves(self, change: Change, seen: list[Sighting]) -> list[Sighting]:
        """Finds the moves that only the command shows, and dates them by it.

        A file keeps its times when its folder is moved, and a quick move hardly changes them.
        """
        first = seen[0]
        was_touched = first.written is not None and first.written < first.earliest
        for window in () if change.before else self.writers.windows:
            if not (first.earliest <= window.ended and window.began - _SLACK <= first.seen_at):
                continue
            if window.moves_along(change.path, self.moved_folders) or (
                was_touched and window.moves_to(change.path, self.gone)
            ):
                latest = int(max(first.latest, window.began + CLOCK_LAG))
                return [first._replace(latest=latest, was_moved=True), *seen[1:]]
        return seen

    def verdicts(self, change: Change, seen: Sequence[Sighting], in_place: Collection[str]) -> list[Verdict]:
        """One for each version. `in_place` has the contents that were seen where they were written."""
        verdicts = [self._unnamed(each) for each in seen]
        for number, verdict in self._named(self._naming(change, self.writers.others), seen):
            if is_own(verdict):
                verdicts[number] = "other_chat", ()
        naming = self._naming(change, self.writers.windows)
        for number, verdict in self._named(naming, seen):
            verdicts[number] = min(verdicts[number], verdict, key=lambda each: RANK[each[0]])
        for number, each in enumerate(seen):
            if each.entry and (moment := each.written_elsewhere):
                writing = each._replace(earliest=moment, latest=at_latest(moment))
                movers = naming if is_own(verdicts[number]) else ()
                found = self._of_writing(change.path, writing, movers)
                if found == _USERS or (found and each.entry.oid not in in_place):
                    verdicts[number] = found
        return verdicts

    def _naming(self, change: Change, windows: Sequence[Window]) -> list[Window]:
        is_new, moved = change.before is None, self.moved_folders
        return [window for window in windows if window.names(change.path, is_new=is_new, moved_folders=moved)]

    def _unnamed(self, seen: Sighting) -> Verdict:
        running = [window for window in self.writers.windows if not window.edited and _is_near(window, seen)]
        return _in_doubt(running) if running else _USERS

    def _named(self, naming: Sequence[Window], seen: Sequence[Sighting]) -> Iterator[tuple[int, Verdict]]:
        """Which changes to a file were made by the calls that name it.

        Each call accounts for one change. Any more may be someone else's, if an earlier command still ran.
        """
        taken: set[int] = set()
        for window in sorted(naming, key=lambda window: window.began, reverse=True):
            own: Verdict = ("named" if window.edited else "commanded"), ()
            inside = [n for n, each in enumerate(seen) if _overlaps(window, each)]
            if not inside:
                yield from _nearest(window, seen, own)
                continue
            surest = max(set(inside) - taken or inside)
            if not window.failed:
                taken.add(surest)
            for number in inside:
                is_sure = number == surest or not self._was_preceded(window, seen[number].latest - CLOCK_LAG)
                yield number, own if is_sure else _in_doubt([window])

    def _of_writing(self, path: str, writing: Sighting, movers: Sequence[Window]) -> Verdict | None:
        """A move writes nothing, so a moved file is judged by when it was written.

        None if it keeps the verdict of the move.
        """
        near = [window for window in self.writers.windows if _is_near(window, writing)]
        if not movers:
            return None if near else _USERS
        possible = []
        for window in near:
            if window in movers and not window.edited:
                if window.began <= writing.earliest and not self._was_preceded(window, writing.earliest):
                    return None
                possible += [window] if _overlaps(window, writing) else []
            elif window in movers or any(window.names_source(path, mover) for mover in movers):
                if _overlaps(window, writing):
                    return None
                possible.append(window)
            elif not window.edited:
                possible.append(window)
        return _in_doubt(possible) if possible else _USERS

    def _was_preceded(self, window: Window, moment: int) -> bool:
        """Whether an earlier command was still running, so that this call may not have begun."""
        return any(
            not other.edited and other.began <= window.began and moment < other.ended < window.ended
            for other in self.writers.windows
        )


def _in_doubt(windows: Sequence[Window]) -> Verdict:
    return "in_turn", tuple(window.title for window in windows if window.title)


def _nearest(window: Window, seen: Sequence[Sighting], own: Verdict) -> Iterator[tuple[int, Verdict]]:
    """For a call that changed nothing while it was said to run, so that its reports were late or early."""
    numbered = list(enumerate(seen))
    before = [(window.began - each.latest, n) for n, each in numbered if each.latest < window.began][-1:]
    after = [(each.earliest - window.ended, n) for n, each in numbered if each.earliest > window.ended][:1]
    after = after if window.edited or _was_reported_together(window) else []
    distance, nearest = (
        before[0] if before and before[0][0] <= _SLACK else min([*before, *after, (math.inf, 0)])
    )
    if window.failed:  # it may have written a part, or nothing
        if distance <= _SLACK:
            yield nearest, _in_doubt([window])
    elif distance <= (_EDIT_SLACK if window.edited else _SLACK):
        yield nearest, own
    elif window.edited and after:  # an editor may save its agent's edit much later
        yield after[0][1], _in_doubt([window])


def _overlaps(window: Window, seen: Sighting) -> bool:
    return window.began <= seen.latest and seen.earliest <= window.ended


def _is_near(window: Window, seen: Sighting) -> bool:
    ended = window.ended + (_SLACK if _was_reported_together(window) else 0)
    return window.began - _SLACK <= seen.latest and seen.earliest <= ended


def _was_reported_together(window: Window) -> bool:
    return window.ended - window.began < _TOGETHER
