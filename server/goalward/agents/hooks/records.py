"""Follows the JSON Lines transcript that a client writes."""

import asyncio
import json
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from goalward.agents.fields import Json


class Records:
    """Those that are added after this object was made."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._start = self._offset = path.stat().st_size if path.is_file() else 0
        self._reading = asyncio.Lock()

    async def read(self) -> list[Json]:
        async with self._reading:
            records, self._offset = await asyncio.to_thread(self._from, self._offset, lambda _: True)
        return records

    async def read_earlier(self, wanted: Callable[[bytes], bool]) -> list[Json]:
        """Call it first. Only the lines that are `wanted` are parsed, since there may be very many."""
        async with self._reading:
            records, self._offset = await asyncio.to_thread(self._from, 0, wanted)
        return records

    def _from(self, offset: int, wanted: Callable[[bytes], bool]) -> tuple[list[Json], int]:
        records = []
        if self._path.is_file():
            with self._path.open("rb") as file:
                file.seek(offset)
                for line in file:
                    if not line.endswith(b"\n"):
                        break
                    offset += len(line)
                    try:
                        records += [json.loads(line)] if offset > self._start or wanted(line) else []
                    except ValueError:
                        continue  # the starting offset fell inside a line that was being written
        return records, offset


def moment(written: object) -> float | None:
    try:
        return datetime.fromisoformat(str(written)).timestamp()
    except ValueError:
        return None
