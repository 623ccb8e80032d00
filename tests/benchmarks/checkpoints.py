"""What checkpoints cost, next to `git status`. Run: python -m tests.benchmarks.checkpoints"""

import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from goalward.workspace.ledger import Ledger
from goalward.workspace.limits import check_workspace
from tests.benchmarks.repositories import generate, source_path


def measure(work, *arguments):
    """Milliseconds on the clock and of CPU, child processes included."""

    def now():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime

    start = now()
    work(*arguments)
    return [1000 * (end - begin) for begin, end in zip(start, now(), strict=True)]


def medians(samples):
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def git_status(folder):
    subprocess.run(
        ["git", "--no-optional-locks", "status", "--porcelain"], cwd=folder, capture_output=True, check=True
    )


def first_snapshot(state, folder):
    check_workspace(folder)
    Ledger(state, folder, "goal").start([])


def between_turns(ledger, turn):
    assert len(ledger.end_attempt(turn).files) == 3
    ledger.files()
    ledger.diff(limit=60_000)
    ledger.begin_attempt()


def turns(state, folder, count):
    """Each edits the same three files. Returns the ledger's samples and those of `git status`."""
    ledger = Ledger(state, folder, "goal")
    ledger.begin_attempt()
    own, status = [], []
    for turn in range(1, count + 1):
        for number in (0, 100, 200):
            (folder / source_path(number)).write_text(f"turn = {turn}\n")
        status.append(measure(git_status, folder))
        own.append(measure(between_turns, ledger, turn))
    return own, status


def report(name, samples, status, slack=None, factor=None):
    (wall, cpu), (git_wall, git_cpu) = medians(samples), medians(status)
    target = f"; target {factor * git_wall + slack:.0f} ms" if factor else ""
    print(f"{name}: {wall:.0f} ms ({cpu:.0f} CPU); git status {git_wall:.0f} ms ({git_cpu:.0f} CPU){target}")


def main():
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for files in (5_000, 50_000):
        with tempfile.TemporaryDirectory() as scratch:
            folder, state = generate(Path(scratch, "work"), files), Path(scratch, "state")
            starts, status = [], []
            for _ in range(5):
                shutil.rmtree(state, ignore_errors=True)
                status.append(measure(git_status, folder))
                starts.append(measure(first_snapshot, state, folder))
            report(f"{files:,} files, start", starts, status, 0, 5 if files == 50_000 else None)
            report(f"{files:,} files, turn", *turns(state, folder, 15), 35, 4)
            shutil.rmtree(folder / ".git")
            wall, cpu = measure(first_snapshot, Path(scratch, "other"), folder)
            print(f"{files:,} files, start outside git: {wall:.0f} ms ({cpu:.0f} CPU)")
    with tempfile.TemporaryDirectory() as scratch:
        folder, state = generate(Path(scratch, "work"), 500), Path(scratch, "state")
        first_snapshot(state, folder)
        own, status = turns(state, folder, 500)
        report("500 files, turns 1-50", own[:50], status[:50])
        report("500 files, turns 451-500", own[-50:], status[-50:])


if __name__ == "__main__":
    main()
