"""Running commands again in a copy, to tell the changes that they make from anyone else's."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from goalward.assess.copy import NotShownError
from goalward.assess.copy.bench import Original, bench_for


class Replay(Struct, frozen=True):
    """Each path's content before the commands ran, and after each of them. None is no file."""

    contents: Mapping[str, Sequence[bytes | None]]
    ran: bool  # every command could be run
    passed: bool  # the last one exited with 0


async def written_again(
    folder: Path,
    export: Callable[[Path], Awaitable[object]],
    commands: Sequence[str],
    *,
    env: Mapping[str, str],
    timeout: float,  # noqa: ASYNC109 (running out of time is a result)
    paths: Collection[str],
    times: int = 1,
    absent: Collection[str] = (),
) -> Replay:
    """Runs all the commands in order, `times` times, in one copy of the tree that `export` writes.

    The copy also gets the workspace's ignored files, and takes any file that was not exported to be one. So
    `absent` must name the watched files that the workspace has gained since that tree, other than `paths`.
    """
    folder = await asyncio.to_thread(folder.resolve)
    gained = {folder / path for path in (*paths, *absent)}
    contents: dict[str, list[bytes | None]] = {path: [] for path in paths}

    def note(copy: Path) -> None:
        for path in paths:
            contents[path].append(_content(copy / path))

    async def exported(copy: Path) -> None:
        await export(copy)
        for seen in contents.values():
            seen.clear()
        await asyncio.to_thread(note, copy)

    async with bench_for(
        Original(folder, exported, timeout, env, takes=lambda file: file not in gained)
    ) as bench:
        try:
            runs = await bench.run_in_turn([*commands] * times, lambda: note(bench.folder))
        except NotShownError:
            return Replay(contents, ran=False, passed=False)
    ran = all(run.result.outcome != "not_started" for run in runs)
    return Replay(contents, ran, passed=bool(runs) and runs[-1].passed)


def _content(file: Path) -> bytes | None:
    with suppress(OSError):
        return os.fsencode(file.readlink()) if file.is_symlink() else file.read_bytes()
    return None
