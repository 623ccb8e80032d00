"""A recent git, in a repository that keeps its refs and reflogs in the reftable format."""

import os

import pytest

from tests.e2e.toolchain import conda
from tests.support.fixtures import project
from tests.support.project import CHECK, FIXED
from tests.support.scripted_agent import shell, write
from tests.support.workspaces import commit, git

__all__ = ["project"]


def install():
    return conda("git", "git=2.56")


@pytest.fixture(autouse=True)
def in_reftable(project, monkeypatch):
    path = os.pathsep.join([str(install() / "bin"), os.environ["PATH"]])
    monkeypatch.setenv("PATH", path)
    project.env["PATH"] = path
    project.git("init", "-q", "--ref-format=reftable", "-b", "main")
    project.git("config", "user.name", "Test")
    project.git("config", "user.email", "test@example.invalid")
    for text in "123":
        commit(project.folder, {"a.txt": text})


@pytest.mark.parametrize("operation", ["cherry-pick", "revert"])
def test_an_operation_in_progress_is_not_swallowed_by_a_commit(project, operation):
    head = git(project.folder, "rev-parse", "HEAD")
    project.agent.play(
        [write("calc.py", FIXED), shell(f"git {operation} HEAD~; git checkout HEAD a.txt"), "Done."]
    )
    ran = project.shell("run", "Fix add()", "--check", CHECK, "--commit", "--approve", "all")
    assert ran.code != 0 and f"A {operation} is in progress" in ran.out + ran.err
    assert git(project.folder, "rev-parse", "HEAD") == head
    project.git(operation, "--abort")


def test_a_merge_leaves_out_a_dropped_commit(project):
    project.agent.play([write("calc.py", FIXED), "Done."])
    assert project.shell("run", "Fix add()", "--check", CHECK, "--worktree", "--commit").code == 0
    commit(project.folder, {"secret.txt": "key"})
    git(project.status()["folder"], "merge", "--no-edit", "main")
    project.git("reset", "--hard", "HEAD~")
    assert project.shell("merge").code == 0
    assert project.read("calc.py") == FIXED
    assert not git(project.folder, "log", "--full-history", "--", "secret.txt")
