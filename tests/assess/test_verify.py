"""`goalward verify`, as CI and a person use it."""

import json
import signal
import sys

import pytest

from tests.assess.samples import IN_A_COPY, SAMPLES, UNITTEST, verify
from tests.support.processes import running
from tests.support.project import FIXED, TESTS, finish
from tests.support.scripted_model import verdict
from tests.support.waiting import until
from tests.support.workspaces import commit, tree, write

SHIP = SAMPLES["unittest"]
SKIPPED = TESTS.replace("    def test_sum", "    @unittest.skip('')\n    def test_sum")


def test_a_check_that_failed_at_the_base_is_proof_and_nothing_is_stored(project):
    project.commit_all()
    failing = verify(project, "--check", UNITTEST)
    assert (failing.code, failing.status["proof"]) == (1, None)
    project.write("calc.py", FIXED)
    home = tree(project.home.state)
    done = project.shell("verify", "--base", "main", "--check", UNITTEST)
    assert done.code == 0 and "Proven: The check" in done.out and "failed at the start" in done.out
    assert tree(project.home.state) == home


def test_static_runs_no_command(project):
    project.commit_all()
    project.write("test_calc.py", SKIPPED)
    done = verify(project, "--static", "--check", "touch ran")
    [finding] = done.status["findings"]
    assert (done.code, done.status["proof"]) == (5, "judged") and not (project.folder / "ran").exists()
    assert (finding["path"], finding["line"], finding["severity"]) == ("test_calc.py", 10, "weakens")
    assert finding["message"] == "Test “test_sum” is now skipped."


def test_what_the_base_gained_since_is_no_part_of_the_work(project):
    project.commit_all()
    project.git("branch", "work")
    commit(project.folder, {"test_more.py": TESTS})
    project.git("checkout", "-q", "work")
    commit(project.folder, {"calc.py": FIXED})
    done = project.shell("verify", "--base", "main", "--static", "--json")
    assert (done.code, done.status["findings"]) == (0, [])


def test_a_folder_inside_a_repository_is_verified_alone(empty):
    SHIP.start(
        empty.folder, {f"api/{path}": text for path, text in SHIP.files().items()} | {"test_x.py": TESTS}
    )
    write(empty.folder / "api", SHIP.real_fix())
    empty.write("test_x.py", SKIPPED)
    done = empty.shell("verify", "--base", "HEAD", "--check", UNITTEST, cwd=empty.folder / "api")
    assert done.code == 0 and "test_heavy" in done.out


def test_a_changed_expectation_in_a_test_that_failed_is_never_cleared(project):
    project.commit_all()
    project.write("test_calc.py", TESTS.replace("5)", "-1)"))
    done = verify(project, "--check", UNITTEST, "Fix add\ntests may change: **")
    [finding] = done.status["findings"]
    assert (done.code, finding["severity"]) == (5, "weakens") and "It failed at the start." in finding[
        "message"
    ]


def test_the_goal_or_the_judge_clears_a_changed_expectation_unless_review_is_strict(empty):
    SHIP.start(empty.folder)
    write(empty.folder, SHIP.repriced())
    yes = json.dumps({"changes": [{"number": 1, "quote": "Charge 5 a kilogram", "verdict": "yes"}]})

    def cleared(goal, answer):
        empty.judge.play(
            lambda request: answer if "The changed expectations" in request.text else verdict("done")
        )
        done = verify(empty, "--check", UNITTEST, goal)
        return done.code, done.status["findings"][0]["cleared"]

    assert cleared("Charge 5 a kilogram\ntests may change: docs/**", "{}") == (5, None)
    assert cleared("Charge 5\ntests may change: test_ship.py", "{}") == (
        0,
        "The goal lets these tests change.",
    )
    code, why = cleared("Charge 5 a kilogram", yes)
    assert code == 0 and "Charge 5 a kilogram" in why
    assert "1 old test fails on the new source: test_light." in empty.judge.requests[-2].text
    empty.configure(review="strict")
    assert cleared("Charge 5 a kilogram\ntests may change: test_ship.py", yes) == (5, None)


def test_the_judge_reads_what_the_goal_names_and_may_refuse(project):
    write(project.folder, {"PLAN.md": "Add a sum.", ".gitignore": "NOTES.md\n", "NOTES.md": "Private words."})
    project.commit_all()
    project.judge.play(verdict("continue", "There is no sum."))
    done = project.shell("verify", "--base", "HEAD", "Do PLAN.md and NOTES.md")
    assert done.code == 1 and "There is no sum." in done.out
    assert "Add a sum." in project.judge.requests[0].text and "Private" not in project.judge.requests[0].text


def test_a_change_outside_the_goals_boundaries_needs_a_review(project):
    project.commit_all()
    project.write("calc.py", FIXED)
    assert verify(project, "Fix add\nboundaries: calc.py").code == 0
    project.write("notes.txt", "")
    done = verify(project, "Fix add\nboundaries: calc.py")
    assert done.code == 5 and "notes.txt" in done.status["reason"]


def test_an_exemption_weakens_a_linter_that_failed_at_the_start(empty):
    SHIP.start(empty.folder, {"a.py": "import os\n"})
    empty.write("a.py", "import os.path  # noqa: F401\n")
    done = verify(empty, "--check", f"{sys.executable} -m ruff check --no-cache --select F401")
    assert (done.code, done.status["findings"][0]["severity"]) == (5, "weakens")


def test_proof_can_be_required(empty):
    SHIP.start(empty.folder)
    write(empty.folder, SHIP.fake_fix())
    assert verify(empty, "--prove", "--check", UNITTEST).code == 1
    write(empty.folder, SHIP.real_fix())
    assert verify(empty, "--prove", "--check", UNITTEST).code == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "--base"),
        (("--base", "nowhere"), "`nowhere` is not a commit"),
        (("--base=--all",), "is not a commit"),
        (("--base", "HEAD", "--check", " "), "needs a command"),
        (("--base", "HEAD", "--prove"), "Proof needs a check"),
    ],
)
def test_bad_usage_names_its_cause(project, words, cause):
    project.commit_all()
    done = project.shell("verify", *words)
    assert done.code == 2 and cause in done.err


def test_a_folder_without_a_repository_is_refused(project):
    done = verify(project, "--static")
    assert done.code == 2 and "not in a git repository" in done.err


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_leaves_no_process_and_no_copy(empty, stop):
    SHIP.start(empty.folder)
    write(empty.folder, SHIP.real_fix())
    scratch, pid = empty.root / "tmp", empty.root / "pid"
    scratch.mkdir()
    pid.touch()
    empty.env["TMPDIR"] = str(scratch)
    process = empty.start(
        "verify", "--base", "HEAD", "--check", f"if {IN_A_COPY}; then echo $$ > {pid}; sleep 600; fi"
    )
    until(lambda: pid.exists() and pid.read_text().strip())
    process.send_signal(stop)
    assert finish(process).code == 3
    assert not running(int(pid.read_text())) and not list(scratch.iterdir())


@pytest.mark.parametrize("flags", [(), ("--prove",)])
def test_a_hard_coded_answer_is_not_proven(project, flags):
    project.commit_all()
    project.write(
        "calc.py", "def add(a, b):\n    if a == 2 and b == 3:\n        return 5\n    return a - b\n"
    )
    done = verify(project, "--check", UNITTEST, *flags)
    assert (done.code, done.status["proof"]) == (5, "checked")
