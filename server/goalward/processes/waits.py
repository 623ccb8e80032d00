"""Waiting for a process, a command or a time, and telling the agent how the wait ended."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from msgspec import Struct

from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import ProcessId, Watch
from goalward.goal.state import Wait
from goalward.goal.text import one_line
from goalward.processes.capture import Capture
from goalward.processes.exits import exit_of
from goalward.processes.logs import LogReader
from goalward.processes.patterns import Matcher
from goalward.processes.printed import ending, latest_output
from goalward.processes.shell import run_in_shell
from goalward.processes.tree import alive, output_file

MOST_PATTERNS = 20
LONGEST_PATTERN = 500

_CLOCK_POLL = 1.0
_LOG_POLL = 0.5
_FIRST_INTERVAL = 1.0
_LONGEST_INTERVAL = 30.0
_COMMAND_OUTPUT = 16_384
_BACKLOG_SECONDS = 1.0


class WaitEnd(Struct, frozen=True):
    timed_out: bool  # `until` was reached first, as it always is for a timer
    account: str


async def wait_out(
    wait: Wait,
    folder: Path,
    env: Mapping[str, str],
    secrets: Sequence[str] = (),
    clock: Callable[[], float] = time.time,
) -> WaitEnd:
    """Cancellable. `env` is added to the environment of whatever this starts."""
    if process := _process_of(wait):
        with closing(await asyncio.to_thread(_Follower, process, wait.watch, env, secrets)) as follower:
            await _first_of(_deadline(wait.until, clock), exit_of(process), follower.follow())
            return await asyncio.to_thread(follower.outcome)
    if wait.command:
        poller = _Poller(wait.command, folder, env)
        await _first_of(_deadline(wait.until, clock), poller.poll())
        return poller.outcome(secrets)
    await _deadline(wait.until, clock)
    return WaitEnd(True, _timer_account(wait))


def holds(wait: Wait, now: float) -> bool:
    """Whether a stored wait is still to be waited for. Blocking."""
    if now >= wait.until:
        return False
    process = _process_of(wait)
    return process is None or _look_back(process, wait.watch, ()).timed_out


def account_of(wait: Wait, secrets: Sequence[str] = ()) -> str:
    """What became of a wait while no process was watching it. Blocking, and runs no command."""
    if process := _process_of(wait):
        return _look_back(process, wait.watch, secrets).account
    if wait.command:
        return f"The wait for `{one_line(wait.command)}` was interrupted before that command had succeeded."
    return _timer_account(wait) if time.time() >= wait.until else "The wait was ended early."


def make_watch(
    id: str, process: ProcessId, log_file: str | None, patterns: Sequence[str], folder: Path
) -> Watch:
    """A watch on output from now on. Blocking."""
    if not alive(process):
        raise GoalwardError(f"Process {process.pid} is not running, so there is nothing to watch.")
    if len(patterns) > MOST_PATTERNS:
        raise GoalwardError(f"A watch takes at most {MOST_PATTERNS} patterns.")
    if any(not each.strip() or "\n" in each or len(each) > LONGEST_PATTERN for each in patterns):
        raise GoalwardError(f"Each pattern must be one line of 1 to {LONGEST_PATTERN} characters.")
    try:
        path = (folder / Path(log_file).expanduser()).resolve() if log_file else output_file(process.pid)
        offset = _readable_size(path) if path else 0
    except (OSError, ValueError, RuntimeError) as error:
        raise GoalwardError(f"The log file cannot be read ({error}). Give another log_file.") from error
    if patterns and not path:
        raise GoalwardError(
            f"Process {process.pid} does not print to a file, so no pattern could match. "
            "Give its log_file, or leave out the patterns to wait for its exit."
        )
    return Watch(id, process, str(path) if path else None, tuple(patterns), offset)


class _Follower:
    """A process, and the file that it prints to. Creating one blocks."""

    def __init__(
        self, process: ProcessId, watch: Watch | None, env: Mapping[str, str], secrets: Sequence[str]
    ) -> None:
        watch = watch or Watch("", process)
        # Looked up now, because it cannot be after the exit.
        path = watch.log_file or (output_file(process.pid) if alive(process) else None)
        self._process = process
        self._secrets = secrets
        self._patterns = watch.patterns
        self._log = LogReader(Path(path), watch.offset, secrets) if path else None
        self._matcher = Matcher(watch.patterns, env)
        self._matched: str | None = None

    async def follow(self) -> None:
        """Returns when a pattern matches."""
        if not (self._log and self._patterns):
            await asyncio.Event().wait()
        while self._matched is None:
            behind = await asyncio.to_thread(self.read_on)
            if not behind and self._matched is None:
                await asyncio.sleep(_LOG_POLL)

    def read_on(self) -> bool:
        """Match the next block of new output, and say whether there is more to match."""
        if not (self._log and self._patterns):
            return False
        if text := self._log.read():
            self._matched = self._matcher.matching_line(text)
        return self._log.behind and self._matched is None

    def outcome(self) -> WaitEnd:
        running = alive(self._process)
        account = f"Process {self._process.pid} " + ("is still running." if running else "has exited.")
        if self._matched is not None:
            return WaitEnd(False, f"{account} This line of its output matched the watch:\n{self._matched}")
        if running and self._patterns:
            account += " None of its new output has matched the watch."
        if self._matcher.gave_up:
            account += " The patterns were too slow as regular expressions, so they were taken as plain text."
        output = latest_output(self._log.path, self._secrets, self._log.start) if self._log else None
        return WaitEnd(running, _with_output(account, output))

    def close(self) -> None:
        self._matcher.close()


class _Poller:
    def __init__(self, command: str, folder: Path, env: Mapping[str, str]) -> None:
        self._command = command
        self._folder = folder
        self._env = env
        self._exit_code: int | None = None
        self._output = Capture(_COMMAND_OUTPUT)

    async def poll(self) -> None:
        """Returns when the command succeeds."""
        interval = _FIRST_INTERVAL
        while await self._try() != 0:
            await asyncio.sleep(interval)
            interval = min(interval * 1.5, _LONGEST_INTERVAL)

    async def _try(self) -> int | None:
        output = Capture(_COMMAND_OUTPUT)
        if self._exit_code is None:
            self._output = output  # until a try has finished, an unfinished one is all there is to show
        try:
            self._exit_code = await run_in_shell(self._command, self._folder, self._env, output.add)
        except (OSError, ValueError) as error:
            output.add(f"It could not be started: {error}".encode(errors="replace"))
        self._output = output
        return self._exit_code

    def outcome(self, secrets: Sequence[str]) -> WaitEnd:
        if self._exit_code == 0:
            result = "succeeded."
        elif self._exit_code is None:
            result = "had not finished when the wait ran out."
        else:
            result = f"was still failing (exit code {self._exit_code}) when the wait ran out."
        account = f"The command `{one_line(self._command)}` {result}"
        return WaitEnd(self._exit_code != 0, _with_output(account, ending(self._output.text(secrets))))


def _look_back(process: ProcessId, watch: Watch | None, secrets: Sequence[str]) -> WaitEnd:
    """This reads for a limited time, so it can miss a match deep in a huge backlog.

    The resumed wait finds that.
    """
    with closing(_Follower(process, watch, {}, secrets)) as follower:
        deadline = time.monotonic() + _BACKLOG_SECONDS
        while follower.read_on() and time.monotonic() < deadline:
            pass
        return follower.outcome()


async def _deadline(until: float, clock: Callable[[], float]) -> None:
    # The event loop's clock stands still while the machine sleeps, so the wall clock is read again and again.
    while (left := until - clock()) > 0:  # noqa: ASYNC110
        await asyncio.sleep(min(left, _CLOCK_POLL))


async def _first_of(*steps: Coroutine[Any, Any, None]) -> None:
    tasks = [asyncio.create_task(step) for step in steps]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    for task in done:
        task.result()


def _process_of(wait: Wait) -> ProcessId | None:
    return wait.watch.process if wait.watch else wait.process


def _readable_size(path: Path) -> int:
    """0 for a file that does not exist yet."""
    if not path.exists():
        return 0
    if not path.is_file():
        raise OSError(f"{path} is not a regular file")
    with path.open("rb"):
        return path.stat().st_size


def _timer_account(wait: Wait) -> str:
    return "The wait ended at the longest time allowed." if wait.capped else "The time to wait is up."


def _with_output(account: str, output: str | None) -> str:
    return f"{account} Its last output:\n{output}" if output else account
