"""A goal's log: JSON Lines beside its journal, so that it is pruned and purged with the checkpoints."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from goalward.checkpoints.records.store import Store, explained, log_of
from goalward.goal.log import MAX_REPLY_CHARS, Entry, joined
from goalward.goal.records import replace
from goalward.goal.state import Goal, Turn
from goalward.store.codec import decode, encode

log = logging.getLogger(__name__)


class LogFile:
    def __init__(self, state: Path, goal: Goal) -> None:
        self._store = Store(state, Path(goal.folder))
        self._file = log_of(self._store.journal_file(goal.id))

    def add(self, entries: Iterable[Entry]) -> None:
        """Appends to the log. A failure is only logged, and a purged folder is not made again."""
        # The line feed comes first, so that a line which a crash has cut short spoils no other.
        content = "".join(f"\n{encode(entry)}" for entry in entries).encode()
        try:
            with open(self._file, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(content)
        except OSError as error:
            log.warning("The goal's log was not written: %s", error)

    def entries(self) -> list[Entry]:
        return joined(self._as_written())

    def _as_written(self) -> Iterator[Entry]:
        with explained(self._store), suppress(FileNotFoundError), self._file.open("rb") as file:
            for line in file:
                with suppress(ValueError, TypeError, KeyError):
                    yield decode(line.decode(), Entry)

    def with_whole_replies(self, turns: Sequence[Turn]) -> Sequence[Turn]:
        """The log is read only if a turn's record has had to cut its reply."""
        cut = {turn.number for turn in turns if len(turn.reply) > MAX_REPLY_CHARS}
        if not cut:
            return turns
        whole = {entry.turn: entry.text for entry in self.entries() if entry.turn in cut}
        return [replace(turn, reply=whole[turn.number]) if turn.number in whole else turn for turn in turns]
