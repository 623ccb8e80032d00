"""Chooses what to keep of long output: its end, the failures, and as much around them as fits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from goalward.assess.output.failure import Failure
from goalward.goal.text import counted

MOST_CHARS = 8_000

_END_CHARS = 1_500
_FAILURE_CHARS = 3_500
_START_CHARS = 500
_GAP_CHARS = 28  # the most that a gap's mark can take
_CONTEXT_LINES = 20
_ALARM = re.compile(r"FAIL|ERROR|FATAL|[Ee]rror:|[Ff]atal:|Exception\b|panic|not ok |Segmentation fault")
_MOST_ALARMS = 100


def excerpt(lines: Sequence[str], failures: Sequence[Failure]) -> str:
    """At most MOST_CHARS characters, in their own order, with the gaps marked."""
    selection = _Selection(lines)
    backwards = range(len(lines) - 1, -1, -1)
    alarms = islice((row for row, line in enumerate(lines) if _ALARM.search(line)), _MOST_ALARMS)
    # Warnings come last, since they may be noise before the real failure of a tool that no reader knows.
    key_rows = [row for failure in failures if not failure.warning for row in failure.rows]
    key_rows += [*alarms, *(row for failure in failures if failure.warning for row in failure.rows)]

    selection.take(backwards, _END_CHARS)
    selection.take(key_rows, _FAILURE_CHARS)
    selection.take(_around([row for row in key_rows if row in selection.rows]), MOST_CHARS)
    selection.take(range(len(lines)), _START_CHARS)
    selection.take(backwards, MOST_CHARS)
    return selection.text()


def _around(rows: Sequence[int]) -> Iterator[int]:
    for distance in range(1, _CONTEXT_LINES + 1):
        for row in rows:
            yield row + distance
            yield row - distance


class _Selection:
    def __init__(self, lines: Sequence[str]) -> None:
        self.rows: set[int] = set()
        self._lines = lines
        self._room = MOST_CHARS - _GAP_CHARS

    def take(self, rows: Iterable[int], allowance: int) -> None:
        """Add rows in this order, up to the first that does not fit."""
        floor = max(0, self._room - allowance)
        for row in rows:
            if row in self.rows or not 0 <= row < len(self._lines):
                continue
            # A line by itself splits a gap in two, and a line between two others closes one.
            neighbours = (row - 1 in self.rows) + (row + 1 in self.rows)
            cost = len(self._lines[row]) + 1 + _GAP_CHARS * (1 - neighbours)
            if self._room - cost < floor:
                return
            self._room -= cost
            self.rows.add(row)

    def text(self) -> str:
        parts = []
        expected = 0
        for row in sorted(self.rows):
            if row > expected:
                parts.append(f"[… {counted(row - expected, 'line')} cut …]")
            parts.append(self._lines[row])
            expected = row + 1
        return "\n".join(parts)
