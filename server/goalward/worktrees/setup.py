"""The `setup` commands, which run once in a checkout."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

from goalward.config.folder_notes import read_notes, update_notes
from goalward.config.team import TEAM_FILE
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import CheckResult
from goalward.goal.text import cut, one_line

_FILE_CLOCK_LAG = 0.05  # files are stamped by a coarser clock
_MOST_SPANS = 20


async def set_up(
    state: Path,
    folder: Path,
    commands: Sequence[str],
    run: Callable[[str], Awaitable[CheckResult]],
    then: str = "resume",
) -> None:
    """Raises GoalwardError if one fails: the checks would then fail for a reason that is not the work's."""
    if not commands:
        return
    notes = await asyncio.to_thread(read_notes, state, folder)
    if notes.set_up != _stamp(folder, commands):
        began = time.time() - _FILE_CLOCK_LAG
        await run_setup(commands, run, then)
        spans = (*notes.set_up_during, (began, time.time()))[-_MOST_SPANS:]
        await asyncio.to_thread(
            update_notes, state, folder, set_up=_stamp(folder, commands), set_up_during=spans
        )


async def run_setup(commands: Sequence[str], run: Callable[[str], Awaitable[CheckResult]], then: str) -> None:
    for command in commands:
        if (result := await run(command)).failed:
            how = "ran out of time" if result.outcome == "timed_out" else "failed"
            raise GoalwardError(
                f"The setup command `{one_line(command, 80)}` {how}. Fix that and {then}. "
                f"To run another, give it as `setup` in {TEAM_FILE}, and trust the file. "
                f"{cut(result.output.strip(), 600)}".rstrip()
            )


def note_set_up(state: Path, folder: Path, commands: Sequence[str]) -> None:
    if commands:
        update_notes(state, folder, set_up=_stamp(folder, commands))


def forget_set_up(state: Path, folder: Path) -> None:
    update_notes(state, folder, set_up=None)


def _stamp(folder: Path, commands: Sequence[str]) -> str:
    return json.dumps([_checkout(folder), *commands])


def _checkout(folder: Path) -> int | None:
    """A value that tells a new clone from an old one at the same path.

    Git writes `.git/description` once, and never again.
    """
    for name in (".git/description", ".git", TEAM_FILE):
        with suppress(OSError):
            if (folder / name).is_file():
                return (folder / name).stat().st_mtime_ns
    return None
