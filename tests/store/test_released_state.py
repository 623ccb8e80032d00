"""A whole state folder of the first release, with its workspaces. The archive never changes.

`paused` has two turns, with a user's edit between them, and a rollback that was undone. `review` has a
skipped test. The owner of `killed` died in its first turn.
"""

import hashlib
import json
import os
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.project import FIXED, TESTS, Project
from tests.support.scripted_agent import write

ARCHIVE = Path(__file__).with_name("data") / "format-1.tar.gz"
NOTES = "{}\n2\n3\n{}\n5\n6\nmine\n"


@pytest.fixture
def released(tmp_path):
    """Only the folder's path and the agent's command are changed, to those of this run."""
    project = Project(tmp_path)
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(project.root, filter="tar")
    state = project.root / "state"
    project.env["GOALWARD_HOME"] = str(state)

    def checkpoints(folder):
        return state / "checkpoints" / hashlib.sha256(os.fsencode(folder)).hexdigest()[:24]

    def enter(name):
        project.folder = project.root / name
        checkpoints(f"/projects/{name}").rename(checkpoints(project.folder))
        with closing(sqlite3.connect(state / "goals.sqlite3")) as db, db:
            old = f"/projects/{name}".encode()
            body = json.loads(db.execute("SELECT body FROM goals WHERE folder = ?", (old,)).fetchone()[0])
            body |= {"folder": str(project.folder), "agent": project.agent.command}
            row = (os.fsencode(project.folder), json.dumps(body), old)
            db.execute("UPDATE goals SET folder = ?, body = ? WHERE folder = ?", row)
        return project

    return enter


def changed_lines(run):
    return [line for line in run.out.splitlines() if line[:1] in "+-" and line[:3] not in ("+++", "---")]


def test_a_paused_goal_is_diffed_resumed_and_rolled_back(released):
    project = released("paused")
    assert changed_lines(project.shell("diff")) == [
        "+turn two",
        "+turn one",
        "-1",
        "+turn one",
        "-4",
        "+turn two",
    ]
    assert changed_lines(project.shell("diff", "2")) == ["+turn two", "-4", "+turn two"]
    project.agent.play(write("calc.py", FIXED))
    status = project.shell("resume", "--json").status
    assert (status["status"], status["tokens_used"]) == ("done", 300)

    project.shell("rollback", "1")
    assert (project.read("notes.txt"), (project.folder / "later.txt").exists()) == (
        NOTES.format("turn one", 4),
        False,
    )
    project.shell("rollback")
    assert (project.read("notes.txt"), project.read("mine.txt")) == (NOTES.format(1, 4), "mine\n")
    for _ in range(2):
        project.shell("rollback", "undo")
    assert (project.read("notes.txt"), project.read("calc.py")) == (
        NOTES.format("turn one", "turn two"),
        FIXED,
    )


@pytest.mark.parametrize("answer", ["accept", "reject", "rollback"])
def test_a_goal_in_review_keeps_its_questions(released, answer):
    project = released("review")
    assert [asked["id"] for asked in project.status()["questions"]] == ["q1", "q2"]
    assert changed_lines(project.shell("diff")) == ['+    @unittest.skip("later")']
    project.agent.play([write("test_calc.py", TESTS), write("calc.py", FIXED)])
    run = project.shell(*(["rollback"] if answer == "rollback" else ["answer", answer, "all"]), "--json")
    assert run.status["status"] == ("paused" if answer == "rollback" else "done")
    assert (project.read("test_calc.py") == TESTS) == (answer != "accept")


def test_a_turn_that_was_cut_short_is_recovered(released):
    project = released("killed")
    assert project.status()["cause"] == "interrupted"
    assert changed_lines(project.shell("diff")) == ["+half"]
    project.agent.play(write("calc.py", FIXED))
    assert project.shell("resume").code == 0
