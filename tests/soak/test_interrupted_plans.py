"""A plan that commits, paused and stopped at seeded moments, still ends with one commit for each task."""

import asyncio
import random
import re
from contextlib import suppress

import pytest

from goalward.goal.errors import GoalwardError
from tests.soak.seeds import seeds
from tests.support import scripted_agent as do
from tests.support.fixtures import loop, project
from tests.support.plans import history, plan_of, ready_to_commit, start_plan, statuses, ticks
from tests.support.waiting import eventually
from tests.support.workspaces import git

__all__ = ["loop", "project"]

NAMES = "abcde"
# An attempt may be cut short and given again, so the agent asks the plan which task it is on.
WORK = r"""name=$(sed -n 's/^- \[ \] Write //p' PLAN.md | head -1); echo done > "$name"; true"""


@pytest.mark.parametrize("seed", seeds("GOALWARD_PLANS", 4))
async def test_interruptions_at_any_moment(project, loop, seed):
    pick = random.Random(seed)
    project.configure(stall_turns=100)
    project.write("PLAN.md", plan_of(*NAMES))
    ready_to_commit(project)
    project.write(".git/hooks/pre-commit", "#!/bin/sh\nsleep 0.05\n").chmod(0o755)
    project.write("mine.txt", "staged\n")
    project.git("add", "mine.txt")
    project.agent.play([do.shell(WORK), "Wrote it."])
    await start_plan(loop, commit=True)
    while (status := loop.status)["status"] != "done":
        moment = len(loop.seen) + pick.randrange(3, 16)
        await eventually(lambda: len(loop.seen) >= moment or loop.status["status"] != "active")  # noqa: B023
        await asyncio.sleep(pick.random() / 20)
        with suppress(GoalwardError):  # it has just ended
            await loop.do(pick.choice(["pause", "stop"]))
        if (status := await loop.stopped())["status"] != "done":
            assert status["cause"] == "user", status["reason"]
            assert ticks(project) == [each == "done" for each in statuses(status)]
            await loop.do("resume")
    await loop.stopped()
    assert history(project.folder) == [(f"Write {name}.txt", ["PLAN.md", f"{name}.txt"]) for name in NAMES]
    assert git(project.folder, "status", "--short") == "A  mine.txt"
    assert status["commits"] == re.findall(r"\w+", git(project.folder, "rev-list", "--reverse", "-5", "HEAD"))
