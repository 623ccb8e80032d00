"""Runs a check on one tree after another, in a copy that is made clean for each."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import cache, partial
from pathlib import Path

from msgspec import Struct

from goalward.assess.checks import exit_code_of, result_of
from goalward.assess.copy import NotShownError, ObstructedError, Overlay, setting
from goalward.assess.copy.confinement import writable
from goalward.assess.copy.filling import Filling
from goalward.assess.copy.reports import Outcome, Test, read_results
from goalward.assess.copy.repository import make_repository
from goalward.assess.copy.selection import APPLIED, Selection
from goalward.assess.copy.tree import CleanCopy
from goalward.assess.guards.change import as_text
from goalward.assess.guards.definitions.commands import Reach
from goalward.assess.redirect import keeping_redirects, redirecting
from goalward.goal.evidence import CheckResult
from goalward.processes import landlock
from goalward.processes.capture import Capture
from goalward.processes.copies import delete, scratch_folder
from goalward.processes.finishing import to_the_end
from goalward.workspace.git.repository import Repository

_KEPT_BYTES = 4_000_000
_DENIED = re.compile(r"Permission denied|EACCES|EXDEV|cross-device link", re.IGNORECASE)


class _OutOfTimeError(NotShownError):
    pass


class Original(Struct, frozen=True):
    """A workspace, the tree to make a copy of, and how checks are run there."""

    folder: Path
    export: Callable[[Path], Awaitable[None]]  # writes the tree into an empty folder
    timeout: float
    env: Mapping[str, str] = {}
    secrets: Sequence[str] = ()
    takes: Callable[[Path], bool] = lambda _: True  # which other files of the workspace come along
    # For each check that has passed, how long it may take on another tree before it is taken to hang.
    patience: Mapping[str, float] = {}
    # which files from the rest of the repository come along; None is all
    takes_around: Callable[[Path], bool] | None = None

    def reach(self, *commands: str) -> Reach:
        """Blocking."""
        return Reach(commands, cache(self._text))

    def _text(self, path: str) -> str | None:
        with suppress(OSError, ValueError):
            if (file := self.folder / path).is_file() and file.stat().st_size < 1_000_000:
                return as_text(file.read_bytes())
        return None


class Run(Struct, frozen=True):
    result: CheckResult
    tests: Mapping[Test, Outcome]  # empty where the runner is not known
    whole: bool  # Whether the whole check ran. The exit code of a narrowed run means nothing.
    denied: bool  # whether the output suggests that a write was refused

    @property
    def passed(self) -> bool:
        return self.result.outcome == "passed"

    @property
    def red(self) -> list[Test]:
        return [test for test, outcome in self.tests.items() if outcome != "passed"]

    @property
    def green(self) -> bool:
        return self.passed if self.whole or not self.tests else not self.red


class Loan(Struct, frozen=True):
    """A copy for another program to work in. With Landlock, the program must be kept out of `protected`."""

    folder: Path
    env: Mapping[str, str]
    unset: tuple[str, ...]
    protected: frozenset[Path]
    moved: Callable[[str], str]  # replaces the original's path with the copy's in a text


class Bench:
    """`folder` is the workspace in the copy."""

    def __init__(self, original: Original, scratch: Path) -> None:
        self._original, self._scratch = original, scratch
        self._workspace = original.folder.resolve()
        self._repository = Repository.around(self._workspace)
        self._top = self._repository.top if self._repository else self._workspace
        self._copy = scratch / "copy" / (self._top.name or "root")
        self.folder = self._copy / self._workspace.relative_to(self._top)
        self._reports = scratch / "reports"
        self._runs: dict[object, Run | NotShownError] = {}
        self._clean: CleanCopy | None = None
        self._filling: Filling | None = None
        self._linking = self._may_unlink = landlock.available()
        # Set when the copy has got its own packages, after which earlier results may not hold.
        self.remade = False

    async def run(
        self, command: str, overlay: Overlay, only: Selection | None = None, *, repeat: int = 0
    ) -> Run:
        """Runs the check on that tree.

        Results are cached by tree, selection and `repeat`. Raises NotShownError.
        """
        tree = command, frozenset(overlay.items()), repeat
        if isinstance(whole := self._runs.get((tree, None)), Run) and (whole.passed or whole.red):
            return whole
        if (tree, only) not in self._runs:
            try:
                run = await self._patiently(command, overlay, only)
                self._runs[tree, only] = self._runs[tree, None if run.whole else only] = run
            except NotShownError as error:
                self._runs[tree, only] = error
        if isinstance(known := self._runs[tree, only], NotShownError):
            raise known
        return known

    async def run_in_turn(self, commands: Sequence[str], after_each: Callable[[], None]) -> list[Run]:
        """Runs the commands one after another, with no clean-up between them.

        `after_each` may block. Raises NotShownError.
        """
        while True:
            runs = []
            await self._lay(commands, {}, None)
            for command in commands:
                runs.append(await self._execute(command, None, self._original.timeout, narrowed=False))
                await asyncio.to_thread(after_each)
            if not (any(run.denied for run in runs) and self._unlink()):
                return runs

    async def lend(self, checks: Sequence[str]) -> Loan:
        """Hands the copy to another program. Run nothing on this bench afterwards. Raises ObstructedError."""
        await self._lay(checks, {}, None)
        await to_the_end(asyncio.to_thread(self._empty_scratch))
        env = setting.relocated(self._top, self._copy, self._scratch) | self._redirects()
        moved = partial(setting.moved, top=self._top, copy=self._copy)
        return Loan(self.folder, env, setting.LOCATING_GIT, frozenset(self._protected()), moved)

    async def _patiently(self, command: str, overlay: Overlay, only: Selection | None) -> Run:
        """Runs with a short time limit first, since old source may hang.

        If that runs out, it tries once more, since a copy's first run may be slow only because it builds
        everything.
        """
        longest = self._original.timeout
        patience = min(self._original.patience.get(command, longest), longest) if overlay else longest
        if patience < longest:
            with suppress(_OutOfTimeError):
                return await self._with_packages(command, overlay, only, patience)
            now = await self.run(command, {}, only)
            patience = min(max(patience, 2 * now.result.seconds), longest)
        return await self._with_packages(command, overlay, only, patience)

    async def _with_packages(
        self, command: str, overlay: Overlay, only: Selection | None, limit: float
    ) -> Run:
        """Runs the check.

        If it writes to its packages or fails on linked ones, runs it again with real copies.
        """
        run = await self._execute(command, only, limit, narrowed=await self._lay([command], overlay, only))
        fails_as_it_is = not overlay and not run.green and bool(run.whole or run.tests)
        if not ((run.denied or fails_as_it_is) and self._unlink()):
            return run
        try:
            narrowed = await self._lay([command], overlay, only)
        except ObstructedError:  # the packages are too large to copy
            self._linking, self._clean = True, None
            return run
        self._forget_runs()
        return await self._execute(command, only, limit, narrowed=narrowed)

    def use_real_packages(self) -> None:
        """Copies the packages for all later runs, if they were linked."""
        if self._unlink():
            self._forget_runs()

    def _forget_runs(self) -> None:
        self.remade = self.remade or bool(self._runs)
        self._runs.clear()

    def _unlink(self) -> bool:
        """Makes the next run use a copy without links.

        False if that has been tried, or there are no links.
        """
        if not (self._may_unlink and self._filling and self._filling.has_links):
            return False
        self._linking, self._may_unlink, self._clean = False, False, None
        return True

    async def _lay(self, commands: Sequence[str], overlay: Overlay, only: Selection | None) -> bool:
        """Turns the copy into that tree. True if test files were left out for the selection."""
        reach = await asyncio.to_thread(self._original.reach, *commands)
        if installer := setting.installer(reach.commands):
            raise ObstructedError(f"the check runs `{installer}`, which would change your installed packages")
        # Landlock does not stop these from changing the real files
        if not reach.words.isdisjoint({"chmod", "chown"}):
            self._unlink()
            self._linking = False
        try:
            # A thread cannot be cancelled, and one that outlived the clean-up would leave files behind.
            await to_the_end(asyncio.to_thread(self._reset))
            if self._clean is None:
                await to_the_end(self._original.export(self.folder))
                await to_the_end(asyncio.to_thread(self._complete))
            assert self._clean
            left_out = only.left_out(self._clean.files_in(self.folder), reach.words) if only else {}
            await to_the_end(asyncio.to_thread(self._clean.lay, self.folder, {**overlay, **left_out}))
        except OSError as error:
            raise ObstructedError(f"the workspace could not be copied ({error.strerror or error})") from None
        return bool(left_out)

    async def _execute(self, command: str, only: Selection | None, limit: float, *, narrowed: bool) -> Run:
        original, capture = self._original, Capture(_KEPT_BYTES)
        await to_the_end(asyncio.to_thread(self._empty_scratch))
        with ExitStack() as stack:
            env, selecting, places = await asyncio.to_thread(self._setting, command, only)
            confine = stack.enter_context(landlock.writing_only_in(places)) if places else None
            plain = setting.command_for(command, self._top, self._copy)
            line = only.command(plain) if only else plain
            started = time.monotonic()
            code = await exit_code_of(
                keeping_redirects(line, env), self.folder, env | selecting, capture, limit, confine
            )
        if code is None:
            raise _OutOfTimeError("the check ran out of time in a copy of the workspace")
        seconds = time.monotonic() - started
        narrowed = narrowed or line != plain or len(selecting) > 1 or (self._reports / APPLIED).exists()

        def read() -> Run:
            output = capture.text(original.secrets)
            by_maven = self._clean is not None and self._clean.holds("pom.xml")
            return Run(
                result_of(command, code, seconds, output, self.folder, whole=capture.whole),
                read_results(output, self._reports, self.folder, by_maven),
                whole=not narrowed,
                denied=confine is not None and bool(_DENIED.search(output)),
            )

        return await asyncio.to_thread(read)

    def _setting(
        self, command: str, only: Selection | None
    ) -> tuple[dict[str, str | None], dict[str, str], list[Path]]:
        """The environment, what a selection adds to it, and where a confined run may write."""
        words = self._original.reach(command).words
        env = setting.environment(self._top, self._copy, self._reports, words)
        env |= self._redirects()
        selecting = only.environment(env, self.folder, self._reports, words) if only else {}
        if not (landlock.available() and self._filling):
            return env, selecting, []
        return env, selecting, writable(self._scratch, self._protected())

    def _redirects(self) -> dict[str, str]:
        env = {"PWD": str(self.folder), **redirecting(self._original.env, self._top, self._copy)}
        return env | {"PYTHONPATH": setting.moved(env["PYTHONPATH"], self._top, self._copy)}

    def _protected(self) -> set[Path]:
        protected = {self._top, *(self._filling.led_to if self._filling else ())}
        if self._repository:  # for a worktree, protect the user's own checkout too
            protected.add(self._repository.common_dir.resolve().parent)
        return protected

    def _empty_scratch(self) -> None:
        for folder in (self._reports, self._scratch / "tmp"):
            delete(folder)
            folder.mkdir()

    def _reset(self) -> None:
        if not (self._clean and self._clean.restore()):
            self._clean = None
            for part in self._copy.parent.iterdir():
                delete(part)
            self.folder.mkdir(parents=True)

    def _complete(self) -> None:
        takes = self._original.takes, self._original.takes_around
        self._filling = Filling(self._copy, self._top, self._workspace, self._linking, *takes)
        self._filling.fill()
        make_repository(self._copy, self._repository)
        self._clean = CleanCopy(self._copy)


@asynccontextmanager
async def bench_for(original: Original) -> AsyncIterator[Bench]:
    """The copy is made by the first run."""
    with scratch_folder() as scratch:
        yield Bench(original, scratch)
