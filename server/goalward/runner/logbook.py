"""Writes a goal's log. A task writes to its plan's log."""

import time
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from goalward.checkpoints.records.log_file import LogFile
from goalward.goal import events
from goalward.goal.evidence import Attempt
from goalward.goal.log import Entry, Speaker
from goalward.goal.records import replace
from goalward.goal.state import Goal
from goalward.processes.redaction import scrubbed


class Logbook(Struct, frozen=True):
    state: Path
    goal: Goal  # the one that is stored
    task: int | None
    secrets: Sequence[str]

    def prompt(self, text: str, by: Speaker = "goalward", *, aside: bool = False) -> None:
        """`aside` is for a conversation about the last turn, such as a review."""
        self._add(Entry("prompt", by, text, aside=aside))

    def attempt(
        self, attempt: Attempt, turn: int | None, by: Speaker = "agent", *, aside: bool = False
    ) -> None:
        """`turn` is None if it did not count as one."""
        entries = [Entry("tool_call", by, call.title, call=call) for call in attempt.tool_calls]
        if turn or attempt.reply:
            entries.append(Entry("reply", by, attempt.reply, turn=turn))
        if attempt.outcome != "ended":
            how = attempt.outcome.replace("_", " ").capitalize()
            entries.append(Entry("failure", by, f"{how}. {attempt.error}".strip()))
        self._add(*(replace(entry, aside=aside) for entry in entries))

    def late_words(self, text: str) -> None:
        self._add(Entry("reply", "agent", text, is_late=True))

    def result(self, event: events.Event) -> None:
        """Logs a step's result. Only the judge's results are logged."""
        if isinstance(event, events.Judged):
            self._add(Entry("verdict", "judge", event.verdict.reason, verdict=event.verdict, aside=True))
        elif isinstance(event, events.JudgeFailed | events.JudgeLimited):
            self._add(Entry("failure", "judge", str(event.error), aside=True))

    def _add(self, *entries: Entry) -> None:
        stamped = tuple(replace(entry, at=time.time(), task=self.task) for entry in entries)
        LogFile(self.state, self.goal).add(scrubbed(stamped, self.secrets))
