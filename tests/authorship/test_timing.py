"""Which call a change is put down to, for calls that are reported on time, late, early or not at all."""

import os
import time

import pytest

from goalward.checkpoints.commits.tasks import TaskLedger
from goalward.checkpoints.labelling.windows import Writers
from goalward.goal.evidence import ToolCall
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Goal
from goalward.runner.writers import writers_of
from tests.support.waiting import until
from tests.support.workspaces import Run, write

EDIT, COMMAND = ("edit", "Edit", ("a.txt",)), ("execute", "Run", (), "make")


@pytest.mark.parametrize(
    ("call", "began", "ended", "author"),
    [
        (EDIT, -1, 1, "agent"),
        (EDIT, 1, 1.1, "agent"),  # reported late
        (EDIT, -1.1, -1, "agent"),  # reported as done before it was
        (EDIT, -9, -8, "unknown"),  # an editor saved it long afterwards
        (EDIT, 8, 9, "user"),
        (EDIT, None, None, "agent"),
        (("edit", "Edit", ("b.txt",)), -1, 1, "user"),
        (("edit", "Edit"), -1, 1, "unknown"),
        (COMMAND, -1, 1, "unknown"),
        (COMMAND, -2, -1, "user"),
        (COMMAND, 1, 2, "user"),
        (COMMAND, -2, None, "unknown"),
        (COMMAND, None, 2, "unknown"),
        (("execute", "Run", (), "make &"), -2, -1, "unknown"),
        (("execute", "Run", (), "make 2>&1 && echo 'a & b'"), -2, -1, "user"),
    ],
)
def test_a_change_is_placed_by_its_time(tmp_path, call, began, ended, author):
    """The times are seconds from the change."""
    write(tmp_path / "work", {"a.txt": "old\n"})
    run = Run(tmp_path / "work", tmp_path / "state")
    run.begin()
    write(run.folder, {"a.txt": "new\n"})
    now = time.time()
    timed = ToolCall(*call, began=began and now + began, ended=ended and now + ended)
    run.ledger.snapshot(run.idle, Writers.of(run.folder, [timed]))
    assert run.authors() == {"a.txt": author}
    assert [file.path for file in run.ledger.files(doubtful=True)] == ["a.txt"]


@pytest.mark.parametrize(
    ("began", "ended", "author"),
    [(1, 1.1, "user"), (-1.1, -1, "user"), (-9, -8, "user"), (0.05, 0.06, "unknown")],
)
def test_an_edit_that_failed_explains_no_change_near_it(tmp_path, began, ended, author):
    """It often fails because the user has just changed the file. Or it wrote a part, and is reported late."""
    write(tmp_path / "work", {"a.txt": "old\n"})
    run = Run(tmp_path / "work", tmp_path / "state")
    run.begin()
    write(run.folder, {"a.txt": "mine\n"})
    now = (run.folder / "a.txt").stat().st_mtime
    call = ToolCall(*EDIT, began=now + began, ended=now + ended, outcome="failed")
    run.ledger.snapshot(run.idle, Writers.of(run.folder, [call]))
    assert run.authors() == {"a.txt": author}


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("sed -i 's/a;b/c|d/' src/a.py", True),
        ("cd src && echo 1 >a.py", True),
        ("cat README.md >> './src/a.py'", True),
        ("black src/*.py", True),
        ("cp a.py src/", True),
        ("black /work/src/a.py", True),
        ("black src", False),
        ("black .", False),
        ("cat src/a.py && make", False),
        ("python src/a.py", False),
        ("pytest -q src/a.py", False),
        ("git add src/a.py && git commit -m Work", False),
    ],
)
def test_a_command_names_only_what_it_may_write(command, named):
    goal = Goal("id", "/work", GoalSpec("Fix it", checks=("pytest",)), 0.0, "agent")
    writers = writers_of(
        goal, [ToolCall("execute", "Run", (), command)], (), all_along=False, left_jobs=False
    )
    (window,) = writers.windows
    assert window.names("src/a.py", is_new=False, moved_folders=()) == named


def test_a_file_from_an_archive_is_not_the_users_for_its_rounded_time(tmp_path):
    write(tmp_path / "work", {"a.txt": "old\n"})
    run = Run(tmp_path / "work", tmp_path / "state")
    run.begin()
    second = int(time.time()) + 1
    until(lambda: time.time() > second + 0.3, "the next second")
    write(run.folder, {"b.txt": "unpacked\n"})
    os.utime(run.folder / "b.txt", (second, second))
    command = "make archive && tar xf ../made.tar"
    call = ToolCall("execute", "Run", (), command, began=second + 0.25, ended=time.time())
    run.ledger.snapshot(run.idle, Writers.of(run.folder, [call]))
    assert run.authors() == {"b.txt": "unknown"}


def test_a_save_in_the_tick_before_a_move_is_in_doubt(tmp_path):
    write(tmp_path / "work", {"a.txt": "one\ntwo\n"})
    run = Run(tmp_path / "work", tmp_path / "state")
    run.begin()
    began = time.time()
    until(lambda: time.time() > began + 0.05, "the turn to be under way")
    write(run.folder, {"a.txt": "one\ntwo\nmine\n"})
    moved = (run.folder / "a.txt").rename(run.folder / "b.txt")
    saved = moved.stat().st_ctime_ns - 1_000_000
    os.utime(moved, ns=(saved, saved))
    calls = [
        ToolCall(*COMMAND, began=began, ended=saved / 1e9 + 0.001),
        ToolCall("execute", "Run", (), "mv a.txt b.txt", began=saved / 1e9 + 0.001, ended=time.time() + 1),
    ]
    run.ledger.snapshot(run.idle, Writers.of(run.folder, calls))
    question, _ = TaskLedger(run.state, run.folder, run.goal).claim_question(None)
    assert "+ mine" in question
