import os
from pathlib import Path

import pytest

from goalward.commands.request import RunOptions
from goalward.processes.tree import end_processes, marked
from tests.support.fixtures import loop, project
from tests.support.project import FIXED
from tests.support.scripted_agent import write
from tests.support.waiting import eventually

__all__ = ["loop", "project"]


@pytest.fixture(autouse=True)
def as_a_user(project, monkeypatch):
    """Git has an identity and no other configuration, and no detached owner outlives the test."""
    env = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "OWNERS_OF": str(project.root)}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.invalid"}
    project.env |= env
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    yield
    end_processes(marked(str(project.root), "OWNERS_OF"))


@pytest.fixture
def in_worktree(project, loop):
    """Runs a goal of one turn in a new worktree, in this process, and gives its last status."""

    async def run(*actions, text="Fix add()", **options):
        project.agent.play([*(actions or [write("calc.py", FIXED)]), "Done."])
        started = await loop.do("set", text, options=RunOptions(worktree=True, **options))
        goal = await eventually(lambda: not (now := loop.app.goal(started.status["id"])).running and now)
        await loop.app.idle(Path(goal.folder))
        return (await loop.do("status", goal=goal.id)).status

    return run
