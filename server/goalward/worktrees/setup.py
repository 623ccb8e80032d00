"""The team's `setup` commands, which run once in a checkout."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

from goalward.config.folder_notes import read_notes, update_notes
from goalward.config.team import TEAM_FILE
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import CheckResult
from goalward.goal.text import cut, one_line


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
    stamp = json.dumps([_checkout(folder), *commands])
    if (await asyncio.to_thread(read_notes, state, folder)).set_up == stamp:
        return
    for command in commands:
        if (result := await run(command)).failed:
            how = "ran out of time" if result.outcome == "timed_out" else "failed"
            raise GoalwardError(
                f"The setup command `{one_line(command, 80)}` of {TEAM_FILE} {how}. Fix that and {then}. "
                f"An edit to the file must be trusted first. {cut(result.output.strip(), 600)}".rstrip()
            )
    await asyncio.to_thread(update_notes, state, folder, set_up=stamp)


def forget_set_up(state: Path, folder: Path) -> None:
    update_notes(state, folder, set_up=None)


def _checkout(folder: Path) -> int | None:
    """Tells a new clone from an old one at the same path. Git writes the first file once, and leaves it."""
    for name in (".git/description", ".git", TEAM_FILE):
        with suppress(OSError):
            if (folder / name).is_file():
                return (folder / name).stat().st_mtime_ns
    return None
