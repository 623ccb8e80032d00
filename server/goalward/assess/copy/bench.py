"""Runs a check on one tree after another, in a copy that is made clean for each."""

import asyncio
import os
import shutil
import tempfile
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from goalward.assess.copy import Overlay, setting
from goalward.assess.copy.filling import complete, lay_over, link_packages_above
from goalward.assess.copy.reports import Outcome, Test, read_results
from goalward.assess.copy.reuse import CleanCopy
from goalward.assess.guards.change import Versions, as_text
from goalward.assess.guards.definitions.commands import Reach
from goalward.assess.redirect import keeping_redirects, redirecting
from goalward.processes.capture import Capture
from goalward.processes.finishing import to_the_end
from goalward.processes.shell import run_in_shell

FAILS_IN_A_COPY = "the check fails in a copy of the workspace as it is now"
_KEPT_BYTES = 4_000_000


class NotShownError(Exception):
    """Why a run cannot answer its question, as the end of a sentence."""


class ObstructedError(NotShownError):
    """The cause lies in the check, not in the work."""


@dataclass(frozen=True)
class Work:
    """A change to a workspace, and how its checks are run."""

    folder: Path
    versions: Versions
    export: Callable[[Path], Awaitable[None]]  # writes the current tree into an empty folder
    timeout: float
    env: Mapping[str, str] = field(default_factory=dict)
    secrets: Sequence[str] = ()
    since_turns: Mapping[int, Versions] = field(default_factory=dict)

    def reach(self, command: str) -> Reach:
        """Blocking."""
        return Reach([command], cache(self._text))

    def _text(self, path: str) -> str | None:
        with suppress(OSError, ValueError):
            if (file := self.folder / path).is_file() and file.stat().st_size < 1_000_000:
                return as_text(file.read_bytes())
        return None


@dataclass(frozen=True)
class Run:
    passed: bool
    tests: Mapping[Test, Outcome]  # empty where the runner is not known


class Bench:
    def __init__(self, work: Work, scratch: Path) -> None:
        self._work = work
        self._folder = work.folder.resolve()
        scratch = scratch.resolve()
        self._copy = scratch / "copy" / (self._folder.name or "root")
        self._reports = scratch / "reports"
        self._runs: dict[object, Run | NotShownError] = {}
        self._laid: set[str] = set()
        self._clean: CleanCopy | None = None

    async def run(self, command: str, overlay: Overlay) -> Run:
        """Once for each tree. Raises NotShownError."""
        key = command, frozenset(overlay.items())
        if key not in self._runs:
            try:
                self._runs[key] = await self._run(command, overlay)
            except NotShownError as error:
                self._runs[key] = error
            except OSError as error:
                self._runs[key] = ObstructedError(
                    f"the workspace could not be copied ({error.strerror or error})"
                )
        if isinstance(run := self._runs[key], NotShownError):
            raise run
        return run

    async def _run(self, command: str, overlay: Overlay) -> Run:
        work = self._work
        reach = await asyncio.to_thread(work.reach, command)
        if installer := setting.installer(reach.commands):
            raise ObstructedError(f"the check runs `{installer}`, which would change your installed packages")
        # A thread cannot be cancelled, and one that outlived the clean-up would leave files behind.
        await to_the_end(asyncio.to_thread(self._reset))
        if self._clean is None:
            await to_the_end(work.export(self._copy))
        await to_the_end(asyncio.to_thread(self._prepare, overlay))
        capture = Capture(_KEPT_BYTES)
        env = redirecting(work.env, self._folder, self._copy)
        env |= setting.environment(self._copy, self._reports, reach.words)
        command = keeping_redirects(setting.command_for(command, self._folder, self._copy), env)
        code = await run_in_shell(command, self._copy, env, capture.add, work.timeout)
        if code is None:
            raise NotShownError("the check ran out of time in a copy of the workspace")
        by_maven = self._clean is not None and self._clean.holds("pom.xml")
        tests = await asyncio.to_thread(
            lambda: read_results(capture.text(work.secrets), self._reports, self._copy, by_maven)
        )
        return Run(code == 0, tests)

    def _reset(self) -> None:
        _empty(self._reports)
        if not (self._clean and self._clean.restore()):
            self._clean = None
            _empty(self._copy)

    def _prepare(self, overlay: Overlay) -> None:
        if self._clean is None:
            complete(self._copy, self._folder)
            link_packages_above(self._copy, self._folder)
            self._clean = CleanCopy(self._copy)
        self._laid.update(overlay)
        self._clean.keep(self._laid)
        lay_over(self._copy, overlay)
        # Cargo's build is kept from run to run, and goes by times.
        for path in self._laid:
            with suppress(OSError):
                if (file := self._copy / path).resolve() == file:
                    os.utime(file)


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)


@asynccontextmanager
async def bench_for(work: Work) -> AsyncIterator[Bench]:
    scratch = tempfile.TemporaryDirectory(prefix="goalward-trial-", ignore_cleanup_errors=True)
    try:
        yield Bench(work, Path(scratch.name))
    finally:
        # The result need not wait for this. The process does, before it ends.
        threading.Thread(target=scratch.cleanup).start()
