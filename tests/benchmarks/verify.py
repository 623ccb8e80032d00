"""What `verify` adds to the check's own time."""

import subprocess
import tempfile
from pathlib import Path

from tests.assess.samples import PYTEST, SAMPLES
from tests.assess.samples import verify as verified
from tests.benchmarks.figures import Figure, Target, alternately, milliseconds
from tests.benchmarks.repositories import repository_of
from tests.support.project import Project
from tests.support.workspaces import commit, git, write

SHIP = SAMPLES["pytest"]
FILES, TESTS_IN_A_FILE, SECONDS = 30, 10, 15
_SLOW = "\n\ndef test_slow_{}():\n    time.sleep({})\n    assert fee(1) == 2\n"


def verify():
    """A fix with one new test, in a file that also holds a share of the suite's slow tests."""
    slow = "".join(
        _SLOW.format(number, SECONDS / FILES / TESTS_IN_A_FILE) for number in range(TESTS_IN_A_FILE)
    )
    suite = {
        f"tests/test_part_{part}.py": f"import time\nfrom ship import fee\n{slow}" for part in range(FILES)
    }
    with tempfile.TemporaryDirectory() as root:
        project = Project(Path(root))
        project.folder = Path(root, "clone")
        git(Path(root), "clone", "-q", str(repository_of(5_000)), "clone")
        commit(project.folder, suite | {"ship.py": SHIP.files()["ship.py"]})
        new_test = suite["tests/test_part_0.py"] + "\n\ndef test_heavy():\n    assert fee(3) == 12\n"
        write(project.folder, {"ship.py": SHIP.real_fix()["ship.py"], "tests/test_part_0.py": new_test})
        check = f"{PYTEST} tests"

        def proven():
            assert verified(project, "--check", check).status["proof"] == "proven"

        def alone():
            subprocess.run(check, shell=True, cwd=project.folder, check=True, capture_output=True)

        own, baseline = alternately(
            3, lambda: milliseconds(proven) / 1000, lambda: milliseconds(alone) / 1000
        )
    name = "`verify` of a fix with a new test, 5,000 files"
    yield Figure(name, own, " s", "The check alone", baseline, Target(times=1.5))
