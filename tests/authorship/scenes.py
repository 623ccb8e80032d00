"""What the tests of authorship share."""

from contextlib import asynccontextmanager

from goalward.commands.request import RunOptions
from tests.support import scripted_agent as do
from tests.support.project import CHECK, FIXED
from tests.support.waiting import eventually
from tests.support.workspaces import git

GOAL = f"Fix add()\ncheck: {CHECK}"
COMMIT = RunOptions(commit=True)
FIX = do.write("calc.py", FIXED)
NOTES = "".join(f"note number {number}\n" for number in range(9))
# A command, a check or a hook that waits here until the test lets it go, once. It does not wait in a copy.
GATE = "if [ -e ../gate ]; then mv ../gate ../waiting; while [ -e ../waiting ]; do sleep 0.02; done; fi"


def close_gate(project):
    (project.root / "gate").touch()


@asynccontextmanager
async def at_the_gate(project):
    await eventually((project.root / "waiting").exists, "the gate")
    yield
    (project.root / "waiting").unlink()


def committed(project, name):
    return git(project.folder, "show", f"HEAD:{name}") + "\n"


def uncommitted(project):
    return sorted(line.strip() for line in git(project.folder, "status", "--short", "-uall").splitlines())


def hook(project, script):
    project.write(".git/hooks/pre-commit", f"#!/bin/sh\n{script}\n").chmod(0o755)


def warned(status, *words):
    return any(all(word in text for word in words) for text in status["warnings"])
