import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from goalward.checkpoints.labelling.period import Period
from goalward.checkpoints.ledger import Ledger
from goalward.checkpoints.records.pruning import prune, purge
from goalward.goal.errors import GoalwardError
from tests.support.workspaces import commit, git, repository, tree, write

# Runs a goal, and kills itself just before the nth thing that it does to a file or a process.
DOOMED = """
import os, sys
from pathlib import Path
from goalward.checkpoints.ledger import Ledger
from goalward.checkpoints.records.pruning import prune
from goalward.checkpoints.labelling.period import Period

state, folder, stage, left = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], int(sys.argv[4])

def count(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod", "subprocess.Popen"):
        left -= 1
        if not left:
            os.kill(os.getpid(), 9)

ledger = Ledger(state, folder, "goal")
sys.addaudithook(count)
if stage == "start":
    ledger.start([], Period("idle", 1))
elif stage == "end":
    ledger.snapshot(Period("idle", 2))
elif stage == "rollback":
    ledger.rollback(0, unsaved=())
else:
    prune(state, folder, ["goal"], 0)
"""


def size(state):
    return sum(path.stat().st_size for path in state.rglob("*") if path.is_file())


@pytest.mark.parametrize("stage", ["start", "end", "rollback", "prune"])
def test_a_kill_at_any_point_loses_nothing(tmp_path, stage):
    for step in range(1, 100, 3):
        folder, state = tmp_path / f"work{step}", tmp_path / f"state{step}"

        def dies_in(this, state=state, folder=folder, step=step):
            command = [sys.executable, "-c", DOOMED, state, folder, stage, str(step)]
            return [subprocess.run(command).returncode] if this == stage else []

        write(folder, {"a": "0", "swap/b": "0", "z": "0"})
        before = tree(folder)
        ledger = Ledger(state, folder, "goal")
        exits = dies_in("start")
        ledger.start([], Period("idle", 1))
        ledger.snapshot(Period("turn", 1))
        write(folder, {"a": "1", "swap/b": None, "z": None, "new/c": "1"})
        (folder / "swap").rmdir()
        write(folder, {"swap": "1"})
        after = tree(folder)
        ledger.pulse()
        exits += dies_in("end")
        ledger.snapshot(Period("idle", 2))
        exits += dies_in("rollback") + dies_in("prune")

        assert ledger.rollback(0, unsaved=()).left == {}
        assert (tree(folder), ledger.files()) == (before, ())
        ledger.rollback(1, unsaved=())
        assert tree(folder) == after
        if exits == [0]:
            break
        assert exits == [-9]
    assert 1 < step < 97


def test_one_private_store_serves_all_of_a_folders_goals(folder, begin):
    write(folder, {"a": random.Random(0).randbytes(500_000)})
    state = begin(goal="one").state
    begin(goal="two")

    (store,) = (state / "checkpoints").iterdir()
    assert store.stat().st_mode & 0o077 == 0
    assert 500_000 < size(state) < 700_000


def test_pruning_drops_the_oldest_finished_goals_and_never_an_unfinished_one(folder, begin):
    dice = random.Random(0)
    runs = {}
    for goal in ("unfinished", "old", "recent"):
        runs[goal] = begin(goal=goal)
        runs[goal].turn({goal: dice.randbytes(1_000_000)})
        runs[goal].rollback()
    state = runs["old"].state

    prune(state, folder, ["unfinished"], 10_000_000)
    assert runs["old"].ledger.started()
    prune(state, folder, ["unfinished"], 2_500_000)
    assert size(state) <= 2_500_000
    assert [run.ledger.started() for run in runs.values()] == [True, False, True]
    with pytest.raises(GoalwardError, match="pruned"):
        runs["old"].ledger.diff()
    prune(state, folder, ["unfinished"], 0)
    assert runs["unfinished"].ledger.undo_restore(unsaved=()).changed == ("unfinished",)


def test_pruning_first_lets_go_of_history_that_the_repository_has_dropped(folder, begin):
    commit(repository(folder, {"old": random.Random(0).randbytes(1_000_000)}), {"old": None, "a": "0"})
    git(folder, "gc", "-q")
    run = begin()
    with run.attempt():
        commit(folder, {"a": "1"})
    git(folder, "gc", "-q")
    assert size(run.state) > 1_000_000

    prune(run.state, folder, [], 500_000)
    assert size(run.state) < 500_000
    assert run.rollback().changed == ("a",)


def test_purge_deletes_this_folders_checkpoints_only(folder, begin, tmp_path):
    write(tmp_path, {"other/a": "0"})
    run, other = begin(), begin(tmp_path / "other")
    purge(run.state, folder)
    purge(run.state, folder)

    assert (run.ledger.started(), other.ledger.started()) == (False, True)


def test_a_newer_format_is_refused(begin):
    run = begin()
    (journal,) = run.state.rglob("*.journal")
    with closing(sqlite3.connect(journal)) as database:
        database.execute("PRAGMA user_version = 4")

    with pytest.raises(GoalwardError, match="newer Goalward"):
        run.ledger.files()


def test_a_damaged_journal_or_a_missing_workspace_is_explained(folder, begin):
    run = begin()
    folder.rmdir()
    with pytest.raises(GoalwardError, match="is gone"):
        run.begin()
    next(run.state.rglob("*.journal")).write_bytes(b"nonsense" * 100)
    with pytest.raises(GoalwardError, match="clear --purge"):
        run.ledger.files()


def test_a_journal_of_format_2_keeps_what_it_knew_of_the_users_changes(folder, begin):
    run = begin()
    run.turn({"unnamed": "1", "bystander": "1"})
    run.begin("checks")
    write(folder, {"out/report": "1"})
    run.begin("idle")
    (journal,) = run.state.rglob("*.journal")
    with closing(sqlite3.connect(journal)) as database:
        database.executescript(
            """ALTER TABLE steps DROP commands; DROP INDEX steps_by_reason; PRAGMA user_version = 2;
            UPDATE steps SET reason = 'check' WHERE reason = 'output';
            INSERT INTO facts SELECT 'bystanders', json_array(id) FROM steps
            WHERE path = CAST('bystander' AS BLOB)"""
        )
    run.reopen()

    assert run.authors() == {"bystander": "user", "out/report": "check", "unnamed": "unknown"}
    assert run.rollback().changed == ("unnamed",)
