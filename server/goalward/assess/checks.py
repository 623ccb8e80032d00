"""Runs one check."""

import asyncio
import re
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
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
# These put unstaged work aside while they run, and bring it back on Ctrl-C.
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
            exit_code = await _exit_code(keeping_redirects(command, env), folder, env, capture, timeout)
    except (OSError, ValueError) as error:
        return CheckResult(command, "not_started", output=f"The check could not be started: {error}")
    seconds = time.monotonic() - started
    report = await asyncio.to_thread(
        lambda: read_output(capture.text(secrets), folder, command, whole=capture.whole)
    )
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


async def _exit_code(
    command: str, folder: Path, env: Mapping[str, str], capture: Capture, seconds: float
) -> int | None:
    gently = bool(_STASHES.search(command))
    if (watched := watching_pipes(command, shell_name())) is None:
        return await run_in_shell(command, folder, env, capture.add, seconds, gently=gently)
    with tempfile.TemporaryDirectory(prefix="goalward-") as scratch:
        codes = Path(scratch, "codes")
        env = {**env, CODES_FILE: str(codes)}
        exit_code = await run_in_shell(watched, folder, env, capture.add, seconds, gently=gently)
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
