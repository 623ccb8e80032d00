import sqlite3
from pathlib import Path

import pytest

from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Goal, Turn
from goalward.ownership.locks import FolderLock
from goalward.store.goals import GoalStore
from goalward.store.schema import MIGRATIONS, migrate

FOLDER = Path("/projects/caf\udce9")
GOAL = Goal("one", str(FOLDER), GoalSpec("'); DROP TABLE goals; -- \0 🙂"), 1.0, "agent", branch="main")


@pytest.fixture
def store(tmp_path):
    store = GoalStore(tmp_path / "state")
    yield store
    store.close()


def test_reading_creates_nothing(store):
    assert store.latest(FOLDER, None) is None
    assert not store.state.exists()


def test_any_text_comes_back_whole_and_only_the_user_can_read_it(store):
    store.save(GOAL)
    assert store.latest(FOLDER, "main") == GOAL
    assert {file.stat().st_mode & 0o077 for file in store.state.glob("goals.sqlite3*")} == {0}


def test_a_turn_saved_twice_is_one_turn(store):
    for number, reason in [(1, "first"), (1, "assessed"), (2, "second")]:
        store.save(replace(GOAL, last_turn=Turn(number, "goalward", 1.0, 2.0, reason=reason)))
    assert [turn.reason for turn in store.turns("one")] == ["assessed", "second"]


def test_each_branch_has_its_latest_goal(store):
    store.save(GOAL)
    store.save(replace(GOAL, id="two", branch="feature"))
    store.save(GOAL)
    assert [store.latest(FOLDER, branch).id for branch in ("main", "feature", None)] == ["one", "two", "two"]
    assert store.latest(FOLDER, "other") is None


def test_a_migration_is_all_or_nothing_and_older_code_refuses_its_result(store):
    def add_notes(db):
        db.execute("ALTER TABLE goals ADD COLUMN notes TEXT")

    store.save(GOAL)
    store.close()
    db = sqlite3.connect(store.state / "goals.sqlite3")
    with pytest.raises(sqlite3.OperationalError):
        migrate(db, (*MIGRATIONS, add_notes, add_notes))
    assert store.goal("one") == GOAL
    store.close()

    migrate(db, (*MIGRATIONS, add_notes))
    assert db.execute("SELECT id, notes FROM goals").fetchall() == [("one", None)]
    db.close()
    with pytest.raises(GoalwardError, match="newer Goalward"):
        store.goal("one")


def test_a_damaged_database_is_named_and_left_alone(store):
    store.state.mkdir()
    file = store.state / "goals.sqlite3"
    file.write_text("not a database " * 100)
    with pytest.raises(GoalwardError, match=r"goals\.sqlite3"):
        store.save(GOAL)
    assert file.read_text() == "not a database " * 100


def test_a_folder_has_one_owner(tmp_path):
    first, second = FolderLock(tmp_path, FOLDER), FolderLock(tmp_path, FOLDER)
    assert (first.take(), second.take(), second.is_free()) == (True, False, False)
    first.release()
    assert (second.is_free(), second.take()) == (True, True)
