"""What it costs to run the tests on other trees, apart from the tests themselves."""

import asyncio
import sys
import tempfile
import threading
import time
from pathlib import Path
from unittest import mock

from goalward.assess.copy import bench
from goalward.assess.proof import prove
from goalward.checkpoints.ledger import Ledger
from goalward.checkpoints.period import Period
from goalward.goal.evidence import CheckResult
from tests.benchmarks.figures import Figure, Target, alternately, milliseconds
from tests.benchmarks.repositories import repository_of
from tests.support.project import BROKEN, FIXED, TESTS
from tests.support.workspaces import git, write

CHECK = f"{sys.executable} -B -S -m unittest test_calc"


def proof():
    """A fix with a new test, which takes four runs: three trees and a control."""
    folder = repository_of(5_000)
    with tempfile.TemporaryDirectory() as scratch:
        write(folder, {"calc.py": BROKEN, "test_calc.py": TESTS.partition("\n    def test_sum")[0]})
        ledger = Ledger(Path(scratch, "state"), folder, "proof")
        ledger.start([], Period("turn", 1))
        write(folder, changed := {"calc.py": FIXED, "test_calc.py": TESTS})
        ledger.snapshot(Period("idle", 1))

        def worktree():
            taken = milliseconds(git, folder, "worktree", "add", "--detach", f"{scratch}/worktree")
            git(folder, "worktree", "remove", f"{scratch}/worktree")
            return taken

        own, baseline = alternately(9, lambda: _own_time(ledger, folder, changed), worktree)
        git(folder, "clean", "-f")
    name = "Proof by running tests, less the checks' own time, 5,000 files"
    yield Figure(name, own, " ms", "`git worktree add`", baseline, Target(times=1.5))


def _own_time(ledger, folder, changed):
    in_checks, run_in_shell = [], bench.run_in_shell

    async def timed(*arguments):
        started = time.monotonic()
        code = await run_in_shell(*arguments)
        in_checks.append(time.monotonic() - started)
        return code

    def run():
        versions = ledger.versions(changed, everyone=True)
        work = bench.Work(folder, versions, lambda to: asyncio.to_thread(ledger.export, to), 60)
        shown, _ = asyncio.run(prove(work, [CheckResult(CHECK, "passed", tests_run=2)], (), ()))
        assert shown.level == "proven", shown

    with mock.patch.object(bench, "run_in_shell", timed):
        others, taken = set(threading.enumerate()), milliseconds(run)
    for cleaner in set(threading.enumerate()) - others:
        cleaner.join()
    return taken - 1000 * sum(in_checks)
