"""A whole state folder of each released format, with its workspaces. The archives never change.

In both, `paused` has two turns, with a user's edit between them, and a rollback that was undone, and `review`
has a skipped test. In format 1, the owner of `killed` died in its first turn.

In format 2, `paused` has spent its tokens, `done` was committed, and `blocked` had nobody to approve a
command. In `replaced`, a goal with an open question about its boundaries gave way to one that stalled.
In `plan`, task 1 is committed, task 2 is set aside, and the owner died in task 3.
"""

import hashlib
import json
import os
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.plans import history, making, statuses, ticks
from tests.support.project import FIXED, TESTS, Project
from tests.support.scripted_agent import write

DATA = Path(__file__).with_name("data")
NOTES = "{}\n2\n3\n{}\n5\n6\nmine\n"


@pytest.fixture
def released(tmp_path):
    """Only the folder's path and the agent's command are changed, to those of this run."""
    project = Project(tmp_path)
    state = project.root / "state"
    project.env["GOALWARD_HOME"] = str(state)

    def checkpoints(folder):
        return state / "checkpoints" / hashlib.sha256(os.fsencode(folder)).hexdigest()[:24]

    def enter(version, name):
        with tarfile.open(DATA / f"format-{version}.tar.gz") as archive:
            archive.extractall(project.root, filter="tar")
        project.folder = project.root / name
        checkpoints(f"/projects/{name}").rename(checkpoints(project.folder))
        with closing(sqlite3.connect(state / "goals.sqlite3")) as db, db:
            old = f"/projects/{name}".encode()
            for goal_id, body in db.execute("SELECT id, body FROM goals WHERE folder = ?", (old,)).fetchall():
                here = json.loads(body) | {"folder": str(project.folder), "agent": project.agent.command}
                if here["source"]:
                    here["source"] = str(project.folder / Path(here["source"]).name)
                row = (os.fsencode(project.folder), json.dumps(here), goal_id)
                db.execute("UPDATE goals SET folder = ?, body = ? WHERE id = ?", row)
        return project

    return enter


def changed_lines(run):
    return [line for line in run.out.splitlines() if line[:1] in "+-" and line[:3] not in ("+++", "---")]


@pytest.mark.parametrize("version", [1, 2])
def test_a_paused_goal_is_diffed_resumed_and_rolled_back(released, version):
    project = released(version, "paused")
    assert changed_lines(project.shell("diff")) == [
        "+turn two",
        *["+turn one"] * (version == 1),  # only that one's first turn made a file
        "-1",
        "+turn one",
        "-4",
        "+turn two",
    ]
    assert changed_lines(project.shell("diff", "2")) == ["+turn two", "-4", "+turn two"]
    project.agent.play(write("calc.py", FIXED))
    status = project.shell("resume", "--tokens", "1k", "--json").status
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
@pytest.mark.parametrize("version", [1, 2])
def test_a_goal_in_review_keeps_its_questions(released, version, answer):
    project = released(version, "review")
    assert [asked["id"] for asked in project.status()["questions"]] == {1: ["q1", "q2"], 2: ["q1"]}[version]
    assert changed_lines(project.shell("diff")) == ['+    @unittest.skip("later")']
    project.agent.play([write("test_calc.py", TESTS), write("calc.py", FIXED)])
    run = project.shell(*(["rollback"] if answer == "rollback" else ["answer", answer, "all"]), "--json")
    assert run.status["status"] == ("paused" if answer == "rollback" else "done")
    assert (project.read("test_calc.py") == TESTS) == (answer != "accept")


def test_a_turn_that_was_cut_short_is_recovered(released):
    project = released(1, "killed")
    assert project.status()["cause"] == "interrupted"
    assert changed_lines(project.shell("diff")) == ["+half"]
    project.agent.play(write("calc.py", FIXED))
    assert project.shell("resume").code == 0


def test_a_stored_sentence_becomes_a_remedy_that_works(released):
    project = released(2, "paused")
    (remedy,) = project.status()["remedies"]
    assert (remedy["kind"], remedy["argument"]) == ("raise_limit", "--tokens 1k")
    assert "is spent. Raise it with `goalward resume --tokens 1k`." in project.shell("status").out
    project.agent.play(write("calc.py", FIXED))
    assert project.shell("resume", *remedy["argument"].split()).code == 0


def test_a_stored_warning_is_still_withdrawn(released):
    project = released(2, "blocked")
    status = project.status()
    assert [remedy["kind"] for remedy in status["remedies"]] == ["allow_requests"]
    assert [text[:14] for text in status["warnings"]] == ["Nobody is here"]
    project.agent.play(write("calc.py", FIXED))
    assert project.shell("resume", "--approve", "all", "--json").status["warnings"] == []


def test_a_done_goal_keeps_its_proof_and_its_commit(released):
    status = released(2, "done").status()
    assert (status["status"], status["proof"], status["moved_on"]) == ("done", "proven", False)
    assert len(status["commits"]) == 1


def test_a_replaced_goal_comes_back_with_its_question(released):
    project = released(2, "replaced")
    status = project.shell("back", "--json").status
    assert (status["objective"], status["cause"]) == ("Fix add", "boundary")
    assert [(asked["kind"], asked["path"]) for asked in status["questions"]] == [("violation", "notes.txt")]


def test_a_half_run_plan_goes_on_to_its_end(released):
    project = released(2, "plan")
    assert statuses(project.status())[:2] == ["done", "blocked"]
    assert not (project.folder / "half.txt").exists()
    project.agent.play(making("c"), making("b"))
    assert project.shell("resume").code == 4
    assert project.shell("resume").code == 0
    assert ticks(project) == [True, True, True]
    assert [files for _, files in history(project.folder)] == [
        ["PLAN.md", "a.txt"],
        ["PLAN.md", "c.txt"],
        ["PLAN.md", "b.txt", "half.txt"],
    ]
