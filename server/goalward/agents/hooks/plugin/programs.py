"""Running a client's own program."""

import asyncio
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from goalward.goal.text import one_line
from goalward.processes.finishing import to_the_end
from goalward.processes.shell import DETACHED
from goalward.processes.tree import descendants, end_processes, identify


class Ran(Struct, frozen=True):
    code: int
    output: str
    errors: str

    @property
    def last_words(self) -> str:
        return one_line((self.errors.strip() or self.output.strip())[-500:], 500)


async def run(
    command: Sequence[str],
    folder: Path,
    seconds: float,
    given: str = "",
    env: Mapping[str, str] | None = None,
) -> Ran:
    """Raises TimeoutError, or another OSError if it cannot be started."""
    pipe = subprocess.PIPE
    child = await asyncio.create_subprocess_exec(
        *command,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        cwd=folder,
        env={**os.environ, **(env or {})},
        **DETACHED,
    )
    try:
        output, errors = await asyncio.wait_for(child.communicate(given.encode(errors="replace")), seconds)
    finally:
        if child.returncode is None:
            await to_the_end(asyncio.to_thread(_end, child.pid))
    return Ran(child.returncode or 0, output.decode(errors="replace"), errors.decode(errors="replace"))


def _end(pid: int) -> None:
    end_processes([*descendants(pid), *filter(None, [identify(pid)])])
