"""A state folder of format 2 with worktrees and plans, as that release left it. The archive never changes.

`night` has a plan in a worktree: task 1 is committed, task 2 is set aside for a review, and the owner died in
the second turn of task 3. `single` has a goal that is done in its worktree. In `rolled`, a plan was done, and
then rolled back to its first turn.
"""

import hashlib
import json
import os
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.plans import history, left_over, making, statuses, ticks
from tests.support.project import Project

ARCHIVE = Path(__file__).with_name("data") / "format-2-worktrees.tar.gz"


@pytest.fixture
def project(tmp_path):
    """Only the paths and the agent's command are changed, to those of this run."""
    project = Project(tmp_path)
    root, state = str(project.root), project.root / "state"
    project.env["GOALWARD_HOME"] = str(state)
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(root, filter="tar")
    project.home.config_file.rename(state / "config.yaml")

    def checkpoints(folder):
        return f"checkpoints/{hashlib.sha256(folder).hexdigest()[:24]}"

    for pattern in ("state/worktrees/*.json", "state/worktrees/*/.git", "*/.git/worktrees/*/gitdir"):
        for file in project.root.glob(pattern):
            file.write_text(file.read_text().replace("/projects", root))
    with closing(sqlite3.connect(state / "goals.sqlite3")) as db, db:
        for goal_id, old, body in db.execute("SELECT id, folder, body FROM goals").fetchall():
            new = old.replace(b"/projects", os.fsencode(root))
            (state / checkpoints(old)).rename(state / checkpoints(new))
            moved = json.loads(body.replace("/projects", root).replace(checkpoints(old), checkpoints(new)))
            row = (new, json.dumps(moved | {"agent": project.agent.command}), goal_id)
            db.execute("UPDATE goals SET folder = ?, body = ? WHERE id = ?", row)
    return project


def test_a_half_run_plan_in_a_worktree_is_resumed_rolled_back_and_merged(project):
    project.folder = project.root / "night"
    status = project.status()
    assert (status["cause"], statuses(status)) == ("interrupted", ["done", "review", "paused"])
    assert (status["tokens_used"], status["turn_number"], status["checks"]) == (300, 3, ["test -f c.txt"])

    project.agent.play(making("c"))
    status = project.shell("resume", "--json").status
    assert (statuses(status), status["tokens_used"]) == (["done", "review", "done"], 400)
    assert "Turn 4." in project.agent.prompts[0] and "This is task 3 of the plan" in project.agent.prompts[0]
    assert [(asked["id"], asked["text"][:7]) for asked in status["questions"]] == [("q1", "Task 2:")]
    assert project.shell("answer", "accept").code == 0 and len(project.agent.prompts) == 1
    assert "2 turns, 200 tokens" in project.shell("report").out

    worktree = Path(status["folder"])
    # Nobody saw who wrote second.txt, in the turn that was cut short, so no rollback deletes it.
    assert "Left alone: second.txt" in project.shell("rollback", "1", "--yes").out
    assert {file.name for file in worktree.glob("*.txt")} == {"a.txt", "second.txt"}
    assert project.shell("rollback", "undo", "--json").status["status"] == "done"
    assert project.shell("merge").code == 0 and ticks(project) == [True] * 3
    assert [files for _, files in history(project.folder)] == [
        ["PLAN.md", "a.txt"],
        ["PLAN.md", "c.txt", "first.txt", "second.txt"],
        ["PLAN.md", "tidy.txt"],
    ]


def test_a_done_goal_is_merged_from_its_worktree(project):
    project.folder = project.root / "single"
    assert project.shell("merge").code == 0 and history(project.folder) == [("Write a.txt", ["a.txt"])]
    assert project.shell("clear", "--remove-worktree").code == 0 and not left_over(project)


@pytest.mark.parametrize("command", [("rollback", "undo"), ("resume",)])
def test_a_plan_that_was_rolled_back_goes_either_way(project, command):
    project.folder = project.root / "rolled"
    assert statuses(project.status()) == ["done", "pending"]
    project.agent.play(making("b"))
    status = project.shell(*command, "--json").status
    assert (status["status"], statuses(status), ticks(project)) == ("done", ["done"] * 2, [True] * 2)
    assert len(project.agent.prompts) == (command == ("resume",)) and project.read("b.txt") == "b\n"
