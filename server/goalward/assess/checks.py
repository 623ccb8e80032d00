"""Runs one check."""

import asyncio
import re
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from goalward.assess.output import Report, read_output
from goalward.assess.pipes import CODES_FILE, hidden_failure, watching_pipes
from goalward.assess.redirect import keeping_redirects
from goalward.goal.evidence import CheckResult
from goalward.processes.capture import Capture
from goalward.processes.shell import run_in_shell, shell_name
from goalward.workspace.git import check_times

_KEPT_BYTES = 1_000_000
# What a POSIX shell exits with for a command that it cannot execute, or cannot find.
_CANNOT_START = (126, 127)
_CANNOT_START_ON_WINDOWS = "is not recognized as an internal or external command"
# These tools stash unstaged work while they run. They restore it on Ctrl-C, so they are stopped gently.
_STASHES = re.compile(r"\b(pre[-_]commit|prek|lint-staged|lefthook|git stash)\b")


async def run_check(
    command: str,
    folder: Path,
    *,
    timeout: float,  # noqa: ASYNC109 (running out of time is a result, with output)
    env: Mapping[str, str],
    secrets: Sequence[str] = (),
) -> CheckResult:
    """`env` is added to the user's environment. Cancellable, and leaves no process behind."""
    capture = Capture(_KEPT_BYTES)
    started = time.monotonic()
    try:
        with check_times.logged(folder):
            exit_code = await exit_code_of(keeping_redirects(command, env), folder, env, capture, timeout)
    except (OSError, ValueError) as error:
        return CheckResult(command, "not_started", output=f"The check could not be started: {error}")
    seconds = time.monotonic() - started
    return await asyncio.to_thread(
        lambda: result_of(command, exit_code, seconds, capture.text(secrets), folder, whole=capture.whole)
    )


def result_of(
    command: str, exit_code: int | None, seconds: float, output: str, folder: Path, *, whole: bool
) -> CheckResult:
    """`whole` is false if parts of the output were dropped. Blocking."""
    report = read_output(output, folder, command, whole=whole)
    return CheckResult(
        command,
        _outcome(exit_code, report),
        exit_code,
        seconds,
        report.excerpt,
        report.problems if exit_code != 0 else (),
        report.tests_run if exit_code is not None else None,
        tally=report.tally if exit_code else None,
    )


async def exit_code_of(
    command: str,
    folder: Path,
    env: Mapping[str, str | None],
    capture: Capture,
    seconds: float,
    confine: Callable[[], None] | None = None,
) -> int | None:
    """Runs the command and returns its exit code, or None on a timeout. A failure inside a pipe counts."""
    run = partial(run_in_shell, gently=bool(_STASHES.search(command)), confine=confine)
    if (watched := watching_pipes(command, shell_name())) is None:
        return await run(command, folder, env, capture.add, seconds)
    with tempfile.TemporaryDirectory(prefix="goalward-", dir=env.get("TMPDIR")) as scratch:
        codes = Path(scratch, "codes")
        exit_code = await run(watched, folder, {**env, CODES_FILE: str(codes)}, capture.add, seconds)
        return hidden_failure(codes) if exit_code == 0 else exit_code


def _outcome(
    exit_code: int | None, report: Report
) -> Literal["passed", "failed", "timed_out", "not_started"]:
    if exit_code is None:
        return "timed_out"
    if exit_code == 0:
        return "passed"
    if sys.platform == "win32":
        missing = _CANNOT_START_ON_WINDOWS in report.excerpt
    else:
        missing = exit_code in _CANNOT_START
    return "not_started" if missing and not report.tests_run else "failed"
