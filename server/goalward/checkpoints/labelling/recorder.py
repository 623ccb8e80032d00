"""Closing one period and opening the next: a snapshot, and a labelled step for everything that differs."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import to_builtins

from goalward.checkpoints.contents.entry import Change
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.disk.bytecode import drop_stale_bytecode
from goalward.checkpoints.git.history import UNBORN, Position, position
from goalward.checkpoints.git.pulled import split_pulled
from goalward.checkpoints.labelling.mentions import Mentions
from goalward.checkpoints.labelling.period import Period, Timeline
from goalward.checkpoints.labelling.sightings import Sightings
from goalward.checkpoints.labelling.turn_steps import TurnSteps
from goalward.checkpoints.labelling.unwatched import trace_origins
from goalward.checkpoints.labelling.windows import Writers
from goalward.checkpoints.records.journal import Journal
from goalward.checkpoints.records.labels import LABELS, Reason, Step, is_foreign
from goalward.checkpoints.records.tracker import Advance, Tracker
from goalward.checkpoints.records.user_edits import split
from goalward.workspace.git.repository import Repository


class Recorded(NamedTuple):
    steps: list[Step]
    before: str  # the trees at the period's start and end
    after: str
    touched: list[str]


class Recorder:
    """The time of the file `pulse` says until when an earlier recorder, now dead, watched its period."""

    def __init__(self, folder: Path, tracker: Tracker, objects: Objects, pulse: Path) -> None:
        self._folder = folder
        self._tracker = tracker
        self._objects = objects
        self._pulse = pulse
        self._name = os.urandom(8).hex()
        self._sightings: tuple[str, Sightings] | None = None  # with the tree that they start from

    def now(self) -> int:
        """The time by the file system's clock, which lags the system's."""
        self._pulse.touch()
        return self._pulse.stat().st_mtime_ns

    def open(self, journal: Journal, period: Period, began: int) -> None:
        """`began` is the time just before the last snapshot."""
        found = ((prefix, position(self._folder / prefix)) for prefix in journal.get("repositories"))
        positions = {prefix: place for prefix, place in found if place}
        journal.set("period", {"began": began, "positions": positions})
        self.restart(journal, period)

    def restart(self, journal: Journal, period: Period) -> None:
        """Changes what kind of period the time since the last snapshot counts as."""
        details = {"period": to_builtins(period), "follower": None, "handed_over": 0, "recorder": self._name}
        journal.set("period", journal.get("period") | details)
        if period.kind == "turn":
            journal.adopt_rollbacks(period.turn)
            journal.set("turn", period.turn)

    def hand_over(self, journal: Journal, follower: Period) -> None:
        journal.set(
            "period", journal.get("period") | {"follower": to_builtins(follower), "handed_over": self.now()}
        )

    def glance(self, journal: Journal, stop: Callable[[], bool]) -> None:
        sightings = self._sighted(journal)
        sightings.look(lambda keep: self._tracker.glance(journal, keep, stop))

    def close(self, journal: Journal, then: Period, writers: Writers, swept_at: int | None) -> Recorded:
        sightings, self._sightings = self._sighted(journal), None
        stored, before = journal.get("period"), self._tracker.state(journal)
        timeline = self._timeline(stored, swept_at)
        # Read the clock through another file, since the pulse must keep its time until this snapshot is
        # stored.
        clock = self._pulse.with_suffix(".clock")
        clock.touch()
        began = clock.stat().st_mtime_ns
        clock.unlink()
        found = self._tracker.advance(journal, stored["began"], by_events=then.kind == "turn")
        drop_stale_bytecode(self._folder, {*found.touched, *(change.path for change in found.changes)})
        steps = self._labelled(journal, found, stored, timeline, writers, sightings)
        journal.add_steps(steps)
        journal.add_tree(after := self._tracker.state(journal))
        self.open(journal, then, began)
        return Recorded(steps, before, after, found.touched)

    def _sighted(self, journal: Journal) -> Sightings:
        tree = self._tracker.state(journal)
        if self._sightings is None or self._sightings[0] != tree:
            self._sightings = tree, Sightings(self._folder, journal.get("period")["began"])
        return self._sightings[1]

    def _timeline(self, stored: dict[str, Any], swept_at: int | None) -> Timeline:
        period, follower = Period(**stored["period"]), stored["follower"] and Period(**stored["follower"])
        if stored["recorder"] == self._name:
            return Timeline(period, follower, stored["handed_over"])
        pulse = self._pulse.stat().st_mtime_ns if self._pulse.exists() else 0
        if swept_at and swept_at < max(pulse, stored["began"]):  # that was an earlier owner's end
            swept_at = None
        return Timeline(period, follower, stored["handed_over"], pulse, swept_at)

    def _labelled(
        self,
        journal: Journal,
        found: Advance,
        stored: dict[str, Any],
        timeline: Timeline,
        writers: Writers,
        sightings: Sightings,
    ) -> list[Step]:
        edits = journal.take_edits()
        changes = {change.path: change for change in found.changes}
        unchanged = self._tracker.entries(journal, edits.keys() - changes.keys())
        changes |= {path: Change(path, entry, entry) for path, entry in unchanged.items()}
        by_time = timeline.labels(self._folder, changes.values())
        origins = trace_origins(
            self._folder,
            found.changes,
            found.vanished,
            lambda: self._tracker.ignored(journal),
            self._tracker.privacy(journal),
            stored["began"],
            Mentions(self._folder, writers.calls),
        )
        journal.add_private(origins.private)
        in_turn = {path: change for path, change in changes.items() if by_time[path][0] == "in_turn"}
        turn_steps = TurnSteps(self._objects, writers, sightings, in_turn)

        def label(path: str) -> tuple[Reason, int]:
            return by_time.get(path) or ("in_turn", timeline.period.turn)

        def labelled(change: Change) -> Iterator[Step]:
            reason, turn = label(change.path)
            steps = [Step(*change, reason)]
            if reason == "in_turn":
                steps = turn_steps.of(change)
            elif reason == "check":  # a folder is removed only if it is empty, so it needs no rerun
                ran = tuple(timeline.period.commands)
                steps = [Step(*change, reason if change.concerns_a_file else "output", commands=ran)]
            for step in steps:
                is_only_copy = step.path in origins.only_copies and not is_foreign(step.reason)
                spared: Reason = "own_only_copy" if LABELS[step.reason].author == "agent" else "only_copy"
                yield step._replace(reason=spared if is_only_copy else step.reason, turn=turn)

        recorded, steps = set(changes), list[Step]()
        for path in edits:
            reason, turn = label(path)
            others = turn_steps.reason(path) if reason == "in_turn" else reason
            for step in split(self._objects, changes.pop(path), edits[path], others):
                steps += labelled(step.change) if step.reason == others else [step._replace(turn=turn)]
        quiet = timeline.period.kind == "idle" and all(
            LABELS[reason].author == "user" for reason, _ in by_time.values()
        )
        positions = {} if quiet else self._positions(journal, stored)
        rest = list(changes.values())
        for change, pulled in split_pulled(journal, self._tracker, self._objects, rest, positions, edits):
            recorded.add(change.path)
            steps += [Step(*change, "pulled", label(change.path)[1])] if pulled else labelled(change)
        steps += (step._replace(turn=timeline.period.turn) for step in turn_steps.passing(recorded))
        return turn_steps.in_order(steps)

    def _positions(self, journal: Journal, stored: dict[str, Any]) -> dict[str, Position]:
        positions = {prefix: Position(*values) for prefix, values in stored["positions"].items()}
        for prefix in journal.get("repositories"):
            if prefix not in positions and _is_submodule(self._folder / prefix):
                positions[prefix] = UNBORN  # it was checked out meanwhile
        return positions


def _is_submodule(folder: Path) -> bool:
    repository = Repository.at(folder)
    return (
        repository is not None and (folder / ".git").is_file() and repository.git_dir == repository.common_dir
    )
