"""The stretch of time between two snapshots, and who could have written in it."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from goalward.checkpoints.contents.entry import Change
from goalward.checkpoints.disk.reading import vitals_of
from goalward.checkpoints.records.labels import Reason

Kind = Literal["turn", "checks", "background", "idle"]

_REASONS: dict[Kind, Reason] = {
    "turn": "in_turn",
    "checks": "check",
    "background": "background",
    "idle": "idle",
}


def times_of(path: Path) -> tuple[int, int]:
    """When it was written, and changed in any way. A deletion leaves its time on the nearest folder left."""
    status = next(each for each in (path, *path.parents) if os.path.lexists(each)).lstat()
    _, _, written, changed = vitals_of(status)
    return written, changed


class Period(Struct, frozen=True):
    """In the `background`, something of the agent's may be running outside a turn."""

    kind: Kind
    turn: int  # the one that its changes are filed under
    outlives: bool = False  # whether the agent, or an awaited job, keeps running if Goalward ends
    commands: Sequence[str] = ()  # the checks that run in it


class Timeline(Struct, frozen=True):
    """What is known about a period that is being closed. Times are the file system's, in nanoseconds."""

    period: Period
    follower: Period | None = None  # a second period that began at `handed_over`, without a snapshot
    handed_over: int = 0
    watched_until: int | None = None  # when the owner was last known to be alive; None if it still is
    swept_at: int | None = None  # when, after that, the goal's processes were known to be gone

    def labels(self, folder: Path, changes: Iterable[Change]) -> dict[str, tuple[Reason, int]]:
        """Each path's reason and turn, going by time alone."""
        if self.follower is None and self.watched_until is None:
            return {change.path: (_REASONS[self.period.kind], self.period.turn) for change in changes}
        labels: dict[str, tuple[Reason, int]] = {}
        for change in sorted(changes, key=lambda change: change.path, reverse=True):
            # A folder's own time is that of its latest entry, so label it like its earliest entry instead.
            label = labels[change.path] = labels.get(change.path) or self._label(folder, change)
            if label[0] == _REASONS[self.period.kind]:
                labels[change.path.rpartition("/")[0]] = label
        return labels

    def _label(self, folder: Path, change: Change) -> tuple[Reason, int]:
        written, changed = times_of(folder / change.path)
        period = self.follower if self.follower and changed > self.handed_over else self.period
        if self.watched_until is None or changed <= self.watched_until:
            return _REASONS[period.kind], period.turn
        if period.outlives:
            return "cut_short" if period.kind == "turn" else "background", period.turn
        if period.kind == "idle":
            return "idle", period.turn
        ended = self.swept_at is not None and change.after is not None and written > self.swept_at
        return "after_end" if ended else "cut_short", period.turn
